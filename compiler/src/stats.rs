//! What compilations cost: time and nodes by stage, and what the parser made of each opcode.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Instant;

use serde::Serialize;

/// The costs of one compilation, or the sum of many. Times are always kept, and nodes only if `stats` is printed.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Stats {
    /// In the order in which they ran. The time of printers is in none of them. That of all the verifiers, if they
    /// ran, is in one more row, which is named [`Stats::CHECKS`].
    pub stages: Vec<StageStats>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub opcodes: BTreeMap<String, OpcodeStats>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct StageStats {
    pub name: &'static str,
    pub seconds: f64,
    /// The size of the graph that it left.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nodes: Option<u64>,
}

/// What became of the nodes with one opcode that the parser asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct OpcodeStats {
    pub built: u64,
    /// To a constant or a simpler node.
    pub folded: u64,
    /// An equal node was there already.
    pub shared: u64,
}

/// What became of one node that was asked for.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Fate {
    Built,
    Folded,
    Shared,
}

impl Stats {
    pub const CHECKS: &str = "checks";

    /// Runs a stage, and records its time.
    pub fn time<T>(&mut self, name: &'static str, stage: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = stage();
        self.stages.push(StageStats { name, seconds: start.elapsed().as_secs_f64(), nodes: None });
        result
    }

    /// Runs a verifier, and adds its time to that of the others.
    pub fn time_check<T>(&mut self, check: impl FnOnce() -> T) -> T {
        let earlier = self.check_seconds();
        self.stages.retain(|stage| stage.name != Stats::CHECKS);
        let result = self.time(Stats::CHECKS, check);
        self.stages.last_mut().expect("it was just timed").seconds += earlier;
        result
    }

    /// The compilation's own time, without the checks.
    pub fn seconds(&self) -> f64 {
        self.own_stages().map(|stage| stage.seconds).sum()
    }

    /// The time of the verifiers.
    pub fn check_seconds(&self) -> f64 {
        self.stages.iter().find(|stage| stage.name == Stats::CHECKS).map_or(0.0, |stage| stage.seconds)
    }

    fn own_stages(&self) -> impl Iterator<Item = &StageStats> {
        self.stages.iter().filter(|stage| stage.name != Stats::CHECKS)
    }

    /// Adds the costs of other compilations, which may have left out other passes.
    pub fn add(&mut self, other: &Stats) {
        let mut next = 0;
        for stage in &other.stages {
            let found = self.stages.iter().position(|own| own.name == stage.name);
            let at = found.unwrap_or_else(|| {
                self.stages.insert(next, StageStats { seconds: 0.0, nodes: None, ..*stage });
                next
            });
            let own = &mut self.stages[at];
            own.seconds += stage.seconds;
            own.nodes = stage.nodes.map(|nodes| nodes + own.nodes.unwrap_or(0)).or(own.nodes);
            next = at + 1;
        }
        for (name, counts) in &other.opcodes {
            let own = self.opcodes.entry(name.clone()).or_default();
            own.built += counts.built;
            own.folded += counts.folded;
            own.shared += counts.shared;
        }
    }

    pub(crate) fn count(&mut self, opcode: String, fate: Fate) {
        let counts = self.opcodes.entry(opcode).or_default();
        match fate {
            Fate::Built => counts.built += 1,
            Fate::Folded => counts.folded += 1,
            Fate::Shared => counts.shared += 1,
        }
    }
}

impl fmt::Display for Stats {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let total = self.seconds();
        writeln!(f, "{:<24}{:>12}{:>8}{:>11}", "stage", "ms", "share", "nodes")?;
        let row = |f: &mut fmt::Formatter, StageStats { name, seconds, nodes }: &StageStats| {
            let share = 100.0 * seconds / total.max(f64::MIN_POSITIVE);
            let nodes = nodes.map(|nodes| format!("{nodes:>11}")).unwrap_or_default();
            writeln!(f, "{name:<24}{:>12.3}{share:>7.1}%{nodes}", seconds * 1e3)
        };
        self.own_stages().try_for_each(|stage| row(f, stage))?;
        writeln!(f, "{:<24}{:>12.3}", "total", total * 1e3)?;
        self.stages
            .iter()
            .filter(|stage| stage.name == Stats::CHECKS)
            .try_for_each(|checks| row(f, checks))?;

        let mut opcodes: Vec<_> = self.opcodes.iter().collect();
        opcodes.sort_by_key(|(_, it)| std::cmp::Reverse(it.built + it.folded + it.shared));
        if !opcodes.is_empty() {
            writeln!(f, "\n{:<24}{:>12}{:>10}{:>10}", "opcode, while parsing", "built", "folded", "shared")?;
        }
        opcodes.into_iter().try_for_each(|(name, OpcodeStats { built, folded, shared })| {
            writeln!(f, "{name:<24}{built:>12}{folded:>10}{shared:>10}")
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_checks_share_a_row_that_is_outside_the_total() {
        let row = |name, seconds| StageStats { name, seconds, nodes: None };
        let mut stats = Stats { stages: vec![row(Stats::CHECKS, 8.0), row("gvn", 2.0)], ..Stats::default() };
        stats.time_check(|| ());
        assert_eq!((stats.stages.len(), stats.seconds()), (2, 2.0));
        assert!(stats.check_seconds() >= 8.0);
        let text = stats.to_string();
        let names: Vec<_> = text.lines().filter_map(|line| line.split(' ').next()).collect();
        assert_eq!(names, ["stage", "gvn", "total", "checks"]);
    }

    #[test]
    fn a_sum_keeps_the_order_of_stages_that_only_some_compilations_ran() {
        let stats = |names: &[&'static str]| Stats {
            stages: names.iter().map(|&name| StageStats { name, seconds: 1.0, nodes: Some(2) }).collect(),
            ..Stats::default()
        };
        let mut sum = stats(&["parse", "emit"]);
        sum.add(&stats(&["parse", "gvn", "emit"]));
        let rows: Vec<_> = sum.stages.iter().map(|it| (it.name, it.seconds, it.nodes)).collect();
        assert_eq!(rows, [("parse", 2.0, Some(4)), ("gvn", 1.0, Some(2)), ("emit", 2.0, Some(4))]);
    }
}
