//! Emits allocation: a bump of the thread's own buffer, and a call to the VM when that is full.

use seaway_vm::ClassId;
use seaway_vm::code::Stub;

use super::Emitter;
use crate::abi::{X8, X9, X30, ZERO};
use crate::asm::{Alu, Cell, Cond, Label, Literal, Right, Size, When};
use crate::regalloc::Reg;

/// A larger object is zeroed by a loop.
const MOST_UNROLLED_BYTES: u64 = 160;
const UNLOCKED_MARK: u64 = 1;

/// An array's length, or `None` for an instance.
#[derive(Clone, Copy)]
enum Length {
    None,
    Constant(u32),
    In(Reg),
}

impl Emitter<'_> {
    pub(super) fn new_instance(&mut self, class: ClassId, result: Reg) {
        match self.method.graph.vm.class(class).instance_size {
            Some(size) => self.allocate_sized(class, Length::None, size.into(), result),
            None => self.ask_vm(Stub::NewInstance, class, Length::None, result),
        }
    }

    pub(super) fn new_fixed_array(&mut self, class: ClassId, length: u32, result: Reg) {
        let objects = self.runtime.objects;
        let size = u64::from(objects.array_elements) + (u64::from(length) << self.element_scale(class));
        self.allocate_sized(
            class,
            Length::Constant(length),
            size.next_multiple_of(objects.alignment.into()),
            result,
        );
    }

    pub(super) fn new_array(&mut self, class: ClassId, result: Reg, length: Reg) {
        let (objects, scale) = (self.runtime.objects, self.element_scale(class));
        self.allocate(class, Length::In(length), result, |this, slow| {
            // In 64 bits no length can overflow, so one that is too large just does not fit the buffer.
            a64!(this.asm; add x8, XSP(result), W(length), uxtw scale);
            let slack = objects.alignment.saturating_sub(1 << scale);
            this.asm.add_offset(X8, X8, (objects.array_elements + slack).into());
            if slack > 0 {
                let mask = Right::Immediate(-i64::from(objects.alignment));
                this.asm.alu(Alu::And, Size::Bits64, X8, &[X8], mask);
            }
            this.claim_up_to_x8(slow);
            let body = this.write_header(class, Length::In(length), result);
            this.zero_up_to_x8(result, body);
        });
    }

    pub(super) fn new_multi_array(&mut self, class: ClassId, rank: u32, result: Reg) {
        self.ask_vm(Stub::NewMultiArray, class, Length::Constant(rank), result);
    }

    pub(super) fn register_finalizer(&mut self, object: Reg) {
        let klass = self.runtime.klass;
        self.asm.load_class(X8, object, X9);
        self.asm.load(Cell::INT, X8, X8, klass.access_flags);
        self.with_slow_path(
            |this, slow| this.asm.branch(When::BitSet(X8, klass.has_finalizer_bit.into()), slow),
            move |this, _| {
                this.asm.copy(X8, object);
                this.call_with_state(Stub::RegisterFinalizer);
            },
        );
    }

    fn allocate_sized(&mut self, class: ClassId, length: Length, size: u64, result: Reg) {
        self.allocate(class, length, result, |this, slow| {
            this.asm.add_offset(X8, result, size as i64);
            this.claim_up_to_x8(slow);
            let body = this.write_header(class, length, result);
            if size > MOST_UNROLLED_BYTES {
                return this.zero_up_to_x8(result, body);
            }
            for offset in (body..size as u32).step_by(16) {
                if u64::from(offset) + 16 <= size {
                    a64!(this.asm; stp xzr, xzr, [XSP(result), offset as i32]);
                } else {
                    this.asm.store(Cell::WORD, ZERO, result, offset);
                }
            }
        });
    }

    /// `build` finds the start of the free space in `result`.
    fn allocate(
        &mut self,
        class: ClassId,
        length: Length,
        result: Reg,
        build: impl FnOnce(&mut Self, Label),
    ) {
        let stub = if let Length::None = length { Stub::NewInstance } else { Stub::NewArray };
        self.with_slow_path(
            |this, slow| {
                this.asm.load_thread(result, this.runtime.thread.tlab_top);
                build(this, slow);
                a64!(this.asm; dmb ishst);
            },
            move |this, _| this.ask_vm(stub, class, length, result),
        );
    }

    fn claim_up_to_x8(&mut self, full: Label) {
        self.asm.load_thread(X9, self.runtime.thread.tlab_end);
        a64!(self.asm; cmp x8, x9);
        self.asm.branch(Cond::Hi, full);
        self.asm.store_thread(X8, self.runtime.thread.tlab_top);
    }

    /// Gives the offset of the first word that is left to write.
    fn write_header(&mut self, class: ClassId, length: Length, object: Reg) -> u32 {
        let narrow = self.runtime.narrow_classes.is_some();
        self.asm.move_bits(Size::Bits64, X9, UNLOCKED_MARK);
        self.asm.literal(X30, Literal::Class { class, narrow });
        match length {
            Length::Constant(length) if narrow => {
                for (at, part) in
                    [(32, length & 0xffff), (48, length >> 16)].into_iter().filter(|it| it.1 != 0)
                {
                    a64!(self.asm; movk x30, part, lsl at);
                }
            }
            Length::In(length) if narrow => a64!(self.asm; orr x30, x30, X(length), lsl 32),
            _ => {}
        }
        a64!(self.asm; stp x9, x30, [XSP(object)]);
        if narrow || matches!(length, Length::None) {
            return 16;
        }
        self.length_in_x9(length);
        self.asm.store(Cell::WORD, X9, object, self.runtime.objects.array_length);
        self.runtime.objects.array_elements
    }

    fn zero_up_to_x8(&mut self, object: Reg, from: u32) {
        self.asm.add_offset(X9, object, from.into());
        self.asm.call_stub(Stub::Zero, None);
    }

    fn ask_vm(&mut self, stub: Stub, class: ClassId, length: Length, result: Reg) {
        self.length_in_x9(length);
        self.asm.literal(X8, Literal::Class { class, narrow: false });
        self.call_with_state(stub);
        self.asm.copy(result, X8);
    }

    fn length_in_x9(&mut self, length: Length) {
        match length {
            Length::None => {}
            Length::Constant(length) => self.asm.move_bits(Size::Bits32, X9, length.into()),
            Length::In(length) => a64!(self.asm; mov w9, W(length)),
        }
    }

    fn element_scale(&self, array: ClassId) -> u32 {
        let component = self.method.graph.vm.class(array).component.expect("an array class");
        self.runtime.size_of(component.kind).ilog2()
    }
}
