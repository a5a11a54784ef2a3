//! The native methods of `Thread`.

use super::{Call, Expansion, Parser};
use crate::ir::{Bound, Fence, Op, ThreadSlot, Type};

impl Parser<'_, '_> {
    pub(super) fn thread(&mut self, call: Call) -> Expansion {
        let thread = Bound::of(self.vm, call.method.holder).non_null().into();
        let has_virtual_threads = self.vm.protocols().virtual_threads.is_some();
        let (slot, ty) = match (call.name, call.arguments) {
            ("currentThread", []) if self.may_change_current_thread() => (ThreadSlot::Mounted, thread),
            ("currentThread", []) => return self.graph.intern(Op::CurrentThread, &[], thread).into(),
            ("currentCarrierThread", []) if has_virtual_threads => (ThreadSlot::Carrier, thread),
            ("scopedValueCache", []) if has_virtual_threads => (
                ThreadSlot::ScopedValueCache,
                Bound::of(self.vm, self.vm.runtime().classes.object_array).into(),
            ),
            ("setCurrentThread", &[_, thread]) => return self.set_current_thread(thread),
            ("setScopedValueCache", &[cache]) => return self.set_scoped_value_cache(cache),
            ("onSpinWait", []) => {
                self.append(Op::Fence(Fence::SpinWait), &[], Type::Void);
                return Expansion::Done(None);
            }
            _ => return Expansion::Declined,
        };
        self.append(Op::ThreadObject(slot), &[], ty).into()
    }

    /// The methods that mount and unmount are all in one class, and the VM says that they must not be inlined. To
    /// any other method the current thread is the same before and after a call.
    fn may_change_current_thread(&self) -> bool {
        let root = self.vm.method(self.graph.request.method);
        root.never_inline && self.vm.class(root.holder).name.starts_with("java.lang.VirtualThread")
    }
}
