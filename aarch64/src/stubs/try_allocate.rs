//! Stubs that allocate an object whose class is known only at run time, or tell its size.
//!
//! They reach no safepoint, so they use only the thread's own buffer. For anything else they give null, and the
//! caller asks the native method. It is the caller that adds the store barrier.
//!
//! A class's layout helper is an int. An instance's is its size, plus one if only the VM can make it. An array's is
//! negative, with the size of its header in the third byte and the logarithm of an element's size in the first.

use seaway_vm::protocols::IntrinsicDetails;

use super::Builder;
use crate::abi::{X0, X1, X2, X3, X4, X5, X8, X9};
use crate::asm::{Alu, Cell, Cond, ConstantOrReg, Header, Label, Right, Size, When, header_bytes};
use crate::regalloc::Reg;

const LENGTH: Reg = X1;
const CLASS: Reg = X2;
/// First the layout helper, and then the size.
const SIZE: Reg = X3;
const OBJECT: Reg = X4;

impl Builder<'_> {
    /// The collector must need no barrier for a reference that is copied into a young object.
    pub(super) fn try_clone(&mut self, details: IntrinsicDetails) {
        let [refused, is_array, sized] = [(); 3].map(|()| self.asm.label());
        self.asm.load_class(CLASS, X0, X9);
        self.asm.load_class_flags(X8, CLASS);
        self.asm.branch(When::BitClear(X8, details.is_cloneable_bit.into()), refused);
        // A clone runs no constructor, so only the VM would register it.
        self.asm.branch(When::BitSet(X8, self.runtime.klass.has_finalizer_bit.into()), refused);
        self.asm.load(Cell::INT, SIZE, CLASS, self.runtime.klass.layout_helper);
        self.asm.branch(When::BitSet(SIZE, 31), is_array);
        self.asm.branch(When::BitSet(SIZE, 0), refused);
        self.asm.bind(sized);
        self.bump(OBJECT, X5, refused);

        // From the end down, in ever larger pieces. The mark word is copied too, and then made anew.
        a64!(self.asm;
            add x0, x0, X(SIZE);
            tbz X(SIZE), 3, >sixteen;
            ldr x8, [x0, -8]!; str x8, [x5, -8]!;
            sixteen:;
            tbz X(SIZE), 4, >test;
            ldr q24, [x0, -16]!; str q24, [x5, -16]!;
            b >test;
            blocks:;
            ldp q24, q25, [x0, -32]!; stp q24, q25, [x5, -32]!;
            test:;
            cmp x5, X(OBJECT); b.ne <blocks
        );
        self.asm.reset_mark(OBJECT);
        a64!(self.asm; mov x0, X(OBJECT); ret);

        self.asm.bind(is_array);
        self.asm.load(Cell::INT, LENGTH, X0, self.runtime.objects.array_length);
        self.size_of_array();
        self.asm.jump(sized);
        self.give_null(refused);
    }

    pub(super) fn try_new_instance(&mut self) {
        let (klass, refused) = (self.runtime.klass, self.asm.label());
        self.asm.load(Cell::WORD, CLASS, X0, self.runtime.mirror.klass);
        self.asm.branch(When::Zero(Size::Bits64, CLASS), refused);
        self.asm.load(Cell::INT, SIZE, CLASS, klass.layout_helper);
        self.asm.branch(When::BitSet(SIZE, 31), refused);
        self.asm.branch(When::BitSet(SIZE, 0), refused);
        self.asm.add_offset(X9, CLASS, klass.init_state.into());
        self.asm.load_acquire(Cell::U8, X8, X9);
        self.asm.compare_with(Size::Bits32, X8, klass.fully_initialized.into());
        self.asm.branch(Cond::Ne, refused);
        self.finish_zeroed(None, refused);
    }

    /// The length is not negative.
    pub(super) fn try_new_array(&mut self) {
        let refused = self.asm.label();
        self.asm.load(Cell::WORD, CLASS, X0, self.runtime.mirror.array_klass);
        self.asm.branch(When::Zero(Size::Bits64, CLASS), refused);
        self.asm.load(Cell::INT, SIZE, CLASS, self.runtime.klass.layout_helper);
        self.size_of_array();
        self.finish_zeroed(Some(ConstantOrReg::In(LENGTH)), refused);
    }

    /// The instances of a class that only the VM can make, such as mirrors, may differ in size.
    pub(super) fn try_object_size(&mut self) {
        let [refused, is_array] = [(); 2].map(|()| self.asm.label());
        self.asm.branch(When::Zero(Size::Bits64, X0), refused);
        self.asm.load_class(CLASS, X0, X9);
        self.asm.load(Cell::INT, SIZE, CLASS, self.runtime.klass.layout_helper);
        self.asm.branch(When::BitSet(SIZE, 31), is_array);
        self.asm.branch(When::BitSet(SIZE, 0), refused);
        a64!(self.asm; mov x0, X(SIZE); ret);

        self.asm.bind(is_array);
        self.asm.load(Cell::INT, LENGTH, X0, self.runtime.objects.array_length);
        self.size_of_array();
        a64!(self.asm; mov x0, X(SIZE); ret);
        self.give_null(refused);
    }

    fn size_of_array(&mut self) {
        let alignment = i64::from(self.runtime.objects.alignment);
        a64!(self.asm; ubfx w8, W(SIZE), 16, 8; lsl X(SIZE), X(LENGTH), X(SIZE); add X(SIZE), X(SIZE), x8);
        self.asm.add_offset(SIZE, SIZE, alignment - 1);
        self.asm.alu(Alu::And, Size::Bits64, SIZE, &[SIZE], Right::Immediate(-alignment));
    }

    fn bump(&mut self, object: Reg, end: Reg, refused: Label) {
        self.asm.load_thread(object, self.runtime.thread.tlab_top);
        self.asm.load_thread(X9, self.runtime.thread.tlab_end);
        a64!(self.asm; add X(end), X(object), X(SIZE); cmp X(end), x9);
        self.asm.branch(Cond::Hi, refused);
        self.asm.store_thread(end, self.runtime.thread.tlab_top);
    }

    fn finish_zeroed(&mut self, length: Option<ConstantOrReg<u32>>, refused: Label) {
        self.bump(X0, X8, refused);
        self.asm.write_header(Header { class: ConstantOrReg::In(CLASS), length }, X0, X5);
        self.asm.add_offset(X9, X0, header_bytes(self.runtime, self.protocols, length.is_some()).into());
        self.zero();
        self.give_null(refused);
    }

    fn give_null(&mut self, refused: Label) {
        self.asm.bind(refused);
        a64!(self.asm; mov x0, 0; ret);
    }
}
