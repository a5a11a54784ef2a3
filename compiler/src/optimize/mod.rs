//! The passes, in the order in which they run, and the reasons for that order.
//!
//! No pass calls another. They share only [`gvn::Gvn`], through which they edit the graph.

mod bounds;
mod boxes;
mod coalesce;
mod conjoin;
mod constants;
mod control_order;
mod dominated;
mod duplicate;
mod equalities;
mod escape;
mod facts;
mod gvn;
mod inline;
mod latency;
mod loads;
mod locks;
mod loops;
mod lower;
mod pack;

mod selects;
mod speculative_cost;
mod spread;
mod ssa;
mod strengthen;
mod substitute;
mod thread;
mod twins;
mod vector_boxes;

use crate::ir::Graph;
use loops::{closed_form, hoist, peel, polls, predicate, sink, unroll, vector};

pub struct Pass {
    pub name: &'static str,
    pub purpose: &'static str,
    /// Whether the code is still right without it.
    pub is_optional: bool,
    work: Work,
}

enum Work {
    Once(fn(&mut Graph)),
    /// `run` is given the number of its round, and says whether it changed the graph. If it did, the pass named by
    /// `then` follows, and after that the next round.
    Rounds {
        run: fn(&mut Graph, usize) -> bool,
        rounds: usize,
        then: &'static str,
    },
    /// These passes, once more.
    Again(&'static [&'static str]),
}

const fn optional(name: &'static str, purpose: &'static str, run: fn(&mut Graph)) -> Pass {
    Pass { name, purpose, is_optional: true, work: Work::Once(run) }
}

pub const PASSES: &[Pass] = &[
    optional(
        "split-memory",
        "splits a phi of all memory into phis of the slices that differ",
        gvn::split_memory::run,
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
    Pass {
        name: "hoist",
        purpose: "moves invariant checks, and so what depends on them, out of loops",
        is_optional: true,
        work: Work::Rounds { run: hoist::run, rounds: 1, then: "dominated" },
    },
    optional("loads", "carries loaded and stored values through merges and around loops", loads::run),
    optional("equalities", "computes with a constant below a test for it", equalities::run),
    Pass {
        name: "rethread",
        purpose: "threads the branches that `escape` and `loads` have let some paths decide",
        is_optional: true,
        work: Work::Again(&["thread"]),
    },
    Pass {
        name: "peel",
        purpose: "straightens, unswitches and peels loops",
        is_optional: true,
        work: Work::Rounds { run: peel::run, rounds: 3, then: "dominated" },
    },
    optional(
        "predicate",
        "replaces a counted loop's range checks and poll by tests before it",
        predicate::run,
    ),
    Pass {
        name: "redundant",
        purpose: "removes the tests that the passes since `dominated` have made redundant",
        is_optional: true,
        work: Work::Again(&["dominated", "hoist"]),
    },
    optional("strengthen", "makes a guard do the work of later ones", strengthen::run),
    optional("coalesce", "makes one access of those that move a number byte by byte", coalesce::run),
    optional("selects", "turns unpredictable choices between values into conditional selects", selects::run),
    optional("closed-form", "computes where a loop ends up, if it only steps variables", closed_form::run),
    optional("sink", "makes a loop's stores to one place once, after it", sink::run),
    optional("vectorize", "runs the trips of a loop over arrays side by side", vector::run),
    optional("unroll", "unrolls small counted loops, and runs long ones in strips", unroll::run),
    optional("pack", "makes one vector statement of like statements on neighbouring elements", pack::run),
    Pass {
        name: "conjoin",
        purpose: "makes one branch of two that share a way out",
        is_optional: true,
        work: Work::Rounds { run: conjoin::run, rounds: 1, then: "selects" },
    },
    optional(
        "polls",
        "removes the safepoints of loops that always make a call, and puts others last in their trips",
        polls::run,
    ),
    optional("dead-code", "removes whatever the control flow does not need", |graph| drop(graph.sweep())),
    optional(
        "spread",
        "gives rare paths their own copies of values that the usual path does not need",
        spread::run,
    ),
    Pass {
        name: "lower",
        purpose: "makes boxing and compressed references explicit",
        is_optional: false,
        work: Work::Once(lower::run),
    },
];

/// The first pass of each row must come before the second, for the reason given. The build checks [`PASSES`] by it.
const ORDER: &[(&str, &str, &str)] = &[
    ("split-memory", "gvn", "a load can leave a loop only once its slice has a phi of its own"),
    ("inline", "escape", "a call is parsed again from its state, which must have no virtual objects yet"),
    (
        "inline",
        "constants",
        "the parser leaves out checks by ranges, so it must see none that holds only in a loop",
    ),
    ("thread", "escape", "it separates the path with a new object from the path with null"),
    ("escape", "locks", "a lock that can go altogether should not be merged first"),
    ("hoist", "loads", "a load can be carried around a loop only if its address is known before it"),
    ("hoist", "equalities", "a test that has left its loop stands above all of the loop's shifts"),
    ("loads", "rethread", "it makes the phis whose inputs decide a test"),
    ("hoist", "peel", "only a check that could not be hoisted is worth a peeled trip"),
    ("peel", "predicate", "a copy of a loop would not be known to be counted"),
    (
        "predicate",
        "sink",
        "it finds the counted loops, and removes the polls that would keep a store in place",
    ),
    ("predicate", "strengthen", "a check that can leave its loop should not be merged first"),
    ("strengthen", "coalesce", "a guard between two stores keeps them apart"),
    ("coalesce", "vectorize", "a loop over whole numbers steps from one to the next"),
    ("predicate", "closed-form", "it finds the counted loops"),
    ("predicate", "vectorize", "it finds the counted loops, and removes their range checks"),
    ("predicate", "unroll", "it finds the counted loops"),
    ("selects", "vectorize", "a minimum or maximum is a reduction only once it is no branch"),
    ("vectorize", "unroll", "an unrolled loop no longer steps by one"),
    ("strengthen", "pack", "a guard between two stores keeps them apart"),
    ("unroll", "pack", "no loop pass need then know of its vectors, and it finds more in unrolled loops"),
    ("unroll", "conjoin", "the loop passes cannot read an exit that is joined to another test"),
    ("unroll", "polls", "a strip takes its state from the loop's poll"),
    ("polls", "spread", "any pass that numbers values would merge the copies again"),
    ("dead-code", "lower", "types are not inferred again after lowering, so it comes last"),
];

const _: () = {
    let mut row = 0;
    while row < ORDER.len() {
        let (earlier, later, reason) = ORDER[row];
        assert!(index_of(earlier) < index_of(later), "{}", reason);
        row += 1;
    }
};

const fn index_of(name: &str) -> usize {
    let mut index = 0;
    while !PASSES[index].name.eq_ignore_ascii_case(name) {
        index += 1;
    }
    index
}

impl Pass {
    pub(crate) fn is_enabled(&self, disabled: &[String]) -> bool {
        !self.is_optional || !disabled.iter().any(|name| name == self.name)
    }

    /// Runs it, with those of the passes that its row names which are not disabled.
    pub(crate) fn run(&self, graph: &mut Graph, disabled: &[String]) {
        let run_other = |graph: &mut Graph, name: &str| {
            let pass = &PASSES[index_of(name)];
            if pass.is_enabled(disabled) {
                pass.run(graph, disabled);
            }
        };
        graph.splits_memory = PASSES[const { index_of("split-memory") }].is_enabled(disabled);
        graph.begin_stage(self.name);
        match self.work {
            Work::Once(run) => run(graph),
            Work::Again(names) => names.iter().for_each(|name| run_other(graph, name)),
            Work::Rounds { run, rounds, then } => {
                for round in 0..rounds {
                    graph.begin_stage(self.name);
                    if !run(graph, round) {
                        break;
                    }
                    run_other(graph, then);
                }
            }
        }
    }
}
