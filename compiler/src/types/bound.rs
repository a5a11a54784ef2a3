//! What is known of the class of an object.

use seaway_vm::{ClassId, Vm};

use super::lattice::Supertypes;
use super::{Lattice, Supertype};

/// The objects that are instances of a class and of some interfaces, and perhaps null.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bound {
    /// The lowest class that they are known to have. It is an interface only if that is all there is to say.
    pub class: ClassId,
    /// What else they are instances of. It is empty if the bound is exact.
    pub interfaces: Interfaces,
    /// Instances of subclasses are outside it.
    pub exact: bool,
    pub nullable: bool,
}

/// Names a set of supertypes in the compilation's [`Lattice`].
///
/// Besides interfaces it can hold arrays of them, and an array class that the VM has not named: all that `Left[]`
/// and `Right[]` share may be `Base[]`, which no bytecode mentions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Interfaces(pub(super) u32);

impl Interfaces {
    pub const NONE: Interfaces = Interfaces(0);
    /// No object is an instance of them all.
    const ALL: Interfaces = Interfaces(u32::MAX);
}

impl Bound {
    /// Null and every instance of a class.
    pub fn of(vm: &dyn Vm, class: ClassId) -> Bound {
        Bound { class, interfaces: Interfaces::NONE, exact: vm.class(class).is_final, nullable: true }
    }

    pub fn exactly(class: ClassId) -> Bound {
        Bound { class, interfaces: Interfaces::NONE, exact: true, nullable: false }
    }

    pub fn any(vm: &dyn Vm) -> Bound {
        Bound {
            class: vm.runtime().classes.object,
            interfaces: Interfaces::NONE,
            exact: false,
            nullable: true,
        }
    }

    /// The bound with no values, which implies every other. Only a node in dead code has it.
    pub fn nothing(vm: &dyn Vm) -> Bound {
        Bound { interfaces: Interfaces::ALL, nullable: false, ..Bound::any(vm) }
    }

    /// What the JVM's verifier proves of a value declared with this class. It does not enforce interfaces.
    pub fn declared(vm: &dyn Vm, class: Option<ClassId>) -> Bound {
        let Some(class) = class else { return Bound::any(vm) };
        let innermost = std::iter::successors(Some(class), |&class| vm.class(class).component?.class).last();
        match innermost.filter(|&innermost| vm.class(innermost).is_interface) {
            None => Bound::of(vm, class),
            Some(interface) if interface == class => Bound::any(vm),
            Some(_) => Bound::of(vm, vm.runtime().classes.object_array),
        }
    }

    /// Null and the objects that are instances of all of these.
    pub fn of_all(lattice: &Lattice, supertypes: impl IntoIterator<Item = Supertype>) -> Bound {
        let vm = lattice.vm;
        let mut rest = lattice.lowest(supertypes);
        let is_class = |it: &Supertype| it.dimensions == 0 && !vm.class(it.class).is_interface;
        let named = match rest[..] {
            [Supertype { dimensions: 0, .. }] => Some(0),
            _ => rest.iter().position(is_class),
        };
        let class = match named {
            Some(at) => rest.remove(at).class,
            None if rest.iter().any(|it| it.dimensions > 0) => vm.runtime().classes.object_array,
            None => vm.runtime().classes.object,
        };
        Bound { interfaces: lattice.intern(rest), ..Bound::of(vm, class) }
    }

    pub fn is_nothing(self) -> bool {
        self.interfaces == Interfaces::ALL
    }

    pub fn non_null(self) -> Bound {
        Bound { nullable: false, ..self }
    }

    /// Its class and then its interfaces.
    pub fn supertypes(self, lattice: &Lattice) -> Supertypes {
        let mut all = Supertypes::new();
        all.push(self.class.into());
        if self.interfaces != Interfaces::NONE && !self.is_nothing() {
            lattice.append(self.interfaces, &mut all);
        }
        all
    }

    /// Whether every object within it is an instance of a class or interface.
    pub fn is_subtype_of(self, lattice: &Lattice, class: ClassId) -> bool {
        lattice.is_subclass(self.class, class)
            || (self.interfaces != Interfaces::NONE && self.has_supertype(lattice, class.into()))
    }

    fn has_supertype(self, lattice: &Lattice, wanted: Supertype) -> bool {
        self.is_nothing() || self.supertypes(lattice).iter().any(|&own| lattice.is_subtype(own, wanted))
    }

    /// Whether every object within it is within `other`, null aside.
    pub fn class_implies(self, lattice: &Lattice, other: Bound) -> bool {
        if self.is_nothing() || other.is_nothing() {
            self.is_nothing()
        } else if other.exact {
            self.exact && self.class == other.class
        } else if other.interfaces == Interfaces::NONE {
            self.is_subtype_of(lattice, other.class)
        } else {
            other.supertypes(lattice).iter().all(|&wanted| self.has_supertype(lattice, wanted))
        }
    }

    /// Whether no object is within both, null aside.
    pub fn class_excludes(self, lattice: &Lattice, other: Bound) -> bool {
        match (self.exact, other.exact) {
            _ if self.is_nothing() || other.is_nothing() => true,
            (true, _) => !self.class_implies(lattice, other),
            (_, true) => !other.class_implies(lattice, self),
            (false, false) => {
                let others = other.supertypes(lattice);
                let excludes =
                    |&own: &Supertype| others.iter().any(|&it| !lattice.may_share_a_subtype(own, it));
                self.supertypes(lattice).iter().any(excludes)
            }
        }
    }

    /// What is known of the elements of an array of references.
    pub fn component(self, lattice: &Lattice) -> Bound {
        if self.interfaces == Interfaces::NONE {
            let class = lattice.vm.class(self.class).component.and_then(|component| component.class);
            return class.map_or(Bound::any(lattice.vm), |class| Bound::of(lattice.vm, class));
        }
        Bound::of_all(lattice, self.supertypes(lattice).into_iter().filter_map(|it| lattice.component(it)))
    }

    pub(super) fn union(self, lattice: &Lattice, other: Bound) -> Bound {
        let class = if other.class_implies(lattice, self) {
            self
        } else if self.class_implies(lattice, other) {
            other
        } else {
            let (mut shared, others) = (Supertypes::new(), other.supertypes(lattice));
            for own in self.supertypes(lattice) {
                others.iter().for_each(|&it| lattice.add_common_supertypes(own, it, &mut shared));
            }
            Bound::of_all(lattice, shared)
        };
        Bound { nullable: self.nullable || other.nullable, ..class }
    }

    /// `None` if no object is within both.
    pub(super) fn intersect(self, lattice: &Lattice, other: Bound) -> Option<Bound> {
        let class = if self.class_implies(lattice, other) {
            self
        } else if other.class_implies(lattice, self) {
            other
        } else if self.class_excludes(lattice, other) {
            return None;
        } else {
            Bound::of_all(lattice, self.supertypes(lattice).into_iter().chain(other.supertypes(lattice)))
        };
        Some(Bound { nullable: self.nullable && other.nullable, ..class })
    }
}
