//! List scheduling: of the instructions that could start soonest, the next is the one with the longest chain behind it.

use std::cmp::Reverse;

use super::dependences::Dependences;
use super::model::{ISSUE_WIDTH, Unit};
use super::pressure::{Counts, Pressure};

/// A processor that starts instructions in their order.
struct Pipeline<'a> {
    graph: &'a Dependences,
    cycle: u32,
    /// How many instructions each unit has started in this cycle.
    started: [u32; Unit::COUNT],
    /// When each instruction has the operands that have been started so far.
    ready: Vec<u32>,
    end: u32,
}

impl<'a> Pipeline<'a> {
    fn new(graph: &'a Dependences) -> Self {
        Pipeline { graph, cycle: 0, started: [0; Unit::COUNT], ready: vec![0; graph.timings.len()], end: 0 }
    }

    fn earliest_start(&self, place: usize) -> u32 {
        let unit = self.graph.timings[place].unit;
        let is_full = self.started.iter().sum::<u32>() == ISSUE_WIDTH
            || self.started[unit as usize] == unit.pipelines();
        self.ready[place].max(self.cycle + u32::from(is_full))
    }

    fn start(&mut self, place: usize) {
        let (cycle, timing) = (self.earliest_start(place), self.graph.timings[place]);
        if cycle > self.cycle {
            (self.cycle, self.started) = (cycle, [0; Unit::COUNT]);
        }
        self.started[timing.unit as usize] += 1;
        self.end = self.end.max(cycle + timing.latency);
        for &(follower, cycles) in &self.graph.followers[place] {
            self.ready[follower] = self.ready[follower].max(cycle + cycles);
        }
    }
}

/// An order of a run's instructions, with what it costs.
pub(super) struct Plan {
    pub(super) order: Vec<usize>,
    pub(super) cycles: u32,
    pub(super) peak: Counts,
}

impl Plan {
    pub(super) fn unchanged(graph: &Dependences, mut pressure: Pressure) -> Plan {
        let (order, mut pipeline): (Vec<usize>, _) =
            ((0..graph.timings.len()).collect(), Pipeline::new(graph));
        for &place in &order {
            pipeline.start(place);
            pressure.advance(place);
        }
        Plan { order, cycles: pipeline.end, peak: pressure.peak }
    }

    /// Where every choice would take more registers than `limit`, it takes the first in the old order.
    pub(super) fn new(graph: &Dependences, mut pressure: Pressure, limit: Counts) -> Plan {
        let (heights, mut pipeline) = (graph.heights(), Pipeline::new(graph));
        let mut waits_for = vec![0; heights.len()];
        graph.followers.iter().flatten().for_each(|&(follower, _)| waits_for[follower] += 1);
        let mut free: Vec<usize> = (0..heights.len()).filter(|&place| waits_for[place] == 0).collect();
        let mut order = Vec::with_capacity(heights.len());
        while let Some(&oldest) = free.iter().min() {
            // Only the oldest may take the last register, so that what has been begun can always be finished.
            let fits = |&place: &usize| {
                place == oldest || pressure.after(place).iter().zip(limit).all(|(&live, most)| live < most)
            };
            let rank = |&place: &usize| (pipeline.earliest_start(place), Reverse(heights[place]), place);
            let next = free.iter().copied().filter(fits).min_by_key(rank).unwrap_or(oldest);
            free.retain(|&place| place != next);
            pipeline.start(next);
            pressure.advance(next);
            order.push(next);
            for &(follower, _) in &graph.followers[next] {
                waits_for[follower] -= 1;
                free.extend((waits_for[follower] == 0).then_some(follower));
            }
        }
        Plan { order, cycles: pipeline.end, peak: pressure.peak }
    }
}
