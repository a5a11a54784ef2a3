//! Orders the instructions of hot inner loops by their latencies, between selection and register allocation.
//!
//! Selection leaves each value just before its first use, which takes few registers but has the use wait for it. Here
//! a block is cut into runs of instructions that only compute, load and store, and each run is scheduled by itself.
//!
//! - All else ends a run and stays in place: guards, safepoints, calls, barriers, divisions, an access that makes a null check, and
//!   any instruction that [`model`] does not list. So nothing leaves its guard, and no derived pointer meets a safepoint.
//! - Within a run, [`dependences`] keeps each def before its uses, and accesses that may alias in their order.
//! - Neighbours that may share one comparison stay neighbours, and no value is made while the one whose register it
//!   is to take is still needed. So no instruction is added.
//! - A run takes no more registers than it did, unless its loop has them to spare.

mod dependences;
mod list;
mod model;
mod pressure;
#[cfg(test)]
mod tests;

use std::cell::LazyCell;

use rustc_hash::{FxHashMap, FxHashSet};
use seaway_compiler::ir::{Effects, Graph, MemoryOrder};
use seaway_compiler::schedule::{BlockId, Cfg};

use crate::machine::{Instruction, Program, Selected};
use crate::regalloc::{self, Block, Function, Inst, Reg, VReg};
use dependences::{Dependences, Movable};
use list::Plan;
use pressure::{Counts, Pressure};

/// A block must run this often for each entry to the method.
const MIN_FREQUENCY: f32 = 8.0;
const MIN_RUN: usize = 4;
/// A longer run is scheduled in parts, since the work goes with the square of its length.
const MAX_RUN: usize = 128;
/// Left free for the allocator, which does not always find the tightest fit.
const SPARE_REGISTERS: i32 = 2;

pub(crate) fn schedule(graph: &Graph, cfg: &Cfg, program: &mut Program, allocatable: &[Reg]) {
    for (first, order) in better_orders(graph, cfg, program, allocatable) {
        program.function.reorder(first, &order);
        let moved: Vec<Selected> = order.iter().map(|&at| program.instructions[first.index() + at]).collect();
        program.instructions[first.index()..][..order.len()].copy_from_slice(&moved);
    }
}

/// The first instruction of each run that can be improved, with its new order.
fn better_orders(
    graph: &Graph,
    cfg: &Cfg,
    program: &Program,
    allocatable: &[Reg],
) -> Vec<(Inst, Vec<usize>)> {
    let function = &program.function;
    let use_counts = LazyCell::new(|| pressure::use_counts(function));
    let parameters = LazyCell::new(|| parameters_by_argument(function));
    let room = LazyCell::new(|| free_registers(cfg, program, allocatable));
    let mut orders = Vec::new();
    for block in function.blocks().filter(|&block| function.frequency(block) >= MIN_FREQUENCY) {
        let Some(header) = inner_loop_of(cfg, program, block) else { continue };
        graph.deadline().enforce();
        for run in runs(graph, program, block).iter().flat_map(|run| run.chunks(MAX_RUN)) {
            let dependences = Dependences::new(function, run, &parameters);
            // Such a loop runs at the pace of that chain in any order, and work that is moved up can only get in its way.
            if dependences.recurrence() * model::ISSUE_WIDTH >= run.len() as u32 {
                continue;
            }
            let pressure = Pressure::new(function, run, &use_counts);
            let old = Plan::unchanged(&dependences, pressure.clone());
            if dependences.heights().into_iter().max() == Some(old.cycles) {
                continue;
            }
            let limit: Counts = [0, 1].map(|class| old.peak[class] + room[&header][class].max(0));
            let new = Plan::new(&dependences, pressure, limit);
            if new.cycles < old.cycles && new.peak.iter().zip(limit).all(|(&peak, most)| peak <= most) {
                orders.push((run[0].inst, new.order));
            }
        }
    }
    orders
}

/// The header of a block's loop, if that has no other within it.
fn inner_loop_of(cfg: &Cfg, program: &Program, block: Block) -> Option<BlockId> {
    cfg.loops.innermost(program.blocks[block.index()]).filter(|&header| cfg.loops.is_leaf(header))
}

fn runs(graph: &Graph, program: &Program, block: Block) -> Vec<Vec<Movable>> {
    let instructions = program.instructions_of(block);
    let mut runs = vec![Vec::new()];
    for (at, inst) in program.function.insts(block).enumerate() {
        let is_free = program.function.is_plain(inst) && !may_share_flags(instructions, at);
        match (movable(graph, inst, &instructions[at]).filter(|_| is_free), runs.last_mut()) {
            (Some(movable), Some(run)) => run.push(movable),
            _ => runs.push(Vec::new()),
        }
    }
    runs.retain(|run| run.len() >= MIN_RUN);
    runs
}

fn movable(graph: &Graph, inst: Inst, selected: &Selected) -> Option<Movable> {
    let timing = model::timing(selected.instruction)?;
    if timing.unit != model::Unit::Memory {
        return Some(Movable { inst, timing, effects: Effects::NONE });
    }
    let effects = graph.op(selected.node).effects();
    let is_simple = effects != Effects::NONE
        && effects.ordering == MemoryOrder::None
        && !(effects.exposes_frame() || effects.is_external)
        // A pair of neighbouring fields touches two slices.
        && selected.nodes().all(|node| graph.op(node).effects() == effects);
    is_simple.then_some(Movable { inst, timing, effects })
}

/// The emitter leaves out a comparison that the test just before has made, even in the block before.
fn may_share_flags(instructions: &[Selected], at: usize) -> bool {
    let tests = |at: usize| {
        matches!(
            instructions[at].instruction,
            Instruction::Select { .. } | Instruction::Guard { .. } | Instruction::Branch(..)
        )
    };
    matches!(instructions[at].instruction, Instruction::Select { .. })
        && (at == 0 || tests(at - 1) || tests(at + 1))
}

fn parameters_by_argument(function: &Function) -> FxHashMap<VReg, VReg> {
    let mut parameters = FxHashMap::default();
    for block in function.blocks() {
        if let &[target] = function.successors(block) {
            parameters.extend(
                function.arguments(block).iter().copied().zip(function.parameters(target).iter().copied()),
            );
        }
    }
    parameters
}

/// For each inner loop, the registers that hold neither a value nor one of its constants where it has the most.
fn free_registers(cfg: &Cfg, program: &Program, allocatable: &[Reg]) -> FxHashMap<BlockId, Counts> {
    let (function, mut free) = (&program.function, FxHashMap::<BlockId, Counts>::default());
    let mut available = [-SPARE_REGISTERS; 2];
    allocatable.iter().for_each(|reg| available[reg.class() as usize] += 1);
    let mut constants = FxHashSet::default();
    for (block, peak) in function.blocks().zip(regalloc::peak_pressures(function)) {
        let Some(header) = inner_loop_of(cfg, program, block) else { continue };
        let least = free.entry(header).or_insert(available);
        *least = [0, 1].map(|class| least[class].min(available[class] - peak[class] as i32));
        let values = function.insts(block).flat_map(|inst| function.operands(inst)).map(|it| it.value());
        constants.extend(values.filter(|&value| function.is_constant(value)).map(|value| (header, value)));
    }
    for (header, constant) in constants {
        free.entry(header).and_modify(|free| free[function.class(constant) as usize] -= 1);
    }
    free
}
