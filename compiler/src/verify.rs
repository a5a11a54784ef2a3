//! Checks that a graph is well formed. That means:
//!
//! - no input is a removed node, and every input is of the sort that its position calls for;
//! - every control node is reachable and has exactly the successors that its op allows;
//! - a phi has one input for each way into its merge, all of its own kind;
//! - the operands of an operation agree in kind, and what is dereferenced is known not to be null;
//! - a field is loaded only from an object that has been shown to have it;
//! - the range or class of a floating value follows from those of its inputs, and so holds on every path;
//! - a frame state has the values that its layout lists;
//! - every node is dominated by its inputs, even when all stand as early as they can.

use seaway_vm::Kind;

use crate::fold::infer;
use crate::id::Table;
use crate::ir::{Binary, Graph, Holder, NodeId, Op, Place, Slice, Type};
use crate::schedule::{Placement, Schedule};

type Checked = Result<(), &'static str>;

pub(crate) fn verify(graph: &Graph) -> Result<(), String> {
    let describe = |node: NodeId, problem| {
        format!("{problem}: {node:?} is {:?} of {:?}", graph.op(node), graph.inputs(node))
    };
    let check_all = |check: &dyn Fn(NodeId) -> Checked| {
        graph.nodes().try_for_each(|node| check(node).map_err(|it| describe(node, it)))
    };
    check_all(&|node| check_inputs(graph, node))?;
    check_all(&|node| check_successors(graph, node).and_then(|()| check_values(graph, node)))?;
    let cfg = graph.cfg();
    check_all(&|node| {
        ensure(!graph.op(node).is_control() || cfg.try_block_of(node).is_some(), "it cannot be reached")
    })?;

    let schedule = Schedule::new(graph, Placement::Earliest);
    let mut ranks = Table::filled(graph.capacity(), 0);
    let order = schedule.cfg.blocks.ids().flat_map(|block| schedule.nodes(block));
    order.zip(0u32..).for_each(|(&node, rank)| ranks[node] = rank);
    check_all(&|node| check_dominance(graph, &schedule, &ranks, node))
}

fn ensure(holds: bool, problem: &'static str) -> Checked {
    if holds { Ok(()) } else { Err(problem) }
}

fn check_inputs(graph: &Graph, node: NodeId) -> Checked {
    let (op, inputs) = (graph.op(node), graph.inputs(node));
    let shape = op.shape();
    ensure(inputs.iter().all(|&input| graph.op(input) != Op::Dead), "an input has been removed")?;
    ensure(
        inputs.len() >= [shape.control, shape.memory, shape.state].into_iter().filter(|&has| has).count(),
        "inputs are missing",
    )?;
    ensure(!shape.control || graph.op(inputs[0]).is_control(), "its control is not a control node")?;
    ensure(graph.state(node).is_none_or(|state| graph.op(state).is_state()), "its state is not a state")?;
    let holds = |memory: NodeId, slice| match graph.op(memory) {
        Op::MergeMem(_) => true,
        Op::MemoryPhi(its) => its == slice || its == Slice::ALL,
        op => op.writes().is_some_and(|its| its == slice || its == Slice::ALL),
    };
    let slice = if let Op::Load(slice) | Op::MemoryPhi(slice) = op { Some(slice) } else { op.writes() };
    let slice = slice.unwrap_or(Slice::ALL);
    ensure(!shape.memory || holds(graph.memory(node), slice), "its memory does not hold its slice")?;
    let values = graph.values(node);
    if shape.place == Place::Phi {
        ensure(
            graph.op(inputs[0]).is_merge() && values.len() == graph.inputs(inputs[0]).len(),
            "it does not match its merge",
        )?;
    }
    match op {
        Op::Region | Op::Loop => ensure(
            !values.is_empty() && values.iter().all(|&it| graph.op(it).is_control()),
            "it merges no control",
        ),
        Op::MemoryPhi(_) => {
            ensure(values.iter().all(|&memory| holds(memory, slice)), "an input does not hold its slice")
        }
        Op::MergeMem(list) => {
            let slices = &graph.slice_lists[list];
            ensure(
                slices.len() == values.len()
                    && values.iter().zip(slices).all(|(&it, &slice)| holds(it, slice)),
                "a slice is misplaced",
            )
        }
        _ => ensure(values.iter().all(|&value| graph.ty(value) != Type::Void), "an operand is not a value"),
    }
}

fn check_successors(graph: &Graph, node: NodeId) -> Checked {
    let mut successors: Vec<Op> = graph.successors(node).map(|next| graph.op(next)).collect();
    let branches = |count: usize| (0..count as u32).map(Op::Branch).collect();
    let expected: Vec<Op> = match graph.op(node) {
        Op::If(_) => branches(2),
        Op::Switch(table) => branches(graph.switches[table].probabilities.len()),
        Op::Invoke(_) => vec![Op::Returned, Op::Thrown],
        op if op.is_control() && op.shape().place != Place::BlockEnd => {
            return ensure(
                matches!(successors[..], [next] if !matches!(next, Op::Branch(_) | Op::Returned | Op::Thrown)),
                "it has no one successor",
            );
        }
        _ => Vec::new(),
    };
    successors
        .sort_by_key(|&op| if let Op::Branch(number) = op { number } else { u32::from(op == Op::Thrown) });
    ensure(successors == expected, "its successors do not suit it")
}

fn check_values(graph: &Graph, node: NodeId) -> Checked {
    let (op, values) = (graph.op(node), graph.values(node));
    let kind = |node| graph.ty(node).value_kind();
    let is_int = |node| graph.ty(node).kind() == Kind::Int;
    let is_object = |node| matches!(graph.ty(node), Type::Ref(reference) if !reference.may_be_null());
    check_type(graph, node)?;
    if let Some(access) = graph.access(node) {
        let declared = graph.slices[access.slice].declared.kind.on_stack();
        ensure(
            graph.ty(access.value.unwrap_or(node)).kind() == declared,
            "the value is not of the slice's kind",
        )?;
        if let (Op::Load(_), Holder::Instance(holder)) = (op, graph.slices[access.slice].holder) {
            ensure(
                graph.is_shown_to_be(access.base, holder),
                "nothing keeps it from an object without the field",
            )?;
        }
        return ensure(
            is_object(access.base) && access.index.is_none_or(is_int),
            "its base may be null, or its index is no int",
        );
    }
    let is_virtual = |&value: &NodeId| matches!(graph.op(value), Op::Virtual(_));
    ensure(op.is_state() || !values.iter().any(is_virtual), "it uses an object that does not exist")?;
    let is_sound = match (op, values) {
        (Op::Phi, _) => values.iter().all(|&value| kind(value) == kind(node)),
        (Op::Binary(Binary::Shl | Binary::Shr | Binary::Ushr | Binary::RotateRight), &[a, count]) => {
            kind(a) == kind(node) && is_int(count)
        }
        (Op::Binary(_) | Op::Quotient | Op::Remainder, &[a, b]) => {
            kind(a) == kind(node) && kind(b) == kind(node)
        }
        (Op::Compare(_) | Op::Order(_), &[a, b]) => kind(a) == kind(b) && is_int(node),
        (Op::If(_) | Op::Guard { .. }, &[condition]) => {
            graph.ty(condition).range().is_some_and(|it| it.low >= 0 && it.high <= 1)
        }
        (Op::Select, &[condition, a, b]) => {
            is_int(condition) && kind(a) == kind(node) && kind(b) == kind(node)
        }
        (Op::Build(shape) | Op::Snapshot(shape), _) => {
            let kinds = graph.shapes[shape].cells.iter().map(|cell| graph.slices[cell.slice].declared.kind);
            kinds.map(Kind::on_stack).eq(values.iter().map(|&value| graph.ty(value).kind()))
        }
        (Op::ArrayLength | Op::Lock(_) | Op::ClassOf(_), &[object]) => is_object(object),
        (Op::State { frame, .. }, _) => {
            values.len() == graph.frames[frame].slots.len() + usize::from(graph.frames[frame].locks)
        }
        (Op::Binary(_) | Op::Quotient | Op::Remainder | Op::Compare(_) | Op::Order(_), _) => false,
        (Op::If(_) | Op::Guard { .. } | Op::ArrayLength | Op::Lock(_), _) => false,
        _ => true,
    };
    ensure(is_sound, "its operands do not suit it")
}

fn check_type(graph: &Graph, node: NodeId) -> Checked {
    let op = graph.op(node);
    let Some(inferred) = infer(graph, op, graph.inputs(node), |input| graph.ty(input)) else { return Ok(()) };
    let is_justified = match (inferred, graph.ty(node)) {
        (Type::Integer(_, inferred), Type::Integer(_, claimed)) => inferred.is_within(claimed),
        (inferred, claimed) => match (op, inferred.bound(), claimed.bound()) {
            (Op::Load(_) | Op::Select, Some(inferred), Some(claimed)) => {
                inferred.class_implies(graph.vm, claimed)
            }
            _ => true,
        },
    };
    ensure(is_justified, "its inputs do not justify its type")
}

fn check_dominance(graph: &Graph, schedule: &Schedule, ranks: &Table<NodeId, u32>, node: NodeId) -> Checked {
    let (op, cfg) = (graph.op(node), &schedule.cfg);
    let Some(block) = schedule.block_of(node).filter(|_| !op.is_merge()) else { return Ok(()) };
    let reaches = |input: NodeId, block| match schedule.block_of(input) {
        Some(home) => cfg.dominators.dominates(home, block),
        None => graph.op(input).is_constant(),
    };
    let is_dominated = if op.shape().place == Place::Phi {
        graph
            .values(node)
            .iter()
            .zip(&cfg.blocks[block].predecessors)
            .all(|(&input, &from)| reaches(input, from))
    } else {
        graph.inputs(node).iter().all(|&input| {
            reaches(input, block) && (graph.op(input).is_constant() || ranks[input] < ranks[node])
        })
    };
    ensure(is_dominated, "an input does not dominate it")
}
