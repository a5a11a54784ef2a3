//! Copying arrays, and making them by reflection. `Arrays.copyOf` is those two, once it is inlined.

use seaway_vm::bytecode::Relation;
use seaway_vm::code::Stub;
use seaway_vm::linkage::ExtraStub;
use seaway_vm::protocols::Barriers;
use seaway_vm::runtime::Routine;
use seaway_vm::{Action, ClassId, Kind, Reason};

use super::{Argument, Call, Expansion, Parser, Step, UNUSUAL};
use crate::fold::Condition;
use crate::ir::{
    ArrayModel, Binary, Bound, ClassTest, NodeId, ObjectCell, ObjectShape, Op, Slice, Test, Type,
};
use crate::parse::path::Path;

/// An array of a constant length up to this is cloned one element at a time.
const MAX_CLONED_ELEMENTS: i64 = 12;
/// The share of the arrays made by reflection that are thought to be of primitives.
const OF_PRIMITIVES: f32 = 0.25;

impl Parser<'_, '_> {
    pub(super) fn array_copy(&mut self, call: Call) -> Step<Expansion> {
        let &[source, source_start, target, target_start, count] = call.arguments else {
            return Ok(Expansion::Declined);
        };
        if !self.may_require() {
            return Ok(Expansion::Declined);
        }
        let Some((class, kind)) = self.array_class(source).or(self.array_class(target)) else {
            self.copy_anything(call.arguments, Slice::ALL)?;
            return Ok(self.finish_copy(target));
        };
        let class = if kind == Kind::Reference { self.vm.runtime().classes.object_array } else { class };
        let (source, target) = (self.require_array(class, source)?, self.require_array(class, target)?);
        let from = self.require_range(source, kind, source_start, count)?;
        let to = self.require_range(target, kind, target_start, count)?;
        let mut results = Vec::new();
        let (fits, slice) = (self.fits_unchecked(kind, source, target), self.graph.element_slice(kind));
        let copy_with_checks = |parser: &mut Self| parser.copy_checked(call, [from, to], slice);
        if self.branch_into(&mut results, !fits, 0.1, copy_with_checks).is_ok() {
            self.copy_elements(from, to, count);
            results.push(std::mem::take(&mut self.path));
        }
        self.merge(results)?;
        Ok(self.finish_copy(target))
    }

    /// As with C2, a thread that gets the result of `Arrays.copyOf` through a race sees the copied elements, and
    /// never the zeros from before.
    fn finish_copy(&mut self, target: NodeId) -> Expansion {
        let caller = self.flow.code.method;
        if caller.name.starts_with("copyOf") && self.vm.class(caller.holder).name == "java.util.Arrays" {
            self.append(Op::PublishBarrier, &[target], Type::Void);
        }
        Expansion::Done(None)
    }

    pub(super) fn clone_array(&mut self, array: NodeId) -> Option<NodeId> {
        let ((class, kind), bound) = (self.array_class(array)?, self.graph.ty(array).bound()?);
        let length = self.array_length(array);
        if let Some(length @ ..=MAX_CLONED_ELEMENTS) = self.graph.integer(length).filter(|_| bound.exact) {
            return Some(self.clone_by_elements(array, (class, kind), length as u32));
        }
        let clone = if bound.exact {
            self.append(Op::NewArray(class), &[length], bound.non_null().into())
        } else {
            self.append(Op::NewArrayLike(ArrayModel::Array), &[length, array], bound.non_null().into())
        };
        let start = self.graph.int(0);
        self.copy_elements(
            Argument::Element(array, kind, start),
            Argument::Element(clone, kind, start),
            length,
        );
        self.append(Op::PublishBarrier, &[clone], Type::Void);
        Some(clone)
    }

    /// Such a clone needs no barriers, and escape analysis can take it apart.
    fn clone_by_elements(&mut self, array: NodeId, (class, kind): (ClassId, Kind), length: u32) -> NodeId {
        let (slice, anchor) = (self.graph.element_slice(kind), self.append(Op::Anchor, &[], Type::Void));
        let cells = (0..length).map(|index| ObjectCell { slice, index }).collect();
        let load = |index| {
            let index = self.graph.int(index as i32);
            self.graph.make(Op::Load(slice), &[anchor, self.path.memory.slice(slice), array, index])
        };
        let values: Vec<NodeId> = (0..length).map(load).collect();
        let shape = ObjectShape {
            class,
            array_length: Some(length),
            cells,
            box_cache: None,
            is_constructed: true,
            payload: None,
        };
        let shape = self.graph.shapes.push(shape);
        self.append(Op::Build(shape), &values, Bound::exactly(class).into())
    }

    pub(super) fn reflective_array(&mut self, call: Call) -> Step<Expansion> {
        match (call.name, call.arguments) {
            ("getLength", &[array]) => self.length_of_any(call, array),
            ("newArray", _) => self.new_array_of(call),
            _ => Ok(Expansion::Declined),
        }
    }

    /// It branches where others trap. The whole program shares this site, and one `int[]` would spoil it for all.
    fn new_array_of(&mut self, call: Call) -> Step<Expansion> {
        let (length, zero) = (call.arguments[1], self.graph.int(0));
        let is_negative = self.graph.relation(Relation::Lt, length, zero);
        let is_null = self.graph.is_null(call.arguments[0]);
        let (mut refused, mut results) = (Vec::new(), Vec::new());
        let made = [is_negative, is_null]
            .into_iter()
            .try_for_each(|condition| self.branch_into(&mut refused, condition, UNUSUAL, |_| Ok(())))
            .and_then(|()| self.new_array_of_any(call, length, &mut results));
        results.extend(made.ok().map(|()| std::mem::take(&mut self.path)));
        if self.merge(refused).and_then(|()| self.call_directly(call.site, call.target)).is_ok() {
            results.push(std::mem::take(&mut self.path));
        }
        self.merge(results)?;
        let array = self.trust(self.path.frame.peek(1).node, Bound::any(self.vm).non_null());
        self.path.frame.refine(1, array);
        Ok(Expansion::Finished)
    }

    /// Goes on with an array of references, and adds the path for any other to `results`.
    fn new_array_of_any(&mut self, call: Call, length: NodeId, results: &mut Vec<Path>) -> Step {
        let component = self.path.frame.peek(2).node;
        let has_array_class = self.graph.test(Op::ClassTest(ClassTest::HasArrayClass), &[component]);
        self.branch_into(results, !has_array_class, OF_PRIMITIVES, |parser| {
            match parser.try_to_allocate(call, ExtraStub::TryNewArray, &[component, length])? {
                Expansion::Declined => parser.call_directly(call.site, call.target),
                _ => Ok(()),
            }
        })?;
        let ty = Bound::of(self.vm, self.vm.runtime().classes.object_array).non_null().into();
        let array = self.append(Op::NewArrayLike(ArrayModel::Component), &[length, component], ty);
        self.finish(call, Some(array));
        Ok(())
    }

    fn length_of_any(&mut self, call: Call, array: NodeId) -> Step<Expansion> {
        if !self.may_require() {
            return Ok(Expansion::Declined);
        }
        let mirror = self.vm.mirror(call.method.holder);
        let Some(mirror_class) = mirror.map(|it| self.vm.object(it).class) else {
            return Ok(Expansion::Declined);
        };
        let array = self.require_object(array)?;
        if self.array_class(array).is_some() {
            return Ok(self.array_length(array).into());
        }
        let class = self.graph.make(Op::ClassOf(mirror_class), &[array]);
        let is_array = self.graph.test(Op::ClassTest(ClassTest::IsArray), &[class]);
        self.require(is_array)?;
        Ok(self.array_length(array).into())
    }

    /// The class of what is known to be an array, and the kind of its elements.
    pub(super) fn array_class(&self, array: NodeId) -> Option<(ClassId, Kind)> {
        let class = self.graph.ty(array).bound()?.class;
        Some((class, self.vm.class(class).component?.kind))
    }

    /// All of memory, unless the object is known to be an array.
    pub(super) fn slice_of_array(&mut self, array: NodeId) -> Slice {
        self.array_class(array).map_or(Slice::ALL, |(_, kind)| self.graph.element_slice(kind))
    }

    fn require_array(&mut self, class: ClassId, object: NodeId) -> Step<NodeId> {
        let object = self.require_object(object)?;
        self.require_within(object, Bound::of(self.vm, class).non_null())
    }

    /// Gives the address of the first element. The chars of a string may lie in an array of bytes.
    pub(super) fn require_range(
        &mut self,
        array: NodeId,
        kind: Kind,
        start: NodeId,
        count: NodeId,
    ) -> Step<Argument> {
        let array = self.require_object(array)?;
        self.require_not_negative(start)?;
        self.require_not_negative(count)?;
        let mut length = self.array_length(array);
        if kind == Kind::Char && self.array_class(array).is_none_or(|(_, actual)| actual != kind) {
            length = self.graph.binary_with(Binary::Shr, length, 1);
        }
        let end = self.graph.binary(Binary::Add, start, count);
        let overruns = self.graph.test(Op::Compare(Test::Below), &[length, end]);
        self.require(!overruns)?;
        Ok(Argument::Element(array, kind, start))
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

    pub(super) fn copy_elements(&mut self, from: Argument, to: Argument, count: NodeId) {
        let Argument::Element(_, kind, _) = from else { unreachable!("a copy begins at an element") };
        if kind == Kind::Reference {
            let (target, slice) = (Routine::CopyReferences, self.graph.element_slice(kind));
            self.call_native(target, &[from, to, Argument::Value(count)], Some(slice), Type::Void);
            return;
        }
        let size = self.size_in_bytes(kind, count);
        self.write_with_stub(Stub::CopyBytes, &[from, to, Argument::Value(size)], to, Type::Void);
    }

    /// The VM's routine checks all of its arguments again, so a stub tries first.
    fn copy_checked(&mut self, call: Call, [from, to]: [Argument; 2], slice: Slice) -> Step {
        if !self.has_intrinsic_stubs() || self.vm.protocols().barriers != Barriers::Cards {
            return self.copy_anything(call.arguments, slice);
        }
        let (count, target) = (call.arguments[4], self.base_and_offset(to).0);
        let arguments = [from, to, Argument::Value(count), Argument::Value(target)];
        let gave_up = self.call_native(ExtraStub::TryCopyChecked, &arguments, Some(slice), Type::BOOLEAN);
        let mut results = Vec::new();
        self.branch_into(&mut results, self.graph.condition(gave_up), 0.1, |parser| {
            parser.copy_anything(call.arguments, slice)
        })?;
        results.push(std::mem::take(&mut self.path));
        self.merge(results)
    }

    /// A copy that fails part of the way is between different arrays, so the interpreter can safely do it again.
    fn copy_anything(&mut self, arguments: &[NodeId], slice: Slice) -> Step {
        let arguments: Vec<Argument> = arguments.iter().copied().map(Argument::Value).collect();
        let int = Type::of_kind(self.vm, Kind::Int);
        let left = self.call_native(Routine::CopyAnyArray, &arguments, Some(slice), int);
        let zero = self.graph.int(0);
        let is_done = self.graph.relation(Relation::Eq, left, zero);
        // Not a guard, whose state later ones would share, and with it repeat a copy that has succeeded.
        self.branch_off(!is_done, UNUSUAL, |parser| parser.trap(Reason::Intrinsic, Action::Recompile))
    }
}
