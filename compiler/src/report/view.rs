//! A graph as data. Nodes are named by their ids, so that one can be followed from pass to pass.

use super::{BlockView, GraphView, Kind, NodeView};
use crate::id::Id;
use crate::ir::{Graph, NodeId, Op, Place, Role, Type};
use crate::print::{Printer, joined, opcode, words};
use crate::schedule::{Placement, Schedule};

pub(crate) fn view(stage: &'static str, graph: &Graph) -> GraphView {
    if let Err(problem) = crate::verify::verify(graph) {
        let nodes: Vec<NodeView> = graph.nodes().map(|node| unchecked(graph, node)).collect();
        let block = BlockView { nodes: nodes.iter().map(|node| node.id).collect(), ..BlockView::default() };
        return GraphView { stage, problem: Some(problem.to_string()), blocks: vec![block], nodes };
    }
    let schedule = Schedule::new(graph, Placement::Cheapest);
    let (cfg, printer) = (&schedule.cfg, Printer::new(graph, &schedule, |node, _| node.index()));
    let is_scheduled = |node| schedule.block_of(node).is_some();
    let is_shown = |&node: &NodeId| {
        is_scheduled(node) || (graph.op(node).is_constant() && graph.users(node).any(is_scheduled))
    };
    let describe = |node| {
        let op = graph.op(node);
        let successors = schedule.block_of(node).map_or(&[][..], |block| &cfg.blocks[block].successors);
        let inputs = graph.inputs(node).iter().enumerate();
        NodeView {
            id: node.index(),
            kind: kind_of(graph, node),
            opcode: opcode(graph, op),
            name: if printer.has_name(node) { printer.name(node) } else { String::new() },
            text: match op.is_constant() {
                true => printer.name(node),
                false => printer.operation(node, successors).unwrap_or_else(|| opcode(graph, op)),
            },
            ty: printer.type_note(node).unwrap_or_default(),
            inputs: inputs.map(|(at, input)| (input.index(), kind_of_input(graph, node, at))).collect(),
            at: graph.position_of(node).into(),
        }
    };
    let blocks = cfg.blocks.iter().map(|(id, block)| BlockView {
        successors: block.successors.iter().map(|it| it.index()).collect(),
        frequency: block.frequency,
        loops: cfg.loops.enclosing(id).map(Id::index).collect(),
        nodes: schedule.nodes(id).iter().map(|it| it.index()).collect(),
    });
    let nodes = graph.nodes().filter(is_shown).map(describe).collect();
    GraphView { stage, problem: None, blocks: blocks.collect(), nodes }
}

/// Relies on nothing that the verifier checks.
fn unchecked(graph: &Graph, node: NodeId) -> NodeView {
    let inputs: Vec<_> = graph.inputs(node).iter().map(|input| (input.index(), Kind::Value)).collect();
    let names = joined(inputs.iter().map(|input| format!("v{}", input.0)), ", ");
    NodeView {
        id: node.index(),
        kind: Kind::Value,
        opcode: words(&graph.op(node)),
        name: format!("v{}", node.index()),
        text: format!("{:?} {names}", graph.op(node)),
        ty: String::new(),
        inputs,
        at: graph.position_of(node).into(),
    }
}

fn kind_of(graph: &Graph, node: NodeId) -> Kind {
    match graph.op(node) {
        op if op.is_constant() => Kind::Constant,
        op if op.is_state() => Kind::State,
        op if op.is_control() => Kind::Control,
        Op::MemoryPhi(_) | Op::MergeMem(_) => Kind::Memory,
        _ if graph.ty(node) == Type::Void => Kind::Memory,
        _ => Kind::Value,
    }
}

fn kind_of_input(graph: &Graph, user: NodeId, position: usize) -> Kind {
    let op = graph.op(user);
    match graph.role(user, position) {
        Role::Control if matches!(op.shape().place, Place::Floating | Place::Phi) => Kind::Dependence,
        Role::Control => Kind::Control,
        Role::Memory => Kind::Memory,
        Role::State => Kind::State,
        Role::Value => Kind::Value,
    }
}
