//! What the reader assumes where a file says nothing, and so what the writer may leave out.

use seaway_vm::{Action, ClassId, JavaType, Kind, MethodId};

use crate::fold::infer;
use crate::ir::{Bound, Graph, NodeId, Op, Position, Probability, RawAction, ScopeId, Type, VectorOp};

pub(super) const ACTION: Action = Action::Recompile;

pub(super) fn probability() -> Probability {
    Probability::new(0.5)
}

/// The entry.
pub(super) fn position(graph: &Graph) -> Position {
    Position { scope: ScopeId(0), bci: graph.request.osr_bci.unwrap_or(0) }
}

/// The kind of the elements of the array that a node accesses, if the array's type tells.
pub(super) fn element_kind(graph: &Graph, access: NodeId) -> Option<Kind> {
    let array = graph.ty(*graph.values(access).first()?).bound()?;
    Some(graph.vm.class(array.class).component?.kind)
}

/// The type of a node whose inputs have theirs, or `None` if only the file can tell.
pub(super) fn ty(
    graph: &Graph,
    node: NodeId,
    result_class: impl Fn(MethodId) -> Option<ClassId>,
) -> Option<Type> {
    let (vm, op) = (graph.vm, graph.op(node));
    if let Some(inferred) = infer(graph, op, graph.inputs(node), |input| graph.ty(input)) {
        return Some(inferred);
    }
    let first = || graph.values(node).first().map(|&value| graph.ty(value));
    let result = |call| {
        let callee = graph.calls[call].callee;
        Type::declared(vm, JavaType { kind: vm.method(callee).result, class: result_class(callee) })
    };
    Some(match op {
        Op::Phi => match first()? {
            ty @ (Type::Void | Type::Word | Type::Vector) => ty,
            ty => Type::of_kind(vm, ty.kind()),
        },
        Op::New(class) | Op::NewArray(class) | Op::NewMultiArray(class) => Bound::exactly(class).into(),
        Op::Build(shape) => Bound::exactly(graph.shapes[shape].class).into(),
        Op::Call(call) => result(call),
        Op::Returned => match graph.op(graph.control(node)) {
            Op::Invoke(call) => result(call),
            _ => return None,
        },
        Op::Thrown | Op::CreateException(..) => {
            Bound::of(vm, vm.runtime().classes.throwable).non_null().into()
        }
        Op::VolatileLoad(slice) | Op::ReferentLoad(slice) => Type::declared(vm, graph.slices[slice].declared),
        Op::Raw(access) => match access.action {
            RawAction::Store | RawAction::StoreVector(_) => Type::Void,
            RawAction::LoadVector(_) => Type::Vector,
            RawAction::CompareAndSet => Type::BOOLEAN,
            _ => Type::of_kind(vm, access.kind),
        },
        Op::OsrLoad(kind, _) => Type::of_kind(vm, kind),
        Op::ClassReady(_) | Op::PostsExceptions | Op::StressTick | Op::RefersTo(..) => Type::BOOLEAN,
        Op::ThreadObject(_) => Bound::any(vm).into(),
        Op::CurrentThread | Op::NewArrayLike(_) => Bound::any(vm).non_null().into(),
        Op::Encode => Type::Narrow(first()?.reference()?),
        Op::Decode => Type::Ref(first()?.reference()?),
        Op::Parameter(_) => return None,
        Op::Vector(VectorOp::First | VectorOp::Extract(_) | VectorOp::AddInOrder, shape) => {
            Type::of_kind(vm, shape.lane.kind())
        }
        Op::Vector(VectorOp::CountSet, shape) => Type::int(0, shape.count().into()),
        Op::Vector(..) | Op::VectorLoad(..) | Op::Unbox(_) => Type::Vector,
        // Inference has found their operands unfit.
        _ if op.is_test() => return None,
        Op::Quotient | Op::Remainder | Op::Select | Op::ArrayLength => return None,
        _ => Type::Void,
    })
}
