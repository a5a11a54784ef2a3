//! The native methods of `Object`, `Class` and `System`.

use seaway_vm::bytecode::Relation;
use seaway_vm::code::Stub;
use seaway_vm::linkage::ExtraStub;
use seaway_vm::protocols::{LockStack, Locking};
use seaway_vm::runtime::Routine;
use seaway_vm::{ClassId, Constant, InitState, Kind, MethodId, Vm};
use smallvec::SmallVec;

use super::{Argument, Call, Expansion, Parser, Step};
use crate::fold::mirrored;
use crate::ir::{
    Binary, Bound, ClassTest, Graph, NodeId, ObjectCell, ObjectShape, Op, RawAccess, RawAction, Slice, Type,
    Unary,
};

const MAX_CLONED_FIELDS: usize = 24;
const UNLOCKED_BIT: i64 = 1;
const INFLATED_BIT: i64 = 2;
const REFLECTIVE_PACKAGES: [&str; 3] = ["java.lang.invoke.", "java.lang.reflect.", "jdk.internal.reflect."];

/// Whether a method allocates, and does so in the graph if the class is known. Inlining may yet show the class, so
/// such a call stays until the `inline` pass takes its last look.
pub(crate) fn waits_for_class(vm: &dyn Vm, method: MethodId) -> bool {
    let method = vm.method(method);
    matches!(
        (vm.class(method.holder).name.as_str(), method.name.as_str()),
        ("jdk.internal.misc.Unsafe", "allocateInstance") | ("java.lang.Object", "clone")
    )
}

/// Fewer say too little about what a test never does.
const MIN_COUNTED_OUTCOMES: i32 = 30;

impl Parser<'_, '_> {
    pub(super) fn object(&mut self, call: Call) -> Step<Expansion> {
        let object = call.arguments[0];
        match call.name {
            "getClass" => {
                let class = self.mirror_class(call).map(|it| self.graph.make(Op::ClassOf(it), &[object]));
                Ok(class.map_or(Expansion::Declined, Expansion::from))
            }
            "hashCode" => self.identity_hash(call, object),
            // To wait on an object inflates its lock, so one whose lock is not inflated has no waiters.
            "notify" | "notifyAll" => {
                let is_thin =
                    self.call_stub(Stub::IsLockedOnStack, &[Argument::Value(object)], Type::BOOLEAN);
                self.finish_or_call(call, self.graph.condition(is_thin), None)
            }
            "clone" => match self.clone_array(object).or_else(|| self.clone_instance(object)) {
                Some(clone) => Ok(clone.into()),
                None if call.site.is_last_look && !self.vm.protocols().barriers.guard_loads() => {
                    self.try_to_allocate(call, ExtraStub::TryClone, &[object])
                }
                None => Ok(Expansion::Declined),
            },
            _ => Ok(Expansion::Declined),
        }
    }

    /// `java.lang.Class`, for a call that returns one. Behind a method handle the site says only `Object`.
    fn mirror_class(&self, call: Call) -> Option<ClassId> {
        if call.target.is_linked {
            return self
                .vm
                .mirror(self.vm.runtime().classes.object)
                .map(|mirror| self.vm.object(mirror).class);
        }
        call.site.callee.result.class
    }

    pub(super) fn class_query(&mut self, call: Call) -> Step<Expansion> {
        let test = match (call.name, call.arguments) {
            ("isArray", _) => ClassTest::IsArray,
            ("isInterface", _) => ClassTest::IsInterface,
            ("isPrimitive", _) => ClassTest::IsPrimitive,
            // Where it has bytecode, the mirror has the answer and the class structure has not.
            ("getModifiers", _) if call.method.code_size == 0 => {
                return Ok(self.ask_of_class(call, Stub::ClassModifiers).into());
            }
            ("getSuperclass", _) => return Ok(self.ask_of_class(call, Stub::Superclass).into()),
            ("isHidden", _) => return Ok(self.ask_of_class(call, Stub::ClassIsHidden).into()),
            ("isInstance", &[mirror, object]) => {
                return Ok(self.graph.make(Op::ClassTest(ClassTest::IsInstance), &[object, mirror]).into());
            }
            ("isAssignableFrom", &[above, below]) if self.may_require() => {
                let below = self.require_object(below)?;
                return Ok(self
                    .graph
                    .make(Op::ClassTest(ClassTest::IsAssignableFrom), &[above, below])
                    .into());
            }
            _ => return Ok(Expansion::Declined),
        };
        Ok(self.graph.make(Op::ClassTest(test), call.arguments).into())
    }

    fn ask_of_class(&mut self, call: Call, stub: Stub) -> NodeId {
        let result = Type::declared(self.vm, call.site.callee.result);
        self.call_stub(stub, &[Argument::Value(call.arguments[0])], result)
    }

    /// The natives of `jdk.internal.reflect.Reflection`.
    pub(super) fn reflection(&mut self, call: Call) -> Step<Expansion> {
        Ok(match (call.name, call.arguments) {
            ("getCallerClass", []) => self.caller_class(),
            ("getClassAccessFlags", &[mirror]) if self.has_intrinsic_stubs() && self.may_require() => {
                let mirror = Argument::Value(self.require_object(mirror)?);
                self.call_stub(ExtraStub::ClassAccessFlags, &[mirror], Type::of_kind(self.vm, Kind::Char))
                    .into()
            }
            _ => Expansion::Declined,
        })
    }

    /// It is known where the method that asks has been inlined, unless its caller is one that the VM would skip.
    fn caller_class(&mut self) -> Expansion {
        let Some(caller) = self.graph.scopes[self.scope].caller else { return Expansion::Declined };
        let class = self.vm.method(self.graph.scopes[caller.scope].method).holder;
        let is_skipped =
            REFLECTIVE_PACKAGES.iter().any(|package| self.vm.class(class).name.starts_with(package));
        let mirror = if is_skipped { None } else { self.vm.mirror(class) };
        mirror.map_or(Expansion::Declined, |mirror| self.graph.constant(Constant::Object(mirror)).into())
    }

    pub(super) fn system(&mut self, call: Call) -> Step<Expansion> {
        let result = Type::declared(self.vm, call.site.callee.result);
        let mut clock = |routine: Routine| self.call_native(routine, &[], None, result).into();
        Ok(match (call.name, call.arguments) {
            ("nanoTime", _) => clock(Routine::NanoTime),
            ("currentTimeMillis", _) => clock(Routine::CurrentTimeMillis),
            ("arraycopy", _) => return self.array_copy(call),
            ("identityHashCode", &[object]) if self.may_require() => {
                let object = self.require_object(object)?;
                return self.identity_hash(call, object);
            }
            ("profileBoolean", &[value, counts]) => self.profiled_boolean(value, counts)?.into(),
            ("isCompileConstant", &[value]) => {
                self.graph.int(self.graph.ty(value).constant().is_some().into()).into()
            }
            _ => Expansion::Declined,
        })
    }

    /// A method handle that chooses between two others counts its own outcomes, since all such share their bytecode.
    fn profiled_boolean(&mut self, value: NodeId, counts: NodeId) -> Step<NodeId> {
        let Some(Constant::Object(counts)) = self.graph.ty(counts).constant() else { return Ok(value) };
        let count = |outcome: u32| {
            let offset = self.vm.elements_offset(Kind::Int) + 4 * outcome;
            (self.vm.object(counts).array_length == Some(2))
                .then(|| self.vm.value_at(counts, offset, Kind::Int))?
        };
        let usual = match [0, 1].map(count) {
            [Some(Constant::Int(0)), Some(Constant::Int(MIN_COUNTED_OUTCOMES..))] => 1,
            [Some(Constant::Int(MIN_COUNTED_OUTCOMES..)), Some(Constant::Int(0))] => 0,
            _ => return Ok(value),
        };
        let usual = self.graph.int(usual);
        let is_usual = self.graph.relation(Relation::Eq, value, usual);
        if self.graph.verdict(is_usual).is_some() || !self.may_require() {
            return Ok(value);
        }
        self.require(is_usual).map(|_| usual)
    }

    fn identity_hash(&mut self, call: Call, object: NodeId) -> Step<Expansion> {
        let (objects, start) = (self.vm.runtime().objects, self.graph.constant(Constant::Long(0)));
        let access =
            RawAccess { action: RawAction::Load, kind: Kind::Long, is_ordered: false, slice: Slice::ALL };
        let mark = self.append(Op::Raw(access), &[object, start], Type::of_kind(self.vm, Kind::Long));
        let shifted = self.graph.binary_with(Binary::Ushr, mark, objects.hash_shift.into());
        let hash = self.graph.binary_with(Binary::And, shifted, (1 << objects.hash_bits) - 1);
        let hash = self.graph.unary(Unary::Convert(Kind::Int), hash);
        let is_in_mark = match self.vm.protocols().locking {
            // Outside a collection, bit 0 is set only in the mark of an unlocked object.
            Locking::DisplacedHeader { .. } => Some((UNLOCKED_BIT, Relation::Ne)),
            Locking::LockStack(LockStack { monitor_table: None, .. }) => Some((INFLATED_BIT, Relation::Eq)),
            Locking::LockStack(_) => None,
        };
        let zero = self.graph.int(0);
        let hash = is_in_mark.map_or(hash, |(bit, relation)| {
            let bit = self.graph.binary_with(Binary::And, mark, bit);
            let is_in_mark = self.graph.relation(relation, bit, start);
            self.graph.select(is_in_mark, hash, zero)
        });
        let is_known = self.graph.relation(Relation::Ne, hash, zero);
        self.finish_or_call(call, is_known, Some(hash))
    }

    /// For `Unsafe.allocateInstance`, through which method handles construct objects.
    pub(super) fn allocate_instance(&mut self, call: Call, mirror: NodeId) -> Step<Expansion> {
        match mirrored(self.vm, self.graph.ty(mirror)).filter(|&class| self.is_plain(class)) {
            Some(class) => Ok(self.append(Op::New(class), &[], Bound::exactly(class).into()).into()),
            None if call.site.is_last_look && self.has_intrinsic_stubs() && self.may_require() => {
                let mirror = self.require_object(mirror)?;
                self.try_to_allocate(call, ExtraStub::TryNewInstance, &[mirror])
            }
            None => Ok(Expansion::Declined),
        }
    }

    /// Gives what a stub allocates, and calls the method where it gives null.
    pub(super) fn try_to_allocate(
        &mut self,
        call: Call,
        stub: ExtraStub,
        arguments: &[NodeId],
    ) -> Step<Expansion> {
        if !self.has_intrinsic_stubs() {
            return Ok(Expansion::Declined);
        }
        let arguments: SmallVec<[Argument; 2]> = arguments.iter().copied().map(Argument::Value).collect();
        let object = self.call_stub(stub, &arguments, Bound::any(self.vm).into());
        self.append(Op::PublishBarrier, &[], Type::Void);
        let is_null = self.graph.is_null(object);
        self.finish_or_call(call, !is_null, Some(object))
    }

    fn clone_instance(&mut self, object: NodeId) -> Option<NodeId> {
        let (vm, bound) = (self.vm, self.graph.ty(object).bound()?);
        let class =
            if bound.exact { bound.class } else { self.graph.assume(vm.only_concrete_subtype(bound.class)?) };
        // Every array is cloneable, and `Cloneable` is its first interface.
        let cloneable = *vm.class(vm.runtime().classes.object_array).interfaces.first()?;
        let is_copyable =
            vm.is_subtype(class, cloneable) && !vm.is_subtype(class, vm.runtime().classes.reference);
        let fields = (is_copyable && self.is_plain(class)).then(|| vm.instance_fields(class))??;
        if fields.len() > MAX_CLONED_FIELDS {
            return None;
        }
        let object = self.trust(object, Bound::exactly(class));
        let cells: SmallVec<_> =
            fields.iter().map(|it| ObjectCell { slice: self.graph.field_slice(it), index: 0 }).collect();
        let load = |cell: &ObjectCell| {
            self.graph.make(Op::Load(cell.slice), &[Graph::START, self.path.memory.slice(cell.slice), object])
        };
        let values: Vec<NodeId> = cells.iter().map(load).collect();
        let shape = self.graph.shapes.push(ObjectShape {
            class,
            array_length: None,
            cells,
            box_cache: None,
            is_constructed: true,
            payload: None,
        });
        Some(self.append(Op::Build(shape), &values, Bound::exactly(class).into()))
    }

    /// Whether making an instance takes nothing but memory.
    fn is_plain(&self, id: ClassId) -> bool {
        let class = self.vm.class(id);
        class.instance_size.is_some()
            && !class.has_finalizer
            && self.vm.init_state(id) == InitState::Initialized
    }
}
