//! Which locals may still be read.
//!
//! It covers all of the bytecode, whatever is unloaded or unlikely, because the interpreter takes over wherever
//! compiled code leaves off. What a handler reads is live throughout its range. A long or double is live in its
//! first slot only.

use fixedbitset::FixedBitSet;
use seaway_vm::bytecode::Instruction;
use smallvec::SmallVec;

use super::{Bytecode, Run, RunId};
use crate::Bailout;
use crate::id::Table;
use crate::typeflow::limits::Budget;

#[derive(Default)]
pub(crate) struct Liveness {
    live_in: Table<RunId, FixedBitSet>,
    /// The instructions after which the local that they name is dead.
    last_touches: FixedBitSet,
}

impl Liveness {
    pub(super) fn new(code: &Bytecode) -> Result<Liveness, Bailout> {
        let locals = usize::from(code.body.max_locals);
        for (bci, instruction) in &code.instructions {
            if let Some((local, slots)) =
                local_of(instruction).filter(|(local, slots)| local + slots > locals)
            {
                return Err(Bailout::invalid(
                    *bci,
                    format!("local {} is beyond max_locals", local + slots - 1),
                ));
            }
        }
        let (mut slots, mut steps) = (Budget::SLOTS, Budget::STEPS);
        slots.spend(code.runs.len() * locals)?;
        let mut live = FixedBitSet::with_capacity(locals);
        let mut caught = live.clone();
        let mut liveness = Liveness {
            live_in: Table::filled(code.runs.len(), live.clone()),
            last_touches: FixedBitSet::with_capacity(code.instructions.len()),
        };
        let mut predecessors: Table<RunId, SmallVec<[RunId; 2]>> =
            Table::filled(code.runs.len(), SmallVec::new());
        for run in code.runs.ids() {
            code.all_successors(run).for_each(|successor| predecessors[successor].push(run));
        }
        // After one sweep from the end, the latest change is followed first. So all that is live round a nest
        // travels together, from its outermost back edge inwards.
        let (mut sweep, mut pending) = (code.runs.ids().rev(), Vec::new());
        let mut is_stale = Table::filled(code.runs.len(), true);
        while let Some(run) = sweep.next().or_else(|| pending.pop()) {
            let Run { instructions, successors, handlers, .. } = &code.runs[run];
            steps
                .spend(instructions.len() + (1 + successors.len() + handlers.len()) * locals.div_ceil(64))?;
            is_stale[run] = false;
            liveness.walk_back(code, run, &mut live, &mut caught);
            if liveness.live_in[run] != live {
                let stale =
                    predecessors[run].iter().filter(|&&it| !std::mem::replace(&mut is_stale[it], true));
                pending.extend(stale.copied());
                std::mem::swap(&mut liveness.live_in[run], &mut live);
            }
        }
        Ok(liveness)
    }

    pub(crate) fn is_live_in(&self, run: RunId, local: usize) -> bool {
        self.live_in[run].contains(local)
    }

    /// Whether the local that the instruction with this index names is dead after it.
    pub(crate) fn is_last_touch(&self, index: usize) -> bool {
        self.last_touches.contains(index)
    }

    /// Leaves in `live` what is live at the start of a run. `caught` is scratch.
    fn walk_back(&mut self, code: &Bytecode, run: RunId, live: &mut FixedBitSet, caught: &mut FixedBitSet) {
        let run = &code.runs[run];
        caught.clear();
        run.handlers.iter().for_each(|handler| caught.union_with(&self.live_in[code.run_at(handler.1)]));
        live.clear();
        live.union_with(caught);
        run.successors.iter().for_each(|&successor| live.union_with(&self.live_in[successor]));
        for index in run.instructions.clone().rev() {
            let instruction = &code.instructions[index].1;
            let Some((local, slots)) = local_of(instruction) else { continue };
            self.last_touches.set(index, !live.contains(local));
            match instruction {
                Instruction::Store(..) => {
                    (local..local + slots).for_each(|slot| live.set(slot, caught.contains(slot)))
                }
                _ => live.insert(local),
            }
        }
    }
}

/// The local that an instruction names, and how many slots it takes.
fn local_of(instruction: &Instruction) -> Option<(usize, usize)> {
    match *instruction {
        Instruction::Load(kind, local) | Instruction::Store(kind, local) => {
            Some((local.into(), kind.slots()))
        }
        Instruction::Increment(local, _) | Instruction::Ret(local) => Some((local.into(), 1)),
        _ => None,
    }
}
