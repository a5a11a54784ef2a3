//! Proves an allocation right, sharing no analysis with the allocator.
//!
//! Each use, state entry and map entry demands that a register or slot holds something. The checker follows every
//! such demand backwards along all paths: a move turns it into a demand on the move's source, and an edge turns a
//! demand for a block parameter into one for its argument. A def or a constant must then meet it, before it comes to
//! a clobber, to a collection that would leave the reference stale, or to the method's entry.
//!
//! A demand is passed up from a block only once, and is only made for a live value. So the work grows with the live
//! sets. Tracking forwards what each location holds would also track every dead name of a value, and a run of loops
//! makes thousands of those.
//!
//! A copy of a value from the previous trip of a loop cannot pass for the new one: its demand goes on above the def,
//! and fails on the path that comes there for the first time.

use std::collections::BTreeSet;
use std::fmt;

use rustc_hash::{FxHashMap, FxHashSet};
use seaway_compiler::Deadline;
use smallvec::SmallVec;

use super::operand::{Constraint, Role};
use super::well_formed::ensure;
use super::{
    Allocation, Block, CheckError, Content, Edit, Function, Inst, Location, MapId, Reg, RegSet, Safepoint,
    Slot, VReg,
};

/// What a location must hold.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Demand {
    Value(VReg),
    /// Any reference of this width, since a map lists the location.
    Reference {
        narrow: bool,
    },
}

impl Demand {
    fn is_met_by(self, function: &Function, value: VReg) -> bool {
        match self {
            Demand::Value(wanted) => wanted == value,
            Demand::Reference { narrow } => {
                function.content(value) == if narrow { Content::NarrowOop } else { Content::Oop }
            }
        }
    }

    fn points_into_heap(self, function: &Function) -> bool {
        match self {
            Demand::Value(value) => {
                function.content(value).is_reference() || function.values[value.index()].is_derived_pointer
            }
            Demand::Reference { .. } => true,
        }
    }
}

impl fmt::Display for Demand {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Demand::Value(value) => write!(f, "{value}"),
            Demand::Reference { narrow: false } => write!(f, "an oop that a map lists"),
            Demand::Reference { narrow: true } => write!(f, "a narrow oop that a map lists"),
        }
    }
}

/// The position of a register or slot in `Checker::locations`.
type LocationIndex = u32;

#[derive(Clone)]
struct LocationState {
    location: Location,
    /// There can be several, since a block parameter is another name for its argument.
    demands: SmallVec<[Demand; 2]>,
    /// Whether `Checker::demanded` has it.
    is_noted: bool,
    /// Whether the map at hand lists it.
    is_listed: bool,
}

#[derive(Clone, Default)]
struct BlockState {
    predecessors: SmallVec<[Block; 2]>,
    /// The demands that have reached its end, and have not been followed through it yet.
    pending: Vec<(LocationIndex, Demand)>,
    /// Those that have been passed up from its start.
    passed: FxHashSet<(LocationIndex, Demand)>,
    is_visited: bool,
}

struct Checker<'a> {
    function: &'a Function,
    allocation: &'a Allocation,
    /// The registers that are allocatable or that some instruction fixes.
    usable: RegSet,
    /// The registers and then the slots, at the current instruction.
    locations: Vec<LocationState>,
    /// Those that have had a demand in this visit of a block.
    demanded: Vec<LocationIndex>,
}

pub(super) fn run(
    function: &Function,
    allocatable: &[Reg],
    allocation: &Allocation,
    deadline: Deadline,
) -> Result<(), CheckError> {
    let mut checker = Checker::new(function, allocatable, allocation);
    let mut blocks = vec![BlockState::default(); function.blocks().len()];
    // For each block parameter, its block and its position there.
    let mut parameters = FxHashMap::default();
    for block in function.blocks() {
        function.successors(block).iter().for_each(|to| blocks[to.index()].predecessors.push(block));
        parameters
            .extend(function.parameters(block).iter().zip(0..).map(|(&value, at)| (value, (block, at))));
    }
    let mut worklist: BTreeSet<Block> = function.blocks().collect();
    while let Some(block) = worklist.pop_last() {
        deadline.enforce();
        let mut at_start = checker.visit(block, &mut blocks[block.index()])?;
        if let (Block(0), Some(&(index, demand))) = (block, at_start.first()) {
            return Err(checker.unmet(index, demand, "nothing has put it there since the entry"));
        }
        let state = &mut blocks[block.index()];
        // Every cycle has a merge, and a demand can only come a second time where paths part.
        if state.predecessors.len() > 1 || function.successors(block).len() > 1 {
            at_start.retain(|&demand| state.passed.insert(demand));
        }
        if at_start.is_empty() {
            continue;
        }
        for from in state.predecessors.clone() {
            let argument_for = |value| match parameters.get(&value) {
                Some(&(owner, position)) if owner == block => function.arguments(from)[position],
                _ => value,
            };
            let has_arguments = !function.arguments(from).is_empty();
            blocks[from.index()].pending.extend(at_start.iter().map(|&(index, demand)| match demand {
                Demand::Value(value) if has_arguments => (index, Demand::Value(argument_for(value))),
                _ => (index, demand),
            }));
            worklist.insert(from);
        }
    }
    Ok(())
}

impl<'a> Checker<'a> {
    fn new(function: &'a Function, allocatable: &[Reg], allocation: &'a Allocation) -> Self {
        let registers = (0..32).map(Reg::general).chain((0..32).map(Reg::float)).map(Location::Register);
        let slots = (0..allocation.slot_count()).map(|number| Location::Slot(Slot(number)));
        let blank = |location| LocationState {
            location,
            demands: SmallVec::new(),
            is_noted: false,
            is_listed: false,
        };
        Checker {
            function,
            allocation,
            usable: function
                .insts
                .iter()
                .fold(allocatable.iter().copied().collect(), |set, inst| set | inst.fixed),
            locations: registers.chain(slots).map(blank).collect(),
            demanded: Vec::new(),
        }
    }

    /// Follows the pending demands through a block, and on the first visit also the block's own. Gives those that
    /// are left at its start.
    fn visit(
        &mut self,
        block: Block,
        state: &mut BlockState,
    ) -> Result<Vec<(LocationIndex, Demand)>, CheckError> {
        let is_first_visit = !std::mem::replace(&mut state.is_visited, true);
        let mut demands = std::mem::take(&mut state.pending);
        demands.drain(..).for_each(|(index, demand)| self.demand(index, demand));
        for inst in self.function.insts(block).rev() {
            self.step_back(inst, is_first_visit)
                .map_err(|CheckError(problem)| CheckError(format!("{inst} in {block}: {problem}")))?;
        }
        for index in self.demanded.drain(..) {
            let state = &mut self.locations[index as usize];
            state.is_noted = false;
            demands.extend(state.demands.drain(..).map(|demand| (index, demand)));
        }
        Ok(demands)
    }

    /// Undoes what an instruction does, from its defs to the edits before it.
    fn step_back(&mut self, inst: Inst, is_first_visit: bool) -> Result<(), CheckError> {
        let data = &self.function.insts[inst.index()];
        let edits = self.allocation.edits_before(inst);
        if is_first_visit {
            ensure!(!data.is_landing || edits.is_empty(), "{edits:?} precede a landing");
            self.check_constraints(inst)?;
        }
        let registers = self.allocation.registers(self.function, inst);
        let operands = self.function.operands(inst).iter().zip(registers.iter().copied());
        let mut destroyed = data.clobbers | Reg::RESERVED;
        for (def, reg) in operands.clone().filter(|(operand, _)| !operand.is_use()) {
            self.meet(reg.index() as LocationIndex, def.value)?;
            destroyed |= RegSet::of(reg);
        }
        match (data.safepoint, self.allocation.map(inst)) {
            (Some(safepoint), Some(map)) => self.safepoint(safepoint, map, is_first_visit)?,
            (safepoint, map) => {
                ensure!(safepoint.is_none() && map.is_none(), "{safepoint:?} has the map {map:?}")
            }
        }
        for reg in destroyed.iter() {
            if let Some(&demand) = self.locations[reg.index()].demands.first() {
                return Err(self.unmet(
                    reg.index() as LocationIndex,
                    demand,
                    "the instruction destroys that",
                ));
            }
        }
        if is_first_visit {
            for (operand, reg) in operands.filter(|(operand, _)| operand.role == Role::Use) {
                self.demand(reg.index() as LocationIndex, Demand::Value(operand.value));
            }
        }
        edits.iter().rev().try_for_each(|&edit| self.undo(edit))
    }

    fn undo(&mut self, edit: Edit) -> Result<(), CheckError> {
        let (from, to) = edit.ends();
        let to = self.index(to)?;
        if let Location::Constant(constant) = from {
            ensure!(self.function.is_constant(constant), "{constant} cannot be rematerialised");
            return self.meet(to, constant);
        }
        let from = self.index(from)?;
        for demand in std::mem::take(&mut self.locations[to as usize].demands) {
            self.demand(from, demand);
        }
        Ok(())
    }

    fn check_constraints(&self, inst: Inst) -> Result<(), CheckError> {
        let (operands, registers) =
            (self.function.operands(inst), self.allocation.registers(self.function, inst));
        for (index, (operand, &reg)) in operands.iter().zip(registers).enumerate() {
            let value = operand.value;
            ensure!(
                self.usable.contains(reg) && reg.class() == self.function.class(value),
                "{value} cannot be in {reg:?}"
            );
            let required = match operand.constraint {
                Constraint::Fixed(fixed) => fixed,
                Constraint::Reuse(input) => registers[input as usize],
                Constraint::Any | Constraint::Prefer(_) => reg,
            };
            ensure!(reg == required, "{value} is in {reg:?} but must be in {required:?}");
            for (other, _) in operands.iter().zip(&registers[..index]).filter(|&(_, &other)| other == reg) {
                let may_share = operand.is_use() && other.is_use()
                    || matches!((operand.role, other.role), (Role::Use, Role::Def) | (Role::Def, Role::Use));
                ensure!(may_share, "{value} and {} overlap in {reg:?}", other.value);
            }
        }
        Ok(())
    }

    fn safepoint(
        &mut self,
        safepoint: Safepoint,
        map: MapId,
        is_first_visit: bool,
    ) -> Result<(), CheckError> {
        let collects = matches!(safepoint, Safepoint::Resume(_));
        if !collects && !is_first_visit {
            return Ok(());
        }
        let references = self.allocation.references(map);
        for reference in references {
            let index = self.index(reference.location)?;
            let state = &mut self.locations[index as usize];
            ensure!(
                !std::mem::replace(&mut state.is_listed, true),
                "the map lists {:?} twice",
                state.location
            );
        }
        if collects {
            self.check_collection()?;
        }
        if is_first_visit {
            self.demand_state(safepoint, map)?;
        }
        for reference in references {
            let index = self.index(reference.location)?;
            self.locations[index as usize].is_listed = false;
            if is_first_visit {
                self.demand(index, Demand::Reference { narrow: reference.narrow });
            }
        }
        Ok(())
    }

    /// The collector moves every object, and updates only the locations that the map lists.
    fn check_collection(&self) -> Result<(), CheckError> {
        for &index in &self.demanded {
            let state = &self.locations[index as usize];
            if !state.is_listed
                && let Some(&demand) = state.demands.iter().find(|it| it.points_into_heap(self.function))
            {
                return Err(self.unmet(index, demand, "the map leaves that out, so it goes stale"));
            }
        }
        Ok(())
    }

    fn demand_state(&mut self, safepoint: Safepoint, map: MapId) -> Result<(), CheckError> {
        let function = self.function;
        let (values, locations) =
            (function.state_values(safepoint.state()), self.allocation.state_locations(map));
        ensure!(values.len() == locations.len(), "the state has {values:?}, but the map has {locations:?}");
        for (&value, &location) in values.iter().zip(locations) {
            if location == Location::Constant(value) && function.is_constant(value) {
                continue;
            }
            let index = self.index(location)?;
            let is_in_wrong_class =
                matches!(location, Location::Register(reg) if reg.class() != function.class(value));
            ensure!(!is_in_wrong_class, "{value} cannot be in {location:?}");
            let is_safe = !function.content(value).is_reference() || self.locations[index as usize].is_listed;
            ensure!(is_safe, "the map leaves out {location:?}, where the state has {value}");
            self.demand(index, Demand::Value(value));
        }
        Ok(())
    }

    fn demand(&mut self, index: LocationIndex, demand: Demand) {
        let state = &mut self.locations[index as usize];
        if !state.demands.contains(&demand) {
            state.demands.push(demand);
        }
        if !std::mem::replace(&mut state.is_noted, true) {
            self.demanded.push(index);
        }
    }

    /// Settles the demands on a location into which a value is written.
    fn meet(&mut self, index: LocationIndex, value: VReg) -> Result<(), CheckError> {
        let demands = std::mem::take(&mut self.locations[index as usize].demands);
        match demands.into_iter().find(|demand| !demand.is_met_by(self.function, value)) {
            Some(demand) => Err(self.unmet(index, demand, &format!("that gets {value}"))),
            None => Ok(()),
        }
    }

    fn unmet(&self, index: LocationIndex, demand: Demand, reason: &str) -> CheckError {
        CheckError(format!(
            "{demand} should be in {:?}, but {reason}",
            self.locations[index as usize].location
        ))
    }

    fn index(&self, location: Location) -> Result<LocationIndex, CheckError> {
        match location {
            Location::Register(reg) if (self.usable | Reg::SCRATCH).contains(reg) => {
                Ok(reg.index() as LocationIndex)
            }
            Location::Slot(slot) if slot.0 < self.allocation.slot_count() => Ok(Reg::COUNT as u32 + slot.0),
            _ => Err(CheckError(format!("{location:?} is not the allocator's to use"))),
        }
    }
}
