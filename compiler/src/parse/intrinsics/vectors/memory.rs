//! Loads and stores, of a base and an offset as `Unsafe` has them. The caller has checked the bounds.
//!
//! NEON has no masks, so there a masked access may go lane by lane.

use seaway_vm::Constant;
use seaway_vm::bytecode::Relation;

use super::{Arguments, Expansion, Parser, Step};
use crate::fold::Condition;
use crate::ir::{Binary, NodeId, Op, RawAccess, RawAction, Slice, Type, VectorShape};

impl Parser<'_, '_> {
    pub(super) fn load_vector(&mut self, it: &Arguments, is_masked: bool) -> Step<Option<NodeId>> {
        let Some((slice, address)) = self.vector_address(it) else { return Ok(None) };
        let shape = it.species.shape;
        if it.species.is_mask() {
            let mask = (shape.count() >= 4)
                .then(|| self.graph.load_mask(&mut self.path.control, shape, slice, address));
            return Ok(mask.and_then(|mask| self.boxed(it.species, mask)));
        }
        if is_masked && it.mask.is_none() {
            return Ok(None);
        }
        let load = access(shape, RawAction::LoadVector(shape.bytes), slice);
        let vector = match self.mask_operand(it)? {
            None => self.append(load, &address, Type::Vector),
            Some(mask) if self.has_masked_access(it) => {
                self.append(load, &[address[0], address[1], mask], Type::Vector)
            }
            // The caller says that all the lanes are in range.
            Some(mask) if self.graph.integer(it.numbers[1]) == Some(1) => {
                let (whole, zeros) =
                    (self.append(load, &address, Type::Vector), self.graph.splat_integer(shape, 0));
                self.graph.blend(shape, mask, whole, zeros)
            }
            Some(mask) => self.load_each_lane(shape.integral(), slice, address, mask)?,
        };
        Ok(self.boxed(it.species, vector))
    }

    pub(super) fn store_vector(&mut self, it: &Arguments, is_masked: bool) -> Step<Expansion> {
        let is_supported = !it.species.is_mask() && is_masked == it.mask.is_some();
        let Some((slice, [base, offset])) = self.vector_address(it).filter(|_| is_supported) else {
            return Ok(Expansion::Declined);
        };
        let (shape, [vector], mask) = (it.species.shape, self.operands(it)?, self.mask_operand(it)?);
        let store = access(shape, RawAction::StoreVector(shape.bytes), slice);
        match mask {
            None => _ = self.append(store, &[base, offset, vector], Type::Void),
            Some(mask) if self.has_masked_access(it) => {
                _ = self.append(store, &[base, offset, vector, mask], Type::Void)
            }
            Some(mask) => self.store_each_lane(shape.integral(), slice, [base, offset], [vector, mask])?,
        }
        Ok(Expansion::Done(None))
    }

    fn load_each_lane(
        &mut self,
        shape: VectorShape,
        slice: Slice,
        [base, offset]: [NodeId; 2],
        mask: NodeId,
    ) -> Step<NodeId> {
        let (kind, mut vector) = (shape.lane.kind(), self.graph.splat_integer(shape, 0));
        for number in 0..shape.count() {
            let (is_set, offset) = self.lane_of_access(shape, offset, mask, number);
            let mut paths = Vec::new();
            let load = |parser: &mut Self| {
                let value = parser.append(
                    access(shape, RawAction::Load, slice),
                    &[base, offset],
                    Type::of_kind(parser.vm, kind),
                );
                parser.path.frame.push(kind, value);
                Ok(())
            };
            if self.branch_into(&mut paths, is_set, 0.5, load).is_ok() {
                let zero = self.graph.constant(Constant::zero(kind));
                self.path.frame.push(kind, zero);
                paths.push(std::mem::take(&mut self.path));
            }
            self.merge(paths)?;
            let (value, number) = (self.path.frame.pop(kind).node, self.graph.int(number as i32));
            vector = self.graph.insert(shape, vector, number, value);
        }
        Ok(vector)
    }

    /// To load a vector and store it back would undo what another thread writes to the other lanes meanwhile.
    fn store_each_lane(
        &mut self,
        shape: VectorShape,
        slice: Slice,
        [base, offset]: [NodeId; 2],
        [vector, mask]: [NodeId; 2],
    ) -> Step {
        let unset = self.graph.vector_not(shape, mask);
        let is_partial = self.graph.is_any_set(&mut self.path.control, shape, unset);
        let store_some = |parser: &mut Self| {
            (0..shape.count()).try_for_each(|number| {
                let (is_set, offset) = parser.lane_of_access(shape, offset, mask, number);
                let operands = [base, offset, parser.graph.extract(shape, vector, number)];
                parser.store_or(is_set, access(shape, RawAction::Store, slice), &operands, |_| Ok(()))
            })
        };
        self.store_or(
            !is_partial,
            access(shape, RawAction::StoreVector(shape.bytes), slice),
            &[base, offset, vector],
            store_some,
        )
    }

    /// Makes a store where a condition holds, and does something else elsewhere.
    fn store_or(
        &mut self,
        condition: Condition,
        store: Op,
        operands: &[NodeId],
        otherwise: impl FnOnce(&mut Self) -> Step,
    ) -> Step {
        let mut paths = Vec::new();
        let make_store = |parser: &mut Self| {
            parser.append(store, operands, Type::Void);
            Ok(())
        };
        if self.branch_into(&mut paths, condition, 0.5, make_store).and_then(|()| otherwise(self)).is_ok() {
            paths.push(std::mem::take(&mut self.path));
        }
        self.merge(paths)
    }

    /// Whether a mask has a lane, and where that lies.
    fn lane_of_access(
        &mut self,
        shape: VectorShape,
        offset: NodeId,
        mask: NodeId,
        number: u32,
    ) -> (Condition, NodeId) {
        let lane = self.graph.extract(shape, mask, number);
        let zero = self.graph.integer_like(lane, 0);
        let offset = self.graph.binary_with(Binary::Add, offset, (number * shape.lane.bits() / 8).into());
        (self.graph.relation(Relation::Ne, lane, zero), offset)
    }

    fn has_masked_access(&self, it: &Arguments) -> bool {
        self.vm.processor().sve_bytes == Some(it.species.shape.bytes)
    }

    fn vector_address(&mut self, it: &Arguments) -> Option<(Slice, [NodeId; 2])> {
        let base = it.base?;
        Some((self.slice_of_base(base), [base, it.numbers[0]]))
    }
}

fn access(shape: VectorShape, action: RawAction, slice: Slice) -> Op {
    Op::Raw(RawAccess { action, kind: shape.lane.kind(), is_ordered: false, slice })
}
