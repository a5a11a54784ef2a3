//! Selects operations on vectors: NEON wherever it has them, and otherwise SVE.
//!
//! In the graph a mask is a vector, but SVE compares into predicates and chooses by them. Those have a small
//! allocator of their own here. Selection runs backwards, so the last user of a mask opens a predicate for it,
//! earlier users share that, and it is made where the walk reaches the mask's node. If the walk first reaches the
//! start of the block, or a node that might destroy predicates, it is made there.

use seaway_compiler::ir::{Binary, Lane, NodeId, Op, Place, Type, VectorOp, VectorShape};
use seaway_vm::Kind;

use super::{Operands, Selector};
use crate::asm::Predicate;
use crate::machine::{Instruction, Sve};
use crate::regalloc::Operand;

/// For a predicate that is used at once. The next two hold parts of an expression.
const PASSING: Predicate = Predicate(0);
const LAST_TEMPORARY: u8 = 2;
const SHARED: std::ops::Range<u8> = 3..7;

/// A predicate that some instructions use, and that is yet to be made.
#[derive(Clone, Copy)]
pub(super) struct OpenPredicate {
    mask: NodeId,
    lane: Lane,
    predicate: Predicate,
}

impl Selector<'_> {
    pub(super) fn vector(&mut self, op: VectorOp, shape: VectorShape) {
        self.hold_vectors_of(shape.bytes);
        let (lane, values) = (shape.lane, self.graph.values(self.node));
        let is_scalable = match op {
            VectorOp::First | VectorOp::Extract(_) => false,
            VectorOp::Leading | VectorOp::AddInOrder => true,
            VectorOp::Binary(Binary::Mul | Binary::Min | Binary::Max) | VectorOp::MultiplyAdd => {
                shape.is_wide() || lane == Lane::I64
            }
            _ => shape.is_wide(),
        };
        if is_scalable {
            return self.scalable(op, lane, values);
        }
        let result = self.result();
        let result = match op {
            VectorOp::Blend | VectorOp::MultiplyAdd | VectorOp::AccumulatePairs { .. } => {
                Operand::def(result).reusing(1)
            }
            // It writes one half before it reads the other operand.
            VectorOp::Narrow { saturates } if saturates || lane.is_float() => Operand::early_def(result),
            VectorOp::First | VectorOp::Extract(0) if lane.is_float() => Operand::def(result).preferring(1),
            _ => Operand::def(result),
        };
        self.push_with(Instruction::Vector(op, lane), result, values);
    }

    fn scalable(&mut self, op: VectorOp, lane: Lane, values: &[NodeId]) {
        let result = Operand::def(self.result());
        let updates_first = match op {
            VectorOp::Compare(_) | VectorOp::Leading => {
                self.make_predicate(PASSING, self.node, lane, PASSING.0 + 1);
                return self.push_with(Instruction::Sve(Sve::Mask(PASSING), lane), result, &[]);
            }
            VectorOp::Blend => {
                let predicate = self.predicate_of(values[0], lane);
                return self.push_with(Instruction::Sve(Sve::Blend(predicate), lane), result, &values[1..]);
            }
            VectorOp::CountSet => {
                let predicate = self.predicate_of(values[0], lane);
                return self.push_with(Instruction::Sve(Sve::CountSet(predicate), lane), result, &[]);
            }
            VectorOp::Binary(Binary::Add | Binary::Sub | Binary::And | Binary::Or | Binary::Xor) => false,
            VectorOp::Binary(Binary::Mul) => !lane.is_float(),
            VectorOp::Binary(_) | VectorOp::UnsignedMin | VectorOp::UnsignedMax | VectorOp::Rotate(_) => true,
            VectorOp::MultiplyAdd | VectorOp::Dot { .. } | VectorOp::AddInOrder => true,
            _ => false,
        };
        // The operand to overwrite is one that nothing needs afterwards, if there is such a choice.
        let is_commutative = matches!(op, VectorOp::Binary(op) if op.is_commutative());
        let values = match *values {
            [a, b] if is_commutative && self.can_fold(b) && self.graph.op(a) != Op::Phi => &[b, a],
            _ => values,
        };
        let result = if updates_first { result.reusing(1) } else { result };
        self.push_with(Instruction::Sve(Sve::Compute(op), lane), result, values);
    }

    fn push_with(&mut self, instruction: Instruction, result: Operand, inputs: &[NodeId]) {
        let mut operands: Operands = smallvec::smallvec![result];
        operands.extend(inputs.iter().map(|&input| self.read(input)));
        self.push(instruction, &operands);
    }

    pub(super) fn hold_vectors_of(&mut self, bytes: u8) {
        self.needs.vector_bytes = self.needs.vector_bytes.max(bytes).max(VectorShape::NEON);
    }

    /// The predicate of a mask, for the next instruction to be pushed.
    pub(super) fn predicate_of(&mut self, mask: NodeId, lane: Lane) -> Predicate {
        if let Some(open) = self.predicates.iter().find(|it| it.mask == mask && it.lane.bits() == lane.bits())
        {
            return open.predicate;
        }
        let is_free = |predicate: &Predicate| self.predicates.iter().all(|open| open.predicate != *predicate);
        let Some(predicate) = SHARED.map(Predicate).find(is_free) else {
            self.make_predicate(PASSING, mask, lane, PASSING.0 + 1);
            return PASSING;
        };
        self.predicates.push(OpenPredicate { mask, lane, predicate });
        predicate
    }

    /// Makes, just after a node, the open predicates that cannot be made before it.
    pub(super) fn close_predicates_at(&mut self, node: NodeId) {
        if self.predicates.is_empty() {
            return;
        }
        let (keeps_them, start) = (self.keeps_predicates(node), self.pending.len());
        for open in std::mem::take(&mut self.predicates) {
            if keeps_them && open.mask != node {
                self.predicates.push(open);
            } else {
                self.node = open.mask;
                self.make_predicate(open.predicate, open.mask, open.lane, PASSING.0 + 1);
            }
        }
        self.pending[start..].reverse();
    }

    /// It must agree with what `vector_state` says of instructions, which is checked there.
    fn keeps_predicates(&self, node: NodeId) -> bool {
        match self.graph.op(node) {
            Op::Vector(..) | Op::VectorLoad(..) | Op::VectorStore(..) | Op::Unary(_) | Op::Binary(_) => true,
            Op::Raw(access) => access.is_plain_data(),
            Op::Load(_) => self.graph.ty(node).kind() != Kind::Reference,
            op => op.shape().place == Place::Floating && self.graph.ty(node) == Type::Void,
        }
    }

    /// The predicates from `temporary` on are free.
    fn make_predicate(&mut self, to: Predicate, mask: NodeId, lane: Lane, temporary: u8) {
        let (values, is_near) = (self.graph.values(mask), self.schedule.block_of(mask) == Some(self.block));
        // A mask is the same bits in any lanes, but a predicate is not.
        let op = match self.graph.op(mask) {
            Op::Vector(op, shape) if shape.lane.bits() == lane.bits() => Some((op, shape.lane)),
            _ => None,
        };
        let (sve, lane, inputs) = match op {
            Some((VectorOp::Leading, _)) => (Sve::Leading(to), lane, values),
            Some((VectorOp::Compare(test), its_lane)) => (Sve::Compare(to, Some(test)), its_lane, values),
            Some((VectorOp::Not, _)) if is_near => {
                self.make_predicate(to, values[0], lane, temporary);
                (Sve::Combine(to, Binary::Xor, Predicate::ALL), lane, &[][..])
            }
            Some((VectorOp::Binary(op @ (Binary::And | Binary::Or)), _))
                if is_near && temporary <= LAST_TEMPORARY && values.iter().all(|&it| self.is_mask(it, 4)) =>
            {
                self.make_predicate(to, values[0], lane, temporary);
                self.make_predicate(Predicate(temporary), values[1], lane, temporary + 1);
                (Sve::Combine(to, op, Predicate(temporary)), lane, &[][..])
            }
            _ => (Sve::Compare(to, None), lane, &[mask][..]),
        };
        let operands: Operands = inputs.iter().map(|&input| self.read(input)).collect();
        self.push(Instruction::Sve(sve, lane), &operands);
    }

    /// Whether a vector is sure to be a mask, as both operands of an `And` that gives one need not be.
    fn is_mask(&self, node: NodeId, depth: u32) -> bool {
        match self.graph.op(node) {
            Op::Vector(VectorOp::Leading | VectorOp::Compare(_), _) => true,
            Op::Vector(VectorOp::Not | VectorOp::Binary(Binary::And | Binary::Or), _) => {
                depth > 0 && self.graph.values(node).iter().all(|&input| self.is_mask(input, depth - 1))
            }
            _ => false,
        }
    }
}
