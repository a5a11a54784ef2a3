//! The allocator's input: blocks of instructions over virtual registers in SSA form.

use std::ops::Range;

use super::lists::{append, slice};
use super::{Block, Inst, Operand, Reg, RegClass, RegSet, StateId, VReg};

/// What a virtual register holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Content {
    Int,
    /// Any 64 bits that the collector ignores.
    Long,
    Oop,
    NarrowOop,
    Float,
    Double,
}

impl Content {
    pub(crate) fn class(self) -> RegClass {
        if matches!(self, Content::Float | Content::Double) { RegClass::Float } else { RegClass::General }
    }

    pub(super) fn is_reference(self) -> bool {
        matches!(self, Content::Oop | Content::NarrowOop)
    }
}

/// A place where the VM may look at the frame. The values of its state are read late and from wherever they
/// happen to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Safepoint {
    /// A guard or trap. If the VM looks, the code never goes on, so the map has only the state's references.
    Exit(StateId),
    /// A poll, call or slow path. The map has every copy of a reference that may still be read.
    Resume(StateId),
}

impl Safepoint {
    pub(crate) fn state(self) -> StateId {
        let (Safepoint::Exit(state) | Safepoint::Resume(state)) = self;
        state
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct ValueData {
    pub(super) content: Content,
    pub(super) is_constant: bool,
    pub(super) is_derived_pointer: bool,
}

#[derive(Clone, Debug)]
pub(super) struct InstData {
    pub(super) operands: Range<u32>,
    /// The registers that its operands fix.
    pub(super) fixed: RegSet,
    pub(super) clobbers: RegSet,
    pub(super) safepoint: Option<Safepoint>,
    pub(super) is_landing: bool,
}

impl InstData {
    /// The registers in which a value cannot sit undisturbed.
    pub(super) fn demands(&self) -> RegSet {
        self.fixed | self.clobbers
    }

    /// Whether it clobbers so much that a value is unlikely to keep its register.
    pub(super) fn is_call(&self) -> bool {
        self.clobbers.len() >= Reg::COUNT / 4
    }
}

#[derive(Clone, Debug)]
struct BlockData {
    frequency: f32,
    insts: Range<u32>,
    parameters: Range<u32>,
    arguments: Range<u32>,
    successors: Range<u32>,
}

/// Code to allocate, built block by block and front to back.
///
/// - Blocks come in reverse post-order, all reachable from the first, which has no predecessor. Flow may be
///   irreducible. Code is best if the blocks of each loop are contiguous.
/// - Every value but a constant has one def or is one block parameter, which dominates its uses.
/// - A block that has parameters or several predecessors is only reached by [`Function::jump`].
#[derive(Clone, Debug, Default)]
pub(crate) struct Function {
    pub(super) values: Vec<ValueData>,
    pub(super) insts: Vec<InstData>,
    pub(super) operands: Vec<Operand>,
    blocks: Vec<BlockData>,
    states: Vec<Range<u32>>,
    /// Block parameters, jump arguments and the values of states.
    value_lists: Vec<VReg>,
    successors: Vec<Block>,
}

impl Function {
    pub(crate) fn value(&mut self, content: Content) -> VReg {
        self.values.push(ValueData { content, is_constant: false, is_derived_pointer: false });
        VReg(self.values.len() as u32 - 1)
    }

    /// A value with no def, usable anywhere, which an [`super::Edit::Rematerialize`] makes where it is wanted.
    /// Make one for each distinct constant, so that its uses can share a register.
    pub(crate) fn constant(&mut self, content: Content) -> VReg {
        let value = self.value(content);
        self.values[value.index()].is_constant = true;
        value
    }

    /// An address within an object. No map lists it, so the checker demands that it is dead wherever objects move.
    pub(crate) fn derived_pointer(&mut self) -> VReg {
        let value = self.value(Content::Long);
        self.values[value.index()].is_derived_pointer = true;
        value
    }

    /// Registers values that any number of safepoints may name. The list may be empty or repeat a value.
    pub(crate) fn state(&mut self, values: &[VReg]) -> StateId {
        self.states.push(append(&mut self.value_lists, values));
        StateId(self.states.len() as u32 - 1)
    }

    pub(crate) fn start_block(&mut self, frequency: f32, parameters: &[VReg]) -> Block {
        let first = self.insts.len() as u32;
        let parameters = append(&mut self.value_lists, parameters);
        self.blocks.push(BlockData {
            frequency,
            insts: first..first,
            parameters,
            arguments: 0..0,
            successors: 0..0,
        });
        Block(self.blocks.len() as u32 - 1)
    }

    /// Appends an instruction to the current block.
    pub(crate) fn push(&mut self, operands: &[Operand]) -> Inst {
        self.insts.push(InstData {
            operands: append(&mut self.operands, operands),
            fixed: operands.iter().filter_map(|operand| operand.fixed_register()).collect(),
            clobbers: RegSet::EMPTY,
            safepoint: None,
            is_landing: false,
        });
        self.current_block().insts.end += 1;
        Inst(self.insts.len() as u32 - 1)
    }

    pub(crate) fn set_clobbers(&mut self, inst: Inst, clobbers: RegSet) {
        self.insts[inst.index()].clobbers = clobbers;
    }

    pub(crate) fn add_clobbers(&mut self, inst: Inst, more: RegSet) {
        self.set_clobbers(inst, self.insts[inst.index()].clobbers | more);
    }

    pub(crate) fn results(&self, inst: Inst) -> impl Iterator<Item = VReg> {
        self.operands(inst).iter().filter(|operand| !operand.is_use()).map(|operand| operand.value)
    }

    /// Its uses, and the values of its state.
    pub(crate) fn needed_by(&self, inst: Inst) -> impl Iterator<Item = VReg> {
        let state = self.insts[inst.index()].safepoint.map_or(&[][..], |it| self.state_values(it.state()));
        let uses = self.operands(inst).iter().filter(|operand| operand.is_use()).map(|operand| operand.value);
        uses.chain(state.iter().copied())
    }

    /// The state must not name a def of `inst` itself.
    pub(crate) fn set_safepoint(&mut self, inst: Inst, safepoint: Safepoint) {
        self.insts[inst.index()].safepoint = Some(safepoint);
    }

    /// Says that no edit may precede `inst`, since it takes over what a catching call left in registers. It
    /// has only defs and temps, and is the first of a block whose predecessor ends by clobbering everything.
    pub(crate) fn set_landing(&mut self, inst: Inst) {
        self.insts[inst.index()].is_landing = true;
    }

    /// Ends the block with a new instruction that has no operands. The edits before it pass the arguments.
    pub(crate) fn jump(&mut self, target: Block, arguments: &[VReg]) -> Inst {
        let jump = self.push(&[]);
        self.current_block().arguments = append(&mut self.value_lists, arguments);
        self.end_block(&[target]);
        jump
    }

    /// Ends the block with the instruction last pushed: a branch, switch, catching call, return or trap. That
    /// may have uses and temps but no results. Each successor is listed once and has no other predecessor.
    pub(crate) fn end_block(&mut self, successors: &[Block]) {
        self.current_block().successors = append(&mut self.successors, successors);
    }

    /// Puts the instructions from `first` on in a new order, which lists their present distances from it.
    pub(crate) fn reorder(&mut self, first: Inst, order: &[usize]) {
        let moved: Vec<InstData> = order.iter().map(|&at| self.insts[first.index() + at].clone()).collect();
        self.insts[first.index()..][..order.len()].clone_from_slice(&moved);
    }

    /// Whether an instruction asks nothing of the allocator but registers of its choice.
    pub(crate) fn is_plain(&self, inst: Inst) -> bool {
        let data = &self.insts[inst.index()];
        data.demands().is_empty() && data.safepoint.is_none() && !data.is_landing
    }

    fn current_block(&mut self) -> &mut BlockData {
        self.blocks.last_mut().expect("a block has been started")
    }

    pub(crate) fn content(&self, value: VReg) -> Content {
        self.values[value.index()].content
    }

    pub(crate) fn class(&self, value: VReg) -> RegClass {
        self.content(value).class()
    }

    pub(crate) fn is_constant(&self, value: VReg) -> bool {
        self.values[value.index()].is_constant
    }

    pub(crate) fn state_values(&self, state: StateId) -> &[VReg] {
        slice(&self.value_lists, &self.states[state.index()])
    }

    pub(crate) fn value_count(&self) -> usize {
        self.values.len()
    }

    /// Every use of a value, and every place that it has in a state, or among a block's parameters or arguments.
    pub(crate) fn mentions(&self) -> impl Iterator<Item = VReg> {
        let uses = self.operands.iter().filter(|operand| operand.is_use());
        uses.map(|operand| operand.value).chain(self.value_lists.iter().copied())
    }

    pub(super) fn state_count(&self) -> usize {
        self.states.len()
    }

    pub(crate) fn operands(&self, inst: Inst) -> &[Operand] {
        slice(&self.operands, &self.insts[inst.index()].operands)
    }

    pub(crate) fn blocks(&self) -> impl DoubleEndedIterator<Item = Block> + ExactSizeIterator + use<> {
        (0..self.blocks.len() as u32).map(Block)
    }

    pub(crate) fn insts(&self, block: Block) -> impl DoubleEndedIterator<Item = Inst> + use<> {
        self.blocks[block.index()].insts.clone().map(Inst)
    }

    pub(crate) fn first_inst(&self, block: Block) -> Inst {
        Inst(self.blocks[block.index()].insts.start)
    }

    pub(crate) fn terminator(&self, block: Block) -> Inst {
        Inst(self.blocks[block.index()].insts.end - 1)
    }

    pub(crate) fn frequency(&self, block: Block) -> f32 {
        self.blocks[block.index()].frequency
    }

    /// The most frequent of `blocks`, and of equals the last.
    pub(super) fn hottest(&self, blocks: &[Block]) -> Option<Block> {
        blocks.iter().copied().max_by(|&a, &b| self.frequency(a).total_cmp(&self.frequency(b)))
    }

    pub(crate) fn parameters(&self, block: Block) -> &[VReg] {
        slice(&self.value_lists, &self.blocks[block.index()].parameters)
    }

    /// What the jump that ends `block` passes.
    pub(crate) fn arguments(&self, block: Block) -> &[VReg] {
        slice(&self.value_lists, &self.blocks[block.index()].arguments)
    }

    pub(crate) fn successors(&self, block: Block) -> &[Block] {
        slice(&self.successors, &self.blocks[block.index()].successors)
    }
}
