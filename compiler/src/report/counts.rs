//! How many of each costly thing the code has, in all and in each loop.

use std::collections::BTreeMap;

use seaway_vm::Bci;
use serde::Serialize;

use super::{InstructionView, line_of};
use crate::id::Id;
use crate::ir::{Graph, NodeId, Op};
use crate::print;
use crate::schedule::{BlockId, Schedule};

/// What is counted. A check counts as `check`, and as its kind unless it has been hoisted.
pub const THINGS: &[&str] = &[
    "allocation",
    "call",
    "check",
    "null-check",
    "range-check",
    "class-cast",
    "array-store",
    "zero-divisor",
    "load",
    "array-length",
    "store",
    "lock",
    "division",
    "poll",
    "spill",
];

/// How many there are of each of [`THINGS`]. One that does not occur is left out.
pub type Tally = BTreeMap<&'static str, u32>;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Counts {
    pub method: Tally,
    /// What is inside any loop.
    pub in_loops: Tally,
    pub loops: Vec<LoopCounts>,
}

/// One loop of the code, with those inside it. A loop of the source may have become several.
#[derive(Clone, Debug, Serialize)]
pub struct LoopCounts {
    /// Of its header in the compiled method, or of the call that it was inlined through.
    pub bci: Bci,
    pub line: Option<u32>,
    pub things: Tally,
}

impl Counts {
    pub fn new(graph: &Graph, schedule: &Schedule, assembly: &[InstructionView]) -> Counts {
        let cfg = &schedule.cfg;
        let headers: Vec<BlockId> = cfg.blocks.ids().filter(|&block| cfg.loops.is_header(block)).collect();
        let loops = headers.iter().map(|&header| empty_loop(graph, cfg.head(header))).collect();
        let mut counts = Counts { loops, ..Counts::default() };
        let mut count = |block: BlockId, thing: &'static str| {
            *counts.method.entry(thing).or_default() += 1;
            if cfg.loops.depth(block) > 0 {
                *counts.in_loops.entry(thing).or_default() += 1;
            }
            for index in cfg.loops.enclosing(block).filter_map(|header| headers.binary_search(&header).ok()) {
                *counts.loops[index].things.entry(thing).or_default() += 1;
            }
        };
        for block in cfg.blocks.ids() {
            let all = schedule.nodes(block).iter().flat_map(|&node| things(graph, graph.op(node)));
            all.for_each(|thing| count(block, thing));
        }
        let spills = assembly.iter().filter(|instruction| instruction.is_spill);
        spills.filter_map(|spill| spill.block).for_each(|block| count(BlockId::new(block), "spill"));
        counts
    }
}

fn empty_loop(graph: &Graph, header: NodeId) -> LoopCounts {
    let mut position = graph.position_of(header);
    while let Some(caller) = graph.scopes[position.scope].caller {
        position = caller;
    }
    let line = line_of(graph.parsed.scopes[position.scope].code.body, position.bci);
    LoopCounts { bci: position.bci, line, things: Tally::new() }
}

/// What a node with this op counts as.
pub(super) fn things(graph: &Graph, op: Op) -> impl Iterator<Item = &'static str> + use<> {
    let kind = match op {
        Op::Guard { trap, .. } => Some(graph.traps[trap].speculation.reason.name()),
        _ => None,
    };
    let thing = match op {
        Op::Guard { .. } => Some("check"),
        Op::Call(_) | Op::Invoke(_) | Op::Native(_) | Op::Math(_) => Some("call"),
        Op::ArrayLength => Some("array-length"),
        Op::Lock(_) => Some("lock"),
        Op::Quotient | Op::Remainder => Some("division"),
        Op::Safepoint => Some("poll"),
        Op::OsrLoad(..) | Op::CanStore => None,
        _ if op.is_allocation() => Some("allocation"),
        // By name, so that volatile, raw and vector accesses count too.
        _ => {
            let opcode = print::opcode(graph, op);
            ["load", "store"].into_iter().find(|access| opcode.split('-').any(|word| word == *access))
        }
    };
    thing.into_iter().chain(kind.filter(|kind| THINGS.contains(kind)))
}
