//! The rules that look only at a node and its neighbours.

use seaway_vm::Kind;
use smallvec::SmallVec;

use super::{Checked, ensure};
use crate::ir::{
    Binary, Graph, Interfaces, NodeId, Op, OperandName, Place, Range, RawAccess, RawAction, Slice, Sort,
    Test, Type, Unary, VectorOp, Width,
};

/// The number and sorts of a node's inputs.
pub(super) fn check_inputs(graph: &Graph, node: NodeId) -> Checked {
    let (op, inputs) = (graph.op(node), graph.inputs(node));
    let shape = op.shape();
    ensure(inputs.iter().all(|&input| !matches!(graph.op(input), Op::Dead)), "an input has been removed")?;
    let operands = inputs.len().checked_sub(shape.first_operand() + usize::from(shape.state));
    ensure(operands.is_some_and(|count| op.takes(count)), "it has too few inputs, or too many")?;
    if shape.control {
        ensure(graph.op(graph.control(node)).is_control(), "its control is not a control node")?;
    }
    ensure(graph.state(node).is_none_or(|state| graph.op(state).is_state()), "its state is not a state")?;
    if shape.memory {
        let slice = op.writes().or(op.slice()).unwrap_or(Slice::ALL);
        ensure(holds_slice(graph, graph.memory(node), slice), "its memory does not hold its slice")?;
    }
    for (formal, operand) in graph.operands(node) {
        ensure(has_sort(graph, node, operand, formal.sort), "an operand is not of the sort that it takes")?;
        let is_virtual = matches!(graph.op(operand), Op::Virtual(_));
        ensure(!is_virtual || op.is_state(), "it uses an object that does not exist")?;
    }
    ensure(suits_operands(graph, node), "its operation is not defined for operands of that kind")?;
    ensure(graph.processor_has(node), "the processor has no such operation on vectors of that shape")?;
    check_lists(graph, node)
}

fn suits_operands(graph: &Graph, node: NodeId) -> bool {
    let Some(&first) = graph.values(node).first() else { return true };
    let ty = graph.ty(first);
    let (is_integer, is_float) = (ty.range().is_some(), matches!(ty, Type::Float(_) | Type::Double(_)));
    match graph.op(node) {
        Op::Binary(Binary::Add | Binary::Sub | Binary::Mul | Binary::Min | Binary::Max)
        | Op::Compare(Test::Less) => is_integer || is_float,
        Op::Binary(Binary::Div) | Op::Compare(Test::LessOrEqual) | Op::Math(_) | Op::FusedMultiplyAdd => {
            is_float
        }
        Op::Unary(Unary::Sqrt | Unary::Floor | Unary::Ceil | Unary::Rint) => is_float,
        Op::Unary(Unary::Neg | Unary::Abs | Unary::Convert(_) | Unary::Reinterpret(_)) => true,
        Op::Unary(Unary::FloatToHalf) => matches!(ty, Type::Float(_)),
        Op::Unary(Unary::HalfToFloat) => matches!(ty, Type::Integer(Width::Int, _)),
        Op::Binary(Binary::MulHigh | Binary::UnsignedMulHigh) => matches!(ty, Type::Integer(Width::Long, _)),
        Op::Unary(_) | Op::Binary(_) | Op::Compare(Test::Below) | Op::Overflows(_) => is_integer,
        Op::Vector(VectorOp::First | VectorOp::Extract(_), shape) => {
            graph.ty(node).kind() == shape.lane.kind().on_stack() && graph.ty(node) != Type::Vector
        }
        Op::Unbox(shape) => {
            graph.shapes[shape].payload.is_some() && graph.is_instance_of(first, graph.shapes[shape].class)
        }
        Op::Raw(access) if access.action.is_vector() => access.is_plain_data(),
        Op::Raw(access) => suits_action(graph, node, access),
        _ => true,
    }
}

fn suits_action(graph: &Graph, node: NodeId, access: RawAccess) -> bool {
    let (count, may_be_plain) = match access.action {
        RawAction::Load | RawAction::LoadVector(_) => (0, true),
        RawAction::Store | RawAction::StoreVector(_) => (1, true),
        RawAction::GetAndAdd | RawAction::GetAndSet => (1, false),
        RawAction::CompareAndSet | RawAction::CompareAndExchange => (2, false),
    };
    let operands = &graph.values(node)[2..];
    let suits = |&operand: &NodeId| graph.ty(operand).kind() == access.kind.on_stack();
    operands.len() == count && operands.iter().all(suits) && (access.is_ordered || may_be_plain)
}

fn holds_slice(graph: &Graph, memory: NodeId, slice: Slice) -> bool {
    let held = match graph.op(memory) {
        Op::MergeMem(_) => Some(Slice::ALL),
        Op::MemoryPhi(held) => Some(held),
        op => op.writes(),
    };
    held.is_some_and(|held| held == slice || held == Slice::ALL)
}

fn has_sort(graph: &Graph, node: NodeId, operand: NodeId, sort: Sort) -> bool {
    let ty = graph.ty(operand);
    let is_like = |other: NodeId| ty != Type::Void && ty.value_kind() == graph.ty(other).value_kind();
    // Elsewhere a vector would pass for a double, and lose all but its low bits.
    let may_be_vector = match graph.op(node) {
        Op::Build(shape) | Op::Snapshot(shape) => graph.shapes[shape].payload.is_some(),
        Op::Phi => graph.ty(node) == Type::Vector,
        _ => false,
    };
    match sort {
        Sort::Any | Sort::LikeResult if may_be_vector => ty == Type::Vector,
        Sort::Any | Sort::LikeResult | Sort::LikeLeft | Sort::Stored if ty == Type::Vector => false,
        Sort::Boolean => matches!(ty, Type::Integer(Width::Int, range) if range.is_within(Range::new(0, 1))),
        Sort::Int => matches!(ty, Type::Integer(Width::Int, _)),
        Sort::Long => matches!(ty, Type::Integer(Width::Long, _)),
        Sort::Integer => ty.range().is_some() && is_like(node),
        Sort::Number => matches!(ty, Type::Integer(..) | Type::Float(_) | Type::Double(_)),
        Sort::Reference => matches!(ty, Type::Ref(_)),
        Sort::Narrow => matches!(ty, Type::Narrow(_)),
        Sort::Word => ty == Type::Word,
        Sort::Vector => ty == Type::Vector,
        Sort::LikeResult => is_like(node),
        Sort::LikeLeft => is_like(graph.left_of(node)),
        Sort::Stored => graph.op(node).slice().is_some_and(|slice| ty.kind() == kind_of(graph, slice)),
        Sort::Any => !matches!(ty, Type::Void),
        Sort::Control => graph.op(operand).is_control(),
        // Which slice it must hold is checked with the op's list.
        Sort::Memory => true,
    }
}

fn kind_of(graph: &Graph, slice: Slice) -> Kind {
    graph.slices[slice].declared.kind.on_stack()
}

/// The operands whose number or sort comes from a merge or from one of the graph's tables.
fn check_lists(graph: &Graph, node: NodeId) -> Checked {
    let (op, values) = (graph.op(node), graph.values(node));
    if op.shape().place == Place::Phi {
        let merge = graph.control(node);
        let matches = graph.op(merge).is_merge() && values.len() == graph.inputs(merge).len();
        ensure(matches, "it does not match its merge")?;
    }
    match op {
        Op::MemoryPhi(slice) => {
            ensure(values.iter().all(|&it| holds_slice(graph, it, slice)), "an input does not hold its slice")
        }
        Op::MergeMem(list) => {
            let slices = &graph.slice_lists[list];
            let holds_each = values.iter().zip(slices).all(|(&it, &slice)| holds_slice(graph, it, slice));
            ensure(slices.len() == values.len() && holds_each, "a slice is misplaced")
        }
        Op::Build(shape) | Op::Snapshot(shape) if graph.shapes[shape].payload.is_some() => ensure(
            values.len() == 1 && graph.shapes[shape].cells.len() == 1,
            "it holds other than one vector",
        ),
        Op::Build(shape) | Op::Snapshot(shape) => {
            let kinds = graph.shapes[shape].cells.iter().map(|cell| kind_of(graph, cell.slice));
            ensure(kinds.eq(values.iter().map(|&it| graph.ty(it).kind())), "its values do not suit its cells")
        }
        Op::State { frame, .. } => {
            let layout = &graph.frames[frame];
            let listed = layout.slots.len() + usize::from(layout.locks);
            ensure(values.len() == listed, "it does not have the values that its frame lists")
        }
        Op::Load(slice) | Op::Store(slice) | Op::VolatileLoad(slice) | Op::VolatileStore(slice) => {
            let has_index = graph.operand(node, OperandName::Index).is_some();
            ensure(
                has_index == graph.slices[slice].is_elements(),
                "only an element has an index, and each does",
            )?;
            let is_store = graph.operand(node, OperandName::Value).is_some();
            ensure(
                is_store || graph.ty(node).kind() == kind_of(graph, slice),
                "it is not of its slice's kind",
            )
        }
        Op::Raw(RawAccess { slice, .. }) if slice != Slice::ALL && graph.slices[slice].is_elements() => {
            let base = graph.object_of(node);
            ensure(
                !graph.is_array(base) || graph.has_slice(base, slice),
                "it names the elements of another type of array",
            )
        }
        Op::InstanceOf(bound) => {
            ensure(bound.interfaces == Interfaces::NONE, "one test cannot ask for several supertypes")
        }
        _ => Ok(()),
    }
}

/// The successors of a control node.
pub(super) fn check_uses(graph: &Graph, node: NodeId) -> Checked {
    let op = graph.op(node);
    if !op.is_control() {
        return Ok(());
    }
    let mut successors: SmallVec<[Op; 2]> = graph.successors(node).map(|next| graph.op(next)).collect();
    let branches = |count: usize| (0..count as u32).map(Op::Branch).collect();
    let expected: SmallVec<[Op; 2]> = match op {
        Op::If(_) => branches(2),
        Op::Switch(table) => branches(graph.switches[table].probabilities.len()),
        Op::Invoke(_) => smallvec::smallvec![Op::Returned, Op::Thrown],
        _ if op.shape().place == Place::BlockEnd => SmallVec::new(),
        _ => {
            let is_plain = |next| !matches!(next, Op::Branch(_) | Op::Returned | Op::Thrown);
            return ensure(matches!(successors[..], [next] if is_plain(next)), "it has no one successor");
        }
    };
    successors
        .sort_by_key(|&op| if let Op::Branch(number) = op { number } else { u32::from(op == Op::Thrown) });
    ensure(successors == expected, "its successors do not suit it")
}
