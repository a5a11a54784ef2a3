//! Copying arrays, and making them by reflection. `Arrays.copyOf` is those two, once it is inlined.

use seaway_vm::bytecode::Relation;
use seaway_vm::code::Target;
use seaway_vm::runtime::Routine;
use seaway_vm::{ClassId, Kind};

use super::{Argument, Call, Expansion, Parser, Step};
use crate::fold::Condition;
use crate::ir::{ArrayModel, Binary, Bound, ClassTest, NodeId, Op, Slice, Test, Type};

/// Part of an array, by its first index.
#[derive(Clone, Copy)]
struct Part {
    array: NodeId,
    start: NodeId,
}

impl Parser<'_, '_> {
    pub(super) fn array_copy(&mut self, call: Call) -> Step<Expansion> {
        let &[source, source_start, target, target_start, count] = call.arguments else {
            return Ok(Expansion::Declined);
        };
        if !self.may_require() {
            return Ok(Expansion::Declined);
        }
        let Some((class, kind)) = self.array_class(source).or(self.array_class(target)) else {
            return self.copy_anything(call.arguments, Slice::ALL).map(|()| Expansion::Done(None));
        };
        let class = if kind == Kind::Reference { self.vm.runtime().classes.object_array } else { class };
        let from = self.require_part(class, source, source_start, count)?;
        let to = self.require_part(class, target, target_start, count)?;
        let mut results = Vec::new();
        let (fits, slice) = (self.fits_unchecked(kind, from.array, to.array), self.graph.element_slice(kind));
        if self
            .branch_into(&mut results, !fits, 0.1, |parser| parser.copy_anything(call.arguments, slice))
            .is_ok()
        {
            self.copy_elements(kind, from, to, count);
            results.push(std::mem::take(&mut self.path));
        }
        self.merge(results).map(|()| Expansion::Done(None))
    }

    pub(super) fn clone_array(&mut self, array: NodeId) -> Option<NodeId> {
        let ((class, kind), bound) = (self.array_class(array)?, self.graph.ty(array).bound()?);
        let length = self.graph.make(Op::ArrayLength, &[array]);
        let clone = if bound.exact {
            self.append(Op::NewArray(class), &[length], bound.non_null().into())
        } else {
            self.append(Op::NewArrayLike(ArrayModel::Array), &[length, array], bound.non_null().into())
        };
        let start = self.graph.int(0);
        self.copy_elements(kind, Part { array, start }, Part { array: clone, start }, length);
        Some(clone)
    }

    pub(super) fn reflective_array(&mut self, call: Call) -> Step<Expansion> {
        let ("newArray", &[component, length]) = (call.name, call.arguments) else {
            return Ok(Expansion::Declined);
        };
        if !self.may_require() {
            return Ok(Expansion::Declined);
        }
        let component = self.require_object(component)?;
        self.require_not_negative(length)?;
        let has_array_class = self.graph.test(Op::ClassTest(ClassTest::HasArrayClass), &[component]);
        self.require(has_array_class)?;
        let ty = Bound::of(self.vm, self.vm.runtime().classes.object_array).non_null().into();
        Ok(self.append(Op::NewArrayLike(ArrayModel::Component), &[length, component], ty).into())
    }

    /// The class of what is known to be an array, and the kind of its elements.
    fn array_class(&self, array: NodeId) -> Option<(ClassId, Kind)> {
        let class = self.graph.ty(array).bound()?.class;
        Some((class, self.vm.class(class).component?.kind))
    }

    fn require_part(&mut self, class: ClassId, array: NodeId, start: NodeId, count: NodeId) -> Step<Part> {
        let array = self.require_object(array)?;
        let array = self.require_within(array, Bound::of(self.vm, class).non_null())?;
        self.require_not_negative(start)?;
        self.require_not_negative(count)?;
        let (length, end) =
            (self.graph.make(Op::ArrayLength, &[array]), self.graph.binary(Binary::Add, start, count));
        let overruns = self.graph.test(Op::Compare(Test::Below), &[length, end]);
        self.require(!overruns)?;
        Ok(Part { array, start })
    }

    /// That every element of one array can be stored in the other.
    fn fits_unchecked(&mut self, kind: Kind, source: NodeId, target: NodeId) -> Condition {
        let always = self.graph.int(1);
        match (self.graph.ty(source).bound(), self.graph.ty(target).bound()) {
            _ if kind != Kind::Reference => self.graph.condition(always),
            (Some(from), Some(to)) if to.exact && self.vm.is_subtype(from.class, to.class) => {
                self.graph.condition(always)
            }
            _ => self.graph.test(Op::ClassTest(ClassTest::SameClass), &[source, target]),
        }
    }

    fn copy_elements(&mut self, kind: Kind, from: Part, to: Part, count: NodeId) {
        let moved_as = match kind {
            Kind::Boolean => Kind::Byte,
            Kind::Char => Kind::Short,
            Kind::Float => Kind::Int,
            Kind::Double => Kind::Long,
            other => other,
        };
        let [from, to] = [from, to].map(|part| Argument::Element(part.array, kind, part.start));
        let (target, slice) =
            (Target::Routine(Routine::CopyElements(moved_as)), self.graph.element_slice(kind));
        self.call_native(target, &[from, to, Argument::Value(count)], Some(slice), Type::Void);
    }

    /// A copy that fails part of the way is between different arrays, so the interpreter can safely do it again.
    fn copy_anything(&mut self, arguments: &[NodeId], slice: Slice) -> Step {
        let arguments: Vec<Argument> = arguments.iter().copied().map(Argument::Value).collect();
        let int = Type::of_kind(self.vm, Kind::Int);
        let left = self.call_native(Target::Routine(Routine::CopyAnyArray), &arguments, Some(slice), int);
        let zero = self.graph.int(0);
        let is_done = self.graph.relation(Relation::Eq, left, zero);
        self.require(is_done).map(drop)
    }
}
