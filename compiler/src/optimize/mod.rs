//! The passes, in the order in which they run.

mod bounds;
mod boxes;
mod conjoin;
mod constants;
mod dead_code;
mod dominated;
mod duplicate;
mod escape;
mod facts;
mod gvn;
mod inline;
mod loads;
mod locks;
mod loops;
mod lower;
mod places;
mod selects;
mod split_memory;
mod thread;
mod twins;

use crate::ir::Graph;
use loops::{hoist, peel, polls, predicate, sink, unroll, vector};

pub struct Pass {
    pub name: &'static str,
    pub purpose: &'static str,
    /// Whether the code is still right without it.
    pub is_optional: bool,
    pub(crate) run: fn(&mut Graph),
}

const fn optional(name: &'static str, purpose: &'static str, run: fn(&mut Graph)) -> Pass {
    Pass { name, purpose, is_optional: true, run }
}

pub const PASSES: &[Pass] = &[
    optional(
        "split-memory",
        "gives a slice its own phi where a merge has one for all of memory",
        split_memory::run,
    ),
    optional("gvn", "folds, value-numbers and forwards stores to loads until nothing changes", gvn::run),
    optional("inline", "inlines the calls that gain the most, and folds after each", inline::run),
    optional("constants", "propagates constants and ranges around loops, optimistically", constants::run),
    optional("dominated", "removes tests that the tests above them have decided", dominated::run),
    optional("thread", "duplicates a short block for the paths that decide its branch", thread::run),
    optional(
        "escape",
        "removes allocations and their locks, or moves them to where they escape",
        escape::run,
    ),
    optional("locks", "keeps a lock that is released and at once taken again", locks::run),
    optional("hoist", "moves invariant checks, and so what depends on them, out of loops", hoist::run),
    optional("loads", "carries loaded and stored values through merges and around loops", loads::run),
    optional("peel", "straightens, unswitches and peels loops", peel::run),
    optional(
        "predicate",
        "replaces a counted loop's range checks and poll by tests before it",
        predicate::run,
    ),
    optional(
        "redundant",
        "removes the tests that the passes since `dominated` have made redundant",
        redundant,
    ),
    optional("selects", "turns unpredictable choices between values into conditional selects", selects::run),
    optional("sink", "makes a loop's stores to one place once, after it", sink::run),
    optional("vectorize", "runs the trips of a loop over arrays side by side", vector::run),
    optional("unroll", "unrolls small counted loops, and runs long ones in strips", unroll::run),
    optional("conjoin", "makes one branch of two that share a way out", conjoin::run),
    optional("polls", "removes the safepoints of loops that always make a call", polls::run),
    optional("dead-code", "removes whatever the control flow does not need", dead_code::run),
    Pass {
        name: "lower",
        purpose: "makes boxing and compressed references explicit",
        is_optional: false,
        run: lower::run,
    },
];

fn redundant(graph: &mut Graph) {
    dominated::run(graph);
    hoist::run(graph);
}
