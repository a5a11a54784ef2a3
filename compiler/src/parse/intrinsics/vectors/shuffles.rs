//! Moving lanes about. Every species here has a power of two of them, so a mask wraps the number of one.

use super::{Arguments, Parser, Role, Step};
use crate::ir::{Binary, Lane, NodeId, Test, VectorOp, VectorShape};

impl Parser<'_, '_> {
    /// By a shuffle, or else by the first of two vectors. Where a number must not be out of range, the caller has checked.
    pub(super) fn rearrange(&mut self, it: &Arguments) -> Step<Option<NodeId>> {
        let shape = it.species.shape;
        let [numbers, table] = match it.shuffle {
            Some((species, shuffle)) => {
                [self.unboxed(species, shuffle)?, self.unboxed(it.species, it.vectors[0])?]
            }
            None if it.vectors.len() == 2 && !shape.lane.is_float() => self.operands(it)?,
            None => return Ok(None),
        };
        let (mask, numbers) = (self.mask_operand(it)?, self.wrapped(shape, numbers));
        let (moved, zeros) = (self.graph.look_up(shape, table, numbers), self.graph.splat_integer(shape, 0));
        let result = mask.map_or(moved, |mask| self.graph.blend(shape, mask, moved, zeros));
        Ok(self.boxed(it.species, result))
    }

    /// From a first number on, by a step, if that wraps.
    pub(super) fn stepping_shuffle(&mut self, it: &Arguments) -> Option<NodeId> {
        let (shape, &[first, step, wraps]) = (it.species.shape, &it.numbers[..]) else { return None };
        self.graph.integer(wraps).filter(|&wraps| wraps != 0)?;
        let mut numbers = self.graph.lane_numbers(shape);
        if self.graph.integer(step) != Some(1) {
            let step = self.graph.splat(shape, step);
            numbers = self.graph.vector_binary(Binary::Mul, shape, numbers, step);
        }
        let first = self.graph.splat(shape, first);
        let numbers = self.graph.vector_binary(Binary::Add, shape, numbers, first);
        let numbers = self.wrapped(shape, numbers);
        self.boxed(it.species, numbers)
    }

    pub(super) fn shuffle_to_vector(&mut self, it: &Arguments) -> Step<Option<NodeId>> {
        let Some((species, shuffle)) = it.shuffle else { return Ok(None) };
        let mut numbers = self.unboxed(species, shuffle)?;
        if it.species.shape.lane.is_float() {
            numbers = self.graph.vector(VectorOp::Convert, species.shape, &[numbers]);
        }
        Ok(self.boxed(it.species, numbers))
    }

    /// Between a shuffle and a vector of the same integers. In a shuffle a number that is out of range is wrapped, and
    /// made negative.
    pub(super) fn convert_shuffle(&mut self, it: &Arguments) -> Step<Option<NodeId>> {
        let shape = it.species.shape;
        let Some(&result) = it.others.first().filter(|result| result.shape == shape) else { return Ok(None) };
        // The Java code goes by the low half of a long.
        if result.role == Role::Shuffle && shape.lane == Lane::I64 && result.array != it.species.array {
            return Ok(None);
        }
        let [mut numbers] = self.operands(it)?;
        if result.role == Role::Shuffle {
            let [count, high_bits] =
                [1, -1].map(|sign| self.graph.splat_integer(shape, sign * shape.count() as i32));
            let is_in_range = self.graph.vector(VectorOp::Compare(Test::Below), shape, &[numbers, count]);
            let negative = self.graph.vector_binary(Binary::Or, shape, numbers, high_bits);
            numbers = self.graph.blend(shape, is_in_range, numbers, negative);
        }
        Ok(self.boxed(result, numbers))
    }

    fn wrapped(&mut self, shape: VectorShape, numbers: NodeId) -> NodeId {
        let last = self.graph.splat_integer(shape, shape.count() as i32 - 1);
        self.graph.vector_binary(Binary::And, shape.integral(), numbers, last)
    }
}
