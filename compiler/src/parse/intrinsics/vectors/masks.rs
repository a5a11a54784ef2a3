//! Making masks, choosing by them, and asking about them.

use seaway_vm::{Constant, Kind};

use super::{Arguments, Parser, Step};
use crate::ir::{Binary, Lane, NodeId, Test, Unary, VectorOp, VectorShape};

// The conditions of `compare` and `test`.
const EQUAL: i64 = 0;
const GREATER: i64 = 1;
const ALL: i64 = 2;
const LESS: i64 = 3;
const NOT_EQUAL: i64 = 4;
const AT_MOST: i64 = 5;
const AT_LEAST: i64 = 7;
const UNSIGNED: i64 = 16;

const TRUE_COUNT: i64 = 20;
const FIRST_TRUE: i64 = 21;
const LAST_TRUE: i64 = 22;
const TO_LONG: i64 = 23;

impl Parser<'_, '_> {
    pub(super) fn compare_lanes(&mut self, it: &Arguments) -> Step<Option<NodeId>> {
        let (shape, less) =
            (it.species.shape, if it.operation & UNSIGNED == 0 { Test::Less } else { Test::Below });
        let (test, is_swapped, is_negated) = match it.operation & !UNSIGNED {
            EQUAL => (Test::Equal, false, false),
            NOT_EQUAL => (Test::Equal, false, true),
            LESS => (less, false, false),
            GREATER => (less, true, false),
            AT_MOST if shape.lane.is_float() => (Test::LessOrEqual, false, false),
            AT_LEAST if shape.lane.is_float() => (Test::LessOrEqual, true, false),
            AT_MOST => (less, true, true),
            AT_LEAST => (less, false, true),
            _ => return Ok(None),
        };
        let op = VectorOp::Compare(test);
        let Some(&result) = it.others.first().filter(|_| self.graph.has_vector_op(op, shape)) else {
            return Ok(None);
        };
        let ([a, b], mask) = (self.operands(it)?, self.mask_operand(it)?);
        let holds = self.graph.vector(op, shape, &if is_swapped { [b, a] } else { [a, b] });
        let holds = if is_negated { self.graph.vector_not(shape, holds) } else { holds };
        let holds =
            mask.map_or(holds, |mask| self.graph.vector_binary(Binary::And, shape.integral(), holds, mask));
        Ok(self.boxed(result, holds))
    }

    pub(super) fn blend_lanes(&mut self, it: &Arguments) -> Step<Option<NodeId>> {
        let Some((species, mask)) = it.mask else { return Ok(None) };
        let ([a, b], mask) = (self.operands(it)?, self.unboxed(species, mask)?);
        let chosen = self.graph.blend(it.species.shape, mask, b, a);
        Ok(self.boxed(it.species, chosen))
    }

    /// Whether any lane is set, or all are.
    pub(super) fn test_mask(&mut self, it: &Arguments) -> Step<Option<NodeId>> {
        if ![NOT_EQUAL, ALL].contains(&it.operation) {
            return Ok(None);
        }
        let (shape, [mask], asks_for_all) = (it.species.shape, self.operands(it)?, it.operation == ALL);
        let sought = if asks_for_all { self.graph.vector_not(shape, mask) } else { mask };
        let is_found = self.graph.is_any_set(&mut self.path.control, shape, sought);
        Ok(Some(self.graph.materialize(if asks_for_all { !is_found } else { is_found })))
    }

    pub(super) fn reduce_mask(&mut self, it: &Arguments, result: Kind) -> Step<Option<NodeId>> {
        if !(TRUE_COUNT..=TO_LONG).contains(&it.operation) {
            return Ok(None);
        }
        let (shape, [mask]) = (it.species.shape.integral(), self.operands(it)?);
        let extreme = |parser: &mut Self, op, if_none| {
            let (numbers, none) =
                (parser.graph.lane_numbers(shape), parser.graph.splat_integer(shape, if_none));
            let candidates = parser.graph.blend(shape, mask, numbers, none);
            parser.graph.reduce(&mut parser.path.control, op, shape, candidates)
        };
        let answer = match it.operation {
            TRUE_COUNT => self.graph.count_set(&mut self.path.control, shape, mask),
            FIRST_TRUE => extreme(self, Binary::Min, shape.count() as i32),
            LAST_TRUE => extreme(self, Binary::Max, -1),
            _ => self.mask_as_bits(shape, mask),
        };
        let is_right_kind = self.graph.ty(answer).kind() == result;
        Ok(Some(if is_right_kind { answer } else { self.graph.unary(Unary::Convert(result), answer) }))
    }

    /// Of eight lanes at a time, each keeps its own bit, and a multiplication adds those up in the top byte.
    fn mask_as_bits(&mut self, shape: VectorShape, mask: NodeId) -> NodeId {
        let graph = &mut *self.graph;
        let bytes = graph.resize_lanes(mask, shape, shape.with(Lane::I8), true);
        let own_bits = (0x8040_2010_0804_0201_u64 & u64::MAX >> (64 - 8 * shape.count().min(8))) as i64;
        let none = graph.constant(Constant::Long(0));
        (0..shape.count().div_ceil(8)).fold(none, |bits, number| {
            let eight = graph.extract(shape.with(Lane::I64), bytes, number);
            let steps = [
                (Binary::And, own_bits),
                (Binary::Mul, 0x0101_0101_0101_0101),
                (Binary::Ushr, 56),
                (Binary::Shl, 8 * i64::from(number)),
            ];
            let eight =
                steps.into_iter().fold(eight, |value, (op, constant)| graph.binary_with(op, value, constant));
            graph.binary(Binary::Or, bits, eight)
        })
    }

    /// The caller has seen that the limit lies within the vector that begins at the offset.
    pub(super) fn mask_below_limit(&mut self, it: &Arguments) -> Option<NodeId> {
        let count = self.graph.binary(Binary::Sub, it.numbers[1], it.numbers[0]);
        let count = self.graph.unary(Unary::Convert(Kind::Int), count);
        let mask = self.graph.leading_lanes(it.species.shape, count);
        self.boxed(it.species, mask)
    }
}
