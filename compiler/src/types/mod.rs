//! The lattice of what is known about a value.
//!
//! A type stands for a set of values, and holds wherever its node can be scheduled. A fact that holds only below a
//! test is the type of a `Cast` that depends on the test. `intersect` is exact, so a type never forgets what it has
//! been told, and `union` is the least type that holds both.

mod bound;
mod lattice;

pub use bound::{Bound, Interfaces};
pub use lattice::{Lattice, Supertype};
use seaway_vm::code::ValueKind;
use seaway_vm::{Constant, JavaType, Kind, ObjectId, Vm};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    /// Not a value: control, memory or a frame state.
    Void,
    Integer(Width, Range),
    /// A float, with its bits if it is constant.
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
    /// An object within a bound. If it can be only one object, or null, that object is given too.
    Within(Bound, Option<ObjectId>),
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
    pub fn is_within(self, lattice: &Lattice, other: Bound) -> Option<bool> {
        let Some(bound) = self.bound() else { return Some(other.nullable) };
        if (!bound.nullable || other.nullable) && bound.class_implies(lattice, other) {
            Some(true)
        } else if !(bound.nullable && other.nullable) && bound.class_excludes(lattice, other) {
            Some(false)
        } else {
            None
        }
    }

    /// Whether every value of this type is one of another.
    fn implies(self, lattice: &Lattice, other: RefType) -> bool {
        match (self, other) {
            (RefType::Null, _) => other.may_be_null(),
            (RefType::Within(bound, _), _) if bound.is_nothing() => true,
            (RefType::Within(..), RefType::Null) => false,
            (RefType::Within(a, a_object), RefType::Within(b, b_object)) => {
                (b.nullable || !a.nullable)
                    && (b_object.is_none() || a_object == b_object)
                    && a.class_implies(lattice, b)
            }
        }
    }

    fn union(self, lattice: &Lattice, other: RefType) -> RefType {
        match (self, other) {
            _ if other.implies(lattice, self) => self,
            _ if self.implies(lattice, other) => other,
            (RefType::Within(a, a_object), RefType::Within(b, b_object)) => {
                RefType::Within(a.union(lattice, b), if a_object == b_object { a_object } else { None })
            }
            (RefType::Within(bound, object), _) | (_, RefType::Within(bound, object)) => {
                RefType::Within(Bound { nullable: true, ..bound }, object)
            }
            (RefType::Null, RefType::Null) => RefType::Null,
        }
    }

    fn intersect(self, lattice: &Lattice, other: RefType) -> RefType {
        match (self, other) {
            _ if self.implies(lattice, other) => return self,
            _ if other.implies(lattice, self) => return other,
            (RefType::Within(a, a_object), RefType::Within(b, b_object))
                if a_object.zip(b_object).is_none_or(|(a, b)| a == b) =>
            {
                if let Some(both) = a.intersect(lattice, b) {
                    return RefType::Within(both, a_object.or(b_object));
                }
            }
            _ => {}
        }
        if self.may_be_null() && other.may_be_null() {
            RefType::Null
        } else {
            RefType::Within(Bound::nothing(lattice.vm), None)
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
                if bound.nullable {
                    None
                } else {
                    object.map(Constant::Object)
                }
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

    /// Whether every value of this type is one of another.
    pub fn implies(self, lattice: &Lattice, other: Type) -> bool {
        match (self, other) {
            _ if self == other => true,
            (Type::Integer(a_width, a), Type::Integer(b_width, b)) => a_width == b_width && a.is_within(b),
            (Type::Float(_), Type::Float(None)) | (Type::Double(_), Type::Double(None)) => true,
            (Type::Ref(a), Type::Ref(b)) | (Type::Narrow(a), Type::Narrow(b)) => a.implies(lattice, b),
            _ => false,
        }
    }

    /// The least type that holds the values of both, which are of one kind.
    pub fn union(self, lattice: &Lattice, other: Type) -> Type {
        match (self, other) {
            _ if self == other => self,
            (Type::Integer(width, a), Type::Integer(_, b)) => Type::Integer(width, a.union(b)),
            (Type::Float(_), _) => Type::Float(None),
            (Type::Double(_), _) => Type::Double(None),
            (Type::Ref(a), Type::Ref(b)) => Type::Ref(a.union(lattice, b)),
            (Type::Narrow(a), Type::Narrow(b)) => Type::Narrow(a.union(lattice, b)),
            _ => self,
        }
    }

    /// The type of the values that are in both. It is `None` for numbers that share no value, and
    /// [`Bound::nothing`] for such references. Either means that the code is dead.
    pub fn intersect(self, lattice: &Lattice, other: Type) -> Option<Type> {
        match (self, other) {
            _ if self == other => Some(self),
            (Type::Integer(width, a), Type::Integer(_, b)) => Some(Type::Integer(width, a.intersect(b)?)),
            (Type::Ref(a), Type::Ref(b)) => Some(Type::Ref(a.intersect(lattice, b))),
            (Type::Narrow(a), Type::Narrow(b)) => Some(Type::Narrow(a.intersect(lattice, b))),
            _ if self.implies(lattice, other) => Some(self),
            _ => other.implies(lattice, self).then_some(other),
        }
    }

    /// This type with what another adds to it. In dead code, where they contradict each other, it stays as it is.
    pub(crate) fn narrowed_by(self, lattice: &Lattice, other: Type) -> Type {
        self.intersect(lattice, other).unwrap_or(self)
    }
}
