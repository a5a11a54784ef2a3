//! The type of a node, from the types of its inputs.

use std::cmp::Ordering;

use seaway_vm::runtime::Routine;
use seaway_vm::{Kind, Vm};

use super::{classes, evaluate, ranges};
use crate::ir::{Binary, Bound, Graph, Lattice, NodeId, Op, Range, RefType, Slice, Test, Type, Unary};

/// `None` for a phi, and for a node whose type was given when it was made.
pub(crate) fn infer(
    graph: &Graph,
    op: Op,
    inputs: &[NodeId],
    type_of: impl Fn(NodeId) -> Type,
) -> Option<Type> {
    let (vm, lattice) = (graph.vm, &graph.lattice);
    Some(match (op, inputs) {
        (Op::Unary(op), &[value]) => unary(vm, op, type_of(value)),
        (Op::Binary(op), &[a, b]) => binary(vm, op, type_of(a), type_of(b)),
        (Op::Quotient | Op::Remainder, &[_, a, b]) => match (type_of(a), type_of(b).range()?) {
            (Type::Integer(width, a), b) if op == Op::Quotient => {
                Type::Integer(width, ranges::quotient(width, a, b))
            }
            (Type::Integer(width, a), b) => Type::Integer(width, ranges::remainder(a, b)),
            _ => return None,
        },
        (Op::Math(Routine::FloatRemainder), _) => Type::Float(None),
        (Op::Math(_), _) => Type::Double(None),
        (Op::FusedMultiplyAdd, &[a, ..]) => Type::of_kind(vm, type_of(a).kind()),
        (Op::Select, &[condition, a, b]) => match type_of(condition).range()?.constant() {
            Some(truth) => type_of(if truth == 0 { b } else { a }),
            None => type_of(a).union(lattice, type_of(b)),
        },
        (Op::Overflows(op), &[a, b]) => {
            let (Type::Integer(width, a), b) = (type_of(a), type_of(b).range()?) else { return None };
            truth((!ranges::may_overflow(op, width, a, b)).then_some(false))
        }
        (Op::ClassTest(test), &[first, ..]) => {
            truth(classes::test(lattice, test, type_of(first), type_of(*inputs.last()?)))
        }
        (Op::ClassOf(mirror_class), &[object]) => {
            let exact = type_of(object).bound().filter(|bound| bound.exact);
            Type::Ref(RefType::Within(Bound::exactly(mirror_class), exact.and_then(|it| vm.mirror(it.class))))
        }
        (Op::Compare(test), &[a, b]) => truth(compare(lattice, test, type_of(a), type_of(b))),
        (Op::Order(unordered), &[a, b]) => order(lattice, unordered, type_of(a), type_of(b)),
        (Op::InstanceOf(bound), &[object]) => truth(type_of(object).reference()?.is_within(lattice, bound)),
        (Op::CanStore, &[_, value]) => truth((type_of(value) == Type::Ref(RefType::Null)).then_some(true)),
        (Op::Cast(bound), &[_, object]) => type_of(object).intersect(lattice, bound.into())?,
        (Op::Load(slice), &[_, _, base, ..]) => loaded(graph, slice, type_of(base)),
        (Op::ArrayLength, &[array]) => match type_of(array).reference()? {
            RefType::Within(_, Some(array)) => vm.object(array).array_length,
            _ => None,
        }
        .map_or(Type::int(0, i32::MAX.into()), |length| Type::int(length.into(), length.into())),
        _ => return None,
    })
}

fn truth(known: Option<bool>) -> Type {
    known.map_or(Type::BOOLEAN, |truth| Type::int(truth.into(), truth.into()))
}

fn unary(vm: &dyn Vm, op: Unary, value: Type) -> Type {
    if let Some(constant) = value.constant().and_then(|value| evaluate::unary(op, value)) {
        return Type::of_constant(vm, constant);
    }
    match (op, value) {
        (Unary::Neg, Type::Integer(width, range)) => Type::Integer(width, ranges::negation(width, range)),
        (Unary::Abs, Type::Integer(width, range)) => Type::Integer(width, ranges::magnitude(width, range)),
        (Unary::LeadingZeros | Unary::TrailingZeros | Unary::BitCount, Type::Integer(width, _)) => {
            Type::int(0, width.bits().into())
        }
        (Unary::Convert(kind), Type::Integer(_, range)) => match Type::of_kind(vm, kind) {
            Type::Integer(width, whole) if range.is_within(whole) => Type::Integer(width, range),
            whole => whole,
        },
        (Unary::Convert(kind) | Unary::Reinterpret(kind), _) => Type::of_kind(vm, kind),
        (Unary::FloatToHalf, _) => Type::of_kind(vm, Kind::Short),
        (Unary::HalfToFloat, _) => Type::of_kind(vm, Kind::Float),
        _ => Type::of_kind(vm, value.kind()),
    }
}

fn binary(vm: &dyn Vm, op: Binary, a: Type, b: Type) -> Type {
    if let Some(constant) = a.constant().zip(b.constant()).and_then(|(a, b)| evaluate::binary(op, a, b)) {
        return Type::of_constant(vm, constant);
    }
    match (a, b) {
        (Type::Integer(width, a), Type::Integer(_, b)) => {
            Type::Integer(width, ranges::binary(op, width, a, b))
        }
        _ => Type::of_kind(vm, a.kind()),
    }
}

fn compare(lattice: &Lattice, test: Test, a: Type, b: Type) -> Option<bool> {
    match (a, b) {
        (Type::Integer(_, a), Type::Integer(_, b)) => ranges::compare(test, a, b),
        (Type::Ref(RefType::Within(a_bound, _)), Type::Ref(RefType::Within(b_bound, _))) => {
            let both_may_be_null = a_bound.nullable && b_bound.nullable;
            match a.constant().zip(b.constant()) {
                Some((a, b)) => Some(a == b),
                None => (!both_may_be_null && a_bound.class_excludes(lattice, b_bound)).then_some(false),
            }
        }
        (Type::Ref(_), Type::Ref(_)) if a == b => Some(true),
        (Type::Ref(_), Type::Ref(_)) => (!a.may_be_null() || !b.may_be_null()).then_some(false),
        _ => Some(matches!(
            (evaluate::order(a.constant()?, b.constant()?)?, test),
            (Some(Ordering::Less), Test::Less | Test::LessOrEqual)
                | (Some(Ordering::Equal), Test::Equal | Test::LessOrEqual)
        )),
    }
}

fn order(lattice: &Lattice, unordered: i8, a: Type, b: Type) -> Type {
    let outcomes = [
        (-1, compare(lattice, Test::Less, a, b)),
        (0, compare(lattice, Test::Equal, a, b)),
        (1, compare(lattice, Test::Less, b, a)),
    ];
    let possible = outcomes
        .into_iter()
        .filter(|outcome| outcome.1 != Some(false))
        .map(|(value, _)| Range::new(value, value));
    let range = possible.reduce(Range::union).unwrap_or(Range::new(unordered.into(), unordered.into()));
    Type::int(range.low, range.high)
}

/// The type of what is loaded from a slice of an object.
pub(crate) fn loaded(graph: &Graph, slice: Slice, base: Type) -> Type {
    let (vm, slice) = (graph.vm, &graph.slices[slice]);
    let array = if slice.is_elements() { base.bound() } else { None };
    match (slice.declared.kind, array) {
        (Kind::Reference, Some(array)) if array.is_nothing() => Type::Ref(RefType::Null),
        // Every store to the array was checked, so even an interface can be trusted here.
        (Kind::Reference, Some(array)) => array.component(&graph.lattice).into(),
        (Kind::Byte, Some(array))
            if array.is_subtype_of(&graph.lattice, vm.runtime().classes.boolean_array) =>
        {
            Type::BOOLEAN
        }
        _ => Type::declared(vm, slice.declared),
    }
}
