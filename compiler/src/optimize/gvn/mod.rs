//! Iterative global value numbering: asks every node for its type and its better form until none has either to give.
//!
//! Types only narrow, except that the users of an integer follow it when it is replaced by one with a wider range.
//!
//! A branch that folds is not cut at once: such folds wait until the worklist is empty, and are
//! then made together with the removal of all that they leave unreachable. So no rule ever sees half-dead code, in
//! which a value could be its own input.

mod control;
pub(super) mod split_memory;

use std::collections::VecDeque;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;
use seaway_vm::Constant;
use smallvec::SmallVec;

use crate::fold::{self, Condition};
use crate::id::Id;
use crate::ir::{Binary, Cause, Graph, NodeId, Op, Place, Role, Slice, Subject, Type};

/// A range that shrinks by one on each trip around a loop would otherwise keep the worklist busy for ever.
const MAX_NARROWINGS: u8 = 4;

pub(super) fn run(graph: &mut Graph) {
    let nodes: Vec<NodeId> = graph.nodes().collect();
    let mut gvn = Gvn::new(graph);
    nodes.into_iter().for_each(|node| gvn.push(node));
    gvn.finish();
}

/// The worklist, through which the other passes make their changes too.
pub(super) struct Gvn<'g, 'vm> {
    pub graph: &'g mut Graph<'vm>,
    worklist: Worklist,
    narrowings: FxHashMap<NodeId, u8>,
}

struct Worklist {
    values: VecDeque<NodeId>,
    /// Control nodes wait for [`Gvn::finish`].
    control: Vec<NodeId>,
    queued: FixedBitSet,
}

impl Worklist {
    /// Says whether the node was not there yet.
    #[inline]
    fn push(&mut self, graph: &Graph, node: NodeId) -> bool {
        self.queued.grow(node.index() + 1);
        if self.queued.put(node.index()) {
            return false;
        }
        if graph.shape(node).is_control() {
            self.control.push(node)
        } else {
            self.values.push_back(node)
        }
        true
    }

    fn push_users(&mut self, graph: &Graph, node: NodeId) {
        for user in graph.users(node) {
            // Rules look through casts and merged memories.
            if self.push(graph, user) && matches!(graph.op(user), Op::Cast(_) | Op::MergeMem(_)) {
                self.push_users(graph, user);
            }
        }
    }
}

impl<'g, 'vm> Gvn<'g, 'vm> {
    pub(super) fn new(graph: &'g mut Graph<'vm>) -> Self {
        let queued = FixedBitSet::with_capacity(graph.capacity());
        let worklist = Worklist { values: VecDeque::new(), control: Vec::new(), queued };
        Gvn { graph, worklist, narrowings: FxHashMap::default() }
    }

    pub(super) fn push(&mut self, node: NodeId) {
        self.worklist.push(self.graph, node);
    }

    pub(super) fn push_users(&mut self, node: NodeId) {
        self.worklist.push_users(self.graph, node);
    }

    pub(super) fn push_inputs(&mut self, node: NodeId) {
        for &input in self.graph.inputs(node) {
            self.worklist.push(self.graph, input);
        }
    }

    /// Puts a value or a phi's memory in the place of a node that is no control node.
    pub(super) fn replace(&mut self, old: NodeId, new: NodeId) {
        if self.graph.ty(old) == Type::Void {
            self.redirect(Role::Memory, old, new);
        } else {
            self.replace_value(old, new);
        }
        self.remove(old);
    }

    /// Points the uses of any node's value at `new`, and leaves the node.
    pub(super) fn replace_value(&mut self, old: NodeId, new: NodeId) {
        self.push_users(old);
        self.push(new);
        for changed in self.graph.replace_value(old, new) {
            self.push(changed);
            self.push_users(changed);
        }
    }

    /// Takes in a node whose inputs have been changed behind the worklist's back.
    pub(super) fn revisit(&mut self, node: NodeId) {
        split_memory::select_slices(self.graph, node);
        self.push(node);
        if matches!(self.graph.op(node), Op::MergeMem(_)) {
            self.push_phis_of_all(node);
        }
    }

    /// Takes in the nodes that have been added since the graph had this capacity.
    pub(super) fn adopt(&mut self, first_new: usize) {
        for node in (first_new..self.graph.capacity()).map(NodeId::new) {
            split_memory::select_slices(self.graph, node);
            self.push(node);
        }
    }

    /// Points the uses of `old` as control, or as memory, at `new`.
    pub(super) fn redirect(&mut self, role: Role, old: NodeId, new: NodeId) {
        self.push_users(old);
        self.push(new);
        if role == Role::Memory {
            self.push_phis_of_all(old);
        }
        self.graph.redirect(role, old, new);
        if role == Role::Memory && matches!(self.graph.op(new), Op::MergeMem(_)) {
            let users: SmallVec<[NodeId; 16]> = self.graph.users(new).collect();
            users.into_iter().for_each(|user| split_memory::select_slices(self.graph, user));
        }
    }

    /// Whether such a phi can be split depends on the memories that its inputs build on, however far back.
    fn push_phis_of_all(&mut self, memory: NodeId) {
        let mut pending: SmallVec<[NodeId; 8]> = smallvec::smallvec![memory];
        while let Some(memory) = pending.pop() {
            for (user, position) in self.graph.uses(memory) {
                match self.graph.op(user) {
                    Op::MergeMem(_) if position == 0 => pending.push(user),
                    Op::MemoryPhi(Slice::ALL) => _ = self.worklist.push(self.graph, user),
                    _ => {}
                }
            }
        }
    }

    /// Makes a fixed node do nothing. Its value must have no uses left.
    pub(super) fn bypass(&mut self, node: NodeId) {
        if self.graph.shape(node).memory {
            self.redirect(Role::Memory, node, self.graph.memory(node));
        }
        self.graph.set_type(node, Type::Void);
        self.turn_into_anchor(node, self.graph.control(node));
    }

    pub(super) fn remove(&mut self, node: NodeId) {
        self.push_inputs(node);
        self.graph.remove(node);
    }

    /// Brings the values to a fixed point and leaves the blocks as they are.
    pub(super) fn settle_values(&mut self) {
        while let Some(node) = self.next_value() {
            self.worklist.queued.remove(node.index());
            self.graph.meter.step(self.worklist.queued.len());
            self.visit_value(node);
        }
    }

    /// Brings the whole graph to a fixed point.
    pub(super) fn finish(mut self) {
        let mut decided = Vec::new();
        loop {
            self.settle_values();
            if self.worklist.control.is_empty() && decided.is_empty() {
                return;
            }
            if self.worklist.control.is_empty() {
                self.cut_branches(std::mem::take(&mut decided));
            }
            for node in std::mem::take(&mut self.worklist.control) {
                self.worklist.queued.remove(node.index());
                self.visit_control(node, &mut decided);
            }
        }
    }

    fn next_value(&mut self) -> Option<NodeId> {
        match &mut self.graph.parsed.stress {
            Some(random) if !self.worklist.values.is_empty() => {
                self.worklist.values.swap_remove_back(random.usize(..self.worklist.values.len()))
            }
            _ => self.worklist.values.pop_front(),
        }
    }

    fn visit_value(&mut self, node: NodeId) {
        let op = self.graph.op(node);
        if self.graph.users(node).next().is_none() {
            return self.remove(node);
        }
        if op.is_constant() || op.is_state() || matches!(op, Op::MergeMem(_) | Op::Parameter(_) | Op::Dead) {
            return;
        }
        self.graph.position = self.graph.position_of(node);
        let inputs: SmallVec<[NodeId; 4]> = self.graph.inputs(node).into();
        self.narrow(node, &inputs);
        let better = match self.graph.ty(node).constant() {
            // Such a cast is in dead code, and only this one's dependence keeps it and its loads there.
            Some(_) if matches!(op, Op::Cast(_)) && self.is_contradicted(node, node) => None,
            Some(constant) => Some(self.graph.constant(constant)),
            None if op.shape().place == Place::Phi => self.simplify_phi(node, &inputs),
            // Users rely on a length not being negative. The size that was asked for is known not to be only below
            // the allocation's check, and floats free of that.
            None if op == Op::ArrayLength => {
                self.graph.simplify(op, &inputs).map(|size| self.graph.binary_with(Binary::Max, size, 0))
            }
            None => self.graph.simplify(op, &inputs),
        };
        if let Some(better) = better.filter(|&better| better != node && self.graph.can_replace(node, better))
        {
            match op {
                Op::Load(_) => self.explain_load(node, better),
                _ if op.is_test() => self.assert_folded_tests(node, better),
                _ => {}
            }
            self.replace(node, better);
        } else if let Some(twin) = self.graph.value_number(node) {
            // Its inputs are the same, and so say as much of it, but it may not have been asked since they changed.
            self.narrow(twin, &inputs);
            if self.graph.can_replace(node, twin) {
                self.replace(node, twin);
            }
        }
    }

    /// Whether some cast that stands on `version` claims what `value` cannot be.
    fn is_contradicted(&self, value: NodeId, version: NodeId) -> bool {
        self.graph.users(version).any(|user| match self.graph.op(user) {
            Op::Cast(bound) => !self.graph.is_within(value, bound) || self.is_contradicted(value, user),
            _ => false,
        })
    }

    /// Under `--assert`, the guards and branches on a condition that folds to a constant go on testing it.
    fn assert_folded_tests(&mut self, condition: NodeId, better: NodeId) {
        if self.graph.asserts()
            && let Some(value) = self.graph.integer(better)
        {
            let is_test = |&user: &NodeId| matches!(self.graph.op(user), Op::Guard { .. } | Op::If(_));
            let tests: SmallVec<[NodeId; 4]> = self.graph.users(condition).filter(is_test).collect();
            tests.into_iter().for_each(|test| self.graph.assert_outcome(test, value != 0));
        }
    }

    fn explain_load(&mut self, load: NodeId, better: NodeId) {
        match self.graph.op(better) {
            Op::Load(_) => {}
            Op::Constant(_) => self.graph.remark_on(load, Subject::Load, Cause::ConstantValue),
            _ => self.graph.remark_on(load, Subject::Load, Cause::JustStored),
        }
    }

    fn narrow(&mut self, node: NodeId, inputs: &[NodeId]) {
        let (graph, old) = (&*self.graph, self.graph.ty(node));
        let inferred = match graph.op(node) {
            Op::Phi => {
                Some(graph.union_of(inputs[1..].iter().copied().filter(|&input| graph.uncast(input) != node)))
            }
            op => fold::infer(graph, op, inputs, |input| graph.ty(input)),
        };
        let Some(new) =
            inferred.map(|inferred| old.narrowed_by(&graph.lattice, inferred)).filter(|&new| new != old)
        else {
            return;
        };
        if graph.op(node) == Op::Phi && new.constant().is_none() {
            let count = self.narrowings.entry(node).or_default();
            if *count == MAX_NARROWINGS {
                return;
            }
            *count += 1;
        }
        self.set_type(node, new);
    }

    pub(super) fn set_type(&mut self, node: NodeId, ty: Type) {
        self.graph.set_type(node, ty);
        self.push_users(node);
    }

    fn simplify_phi(&mut self, phi: NodeId, inputs: &[NodeId]) -> Option<NodeId> {
        let (merge, graph) = (inputs[0], &mut *self.graph);
        let others: SmallVec<[NodeId; 4]> =
            inputs[1..].iter().copied().filter(|&input| graph.uncast(input) != phi).collect();
        if let Some(same) = graph.common_origin(merge, &others, graph.ty(phi)) {
            return Some(same);
        }
        if graph.splits_memory && split_memory::is_phi_of_all(graph, phi) {
            let first_new = graph.capacity();
            return split_memory::split(graph, phi).inspect(|_| self.adopt(first_new));
        }
        // javac has no other way to make a boolean from a comparison.
        let (test, first_is_true) = empty_diamond(graph, merge)?;
        let expect = match (graph.op(graph.phi_input(phi, 0)), graph.op(graph.phi_input(phi, 1))) {
            (Op::Constant(Constant::Int(1)), Op::Constant(Constant::Int(0))) => first_is_true,
            (Op::Constant(Constant::Int(0)), Op::Constant(Constant::Int(1))) => !first_is_true,
            _ => return None,
        };
        Some(graph.materialize(Condition { node: graph.condition_of(test), expect }))
    }
}

/// The `If` whose two branches lead straight to a merge, and whether the first of them is the true one.
pub(super) fn empty_diamond(graph: &Graph, merge: NodeId) -> Option<(NodeId, bool)> {
    let &[first, second] = graph.inputs(merge) else { return None };
    let (Op::Branch(number), Op::Branch(_)) = (graph.op(first), graph.op(second)) else { return None };
    let test = graph.control(first);
    (test == graph.control(second) && matches!(graph.op(test), Op::If(_))).then_some((test, number == 0))
}
