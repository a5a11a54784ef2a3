//! A type stands for a set of values, and `union` and `intersect` are judged by those sets.

use fastrand::Rng;
use seaway_vm::{ClassId, Constant, ObjectId, Vm};

use super::hierarchy::Hierarchy;
use super::{member, range};
use crate::ir::{Bound, Lattice, RefType, Supertype, Type, Width};

pub(super) fn holds(lattice: &Lattice, ty: Type, value: Constant) -> bool {
    let vm = lattice.vm;
    match (ty, value) {
        (Type::Integer(Width::Int, range), Constant::Int(value)) => range.contains(value.into()),
        (Type::Integer(Width::Long, range), Constant::Long(value)) => range.contains(value),
        (Type::Float(only), Constant::Float(bits)) => only.is_none_or(|only| only == bits),
        (Type::Double(only), Constant::Double(bits)) => only.is_none_or(|only| only == bits),
        (Type::Ref(RefType::Null), Constant::Null) => true,
        (Type::Ref(RefType::Within(bound, _)), Constant::Null) => bound.nullable,
        (Type::Ref(RefType::Within(bound, only)), Constant::Object(object)) => {
            let class = vm.object(object).class;
            let is_instance = |it: &Supertype| is_instance(vm, class, *it);
            !bound.is_nothing()
                && only.is_none_or(|only| only == object)
                && (!bound.exact || class == bound.class)
                && bound.supertypes(lattice).iter().all(is_instance)
        }
        _ => false,
    }
}

fn is_instance(vm: &dyn Vm, class: ClassId, of: Supertype) -> bool {
    let element = (0..of.dimensions).try_fold(class, |array, _| vm.class(array).component?.class);
    element.is_some_and(|element| vm.is_subtype(element, of.class))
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

    fn references(vm: &Hierarchy, lattice: &Lattice) -> Family {
        let objects = (0..vm.objects.len() as u32).map(ObjectId);
        let values: Vec<_> = objects.map(Constant::Object).chain([Constant::Null]).collect();
        let mut types: Vec<Type> = bounds(vm).into_iter().map(Type::from).collect();
        for &value in &values {
            let only = Type::of_constant(vm, value);
            types.extend([only, only.union(lattice, Type::Ref(RefType::Null))]);
        }
        // Unions and intersections are what bring in several supertypes, and arrays that have no class.
        let rng = &mut Rng::with_seed(1);
        for _ in 0..400 {
            let [a, b] = [(); 2].map(|()| types[rng.usize(..types.len())]);
            for ty in [a.union(lattice, b), a.intersect(lattice, b).unwrap()] {
                if !types.contains(&ty) {
                    types.push(ty);
                }
            }
        }
        Family { types, values }
    }

    fn all(vm: &Hierarchy, lattice: &Lattice) -> [Family; 5] {
        let [ints, longs] = [Width::Int, Width::Long].map(Family::integers);
        [ints, longs, Family::floats(), Family::doubles(), Family::references(vm, lattice)]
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
fn a_union_holds_the_values_of_both_and_an_intersection_just_those_in_both() {
    let vm = &Hierarchy::new();
    let lattice = &Lattice::new(vm);
    for family in Family::all(vm, lattice) {
        for (a, b) in family.pairs() {
            let (union, intersection) = (a.union(lattice, b), a.intersect(lattice, b));
            let implies = a.implies(lattice, b);
            for &value in &family.values {
                let (in_a, in_b) = (holds(lattice, a, value), holds(lattice, b, value));
                assert!(!(in_a || in_b) || holds(lattice, union, value), "{a:?} | {b:?} loses {value:?}");
                let in_both = intersection.is_some_and(|it| holds(lattice, it, value));
                assert_eq!(in_both, in_a && in_b, "{a:?} & {b:?} and {value:?}");
                assert!(!implies || !in_a || in_b, "{a:?} does not imply {b:?}");
            }
        }
    }
}

/// `None` is the type with no values. One type has two spellings if the VM has named an array class in only one.
#[test]
fn unions_and_intersections_obey_the_laws_of_a_lattice() {
    let vm = &Hierarchy::new();
    let lattice = &Lattice::new(vm);
    let union = |a: Option<Type>, b: Option<Type>| a.zip(b).map(|(a, b)| a.union(lattice, b)).or(a).or(b);
    let intersect = |a: Option<Type>, b: Option<Type>| a?.intersect(lattice, b?);
    let implies =
        |a: Option<Type>, b: Option<Type>| a.is_none_or(|a| b.is_some_and(|b| a.implies(lattice, b)));
    let same = |a, b| implies(a, b) && implies(b, a);
    let rng = &mut Rng::with_seed(2);
    for family in Family::all(vm, lattice) {
        for (a, b) in family.pairs().map(|(a, b)| (Some(a), Some(b))) {
            assert_eq!([union(a, a), intersect(a, a)], [a; 2]);
            assert!(same(union(a, b), union(b, a)) && same(intersect(a, b), intersect(b, a)), "{a:?}, {b:?}");
            assert_eq!([intersect(a, union(a, b)), union(a, intersect(a, b))], [a; 2], "{a:?}, {b:?}");
            for _ in 0..8 {
                let c = Some(family.types[rng.usize(..family.types.len())]);
                assert!(same(union(union(a, b), c), union(a, union(b, c))), "{a:?} | {b:?} | {c:?}");
                assert!(
                    same(intersect(intersect(a, b), c), intersect(a, intersect(b, c))),
                    "{a:?} & {b:?} & {c:?}"
                );
                assert_eq!(implies(union(a, b), c), implies(a, c) && implies(b, c), "{a:?} | {b:?} in {c:?}");
                assert_eq!(
                    implies(c, intersect(a, b)),
                    implies(c, a) && implies(c, b),
                    "{c:?} in {a:?} & {b:?}"
                );
            }
        }
    }
}

#[test]
fn an_element_is_of_the_component_type_of_its_array() {
    let vm = &Hierarchy::new();
    let lattice = &Lattice::new(vm);
    let Family { types, values } = Family::references(vm, lattice);
    let mut unnamed = 0;
    for bound in types.iter().filter_map(|ty| ty.bound()) {
        unnamed += bound.supertypes(lattice).iter().filter(|it| it.dimensions > 0).count();
        for &value in values.iter().filter(|&&value| holds(lattice, bound.into(), value)) {
            let Constant::Object(array) = value else { continue };
            let Some(component) = vm.class(vm.object(array).class).component.and_then(|it| it.class) else {
                continue;
            };
            assert!(Bound::of(vm, component).class_implies(lattice, bound.component(lattice)), "{bound:?}");
        }
    }
    assert!(unnamed > 0);
}

#[test]
fn a_constant_type_holds_no_other_value() {
    let vm = &Hierarchy::new();
    let lattice = &Lattice::new(vm);
    for Family { types, values } in Family::all(vm, lattice) {
        for &value in &values {
            assert_eq!(Type::of_constant(vm, value).constant(), Some(value));
            for ty in types.iter().filter(|&&ty| holds(lattice, ty, value)) {
                assert!(ty.constant().is_none_or(|only| only == value), "{ty:?} holds {value:?}");
            }
        }
    }
}

#[test]
fn a_decided_type_test_is_right_for_every_value() {
    let vm = &Hierarchy::new();
    let lattice = &Lattice::new(vm);
    let Family { types, values } = Family::references(vm, lattice);
    let mut verdicts = [0; 2];
    for (ty, bound) in bounds(vm).into_iter().flat_map(|bound| types.iter().map(move |&ty| (ty, bound))) {
        let Some(verdict) = ty.reference().unwrap().is_within(lattice, bound) else { continue };
        verdicts[usize::from(verdict)] += 1;
        for &value in values.iter().filter(|&&value| holds(lattice, ty, value)) {
            assert_eq!(holds(lattice, bound.into(), value), verdict, "{value:?} of {ty:?} within {bound:?}");
        }
    }
    assert!(verdicts.iter().all(|&count| count > 1000), "{verdicts:?}");
}
