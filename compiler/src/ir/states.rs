//! Reading and deriving frame states.

use seaway_vm::Operand;
use seaway_vm::code::Resume;
use smallvec::SmallVec;

use super::{FrameLayout, Graph, NodeId, Op, Type};

const ATHROW: u8 = 191;

impl Graph<'_> {
    /// A state and all that it stands on: first what it says of objects, then its frames from the innermost out.
    pub fn state_chain(&self, state: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(state), |&state| self.state(state))
    }

    /// The innermost frame of a state.
    pub fn frame_of(&self, state: NodeId) -> &FrameLayout {
        match self.op(state) {
            Op::State { frame, .. } => &self.frames[frame],
            _ => self.frame_of(self.state(state).expect("a state has a frame")),
        }
    }

    /// The owners of the locks that a state's frames hold.
    pub(crate) fn held_locks(&self, state: Option<NodeId>) -> impl Iterator<Item = NodeId> {
        let frames = state.into_iter().flat_map(|state| self.state_chain(state));
        let frames = frames.filter(|&state| matches!(self.op(state), Op::State { .. }));
        frames.flat_map(|frame| &self.values(frame)[self.frame_of(frame).slots.len()..]).copied()
    }

    /// Whether [`Graph::state_before`] can give a state for a node.
    pub(crate) fn can_resume_before(&self, node: NodeId) -> bool {
        match (self.op(node), self.state(node)) {
            (Op::Lock(_) | Op::RegisterFinalizer | Op::CreateException(..), _) | (_, None) => false,
            (_, Some(state)) => self.can_be_interrupted(state),
        }
    }

    /// A lazy deoptimisation at an `athrow` would take the exception from a register.
    fn can_be_interrupted(&self, state: NodeId) -> bool {
        let FrameLayout { position, resume, .. } = *self.frame_of(state);
        resume != Resume::Reexecute
            || self.parsed.scopes[position.scope].code.body.code[position.bci as usize] != ATHROW
    }

    /// A state from which the interpreter would get to a fixed node, and which a new safepoint can take.
    pub(crate) fn state_before(&mut self, node: NodeId) -> NodeId {
        let state = self.state(node).expect("the node has a state");
        if self.op(node).is_call() { self.with_arguments(state, node) } else { state }
    }

    /// Turns the state after a call into the one before it.
    fn with_arguments(&mut self, state: NodeId, call: NodeId) -> NodeId {
        let mut inputs: SmallVec<[NodeId; 16]> = self.inputs(state).into();
        let Op::State { frame, inlined } = self.op(state) else {
            let inner = inputs.pop().expect("a state has a frame");
            inputs.push(self.with_arguments(inner, call));
            return self.intern(self.op(state), &inputs, Type::Void);
        };
        let mut layout = FrameLayout { resume: Resume::Reexecute, ..self.frames[frame].clone() };
        let operand = self.parsed.scopes[layout.position.scope].code.body.operand(layout.position.bci);
        let has_appendix = matches!(operand, Some(Operand::Callee(callee)) if callee.appendix.is_some());
        let arguments = self.values(call);
        for &argument in &arguments[..arguments.len() - usize::from(has_appendix)] {
            inputs.insert(layout.slots.len(), self.uncast(argument));
            layout.slots.push(u32::from(layout.locals) + u32::from(layout.stack));
            layout.stack += self.ty(argument).kind().slots() as u16;
        }
        let op = Op::State { frame: self.frames.push(layout), inlined };
        self.add(op, &inputs, Type::Void)
    }
}
