//! Switches, as a search by frequency over ranges of keys, with a jump table wherever the ranges are dense.

use std::convert::Infallible;

use seaway_vm::bytecode::{Relation, Switch};
use seaway_vm::{Action, Bci, Kind, Reason};

use super::{Ended, Parser, Step};
use crate::fold::Condition;
use crate::ir::{Binary, NodeId, Op, SwitchTable, Test, Type};

const MIN_RANGES_IN_TABLE: usize = 5;
const MAX_ENTRIES_PER_RANGE: i64 = 6;
/// Even a case that never ran has a weight, so that the search among such cases is balanced.
const LEAST_WEIGHT: f32 = 1e-6;

/// The keys from `low` to `high` go to `target`, or if there is none, to the interpreter.
#[derive(Clone, Copy)]
struct Keys {
    low: i64,
    high: i64,
    target: Option<Bci>,
    weight: f32,
}

impl Parser<'_, '_> {
    pub(super) fn switch(&mut self, switch: &Switch) -> Step {
        let key = self.path.frame.peek(1).node;
        let ranges = self.ranges_of(switch, key);
        if ranges.iter().any(|keys| keys.target.is_none()) {
            self.checkpoint();
        }
        self.path.frame.pop(Kind::Int);
        self.search(key, &ranges).map(drop)
    }

    /// Ranges that cover the key's type, in order. No two neighbours have the same target.
    fn ranges_of(&mut self, switch: &Switch, key: NodeId) -> Vec<Keys> {
        let count = switch.cases.len();
        let profile =
            self.profile().map(|profile| &profile.probabilities[..]).filter(|seen| seen.len() == count + 1);
        let mut outcome = |case: usize, target| {
            let weight = profile.map_or(1.0, |seen| seen[case]);
            let is_pruned = weight <= 0.0 && self.may_prune(target);
            (if is_pruned { None } else { Some(target) }, weight.max(LEAST_WEIGHT))
        };
        let (default, default_weight) = outcome(count, switch.default);
        let mut ranges = Vec::with_capacity(2 * count + 1);
        let mut low = i64::from(i32::MIN);
        let gap =
            |low, high| Keys { low, high, target: default, weight: default_weight / (count + 1) as f32 };
        for (case, &(key, target)) in switch.cases.iter().enumerate() {
            let (key, (target, weight)) = (i64::from(key), outcome(case, target));
            ranges.extend([gap(low, key - 1), Keys { low: key, high: key, target, weight }]);
            low = key + 1;
        }
        ranges.push(gap(low, i32::MAX.into()));
        let possible = self.graph.ty(key).range().expect("the key is an int");
        for keys in &mut ranges {
            (keys.low, keys.high) = (keys.low.max(possible.low), keys.high.min(possible.high));
        }
        ranges.retain(|keys| keys.low <= keys.high);
        joined(ranges)
    }

    /// The key is known to lie in one of the ranges.
    fn search(&mut self, key: NodeId, ranges: &[Keys]) -> Step<Infallible> {
        let total = weight_of(ranges);
        let &[first, ref inner @ .., last] = ranges else { return self.leave_for(ranges[0].target) };
        let heaviest = (0..inner.len()).max_by(|&a, &b| inner[a].weight.total_cmp(&inner[b].weight));
        let is_lone_island = inner.len() == 1 && first.target == last.target;
        if let Some(at) = heaviest.filter(|&at| is_lone_island || inner[at].weight > total / 2.0) {
            let (keys, mut rest) = (inner[at], ranges.to_vec());
            rest.remove(at + 1);
            rest[at].high = keys.high;
            let within = self.is_within(key, keys.low, keys.high).1;
            self.branch_off(within, keys.weight / total, |parser| parser.leave_for(keys.target))?;
            return self.search(key, &joined(rest));
        }
        let entries = last.low - first.high - 1;
        if inner.len() >= MIN_RANGES_IN_TABLE && entries <= MAX_ENTRIES_PER_RANGE * inner.len() as i64 {
            let (index, within) = self.is_within(key, first.high + 1, last.low - 1);
            self.branch_off(within, weight_of(inner) / total, |parser| parser.jump_table(index, inner))?;
            return self.search(key, &joined(vec![Keys { high: last.low - 1, ..first }, last]));
        }
        let mut below = 0.0;
        let lighter_half = ranges.iter().take_while(|keys| {
            below += keys.weight;
            below <= total / 2.0
        });
        let (lower, upper) = ranges.split_at(lighter_half.count().clamp(1, ranges.len() - 1));
        let pivot = self.graph.int(upper[0].low as i32);
        let is_lower = self.graph.relation(Relation::Lt, key, pivot);
        self.branch_off(is_lower, weight_of(lower) / total, |parser| parser.search(key, lower))?;
        self.search(key, upper)
    }

    /// The key's distance from `low`, and the test that it is no higher than `high`.
    fn is_within(&mut self, key: NodeId, low: i64, high: i64) -> (NodeId, Condition) {
        let index = self.graph.binary_with(Binary::Sub, key, low);
        let (test, operand, limit) =
            if low == high { (Test::Equal, key, low) } else { (Test::Below, index, high - low + 1) };
        let limit = self.graph.int(limit as i32);
        (index, self.graph.test(Op::Compare(test), &[operand, limit]))
    }

    fn jump_table(&mut self, index: NodeId, ranges: &[Keys]) -> Step<Infallible> {
        let mut targets: Vec<Option<Bci>> = ranges.iter().map(|keys| keys.target).collect();
        targets.sort_unstable();
        targets.dedup();
        let mut table = SwitchTable { branches: Vec::new(), probabilities: vec![0.0; targets.len()] };
        let total = weight_of(ranges);
        for keys in ranges {
            let branch = targets.partition_point(|&target| target < keys.target);
            table.branches.extend((keys.low..=keys.high).map(|_| branch as u32));
            table.probabilities[branch] += keys.weight / total;
        }
        let table = self.graph.switches.push(table);
        let switch = self.append(Op::Switch(table), &[index], Type::Void);
        let before = std::mem::take(&mut self.path);
        for (branch, target) in targets.into_iter().enumerate() {
            self.path = before.clone();
            self.path.control = self.graph.add(Op::Branch(branch as u32), &[switch], Type::Void);
            self.path.frequency *= self.graph.switches[table].probabilities[branch];
            let Err(Ended) = self.leave_for(target);
        }
        Err(Ended)
    }

    fn leave_for(&mut self, target: Option<Bci>) -> Step<Infallible> {
        match target {
            Some(target) => self.jump(target),
            None => self.trap(Reason::UntakenBranch, Action::Reprofile),
        }
    }
}

fn weight_of(ranges: &[Keys]) -> f32 {
    ranges.iter().map(|keys| keys.weight).sum()
}

fn joined(mut ranges: Vec<Keys>) -> Vec<Keys> {
    ranges.dedup_by(|next, kept| {
        let same = next.target == kept.target;
        if same {
            (kept.high, kept.weight) = (next.high, kept.weight + next.weight);
        }
        same
    });
    ranges
}
