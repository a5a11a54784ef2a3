//! What a node claims, and what it needs, must follow from its inputs and its dependence alone.
//!
//! A dependence is of one of three kinds. `Start` proves nothing, so the operands' types must. A guard or a branch
//! proves its own condition and no more, since its dependents follow it to any test of the same condition. Any other
//! node never moves, and vouches for whatever was proved above it. Only `--assert` can check that.

use super::{Checked, ensure};
use crate::fold::{Condition, infer};
use crate::ir::{Binary, Bound, Graph, Need, NodeId, Op, Place, RefType, Test, Type};

pub(super) fn check(graph: &Graph, node: NodeId) -> Checked {
    let op = graph.op(node);
    for (formal, operand) in graph.operands(node) {
        formal.needs.iter().try_for_each(|&need| check_need(graph, node, operand, need))?;
    }
    check_type(graph, node)?;
    match op {
        Op::Cast(bound) => {
            ensure(is_cast_proved(graph, node, bound), "its dependence does not prove its bound")
        }
        _ if op.is_allocation() => {
            let mut descriptions = graph.state(node).into_iter().flat_map(|state| graph.state_chain(state));
            let has_virtual_object = descriptions.any(|it| matches!(graph.op(it), Op::Snapshot(_)));
            ensure(
                !has_virtual_object || !graph.handles_out_of_memory(node, node),
                "if it fails, the VM cannot rebuild the virtual objects of its state, and skips its handlers",
            )
        }
        _ => Ok(()),
    }
}

fn check_need(graph: &Graph, node: NodeId, operand: NodeId, need: Need) -> Checked {
    let is_fixed = graph.shape(node).place != Place::Floating;
    let problem = match need {
        Need::InRange | Need::NotZero | Need::NotNegative | Need::FitsArray if is_fixed => return Ok(()),
        Need::NotNull => "an operand may be null",
        Need::Array | Need::ArrayOfReferences => "an operand is not known to be an array that suits it",
        Need::HasSlice => "its object is not known to have that field, or those elements",
        Need::InRange => "nothing proves that its index is in range",
        Need::NotZero => "nothing proves that its divisor is not zero",
        Need::NotNegative | Need::FitsArray => "only a fixed node can need this of an operand",
    };
    let dependence_proves = || match need {
        Need::InRange => is_proved(graph, node, |fact| proves_in_range(graph, fact, node)),
        Need::NotZero => is_proved(graph, node, |fact| proves_not_zero(graph, fact, operand)),
        _ => false,
    };
    ensure(dependence_proves() || graph.types_prove(node, operand, need), problem)
}

fn check_type(graph: &Graph, node: NodeId) -> Checked {
    let (op, claimed) = (graph.op(node), graph.ty(node));
    let justifies = |ty: Type| match (ty, claimed) {
        // Lowering changes how a loaded reference is held, and nothing else about it.
        (Type::Ref(reference), Type::Narrow(_)) => Type::Narrow(reference).implies(&graph.lattice, claimed),
        _ => ty.implies(&graph.lattice, claimed),
    };
    let is_justified = match op {
        // The range of a loop's counter comes from its exit test, which is beyond a local rule.
        Op::Phi => claimed.range().is_some() || graph.values(node).iter().all(|&it| justifies(graph.ty(it))),
        Op::New(class) | Op::NewArray(class) | Op::NewMultiArray(class) => {
            justifies(Bound::exactly(class).into())
        }
        Op::Build(shape) => justifies(Bound::exactly(graph.shapes[shape].class).into()),
        Op::Constant(constant) => justifies(Type::of_constant(graph.vm, constant)),
        _ => infer(graph, op, graph.inputs(node), |input| graph.ty(input)).is_none_or(justifies),
    };
    ensure(is_justified, "its inputs do not justify its type")
}

/// Whether a floating node's dependence vouches for it, or is a test whose condition passes `proves`.
fn is_proved(graph: &Graph, node: NodeId, proves: impl Fn(Condition) -> bool) -> bool {
    let dependence = graph.control(node);
    match graph.condition_below(dependence) {
        // A test that has been decided is about to become an anchor.
        Some(fact) => graph.verdict(fact).is_some() || proves(fact),
        None => dependence != Graph::START,
    }
}

fn proves_in_range(graph: &Graph, fact: Condition, load: NodeId) -> bool {
    let (array, index) = (graph.object_of(load), graph.index_of(load));
    match (graph.op(fact.node), graph.inputs(fact.node), fact.expect) {
        (Op::Compare(Test::Below), &[checked, length], true) => {
            may_be_same(graph, checked, index) && may_be_length_of(graph, length, array)
        }
        (Op::Binary(Binary::And), both, true) => {
            both.iter().any(|&part| proves_in_range(graph, graph.condition(part), load))
        }
        // Of an index that is masked or divided by the length, folding leaves a test that the length is not zero.
        (Op::Compare(Test::Equal), &[length, _], false) if graph.ty(length).range().is_some() => true,
        _ => matches!(graph.op(index), Op::Binary(Binary::And) | Op::Remainder),
    }
}

/// The length of a new array folds to the size that was asked for, which may be the length of another. Copies
/// of the allocation may have met in a phi since.
fn may_be_length_of(graph: &Graph, length: NodeId, array: NodeId) -> bool {
    let origin = graph.op(graph.origin(array));
    let may_be_new = origin.is_allocation() || matches!(origin, Op::Phi | Op::Select);
    graph.op(length) != Op::ArrayLength || may_be_new || may_be_same(graph, graph.object_of(length), array)
}

fn proves_not_zero(graph: &Graph, fact: Condition, divisor: NodeId) -> bool {
    match (graph.op(fact.node), graph.inputs(fact.node), fact.expect) {
        // Folding turns `a - b == 0` into `a == b`, and may later make anything at all of `a - b`.
        (Op::Compare(Test::Equal), &[tested, other], false)
            if tested == divisor
                || (graph.ty(other).range().is_some() && graph.integer(other) != Some(0)) =>
        {
            true
        }
        (Op::Binary(Binary::And), both, true) => {
            both.iter().any(|&part| proves_not_zero(graph, graph.condition(part), divisor))
        }
        // The test of any other computed divisor may fold too, as that of a comparison does to the comparison.
        _ => !matches!(graph.op(divisor), Op::Parameter(_) | Op::Load(_)) && !graph.op(divisor).is_control(),
    }
}

fn is_cast_proved(graph: &Graph, cast: NodeId, bound: Bound) -> bool {
    let (object, lattice) = (graph.object_of(cast), &graph.lattice);
    let suffices =
        |learnt: Type| graph.ty(object).narrowed_by(lattice, learnt).implies(lattice, bound.into());
    let not_null = Bound::any(graph.vm).non_null().into();
    let proves = |fact: Condition| {
        let (tested, learnt) = match (graph.op(fact.node), graph.null_tested(fact.node)) {
            (Op::InstanceOf(tested), _) if fact.expect => (graph.object_of(fact.node), tested.into()),
            (_, Some(tested)) if fact.expect => (tested, Type::Ref(RefType::Null)),
            (_, Some(tested)) => (tested, not_null),
            _ => return false,
        };
        may_be_same(graph, tested, object) && suffices(learnt)
    };
    is_proved(graph, cast, proves) || graph.is_within(object, bound)
}

/// Copying a block can give a value and its cast, or one value and the same in a later block, phis of their own.
fn may_be_same(graph: &Graph, a: NodeId, b: NodeId) -> bool {
    let (a, b) = (graph.origin(a), graph.origin(b));
    a == b || (graph.op(a) == Op::Phi && graph.op(b) == Op::Phi)
}
