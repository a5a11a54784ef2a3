//! The lattice of what is known about a value.
//!
//! A node's type holds wherever the node can be scheduled. A fact that holds only below a test is the type of a
//! `Cast` that depends on the test. Interfaces make `union` and `intersect` approximate: each may forget, and
//! neither ever invents.

use seaway_vm::code::ValueKind;
use seaway_vm::{ClassId, Constant, JavaType, Kind, ObjectId, Vm};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    /// Not a value: control, memory or a frame state.
    Void,
    Integer(Width, Range),
    /// With its bits, if it is constant.
    Float(Option<u32>),
    Double(Option<u64>),
    Ref(RefType),
    /// A compressed reference.
    Narrow(RefType),
    /// An address outside the heap.
    Word,
    Vector,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    Int,
    Long,
}

/// The integers from `low` to `high`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub low: i64,
    pub high: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RefType {
    Null,
    /// With the object, if it is either that one or null.
    Within(Bound, Option<ObjectId>),
}

/// The instances of a class, and perhaps null.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bound {
    pub class: ClassId,
    /// Instances of subclasses are outside it.
    pub exact: bool,
    pub nullable: bool,
}

impl Width {
    pub fn bits(self) -> u32 {
        match self {
            Width::Int => 32,
            Width::Long => 64,
        }
    }

    pub fn range(self) -> Range {
        match self {
            Width::Int => Range::new(i32::MIN.into(), i32::MAX.into()),
            Width::Long => Range::new(i64::MIN, i64::MAX),
        }
    }

    /// The constant with these low bits.
    pub fn constant(self, value: i64) -> Constant {
        match self {
            Width::Int => Constant::Int(value as i32),
            Width::Long => Constant::Long(value),
        }
    }
}

impl Range {
    pub const fn new(low: i64, high: i64) -> Range {
        Range { low, high }
    }

    /// The values of an integer kind.
    pub fn of(kind: Kind) -> Range {
        match kind {
            Kind::Boolean => Range::new(0, 1),
            Kind::Byte => Range::new(i8::MIN.into(), i8::MAX.into()),
            Kind::Char => Range::new(0, u16::MAX.into()),
            Kind::Short => Range::new(i16::MIN.into(), i16::MAX.into()),
            Kind::Long => Width::Long.range(),
            _ => Width::Int.range(),
        }
    }

    pub fn contains(self, value: i64) -> bool {
        self.low <= value && value <= self.high
    }

    pub fn is_within(self, other: Range) -> bool {
        other.low <= self.low && self.high <= other.high
    }

    pub fn constant(self) -> Option<i64> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn union(self, other: Range) -> Range {
        Range::new(self.low.min(other.low), self.high.max(other.high))
    }

    pub fn intersect(self, other: Range) -> Option<Range> {
        Some(Range::new(self.low.max(other.low), self.high.min(other.high)))
            .filter(|range| range.low <= range.high)
    }
}

impl Bound {
    /// Null and every instance of a class.
    pub fn of(vm: &dyn Vm, class: ClassId) -> Bound {
        Bound { class, exact: vm.class(class).is_final, nullable: true }
    }

    pub fn exactly(class: ClassId) -> Bound {
        Bound { class, exact: true, nullable: false }
    }

    pub fn any(vm: &dyn Vm) -> Bound {
        Bound { class: vm.runtime().classes.object, exact: false, nullable: true }
    }

    /// What the verifier proves of a value declared with this class. It does not enforce interfaces.
    pub fn declared(vm: &dyn Vm, class: Option<ClassId>) -> Bound {
        let Some(class) = class else { return Bound::any(vm) };
        let innermost = std::iter::successors(Some(class), |&class| vm.class(class).component?.class).last();
        match innermost.filter(|&innermost| vm.class(innermost).is_interface) {
            None => Bound::of(vm, class),
            Some(interface) if interface == class => Bound::any(vm),
            Some(_) => Bound::of(vm, vm.runtime().classes.object_array),
        }
    }

    pub fn non_null(self) -> Bound {
        Bound { nullable: false, ..self }
    }

    /// Whether every object within it is within `other`, null aside.
    pub fn class_implies(self, vm: &dyn Vm, other: Bound) -> bool {
        if other.exact {
            self.exact && self.class == other.class
        } else {
            vm.is_subtype(self.class, other.class)
        }
    }

    /// Whether no object is within both, null aside.
    pub fn class_excludes(self, vm: &dyn Vm, other: Bound) -> bool {
        match (self.exact, other.exact) {
            (true, true) => self.class != other.class,
            (true, false) => !vm.is_subtype(self.class, other.class),
            (false, true) => !vm.is_subtype(other.class, self.class),
            (false, false) => !may_share_a_subtype(vm, self.class, other.class),
        }
    }

    pub fn union(self, vm: &dyn Vm, other: Bound) -> Bound {
        let exact = self.exact && other.exact && self.class == other.class;
        Bound {
            class: common_supertype(vm, self.class, other.class),
            exact,
            nullable: self.nullable || other.nullable,
        }
    }

    /// Where neither class implies the other, a class is worth more than an interface, and then `other` wins.
    pub fn intersect(self, vm: &dyn Vm, other: Bound) -> Bound {
        let is_better_class = || self.exact && vm.class(other.class).is_interface;
        let class = if self.class_implies(vm, other) || is_better_class() { self } else { other };
        Bound { nullable: self.nullable && other.nullable, ..class }
    }
}

fn may_share_a_subtype(vm: &dyn Vm, a: ClassId, b: ClassId) -> bool {
    if vm.is_subtype(a, b) || vm.is_subtype(b, a) {
        return true;
    }
    let (a, b) = (vm.class(a), vm.class(b));
    match (a.component, b.component) {
        (Some(a), Some(b)) => a.class.zip(b.class).is_some_and(|(a, b)| may_share_a_subtype(vm, a, b)),
        (None, None) => (a.is_interface && !b.is_final) || (b.is_interface && !a.is_final),
        _ => false,
    }
}

fn common_supertype(vm: &dyn Vm, a: ClassId, b: ClassId) -> ClassId {
    if vm.is_subtype(a, b) {
        return b;
    }
    let known = vm.runtime().classes;
    let holds_references =
        |class| vm.class(class).component.is_some_and(|component| component.class.is_some());
    if holds_references(a) && holds_references(b) && !vm.is_subtype(b, a) {
        return known.object_array;
    }
    vm.superclasses(a).find(|&class| vm.is_subtype(b, class)).unwrap_or(known.object)
}

impl RefType {
    pub fn bound(self) -> Option<Bound> {
        match self {
            RefType::Null => None,
            RefType::Within(bound, _) => Some(bound),
        }
    }

    pub fn may_be_null(self) -> bool {
        self.bound().is_none_or(|bound| bound.nullable)
    }

    /// Whether a value of this type is within the bound, if that is certain.
    pub fn is_within(self, vm: &dyn Vm, other: Bound) -> Option<bool> {
        let Some(bound) = self.bound() else { return Some(other.nullable) };
        if (!bound.nullable || other.nullable) && bound.class_implies(vm, other) {
            Some(true)
        } else if !(bound.nullable && other.nullable) && bound.class_excludes(vm, other) {
            Some(false)
        } else {
            None
        }
    }

    pub fn union(self, vm: &dyn Vm, other: RefType) -> RefType {
        match (self, other) {
            (RefType::Null, RefType::Null) => RefType::Null,
            (RefType::Null, RefType::Within(bound, object))
            | (RefType::Within(bound, object), RefType::Null) => {
                RefType::Within(Bound { nullable: true, ..bound }, object)
            }
            (RefType::Within(a, a_object), RefType::Within(b, b_object)) => {
                RefType::Within(a.union(vm, b), a_object.filter(|_| a_object == b_object))
            }
        }
    }
}

impl From<Bound> for Type {
    fn from(bound: Bound) -> Type {
        Type::Ref(RefType::Within(bound, None))
    }
}

impl Type {
    pub const BOOLEAN: Type = Type::int(0, 1);

    pub const fn int(low: i64, high: i64) -> Type {
        Type::Integer(Width::Int, Range::new(low, high))
    }

    /// Every value of a kind.
    pub fn of_kind(vm: &dyn Vm, kind: Kind) -> Type {
        Type::declared(vm, JavaType { kind, class: None })
    }

    pub fn declared(vm: &dyn Vm, declared: JavaType) -> Type {
        match declared.kind {
            Kind::Void => Type::Void,
            Kind::Float => Type::Float(None),
            Kind::Double => Type::Double(None),
            Kind::Reference => Bound::declared(vm, declared.class).into(),
            Kind::Long => Type::Integer(Width::Long, Width::Long.range()),
            small => Type::Integer(Width::Int, Range::of(small)),
        }
    }

    pub fn of_constant(vm: &dyn Vm, constant: Constant) -> Type {
        match constant {
            Constant::Int(value) => Type::int(value.into(), value.into()),
            Constant::Long(value) => Type::Integer(Width::Long, Range::new(value, value)),
            Constant::Float(bits) => Type::Float(Some(bits)),
            Constant::Double(bits) => Type::Double(Some(bits)),
            Constant::Null => Type::Ref(RefType::Null),
            Constant::Object(object) => {
                Type::Ref(RefType::Within(Bound::exactly(vm.object(object).class), Some(object)))
            }
        }
    }

    /// The value, if the type has only one.
    #[inline]
    pub fn constant(self) -> Option<Constant> {
        match self {
            Type::Integer(width, range) => range.constant().map(|value| width.constant(value)),
            Type::Float(bits) => bits.map(Constant::Float),
            Type::Double(bits) => bits.map(Constant::Double),
            Type::Ref(RefType::Null) => Some(Constant::Null),
            Type::Ref(RefType::Within(bound, object)) => {
                object.filter(|_| !bound.nullable).map(Constant::Object)
            }
            Type::Void | Type::Narrow(_) | Type::Word | Type::Vector => None,
        }
    }

    /// How a value is held, or `None` if this is no value. A word counts as a long, and a vector as a double.
    pub fn value_kind(self) -> Option<ValueKind> {
        Some(match self {
            Type::Void => return None,
            Type::Integer(Width::Int, _) => ValueKind::Int,
            Type::Integer(Width::Long, _) | Type::Word => ValueKind::Long,
            Type::Float(_) => ValueKind::Float,
            Type::Double(_) | Type::Vector => ValueKind::Double,
            Type::Ref(_) => ValueKind::Oop,
            Type::Narrow(_) => ValueKind::NarrowOop,
        })
    }

    /// The kind on the operand stack.
    pub fn kind(self) -> Kind {
        match self {
            Type::Void => Kind::Void,
            Type::Integer(Width::Int, _) => Kind::Int,
            Type::Integer(Width::Long, _) | Type::Word => Kind::Long,
            Type::Float(_) => Kind::Float,
            Type::Double(_) | Type::Vector => Kind::Double,
            Type::Ref(_) | Type::Narrow(_) => Kind::Reference,
        }
    }

    pub fn range(self) -> Option<Range> {
        match self {
            Type::Integer(_, range) => Some(range),
            _ => None,
        }
    }

    pub fn reference(self) -> Option<RefType> {
        match self {
            Type::Ref(reference) | Type::Narrow(reference) => Some(reference),
            _ => None,
        }
    }

    /// The bound of a reference that is not known to be null.
    pub fn bound(self) -> Option<Bound> {
        self.reference()?.bound()
    }

    /// False only for a reference that is known not to be null.
    pub fn may_be_null(self) -> bool {
        self.reference().is_none_or(RefType::may_be_null)
    }

    /// A type that holds the values of both, which are of one kind.
    pub fn union(self, vm: &dyn Vm, other: Type) -> Type {
        match (self, other) {
            _ if self == other => self,
            (Type::Integer(width, a), Type::Integer(_, b)) => Type::Integer(width, a.union(b)),
            (Type::Float(_), _) => Type::Float(None),
            (Type::Double(_), _) => Type::Double(None),
            (Type::Ref(a), Type::Ref(b)) => Type::Ref(a.union(vm, b)),
            (Type::Narrow(a), Type::Narrow(b)) => Type::Narrow(a.union(vm, b)),
            _ => self,
        }
    }

    /// A type that holds the values that are in both. If there are none the code is dead, and any answer is right:
    /// it is `other`, so that no pass meets an empty type in control flow that has not been folded yet.
    pub fn intersect(self, vm: &dyn Vm, other: Type) -> Type {
        match (self, other) {
            _ if self == other => self,
            (Type::Integer(width, a), Type::Integer(_, b)) => {
                Type::Integer(width, a.intersect(b).unwrap_or(b))
            }
            (Type::Float(Some(_)), Type::Float(None)) | (Type::Double(Some(_)), Type::Double(None)) => self,
            (Type::Ref(RefType::Null), _) if other.may_be_null() => self,
            (Type::Ref(RefType::Within(a, a_object)), Type::Ref(RefType::Within(b, b_object))) => {
                let object = b_object.or(a_object.filter(|_| a.class_implies(vm, b)));
                Type::Ref(RefType::Within(a.intersect(vm, b), object))
            }
            _ => other,
        }
    }
}
