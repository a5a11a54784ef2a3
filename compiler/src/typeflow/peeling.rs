//! How an entry inside a loop nest gets out of it.

use smallvec::SmallVec;

use super::{Bytecode, FlowBlockId, RunId};
use crate::flow::{Dominators, Flow, LoopNest};
use crate::id::{Id, Table};

/// Beyond this many bytes of copied code, the inner loops of a nest share their header with the outer ones.
const PEELING_BUDGET: usize = 6000;

/// Gives an entry inside a loop nest a copy of the rest of the trip that each enclosing loop is making.
///
/// Without it the entry would be a second way into those loops. A block's level counts the loops around the entry,
/// from the outside in, that are still in that partial trip. Reaching a loop's header, or leaving it, ends the trip.
/// At level 0 the nest is entered from the top, as it is in a normal compilation.
pub(super) struct Peeling {
    /// The highest level that each run can be at. Empty if nothing is peeled.
    highest: Table<RunId, u32>,
    first_level: u32,
}

impl Peeling {
    pub(super) fn new(code: &Bytecode, entry: RunId, order: &[usize], ranks: &Table<RunId, u32>) -> Peeling {
        let mut peeling = Peeling { highest: Table::default(), first_level: 0 };
        if entry == RunId::FIRST {
            return peeling;
        }
        let ranked = |run: RunId| FlowBlockId(ranks[run]);
        let mut flow = RankedRuns(Table::filled(order.len(), SmallVec::new()));
        for run in order.iter().map(|&run| RunId::new(run)) {
            code.all_successors(run).for_each(|successor| flow.0[ranked(successor)].push(ranked(run)));
        }
        let loops = LoopNest::new(&flow, &Dominators::new(&flow));
        let peeled: Vec<FlowBlockId> =
            loops.enclosing(ranked(entry)).filter(|&header| header != ranked(entry)).collect();
        let level = |run| {
            peeled
                .iter()
                .filter(|&&header| header != ranked(run) && loops.contains(header, ranked(run)))
                .count()
        };
        let highest: Vec<u32> = code.runs.ids().map(|run| level(run) as u32).collect();
        let copied = code.runs.values().iter().zip(&highest).map(|(run, &level)| {
            (code.bci_after(run.instructions.end - 1) - run.start) as usize * level as usize
        });
        if copied.sum::<usize>() <= PEELING_BUDGET {
            peeling = Peeling { highest: highest.into(), first_level: peeled.len() as u32 };
        }
        peeling
    }

    pub(super) fn first_level(&self) -> u32 {
        self.first_level
    }

    /// The level of a run that is reached from a block at `level`.
    pub(super) fn level_at(&self, run: RunId, level: u32) -> u32 {
        if level == 0 { 0 } else { level.min(self.highest[run]) }
    }
}

/// The predecessors of the reachable runs, by their rank in reverse post-order.
struct RankedRuns(Table<FlowBlockId, SmallVec<[FlowBlockId; 2]>>);

impl Flow for RankedRuns {
    type Block = FlowBlockId;

    fn block_count(&self) -> usize {
        self.0.len()
    }

    fn predecessors(&self, block: FlowBlockId) -> &[FlowBlockId] {
        &self.0[block]
    }
}
