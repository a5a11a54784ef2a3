//! Arithmetic, reductions and conversions. A scalar comes and goes as the bits of a long.

use seaway_vm::Kind;

use super::{Arguments, Parser, Step};
use crate::ir::{Binary, Lane, NodeId, Unary, VectorOp, VectorShape};

const FUSED_MULTIPLY_ADD: i64 = 13;
const CAST: i64 = 17;
pub(super) const UNSIGNED_CAST: i64 = 18;
const REINTERPRET: i64 = 19;
const ROTATE_LEFT: i64 = 24;
const ROTATE_RIGHT: i64 = 25;
const UNSIGNED_MIN: i64 = 123;
const UNSIGNED_MAX: i64 = 124;

fn unary(operation: i64) -> Option<Unary> {
    use Unary::*;
    let numbered = [(0, Abs), (1, Neg), (2, Sqrt), (3, BitCount), (30, LeadingZeros), (32, ReverseBytes)];
    numbered.into_iter().find(|it| it.0 == operation).map(|it| it.1)
}

fn binary(operation: i64, lane: Lane) -> Option<Binary> {
    use Binary::*;
    let op = match operation {
        4..=12 => [Add, Sub, Mul, Div, Min, Max, And, Or, Xor][operation as usize - 4],
        14..=16 => [Shl, Shr, Ushr][operation as usize - 14],
        _ => return None,
    };
    if lane.is_float() { operation <= 9 } else { op != Div }.then_some(op)
}

/// What a lanewise operation does.
#[derive(Clone, Copy)]
enum Work {
    Plain(VectorOp),
    CountBits,
    Binary(Binary),
    Rotate { first: Binary, second: Binary },
}

impl Parser<'_, '_> {
    pub(super) fn broadcast(&mut self, it: &Arguments) -> Option<NodeId> {
        // The other mode gives each lane of a mask a bit of its own.
        if it.numbers.get(1).is_some_and(|&mode| self.graph.integer(mode) != Some(0)) {
            return None;
        }
        let scalar = self.scalar_from_bits(it.species.shape.lane, it.numbers[0], it.species.is_mask());
        let shape = if it.species.is_mask() { it.species.shape.integral() } else { it.species.shape };
        let vector = self.graph.splat(shape, scalar);
        self.boxed(it.species, vector)
    }

    pub(super) fn add_index(&mut self, it: &Arguments) -> Step<Option<NodeId>> {
        let (shape, [vector]) = (it.species.shape, self.operands(it)?);
        let mut steps = self.graph.lane_numbers(shape);
        let mut scale = it.numbers[0];
        if shape.lane.is_float() {
            steps = self.graph.vector(VectorOp::Convert, shape.integral(), &[steps]);
            scale = self.graph.unary(Unary::Convert(shape.lane.kind()), scale);
        }
        if self.graph.integer(it.numbers[0]) != Some(1) {
            let scale = self.graph.splat(shape, scale);
            steps = self.graph.vector_binary(Binary::Mul, shape, steps, scale);
        }
        let sum = self.graph.vector_binary(Binary::Add, shape, vector, steps);
        Ok(self.boxed(it.species, sum))
    }

    pub(super) fn lanewise(&mut self, it: &Arguments) -> Step<Option<NodeId>> {
        let shape = if it.species.is_mask() { it.species.shape.integral() } else { it.species.shape };
        let work = match (it.operation, unary(it.operation), binary(it.operation, shape.lane)) {
            (_, Some(Unary::BitCount), _) => Work::CountBits,
            (_, Some(op), _) => Work::Plain(VectorOp::Unary(op)),
            (_, _, Some(op)) => Work::Binary(op),
            (FUSED_MULTIPLY_ADD, ..) => Work::Plain(VectorOp::MultiplyAdd),
            (UNSIGNED_MIN, ..) => Work::Plain(VectorOp::UnsignedMin),
            (UNSIGNED_MAX, ..) => Work::Plain(VectorOp::UnsignedMax),
            (ROTATE_LEFT, ..) => Work::Rotate { first: Binary::Shl, second: Binary::Ushr },
            (ROTATE_RIGHT, ..) => Work::Rotate { first: Binary::Ushr, second: Binary::Shl },
            _ => return Ok(None),
        };
        if matches!(work, Work::Plain(op) if !self.graph.has_vector_op(op, shape)) {
            return Ok(None);
        }
        let mut operands = Vec::new();
        for &object in &it.vectors {
            operands.push(self.unboxed(it.species, object)?);
        }
        let mask = self.mask_operand(it)?;
        operands.extend(it.numbers.first().map(|&count| self.graph.splat(shape, count)));
        let graph = &mut *self.graph;
        let result = match (work, &operands[..]) {
            (Work::Plain(VectorOp::MultiplyAdd), &[a, b, c]) => {
                graph.vector(VectorOp::MultiplyAdd, shape, &[c, a, b])
            }
            (Work::Plain(op), _) => graph.vector(op, shape, &operands),
            (Work::CountBits, _) => graph.count_bits(shape, operands[0]),
            (Work::Binary(op), _) => graph.vector_binary(op, shape, operands[0], operands[1]),
            (Work::Rotate { first, second }, _) => {
                let [near, far] = self.rotation_counts(it, shape, operands[1]);
                let near = self.graph.vector_binary(first, shape, operands[0], near);
                let far = self.graph.vector_binary(second, shape, operands[0], far);
                self.graph.vector_binary(Binary::Or, shape, near, far)
            }
        };
        let result = mask.map_or(result, |mask| self.graph.blend(shape, mask, result, operands[0]));
        Ok(self.boxed(it.species, result))
    }

    /// The counts of a rotation's two shifts.
    fn rotation_counts(&mut self, it: &Arguments, shape: VectorShape, counts: NodeId) -> [NodeId; 2] {
        let (graph, highest) = (&mut *self.graph, shape.lane.bits() as i32 - 1);
        if let Some(count) = it.numbers.first().and_then(|&count| graph.integer(count)) {
            return [count, -count].map(|count| graph.splat_integer(shape, count as i32 & highest));
        }
        let (negated, highest) = (
            graph.vector(VectorOp::Unary(Unary::Neg), shape, &[counts]),
            graph.splat_integer(shape, highest),
        );
        [counts, negated].map(|counts| graph.vector_binary(Binary::And, shape, counts, highest))
    }

    pub(super) fn reduce_lanes(&mut self, it: &Arguments) -> Step<Option<NodeId>> {
        let (shape, kind) = (it.species.shape, it.species.shape.lane.kind());
        let Some(op) = binary(it.operation, shape.lane) else { return Ok(None) };
        let ([mut vector], mask) = (self.operands(it)?, self.mask_operand(it)?);
        let mut neutral = self.graph.neutral(op, kind);
        let is_ordered = shape.lane.is_float() && matches!(op, Binary::Add | Binary::Mul);
        if is_ordered && op == Binary::Add {
            // The API allows any order, but this gives what its Java code does, so no result changes with the tier.
            neutral = self.graph.constant(seaway_vm::Constant::zero(kind));
        }
        if let Some(mask) = mask {
            let neutrals = self.graph.splat(shape, neutral);
            vector = self.graph.blend(shape, mask, vector, neutrals);
        }
        let total = match is_ordered {
            // Adding the zero last gives the same.
            true if shape.count() == 2 && self.graph.has_vector_op(VectorOp::Reduce(op), shape) => {
                let sum = self.graph.reduce(&mut self.path.control, op, shape, vector);
                self.graph.binary(op, sum, neutral)
            }
            true => self.graph.reduce_in_order(op, shape, neutral, vector),
            false => self.graph.reduce(&mut self.path.control, op, shape, vector),
        };
        Ok(Some(self.bits_of_scalar(total)))
    }

    /// The caller has checked the lane's number, and has a call for each.
    pub(super) fn one_lane(&mut self, it: &Arguments, is_insert: bool) -> Step<Option<NodeId>> {
        let (shape, is_mask) = (it.species.shape, it.species.is_mask());
        let number =
            self.graph.integer(it.numbers[0]).filter(|number| (0..shape.count().into()).contains(number));
        if is_insert {
            let [vector] = self.operands(it)?;
            let value = self.scalar_from_bits(shape.lane, it.numbers[1], false);
            let changed = self.graph.insert(shape, vector, it.numbers[0], value);
            return Ok(self.boxed(it.species, changed));
        }
        let Some(number) = number else { return Ok(None) };
        let [vector] = self.operands(it)?;
        let lane = self.graph.extract(if is_mask { shape.integral() } else { shape }, vector, number as u32);
        let lane = if is_mask { self.graph.binary_with(Binary::And, lane, 1) } else { lane };
        Ok(Some(self.bits_of_scalar(lane)))
    }

    /// The lanes that the result has and the operand lacks are zero.
    pub(super) fn convert_lanes(&mut self, it: &Arguments) -> Step<Option<NodeId>> {
        let Some(&result) = it.others.first() else { return Ok(None) };
        let (from, to) = (it.species.shape, result.shape);
        let is_exact = !(from.lane == Lane::I64 && to.lane == Lane::F32);
        let is_supported = match it.operation {
            _ if it.species.is_mask() => result.is_mask() && from.count() == to.count(),
            CAST => is_exact,
            UNSIGNED_CAST => !from.lane.is_float() && !to.lane.is_float(),
            operation => operation == REINTERPRET,
        };
        if !is_supported {
            return Ok(None);
        }
        let [vector] = self.operands(it)?;
        let (mut vector, kept, of) = match it.operation {
            _ if it.species.is_mask() => {
                (self.graph.resize_lanes(vector, from.integral(), to, true), to.count(), to)
            }
            REINTERPRET => (vector, from.bytes.into(), to.with(Lane::I8)),
            operation => (self.cast_lanes(vector, from, to, operation == CAST), from.count(), to),
        };
        if kept < of.count() {
            let kept = self.graph.int(kept as i32);
            let (mask, zeros) = (self.graph.leading_lanes(of, kept), self.graph.splat_integer(of, 0));
            vector = self.graph.blend(of, mask, vector, zeros);
        }
        Ok(self.boxed(result, vector))
    }

    /// As Java casts: only one step rounds, and a float becomes an int before it becomes anything narrower.
    fn cast_lanes(&mut self, vector: NodeId, from: VectorShape, to: VectorShape, signed: bool) -> NodeId {
        let graph = &mut *self.graph;
        let from = VectorShape { bytes: from.bytes.max(to.bytes), ..from };
        match (from.lane.is_float(), to.lane.is_float()) {
            (false, true) => {
                let integers = graph.resize_lanes(vector, from, to, true);
                graph.vector(VectorOp::Convert, to.integral(), &[integers])
            }
            (true, false) => {
                let mut shape = if to.lane == Lane::I64 { from.with(Lane::F64) } else { from };
                let floats = graph.resize_lanes(vector, from, shape, true);
                let mut integers = graph.vector(VectorOp::Convert, shape, &[floats]);
                if shape.lane == Lane::F64 && to.lane != Lane::I64 {
                    integers = graph.narrow_saturating(shape.integral(), [integers; 2]);
                    shape.lane = Lane::I32;
                }
                graph.resize_lanes(integers, shape.integral(), to, true)
            }
            _ => graph.resize_lanes(vector, from, to, signed),
        }
    }

    fn scalar_from_bits(&mut self, lane: Lane, bits: NodeId, is_mask: bool) -> NodeId {
        let bits = if lane.bits() == 64 { bits } else { self.graph.unary(Unary::Convert(Kind::Int), bits) };
        if lane.is_float() && !is_mask {
            self.graph.unary(Unary::Reinterpret(lane.kind()), bits)
        } else {
            bits
        }
    }

    fn bits_of_scalar(&mut self, scalar: NodeId) -> NodeId {
        let bits = match self.graph.ty(scalar).kind() {
            Kind::Float => self.graph.unary(Unary::Reinterpret(Kind::Int), scalar),
            Kind::Double => self.graph.unary(Unary::Reinterpret(Kind::Long), scalar),
            _ => scalar,
        };
        self.widen(bits)
    }
}
