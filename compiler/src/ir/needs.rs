//! Whether what an op needs of an operand follows from types alone.

use rustc_hash::FxHashSet;
use seaway_vm::{ClassId, Constant};

use super::{Bound, Formal, Graph, Holder, Need, NodeId, Op, Place, Range, Slice};

impl Graph<'_> {
    pub(crate) fn types_prove(&self, node: NodeId, operand: NodeId, need: Need) -> bool {
        let ty = self.ty(operand);
        match need {
            Need::NotNull => !ty.may_be_null(),
            Need::Array => self.is_array(operand),
            Need::ArrayOfReferences => self.is_instance_of(operand, self.vm.runtime().classes.object_array),
            Need::HasSlice => self.op(node).slice().is_some_and(|slice| self.has_slice(operand, slice)),
            Need::InRange => self.is_always_in_range(self.object_of(node), operand),
            Need::NotZero => ty.range().is_some_and(|range| !range.contains(0)),
            Need::NotNegative => ty.range().is_some_and(|range| range.low >= 0),
            Need::FitsArray => {
                let is_element = self.op(node).slice().is_some_and(|slice| self.slices[slice].is_elements());
                !is_element || ty.bound().is_none()
            }
        }
    }

    /// Whether a floating node depends on no test, although its operands' types do not make it safe.
    pub(crate) fn lacks_proof(&self, node: NodeId) -> bool {
        let shape = self.shape(node);
        let is_met = |(formal, operand): (&Formal, NodeId)| {
            formal.needs.iter().all(|&need| self.types_prove(node, operand, need))
        };
        shape.place == Place::Floating
            && shape.control
            && self.control(node) == Graph::START
            && !self.operands(node).all(is_met)
    }

    pub fn is_array(&self, object: NodeId) -> bool {
        self.has_class(object, |bound| self.vm.class(bound.class).component.is_some())
    }

    /// Whether an object's type says that it is null or an instance of a class.
    pub(crate) fn is_instance_of(&self, object: NodeId, class: ClassId) -> bool {
        self.has_class(object, |bound| bound.is_subtype_of(&self.lattice, class))
    }

    /// Whether an object has the field or the elements of a slice, null aside.
    pub(crate) fn has_slice(&self, object: NodeId, slice: Slice) -> bool {
        match self.slices[slice].holder {
            Holder::Mirror => matches!(self.ty(object).constant(), Some(Constant::Object(_))),
            _ => self.has_class(object, |bound| self.class_has_slice(bound.class, slice)),
        }
    }

    fn has_class(&self, object: NodeId, suffices: impl Fn(Bound) -> bool) -> bool {
        self.ty(object).bound().is_none_or(|bound| bound.is_nothing() || suffices(bound))
    }

    pub(crate) fn is_always_in_range(&self, array: NodeId, index: NodeId) -> bool {
        let indices = Range::new(0, self.least_length(array, &mut FxHashSet::default()) - 1);
        self.ty(index).range().is_some_and(|range| range.is_within(indices))
    }

    /// `seen` has the phis that are already accounted for.
    fn least_length(&self, array: NodeId, seen: &mut FxHashSet<NodeId>) -> i64 {
        let plain = self.uncast(array);
        let length = match (self.op(plain), self.ty(array).constant()) {
            _ if self.ty(array).bound().is_none_or(Bound::is_nothing) => Some(i64::MAX),
            (_, Some(Constant::Object(object))) => self.vm.object(object).array_length.map(i64::from),
            (Op::Build(shape), _) => self.shapes[shape].array_length.map(i64::from),
            (Op::NewArray(_) | Op::NewArrayLike(_) | Op::NewMultiArray(_), _) => {
                self.ty(self.length_of(plain)).range().map(|range| range.low.max(0))
            }
            (Op::Phi, _) if !seen.insert(plain) => Some(i64::MAX),
            (Op::Phi, _) => self.values(plain).iter().map(|&input| self.least_length(input, seen)).min(),
            (Op::Select, _) => [self.left_of(plain), self.right_of(plain)]
                .into_iter()
                .map(|it| self.least_length(it, seen))
                .min(),
            _ => None,
        };
        length.unwrap_or(0)
    }
}
