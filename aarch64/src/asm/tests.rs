//! Immediates are assembled, and what capstone reads back is executed.

use std::collections::BTreeMap;

use capstone::arch::arm64::ArchMode;
use capstone::prelude::*;
use dynasmrt::DynasmApi;
use fastrand::Rng;
use seaway_compiler::ir::Lane;
use seaway_vm::protocols::HOTSPOT_17;
use seaway_vm::runtime::KnownClasses;
use seaway_vm::{ClassId, Runtime};

use super::{Alu, Assembler, Cell, Fields, Literal, Opcode, Predicate, Reach, Right, Size};
use crate::abi::{SP, X9};
use crate::regalloc::Reg;

const SIZES: [Size; 2] = [Size::Bits32, Size::Bits64];
const X1: Reg = Reg::general(1);
const X2: Reg = Reg::general(2);
/// What a register holds until it is written.
const FIRST_VALUE: u64 = 0x1357_9bdf_a468_ace0;

/// Runs the few instructions that take immediates.
struct Machine {
    capstone: Capstone,
    runtime: Runtime,
}

#[derive(Debug, Default)]
struct Effects {
    /// By their 64-bit names.
    written: BTreeMap<String, u64>,
    /// Of the last load that did not read a literal.
    address: Option<u64>,
    listing: Vec<String>,
}

impl Machine {
    fn new() -> Machine {
        let [object, throwable, reference, object_array, boolean_array] = [0, 1, 2, 3, 4].map(ClassId);
        Machine {
            capstone: Capstone::new().arm64().mode(ArchMode::Arm).build().unwrap(),
            runtime: Runtime::hotspot_17(KnownClasses {
                object,
                throwable,
                reference,
                object_array,
                boolean_array,
            }),
        }
    }

    fn run(&self, emit: impl FnOnce(&mut Assembler)) -> Effects {
        let mut asm = Assembler::new(&self.runtime, &HOTSPOT_17, Reach::Within32KiB, true, 4);
        emit(&mut asm);
        let end = asm.buffer.offset().0;
        asm.emit_pool();
        let bytes = asm.finish().unwrap().code.bytes;
        let decoded = self.capstone.disasm_all(&bytes[..end], 0).unwrap();
        assert_eq!(4 * decoded.len(), end, "{bytes:02x?} is not all instructions");
        let mut effects = Effects::default();
        decoded.iter().for_each(|it| effects.execute(it.mnemonic().unwrap(), it.op_str().unwrap(), &bytes));
        effects
    }
}

/// Each line of what capstone reads.
fn listing(emit: impl FnOnce(&mut Assembler)) -> Vec<String> {
    let machine = Machine::new();
    let mut asm = Assembler::new(&machine.runtime, &HOTSPOT_17, Reach::Within32KiB, true, 4);
    emit(&mut asm);
    let bytes = asm.finish().unwrap().code.bytes;
    let decoded = machine.capstone.disasm_all(&bytes, 0).unwrap();
    decoded.iter().map(|it| format!("{} {}", it.mnemonic().unwrap(), it.op_str().unwrap())).collect()
}

#[test]
fn each_opcode_of_sve_is_what_its_name_says() {
    for &(name, opcode) in Opcode::NAMED {
        let mnemonic = format!("{} ", name.split('_').next().unwrap().to_lowercase());
        // An opcode may have bits of its own where others have the lanes or a second source.
        let plain = Fields::of(1, 2);
        let fields = [plain, plain.lanes(Lane::I32), plain.and(3)];
        let read: Vec<String> =
            fields.into_iter().flat_map(|it| listing(|asm| asm.sve(opcode, it))).collect();
        assert!(read.iter().any(|line| line.starts_with(&mnemonic)), "{name} reads as {read:?}");
    }
}

#[test]
fn the_immediates_of_sve_read_back() {
    let [z1, z2] = [1, 2].map(Reg::float);
    let read = listing(|asm| {
        asm.set_all_lanes();
        asm.mask_from(Lane::I16, z1, Predicate(3));
        asm.copy_lane(Lane::I8, z1, z2, 9);
        asm.copy_lane(Lane::I64, z1, z2, 7);
        asm.count_from(Lane::I32, z1, X2);
        asm.shift_scalable(Opcode::LSL_BY, Lane::I64, [z1, z2], 9);
        asm.shift_scalable(Opcode::ASR_BY, Lane::I8, [z1, z2], 7);
        asm.rotate_scalable(z1, 9);
        asm.access_scalable(true, (z1, 32), None, (X2, -96));
        asm.access_scalable(false, (z1, 64), Some((Predicate(4), Lane::I32)), (X2, -128));
        asm.access_scalable(true, (z1, 32), Some((Predicate(4), Lane::I16)), (X2, 8));
    });
    let expected = [
        "ptrue p7.b",
        "mov z1.h, p3/z, #0xff",
        "mov z1.b, z2.b[9]",
        "mov z1.d, z2.d[7]",
        "index z1.s, w2, #1",
        "lsl z1.d, z2.d, #9",
        "asr z1.b, z2.b, #7",
        "ext z1.b, z1.b, z1.b, #9",
        "ldr z1, [x2, #-3, mul vl]",
        "st1w {z1.s}, p4, [x2, #-2, mul vl]",
        "add x9, x2, #8",
        "ld1h {z1.h}, p4/z, [x9]",
    ];
    assert_eq!(read, expected);
}

fn size_of(register: &str) -> Size {
    if register.starts_with(['w', 's']) && register != "sp" { Size::Bits32 } else { Size::Bits64 }
}

fn full_name(register: &str) -> String {
    match register.split_at(1) {
        _ if register.ends_with("sp") => "sp".to_owned(),
        ("w" | "x", number) => format!("x{number}"),
        (_, number) => format!("d{}", number.trim_end_matches(".2d")),
    }
}

impl Effects {
    fn read(&self, operand: &str) -> u64 {
        let Some(number) = operand.strip_prefix('#') else {
            let first = if operand.ends_with("zr") { 0 } else { FIRST_VALUE };
            return size_of(operand)
                .truncate(*self.written.get(&full_name(operand)).unwrap_or(&first) as i64);
        };
        let digits = number.trim_start_matches('-');
        let magnitude =
            digits.strip_prefix("0x").map_or_else(|| digits.parse(), |hex| u64::from_str_radix(hex, 16));
        if digits == number { magnitude.unwrap() } else { magnitude.unwrap().wrapping_neg() }
    }

    fn execute(&mut self, mnemonic: &str, text: &str, code: &[u8]) {
        self.listing.push(format!("{mnemonic} {text}"));
        let mut operands: Vec<&str> = text.split(", ").map(|it| it.trim_matches(['[', ']'])).collect();
        let modifier = operands.pop_if(|it| it.starts_with("lsl") || it.starts_with("uxtx"));
        let shift = modifier.and_then(|it| it.split(' ').nth(1)).map_or(0, |amount| self.read(amount));
        let (to, size) = (operands[0], size_of(operands[0]));
        let last = || self.read(operands[operands.len() - 1]) << shift;
        let left = || self.read(operands[operands.len() - 2]);
        let result = match mnemonic {
            "mov" | "movz" | "movi" => last(),
            "movn" => !last(),
            "movk" => left() & !(0xffff << shift) | last(),
            "add" | "cmn" => left().wrapping_add(last()),
            "sub" | "cmp" => left().wrapping_sub(last()),
            "and" | "tst" => left() & last(),
            "orr" => left() | last(),
            "eor" => left() ^ last(),
            "fmov" if size == Size::Bits32 => operands[1][1..].parse::<f32>().unwrap().to_bits().into(),
            "fmov" => operands[1][1..].parse::<f64>().unwrap().to_bits(),
            "ldr" if !text.contains('[') => {
                u64::from_le_bytes(*code[last() as usize..].first_chunk().unwrap())
            }
            _ if mnemonic.starts_with("ld") => {
                self.address = Some(operands[1..].iter().fold(0, |sum, it| self.read(it).wrapping_add(sum)));
                0
            }
            _ => panic!("{mnemonic} {text} is unexpected"),
        };
        let to = if ["cmp", "cmn", "tst"].contains(&mnemonic) { "flags".to_owned() } else { full_name(to) };
        self.written.insert(to, size.truncate(result as i64));
    }

    #[track_caller]
    fn assert_only(&self, register: &str, value: u64) {
        assert!(self.written == [(register.to_owned(), value)].into(), "wanted {value:#x}, but {self:x?}");
    }
}

/// Every value that a logical instruction can hold: a rotated run of ones, repeated.
fn bit_masks(size: Size) -> Vec<u64> {
    let periods = (1..=size.bits().ilog2()).map(|power| 1u32 << power);
    let shapes = periods.flat_map(|period| (1..period).map(move |ones| (period, ones)));
    let masks = shapes.flat_map(|(period, ones)| {
        let repeated = (0..64).filter(|bit| bit % period < ones).fold(0u64, |mask, bit| mask | 1 << bit);
        (0..period).map(move |turn| size.truncate(repeated.rotate_left(turn) as i64))
    });
    masks.collect()
}

/// Values on both sides of what each kind of immediate can hold, sign-extended from the size.
fn samples(size: Size) -> Vec<i64> {
    let mut rng = Rng::with_seed(size.bits().into());
    let mut values: Vec<u64> =
        (0..64).flat_map(|power| [(1 << power) - 1, 1 << power, (1 << power) + 1]).collect();
    for mask in bit_masks(size) {
        values.extend([mask, mask ^ 1 << rng.u32(..size.bits())]);
    }
    for _ in 0..1500 {
        let mut halfword = || [0, 0xffff, rng.u64(..0x1_0000)][rng.usize(..3)];
        let halfwords = (0..4).fold(0, |bits, _| bits << 16 | halfword());
        values.extend([halfwords, rng.u64(..0x2000), rng.u64(..0x2000) << 12, rng.u64(..) >> rng.u32(..64)]);
    }
    let spare = 64 - size.bits();
    values
        .into_iter()
        .flat_map(|it| [it, it.wrapping_neg()])
        .map(|it| (it as i64) << spare >> spare)
        .collect()
}

#[test]
fn a_constant_arrives_in_no_more_instructions_than_it_has_halfwords() {
    let machine = Machine::new();
    for size in SIZES {
        let masks = bit_masks(size);
        let card_table = size.truncate(machine.runtime.collector.card_table as i64);
        for bits in samples(size).into_iter().map(|value| size.truncate(value)).chain([card_table]) {
            let effects = machine.run(|asm| asm.literal(X1, Literal::Bits(size, bits)));
            effects.assert_only("x1", bits);
            let other_than =
                |filler| (0..size.bits() / 16).filter(|at| bits >> (16 * at) & 0xffff != filler).count();
            let most = if masks.contains(&bits) { 1 } else { other_than(0).min(other_than(0xffff)).max(1) };
            assert!(effects.listing.len() <= most, "{effects:x?}");
        }
    }
}

#[test]
fn a_float_arrives_with_all_its_bits() {
    let machine = Machine::new();
    // These take in all that `fmov` can hold, and their neighbours.
    let short =
        (-5..=6).flat_map(|power| (32..64).map(move |digits| f64::from(digits) / 32.0 * 2f64.powi(power)));
    for value in short.chain([0.0, 0.1, 5e-324, f64::INFINITY, f64::NAN]).flat_map(|value| [value, -value]) {
        for (size, bits) in [(Size::Bits32, (value as f32).to_bits().into()), (Size::Bits64, value.to_bits())]
        {
            for bits in [bits, bits + 1] {
                machine
                    .run(|asm| asm.literal(Reg::float(3), Literal::Bits(size, bits)))
                    .assert_only("d3", bits);
            }
        }
    }
}

#[test]
fn an_operation_takes_exactly_the_immediates_that_the_machine_has() {
    let machine = Machine::new();
    for size in SIZES {
        let masks = bit_masks(size);
        for value in samples(size) {
            let (a, b, magnitude) = (FIRST_VALUE as i64, value, value.unsigned_abs());
            let is_mask = masks.contains(&size.truncate(value));
            let is_short = magnitude < 1 << 12 || (magnitude < 1 << 24 && magnitude % 4096 == 0);
            for (op, fits, result) in [
                (Alu::Add, is_short, a.wrapping_add(b)),
                (Alu::Sub, is_short, a.wrapping_sub(b)),
                (Alu::Compare, is_short, a.wrapping_sub(b)),
                (Alu::And, is_mask, a & b),
                (Alu::Or, is_mask, a | b),
                (Alu::Xor, is_mask, a ^ b),
                (Alu::Test, is_mask, a & b),
            ] {
                assert_eq!(op.takes(size, value), fits, "{op:?} {size:?} {value:#x}");
                let (to, name) = match op {
                    Alu::Compare | Alu::Test => (crate::abi::ZERO, "flags"),
                    _ => (X1, "x1"),
                };
                if fits {
                    let effects = machine.run(|asm| asm.alu(op, size, to, &[X2], Right::Immediate(value)));
                    effects.assert_only(name, size.truncate(result));
                }
            }
        }
    }
}

#[test]
fn any_offset_can_be_added_or_loaded_from() {
    let machine = Machine::new();
    for offset in samples(Size::Bits64).into_iter().step_by(3) {
        let sum = FIRST_VALUE.wrapping_add_signed(offset);
        for (to, name, from) in
            [(X1, "x1", X2), (X1, "x1", X1), (X9, "x9", X9), (SP, "sp", SP), (X1, "x1", SP)]
        {
            let mut effects = machine.run(|asm| asm.add_offset(to, from, offset));
            effects.written.retain(|other, _| other == name || !["x9", "x30"].contains(&other.as_str()));
            effects.assert_only(name, sum);
        }
        for cell in [Cell::U8, Cell::I16, Cell::INT, Cell::WORD] {
            let effects = machine.run(|asm| {
                let memory = asm.memory(cell, X2, offset);
                asm.load_from(cell, X1, memory);
            });
            assert_eq!(effects.address, Some(sum), "{effects:x?}");
        }
    }
}
