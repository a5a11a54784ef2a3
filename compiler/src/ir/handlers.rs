//! Whether a program could catch the failure of an allocation.
//!
//! An allocation that fails deoptimises, so that the interpreter throws the `OutOfMemoryError`. If its state has a
//! virtual object, the VM must first allocate that, and fails again. It then pops the frames and runs none of their
//! handlers. So an allocation that has a handler may have no virtual object in its state.

use seaway_vm::bytecode::Instruction;
use seaway_vm::{Bci, CatchType};

use super::{Graph, NodeId, Position};
use crate::typeflow::Bytecode;

/// `OutOfMemoryError` and its superclasses. Only the boot loader can define a class in `java.lang`.
const CATCH_OUT_OF_MEMORY: [&str; 4] =
    ["java.lang.OutOfMemoryError", "java.lang.VirtualMachineError", "java.lang.Error", "java.lang.Throwable"];

impl Graph<'_> {
    /// For an allocation that comes from one node's bytecode, and deoptimises to another's state.
    pub(crate) fn handles_out_of_memory(&self, allocation: NodeId, state_owner: NodeId) -> bool {
        let resumed = self.state(state_owner).map(|state| self.frame_of(state).position);
        resumed
            .into_iter()
            .chain([self.position_of(allocation)])
            .any(|position| self.has_handler_at(position))
    }

    fn has_handler_at(&self, position: Position) -> bool {
        let mut frames = std::iter::successors(Some(position), |it| self.scopes[it.scope].caller);
        frames.any(|Position { scope, bci }| {
            let code = &self.parsed.scopes[scope].code;
            let mut covering = code.body.handlers.iter().filter(|it| (it.start..it.end).contains(&bci));
            covering.any(|handler| match handler.catches {
                CatchType::Any => !only_unlocks(code, handler.target),
                CatchType::Class(class) => CATCH_OUT_OF_MEMORY.contains(&self.vm.class(class).name.as_str()),
                CatchType::Unresolved => true,
            })
        })
    }
}

/// Whether a handler is that of a `synchronized` block. The VM releases the locks of the frames that it pops.
fn only_unlocks(code: &Bytecode, handler: Bci) -> bool {
    let first = code.instructions.partition_point(|instruction| instruction.0 < handler);
    let mut instructions = code.instructions[first..].iter().map(|instruction| &instruction.1);
    let first_other = instructions
        .find(|it| !matches!(it, Instruction::Load(..) | Instruction::Store(..) | Instruction::MonitorExit));
    first_other == Some(&Instruction::Throw)
}
