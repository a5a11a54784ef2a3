//! Gives a file's nodes their types, and checks them.
//!
//! A type that the file leaves out follows from the node's inputs, so those come first, and must be of the right
//! number. Only then can the verifier look at the graph.

use seaway_vm::{Kind, Lookup};

use super::edges::{Origin, Origins};
use super::{Read, error, names};
use crate::id::Table;
use crate::ir::{Count, Graph, NodeId, Op, Place, Type};
use crate::text::defaults;
use crate::verify::verify;

pub(super) fn finish(lookup: &dyn Lookup, graph: &mut Graph, origins: &Origins) -> Read {
    for node in inputs_first(graph, origins)? {
        let Some(Origin { line, statement }) = origins[node] else { continue };
        check_operand_count(graph, node, line)?;
        let given = statement.and_then(|it| it.ty);
        if statement.is_some_and(|it| it.awaits_types) {
            complete_op(graph, node, given, line)?;
        }
        let ty = choose_type(lookup, graph, node, given, line)?;
        graph.set_type(node, ty);
        if graph.op(node).shape().place == Place::Floating && ty != Type::Void {
            graph.value_number(node);
        }
    }
    verify(graph).map_err(|violation| {
        let line = origins[violation.node].or(origins[Graph::START]).map_or(1, |origin| origin.line);
        error(
            line,
            format!("the verifier refuses this node: {}", violation.problem),
            "correct it or its inputs",
        )
    })
}

/// The nodes, each after those that its type depends on.
fn inputs_first(graph: &Graph, origins: &Origins) -> Read<Vec<NodeId>> {
    #[derive(Clone, Copy, PartialEq)]
    enum Visit {
        Ahead,
        Open,
        Done,
    }
    let needed = |node| match graph.op(node) {
        Op::Phi if origins[node].and_then(|origin| origin.statement?.ty).is_none() => {
            graph.values(node).get(..1).unwrap_or_default()
        }
        op if op.is_merge() || op.shape().place == Place::Phi => &[],
        _ => graph.inputs(node),
    };
    let (mut order, mut visits) = (Vec::new(), Table::filled(graph.capacity(), Visit::Ahead));
    for root in graph.nodes() {
        let mut stack = if visits[root] == Visit::Ahead { vec![(root, 0)] } else { Vec::new() };
        while let Some((node, next)) = stack.pop() {
            visits[node] = Visit::Open;
            match needed(node).get(next).map(|&input| (input, visits[input])) {
                Some((input, Visit::Ahead)) => stack.extend([(node, next + 1), (input, 0)]),
                Some((_, Visit::Done)) => stack.push((node, next + 1)),
                Some((input, Visit::Open)) => {
                    let line = origins[input].map_or(1, |origin| origin.line);
                    let remedy =
                        "use only what comes before it, or go round the loop through a phi with a type";
                    return Err(error(line, "this node depends on itself", remedy));
                }
                None => {
                    visits[node] = Visit::Done;
                    order.push(node);
                }
            }
        }
    }
    Ok(order)
}

fn check_operand_count(graph: &Graph, node: NodeId, line: usize) -> Read {
    let (op, count) = (graph.op(node), graph.values(node).len());
    let wanted = match op {
        Op::Call(call) | Op::Invoke(call) => {
            let callee = graph.vm.method(graph.calls[call].callee);
            let receiver = (!callee.is_static).then_some(Kind::Reference);
            let kinds: Vec<Kind> = receiver.into_iter().chain(callee.parameters.iter().copied()).collect();
            if graph
                .values(node)
                .iter()
                .map(|&it| graph.ty(it).kind())
                .eq(kinds.iter().map(|it| it.on_stack()))
            {
                return Ok(());
            }
            let remedy =
                format!("pass ({})", kinds.iter().map(|it| it.name()).collect::<Vec<_>>().join(", "));
            return Err(error(line, "the arguments do not suit the method", remedy));
        }
        Op::Phi | Op::MemoryPhi(_) if !graph.op(graph.control(node)).is_merge() => {
            let remedy =
                "put it in a block that a `goto` leads to, or if it is unused add `after` and that block";
            return Err(error(line, "this phi belongs to no merge", remedy));
        }
        Op::Phi | Op::MemoryPhi(_) => match graph.inputs(graph.control(node)).len() {
            predecessors if predecessors == count => return Ok(()),
            predecessors => format!("{predecessors}, one for each predecessor of its block"),
        },
        _ if op.takes(count) => return Ok(()),
        _ => match op.formals().iter().map(|formal| formal.count).find(|&it| it != Count::One) {
            None => op.formals().len().to_string(),
            Some(Count::Optional) => format!("{} or {}", op.formals().len() - 1, op.formals().len()),
            Some(_) => format!("{} or more", op.formals().len() - 1),
        },
    };
    let operands = if count == 1 { "operand" } else { "operands" };
    Err(error(line, format!("this operation cannot take {count} {operands}"), format!("give it {wanted}")))
}

/// Fills in the slice of an array, or the bound of a cast.
fn complete_op(graph: &mut Graph, node: NodeId, given: Option<Type>, line: usize) -> Read {
    let op = if let Op::Cast(_) = graph.op(node) {
        let missing =
            || error(line, "the cast has no bound", "give it the type of a reference, as in `: String!`");
        Op::Cast(given.and_then(Type::bound).ok_or_else(missing)?)
    } else {
        let missing =
            || error(line, "its first operand is no array", "cast that to an array, or correct its type");
        let slice = graph.element_slice(defaults::element_kind(graph, node).ok_or_else(missing)?);
        match graph.op(node) {
            Op::Load(_) => Op::Load(slice),
            Op::Store(_) => Op::Store(slice),
            Op::VectorLoad(_, bytes) => Op::VectorLoad(slice, bytes),
            Op::VectorStore(_, bytes) => Op::VectorStore(slice, bytes),
            _ => return Err(error(line, "this operation is only for fields", "use `load` or `store`")),
        }
    };
    graph.rewrite_op(node, op);
    Ok(())
}

fn choose_type(
    lookup: &dyn Lookup,
    graph: &Graph,
    node: NodeId,
    given: Option<Type>,
    line: usize,
) -> Read<Type> {
    // A phi's inputs may have no types yet, and nothing says what a stub gives.
    let is_free = matches!(graph.op(node), Op::Phi | Op::Native(_));
    match (given, defaults::ty(graph, node, |callee| names::result_class(lookup, callee))) {
        (Some(Type::Void), _) if graph.op(node) == Op::Phi => {
            Err(error(line, "this phi gives no value", "write a phi of memory as `phi<all>`"))
        }
        (Some(given), Some(usual)) if !is_free && given.kind() != usual.kind() => {
            let cause = format!("this node gives {}, and not {}", usual.kind().name(), given.kind().name());
            Err(error(line, cause, "correct its type, or leave that out"))
        }
        (Some(ty), _) | (None, Some(ty)) => Ok(ty),
        (None, None) => Err(error(
            line,
            "the node's type does not follow from its inputs",
            "correct those, or add one like `: int`",
        )),
    }
}
