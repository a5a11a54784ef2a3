//! On-stack replacement: the entry through which a running interpreter frame moves into compiled code.
//!
//! The interpreter copies its locals and monitors to a buffer outside the heap, removes its frame and jumps to us.
//! The collector does not see that buffer, so everything is loaded, and the buffer freed, before the first guard or
//! safepoint. A dead local may hold a stale pointer and is never loaded.

mod buffer;
mod handover;

use buffer::Buffer;
pub use handover::{Handover, Local};
use seaway_compiler::ir::{Bound, Op, Type};
use seaway_compiler::typeflow::{Bytecode, SlotType, TypeState};
use seaway_compiler::{Bailout, Entry, EntryProblem, Prologue};
use seaway_vm::{Bci, Constant, Kind, Reason};

/// The entry at a bci whose operand stack is empty.
pub struct OsrEntry {
    pub bci: Bci,
}

impl Entry for OsrEntry {
    /// The interpreter may have come by any path, so the types are those of the whole method.
    fn starts(&self, code: &Bytecode) -> Result<Vec<TypeState>, Bailout> {
        let mut starts = code.states_at_entry()?;
        if starts.is_empty() {
            return Err(code.illegal_entry(self.bci, EntryProblem::Unreachable));
        }
        if starts.iter().any(|start| !start.stack.is_empty()) {
            return Err(code.illegal_entry(self.bci, EntryProblem::StackNotEmpty));
        }
        // A debugger can put anything that suits its declaration into a local.
        if code
            .body
            .failures
            .iter()
            .any(|failure| failure.bci == self.bci && failure.reason == Reason::OsrType)
        {
            let references = starts
                .iter_mut()
                .flat_map(|start| &mut start.locals)
                .filter(|ty| ty.kind() == Kind::Reference);
            references.for_each(|ty| *ty = SlotType::Object(code.vm.runtime().classes.object));
        }
        Ok(starts)
    }

    fn build(&self, code: &Bytecode, start: &TypeState, prologue: &mut Prologue) -> Result<(), Bailout> {
        let layout = Buffer { locals: code.body.max_locals, locks: start.locks };
        let buffer = prologue.parameter(0, Type::Word);
        let load = |prologue: &mut Prologue, offset, ty: Type| {
            prologue.append(Op::OsrLoad(ty.kind(), offset), &[buffer], ty)
        };
        let locals = || start.locals.iter().copied().enumerate();

        // In a subroutine, the return address says which copy of it the frame belongs in.
        for (local, ty) in locals() {
            if let SlotType::ReturnAddress(bci) = ty {
                let address =
                    load(prologue, layout.local(local, Kind::Int), Type::of_kind(code.vm, Kind::Int));
                prologue.require(address, bci as i32);
            }
        }
        for (local, ty) in locals() {
            let value = match ty {
                SlotType::Dead => continue,
                SlotType::ReturnAddress(bci) => prologue.constant(Constant::Int(bci as i32)),
                _ => load(prologue, layout.local(local, ty.kind()), Type::of_kind(code.vm, ty.kind())),
            };
            prologue.set_local(local, value);
        }
        for lock in 0..start.locks {
            let owner = load(prologue, layout.owner(lock), Bound::any(code.vm).non_null().into());
            let slot = prologue.adopt_lock(owner);
            prologue.append(
                Op::OsrLock { offset: layout.displaced_header(lock), slot },
                &[buffer],
                Type::Void,
            );
        }
        prologue.append(Op::OsrEnd, &[buffer], Type::Void);
        for (local, ty) in locals().filter(|(_, ty)| ty.kind() == Kind::Reference) {
            prologue.guard_local(local, ty);
        }
        Ok(())
    }

    /// The loop is still running for the first time, so no profile has seen it end, and yet it will.
    fn prunes_loop_exits(&self) -> bool {
        false
    }
}
