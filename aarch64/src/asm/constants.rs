//! Puts constants in registers, and copies registers. Nothing here changes the flags.

use std::cmp::Reverse;

use dynasmrt::DynasmApi;
use dynasmrt::aarch64::encode_floating_point_immediate;
use seaway_vm::code::SiteKind;
use seaway_vm::{ClassId, ObjectId};

use super::arithmetic::is_logical_immediate;
use super::{Alu, Assembler, Label, Size};
use crate::abi::ZERO;
use crate::regalloc::{Reg, RegClass};

/// A constant as the machine holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Literal {
    /// A number of either class, or null. The bits above its size are zero.
    Bits(Size, u64),
    Object {
        object: ObjectId,
        narrow: bool,
    },
    Class {
        class: ClassId,
        narrow: bool,
    },
}

impl Assembler<'_> {
    /// Copies 64 bits, within a class or across.
    pub(crate) fn copy(&mut self, to: Reg, from: Reg) {
        match (to.class(), from.class()) {
            _ if to == from => {}
            (RegClass::General, RegClass::General) => a64!(self; mov X(to), X(from)),
            (RegClass::General, RegClass::Float) => a64!(self; fmov X(to), D(from)),
            (RegClass::Float, RegClass::General) => a64!(self; fmov D(to), X(from)),
            (RegClass::Float, RegClass::Float) => a64!(self; fmov D(to), D(from)),
        }
    }

    pub(crate) fn literal(&mut self, to: Reg, literal: Literal) {
        let (site, narrow) = match literal {
            Literal::Bits(size, bits) if to.class() == RegClass::Float => {
                return self.move_float(size, to, bits);
            }
            Literal::Bits(_, bits) if bits == self.runtime.collector.card_table && bits >> 32 != 0 => {
                // Nothing waits for a card mark, so the load's latency costs nothing.
                let label = self.pooled(bits.into(), 8);
                return a64!(self; ldr X(to), =>label);
            }
            Literal::Bits(size, bits) => return self.move_bits(size, to, bits),
            Literal::Object { object, narrow } => {
                let narrow =
                    narrow || (self.runtime.narrow_oops.is_some() && !self.runtime.encodes_references());
                (SiteKind::Object { object, narrow }, narrow)
            }
            Literal::Class { class, narrow } => (SiteKind::Class { class, narrow }, narrow),
        };
        self.site(site);
        if narrow {
            // The VM knows a narrow constant by its 64-bit `movz`.
            a64!(self; movz X(to), 0, lsl 16; movk X(to), 0);
        } else {
            self.patchable_address(to, 0);
        }
    }

    pub(crate) fn card_table(&mut self, to: Reg) {
        self.literal(to, Literal::Bits(Size::Bits64, self.runtime.collector.card_table));
    }

    /// The three instructions in which the VM can replace one 48-bit address by another.
    pub(crate) fn patchable_address(&mut self, to: Reg, address: u64) {
        let [low, middle, high] = [0, 16, 32].map(|shift| halfword(address, shift));
        a64!(self; movz X(to), low; movk X(to), middle, lsl 16; movk X(to), high, lsl 32);
    }

    pub(crate) fn move_bits(&mut self, size: Size, to: Reg, bits: u64) {
        // Writing a W register clears the upper half, and more patterns fit one instruction there.
        let size = if bits >> 32 == 0 { Size::Bits32 } else { size };
        let shifts = (0..size.bits()).step_by(16);
        let count_other_than = |filler| shifts.clone().filter(|&at| halfword(bits, at) != filler).count();
        let filler = if count_other_than(0xffff) < count_other_than(0) { 0xffff } else { 0 };
        if count_other_than(filler) > 1 && is_logical_immediate(size, bits) {
            return self.logical_immediate(Alu::Or, size, to, ZERO, bits);
        }
        let mut needed = shifts.filter(|&at| halfword(bits, at) != filler);
        let first = needed.next().unwrap_or(0);
        let part = halfword(bits, first) ^ filler;
        if filler == 0 {
            sized!(self, size; movz R(to), part, lsl first);
        } else {
            sized!(self, size; movn R(to), part, lsl first);
        }
        for at in needed {
            let part = halfword(bits, at);
            sized!(self, size; movk R(to), part, lsl at);
        }
    }

    fn move_float(&mut self, size: Size, to: Reg, bits: u64) {
        let single = match size {
            Size::Bits32 => Some(f32::from_bits(bits as u32)),
            Size::Bits64 => {
                Some(f64::from_bits(bits) as f32).filter(|&value| f64::from(value).to_bits() == bits)
            }
        };
        match single.filter(|&value| encode_floating_point_immediate(value).is_some()) {
            Some(value) => sized!(self, size; fmov F(to), value),
            None if bits == 0 => a64!(self; movi V(to).D2, 0),
            None => {
                let label = self.pooled(bits.into(), 8);
                a64!(self; ldr D(to), =>label);
            }
        }
    }

    pub(crate) fn load_vector_literal(&mut self, to: Reg, bits: u128) {
        let label = self.pooled(bits, 16);
        a64!(self; ldr Q(to), =>label);
    }

    fn pooled(&mut self, bits: u128, bytes: usize) -> Label {
        *self.pool.entry((Reverse(bytes), bits)).or_insert_with(|| self.buffer.new_dynamic_label())
    }

    /// The constants that are loaded, which follow the last instruction.
    pub(crate) fn emit_pool(&mut self) {
        for ((Reverse(bytes), bits), label) in std::mem::take(&mut self.pool) {
            self.buffer.align(8, 0);
            self.bind(label);
            self.buffer.extend(&bits.to_le_bytes()[..bytes]);
        }
    }
}

pub(super) fn halfword(bits: u64, shift: u32) -> u32 {
    (bits >> shift) as u32 & 0xffff
}
