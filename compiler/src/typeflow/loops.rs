//! What typeflow finds out about loops: what each changes, and how an entry inside a nest gets out of it.

use fixedbitset::FixedBitSet;
use seaway_vm::bytecode::Instruction;
use seaway_vm::{InitState, Operand};
use smallvec::SmallVec;

use super::{Bytecode, FlowBlock, FlowBlockId, RunId};
use crate::flow::{Dominators, Flow, LoopNest};
use crate::id::{Id, Table};

/// What needs a phi at a loop's header, besides the operand stack.
#[derive(Clone, Debug)]
pub(crate) struct LoopChanges {
    pub locals: FixedBitSet,
    pub locks: bool,
    pub memory: bool,
}

pub(super) fn find_changes(
    code: &Bytecode,
    loops: &LoopNest<FlowBlockId>,
    blocks: &mut Table<FlowBlockId, FlowBlock>,
) {
    let unchanged = || LoopChanges {
        locals: FixedBitSet::with_capacity(code.body.max_locals.into()),
        locks: false,
        memory: false,
    };
    // Backwards, so that a loop is complete when its header passes it on to the loop around it.
    for block in blocks.ids().rev() {
        let Some(header) = loops.innermost(block) else { continue };
        let run = &code.runs[blocks[block].run];
        let changes = blocks[header].changes.get_or_insert_with(unchanged);
        for (bci, instruction) in &code.instructions[run.instructions.clone()] {
            match *instruction {
                Instruction::Store(_, local) | Instruction::Increment(local, _) => {
                    changes.locals.insert(local.into())
                }
                Instruction::MonitorEnter | Instruction::MonitorExit => {
                    (changes.locks, changes.memory) = (true, true)
                }
                Instruction::PutField { .. } | Instruction::ArrayStore(_) | Instruction::Invoke(_) => {
                    changes.memory = true
                }
                Instruction::GetField { .. } | Instruction::New => {
                    changes.memory |= acquires(code, code.body.operand(*bci))
                }
                _ => {}
            }
        }
        if let Some(outer) = loops.outer(header).filter(|_| block == header) {
            let inner = changes.clone();
            let changes = blocks[outer].changes.get_or_insert_with(unchanged);
            changes.locals.union_with(&inner.locals);
            changes.locks |= inner.locks;
            changes.memory |= inner.memory;
        }
    }
}

/// Whether reading a field or allocating may make other threads' writes visible.
fn acquires(code: &Bytecode, operand: Option<&Operand>) -> bool {
    let is_incomplete = |class| code.vm.init_state(class) != InitState::Initialized;
    match operand {
        Some(Operand::Field(field)) => {
            field.is_volatile || (field.static_base.is_some() && is_incomplete(field.holder))
        }
        Some(&Operand::Class(class)) => is_incomplete(class),
        _ => false,
    }
}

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
