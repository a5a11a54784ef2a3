//! The graph of one compilation: its nodes, and the tables that they refer to.
//!
//! Use lists always match inputs, and any edit of the control flow drops the cached blocks. A new node takes the
//! graph's `position`, so a pass sets that before it adds any.

use std::cell::OnceCell;
use std::hash::BuildHasher;
use std::rc::Rc;

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};
use seaway_vm::{Assumed, Assumption, Constant, JavaType, Kind, ObjectId, Request, Vm};
use smallvec::SmallVec;

use super::cfg::Cfg;
use super::edges::Edges;
use super::parsed::Parsed;
use super::tables::SliceKey;
use super::{
    Assertion, AssertionId, CallId, CallSite, Cause, Constancy, FrameId, FrameLayout, Holder, Lattice,
    NodeId, ObjectShape, ObjectShapeId, Op, Place, Position, Remark, Scope, ScopeId, Shape, Slice, SliceInfo,
    SliceListId, Subject, SwitchId, SwitchTable, TrapId, TrapSite, Type,
};
use crate::arenas::{Scratch, Storage};
use crate::assertions::Authors;
use crate::budget::{Budget, Meter};
use crate::id::{Id, Table};
use crate::stats::Fate;

impl Default for NodeId {
    fn default() -> NodeId {
        Graph::START
    }
}

const _: () = assert!(size_of::<Op>() <= 16, "passes walk the ops of all nodes, so they must stay small");

pub struct Graph<'vm> {
    pub vm: &'vm dyn Vm,
    pub lattice: Lattice<'vm>,
    pub request: Request,
    /// The compiled method comes first.
    pub scopes: Table<ScopeId, Scope>,
    pub slices: Table<Slice, SliceInfo>,
    pub calls: Table<CallId, CallSite>,
    pub traps: Table<TrapId, TrapSite>,
    pub switches: Table<SwitchId, SwitchTable>,
    pub frames: Table<FrameId, FrameLayout>,
    pub shapes: Table<ObjectShapeId, ObjectShape>,
    pub assertions: Table<AssertionId, Assertion>,
    pub assumptions: Vec<Assumption>,
    pub remarks: Vec<Remark>,
    pub(crate) storage: &'vm dyn Storage,
    pub(crate) parsed: Parsed<'vm>,
    /// `None` unless the code is to test what the compiler believed.
    pub(crate) authors: Option<Authors>,
    /// Counts the changes to nodes, so that a graph that has had none need not be verified again.
    pub(crate) edits: u64,
    pub(super) edits_when_swept: u64,
    /// The constant arrays whose elements stay once they are not zero, and through how many dimensions that goes.
    pub(crate) stable_arrays: FxHashMap<ObjectId, usize>,
    /// The counters that are known to reach their limits without wrapping, each with the test of which that is known.
    pub(crate) counted_loops: Vec<(NodeId, NodeId)>,
    /// [`Graph::intern`] gives no node from before this index, constants aside.
    pub(crate) first_shared: usize,
    /// Whether `split-memory` is enabled, which value numbering then runs wherever a call has gone.
    pub(crate) splits_memory: bool,
    pub(crate) slice_lists: Table<SliceListId, SmallVec<[Slice; 4]>>,
    /// The local slots that parameters and phis were made for, so that listings can name them.
    pub(crate) local_slots: Vec<(NodeId, u16)>,
    /// The variables that a graph file names its nodes after. It is empty for a graph of bytecode.
    pub(crate) given_names: Table<NodeId, Option<String>>,
    /// Where the nodes that are being added come from.
    pub(crate) position: Position,
    /// What became of each node that was asked for, while somebody counts.
    pub(crate) fates: Option<Vec<(Op, Fate, Position)>>,
    pub(crate) meter: Meter,
    /// The cached blocks. Every edit of the control flow drops them.
    pub(crate) cfg: OnceCell<Rc<Cfg>>,
    ops: Table<NodeId, Op>,
    /// Those of the ops. A walk over the graph asks for little else, and this saves it a jump for each node.
    node_shapes: Table<NodeId, Shape>,
    types: Table<NodeId, Type>,
    positions: Table<NodeId, Position>,
    edges: Edges,
    /// Entries are compared with their nodes as they are now, so one that an edit has outdated just never matches.
    value_numbers: HashTable<(u64, NodeId)>,
    pub(super) slice_ids: FxHashMap<SliceKey, Slice>,
}

/// The parts of any load or store.
#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub slice: Slice,
    pub base: NodeId,
    /// An int within the array's bounds.
    pub index: Option<NodeId>,
    /// What a store writes.
    pub value: Option<NodeId>,
}

/// What an input is to its user. A call, for one, is control, memory and a value at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    Control,
    Memory,
    Value,
    State,
}

impl<'vm> Graph<'vm> {
    pub const START: NodeId = NodeId(0);

    pub(crate) fn new(storage: &'vm dyn Storage, request: Request) -> Graph<'vm> {
        let vm = storage.vm();
        let capacity = 64 + 2 * vm.method(request.method).code_size as usize;
        let declared = JavaType { kind: Kind::Void, class: None };
        let all = SliceInfo {
            name: String::new(),
            declared,
            offset: 0,
            holder: Holder::Mirror,
            constancy: Constancy::Mutable,
        };
        let mut graph = Graph {
            vm,
            lattice: Lattice::new(vm),
            storage,
            authors: None,
            edits: 0,
            edits_when_swept: 0,
            assertions: Table::default(),
            request,
            scopes: Table::default(),
            slices: vec![all].into(),
            calls: Table::default(),
            traps: Table::default(),
            switches: Table::default(),
            frames: Table::default(),
            shapes: Table::default(),
            assumptions: Vec::new(),
            remarks: Vec::new(),
            parsed: Parsed::default(),
            stable_arrays: FxHashMap::default(),
            counted_loops: Vec::new(),
            first_shared: 0,
            splits_memory: true,
            slice_lists: Table::default(),
            local_slots: Vec::new(),
            given_names: Table::default(),
            position: Position { scope: ScopeId(0), bci: request.osr_bci.unwrap_or(0) },
            fates: None,
            meter: Meter::start(Budget::default()),
            cfg: OnceCell::new(),
            ops: Table::with_capacity(capacity),
            node_shapes: Table::with_capacity(capacity),
            types: Table::with_capacity(capacity),
            positions: Table::with_capacity(capacity),
            edges: Edges::with_capacity(capacity),
            value_numbers: HashTable::with_capacity(capacity / 2),
            slice_ids: FxHashMap::default(),
        };
        graph.add(Op::Start, &[], Type::Void);
        graph
    }

    pub(crate) fn scratch(&self) -> Scratch<'vm> {
        self.storage.scratch()
    }

    /// One more than the highest node id, for sizing side tables.
    pub fn capacity(&self) -> usize {
        self.ops.len()
    }

    /// The nodes that have not been removed.
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> {
        self.ops.iter().filter(|(_, op)| !matches!(op, Op::Dead)).map(|(node, _)| node)
    }

    #[inline]
    pub fn op(&self, node: NodeId) -> Op {
        self.ops[node]
    }

    #[inline]
    pub(crate) fn shape(&self, node: NodeId) -> Shape {
        self.node_shapes[node]
    }

    #[inline]
    pub fn ty(&self, node: NodeId) -> Type {
        self.types[node]
    }

    pub fn position_of(&self, node: NodeId) -> Position {
        self.positions[node]
    }

    #[inline]
    pub fn inputs(&self, node: NodeId) -> &[NodeId] {
        self.edges.inputs(node)
    }

    /// The node before a fixed node, the merge of a phi, or the test that a floating node depends on.
    #[inline]
    pub fn control(&self, node: NodeId) -> NodeId {
        debug_assert!(self.shape(node).control);
        self.inputs(node)[0]
    }

    #[inline]
    pub fn memory(&self, node: NodeId) -> NodeId {
        let shape = self.shape(node);
        debug_assert!(shape.memory);
        self.inputs(node)[usize::from(shape.control)]
    }

    /// All of its operands. [`Graph::operand`] gives one by name.
    #[inline]
    pub fn values(&self, node: NodeId) -> &[NodeId] {
        let (shape, inputs) = (self.shape(node), self.inputs(node));
        &inputs[shape.first_operand()..inputs.len() - usize::from(shape.state)]
    }

    /// A node's frame state, or a state's caller.
    #[inline]
    pub fn state(&self, node: NodeId) -> Option<NodeId> {
        if self.shape(node).state { self.inputs(node).last().copied() } else { None }
    }

    /// A user appears once for each input by which it uses the node.
    #[inline]
    pub fn users(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        self.edges.uses(node).map(|(user, _)| user)
    }

    /// Each user, with the position among its inputs.
    #[inline]
    pub fn uses(&self, node: NodeId) -> impl Iterator<Item = (NodeId, usize)> {
        self.edges.uses(node)
    }

    /// The control nodes that come straight after one.
    #[inline]
    pub fn successors(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        self.uses(node).filter(|&(user, position)| self.is_control_edge(user, position)).map(|(user, _)| user)
    }

    /// The phis of a merge.
    pub fn phis(&self, merge: NodeId) -> impl Iterator<Item = NodeId> {
        self.users(merge).filter(|&user| self.shape(user).place == Place::Phi)
    }

    /// The value behind any casts.
    #[inline]
    pub fn uncast(&self, mut node: NodeId) -> NodeId {
        while let (Op::Cast(_), &[_dependence, object]) = (self.op(node), self.inputs(node)) {
            node = object;
        }
        node
    }

    /// The value behind any casts and changes of representation.
    pub fn origin(&self, mut node: NodeId) -> NodeId {
        while let Op::Cast(_) | Op::Encode | Op::Decode = self.op(node) {
            node = self.object_of(node);
        }
        node
    }

    /// The value of an int or long constant.
    #[inline]
    pub fn integer(&self, node: NodeId) -> Option<i64> {
        match self.op(node) {
            Op::Constant(Constant::Int(value)) => Some(value.into()),
            Op::Constant(Constant::Long(value)) => Some(value),
            _ => None,
        }
    }

    #[inline]
    pub fn access(&self, node: NodeId) -> Option<Access> {
        let (slice, is_store) = match self.op(node) {
            Op::Load(slice) | Op::VolatileLoad(slice) | Op::ReferentLoad(slice) => (slice, false),
            Op::Store(slice) | Op::VolatileStore(slice) => (slice, true),
            _ => return None,
        };
        let (address, value) = self.values(node).split_at(self.values(node).len() - usize::from(is_store));
        Some(Access {
            slice,
            base: address[0],
            index: address.get(1).copied(),
            value: value.first().copied(),
        })
    }

    /// The object that a condition compares with null.
    pub fn null_tested(&self, condition: NodeId) -> Option<NodeId> {
        match (self.op(condition), self.inputs(condition)) {
            (Op::Compare(_), &[object, other]) => {
                matches!(self.op(other), Op::Constant(Constant::Null) | Op::NarrowNull).then_some(object)
            }
            _ => None,
        }
    }

    pub(crate) fn role(&self, user: NodeId, position: usize) -> Role {
        let (op, shape) = (self.op(user), self.shape(user));
        match op {
            _ if op.is_merge() || (shape.control && position == 0) => Role::Control,
            Op::MemoryPhi(_) | Op::MergeMem(_) => Role::Memory,
            _ if shape.memory && position == usize::from(shape.control) => Role::Memory,
            _ if shape.state && position + 1 == self.inputs(user).len() => Role::State,
            _ => Role::Value,
        }
    }

    /// Whether a use is a step of the control flow.
    #[inline(always)]
    pub(crate) fn is_control_edge(&self, user: NodeId, position: usize) -> bool {
        // Of the control nodes with inputs, only a merge has no one node before it.
        let shape = self.shape(user);
        shape.is_control() && (position == 0 || !shape.control)
    }

    /// Adds a node as it is given. [`Graph::make`] folds and value-numbers first.
    pub(crate) fn add(&mut self, op: Op, inputs: &[NodeId], ty: Type) -> NodeId {
        self.tally(op, Fate::Built);
        self.meter.step(self.ops.len());
        self.note_edit(op);
        self.ops.push(op);
        self.node_shapes.push(op.shape());
        self.types.push(ty);
        self.positions.push(self.position);
        let node = self.edges.add_node(inputs);
        self.note_author(node);
        node
    }

    /// The node with this op and these inputs, which is added if there is none.
    pub(crate) fn intern(&mut self, op: Op, inputs: &[NodeId], ty: Type) -> NodeId {
        let hash = FxBuildHasher.hash_one((op, inputs));
        self.find(hash, op, inputs, None).inspect(|_| self.tally(op, Fate::Shared)).unwrap_or_else(|| {
            let node = self.add(op, inputs, ty);
            self.value_numbers.insert_unique(hash, (hash, node), |entry| entry.0);
            node
        })
    }

    #[inline]
    pub(crate) fn tally(&mut self, op: Op, fate: Fate) {
        if let Some(fates) = &mut self.fates {
            fates.push((op, fate, self.position));
        }
    }

    /// Records a decision about the bytecode that is being parsed.
    pub(crate) fn remark(&mut self, subject: Subject, cause: Cause) {
        self.record(Remark::new(self.position, subject, cause));
    }

    pub(crate) fn remark_on(&mut self, node: NodeId, subject: Subject, cause: Cause) {
        self.record(Remark::new(self.position_of(node), subject, cause));
    }

    /// Remarks are kept only while fates are, which is when somebody has asked.
    fn record(&mut self, remark: Remark) {
        if self.fates.is_some() {
            self.remarks.push(remark);
        }
    }

    /// Whether a node has at most one use.
    pub fn has_one_use(&self, node: NodeId) -> bool {
        self.users(node).nth(1).is_none()
    }

    pub(crate) fn exists(&self, op: Op, inputs: &[NodeId]) -> bool {
        self.find(FxBuildHasher.hash_one((op, inputs)), op, inputs, None).is_some()
    }

    /// Another node that is equal to this one. If there is none, this one stands for its value from now on.
    pub(crate) fn value_number(&mut self, node: NodeId) -> Option<NodeId> {
        let (op, inputs) = (self.op(node), self.inputs(node));
        let hash = FxBuildHasher.hash_one((op, inputs));
        let twin = self.find(hash, op, inputs, Some(node));
        if twin.is_none() {
            self.value_numbers
                .entry(hash, |&entry| entry == (hash, node), |entry| entry.0)
                .or_insert((hash, node));
        }
        twin
    }

    fn find(&self, hash: u64, op: Op, inputs: &[NodeId], except: Option<NodeId>) -> Option<NodeId> {
        let matches = |&(its_hash, node): &(u64, NodeId)| {
            let is_offered =
                || Some(node) != except && (node.index() >= self.first_shared || inputs.is_empty());
            its_hash == hash && is_offered() && self.op(node) == op && self.inputs(node) == inputs
        };
        self.value_numbers.find(hash, matches).map(|entry| entry.1)
    }

    /// Changes what a node does. The caller answers for its inputs and type.
    pub fn rewrite_op(&mut self, node: NodeId, op: Op) {
        self.note_edit(op);
        (self.ops[node], self.node_shapes[node]) = (op, op.shape());
    }

    #[inline]
    fn note_author(&mut self, node: NodeId) {
        if let Some(authors) = &mut self.authors {
            authors.note(node);
        }
    }

    #[inline]
    fn note_edit(&mut self, op: Op) {
        self.edits += 1;
        if self.cfg.get().is_some() && op.is_control() {
            self.cfg.take();
        }
    }

    pub(crate) fn set_type(&mut self, node: NodeId, ty: Type) {
        self.edits += 1;
        self.note_author(node);
        self.types[node] = ty;
    }

    pub(crate) fn set_input(&mut self, node: NodeId, position: usize, input: NodeId) {
        if position == 0 || self.op(node).is_merge() {
            self.note_edit(self.op(node));
            self.note_author(node);
        }
        self.edits += 1;
        self.edges.set_input(node, position, input);
    }

    pub(crate) fn set_inputs(&mut self, node: NodeId, inputs: &[NodeId]) {
        self.note_edit(self.op(node));
        self.edges.set_inputs(node, inputs);
    }

    pub(crate) fn push_input(&mut self, node: NodeId, input: NodeId) {
        self.note_edit(self.op(node));
        self.edges.push_input(node, input);
    }

    /// Points the uses of `old` as control, memory or a state at `new`. For values there is [`Graph::replace_value`].
    pub(crate) fn redirect(&mut self, role: Role, old: NodeId, new: NodeId) {
        assert_ne!(role, Role::Value, "a value may know more than its replacement");
        self.replace_uses_as(role, old, new);
    }

    pub(super) fn replace_uses_as(&mut self, role: Role, old: NodeId, new: NodeId) {
        debug_assert_ne!(old, new);
        self.replace_some_uses(old, new, |graph, user, position| graph.role(user, position) == role);
    }

    /// Puts a new node between `old` and those that use it in one role. The new one keeps its own use.
    pub(crate) fn interpose(&mut self, role: Role, old: NodeId, new: NodeId) {
        self.replace_some_uses(old, new, |graph, user, position| {
            user != new && graph.role(user, position) == role
        });
    }

    fn replace_some_uses(
        &mut self,
        old: NodeId,
        new: NodeId,
        is_meant: impl Fn(&Self, NodeId, usize) -> bool,
    ) {
        let uses: SmallVec<[(NodeId, usize); 8]> =
            self.uses(old).filter(|&(user, at)| is_meant(self, user, at)).collect();
        uses.into_iter().for_each(|(user, position)| self.set_input(user, position, new));
    }

    /// All of memory: `base`, but for some slices in ascending order.
    pub(crate) fn merge_memory(&mut self, base: NodeId, written: &[(Slice, NodeId)]) -> NodeId {
        if written.is_empty() {
            return base;
        }
        let list = self.slice_lists.push(written.iter().map(|entry| entry.0).collect());
        let inputs: SmallVec<[NodeId; 8]> =
            [base].into_iter().chain(written.iter().map(|entry| entry.1)).collect();
        self.add(Op::MergeMem(list), &inputs, Type::Void)
    }

    pub(crate) fn set_state(&mut self, node: NodeId, state: NodeId) {
        self.set_input(node, self.inputs(node).len() - 1, state);
    }

    /// Puts a new fixed node on the control chain, just before another. Its control input is added to `inputs`.
    pub(crate) fn insert_before(&mut self, next: NodeId, op: Op, inputs: &[NodeId], ty: Type) -> NodeId {
        let inputs: SmallVec<[NodeId; 8]> = [self.control(next)].iter().chain(inputs).copied().collect();
        let node = self.add(op, &inputs, ty);
        self.set_input(next, 0, node);
        node
    }

    /// Puts a new fixed node with no value just after a control node that does not end its block.
    pub(crate) fn insert_after(&mut self, previous: NodeId, op: Op, operands: &[NodeId]) -> NodeId {
        let next = self.uses(previous).find(|&(user, position)| self.is_control_edge(user, position));
        let (next, position) = next.expect("something comes next");
        let inputs: SmallVec<[NodeId; 4]> = [previous].iter().chain(operands).copied().collect();
        let node = self.add(op, &inputs, Type::Void);
        self.set_input(next, position, node);
        node
    }

    /// Removes a node whose users are gone, or are about to go.
    pub(crate) fn remove(&mut self, node: NodeId) {
        self.note_edit(self.op(node));
        (self.ops[node], self.node_shapes[node]) = (Op::Dead, Op::Dead.shape());
        self.edges.set_inputs(node, &[]);
    }

    /// Takes a fixed node off the control chain. Its other uses stay.
    pub(crate) fn unchain(&mut self, node: NodeId) {
        let next = self.uses(node).find(|&(user, position)| self.is_control_edge(user, position));
        if let Some((next, position)) = next {
            self.set_input(next, position, self.control(node));
        }
    }

    /// Takes an answer, and records what it rests on.
    pub(crate) fn assume<T>(&mut self, answer: Assumed<T>) -> T {
        for assumption in answer.assumptions {
            if !self.assumptions.contains(&assumption) {
                self.assumptions.push(assumption);
            }
        }
        answer.value
    }
}
