//! The names that the source gave to parameters and phis.

use crate::id::{Id, Table};
use crate::ir::{Graph, NodeId, Op};

/// From `ireturn` to `return`, and `athrow`.
fn leaves_method(opcode: u8) -> bool {
    matches!(opcode, 172..=177 | 191)
}

/// A phi that a pass has made or copied goes by the local that a frame state of its own method keeps it in.
fn name_in_states<'a>(graph: &'a Graph, phi: NodeId) -> Option<&'a str> {
    graph.uses(phi).find_map(|(user, at)| {
        let Op::State { frame, .. } = graph.op(user) else { return None };
        let (layout, scope) = (&graph.frames[frame], graph.position_of(phi).scope);
        if layout.position.scope != scope {
            return None;
        }
        let slot = *layout.slots.get(at)?;
        graph.parsed.scopes[scope].code.body.local_name(slot as usize, layout.position.bci)
    })
}

pub(crate) struct SourceNames<'a> {
    names: Table<NodeId, Option<&'a str>>,
}

impl<'a> SourceNames<'a> {
    pub(crate) fn new(graph: &'a Graph) -> SourceNames<'a> {
        let mut names = Table::filled(graph.capacity(), None);
        for &(node, slot) in graph.local_slots.iter().rev() {
            let position = graph.position_of(node);
            let body = graph.parsed.scopes[position.scope].code.body;
            // The frames that merge at an exit hold the result where the first local would be.
            let is_result = graph.op(node) == Op::Phi
                && body.code.get(position.bci as usize).copied().is_some_and(leaves_method);
            names[node] = if is_result { None } else { body.local_name(slot.into(), position.bci) };
        }
        for (node, name) in graph.given_names.iter() {
            names[node] = name.as_deref();
        }
        let made = graph.nodes().filter(|node| node.index() >= graph.given_names.len());
        let phis: Vec<NodeId> = made.filter(|&node| graph.op(node) == Op::Phi).collect();
        for &phi in &phis {
            names[phi] = names[phi].or_else(|| name_in_states(graph, phi));
        }
        // The copy of a loop hands its variables on to the original.
        for &phi in &phis {
            let is_twin = |&user: &NodeId| {
                graph.op(user) == Op::Phi && graph.position_of(user) == graph.position_of(phi)
            };
            let twins = graph.users(phi).filter(is_twin).filter(|&user| graph.entry_value(user) == phi);
            names[phi] = names[phi].or_else(|| twins.into_iter().find_map(|twin| names[twin]));
        }
        SourceNames { names }
    }

    pub(crate) fn get(&self, node: NodeId) -> Option<&'a str> {
        self.names[node]
    }
}
