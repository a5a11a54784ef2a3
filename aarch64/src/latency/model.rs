//! What each instruction that may move takes of a Neoverse N1: its cycles, and one of its pipelines.

use seaway_compiler::ir::{Binary, Unary, VectorOp};

use crate::asm::{Cell, Right, Shift, Size};
use crate::machine::{Arithmetic, Condition, Instruction};

pub(super) const ISSUE_WIDTH: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Unit {
    Integer,
    Multiplier,
    Memory,
    Vector,
}

impl Unit {
    pub(super) const COUNT: usize = 4;

    /// How many instructions it starts in a cycle.
    pub(super) fn pipelines(self) -> u32 {
        match self {
            Unit::Integer => 3,
            Unit::Multiplier => 1,
            Unit::Memory | Unit::Vector => 2,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Timing {
    /// The cycles from its start until its result can be used.
    pub(super) latency: u32,
    pub(super) unit: Unit,
}

/// `None` for an instruction that stays where it is, and that nothing passes. That is so for any that is not listed.
pub(super) fn timing(instruction: Instruction) -> Option<Timing> {
    let load = |cell| (if cell == Cell::Vector { 6 } else { 4 }, Unit::Memory);
    let (latency, unit) = match instruction {
        Instruction::Compute(arithmetic) => computation(arithmetic)?,
        Instruction::Set(Condition::Flags(..), _)
        | Instruction::Select { condition: Condition::Flags(..), .. } => (2, Unit::Integer),
        Instruction::Load(access) if !access.is_volatile => load(access.cell),
        Instruction::LoadPair { cell, .. } => load(cell),
        Instruction::Store(access) if !access.is_volatile => (1, Unit::Memory),
        Instruction::StorePair { .. } => (1, Unit::Memory),
        Instruction::Encode { .. } | Instruction::Decode { .. } => (1, Unit::Integer),
        Instruction::Vector(op, _) => (vector_latency(op)?, Unit::Vector),
        _ => return None,
    };
    Some(Timing { latency, unit })
}

fn computation(arithmetic: Arithmetic) -> Option<(u32, Unit)> {
    use Arithmetic::*;
    Some(match arithmetic {
        Alu(_, _, Right::Immediate(_) | Right::Shifted(self::Shift::Left, 0..=4)) => (1, Unit::Integer),
        Negate(_) | Not(_) | ShiftBy(..) | Shift(..) | Extract { .. } | ScaleInt(_) => (1, Unit::Integer),
        Alu(..) | Extremum(..) | IntegerUnary(..) => (2, Unit::Integer),
        Multiply(size) | MultiplyAdd(size) | MultiplySubtract(size) => {
            (if size == Size::Bits32 { 2 } else { 4 }, Unit::Multiplier)
        }
        MultiplyWide => (2, Unit::Multiplier),
        MultiplyHigh | UnsignedMultiplyHigh => (5, Unit::Multiplier),
        // A divider is busy for many cycles, and would stand idle while work that had passed these was done.
        Divide(_) | UnsignedDivide(_) | FloatBinary(Binary::Div, _) | FloatUnary(Unary::Sqrt, _) => {
            return None;
        }
        FloatBinary(Binary::Mul, _) | Copy | IntToVector | ResizeFloat(_) => (3, Unit::Vector),
        FloatBinary(..) | FloatUnary(..) => (2, Unit::Vector),
        FusedMultiplyAdd(_) | FloatToInteger { .. } => (4, Unit::Vector),
        IntegerToFloat { .. } => (6, Unit::Vector),
        CountBits => (7, Unit::Vector),
        _ => return None,
    })
}

fn vector_latency(op: VectorOp) -> Option<u32> {
    use VectorOp::{AccumulatePairs, AddPairs, Blend, Compare, Convert, MultiplyAdd, Narrow, Not, Widen};
    Some(match op {
        VectorOp::Binary(Binary::Div) | VectorOp::Unary(Unary::Sqrt) => return None,
        VectorOp::Binary(Binary::Mul) | MultiplyAdd | AccumulatePairs { .. } | Convert => 4,
        VectorOp::Binary(_) | VectorOp::Unary(_) | VectorOp::Shift(..) | Compare(_) | Not | Blend => 2,
        Widen { .. } | AddPairs { .. } | Narrow { .. } => 2,
        _ => return None,
    })
}
