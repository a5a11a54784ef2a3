//! Checks that selection has kept the order of memory accesses that the schedule gave it.
//!
//! Selection moves things within a block. It pairs loads and stores, folds a null guard into a later access, leaves
//! out the barriers of a store into a new object, and lets several allocations share one store barrier. This module
//! knows none of its reasoning. It reads from the instructions when each node happens, and demands that:
//!
//! - every access, barrier and exit of the schedule does happen;
//! - any two nodes that have changed places commute, by their declared effects;
//! - an instruction that stands in for a null guard faults on that guard's object;
//! - new objects are handled as [`new_objects`] says.

mod new_objects;
#[cfg(test)]
mod tests;

use rustc_hash::FxHashSet;
use seaway_compiler::id::{Id, Table};
use seaway_compiler::ir::{Effects, Graph, MemoryOrder, NodeId, Op, Place};
use seaway_compiler::schedule::{BlockId, Schedule};

use crate::machine::{Index, Instruction, Program, Selected, Sve};
use crate::states::origin;

type Verdict = Result<(), String>;

struct Checker<'a> {
    graph: &'a Graph<'a>,
    schedule: &'a Schedule,
    /// The position of each node in its block of the schedule.
    ranks: Table<NodeId, u32>,
    /// When each node happens in its block of instructions. Each instruction has two times, and the first is for a
    /// null guard that it stands in for.
    times: Table<NodeId, Option<u32>>,
}

pub(crate) fn check(graph: &Graph, schedule: &Schedule, program: &Program) -> Verdict {
    let (ranks, times) = (Table::filled(graph.capacity(), 0), Table::filled(graph.capacity(), None));
    let mut checker = Checker { graph, schedule, ranks, times };
    for (block, &scheduled) in program.function.blocks().zip(&program.blocks) {
        graph.deadline().enforce();
        let instructions = program.instructions_of(block);
        checker
            .note_times(instructions)
            .and_then(|()| checker.compare_orders(scheduled))
            .and_then(|()| new_objects::check(graph, instructions))
            .map_err(|problem| format!("in B{}, {problem}", scheduled.index()))?;
    }
    Ok(())
}

impl Checker<'_> {
    fn note_times(&mut self, instructions: &[Selected]) -> Verdict {
        for (time, selected) in (0..).step_by(2).zip(instructions) {
            // These only prepare operands or end the block, whichever node they were selected for.
            let makes_predicate = matches!(
                selected.instruction,
                Instruction::Sve(Sve::Leading(_) | Sve::Compare(..) | Sve::Combine(..), _)
            );
            if makes_predicate || matches!(selected.instruction, Instruction::Compute(_) | Instruction::Jump)
            {
                continue;
            }
            for node in selected.nodes() {
                self.times[node].get_or_insert(time + 1);
            }
            if let Some(guard) = selected.null_check {
                self.check_fault(selected, guard)?;
                self.times[guard] = Some(time);
            }
        }
        Ok(())
    }

    fn check_fault(&self, selected: &Selected, guard: NodeId) -> Verdict {
        let (graph, node) = (self.graph, selected.node);
        let touched = match selected.instruction {
            Instruction::Load(access)
            | Instruction::LoadReference(access)
            | Instruction::LoadReferent(access, _)
            | Instruction::Store(access)
            | Instruction::StoreReference { access, .. }
                if access.index == Index::None =>
            {
                Some((graph.object_of(node), access.offset))
            }
            Instruction::LoadPair { offset, .. } | Instruction::StorePair { offset, .. } => {
                Some((graph.object_of(node), offset.into()))
            }
            Instruction::Guard { condition, .. } if condition.answer_for_null().is_none() => {
                let test = graph.condition_of(node);
                graph.op(test).effects().reads_header.then(|| (graph.object_of(test), 0))
            }
            _ => None,
        };
        let tested = graph.null_tested(graph.condition_of(guard)).map(|object| origin(graph, object));
        let first_page = 0..i64::from(graph.vm.runtime().page_size);
        if touched.is_some_and(|(object, offset)| {
            Some(origin(graph, object)) == tested && first_page.contains(&offset)
        }) {
            return Ok(());
        }
        Err(format!("{} would not fault in place of {}", describe(graph, node), describe(graph, guard)))
    }

    /// Sorts the scheduled nodes by time, by insertion. That exchanges exactly the pairs that have changed places.
    fn compare_orders(&mut self, block: BlockId) -> Verdict {
        let mut sorted: Vec<(u32, NodeId)> = Vec::new();
        for (rank, &node) in (0..).zip(self.schedule.nodes(block)) {
            self.ranks[node] = rank;
            let Some(time) = self.time_of(node, block)? else { continue };
            let overtaken = sorted.iter().rev().take_while(|earlier| earlier.0 > time);
            let mut position = sorted.len();
            for &(_, earlier) in overtaken {
                if let Some(reason) = self.obstacle(earlier, node) {
                    let [node, earlier] = [node, earlier].map(|it| describe(self.graph, it));
                    return Err(format!("{node} now comes before {earlier}, but {reason}"));
                }
                position -= 1;
            }
            sorted.insert(position, (time, node));
        }
        Ok(())
    }

    /// `None` for a node whose time does not matter, or that rightly has no instruction.
    fn time_of(&self, node: NodeId, block: BlockId) -> Result<Option<u32>, String> {
        let op = self.graph.op(node);
        let (place, effects) = (op.shape().place, op.effects());
        if matches!(place, Place::BlockStart | Place::Phi)
            || (place == Place::Floating && effects == Effects::NONE)
        {
            return Ok(None);
        }
        match self.times[node] {
            Some(time) => Ok(Some(time)),
            None if accesses_memory(effects)
                || effects.ordering != MemoryOrder::None
                || effects.is_safepoint
                || matches!(op, Op::Guard { .. }) =>
            {
                Err(format!("no instruction does {}", describe(self.graph, node)))
            }
            // A class test may be a part of its user.
            None if effects.reads_header => {
                let users =
                    self.graph.users(node).filter(|&user| self.schedule.block_of(user) == Some(block));
                Ok(users.filter_map(|user| self.times[user]).min())
            }
            None => Ok(None),
        }
    }

    /// Why a node may not happen before one that was scheduled earlier.
    fn obstacle(&self, earlier: NodeId, later: NodeId) -> Option<&'static str> {
        let [a, b] = [earlier, later].map(|node| self.graph.op(node).effects());
        let either_way = |rule: fn(Effects, Effects) -> bool| rule(a, b) || rule(b, a);
        if either_way(is_barrier_to) {
            Some("one is a barrier to the other")
        } else if a.conflicts_with(b) {
            Some("they may alias")
        } else if either_way(|a, b| a.is_safepoint && accesses_memory(b)) {
            Some("objects move at a safepoint")
        } else if either_way(|a, b| {
            (a.exits || a.is_external) && (b.writes.is_some() || b.exits || b.is_external)
        }) {
            Some("their order can be seen from outside the method")
        } else if a.exits && self.relies_on(later, earlier) {
            Some("it relies on that check")
        } else {
            None
        }
    }

    /// Whether a node is, or takes a value that depends on, a fixed node from the guard on.
    fn relies_on(&self, node: NodeId, guard: NodeId) -> bool {
        let is_from_guard_on = |&input: &NodeId| {
            self.schedule.block_of(input) == self.schedule.block_of(guard)
                && self.ranks[input] >= self.ranks[guard]
        };
        let (mut pending, mut seen) = (vec![node], FxHashSet::default());
        while let Some(node) = pending.pop() {
            if self.graph.op(node).is_control() {
                return true;
            }
            let inputs = self.graph.inputs(node).iter().copied().filter(is_from_guard_on);
            pending.extend(inputs.filter(|&input| seen.insert(input)));
        }
        false
    }
}

fn accesses_memory(effects: Effects) -> bool {
    effects.reads.is_some() || effects.writes.is_some()
}

fn is_barrier_to(barrier: Effects, other: Effects) -> bool {
    match barrier.ordering {
        MemoryOrder::None => false,
        MemoryOrder::StoreStore => other.writes.is_some(),
        MemoryOrder::Acquire | MemoryOrder::Release | MemoryOrder::Full => accesses_memory(other),
    }
}

fn describe(graph: &Graph, node: NodeId) -> String {
    let (op, position) = (graph.op(node), graph.position_of(node));
    let opcode: String = format!("{op:?}").chars().take_while(char::is_ascii_alphabetic).collect();
    let slice = op.slice().map(|slice| format!(" of {}", graph.slices[slice].name)).unwrap_or_default();
    let method = graph.vm.method_name(graph.scopes[position.scope].method);
    format!("the {opcode}{slice} at bci {} of {method}", position.bci)
}
