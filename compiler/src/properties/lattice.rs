//! A type stands for a set of values, and `union` and `intersect` are judged by those sets.

use fastrand::Rng;
use seaway_vm::{ClassId, Constant, ObjectId, Vm};

use super::hierarchy::Hierarchy;
use super::{member, range};
use crate::ir::{Bound, RefType, Type, Width};

pub(super) fn holds(vm: &dyn Vm, ty: Type, value: Constant) -> bool {
    match (ty, value) {
        (Type::Integer(Width::Int, range), Constant::Int(value)) => range.contains(value.into()),
        (Type::Integer(Width::Long, range), Constant::Long(value)) => range.contains(value),
        (Type::Float(only), Constant::Float(bits)) => only.is_none_or(|only| only == bits),
        (Type::Double(only), Constant::Double(bits)) => only.is_none_or(|only| only == bits),
        (Type::Ref(RefType::Null), Constant::Null) => true,
        (Type::Ref(RefType::Within(bound, _)), Constant::Null) => bound.nullable,
        (Type::Ref(RefType::Within(bound, only)), Constant::Object(object)) => {
            let class = vm.object(object).class;
            only.is_none_or(|only| only == object)
                && if bound.exact { class == bound.class } else { vm.is_subtype(class, bound.class) }
        }
        _ => false,
    }
}

/// Types of one kind, and values that tell them apart.
struct Family {
    types: Vec<Type>,
    values: Vec<Constant>,
}

impl Family {
    fn integers(width: Width) -> Family {
        let rng = &mut Rng::with_seed(width.bits().into());
        let ranges: Vec<_> = (0..60).map(|_| range(rng, width)).collect();
        let values = ranges.iter().flat_map(|&it| [it.low, it.high, member(rng, width, it)]);
        Family {
            values: values.map(|value| width.constant(value)).collect(),
            types: ranges.into_iter().map(|range| Type::Integer(width, range)).collect(),
        }
    }

    fn floats() -> Family {
        let bits = [0.0, -0.0, 1.0, f32::NAN].map(f32::to_bits);
        let types = bits.into_iter().map(Some).chain([None]).map(Type::Float).collect();
        Family { types, values: bits.map(Constant::Float).into() }
    }

    fn doubles() -> Family {
        let bits = [0.0, -0.0, 1.0, f64::NAN].map(f64::to_bits);
        let types = bits.into_iter().map(Some).chain([None]).map(Type::Double).collect();
        Family { types, values: bits.map(Constant::Double).into() }
    }

    fn references(vm: &Hierarchy) -> Family {
        let objects = (0..vm.objects.len() as u32).map(ObjectId);
        let values: Vec<_> = objects.map(Constant::Object).chain([Constant::Null]).collect();
        let mut types: Vec<Type> = bounds(vm).into_iter().map(Type::from).collect();
        for &value in &values {
            let only = Type::of_constant(vm, value);
            types.extend([only, only.union(vm, Type::Ref(RefType::Null))]);
        }
        Family { types, values }
    }

    fn all(vm: &Hierarchy) -> [Family; 5] {
        let [ints, longs] = [Width::Int, Width::Long].map(Family::integers);
        [ints, longs, Family::floats(), Family::doubles(), Family::references(vm)]
    }

    fn pairs(&self) -> impl Iterator<Item = (Type, Type)> {
        self.types.iter().flat_map(|&a| self.types.iter().map(move |&b| (a, b)))
    }
}

fn bounds(vm: &Hierarchy) -> Vec<Bound> {
    let classes = (0..vm.classes.len() as u32).map(ClassId);
    let exact = classes.clone().filter(|&class| !vm.class(class).is_interface).map(Bound::exactly);
    let all = classes.map(|class| Bound::of(vm, class)).chain(exact);
    all.flat_map(|bound| [false, true].map(|nullable| Bound { nullable, ..bound })).collect()
}

#[test]
fn a_union_holds_the_values_of_both_and_an_intersection_those_in_both() {
    let vm = &Hierarchy::new();
    for family in Family::all(vm) {
        for (a, b) in family.pairs() {
            let (union, intersection) = (a.union(vm, b), a.intersect(vm, b));
            for &value in &family.values {
                let (in_a, in_b) = (holds(vm, a, value), holds(vm, b, value));
                assert!(!(in_a || in_b) || holds(vm, union, value), "{a:?} | {b:?} loses {value:?}");
                assert!(!(in_a && in_b) || holds(vm, intersection, value), "{a:?} & {b:?} loses {value:?}");
            }
        }
    }
}

#[test]
fn a_union_gains_nothing_from_what_it_already_holds() {
    let vm = &Hierarchy::new();
    for family in Family::all(vm) {
        for (a, b) in family.pairs() {
            let union = a.union(vm, b);
            assert_eq!([union.union(vm, a), union.union(vm, b)], [union; 2], "{a:?} | {b:?}");
            assert_eq!([a.union(vm, a), a.intersect(vm, a)], [a; 2]);
        }
    }
}

/// Among references they cannot, since two classes may share several interfaces.
#[test]
fn unions_of_numbers_commute_associate_and_absorb() {
    let vm = &Hierarchy::new();
    for family in Family::all(vm).iter().filter(|family| family.types[0].reference().is_none()) {
        for (a, b) in family.pairs() {
            assert_eq!(a.union(vm, b), b.union(vm, a));
            assert_eq!(a.intersect(vm, a.union(vm, b)), a);
            for &c in &family.types {
                assert_eq!(a.union(vm, b).union(vm, c), a.union(vm, b.union(vm, c)));
            }
        }
    }
}

#[test]
fn an_intersection_of_ranges_that_meet_is_exact() {
    let vm = &Hierarchy::new();
    for family in [Width::Int, Width::Long].map(Family::integers) {
        for (a, b) in family.pairs() {
            let in_both = |&value: &Constant| holds(vm, a, value) && holds(vm, b, value);
            if family.values.iter().any(in_both) {
                assert!(family.values.iter().all(|it| holds(vm, a.intersect(vm, b), *it) == in_both(it)));
            }
        }
    }
}

#[test]
fn a_constant_type_holds_no_other_value() {
    let vm = &Hierarchy::new();
    for Family { types, values } in Family::all(vm) {
        for &value in &values {
            assert_eq!(Type::of_constant(vm, value).constant(), Some(value));
            for ty in types.iter().filter(|&&ty| holds(vm, ty, value)) {
                assert!(ty.constant().is_none_or(|only| only == value), "{ty:?} holds {value:?}");
            }
        }
    }
}

#[test]
fn a_decided_type_test_is_right_for_every_value() {
    let vm = &Hierarchy::new();
    let Family { types, values } = Family::references(vm);
    let mut verdicts = [0; 2];
    for (ty, bound) in bounds(vm).into_iter().flat_map(|bound| types.iter().map(move |&ty| (ty, bound))) {
        let Some(verdict) = ty.reference().unwrap().is_within(vm, bound) else { continue };
        verdicts[usize::from(verdict)] += 1;
        for &value in values.iter().filter(|&&value| holds(vm, ty, value)) {
            assert_eq!(holds(vm, bound.into(), value), verdict, "{value:?} of {ty:?} within {bound:?}");
        }
    }
    assert!(verdicts.iter().all(|&count| count > 1000), "{verdicts:?}");
}
