//! Instruction selection: from a scheduled graph to machine instructions over virtual registers.
//!
//! Nodes are visited last to first, so every use of a value is seen before its definition. A node gets its virtual
//! register when some instruction first asks for it. A pure node that has none by its turn was folded into all its
//! users, and is skipped. Phis are the exception, since a back edge passes values that come later: all of their
//! inputs are asked for at the start.

mod addresses;
mod allocation;
mod arithmetic;
mod assertions;
mod calls;
mod conditions;
mod copies;
mod division;
mod heap_address;
mod memory;
mod null_checks;
mod order;
mod raw;
mod references;
mod signs;
mod vector_state;
mod vectors;

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use seaway_compiler::id::{Id, Table};
use seaway_compiler::ir::{Graph, NodeId, Op, OperandName, Place, ThreadSlot, Type, Unary, VectorOp};
use seaway_compiler::schedule::{BlockId, Schedule};
use seaway_vm::code::ValueKind;
use seaway_vm::{ClassId, Constant, Kind, Protocols, Runtime};
use smallvec::SmallVec;

use crate::asm::{Cell, Literal, Size};
use crate::deferred::Deferred;
use crate::frame::Needs;
use crate::machine::{Arithmetic, Instruction, MemoryOperand, Program, Selected};
use crate::regalloc::{Block, Content, Function, Operand, RegSet, Safepoint, StateId, VReg};
use crate::{abi, states};
use addresses::Addresses;
pub(crate) use conditions::integer_conds;
pub(crate) use heap_address::is_folded_index;

/// The fixed part of an interpreter frame is 12 words. The rest allows for alignment and for the extra stack
/// entries that the VM gives every method.
const INTERPRETER_FRAME_OVERHEAD_WORDS: u32 = 24;

type Operands = SmallVec<[Operand; 8]>;

/// An instruction that waits until the function can be built front to back.
struct Pending {
    selected: Selected,
    operands: Range<usize>,
    clobbers: RegSet,
    safepoint: Option<Safepoint>,
    is_landing: bool,
}

struct Selector<'a> {
    graph: &'a Graph<'a>,
    schedule: &'a Schedule,
    runtime: &'a Runtime,
    protocols: &'a Protocols,
    function: Function,
    values: Table<NodeId, Option<VReg>>,
    /// For each state: as it is registered for code that goes on, and for a trap.
    states: Table<NodeId, [Option<StateId>; 2]>,
    deferred: Deferred,
    constants: FxHashMap<(Literal, u8), VReg>,
    literals: Vec<(VReg, Literal)>,
    needs: Needs,
    addresses: Addresses,
    /// The registers that hold vectors.
    vectors: FxHashSet<VReg>,
    predicates: Vec<vectors::OpenPredicate>,
    /// Last instruction first, except among those of the current node.
    pending: Vec<Pending>,
    operands: Vec<Operand>,
    block: BlockId,
    node: NodeId,
}

pub(crate) fn select(graph: &Graph, schedule: &Schedule) -> Program {
    let mut function = Function::default();
    let mut selector = Selector {
        graph,
        schedule,
        runtime: graph.vm.runtime(),
        protocols: graph.vm.protocols(),
        addresses: Addresses::new(graph, schedule, &mut function),
        function,
        values: Table::filled(graph.capacity(), None),
        states: Table::filled(graph.capacity(), [None; 2]),
        deferred: Deferred::new(graph, schedule),
        constants: FxHashMap::default(),
        literals: Vec::new(),
        needs: Needs::default(),
        vectors: FxHashSet::default(),
        predicates: Vec::new(),
        pending: Vec::with_capacity(graph.capacity() / 2),
        operands: Vec::with_capacity(graph.capacity()),
        block: BlockId::new(0),
        node: Graph::START,
    };
    let blocks = order::with_contiguous_loops(&schedule.cfg);
    for phi in blocks.iter().flat_map(|&block| phis(graph, schedule, block)) {
        for &input in graph.values(phi) {
            selector.value(input);
        }
    }
    let mut lengths: Vec<usize> = blocks.iter().rev().map(|&block| selector.select_block(block)).collect();
    lengths.reverse();
    selector.into_program(blocks, &lengths)
}

fn phis<'a>(graph: &'a Graph, schedule: &'a Schedule, block: BlockId) -> impl Iterator<Item = NodeId> + 'a {
    let at_start = schedule.nodes(block)[1..].iter().copied();
    at_start
        .take_while(|&node| graph.op(node).shape().place == Place::Phi)
        .filter(|&node| graph.op(node) == Op::Phi)
}

impl Selector<'_> {
    /// Returns how many instructions the block has, not counting a final jump.
    fn select_block(&mut self, block: BlockId) -> usize {
        self.graph.deadline().enforce();
        self.block = block;
        let block_start = self.pending.len();
        self.node = self.schedule.nodes(block)[0];
        self.hoisted_pointers();
        self.start_streams();
        self.pending[block_start..].reverse();
        let mut null_checks = self.implicit_null_checks();
        for &node in self.schedule.nodes(block).iter().rev() {
            self.close_predicates_at(node);
            if null_checks.pop_if(|check| check.guard == node).is_some() {
                continue;
            }
            let null_check = null_checks.last().filter(|check| check.access == node);
            let is_pure = self.graph.op(node).shape().place == Place::Floating;
            if is_pure
                && !self.is_wanted(node)
                && null_check.is_none()
                && !matches!(self.graph.op(node), Op::Load(_))
            {
                continue;
            }
            let node_start = self.pending.len();
            self.node = node;
            self.select_node(node);
            if let Some(check) = null_check {
                self.attach_state(check.guard, Safepoint::Exit);
                self.last().selected.null_check = Some(check.guard);
            }
            self.pending[node_start..].reverse();
        }
        self.pending.len() - block_start
    }

    fn select_node(&mut self, node: NodeId) {
        let (graph, values) = (self.graph, self.graph.values(node));
        match graph.op(node) {
            Op::Start => self.parameters(),
            Op::Returned => self.invoke_result(),
            Op::Thrown => {
                self.define(Instruction::Catch, &[]);
                self.last().is_landing = true;
            }
            Op::If(_) => {
                let test = self.test(graph.condition_of(node));
                self.push(Instruction::Branch(test.condition, test.sense), &test.operands);
            }
            Op::Guard { expect, trap } => {
                let test = self.test(graph.condition_of(node));
                let (condition, expect) = (test.condition, expect == test.sense);
                self.push(Instruction::Guard { condition, expect, trap }, &test.operands);
                self.attach_state(node, Safepoint::Exit);
            }
            Op::Assert(id) => self.assert(id),
            Op::Trap(trap) => {
                self.push(Instruction::Trap(trap), &[]);
                self.attach_state(node, Safepoint::Exit);
            }
            Op::Switch(table) => self.consume(Instruction::Switch(table), graph.index_of(node)),
            Op::Return => self.leave(Instruction::Return),
            Op::Unwind => self.leave(Instruction::Unwind),
            Op::Safepoint => {
                self.push(Instruction::Poll, &[]);
                self.attach_state(node, Safepoint::Resume);
            }
            Op::Call(call) => self.java_call(Instruction::Call(call), self.is_wanted(node)),
            Op::Invoke(call) => self.java_call(Instruction::Invoke(call), false),
            Op::Math(routine) => self.leaf_call(routine),
            Op::CreateException(exception, class) => self.create_exception(exception, class),

            Op::Load(_) | Op::VolatileLoad(_) | Op::ReferentLoad(_) | Op::VectorLoad(..) => self.load(),
            Op::Vector(op, shape) => self.vector(op, shape),
            Op::Store(_) | Op::VolatileStore(_) | Op::VectorStore(..) => self.store(),
            Op::ArrayLength => {
                let access = MemoryOperand::at(Cell::INT, self.runtime.objects.array_length);
                self.define(Instruction::Load(access), values);
            }
            Op::Encode | Op::Decode => self.recode(),
            Op::PublishBarrier => self.push(Instruction::StoreBarrier, &[]),
            Op::KeepAlive | Op::Blackhole => {
                values.iter().for_each(|&value| self.consume(Instruction::KeepAlive, value))
            }
            Op::Raw(access) if access.is_plain_data() => {
                if access.action.only_reads() {
                    self.load()
                } else {
                    self.store()
                }
            }
            Op::Raw(access) => self.raw_access(access),
            Op::Native(call) => self.native_call(call),
            Op::Fence(fence) => self.push(Instruction::Fence(fence), &[]),
            Op::ClassOf(_) => self.define(Instruction::ClassOf, values),
            Op::CurrentThread => self.thread_object(ThreadSlot::Mounted),
            Op::ThreadObject(slot) => self.thread_object(slot),
            Op::SetThreadObject(slot) => {
                self.consume(Instruction::SetThreadObject(self.thread_handle(slot)), graph.value_of(node))
            }
            Op::RefersTo(referent, offset) => self.refers_to(referent, offset),
            Op::New(class) => self.new_instance(class),
            Op::Build(shape) => self.build(shape),
            Op::NewArrayLike(model) => self.new_array_like(model),
            Op::NewArray(class) => self.new_array(class),
            Op::NewMultiArray(class) => self.new_multi_array(class),
            Op::RegisterFinalizer => {
                self.consume(Instruction::RegisterFinalizer, graph.object_of(node));
                self.attach_state(node, Safepoint::Resume);
            }
            Op::Lock(slot) => {
                self.use_lock_slot(Instruction::Lock(slot), slot, graph.object_of(node));
                self.attach_state(node, Safepoint::Resume);
            }
            Op::Unlock(slot) => self.use_lock_slot(Instruction::Unlock(slot), slot, graph.object_of(node)),
            Op::ClassReady(class) => self.define(Instruction::ClassReady(class), &[]),
            Op::PostsExceptions => self.define(Instruction::PostsExceptions, &[]),
            Op::StressTick => self.define(Instruction::StressTick, &[]),
            Op::OsrLoad(_, offset) => {
                self.define(
                    Instruction::Load(MemoryOperand::at(Cell::Full(self.size(node)), offset)),
                    values,
                );
            }
            Op::OsrLock { offset, slot } => {
                self.use_lock_slot(Instruction::OsrLock { offset, slot }, slot, graph.value_of(node))
            }
            Op::OsrEnd => self.consume(Instruction::OsrEnd, graph.value_of(node)),

            Op::Unary(op) => self.unary(op, graph.value_of(node)),
            Op::Binary(op) => self.binary(op, graph.left_of(node), graph.right_of(node)),
            Op::Quotient => self.quotient(graph.left_of(node), graph.right_of(node)),
            Op::Remainder => self.remainder(graph.left_of(node), graph.right_of(node)),
            Op::Order(unordered) => self.order(unordered, graph.left_of(node), graph.right_of(node)),
            Op::FusedMultiplyAdd => self.compute(Arithmetic::FusedMultiplyAdd(self.size(node)), values),
            Op::Select => {
                self.conditional_select(graph.condition_of(node), [graph.left_of(node), graph.right_of(node)])
            }
            Op::Compare(_) | Op::Overflows(_) | Op::InstanceOf(_) | Op::CanStore | Op::ClassTest(_) => {
                self.materialize_test(node, true)
            }

            Op::Region | Op::Loop | Op::Branch(_) | Op::Anchor | Op::LoopEntry | Op::Checkpoint => {}
            Op::Snapshot(_) | Op::Materialized(_) => {}
            Op::Phi
            | Op::MemoryPhi(_)
            | Op::Parameter(_)
            | Op::Cast(_)
            | Op::MergeMem(_)
            | Op::State { .. } => {}
            Op::Constant(_) | Op::NarrowNull | Op::Virtual(_) | Op::Dead => unreachable!("it is in no block"),
            Op::Unbox(_) => unreachable!("it has been lowered"),
        }
    }

    fn is_wanted(&self, node: NodeId) -> bool {
        self.values[node].is_some()
    }

    /// Whether computing a node as a part of its user saves an instruction and moves no work into a loop.
    fn can_fold(&self, node: NodeId) -> bool {
        self.schedule.block_of(node) == Some(self.block) && self.graph.has_one_use(node)
    }

    fn content(&self, node: NodeId) -> Content {
        match self.graph.ty(node).value_kind().expect("a value") {
            ValueKind::Int => Content::Int,
            ValueKind::Long => Content::Long,
            ValueKind::Float => Content::Float,
            ValueKind::Double => Content::Double,
            ValueKind::Oop => Content::Oop,
            ValueKind::NarrowOop => Content::NarrowOop,
        }
    }

    fn size(&self, node: NodeId) -> Size {
        match self.content(node) {
            Content::Int | Content::Float | Content::NarrowOop => Size::Bits32,
            Content::Long | Content::Double | Content::Oop => Size::Bits64,
        }
    }

    fn is_float(&self, node: NodeId) -> bool {
        matches!(self.graph.ty(node), Type::Float(_) | Type::Double(_))
    }

    /// The register of a node's value. Asking for it is what gets the node selected.
    fn value(&mut self, node: NodeId) -> VReg {
        let node = self.graph.uncast(node);
        if let Some(value) = self.values[node] {
            return value;
        }
        let content = self.content(node);
        if let Some(literal) = self.literal(node) {
            return self.constant(literal, content);
        }
        let value = self.function.value(content);
        if self.graph.ty(node) == Type::Vector {
            self.vectors.insert(value);
        }
        *self.values[node].insert(value)
    }

    fn literal(&self, node: NodeId) -> Option<Literal> {
        let bits = match states::constant(self.graph, node)? {
            Constant::Int(value) => Size::Bits32.truncate(value.into()),
            Constant::Long(value) => value as u64,
            Constant::Float(bits) => bits.into(),
            Constant::Double(bits) => bits,
            Constant::Null => 0,
            Constant::Object(object) => {
                return Some(Literal::Object { object, narrow: self.size(node) == Size::Bits32 });
            }
        };
        Some(Literal::Bits(self.size(node), bits))
    }

    /// Whether a node is a constant whose bits are all zero.
    fn is_zero(&self, node: NodeId) -> bool {
        matches!(self.literal(node), Some(Literal::Bits(_, 0)))
    }

    fn constant(&mut self, literal: Literal, content: Content) -> VReg {
        *self.constants.entry((literal, content as u8)).or_insert_with(|| {
            let constant = self.function.constant(content);
            self.literals.push((constant, literal));
            constant
        })
    }

    fn integer_constant(&mut self, size: Size, value: i64) -> VReg {
        self.constant(Literal::Bits(size, size.truncate(value)), integer(size))
    }

    fn class_constant(&mut self, class: ClassId, size: Size) -> VReg {
        self.constant(Literal::Class { class, narrow: size == Size::Bits32 }, integer(size))
    }

    /// The same for an instruction that reads only a register's low half, and so can take an int from its long, or a
    /// floating-point number from its vector.
    fn low_half(&mut self, node: NodeId) -> VReg {
        if let Op::Vector(VectorOp::Extract(0), _) = self.graph.op(node)
            && self.is_float(node)
            && self.can_fold(node)
        {
            return self.value(self.graph.value_of(node));
        }
        let is_narrowed = self.graph.op(node) == Op::Unary(Unary::Convert(Kind::Int))
            && self.graph.ty(self.graph.value_of(node)).kind() == Kind::Long;
        self.value(if is_narrowed && self.can_fold(node) { self.graph.value_of(node) } else { node })
    }

    fn read(&mut self, node: NodeId) -> Operand {
        Operand::read(self.value(node))
    }

    /// The register of the current node.
    fn result(&mut self) -> VReg {
        self.value(self.node)
    }

    fn push(&mut self, instruction: Instruction, operands: &[Operand]) {
        let start = self.operands.len();
        self.operands.extend_from_slice(operands);
        self.pending.push(Pending {
            selected: Selected::new(instruction, self.node),
            operands: start..self.operands.len(),
            clobbers: RegSet::EMPTY,
            safepoint: None,
            is_landing: false,
        });
    }

    fn last(&mut self) -> &mut Pending {
        self.pending.last_mut().expect("an instruction has been pushed")
    }

    /// Pushes an instruction that makes the current node's value from these.
    fn define(&mut self, instruction: Instruction, inputs: &[NodeId]) {
        let mut operands = Operands::new();
        operands.push(Operand::def(self.result()));
        operands.extend(inputs.iter().map(|&input| self.read(input)));
        self.push(instruction, &operands);
    }

    /// Pushes an instruction with one input and no result.
    fn consume(&mut self, instruction: Instruction, input: NodeId) {
        let input = self.read(input);
        self.push(instruction, &[input]);
    }

    fn leave(&mut self, instruction: Instruction) {
        let operand = self.graph.operand(self.node, OperandName::Value).map(|value| {
            let reg = abi::result(self.content(value).class());
            self.read(value).fixed(reg)
        });
        self.push(instruction, operand.as_slice());
    }

    fn use_lock_slot(&mut self, instruction: Instruction, slot: u16, operand: NodeId) {
        self.needs.lock_slots = self.needs.lock_slots.max(u32::from(slot) + 1);
        self.consume(instruction, operand);
    }

    /// Makes the last instruction a safepoint, with the frame state of `owner`.
    fn attach_state(&mut self, owner: NodeId, kind: fn(StateId) -> Safepoint) {
        let state = self.graph.state(owner).expect("a frame state");
        let traps = matches!(self.graph.op(owner), Op::Guard { .. } | Op::Trap(_));
        let id = self.states[state][usize::from(traps)].unwrap_or_else(|| self.register_state(state, traps));
        let last = self.last();
        last.safepoint = Some(kind(id));
        last.selected.state = Some(state);
    }

    fn register_state(&mut self, state: NodeId, traps: bool) -> StateId {
        let graph = self.graph;
        let parts = states::State::new(graph, state);
        let (mut located, mut deferred) = (SmallVec::<[VReg; 32]>::new(), 0);
        for value in parts.variables() {
            match self.deferred.recipe(graph, value).filter(|_| traps) {
                Some(recipe) => {
                    located.extend(recipe.operands(graph).map(|operand| self.value(operand)));
                    deferred += 1;
                }
                None => located.push(self.value(value)),
            }
        }
        self.needs.deferred_slots = self.needs.deferred_slots.max(deferred);
        let (mut locks, mut words) = (0, 0);
        for (layout, _) in &parts.frames {
            locks += u32::from(layout.locks);
            words += graph.scopes[layout.position.scope].interpreter_words + INTERPRETER_FRAME_OVERHEAD_WORDS;
        }
        self.needs.lock_slots = self.needs.lock_slots.max(locks);
        self.needs.interpreter_bytes = self.needs.interpreter_bytes.max(8 * (words + 2 * locks));
        *self.states[state][usize::from(traps)].insert(self.function.state(&located))
    }

    /// Hands the pending instructions to the function, now from first to last.
    fn into_program(mut self, blocks: Vec<BlockId>, lengths: &[usize]) -> Program {
        let (graph, schedule) = (self.graph, self.schedule);
        let cfg = &schedule.cfg;
        let mut numbers = Table::filled(blocks.len(), Block(0));
        // For a block that ends in a jump, which of its target's predecessors it is.
        let mut ranks = Table::filled(blocks.len(), 0);
        for (number, &block) in (0..).zip(&blocks) {
            numbers[block] = Block(number);
            cfg.blocks[block].predecessors.iter().enumerate().for_each(|(rank, &from)| ranks[from] = rank);
        }
        let mut instructions = Vec::with_capacity(self.pending.len() + blocks.len());
        let mut pending = std::mem::take(&mut self.pending).into_iter().rev();
        let mut values = Vec::new();
        for (&block, &length) in blocks.iter().zip(lengths) {
            values.clear();
            values.extend(phis(graph, schedule, block).map(|phi| self.value(phi)));
            values.extend(self.addresses.streams_of(block).map(|stream| stream.pointer));
            self.function.start_block(cfg.blocks[block].frequency, &values);
            instructions.extend(pending.by_ref().take(length).map(|pending| self.commit(pending)));

            let successors = &cfg.blocks[block].successors;
            let node = *cfg.control_nodes(block).last().expect("a block has a first node");
            if graph.op(node).shape().place == Place::BlockEnd {
                let successors: SmallVec<[Block; 2]> = successors.iter().map(|&to| numbers[to]).collect();
                self.function.end_block(&successors);
            } else {
                let passed =
                    phis(graph, schedule, successors[0]).map(|phi| graph.phi_input(phi, ranks[block]));
                values.clear();
                values.extend(passed.map(|input| self.value(input)));
                let streams = self.addresses.streams_of(successors[0]);
                values
                    .extend(streams.map(|stream| if ranks[block] == 0 { stream.first } else { stream.next }));
                self.function.jump(numbers[successors[0]], &values);
                instructions.push(Selected::new(Instruction::Jump, node));
            }
        }
        let Selector { function, literals, needs, deferred, vectors, .. } = self;
        let mut program = Program { function, instructions, blocks, literals, needs, deferred };
        if needs.vector_bytes > 0 {
            vector_state::protect(&mut program, cfg, &vectors);
        }
        program
    }

    fn commit(&mut self, pending: Pending) -> Selected {
        let inst = self.function.push(&self.operands[pending.operands]);
        self.function.set_clobbers(inst, pending.clobbers);
        if let Some(safepoint) = pending.safepoint {
            self.function.set_safepoint(inst, safepoint);
        }
        if pending.is_landing {
            self.function.set_landing(inst);
        }
        pending.selected
    }
}

fn integer(size: Size) -> Content {
    match size {
        Size::Bits32 => Content::Int,
        Size::Bits64 => Content::Long,
    }
}
