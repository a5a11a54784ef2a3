//! The passes, in the order in which they run.

mod constants;
mod control;
mod dead_code;
mod dominated;
mod gvn;
mod hoist;
mod lower;
mod polls;
mod split_memory;

use crate::ir::{Graph, Op};

pub struct Pass {
    pub name: &'static str,
    pub purpose: &'static str,
    /// Whether the code is still right without it.
    pub is_optional: bool,
    /// The seed, if there is one, shuffles whatever may come in any order.
    pub(crate) run: fn(&mut Graph, Option<u64>),
}

const fn optional(name: &'static str, purpose: &'static str, run: fn(&mut Graph, Option<u64>)) -> Pass {
    Pass { name, purpose, is_optional: true, run }
}

pub const PASSES: &[Pass] = &[
    optional(
        "split-memory",
        "gives a slice its own phi where a merge has one for all of memory",
        split_memory::run,
    ),
    optional("gvn", "folds, value-numbers and forwards stores to loads until nothing changes", gvn::run),
    optional("constants", "propagates constants and ranges around loops, optimistically", constants::run),
    optional("dominated", "removes tests that a test above them has decided", dominated::run),
    optional("hoist", "moves invariant checks, and so what depends on them, out of loops", hoist::run),
    optional("polls", "removes the safepoints of loops that always make a call", polls::run),
    optional("dead-code", "removes whatever the control flow does not need", dead_code::run),
    Pass {
        name: "lower",
        purpose: "makes compressed references explicit",
        is_optional: false,
        run: lower::run,
    },
];

fn has_loops(graph: &Graph) -> bool {
    graph.nodes().any(|node| graph.op(node) == Op::Loop)
}
