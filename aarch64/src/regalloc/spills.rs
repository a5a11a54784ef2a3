//! Decides where values are stored, and writes the final list of edits.
//!
//! A value is dirty while its slot does not hold it, and the walk plans a store wherever a dirty value loses its
//! last register. That suits a value that meets a call
//! on a cold path only. For a value that is evicted in a loop or on many paths, one store at its definition is
//! cheaper. Here the two are compared by frequency, and the stores of the dearer plan are left out.

use std::ops::Range;

use super::lists::slice;
use super::liveness::Liveness;
use super::parallel_move::{Move, MoveResolver};
use super::slots::SlotAssignment;
use super::{Allocation, Block, Edit, Function, Inst, Location, Reg, Slot, VReg};

impl Slot {
    /// Until the frame is packed, each value has a slot of its own.
    pub(super) fn own(value: VReg) -> Slot {
        Slot(value.0)
    }

    pub(super) fn owner(self) -> VReg {
        VReg(self.0)
    }
}

#[derive(Clone, Copy, Default)]
struct Plan {
    /// The register in which the value is defined. A block parameter may have none.
    def_register: Option<Reg>,
    /// The summed frequency of the planned stores, if the value needs a slot.
    cost: Option<f32>,
    is_stored_at_definition: bool,
}

/// The edits that the walk asks for, with each value in its own slot.
pub(super) struct Draft {
    plans: Vec<Plan>,
    spilled: Vec<VReg>,
    /// In instruction order.
    edits: Vec<(Inst, Edit)>,
    /// The parallel move before the jump that ends each block.
    edges: Vec<Range<u32>>,
    edge_moves: Vec<Move>,
}

impl Draft {
    pub(super) fn new(function: &Function) -> Draft {
        Draft {
            plans: vec![Plan::default(); function.values.len()],
            spilled: Vec::new(),
            edits: Vec::with_capacity(function.insts.len()),
            edges: vec![0..0; function.blocks().len()],
            edge_moves: Vec::new(),
        }
    }

    pub(super) fn set_def_register(&mut self, value: VReg, reg: Reg) {
        self.plans[value.index()].def_register = Some(reg);
    }

    pub(super) fn def_location(&self, value: VReg) -> Location {
        self.plans[value.index()].def_register.map_or(Location::Slot(Slot::own(value)), Location::Register)
    }

    /// Accounts for a store of `value` that runs with the given frequency, and returns its slot.
    pub(super) fn plan_store(&mut self, value: VReg, frequency: f32) -> Slot {
        let cost = self.plans[value.index()].cost.get_or_insert_with(|| {
            self.spilled.push(value);
            0.0
        });
        *cost += frequency;
        Slot::own(value)
    }

    pub(super) fn push(&mut self, before: Inst, edit: Edit) {
        self.edits.push((before, edit));
    }

    /// Adds to the parallel move that ends `block`. The moves of one block must come together.
    pub(super) fn push_on_edge(&mut self, block: Block, step: Move) {
        let (edge, next) = (&mut self.edges[block.index()], self.edge_moves.len() as u32);
        *edge = if edge.start == edge.end { next..next + 1 } else { edge.start..next + 1 };
        self.edge_moves.push(step);
    }

    /// Chooses a plan for each value that needs a slot.
    pub(super) fn place_stores(&mut self, function: &Function, liveness: &Liveness) {
        // Frequencies are rounded, and when the plans tie, one store is less code than several.
        const TIE: f32 = 0.99;
        self.spilled.sort_unstable_by_key(|&value| (liveness.lifetime(value).start, value));
        for &value in &self.spilled {
            let plan = &mut self.plans[value.index()];
            let at_definition = function.frequency(liveness.lifetime(value).block);
            plan.is_stored_at_definition =
                plan.def_register.is_some() && plan.cost >= Some(TIE * at_definition);
        }
    }

    /// The values that need a slot, in the order of their definitions once the stores are placed.
    pub(super) fn spilled(&self) -> &[VReg] {
        &self.spilled
    }

    pub(super) fn is_stored_at_definition(&self, value: VReg) -> bool {
        self.plans[value.index()].is_stored_at_definition
    }

    /// Fills in the edits and the slot count of `output`.
    pub(super) fn finish(
        &self,
        function: &Function,
        liveness: &Liveness,
        assignment: &SlotAssignment,
        output: &mut Allocation,
    ) {
        let mut definition_stores = self.definition_stores(liveness, assignment).peekable();
        let mut edits = self.edits.iter().peekable();
        let mut resolver = MoveResolver::new(assignment.slot_count());
        let mut moves = Vec::new();
        output.edits.reserve(self.edits.len() + self.edge_moves.len());
        output.edit_starts.reserve(function.insts.len() + 1);
        for block in function.blocks() {
            for inst in function.insts(block) {
                output.edit_starts.push(output.edits.len() as u32);
                while let Some((_, store)) = definition_stores.next_if(|&(before, _)| before == inst) {
                    output.edits.push(store);
                }
                while let Some(&(_, edit)) = edits.next_if(|&&(before, _)| before == inst) {
                    output.edits.extend(self.finish_edit(edit, assignment));
                }
            }
            let planned = slice(&self.edge_moves, &self.edges[block.index()]);
            moves.clear();
            moves.extend(planned.iter().filter_map(|&step| self.finish_move(step, assignment)));
            resolver.resolve(&moves, &mut |edit| output.edits.push(edit));
        }
        output.edit_starts.push(output.edits.len() as u32);
        output.slot_count = resolver.slot_count();
    }

    fn definition_stores(
        &self,
        liveness: &Liveness,
        assignment: &SlotAssignment,
    ) -> impl Iterator<Item = (Inst, Edit)> {
        self.spilled.iter().filter_map(|&value| {
            if !self.is_stored_at_definition(value) {
                return None;
            }
            let from = self.plans[value.index()].def_register?;
            Some((
                liveness.lifetime(value).start.next_inst(),
                Edit::Spill { from, to: assignment.slot(value) },
            ))
        })
    }

    fn finish_edit(&self, edit: Edit, assignment: &SlotAssignment) -> Option<Edit> {
        match edit {
            Edit::Spill { to, .. } if self.is_stored_at_definition(to.owner()) => None,
            Edit::Spill { from, to } => Some(Edit::Spill { from, to: assignment.slot(to.owner()) }),
            Edit::Reload { from, to } => Some(Edit::Reload { from: assignment.slot(from.owner()), to }),
            Edit::Move { .. } | Edit::Rematerialize { .. } => Some(edit),
        }
    }

    fn finish_move(&self, Move { from, to }: Move, assignment: &SlotAssignment) -> Option<Move> {
        let is_redundant = matches!(to, Location::Slot(slot) if self.is_stored_at_definition(slot.owner()));
        (!is_redundant).then(|| Move { from: assignment.pack(from), to: assignment.pack(to) })
    }
}
