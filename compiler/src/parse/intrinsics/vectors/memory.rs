//! Loads and stores, of a base and an offset as `Unsafe` has them. The caller has checked the bounds.

use seaway_vm::{Constant, Kind};

use super::{Arguments, Expansion, Parser, Step};
use crate::ir::{NodeId, Op, RawAccess, RawAction, Slice, Type};

impl Parser<'_, '_> {
    pub(super) fn load_vector(&mut self, it: &Arguments, is_masked: bool) -> Step<Option<NodeId>> {
        let Some((slice, address)) = self.vector_address(it) else { return Ok(None) };
        let shape = it.species.shape;
        if it.species.is_mask {
            let mask = (shape.count() >= 4)
                .then(|| self.graph.load_mask(&mut self.path.control, shape, slice, address));
            return Ok(mask.and_then(|mask| self.boxed(it.species, mask)));
        }
        let is_all_in_range = is_masked && self.graph.integer(it.numbers[1]) == Some(1);
        if is_masked && (it.mask.is_none() || !(is_all_in_range || self.has_masked_access(it))) {
            return Ok(None);
        }
        let load = access(it, RawAction::LoadVector(shape.bytes), slice);
        let vector = match self.mask_operand(it)? {
            Some(mask) if self.has_masked_access(it) => {
                self.append(load, &[address[0], address[1], mask], Type::Vector)
            }
            Some(mask) => {
                let (whole, zeros) =
                    (self.append(load, &address, Type::Vector), self.graph.splat_integer(shape, 0));
                self.graph.blend(shape, mask, whole, zeros)
            }
            None => self.append(load, &address, Type::Vector),
        };
        Ok(self.boxed(it.species, vector))
    }

    pub(super) fn store_vector(&mut self, it: &Arguments, is_masked: bool) -> Step<Expansion> {
        let is_supported =
            !it.species.is_mask && (!is_masked || (it.mask.is_some() && self.has_masked_access(it)));
        let Some((slice, [base, offset])) = self.vector_address(it).filter(|_| is_supported) else {
            return Ok(Expansion::Declined);
        };
        let ([vector], mask) = (self.operands(it)?, self.mask_operand(it)?);
        let operands: Vec<NodeId> = [base, offset, vector].into_iter().chain(mask).collect();
        self.append(access(it, RawAction::StoreVector(it.species.shape.bytes), slice), &operands, Type::Void);
        Ok(Expansion::Done(None))
    }

    fn has_masked_access(&self, it: &Arguments) -> bool {
        self.vm.processor().sve_bytes == Some(it.species.shape.bytes)
    }

    fn vector_address(&mut self, it: &Arguments) -> Option<(Slice, [NodeId; 2])> {
        let base = it.base?;
        let slice = match self.graph.ty(base).constant() {
            Some(Constant::Null) => self.graph.element_slice(Kind::Byte),
            _ => self.slice_of_array(base),
        };
        Some((slice, [base, it.numbers[0]]))
    }
}

fn access(it: &Arguments, action: RawAction, slice: Slice) -> Op {
    Op::Raw(RawAccess { action, kind: it.species.shape.lane.kind(), is_ordered: false, slice })
}
