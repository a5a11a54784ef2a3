//! Emits calls. Java calls have the shapes that the VM links and patches.

use seaway_compiler::ir::{CallId, CallSite, Dispatch};
use seaway_vm::code::{Mark, SiteKind};
use seaway_vm::linkage::{ExtraRoutine, Symbol};

use super::Emitter;
use crate::abi::{CALLEE_METHOD, RECEIVER, THREAD, X8, X9, ZERO};
use crate::asm::{Cell, Label, Size};

impl Emitter<'_> {
    pub(super) fn java_call(&mut self, call: CallId, catch: Option<Label>) {
        let CallSite { callee, dispatch, unwinds, .. } = self.method.graph.calls[call];
        match dispatch {
            Dispatch::Static => self.asm.mark(Mark::InvokeStatic),
            Dispatch::Special => self.asm.mark(Mark::InvokeSpecial),
            Dispatch::Virtual | Dispatch::Interface => {
                let is_virtual = dispatch == Dispatch::Virtual;
                self.asm.mark(if is_virtual { Mark::InvokeVirtual } else { Mark::InvokeInterface });
                self.asm.patchable_address(X9, self.runtime.empty_inline_cache);
            }
            Dispatch::Vtable(offset) => {
                self.asm.load_class(X8, RECEIVER, X9);
                self.asm.load(Cell::WORD, CALLEE_METHOD, X8, offset);
                self.asm.load(Cell::WORD, X8, CALLEE_METHOD, self.runtime.klass.method_compiled_entry);
                self.asm.mark(Mark::InvokeIndirect);
            }
        }
        let handler = match catch {
            None if unwinds => Some(*self.unwind_pad.get_or_insert_with(|| self.asm.label())),
            _ => {
                self.intercepts_exceptions = true;
                catch
            }
        };
        let direct = !matches!(dispatch, Dispatch::Vtable(_));
        let site = SiteKind::JavaCall { callee, direct, state: self.state(), handler: None };
        self.asm.call_java(site, handler);
    }

    pub(super) fn leaf_call(&mut self, target: Symbol) {
        // A mapped file may have been cut short.
        let may_fault =
            matches!(target, Symbol::ExtraRoutine(ExtraRoutine::CopyMemory | ExtraRoutine::SetMemory));
        let Some(details) = self.protocols.intrinsics.filter(|_| may_fault) else {
            return self.asm.call(target, None);
        };
        self.asm.move_bits(Size::Bits32, X8, 1);
        self.asm.store(Cell::U8, X8, THREAD, details.unsafe_access_flag);
        self.asm.call(target, None);
        self.asm.store(Cell::U8, ZERO, THREAD, details.unsafe_access_flag);
    }
}
