//! Checks that a graph is well formed, and that it carries its proofs. `docs/ir.md` explains each rule.
//!
//! | Module | Demands |
//! |---|---|
//! | [`form`] | Each input is of the sort that its op declares, and each control node has its successors |
//! | [`dominance`] | Every node is dominated by its inputs, even when all stand as early as they can |
//! | [`proofs`] | Each type, and all that an op needs of its operands, follows from inputs and dependences |
//!
//! Each group of rules relies on those before it, so that no graph, however damaged, makes the verifier panic.

mod dominance;
mod form;
mod proofs;

use std::fmt;

use crate::ir::{Graph, NodeId};

/// The first rule that a graph breaks.
pub(crate) struct Violation {
    pub node: NodeId,
    pub problem: &'static str,
    description: String,
}

type Checked = Result<(), &'static str>;

pub(crate) fn verify(graph: &Graph) -> Result<(), Violation> {
    let violation = |(node, problem): (NodeId, &'static str)| {
        let description = format!("{node:?} is {:?} of {:?}", graph.op(node), graph.inputs(node));
        Violation { node, problem, description }
    };
    let check_all = |check: fn(&Graph, NodeId) -> Checked| {
        graph.nodes().try_for_each(|node| check(graph, node).map_err(|problem| violation((node, problem))))
    };
    check_all(form::check_inputs)?;
    check_all(form::check_uses)?;
    dominance::check(graph).map_err(violation)?;
    check_all(proofs::check)
}

fn ensure(holds: bool, problem: &'static str) -> Checked {
    if holds { Ok(()) } else { Err(problem) }
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.problem, self.description)
    }
}
