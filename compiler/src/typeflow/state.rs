//! The types of a frame's slots at one point.

use seaway_vm::{Bci, ClassId, JavaType, Kind, Vm};
use smallvec::SmallVec;

use super::Bytecode;
use crate::Bailout;
use crate::types::{Bound, RefType, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SlotType {
    /// Unset, never read again, different on different paths, or the second slot of a long or double.
    Dead,
    Int,
    Long,
    Float,
    Double,
    Null,
    /// Null or an instance of the class. It is an interface only after a cast.
    Object(ClassId),
    /// What a `jsr` pushed.
    ReturnAddress(Bci),
}

impl SlotType {
    pub(super) fn declared(vm: &dyn Vm, declared: JavaType) -> SlotType {
        match declared.kind {
            Kind::Long => SlotType::Long,
            Kind::Float => SlotType::Float,
            Kind::Double => SlotType::Double,
            Kind::Reference => SlotType::Object(Bound::declared(vm, declared.class).class),
            Kind::Void => SlotType::Dead,
            _ => SlotType::Int,
        }
    }

    /// The kind that a load or operand must have to take it. A return address is neither int nor reference.
    pub fn kind(self) -> Kind {
        match self {
            SlotType::Dead | SlotType::ReturnAddress(_) => Kind::Void,
            SlotType::Int => Kind::Int,
            SlotType::Long => Kind::Long,
            SlotType::Float => Kind::Float,
            SlotType::Double => Kind::Double,
            SlotType::Null | SlotType::Object(_) => Kind::Reference,
        }
    }

    /// The type of a node that stands for any value of the slot.
    pub(crate) fn node_type(self, vm: &dyn Vm) -> Type {
        match self {
            SlotType::Null => Type::Ref(RefType::Null),
            SlotType::Object(class) => Bound::of(vm, class).into(),
            SlotType::ReturnAddress(bci) => Type::int(bci.into(), bci.into()),
            other => Type::of_kind(vm, other.kind()),
        }
    }

    fn merge(self, vm: &dyn Vm, other: SlotType) -> SlotType {
        match (self, other) {
            _ if self == other => self,
            (SlotType::Null, SlotType::Object(_)) => other,
            (SlotType::Object(_), SlotType::Null) => self,
            (SlotType::Object(a), SlotType::Object(b)) => SlotType::Object(common_supertype(vm, a, b)),
            _ => SlotType::Dead,
        }
    }
}

/// One class that both are subtypes of. The graph's types can keep more, and the parser lets them.
fn common_supertype(vm: &dyn Vm, a: ClassId, b: ClassId) -> ClassId {
    if vm.is_subtype(a, b) {
        return b;
    }
    let known = vm.runtime().classes;
    let holds_references = |class| vm.is_subtype(class, known.object_array);
    if holds_references(a) && holds_references(b) && !vm.is_subtype(b, a) {
        return known.object_array;
    }
    vm.superclasses(a).find(|&class| vm.is_subtype(b, class)).unwrap_or(known.object)
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct TypeState {
    pub locals: SmallVec<[SlotType; 8]>,
    pub stack: SmallVec<[SlotType; 6]>,
    /// How many monitors the frame holds, a synchronized method's own included.
    pub locks: u16,
}

impl TypeState {
    /// The state in which a call leaves the method, once it holds its own lock.
    pub(crate) fn on_call(code: &Bytecode) -> Result<TypeState, Bailout> {
        let receiver = JavaType { kind: Kind::Reference, class: Some(code.method.holder) };
        let mut locals = SmallVec::with_capacity(code.body.max_locals.into());
        let receiver = if code.method.is_static { None } else { Some(&receiver) };
        for &declared in receiver.into_iter().chain(&code.body.parameters) {
            locals.push(SlotType::declared(code.vm, declared));
            locals.extend((declared.kind.slots() == 2).then_some(SlotType::Dead));
        }
        if locals.len() > code.body.max_locals.into() {
            return Err(Bailout::invalid(0, "the parameters do not fit in max_locals"));
        }
        locals.resize(code.body.max_locals.into(), SlotType::Dead);
        Ok(TypeState { locals, stack: SmallVec::new(), locks: code.method.is_synchronized.into() })
    }

    pub(super) fn retain_locals(&mut self, keep: impl Fn(usize) -> bool) {
        for (local, slot) in self.locals.iter_mut().enumerate() {
            if !keep(local) {
                *slot = SlotType::Dead;
            }
        }
    }

    /// Widens this state to hold another that arrives at `bci`, and says whether it changed.
    pub(super) fn merge(&mut self, vm: &dyn Vm, other: &TypeState, bci: Bci) -> Result<bool, Bailout> {
        if self.locks != other.locks {
            return Err(Bailout::UnbalancedMonitors {
                bci,
                problem: "paths meet with different numbers of locks held",
            });
        }
        let same_kinds =
            self.stack.iter().map(|slot| slot.kind()).eq(other.stack.iter().map(|slot| slot.kind()));
        if !same_kinds {
            return Err(Bailout::invalid(bci, "paths meet with different operand stacks"));
        }
        let mut changed = false;
        for (slot, &arriving) in
            self.locals.iter_mut().chain(&mut self.stack).zip(other.locals.iter().chain(&other.stack))
        {
            let merged = slot.merge(vm, arriving);
            changed |= std::mem::replace(slot, merged) != merged;
        }
        Ok(changed)
    }
}
