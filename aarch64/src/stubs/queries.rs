//! Stubs that answer questions about classes, references and locks from the VM's own structures.

use seaway_vm::Kind;

use super::Builder;
use crate::abi::{INTERFACE_FLAG_BIT, X0};
use crate::asm::Cell;

/// Public, final and abstract.
const PRIMITIVE_MODIFIERS: u64 = 0x411;

impl Builder<'_> {
    pub(super) fn class_modifiers(&mut self) {
        self.read_modifiers(self.runtime.klass.modifier_flags);
    }

    pub(super) fn class_access_flags(&mut self) {
        self.read_modifiers(self.runtime.klass.access_flags);
    }

    /// The bits above the lowest 15 are the VM's own.
    fn read_modifiers(&mut self, offset: u32) {
        a64!(self.asm;
            ldr x1, [x0, self.runtime.mirror.klass];
            cbz x1, >primitive;
            ldrh w0, [x1, offset];
            and w0, w0, 0x7fff;
            ret;
            primitive:;
            mov x0, PRIMITIVE_MODIFIERS;
            ret
        );
    }

    pub(super) fn class_is_hidden(&mut self) {
        let (klass, mirror) = (self.runtime.klass, self.runtime.mirror);
        a64!(self.asm;
            ldr x0, [x0, mirror.klass]; cbz x0, >primitive
        );
        self.asm.load_class_flags(X0, X0);
        a64!(self.asm;
            lsr w0, w0, u32::from(klass.is_hidden_bit); and w0, w0, 1;
            primitive:;
            ret
        );
    }

    pub(super) fn superclass(&mut self) {
        let (klass, mirror) = (self.runtime.klass, self.runtime.mirror);
        a64!(self.asm;
            ldr x0, [x0, mirror.klass]; cbz x0, >none;
            ldrh w1, [x0, klass.access_flags]; tbnz x1, INTERFACE_FLAG_BIT, >none;
            ldr w1, [x0, klass.layout_helper]; ldr x2, [x0, klass.superclass]; cbz x2, >none;
            // To the VM an array's superclass may be another array, but to Java it is `Object`.
            climb:;
            mov x0, x2; tbz x1, 31, >found; ldr x2, [x0, klass.superclass]; cbnz x2, <climb;
            found:;
            ldr x0, [x0, klass.mirror]
        );
        self.load_handle();
        a64!(self.asm;
            ret;
            none:;
            mov x0, 0; ret
        );
    }

    /// Seaway does this inline, and keeps the stub for other compilers. It suits no collector that guards loads.
    pub(super) fn refers_to(&mut self) {
        self.asm.load(Cell::in_heap(self.runtime, Kind::Reference), X0, X0, 0);
        if self.runtime.narrow_oops.is_some() {
            self.asm.decode(X0, X0, true);
        }
        a64!(self.asm; cmp x0, x1; cset w0, eq; ret);
    }
}
