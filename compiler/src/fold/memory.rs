//! Forwards stores to loads along a slice.

use smallvec::SmallVec;

use super::infer;
use crate::ir::{Binary, Graph, NodeId, Op, Slice};

/// Keeps a long run of stores to one slice from taking quadratic time.
const MAX_STORES_SKIPPED: usize = 24;

impl Graph<'_> {
    pub(super) fn simplify_load(&mut self, slice: Slice, inputs: &[NodeId]) -> Option<NodeId> {
        let (base, index) = (self.uncast(inputs[2]), inputs.get(3).copied());
        let mut memory = self.select_slice(inputs[1], slice);
        for _ in 0..MAX_STORES_SKIPPED {
            let Some(store) = self.access(memory).filter(|_| self.op(memory) == Op::Store(slice)) else {
                break;
            };
            let its_base = self.uncast(store.base);
            if its_base == base && store.index == index {
                return self.forward(memory, store.value?, slice, inputs);
            }
            let other_element =
                index.zip(store.index).is_some_and(|(a, b)| self.are_different_integers(a, b));
            if !other_element && !self.are_different_objects(base, its_base) {
                break;
            }
            memory = self.select_slice(self.memory(memory), slice);
        }
        (memory != inputs[1]).then(|| {
            let mut earlier: SmallVec<[NodeId; 4]> = inputs.into();
            earlier[1] = memory;
            self.make(Op::Load(slice), &earlier)
        })
    }

    /// The state of one slice within a merged memory.
    pub(crate) fn select_slice(&self, mut memory: NodeId, slice: Slice) -> NodeId {
        while let Op::MergeMem(list) = self.op(memory) {
            let at = self.slice_lists[list].binary_search(&slice);
            memory = at.map_or(self.memory(memory), |at| self.values(memory)[at]);
        }
        memory
    }

    fn forward(
        &mut self,
        store: NodeId,
        value: NodeId,
        slice: Slice,
        load_inputs: &[NodeId],
    ) -> Option<NodeId> {
        Some(match infer(self, Op::Load(slice), load_inputs, |input| self.ty(input))?.bound() {
            // Users rely on the class of what was loaded, which the store may have had to check.
            Some(bound) => self.make(Op::Cast(bound), &[store, value]),
            None => self.truncate(value, self.slices[slice].declared.kind),
        })
    }

    fn are_different_integers(&self, a: NodeId, b: NodeId) -> bool {
        let split = |node| self.as_binary_with(Binary::Add, node).unwrap_or((node, 0));
        let ((a_base, a_offset), (b_base, b_offset)) = (split(a), split(b));
        let are_apart =
            self.ty(a).range().zip(self.ty(b).range()).is_some_and(|(a, b)| a.intersect(b).is_none());
        are_apart || (a_base == b_base && a_offset != b_offset)
    }

    fn are_different_objects(&self, a: NodeId, b: NodeId) -> bool {
        let is_fresh = |node| matches!(self.op(node), Op::New(_) | Op::NewArray(_) | Op::NewMultiArray(_));
        let is_original = |node| {
            is_fresh(node) || matches!(self.op(node), Op::Parameter(_) | Op::OsrLoad(..) | Op::Constant(_))
        };
        a != b && (is_fresh(a) || is_fresh(b)) && is_original(a) && is_original(b)
    }
}
