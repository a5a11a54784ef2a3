//! The dependence graph of a run of instructions: which must follow which, and how many cycles later.

use rustc_hash::FxHashMap;
use seaway_compiler::ir::Effects;
use smallvec::SmallVec;

use super::model::Timing;
use crate::regalloc::{Function, Inst, VReg};

/// An instruction that may move.
pub(super) struct Movable {
    pub(super) inst: Inst,
    pub(super) timing: Timing,
    /// Those of the load or store that it does.
    pub(super) effects: Effects,
}

/// Instructions go by their places in the run, and every edge leads to a later one.
pub(super) struct Dependences {
    pub(super) timings: Vec<Timing>,
    /// For each instruction, those that must follow it, each with the cycles from its start to theirs.
    pub(super) followers: Vec<SmallVec<[(usize, u32); 4]>>,
    /// For each value that goes to a parameter which the run reads: its instruction, and the parameter's readers.
    carried: Vec<(usize, SmallVec<[usize; 4]>)>,
}

impl Dependences {
    /// `parameters` gives the block parameter that a value is passed to.
    pub(super) fn new(
        function: &Function,
        run: &[Movable],
        parameters: &FxHashMap<VReg, VReg>,
    ) -> Dependences {
        let mut followers = vec![SmallVec::new(); run.len()];
        let mut definers: FxHashMap<VReg, usize> = FxHashMap::default();
        let mut readers: FxHashMap<VReg, SmallVec<[usize; 4]>> = FxHashMap::default();
        let (mut accesses, mut passed) = (Vec::<usize>::new(), Vec::new());
        for (place, movable) in run.iter().enumerate() {
            let operands = function.operands(movable.inst);
            let mut follow = |earlier: usize, cycles| followers[earlier].push((place, cycles));
            for def in operands.iter().filter(|operand| !operand.is_use()) {
                // It can take the register of the value that it succeeds only once that is dead. Sooner costs a move.
                let tied = def.tied_use().map(|index| operands[index].value());
                let succeeded = tied.iter().chain(parameters.get(&def.value()));
                succeeded
                    .filter_map(|value| readers.get(value))
                    .flatten()
                    .for_each(|&reader| follow(reader, 0));
                definers.insert(def.value(), place);
                passed.extend(parameters.get(&def.value()).map(|parameter| (place, parameter)));
            }
            for value in operands.iter().filter(|operand| operand.is_use()).map(|operand| operand.value()) {
                if let Some(&definer) = definers.get(&value) {
                    follow(definer, run[definer].timing.latency);
                }
                readers.entry(value).or_default().push(place);
            }
            if movable.effects != Effects::NONE {
                // Stores also keep their order among themselves, so that those to one cache line stay together.
                let is_ordered = |other: Effects| {
                    other.conflicts_with(movable.effects)
                        || (other.writes.is_some() && movable.effects.writes.is_some())
                };
                accesses
                    .iter()
                    .filter(|&&it| is_ordered(run[it].effects))
                    .for_each(|&earlier| follow(earlier, 0));
                accesses.push(place);
            }
        }
        let carried =
            passed.into_iter().filter_map(|(place, parameter)| Some((place, readers.remove(parameter)?)));
        Dependences {
            timings: run.iter().map(|it| it.timing).collect(),
            followers,
            carried: carried.collect(),
        }
    }

    /// The cycles of the longest chain that leads from one trip of a loop to the same place in the next.
    pub(super) fn recurrence(&self) -> u32 {
        let round_trip = |(last, firsts): &(usize, SmallVec<[usize; 4]>)| {
            let mut starts = vec![None; self.timings.len()];
            firsts.iter().for_each(|&first| starts[first] = Some(0));
            for place in 0..*last {
                let Some(start) = starts[place] else { continue };
                // The other edges only keep an order, which the processor is free to change.
                for &(follower, cycles) in self.followers[place].iter().filter(|edge| edge.1 > 0) {
                    starts[follower] = starts[follower].max(Some(start + cycles));
                }
            }
            Some(starts[*last]? + self.timings[*last].latency)
        };
        self.carried.iter().filter_map(round_trip).max().unwrap_or(0)
    }

    /// For each instruction, the cycles of the longest chain that begins with it.
    pub(super) fn heights(&self) -> Vec<u32> {
        let mut heights = vec![0; self.timings.len()];
        for place in (0..heights.len()).rev() {
            let chains = self.followers[place].iter().map(|&(follower, cycles)| cycles + heights[follower]);
            heights[place] = chains.fold(self.timings[place].latency, u32::max);
        }
        heights
    }
}
