//! Frame states: the frames that the interpreter gets if compiled code leaves off.

use seaway_vm::bytecode::Instruction;
use seaway_vm::code::Resume;
use seaway_vm::{Bci, Kind};
use smallvec::SmallVec;

use super::{Parser, Step};
use crate::ir::{FrameLayout, NodeId, Op, Type};

impl Parser<'_, '_> {
    /// The state of the frame as it is now, on top of those of its callers.
    pub(super) fn state(&mut self, resume: Resume) -> NodeId {
        let frame = &self.path.frame;
        let locals = self.flow.code.body.max_locals;
        let mut layout = FrameLayout {
            position: self.graph.position,
            resume,
            locals,
            stack: (frame.slots.len() - usize::from(locals)) as u16,
            locks: frame.locks.len() as u16,
            elides_method_lock: self.elides_method_lock,
            slots: (0..)
                .zip(&frame.slots)
                .filter(|(_, value)| value.is_some())
                .map(|(slot, _)| slot)
                .collect(),
        };
        layout.slots.shrink_to_fit();
        // The interpreter has no use for what has been proved, and a cast would tie the state to its guard.
        let values = frame.nodes().chain(frame.locks.iter().copied()).map(|node| self.graph.uncast(node));
        let inputs: SmallVec<[NodeId; 16]> = values.chain(self.callers.state).collect();
        let op = Op::State { frame: self.graph.frames.push(layout), inlined: self.callers.state.is_some() };
        self.graph.add(op, &inputs, Type::Void)
    }

    /// The state that guards share until the next side effect. If there is none yet it is that of the current
    /// instruction, so a check must come before the instruction pops its operands.
    pub(super) fn checkpoint(&mut self) -> NodeId {
        let state = self.path.checkpoint.unwrap_or_else(|| self.state(Resume::Reexecute));
        self.path.checkpoint = Some(state);
        state
    }

    /// Leaves a state at which an object can be allocated, if the current instruction may be its first escape.
    pub(super) fn allow_allocation_of(&mut self, object: NodeId) {
        let origin = self.graph.op(self.graph.uncast(object));
        if self.graph.ty(object).kind() == Kind::Reference
            && !matches!(origin, Op::Constant(_) | Op::Parameter(_))
        {
            self.append(Op::Checkpoint, &[], Type::Void);
        }
    }

    /// A state before the current instruction in which the VM may deoptimise the frame behind our back.
    ///
    /// At an `athrow` the VM would take the exception from a register, so there the throw counts as begun.
    /// [`Parser::rule_out_null_throw`] must have come first.
    pub(super) fn interruptible_state(&mut self) -> NodeId {
        self.path.checkpoint = None;
        if !self.is_throw(self.bci) {
            return self.checkpoint();
        }
        let frame = self.path.frame.clone();
        self.path.frame.slots.truncate(self.flow.code.body.max_locals.into());
        self.path.frame.push(Kind::Reference, frame.peek(1));
        let state = self.state(Resume::Rethrow);
        self.path.frame = frame;
        state
    }

    /// If the instruction at `bci` will throw what is now `depth` slots down the stack, makes sure that it is not null.
    pub(super) fn rule_out_null_throw(&mut self, bci: Bci, depth: usize) -> Step {
        if !self.is_throw(bci) {
            return Ok(());
        }
        let is_null = self.graph.is_null(self.path.frame.peek(depth).node);
        self.interpret_unless(!is_null)
    }

    fn is_throw(&self, bci: Bci) -> bool {
        let instructions = &self.flow.code.instructions;
        instructions[instructions.partition_point(|instruction| instruction.0 < bci)].1 == Instruction::Throw
    }
}
