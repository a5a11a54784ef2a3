//! Keeps vectors and predicates from what would destroy them.
//!
//! The VM and C keep only the low 64 bits of a float register, and no predicate. So an instruction that may get there
//! clobbers all float registers if a vector is live across it, and `Predicate::ALL` is set again after it. That
//! is done before a loop, if nothing in the loop is such an instruction.

use rustc_hash::FxHashSet;
use seaway_compiler::id::Table;
use seaway_compiler::ir::{Binary, VectorOp};
use seaway_compiler::schedule::{BlockId, Cfg};

use crate::machine::{Condition, Instruction, Program, Selected, Sve};
use crate::regalloc::{Block, Function, Inst, RegSet, VReg};

pub(super) fn protect(program: &mut Program, cfg: &Cfg, vectors: &FxHashSet<VReg>) {
    spill_around_calls(program, vectors);
    if program.instructions.iter().any(|it| matches!(it.instruction, Instruction::Sve(..))) {
        program.function.blocks().for_each(|block| check_predicates(program.instructions_of(block)));
        set_all_lanes(program, cfg);
    }
}

/// Whether an instruction stays within the method's own code, unless it leaves for good.
fn stays_inline(instruction: Instruction) -> bool {
    use Instruction::*;
    match instruction {
        Set(condition, _) | Branch(condition, _) | Guard { condition, .. } | Assert { condition, .. } => {
            !matches!(
                condition,
                Condition::InstanceOf { .. } | Condition::CanStore { .. } | Condition::Class(..)
            )
        }
        Compute(_) | Select { .. } | Vector(..) | Sve(..) | Encode { .. } | Decode { .. } => true,
        Load(_)
        | Store(_)
        | LoadPair { .. }
        | StorePair { .. }
        | Stepping { .. }
        | StoreBarrier
        | Fence(_) => true,
        Receive | KeepAlive | StressTick | Jump | Switch(_) | Trap(_) => true,
        _ => false,
    }
}

fn spill_around_calls(program: &mut Program, vectors: &FxHashSet<VReg>) {
    let function = &program.function;
    let mut live_in = vec![FxHashSet::default(); function.blocks().len()];
    let mut crossed: FxHashSet<Inst> = FxHashSet::default();
    let mut has_grown = true;
    while std::mem::take(&mut has_grown) {
        for block in function.blocks().rev() {
            let mut live = live_out(function, block, &live_in, vectors);
            for inst in function.insts(block).rev() {
                function.results(inst).for_each(|result| _ = live.remove(&result));
                if !live.is_empty() && !stays_inline(program.instructions[inst.index()].instruction) {
                    crossed.insert(inst);
                }
                live.extend(function.needed_by(inst).filter(|value| vectors.contains(value)));
            }
            function.parameters(block).iter().for_each(|parameter| _ = live.remove(parameter));
            has_grown |= live.len() > live_in[block.index()].len();
            live_in[block.index()] = live;
        }
    }
    crossed.into_iter().for_each(|inst| program.function.add_clobbers(inst, RegSet::FLOAT));
}

fn live_out(
    function: &Function,
    block: Block,
    live_in: &[FxHashSet<VReg>],
    vectors: &FxHashSet<VReg>,
) -> FxHashSet<VReg> {
    let passed = function.arguments(block).iter().filter(|value| vectors.contains(value));
    function.successors(block).iter().flat_map(|next| &live_in[next.index()]).chain(passed).copied().collect()
}

/// Selection keeps a predicate only across nodes whose instructions should stay inline.
fn check_predicates(instructions: &[Selected]) {
    let mut intact = Vec::new();
    for selected in instructions {
        match selected.instruction {
            Instruction::Sve(Sve::Leading(made) | Sve::Compare(made, _), _) => intact.push(made),
            Instruction::Sve(
                Sve::Combine(used, ..)
                | Sve::Mask(used)
                | Sve::Blend(used)
                | Sve::CountSet(used)
                | Sve::Load(_, used)
                | Sve::Store(_, used),
                _,
            ) => assert!(intact.contains(&used), "{used:?} is used where it may have been destroyed"),
            instruction if !stays_inline(instruction) => intact.clear(),
            _ => {}
        }
    }
}

/// Whether its code names `Predicate::ALL`.
fn needs_all_lanes(instruction: Instruction) -> bool {
    let Instruction::Sve(sve, _) = instruction else { return false };
    match sve {
        Sve::Compute(VectorOp::Binary(op)) => {
            !matches!(op, Binary::Add | Binary::Sub | Binary::And | Binary::Or | Binary::Xor)
        }
        Sve::Compute(op) => {
            !matches!(op, VectorOp::Splat | VectorOp::Count(_) | VectorOp::Shift(..) | VectorOp::Dot { .. })
        }
        Sve::Compare(..) | Sve::Combine(..) | Sve::CountSet(_) => true,
        Sve::Leading(_) | Sve::Mask(_) | Sve::Blend(_) | Sve::Load(..) | Sve::Store(..) => false,
    }
}

fn set_all_lanes(program: &mut Program, cfg: &Cfg) {
    let mut numbers: Table<BlockId, Block> = Table::filled(cfg.blocks.len(), Block(0));
    let mut is_inline: Table<BlockId, bool> = Table::filled(cfg.blocks.len(), !cfg.loops.is_irreducible);
    for (block, &scheduled) in program.function.blocks().zip(&program.blocks) {
        numbers[scheduled] = block;
        if !program.instructions_of(block).iter().all(|it| stays_inline(it.instruction)) {
            cfg.loops.enclosing(scheduled).for_each(|header| is_inline[header] = false);
        }
    }
    // The block before the outermost loop round a block that stays inline.
    let before_loop = |block| {
        let header = cfg.loops.enclosing(block).take_while(|&header| is_inline[header]).last()?;
        let (&before, latches) = cfg.blocks[header].predecessors.split_first()?;
        latches.iter().all(|&latch| cfg.loops.contains(header, latch)).then_some(before)
    };
    for (block, &scheduled) in program.function.blocks().zip(&program.blocks) {
        let mut is_set = false;
        for inst in program.function.insts(block) {
            let instruction = program.instructions[inst.index()].instruction;
            if needs_all_lanes(instruction) && !is_set {
                let at = before_loop(scheduled)
                    .map_or(inst, |before| program.function.terminator(numbers[before]));
                program.instructions[at.index()].sets_all_lanes = true;
                is_set = true;
            }
            is_set &= stays_inline(instruction);
        }
    }
}
