//! Folds loads: of what cannot change, and of what a store along the same slice has put there.

use seaway_vm::{Assumed, Assumption, Constant, JavaType};
use smallvec::SmallVec;

use super::infer;
use crate::ir::{Access, Constancy, Graph, NodeId, Op, Slice, SliceInfo};

/// Keeps a long run of stores to one slice from taking quadratic time.
const MAX_STORES_SKIPPED: usize = 24;
/// Code that has been compiled this often loads a call site's target, which may be what keeps changing.
const MAX_RETARGETINGS: u32 = 12;

/// Where a load gets its value.
#[derive(Clone, Copy)]
pub(crate) enum Source {
    Store(NodeId),
    /// The earliest state of memory that is known to hold it.
    Memory(NodeId),
}

impl Graph<'_> {
    pub(super) fn simplify_load(&mut self, slice: Slice, inputs: &[NodeId]) -> Option<NodeId> {
        let (base, index) = (self.uncast(inputs[2]), inputs.get(3).copied());
        if let Some(value) = self.unchanging_value(slice, base, index) {
            return Some(value);
        }
        match self.trace_load(slice, inputs[1], base, index) {
            Source::Store(store) => self.forward(store, slice, inputs),
            Source::Memory(memory) => (memory != inputs[1]).then(|| {
                let mut earlier: SmallVec<[NodeId; 4]> = inputs.into();
                earlier[1] = memory;
                self.make(Op::Load(slice), &earlier)
            }),
        }
    }

    /// Follows a slice back past the stores that cannot touch a place.
    pub(crate) fn trace_load(
        &self,
        slice: Slice,
        memory: NodeId,
        base: NodeId,
        index: Option<NodeId>,
    ) -> Source {
        let (base, mut memory) = (self.uncast(base), self.select_slice(memory, slice));
        for _ in 0..MAX_STORES_SKIPPED {
            let Some(store) = self.plain_store(memory, slice) else {
                break;
            };
            let its_base = self.uncast(store.base);
            if its_base == base && store.index == index {
                return Source::Store(memory);
            }
            let other_element =
                index.zip(store.index).is_some_and(|(a, b)| self.are_different_integers(a, b));
            if !other_element && !self.are_different_objects(base, its_base) {
                break;
            }
            memory = self.select_slice(self.memory(memory), slice);
        }
        Source::Memory(memory)
    }

    /// The parts of a node that is a `Store` to a slice.
    pub(crate) fn plain_store(&self, node: NodeId, slice: Slice) -> Option<Access> {
        if self.op(node) == Op::Store(slice) { self.access(node) } else { None }
    }

    fn unchanging_value(&mut self, slice: Slice, base: NodeId, index: Option<NodeId>) -> Option<NodeId> {
        let (constancy, kind) = (self.slices[slice].constancy, self.slices[slice].declared.kind);
        let object = match (self.op(base), constancy) {
            (Op::Constant(Constant::Object(object)), _) => object,
            (Op::Build(shape), Constancy::Final { .. })
                if self.shapes[shape].is_constructed && self.shapes[shape].payload.is_none() =>
            {
                let at = self.shapes[shape].cells.iter().position(|cell| cell.slice == slice)?;
                return Some(self.values(base)[at]);
            }
            _ => return None,
        };
        let SliceInfo { declared, mut offset, .. } = self.slices[slice];
        let (is_stable, dimensions) = match (index, constancy) {
            (Some(index), _) => {
                let (dimensions, length) =
                    (*self.stable_arrays.get(&object)?, self.vm.object(object).array_length?);
                let index = self.integer(index).filter(|index| (0..length.into()).contains(index))?;
                offset = offset.checked_add((index as u32).checked_mul(self.vm.runtime().size_of(kind))?)?;
                (true, dimensions - 1)
            }
            (_, Constancy::Mutable) => return None,
            (_, Constancy::CallSiteTarget) if self.request.recompilations >= MAX_RETARGETINGS => return None,
            (_, Constancy::CallSiteTarget) => (true, 0),
            (_, Constancy::Stable) => (true, self.dimensions(declared)),
            (_, Constancy::Final { has_stable_elements }) => {
                (false, if has_stable_elements { self.dimensions(declared) } else { 0 })
            }
        };
        // In code that a failed cast has made dead, the object may be of any class.
        let value = self
            .class_has_slice(self.vm.object(object).class, slice)
            .then(|| self.vm.value_at(object, offset, kind))??;
        self.note_stable(value, dimensions);
        if let (Constancy::CallSiteTarget, Constant::Object(target)) = (constancy, value) {
            self.assume(Assumed {
                value: (),
                assumptions: vec![Assumption::CallSiteTarget { site: object, target }],
            });
        }
        (!is_stable || value != Constant::zero(kind)).then(|| self.constant(value))
    }

    pub(crate) fn dimensions(&self, declared: JavaType) -> usize {
        std::iter::successors(Some(declared), |ty| self.vm.class(ty.class?).component).count() - 1
    }

    /// Notes that a constant came from a `@Stable` field or array, declared with this many dimensions.
    pub(crate) fn note_stable(&mut self, value: Constant, dimensions: usize) {
        if let (Constant::Object(array), 1..) = (value, dimensions) {
            self.stable_arrays.insert(array, dimensions);
        }
    }

    /// The state of one slice within a merged memory.
    pub(crate) fn select_slice(&self, mut memory: NodeId, slice: Slice) -> NodeId {
        while let Op::MergeMem(list) = self.op(memory) {
            let at = self.slice_lists[list].binary_search(&slice);
            memory = at.map_or(self.memory(memory), |at| self.values(memory)[at]);
        }
        memory
    }

    fn forward(&mut self, store: NodeId, slice: Slice, load_inputs: &[NodeId]) -> Option<NodeId> {
        let (value, its_base) = (self.value_of(store), self.object_of(store));
        let Some(wanted) = infer::loaded(self, slice, self.ty(load_inputs[2])).bound() else {
            return Some(self.truncate(value, self.slices[slice].declared.kind));
        };
        // Users rely on the class of what was loaded. The store has checked only what was known of the array there.
        let checked = infer::loaded(self, slice, self.ty(its_base)).bound()?;
        if checked.class_implies(&self.lattice, wanted) {
            return Some(self.make(Op::Cast(wanted), &[store, value]));
        }
        self.is_within(value, wanted).then_some(value)
    }

    fn are_different_integers(&self, a: NodeId, b: NodeId) -> bool {
        let split = |node| self.without_offset(node);
        let ((a_base, a_offset), (b_base, b_offset)) = (split(a), split(b));
        let are_apart =
            self.ty(a).range().zip(self.ty(b).range()).is_some_and(|(a, b)| a.intersect(b).is_none());
        are_apart || (a_base == b_base && a_offset != b_offset)
    }

    fn are_different_objects(&self, a: NodeId, b: NodeId) -> bool {
        self.is_fresh_against(a, b) || self.is_fresh_against(b, a)
    }

    /// Whether an object is new, and the other one is older or is another new one.
    pub(super) fn is_fresh_against(&self, object: NodeId, other: NodeId) -> bool {
        let is_older = matches!(self.op(other), Op::Parameter(_) | Op::OsrLoad(..) | Op::Constant(_));
        object != other && self.is_fresh(object) && (is_older || self.op(other).is_allocation())
    }

    /// Whether a node allocates an object that no one else has. A box may come from a cache.
    pub(crate) fn is_fresh(&self, node: NodeId) -> bool {
        match self.op(node) {
            Op::Build(shape) => self.shapes[shape].box_cache.is_none(),
            op => op.is_allocation(),
        }
    }
}
