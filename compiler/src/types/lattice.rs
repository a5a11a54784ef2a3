//! The order of classes, interfaces and arrays, and the sets of them that a compilation's types name.
//!
//! Two classes need have no one least supertype: they may share a superclass and several interfaces. Sets of
//! supertypes do form a lattice, so a [`super::Bound`] is such a set. It lists only its lowest members.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use seaway_vm::{ClassId, Vm};
use smallvec::SmallVec;

use super::Interfaces;

/// A class or interface, or an array of it that the VM need not have a class for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Supertype {
    pub class: ClassId,
    /// How many pairs of brackets follow the class, which may be an array class already.
    pub dimensions: u8,
}

pub(super) type Supertypes = SmallVec<[Supertype; 6]>;

impl From<ClassId> for Supertype {
    fn from(class: ClassId) -> Supertype {
        Supertype { class, dimensions: 0 }
    }
}

pub struct Lattice<'vm> {
    pub vm: &'vm dyn Vm,
    /// By [`Interfaces`], less one. Few compilations have more than a handful.
    sets: RefCell<Vec<Supertypes>>,
    /// Whether one class is a subtype of another, which the VM finds by a walk.
    subtypes: RefCell<FxHashMap<(ClassId, ClassId), bool>>,
}

impl<'vm> Lattice<'vm> {
    pub fn new(vm: &'vm dyn Vm) -> Lattice<'vm> {
        Lattice { vm, sets: RefCell::default(), subtypes: RefCell::default() }
    }

    pub(crate) fn is_subclass(&self, sub: ClassId, sup: ClassId) -> bool {
        sub == sup
            || *self.subtypes.borrow_mut().entry((sub, sup)).or_insert_with(|| self.vm.is_subtype(sub, sup))
    }

    pub(super) fn intern(&self, set: Supertypes) -> Interfaces {
        if set.is_empty() {
            return Interfaces::NONE;
        }
        let mut sets = self.sets.borrow_mut();
        let index = sets.iter().position(|known| *known == set).unwrap_or_else(|| {
            sets.push(set);
            sets.len() - 1
        });
        Interfaces(index as u32 + 1)
    }

    pub(super) fn append(&self, set: Interfaces, list: &mut Supertypes) {
        list.extend_from_slice(&self.sets.borrow()[set.0 as usize - 1]);
    }

    /// Those that no other implies, in an order that does not depend on when their classes were loaded.
    pub(super) fn lowest(&self, supertypes: impl IntoIterator<Item = Supertype>) -> Supertypes {
        let mut all: Supertypes = supertypes.into_iter().collect();
        all.sort_unstable_by_key(|it| (it.dimensions, &self.vm.class(it.class).name, it.class));
        let mut lowest = Supertypes::new();
        for candidate in all {
            if !lowest.iter().any(|&kept| self.is_subtype(kept, candidate)) {
                lowest.retain(|kept| !self.is_subtype(candidate, *kept));
                lowest.push(candidate);
            }
        }
        lowest
    }

    /// `None` unless it is an array of references.
    pub(super) fn component(&self, array: Supertype) -> Option<Supertype> {
        match array.dimensions.checked_sub(1) {
            Some(dimensions) => Some(Supertype { dimensions, ..array }),
            None => self.vm.class(array.class).component?.class.map(Supertype::from),
        }
    }

    /// A class that has the same supertypes, other than arrays.
    fn stand_in(&self, supertype: Supertype) -> ClassId {
        if supertype.dimensions == 0 { supertype.class } else { self.vm.runtime().classes.object_array }
    }

    pub(super) fn is_subtype(&self, sub: Supertype, sup: Supertype) -> bool {
        if sub.dimensions == sup.dimensions {
            return self.is_subclass(sub.class, sup.class);
        }
        match (self.component(sub), self.component(sup)) {
            (Some(sub), Some(sup)) => self.is_subtype(sub, sup),
            (Some(_), None) => self.vm.is_subtype(self.stand_in(sub), sup.class),
            (None, _) => false,
        }
    }

    pub(super) fn may_share_a_subtype(&self, a: Supertype, b: Supertype) -> bool {
        if let Some((a, b)) = self.component(a).zip(self.component(b)) {
            return self.may_share_a_subtype(a, b);
        }
        let [a_class, b_class] = [a, b].map(|it| self.vm.class(self.stand_in(it)));
        let can_implement = |class: &seaway_vm::Class| !class.is_final && class.component.is_none();
        (a_class.is_interface && can_implement(b_class))
            || (b_class.is_interface && can_implement(a_class))
            || self.is_subtype(a, b)
            || self.is_subtype(b, a)
    }

    /// Adds supertypes of both, among which are all the lowest.
    pub(super) fn add_common_supertypes(&self, a: Supertype, b: Supertype, common: &mut Supertypes) {
        if self.is_subtype(a, b) {
            return common.push(b);
        }
        if self.is_subtype(b, a) {
            return common.push(a);
        }
        if let Some((a, b)) = self.component(a).zip(self.component(b)) {
            let first = common.len();
            self.add_common_supertypes(a, b, common);
            return common[first..].iter_mut().for_each(|component| *component = self.array_of(*component));
        }
        let mut seen: SmallVec<[ClassId; 16]> = smallvec::smallvec![self.stand_in(a)];
        let mut next = 0;
        while let Some(&id) = seen.get(next) {
            next += 1;
            if next > 1 && self.is_subtype(b, id.into()) {
                common.push(id.into());
                continue;
            }
            let class = self.vm.class(id);
            for &above in class.superclass.iter().chain(&class.interfaces) {
                if !seen.contains(&above) {
                    seen.push(above);
                }
            }
        }
    }

    fn array_of(&self, component: Supertype) -> Supertype {
        let known = self.vm.runtime().classes;
        if component == known.object.into() {
            known.object_array.into()
        } else {
            Supertype { dimensions: component.dimensions + 1, ..component }
        }
    }
}
