//! Finds the blocks and their entry states, to a fixed point, on a worklist in reverse post-order.
//!
//! A state only widens, and a slot can widen only as far as the class hierarchy is deep, so the search ends. The
//! copies of a run are the one thing that can multiply, and a budget bounds them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::rc::Rc;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use seaway_vm::bytecode::Instruction;
use seaway_vm::{Bci, CatchType};
use smallvec::SmallVec;

use super::limits::Budget;
use super::peeling::Peeling;
use super::transfer::{self, Transfer};
use super::{Bytecode, FlowBlock, FlowBlockId, Paths, RunId, SlotType, TypeState};
use crate::id::{Id, Table};
use crate::{Bailout, flow};

/// What tells the copies of a run apart.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Copy {
    run: RunId,
    /// See [`Peeling`].
    level: u32,
    /// The return addresses that will still be used, which say who called the subroutine.
    callers: SmallVec<[Bci; 2]>,
}

struct Solver<'a> {
    code: &'a Bytecode<'a>,
    paths: Paths,
    peeling: Peeling,
    ranks: Table<RunId, u32>,
    /// In the order in which they were found.
    blocks: Table<FlowBlockId, FlowBlock>,
    levels: Table<FlowBlockId, u32>,
    copies: FxHashMap<Copy, FlowBlockId>,
    /// The states with which blocks were first reached.
    states: FxHashSet<Rc<TypeState>>,
    worklist: BinaryHeap<Reverse<(u32, FlowBlockId)>>,
    blocks_left: Budget,
    slots_left: Budget,
    steps_left: Budget,
}

/// The blocks in reverse post-order, and the block at which each start enters.
pub(super) fn solve(
    code: &Bytecode,
    entry: RunId,
    starts: &[TypeState],
    paths: Paths,
) -> Result<(Table<FlowBlockId, FlowBlock>, Vec<FlowBlockId>), Bailout> {
    let order =
        flow::reverse_post_order(code.runs.len(), |run| code.all_successors(RunId::new(run)).map(Id::index));
    let mut ranks = Table::filled(code.runs.len(), 0);
    (0..).zip(&order).for_each(|(rank, &run)| ranks[RunId::new(run)] = rank);
    let peeling = Peeling::new(code, entry, &order, &ranks);
    let (mut blocks, mut levels) =
        (Table::with_capacity(order.len() + 1), Table::with_capacity(order.len() + 1));
    blocks.push(new_block(entry, Rc::default()));
    levels.push(peeling.first_level());
    let mut solver = Solver {
        code,
        paths,
        blocks,
        levels,
        peeling,
        ranks,
        copies: FxHashMap::with_capacity_and_hasher(order.len(), FxBuildHasher),
        states: FxHashSet::default(),
        worklist: BinaryHeap::new(),
        blocks_left: Budget::BLOCKS,
        slots_left: Budget::SLOTS,
        steps_left: Budget::STEPS,
    };
    let bci = code.runs[entry].start;
    let entered: Result<Vec<_>, _> =
        starts.iter().map(|start| solver.reach(FlowBlockId(0), bci, start.clone())).collect();
    let entered = entered?;
    solver.blocks[FlowBlockId(0)].successors = entered.iter().map(|&block| (bci, block)).collect();
    while let Some(Reverse(next)) = solver.worklist.pop() {
        if solver.worklist.peek() != Some(&Reverse(next)) {
            solver.flow_through(next.1)?;
        }
    }
    let blocks = in_reverse_post_order(solver.blocks);
    let entered = blocks[FlowBlockId(0)].successors.iter().map(|successor| successor.1).collect();
    Ok((blocks, entered))
}

fn new_block(run: RunId, entry: Rc<TypeState>) -> FlowBlock {
    FlowBlock {
        run,
        entry,
        predecessors: SmallVec::new(),
        successors: SmallVec::new(),
        cut_at: None,
        changes: None,
    }
}

impl Solver<'_> {
    fn flow_through(&mut self, block: FlowBlockId) -> Result<(), Bailout> {
        let code = self.code;
        let run = &code.runs[self.blocks[block].run];
        self.steps_left.spend(run.instructions.len())?;
        let mut state = TypeState::clone(&self.blocks[block].entry);
        let traps_if_unresolved = self.paths == Paths::Resolved;
        self.blocks[block].successors.clear();
        // Handlers need to see the frame again only when it has changed.
        let mut handlers_are_current = run.handlers.is_empty();
        for index in run.instructions.clone() {
            let (bci, ref instruction) = code.instructions[index];
            let operand = if instruction.has_operand() { code.body.operand(bci) } else { None };
            if traps_if_unresolved && transfer::is_cut(instruction, operand) {
                self.blocks[block].cut_at = Some(bci);
                return Ok(());
            }
            if !handlers_are_current && transfer::can_throw(instruction, operand) {
                self.reach_handlers(block, &state)?;
                handlers_are_current = true;
            }
            let changes_frame = matches!(
                instruction,
                Instruction::Store(..) | Instruction::MonitorEnter | Instruction::MonitorExit
            );
            handlers_are_current &= !changes_frame || run.handlers.is_empty();
            Transfer { code, state: &mut state, bci, next_bci: code.bci_after(index), traps_if_unresolved }
                .apply(instruction, operand)?;
        }
        self.leave(block, run.instructions.end - 1, state)
    }

    fn leave(&mut self, block: FlowBlockId, last: usize, state: TypeState) -> Result<(), Bailout> {
        let (bci, ref instruction) = self.code.instructions[last];
        let mut targets: SmallVec<[Bci; 2]> = instruction.targets().collect();
        match *instruction {
            Instruction::Ret(local) => match state.locals[usize::from(local)] {
                SlotType::ReturnAddress(target) => targets.push(target),
                _ => {
                    return Err(Bailout::invalid(
                        bci,
                        format!("local {local} does not hold a return address"),
                    ));
                }
            },
            _ => targets.extend(instruction.falls_through().then(|| self.code.bci_after(last))),
        }
        targets.sort_unstable();
        targets.dedup();
        let Some(final_target) = targets.pop() else { return Ok(()) };
        if final_target as usize >= self.code.body.code.len() {
            return Err(Bailout::invalid(bci, "execution runs off the end of the code"));
        }
        targets.into_iter().try_for_each(|target| self.follow(block, target, state.clone()))?;
        self.follow(block, final_target, state)
    }

    fn reach_handlers(&mut self, block: FlowBlockId, state: &TypeState) -> Result<(), Bailout> {
        let code = self.code;
        for &(catches, target) in &code.runs[self.blocks[block].run].handlers {
            let class = match catches {
                CatchType::Class(class) => class,
                // Only the interpreter can tell whether this handler matches, and so whether a later one is tried.
                CatchType::Unresolved if self.paths == Paths::Resolved => break,
                CatchType::Any | CatchType::Unresolved => code.vm.runtime().classes.throwable,
            };
            if code.body.max_stack == 0 {
                return Err(Bailout::invalid(target, "max_stack leaves no room for the exception"));
            }
            let caught = TypeState {
                locals: state.locals.clone(),
                stack: smallvec::smallvec![SlotType::Object(class)],
                locks: state.locks,
            };
            self.follow(block, target, caught)?;
        }
        Ok(())
    }

    fn follow(&mut self, from: FlowBlockId, target: Bci, state: TypeState) -> Result<(), Bailout> {
        let to = self.reach(from, target, state)?;
        let successors = &mut self.blocks[from].successors;
        match successors.binary_search_by_key(&target, |successor| successor.0) {
            Ok(at) if successors[at].1 != to => {
                return Err(Bailout::invalid(target, "a handler is shared by two subroutine calls"));
            }
            Ok(_) => {}
            Err(at) => successors.insert(at, (target, to)),
        }
        Ok(())
    }

    /// Merges a state into the copy of `target` that it belongs to.
    fn reach(
        &mut self,
        from: FlowBlockId,
        target: Bci,
        mut state: TypeState,
    ) -> Result<FlowBlockId, Bailout> {
        let code = self.code;
        let slots = state.locals.len() + state.stack.len();
        self.steps_left.spend(slots)?;
        let run = code.run_at(target);
        let is_live = |local| code.liveness.is_live_in(run, local);
        let live_locals =
            state.locals.iter().enumerate().filter(|&(local, _)| is_live(local)).map(|(_, slot)| slot);
        let callers = live_locals.chain(&state.stack).filter_map(|slot| match slot {
            SlotType::ReturnAddress(bci) => Some(*bci),
            _ => None,
        });
        let level = if from == FlowBlockId(0) {
            self.levels[from]
        } else {
            self.peeling.level_at(run, self.levels[from])
        };
        let copy = Copy { run, level, callers: callers.collect() };
        if !code.keeps_locals {
            state.retain_locals(is_live);
        }
        let block = match self.copies.get(&copy) {
            Some(&block) => {
                let known = &self.blocks[block].entry;
                if **known == state {
                    return Ok(block);
                }
                let mut merged = TypeState::clone(known);
                if !merged.merge(code.vm, &state, target)? {
                    return Ok(block);
                }
                self.blocks[block].entry = Rc::new(merged);
                block
            }
            None => {
                self.blocks_left.spend(1)?;
                self.slots_left.spend(slots)?;
                self.levels.push(level);
                let state = self.shared(state);
                *self.copies.entry(copy).or_insert(self.blocks.push(new_block(run, state)))
            }
        };
        self.worklist.push(Reverse((self.ranks[run], block)));
        Ok(block)
    }

    fn shared(&mut self, state: TypeState) -> Rc<TypeState> {
        self.states.get(&state).cloned().unwrap_or_else(|| {
            let state = Rc::new(state);
            self.states.insert(Rc::clone(&state));
            state
        })
    }
}

fn in_reverse_post_order(mut found: Table<FlowBlockId, FlowBlock>) -> Table<FlowBlockId, FlowBlock> {
    let successors =
        |block| found[FlowBlockId::new(block)].successors.iter().map(|successor| successor.1.index());
    let order = flow::reverse_post_order(found.len(), successors);
    let mut ids = vec![FlowBlockId(0); found.len()];
    order.iter().enumerate().for_each(|(rank, &block)| ids[block] = FlowBlockId::new(rank));
    let mut blocks: Table<FlowBlockId, FlowBlock> = Table::with_capacity(order.len());
    for block in order {
        let taken = new_block(RunId::FIRST, Rc::clone(&found[FlowBlockId::new(block)].entry));
        let mut block = std::mem::replace(&mut found[FlowBlockId::new(block)], taken);
        block.successors.iter_mut().for_each(|successor| successor.1 = ids[successor.1.index()]);
        blocks.push(block);
    }
    for block in blocks.ids() {
        for at in 0..blocks[block].successors.len() {
            let successor = blocks[block].successors[at].1;
            blocks[successor].predecessors.push(block);
        }
    }
    blocks
}

/// What the way from an instruction to one handler costs the parser, counted in slots.
const SLOTS_PER_HANDLER: usize = 64;

/// An instruction that can throw needs a state of the whole frame, and a way to each of its handlers.
pub(super) fn check_states(code: &Bytecode, blocks: &[FlowBlock]) -> Result<(), Bailout> {
    let frame = usize::from(code.body.max_locals) + usize::from(code.body.max_stack);
    let mut states = Budget::STATES;
    blocks.iter().try_for_each(|block| {
        let run = &code.runs[block.run];
        let instructions = code.instructions[run.instructions.clone()].iter();
        let throwing = instructions.filter(|(_, instruction)| transfer::can_throw(instruction, None)).count();
        states.spend(throwing * (frame + SLOTS_PER_HANDLER * run.handlers.len()))
    })
}
