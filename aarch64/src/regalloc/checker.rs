//! Proves an allocation right, sharing no analysis with the allocator.
//!
//! A forward dataflow tracks which values each register and slot holds on every path. A location can hold several,
//! since a block parameter is another name for its argument. Facts only shrink as more paths are seen, so a demand
//! that fails on the way would also fail at the fixed point, and everything is judged as it is met.
//!
//! A def need not erase older copies of its value: some path reaches the def for the first time, and on that path
//! there are none. A block parameter must, because the old value and the new one meet on the back edge.

use std::collections::BTreeSet;

use smallvec::SmallVec;

use super::operand::{Constraint, Role};
use super::well_formed::ensure;
use super::{
    Allocation, Block, CheckError, Content, Edit, Function, Inst, Location, MapId, Reg, RegSet, Safepoint,
    VReg,
};

type Values = SmallVec<[VReg; 2]>;

/// The location with this index holds this value.
type Fact = (usize, VReg);

struct Checker<'a> {
    function: &'a Function,
    allocation: &'a Allocation,
    /// The registers that are allocatable or that some instruction fixes.
    usable: RegSet,
    /// What each register holds, and then each slot.
    contents: Vec<Values>,
    /// Which locations the map at hand lists.
    is_listed: Vec<bool>,
}

pub(super) fn run(
    function: &Function,
    allocatable: &[Reg],
    allocation: &Allocation,
) -> Result<(), CheckError> {
    let location_count = Reg::COUNT + allocation.slot_count() as usize;
    let mut checker = Checker {
        function,
        allocation,
        usable: function
            .insts
            .iter()
            .fold(allocatable.iter().copied().collect(), |set, inst| set | inst.fixed),
        contents: vec![Values::new(); location_count],
        is_listed: vec![false; location_count],
    };
    let mut entries: Vec<Option<Vec<Fact>>> = vec![None; function.blocks().len()];
    entries[0] = Some(Vec::new());
    let mut worklist = BTreeSet::from([Block(0)]);
    while let Some(block) = worklist.pop_first() {
        checker.assume(entries[block.index()].as_deref().unwrap_or_default());
        for inst in function.insts(block) {
            checker
                .step(inst)
                .map_err(|CheckError(problem)| CheckError(format!("{inst} in {block}: {problem}")))?;
        }
        for &successor in function.successors(block) {
            checker.pass(function.arguments(block), function.parameters(successor));
            if checker.meet(&mut entries[successor.index()]) {
                worklist.insert(successor);
            }
        }
    }
    Ok(())
}

impl Checker<'_> {
    fn assume(&mut self, facts: &[Fact]) {
        self.contents.iter_mut().for_each(Values::clear);
        for &(index, value) in facts {
            self.contents[index].push(value);
        }
    }

    /// Narrows `entry` to what also holds now, and returns whether it changed.
    fn meet(&self, entry: &mut Option<Vec<Fact>>) -> bool {
        let Some(facts) = entry else {
            let locations = self.contents.iter().enumerate();
            *entry = Some(
                locations
                    .flat_map(|(index, values)| values.iter().map(move |&value| (index, value)))
                    .collect(),
            );
            return true;
        };
        let before = facts.len();
        facts.retain(|(index, value)| self.contents[*index].contains(value));
        facts.len() < before
    }

    /// Makes each parameter a name for whatever holds its argument, and for nothing else.
    fn pass(&mut self, arguments: &[VReg], parameters: &[VReg]) {
        if parameters.is_empty() {
            return;
        }
        let mut bindings: Vec<(VReg, VReg)> =
            arguments.iter().copied().zip(parameters.iter().copied()).collect();
        bindings.sort_unstable();
        let mut redefined = parameters.to_vec();
        redefined.sort_unstable();
        for values in &mut self.contents {
            for value in std::mem::take(values) {
                let bound = &bindings[bindings.partition_point(|&(argument, _)| argument < value)..];
                values.extend(bound.iter().take_while(|binding| binding.0 == value).map(|binding| binding.1));
                if redefined.binary_search(&value).is_err() {
                    values.push(value);
                }
            }
        }
    }

    fn step(&mut self, inst: Inst) -> Result<(), CheckError> {
        let data = &self.function.insts[inst.index()];
        let edits = self.allocation.edits_before(inst);
        ensure!(!data.is_landing || edits.is_empty(), "{edits:?} precede a landing");
        edits.iter().try_for_each(|&edit| self.edit(edit))?;
        self.check_constraints(inst)?;

        let registers = self.allocation.registers(self.function, inst);
        let operands = || self.function.operands(inst).iter().zip(registers.iter().copied());
        for (operand, reg) in operands().filter(|(operand, _)| operand.role == Role::Use) {
            self.expect(Location::Register(reg), operand.value)?;
        }
        let defs = || operands().filter(|(operand, _)| !operand.is_use());
        let written: RegSet = defs().map(|(_, reg)| reg).collect();
        for reg in (data.clobbers | written | Reg::RESERVED).iter() {
            self.contents[reg.index()].clear();
        }
        match (data.safepoint, self.allocation.map(inst)) {
            (Some(safepoint), Some(map)) => self.safepoint(safepoint, map)?,
            (safepoint, map) => {
                ensure!(safepoint.is_none() && map.is_none(), "{safepoint:?} has the map {map:?}")
            }
        }
        for (operand, reg) in defs() {
            self.contents[reg.index()].push(operand.value);
        }
        Ok(())
    }

    fn edit(&mut self, edit: Edit) -> Result<(), CheckError> {
        let (from, to) = edit.ends();
        let values = match from {
            Location::Constant(constant) => {
                ensure!(self.function.is_constant(constant), "{constant} cannot be rematerialised");
                Values::from_slice(&[constant])
            }
            _ => self.contents[self.index(from)?].clone(),
        };
        let to = self.index(to)?;
        self.contents[to] = values;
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

    fn safepoint(&mut self, safepoint: Safepoint, map: MapId) -> Result<(), CheckError> {
        let (function, references) = (self.function, self.allocation.references(map));
        for reference in references {
            let (location, index) = (reference.location, self.index(reference.location)?);
            let content = if reference.narrow { Content::NarrowOop } else { Content::Oop };
            let values = &self.contents[index];
            let is_valid = values.iter().any(|&value| function.content(value) == content);
            ensure!(is_valid, "the map lists {location:?} as {content:?}, but it holds {values:?}");
            ensure!(!std::mem::replace(&mut self.is_listed[index], true), "the map lists {location:?} twice");
        }

        let (values, locations) =
            (function.state_values(safepoint.state()), self.allocation.state_locations(map));
        ensure!(values.len() == locations.len(), "the state has {values:?}, but the map has {locations:?}");
        for (&value, &location) in values.iter().zip(locations) {
            if location == Location::Constant(value) && function.is_constant(value) {
                continue;
            }
            self.expect(location, value)?;
            let is_in_wrong_class =
                matches!(location, Location::Register(reg) if reg.class() != function.class(value));
            ensure!(!is_in_wrong_class, "{value} cannot be in {location:?}");
            let is_safe = !function.content(value).is_reference() || self.is_listed[self.index(location)?];
            ensure!(is_safe, "the map leaves out {location:?}, where the state has {value}");
        }

        if let Safepoint::Resume(_) = safepoint {
            for (values, _) in
                self.contents.iter_mut().zip(&self.is_listed).filter(|&(_, &is_listed)| !is_listed)
            {
                values.retain(|value| !function.content(*value).is_reference());
            }
        }
        for reference in references {
            let index = self.index(reference.location)?;
            self.is_listed[index] = false;
        }
        Ok(())
    }

    fn expect(&self, location: Location, value: VReg) -> Result<(), CheckError> {
        let values = &self.contents[self.index(location)?];
        ensure!(values.contains(&value), "{value} should be in {location:?}, which holds {values:?}");
        Ok(())
    }

    fn index(&self, location: Location) -> Result<usize, CheckError> {
        match location {
            Location::Register(reg) if (self.usable | Reg::SCRATCH).contains(reg) => Ok(reg.index()),
            Location::Slot(slot) if slot.0 < self.allocation.slot_count() => Ok(Reg::COUNT + slot.index()),
            _ => Err(CheckError(format!("{location:?} is not the allocator's to use"))),
        }
    }
}
