//! Algebra on ints and longs. Floating point gets almost none, because of `-0.0` and NaN.

use seaway_vm::Kind;

use super::{evaluate, is_shift};
use crate::ir::Binary::{Add, And, Max, Min, Mul, Or, RotateRight, Shl, Shr, Sub, UnsignedDiv, Ushr, Xor};
use crate::ir::{Binary, Graph, NodeId, Op, Range, Type, Unary, Width};

impl Graph<'_> {
    pub(super) fn simplify_unary(&mut self, op: Unary, value: NodeId) -> Option<NodeId> {
        let ty = self.ty(value);
        match (op, self.op(value), self.inputs(value)) {
            (Unary::Neg, Op::Unary(Unary::Neg), &[original]) => Some(original),
            (Unary::Neg, Op::Binary(Sub), &[a, b]) if ty.range().is_some() => Some(self.binary(Sub, b, a)),
            (Unary::Reinterpret(_), Op::Unary(Unary::Reinterpret(_)), &[original]) => Some(original),
            (Unary::Convert(Kind::Int), Op::Unary(Unary::Convert(Kind::Long)), &[original]) => {
                (self.ty(original).kind() == Kind::Int).then_some(original)
            }
            (Unary::Abs, ..) => (ty.range()?.low >= 0).then_some(value),
            (Unary::Convert(Kind::Byte), Op::Binary(And), &[masked, mask])
                if self.integer(mask) == Some(0xff) =>
            {
                Some(self.unary(op, masked))
            }
            (Unary::Convert(kind @ (Kind::Byte | Kind::Char | Kind::Short)), ..) => {
                ty.range()?.is_within(Range::of(kind)).then_some(value)
            }
            _ => None,
        }
    }

    pub(super) fn simplify_binary(&mut self, op: Binary, a: NodeId, b: NodeId) -> Option<NodeId> {
        let Type::Integer(width, _) = self.ty(a) else { return None };
        if op.is_commutative() && self.is_out_of_order(a, b) {
            return Some(self.binary(op, b, a));
        }
        if let Min | Max = op {
            let (x, y) = (self.ty(a).range()?, self.ty(b).range()?);
            let a_is_less =
                (a == b || x.high <= y.low).then_some(true).or((y.high <= x.low).then_some(false))?;
            return Some(if a_is_less == (op == Min) { a } else { b });
        }
        if let Some(rotation) =
            self.as_rotation(op, width, a, b).or_else(|| self.as_rotation(op, width, b, a))
        {
            return Some(rotation);
        }
        match self.integer(b) {
            Some(count) if is_shift(op) => self.simplify_shift(op, width, a, count),
            Some(constant) => self.simplify_with_constant(op, width, a, constant),
            None if is_shift(op) => {
                // The shift masks its count anyway.
                let implicit = i64::from(width.bits() - 1);
                let (count, _) =
                    self.as_binary_with(And, b).filter(|(_, mask)| mask & implicit == implicit)?;
                Some(self.binary(op, a, count))
            }
            None => self.simplify_without_constant(op, a, b),
        }
    }

    /// Two shifts of one value that together keep all its bits.
    fn as_rotation(&mut self, op: Binary, width: Width, left: NodeId, right: NodeId) -> Option<NodeId> {
        let ((value, up), (other, down)) =
            (self.as_binary_with(Shl, left)?, self.as_binary_with(Ushr, right)?);
        let keeps_all = value == other && up + down == i64::from(width.bits()) && up > 0 && down > 0;
        (keeps_all && matches!(op, Or | Xor | Add)).then(|| self.binary_with(RotateRight, value, down))
    }

    fn simplify_with_constant(
        &mut self,
        op: Binary,
        width: Width,
        a: NodeId,
        constant: i64,
    ) -> Option<NodeId> {
        let range = self.ty(a).range()?;
        match (op, constant) {
            (Add | Sub | Or | Xor, 0) | (Mul, 1) | (And, -1) => Some(a),
            (Or, -1) => Some(self.integer_like(a, -1)),
            (Sub, _) => Some(self.binary_with(Add, a, constant.wrapping_neg())),
            (Mul, -1) => Some(self.unary(Unary::Neg, a)),
            (Mul, 2..) if constant.count_ones() == 1 => {
                Some(self.binary_with(Shl, a, constant.trailing_zeros().into()))
            }
            (And, 0..)
                if (constant as u64 + 1).is_power_of_two() && range.is_within(Range::new(0, constant)) =>
            {
                Some(a)
            }
            (UnsignedDiv, 1..) if constant.count_ones() == 1 => {
                Some(self.binary_with(Ushr, a, constant.trailing_zeros().into()))
            }
            (And, _) if self.as_binary_with(Or, a).is_some_and(|(_, set)| set & constant == 0) => {
                Some(self.binary_with(And, self.as_binary_with(Or, a)?.0, constant))
            }
            // The trips of an unrolled loop then share one product.
            (Mul, _)
                if self
                    .as_binary_with(Add, a)
                    .is_some_and(|(counter, _)| self.has_product(counter, constant)) =>
            {
                let (counter, lead) = self.without_offset(a);
                let product = self.binary_with(Mul, counter, constant);
                Some(self.binary_with(Add, product, evaluate::integer(Mul, width, lead, constant)?))
            }
            (Add | Mul | And | Or | Xor, _) => {
                let (original, earlier) = self.as_binary_with(op, a)?;
                Some(self.binary_with(op, original, evaluate::integer(op, width, earlier, constant)?))
            }
            _ => None,
        }
    }

    /// Whether a phi is multiplied by a constant somewhere.
    fn has_product(&self, phi: NodeId, factor: i64) -> bool {
        const MAX_USERS: usize = 64;
        self.op(phi) == Op::Phi
            && self
                .users(phi)
                .take(MAX_USERS)
                .any(|user| self.as_binary_with(Mul, user) == Some((phi, factor)))
    }

    fn simplify_shift(&mut self, op: Binary, width: Width, a: NodeId, count: i64) -> Option<NodeId> {
        let most = i64::from(width.bits() - 1);
        if count & most != count {
            return Some(self.binary_with(op, a, count & most));
        }
        if count == 0 {
            return Some(a);
        }
        // Only the low half is left of an int whose bytes are reversed and then moved down by half.
        if matches!((op, width, count), (Shr | Ushr, Width::Int, 16))
            && self.op(a) == Op::Unary(Unary::ReverseBytes)
            && let Op::Unary(Unary::Convert(Kind::Short | Kind::Char)) = self.op(self.value_of(a))
        {
            let reversed = self.unary(Unary::ReverseBytes, self.value_of(self.value_of(a)));
            return Some(self.binary_with(op, reversed, count));
        }
        let (original, earlier) = self.as_binary_with(op, a)?;
        // A sum beyond the width would be masked, although all bits have gone.
        Some(match (earlier & most) + count {
            total if op == RotateRight => self.binary_with(op, original, total & most),
            total if total <= most || op == Shr => self.binary_with(op, original, total.min(most)),
            _ => self.integer_like(a, 0),
        })
    }

    fn simplify_without_constant(&mut self, op: Binary, a: NodeId, b: NodeId) -> Option<NodeId> {
        match (op, self.op(a), self.inputs(a), self.op(b), self.inputs(b)) {
            (And | Or, ..) if a == b => Some(a),
            (Sub | Xor, ..) if a == b => Some(self.integer_like(a, 0)),
            (Sub, ..) if self.integer(a) == Some(0) => Some(self.unary(Unary::Neg, b)),
            (Add, _, _, Op::Unary(Unary::Neg), &[negated]) => Some(self.binary(Sub, a, negated)),
            (Add, Op::Unary(Unary::Neg), &[negated], ..) => Some(self.binary(Sub, b, negated)),
            (Sub, _, _, Op::Unary(Unary::Neg), &[negated]) => Some(self.binary(Add, a, negated)),
            (Sub, Op::Binary(Add), &[kept, added] | &[added, kept], ..) if added == b => Some(kept),
            (Add, Op::Binary(Sub), &[kept, taken], ..) if taken == b => Some(kept),
            (Add, _, _, Op::Binary(Sub), &[kept, taken]) if taken == a => Some(kept),
            (Sub, _, _, Op::Binary(Sub), &[whole, kept]) if whole == a => Some(kept),
            _ => None,
        }
    }

    pub(super) fn simplify_division(
        &mut self,
        op: Op,
        proof: NodeId,
        a: NodeId,
        b: NodeId,
    ) -> Option<NodeId> {
        let is_positive = self.ty(a).range()?.low >= 0;
        match (op, self.integer(b)) {
            (Op::Quotient, Some(1)) => Some(a),
            (Op::Quotient, Some(-1)) => Some(self.unary(Unary::Neg, a)),
            (Op::Quotient, Some(divisor @ 2..)) if is_positive && divisor.count_ones() == 1 => {
                Some(self.binary_with(Ushr, a, divisor.trailing_zeros().into()))
            }
            (Op::Remainder, Some(divisor @ 2..)) if is_positive && divisor.count_ones() == 1 => {
                Some(self.binary_with(And, a, divisor - 1))
            }
            _ if proof != Graph::START && !self.ty(b).range()?.contains(0) => {
                Some(self.make(op, &[Graph::START, a, b]))
            }
            _ => None,
        }
    }

    /// The integer behind any masks and conversions that leave its low bits as they are.
    pub fn with_same_low_bits(&self, mut node: NodeId, bits: u32) -> NodeId {
        let is_as_wide = |kind| 8 * self.vm.runtime().size_of(kind) >= bits;
        loop {
            node = match (self.op(node), self.inputs(node)) {
                (Op::Unary(Unary::Convert(kind)), &[original])
                    if kind != Kind::Boolean
                        && is_as_wide(kind)
                        && self.ty(node).range().is_some()
                        && self.ty(original).range().is_some()
                        && is_as_wide(self.ty(original).kind()) =>
                {
                    original
                }
                (Op::Binary(And), &[masked, mask])
                    if self.integer(mask).is_some_and(|it| it.trailing_ones() >= bits) =>
                {
                    masked
                }
                _ => return node,
            };
        }
    }

    /// An int as a field, element or result of this kind would hold it.
    pub(crate) fn truncate(&mut self, value: NodeId, kind: Kind) -> NodeId {
        match kind {
            Kind::Boolean => self.binary_with(And, value, 1),
            Kind::Byte | Kind::Char | Kind::Short => self.unary(Unary::Convert(kind), value),
            _ => value,
        }
    }
}
