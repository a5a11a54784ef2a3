//! Reads and writes object headers, in each of the forms that a VM may give them.
//!
//! | Form | Word 0 | Word 1 | Word 2 |
//! |---|---|---|---|
//! | Compact | mark, with a narrow class in its top bits | length | |
//! | Narrow | mark | narrow class, length | |
//! | Wide | mark | class | length |
//!
//! Fields or elements may fill the rest of the last word.

use seaway_vm::runtime::Compression;
use seaway_vm::{ClassId, Protocols, Runtime, Vm};

use super::constants::halfword;
use super::{Alu, Assembler, Cell, Literal, Shift, Size};
use crate::abi::X9;
use crate::regalloc::Reg;

const UNLOCKED_MARK: u64 = 1;

#[derive(Clone, Copy)]
pub(crate) enum ConstantOrReg<T> {
    Constant(T),
    In(Reg),
}

/// What goes into the header of a new object.
#[derive(Clone, Copy)]
pub(crate) struct Header {
    pub(crate) class: ConstantOrReg<ClassId>,
    pub(crate) length: Option<ConstantOrReg<u32>>,
}

/// The bytes that [`Assembler::write_header`] fills. Those that are no part of the header become zero.
pub(crate) fn header_bytes(runtime: &Runtime, protocols: &Protocols, is_array: bool) -> u32 {
    match (is_array, protocols.header.compact) {
        (true, _) => runtime.objects.array_elements,
        (false, Some(_)) => 8,
        (false, None) => 16,
    }
}

/// Whether the low half of every class pointer is its narrow form, so that comparing halves compares classes.
pub(crate) fn classes_differ_in_low_half(vm: &dyn Vm) -> bool {
    vm.protocols().classes.are_all_compressible
        && vm.runtime().narrow_classes.is_some_and(|classes| classes.shift == 0 && classes.base as u32 == 0)
}

impl Assembler<'_> {
    /// The size of the class pointer in an object's header.
    pub(crate) fn class_size(&self) -> Size {
        if self.runtime.narrow_classes.is_some() { Size::Bits32 } else { Size::Bits64 }
    }

    /// Loads an object's class as its header holds it. The access is the first instruction.
    pub(crate) fn load_header_class(&mut self, to: Reg, object: Reg) {
        match self.protocols.header.compact {
            Some(compact) => {
                self.load(Cell::WORD, to, object, 0);
                self.shift(Shift::RightUnsigned, Size::Bits64, to, to, compact.class_shift.into());
            }
            None => self.load(Cell::Full(self.class_size()), to, object, self.runtime.objects.klass),
        }
    }

    /// Loads the address of an object's class structure. The access is the first instruction.
    pub(crate) fn load_class(&mut self, to: Reg, object: Reg, scratch: Reg) {
        self.load_header_class(to, object);
        self.decode_class(to, scratch);
    }

    /// Turns a class as a header holds it into the address of its structure.
    pub(crate) fn decode_class(&mut self, to: Reg, scratch: Reg) {
        let Some(Compression { base, shift }) = self.runtime.narrow_classes else { return };
        if base.trailing_zeros() < 32 + u32::from(shift) {
            self.move_bits(Size::Bits64, scratch, base);
            return a64!(self; add X(to), X(scratch), X(to), lsl shift.into());
        }
        // The base and the narrow pointer have no bits in common, so one can be written over the other.
        for at in [32, 48] {
            let part = halfword(base >> shift, at);
            if part != 0 {
                a64!(self; movk X(to), part, lsl at);
            }
        }
        self.shift_or_copy(Shift::Left, to, to, shift);
    }

    /// It also uses x9.
    pub(crate) fn write_header(&mut self, header: Header, object: Reg, scratch: Reg) {
        let narrow = self.runtime.narrow_classes.is_some();
        match header.class {
            ConstantOrReg::Constant(class) => self.literal(scratch, Literal::Class { class, narrow }),
            ConstantOrReg::In(class) => self.encode_class(scratch, class),
        }
        self.move_bits(Size::Bits64, X9, UNLOCKED_MARK);
        match (self.protocols.header.compact, header.length) {
            (Some(compact), length) => {
                a64!(self; orr x9, x9, X(scratch), lsl compact.class_shift.into());
                let Some(length) = length else { return self.store(Cell::WORD, X9, object, 0) };
                self.move_length(scratch, length);
            }
            (None, Some(ConstantOrReg::Constant(length))) if narrow => {
                for (at, part) in
                    [(32, length & 0xffff), (48, length >> 16)].into_iter().filter(|it| it.1 != 0)
                {
                    a64!(self; movk X(scratch), part, lsl at);
                }
            }
            (None, Some(ConstantOrReg::In(length))) if narrow => {
                a64!(self; orr X(scratch), X(scratch), X(length), lsl 32)
            }
            (None, _) => {}
        }
        a64!(self; stp x9, X(scratch), [XSP(object)]);
        if let (false, Some(length)) = (narrow, header.length) {
            self.move_length(X9, length);
            self.store(Cell::WORD, X9, object, self.runtime.objects.array_length);
        }
    }

    /// Makes a copied mark word that of a new object. It uses x9.
    pub(crate) fn reset_mark(&mut self, object: Reg) {
        if let Some(compact) = self.protocols.header.compact {
            self.load(Cell::WORD, X9, object, 0);
            self.logical_immediate(Alu::And, Size::Bits64, X9, X9, u64::MAX << compact.class_shift);
            self.logical_immediate(Alu::Or, Size::Bits64, X9, X9, UNLOCKED_MARK);
        } else {
            self.move_bits(Size::Bits64, X9, UNLOCKED_MARK);
        }
        self.store(Cell::WORD, X9, object, 0);
    }

    /// With zeros above it.
    pub(crate) fn move_length(&mut self, to: Reg, length: ConstantOrReg<u32>) {
        match length {
            ConstantOrReg::Constant(length) => self.move_bits(Size::Bits32, to, length.into()),
            ConstantOrReg::In(length) => a64!(self; mov W(to), W(length)),
        }
    }

    /// Loads the bits of a class structure that say whether it has a finalizer and whether it is hidden.
    pub(crate) fn load_class_flags(&mut self, to: Reg, class: Reg) {
        match self.protocols.classes.flags {
            Some(flags) => self.load(Cell::U8, to, class, flags),
            None => self.load(Cell::INT, to, class, self.runtime.klass.access_flags),
        }
    }

    /// A class structure's address, as a header holds it.
    fn encode_class(&mut self, to: Reg, class: Reg) {
        let Compression { base, shift } =
            self.runtime.narrow_classes.unwrap_or(Compression { base: 0, shift: 0 });
        self.move_bits(Size::Bits64, to, base);
        a64!(self; sub X(to), X(class), X(to));
        self.shift_or_copy(Shift::RightUnsigned, to, to, shift);
    }
}
