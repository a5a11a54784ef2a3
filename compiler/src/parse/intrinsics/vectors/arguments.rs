//! Sorts the arguments of a method of `VectorSupport` by their declared types, since each release has added some.

use seaway_vm::{ClassId, Constant, Kind, MethodId};
use smallvec::SmallVec;

use super::{Call, SUPPORT};
use crate::fold::mirrored;
use crate::ir::{Graph, Lane, NodeId, VectorShape};

const PACKAGE: &str = "jdk.incubator.vector.";
const ELEMENTS: [(&str, Lane, &str); 6] = [
    ("Byte", Lane::I8, "[B"),
    ("Short", Lane::I16, "[S"),
    ("Int", Lane::I32, "[I"),
    ("Long", Lane::I64, "[J"),
    ("Float", Lane::F32, "[F"),
    ("Double", Lane::F64, "[D"),
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Vector,
    Mask,
    /// Its lanes are integers: the numbers of other lanes, or negative.
    Shuffle,
}

/// A class of vectors, masks or shuffles.
#[derive(Clone, Copy)]
pub(super) struct Species {
    pub class: ClassId,
    pub shape: VectorShape,
    pub role: Role,
    /// The class of its payload.
    pub array: ClassId,
}

pub(super) struct Arguments {
    /// In the numbering of the latest release. Zero if the method takes none.
    pub operation: i64,
    pub species: Species,
    /// Those of the masks and shuffles that go with it, or for a conversion that of the result.
    pub others: SmallVec<[Species; 2]>,
    pub vectors: SmallVec<[NodeId; 3]>,
    pub mask: Option<(Species, NodeId)>,
    pub shuffle: Option<(Species, NodeId)>,
    /// The ints and longs after the number of lanes.
    pub numbers: SmallVec<[NodeId; 3]>,
    /// The first plain object, which for a load or a store is its base.
    pub base: Option<NodeId>,
}

#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Class,
    Number,
    Vector,
    Mask,
    Shuffle,
    Object,
    Other,
}

fn sorts(descriptor: &str) -> SmallVec<[Sort; 16]> {
    let (mut rest, mut sorts) = (&descriptor[1..], SmallVec::new());
    while let Some(first) = rest.chars().next().filter(|&first| first != ')') {
        let end = if first == 'L' { rest.find(';').unwrap_or(0) } else { 0 };
        sorts.push(match rest[..end].rsplit(['/', '$']).next() {
            _ if matches!(first, 'I' | 'J') => Sort::Number,
            Some("Class") => Sort::Class,
            Some("Vector" | "VectorPayload") => Sort::Vector,
            Some("VectorMask") => Sort::Mask,
            Some("VectorShuffle") => Sort::Shuffle,
            Some("Object") => Sort::Object,
            _ => Sort::Other,
        });
        rest = &rest[end + 1..];
    }
    sorts
}

/// For an operation of `VectorSupport`, whether all that says what it does is constant: each class, and the ints
/// that stand beside those.
pub(crate) fn knows_its_vectors(graph: &Graph, method: MethodId, arguments: &[NodeId]) -> Option<bool> {
    let method = graph.vm.method(method);
    let holder = graph.vm.class(method.holder);
    if holder.name != SUPPORT || holder.has_loader || graph.vm.protocols().intrinsics?.vector_api.is_none() {
        return None;
    }
    let sorts = sorts(&method.descriptor);
    let last_class = sorts.iter().rposition(|&sort| sort == Sort::Class)?;
    let is_known = |(&sort, &argument): (&Sort, &NodeId)| {
        !matches!(sort, Sort::Class | Sort::Number) || graph.ty(argument).constant().is_some()
    };
    Some(sorts.iter().zip(arguments).take(last_class + 2).all(is_known))
}

impl Arguments {
    /// `None` unless the classes are known, and the processor has their vectors.
    pub(super) fn new(graph: &Graph, call: Call) -> Option<Arguments> {
        knows_its_vectors(graph, call.target.method, call.arguments).filter(|&is_known| is_known)?;
        let sorted: SmallVec<[(Sort, NodeId); 16]> =
            sorts(&call.method.descriptor).into_iter().zip(call.arguments.iter().copied()).collect();
        let all_of = |sort, from: usize| sorted[from..].iter().filter(move |it| it.0 == sort).map(|it| it.1);

        // A primitive type has no class, and neither has null.
        let mut species = SmallVec::<[Species; 3]>::new();
        let mut after_length = 0;
        for (at, &(_, mirror)) in sorted.iter().enumerate().filter(|(_, it)| it.0 == Sort::Class) {
            after_length = at + sorted[at..].iter().position(|it| it.0 == Sort::Number)? + 1;
            if let Some(class) = mirrored(graph.vm, graph.ty(mirror)) {
                species.push(Species::new(graph, class, graph.integer(sorted[after_length - 1].1)?)?);
            }
        }
        let (&first, others) = species.split_first()?;
        let other = |role| others.iter().copied().find(|it| it.role == role);
        let shuffle = other(Role::Shuffle).zip(all_of(Sort::Shuffle, 0).next());

        let mut operation = graph.integer(sorted[0].1).unwrap_or(0);
        if operation >= super::lanewise::UNSIGNED_CAST
            && matches!(call.name, "convert" | "maskReductionCoerced")
            && !graph.vm.protocols().intrinsics?.vector_api?.has_unsigned_cast
        {
            operation += 1;
        }
        let (mut vectors, mut masks): (SmallVec<[NodeId; 3]>, _) =
            (all_of(Sort::Vector, 0).collect(), all_of(Sort::Mask, 0));
        let mask = match masks.next() {
            Some(mask) if vectors.is_empty() && first.is_mask() => {
                vectors.push(mask);
                None
            }
            Some(mask) if graph.ty(mask).constant() != Some(Constant::Null) => {
                Some((other(Role::Mask)?, mask))
            }
            _ => None,
        };
        // The first release declares some vectors as plain objects.
        let (mut objects, is_access) =
            (all_of(Sort::Object, 0), call.name.starts_with("load") || call.name.starts_with("store"));
        let base = is_access.then(|| objects.next()).flatten();
        if vectors.is_empty() && !is_access {
            vectors.extend(objects);
        }
        let numbers = all_of(Sort::Number, after_length).collect();
        Some(Arguments {
            operation,
            species: first,
            others: others.into(),
            vectors,
            mask,
            shuffle,
            numbers,
            base,
        })
    }
}

impl Species {
    pub(super) fn is_mask(self) -> bool {
        self.role == Role::Mask
    }

    /// From the name of a class such as `Int128Vector` or `Int128Vector$Int128Mask`.
    fn new(graph: &Graph, class: ClassId, lanes: i64) -> Option<Species> {
        let name = graph.vm.class(class).name.strip_prefix(PACKAGE)?;
        let &(_, lane, _) = ELEMENTS.iter().find(|element| name.starts_with(element.0))?;
        let shape = VectorShape { lane, bytes: u8::try_from(lanes * i64::from(lane.bits() / 8)).ok()? };
        let roles = [("Vector", Role::Vector), ("Mask", Role::Mask), ("Shuffle", Role::Shuffle)];
        let (_, role) = roles.into_iter().find(|role| name.ends_with(role.0))?;
        let shape = if role == Role::Shuffle { shape.integral() } else { shape };
        let array_of = |lane| graph.vm.boot_class(ELEMENTS.iter().find(|element| element.1 == lane)?.2);
        let array = match role {
            Role::Mask => graph.vm.runtime().classes.boolean_array,
            Role::Shuffle if graph.vm.protocols().intrinsics?.vector_api?.has_shuffles_of_bytes => {
                array_of(Lane::I8)?
            }
            _ => array_of(shape.lane)?,
        };
        let has_one_field =
            matches!(&graph.vm.instance_fields(class)?[..], [only] if only.declared.kind == Kind::Reference);
        (graph.has_vectors_of(shape.bytes) && has_one_field).then_some(Species { class, shape, role, array })
    }
}
