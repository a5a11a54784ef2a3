//! Typeflow: what the parser needs to know about a method before it reads the first instruction.
//!
//! The parser visits each block once, so it must know beforehand which blocks are loop headers, which locals a
//! loop assigns, and the type that a phi will have when its last input is still to come. Typeflow also stands in
//! for the verifier: once it has passed, every instruction finds operands of the kinds it expects, and every merge
//! holds the same number of stack slots and locks on all its edges.
//!
//! A block here is a copy of a [`Run`] of instructions. Most runs have one. A `jsr` subroutine has one for each
//! caller, and an entry inside a loop nest gets its own copy of the rest of each enclosing trip.

mod bytecode;
mod limits;
mod loops;
mod peeling;
mod solve;
mod state;
mod transfer;

use std::rc::Rc;

pub use bytecode::Bytecode;
pub(crate) use bytecode::RunId;
pub(crate) use loops::LoopChanges;
use seaway_vm::Bci;
use smallvec::SmallVec;
pub use state::{SlotType, TypeState};

use crate::Bailout;
use crate::flow::{Dominators, Flow, LoopNest};
use crate::id::Table;

id! {
    /// Blocks are numbered in reverse post-order. The first is empty and leads to the starts.
    pub(crate) FlowBlockId
}

/// Which paths to follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Paths {
    /// Every path, as the interpreter may have taken any.
    All,
    /// Those that do not pass an unloaded class or unlinked site, where compiled code will trap.
    Resolved,
}

pub struct Typeflow<'vm> {
    pub(crate) code: Bytecode<'vm>,
    pub(crate) blocks: Table<FlowBlockId, FlowBlock>,
    pub(crate) loops: LoopNest<FlowBlockId>,
    pub(crate) starts: Vec<(TypeState, FlowBlockId)>,
}

#[derive(Clone, Debug)]
pub(crate) struct FlowBlock {
    pub run: RunId,
    /// Most blocks begin as some other does, and those share one state.
    pub entry: Rc<TypeState>,
    pub predecessors: SmallVec<[FlowBlockId; 2]>,
    /// The copy that each branch target or handler stands for, in ascending order of bci.
    pub successors: SmallVec<[(Bci, FlowBlockId); 2]>,
    /// The unresolved instruction at which the block ends early.
    pub cut_at: Option<Bci>,
    /// For the header of a natural loop.
    pub changes: Option<LoopChanges>,
}

impl<'vm> Typeflow<'vm> {
    pub(crate) const ENTRY: FlowBlockId = FlowBlockId(0);

    /// Flows from the entry bci of `code`, where the frame is in one of the `starts` states.
    pub(crate) fn new(code: Bytecode<'vm>, starts: Vec<TypeState>) -> Result<Self, Bailout> {
        let (mut blocks, start_blocks) = solve::solve(&code, code.entry, &starts, Paths::Resolved)?;
        solve::check_states(&code, &blocks.values()[1..])?;
        let loops = LoopNest::new(&blocks, &Dominators::new(&blocks));
        loops::find_changes(&code, &loops, &mut blocks);
        Ok(Typeflow { code, blocks, loops, starts: starts.into_iter().zip(start_blocks).collect() })
    }

    /// Whether an edge comes back to a block from itself or a later one.
    pub(crate) fn is_reentered(&self, block: FlowBlockId) -> bool {
        self.blocks[block].predecessors.iter().any(|&from| from >= block)
    }

    /// Whether some block ends early at an unresolved instruction.
    pub(crate) fn is_cut(&self) -> bool {
        self.blocks.values().iter().any(|block| block.cut_at.is_some())
    }

    pub(crate) fn start_of(&self, block: FlowBlockId) -> Bci {
        self.code.runs[self.blocks[block].run].start
    }
}

impl Bytecode<'_> {
    /// The states in which the interpreter can reach the entry bci: none if it cannot, and several only within a
    /// subroutine. Locals that no path reads again are dead.
    pub fn states_at_entry(&self) -> Result<Vec<TypeState>, Bailout> {
        let (blocks, _) = solve::solve(self, RunId::FIRST, &[TypeState::on_call(self)?], Paths::All)?;
        let at_entry = blocks.values()[1..].iter().filter(|block| block.run == self.entry);
        let mut states: Vec<TypeState> = at_entry.map(|block| TypeState::clone(&block.entry)).collect();
        states
            .iter_mut()
            .for_each(|state| state.retain_locals(|local| self.liveness.is_live_in(self.entry, local)));
        Ok(states)
    }
}

impl FlowBlock {
    pub(crate) fn successor(&self, target: Bci) -> FlowBlockId {
        let found = self.successors.binary_search_by_key(&target, |successor| successor.0);
        self.successors[found.expect("typeflow follows every edge that the parser does")].1
    }
}

impl Flow for Table<FlowBlockId, FlowBlock> {
    type Block = FlowBlockId;

    fn block_count(&self) -> usize {
        self.len()
    }

    fn predecessors(&self, block: FlowBlockId) -> &[FlowBlockId] {
        &self[block].predecessors
    }
}
