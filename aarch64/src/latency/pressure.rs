//! Counts the registers that an order of a run's instructions takes, beyond those that are taken at its start.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::dependences::Movable;
use crate::regalloc::{Function, VReg};

/// One for each class of registers.
pub(super) type Counts = [i32; 2];

#[derive(Clone)]
pub(super) struct Pressure<'a> {
    function: &'a Function,
    run: &'a [Movable],
    /// For each value that the run defines, how many of its uses are still to come, here or elsewhere. A value from
    /// before the run is taken to outlive it.
    uses_left: FxHashMap<VReg, u32>,
    live: Counts,
    pub(super) peak: Counts,
}

impl<'a> Pressure<'a> {
    pub(super) fn new(function: &'a Function, run: &'a [Movable], use_counts: &[u32]) -> Self {
        let defs = run.iter().flat_map(|it| function.operands(it.inst)).filter(|operand| !operand.is_use());
        let uses_left = defs.map(|def| (def.value(), use_counts[def.value().index()])).collect();
        Pressure { function, run, uses_left, live: [0; 2], peak: [0; 2] }
    }

    /// What would be live if this instruction came next.
    pub(super) fn after(&self, place: usize) -> Counts {
        let (mut live, mut read) = (self.live, SmallVec::<[VReg; 4]>::new());
        for operand in self.function.operands(self.run[place].inst) {
            let (value, class) = (operand.value(), self.function.class(operand.value()) as usize);
            if operand.is_use() {
                read.push(value);
                let times = read.iter().filter(|&&it| it == value).count() as u32;
                live[class] -= i32::from(self.uses_left.get(&value) == Some(&times));
            } else {
                live[class] += 1;
            }
        }
        live
    }

    pub(super) fn advance(&mut self, place: usize) {
        self.live = self.after(place);
        self.peak = [0, 1].map(|class| self.peak[class].max(self.live[class]));
        for operand in self.function.operands(self.run[place].inst).iter().filter(|it| it.is_use()) {
            self.uses_left.entry(operand.value()).and_modify(|left| *left -= 1);
        }
    }
}

/// How often each value is read by an instruction, named by a state or passed to a block.
pub(super) fn use_counts(function: &Function) -> Vec<u32> {
    let mut counts = vec![0; function.value_count()];
    function.mentions().for_each(|value| counts[value.index()] += 1);
    counts
}
