//! Checks that a function keeps the rules that [`Function`] and [`super::Operand`] lay down.

use super::operand::{Constraint, Role};
use super::{Block, CheckError, Function, Inst, Reg, RegSet, VReg};

/// Returns a [`CheckError`] with the given message unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err(CheckError(format!($($message)+)));
        }
    };
}
pub(super) use ensure;

pub(super) fn check(function: &Function) -> Result<(), CheckError> {
    ensure!(function.blocks().len() > 0, "there are no blocks");
    for block in function.blocks() {
        ensure!(function.insts(block).next().is_some(), "{block} is empty");
    }
    check_edges(function)?;
    check_definitions(function)?;
    function
        .blocks()
        .flat_map(|block| function.insts(block))
        .try_for_each(|inst| check_operands(function, inst))
}

fn check_edges(function: &Function) -> Result<(), CheckError> {
    let mut predecessors = vec![0; function.blocks().len()];
    for block in function.blocks() {
        ensure!(block.0 == 0 || predecessors[block.index()] > 0, "no earlier block leads to {block}");
        for &successor in function.successors(block) {
            ensure!(
                successor.0 != 0 && successor.index() < predecessors.len(),
                "{block} cannot lead to {successor}"
            );
            predecessors[successor.index()] += 1;
        }
    }
    let entry = Block(0);
    ensure!(function.parameters(entry).is_empty(), "the first block has parameters");
    for block in function.blocks() {
        let terminator = function.terminator(block);
        let data = &function.insts[terminator.index()];
        let is_jump = function.successors(block).len() == 1
            && function.operands(terminator).is_empty()
            && data.clobbers.is_empty()
            && data.safepoint.is_none()
            && !data.is_landing;
        for &successor in function.successors(block) {
            let (arguments, parameters) = (function.arguments(block), function.parameters(successor));
            let is_merge = predecessors[successor.index()] > 1 || !parameters.is_empty();
            ensure!(is_jump || !is_merge, "the edge from {block} to {successor} must be a jump");
            ensure!(arguments.len() == parameters.len(), "{block} passes {arguments:?} for {parameters:?}");
            for (&argument, &parameter) in arguments.iter().zip(parameters) {
                let (from, to) = (function.content(argument), function.content(parameter));
                let fits =
                    from == to || from.class() == to.class() && !from.is_reference() && !to.is_reference();
                ensure!(fits, "{block} passes the {from:?} {argument} for the {to:?} {parameter}");
            }
            let is_landing = function.insts[function.first_inst(successor).index()].is_landing;
            ensure!(
                !is_landing || data.clobbers == RegSet::ALL,
                "registers survive into the landing {successor}"
            );
        }
    }
    Ok(())
}

/// Checks that each value is defined once and ahead of its uses. The dataflow finds any lack of dominance.
fn check_definitions(function: &Function) -> Result<(), CheckError> {
    let mut is_defined: Vec<bool> = function.values.iter().map(|value| value.is_constant).collect();
    let mut is_state_checked = vec![false; function.state_count()];
    let define = |is_defined: &mut [bool], value: VReg| {
        ensure!(!std::mem::replace(&mut is_defined[value.index()], true), "{value} is defined twice");
        Ok(())
    };
    for block in function.blocks() {
        function.parameters(block).iter().try_for_each(|&parameter| define(&mut is_defined, parameter))?;
        for inst in function.insts(block) {
            let state = function.insts[inst.index()].safepoint.map(|safepoint| safepoint.state());
            let state = state.filter(|state| !std::mem::replace(&mut is_state_checked[state.index()], true));
            let is_terminator = inst == function.terminator(block);
            let operands = function.operands(inst);
            let uses = operands.iter().filter(|operand| operand.is_use()).map(|operand| &operand.value);
            let passed = if is_terminator { function.arguments(block) } else { &[] };
            for value in uses.chain(state.map_or(&[][..], |state| function.state_values(state))).chain(passed)
            {
                ensure!(is_defined[value.index()], "{inst} uses {value} before it is defined");
            }
            // What a terminator defines is a temp, so it stays undefined for everything else.
            for def in operands.iter().filter(|operand| !operand.is_use() && !is_terminator) {
                define(&mut is_defined, def.value)?;
            }
        }
    }
    Ok(())
}

fn check_operands(function: &Function, inst: Inst) -> Result<(), CheckError> {
    let (data, operands) = (&function.insts[inst.index()], function.operands(inst));
    ensure!((data.fixed & Reg::RESERVED).is_empty(), "{inst} fixes x8 or x9");
    for (index, operand) in operands.iter().enumerate() {
        let (value, class) = (operand.value, function.class(operand.value));
        ensure!(!(data.is_landing && operand.is_use()), "the landing {inst} uses {value}");
        match operand.constraint {
            Constraint::Any => {}
            Constraint::Fixed(reg) => {
                ensure!(reg.class() == class, "{inst} fixes {value} in {reg:?}, of the wrong class");
                for other in operands[..index].iter().filter(|other| other.constraint == operand.constraint) {
                    let may_share =
                        matches!((operand.role, other.role), (Role::Use, Role::Def) | (Role::Def, Role::Use));
                    ensure!(may_share, "{inst} fixes {reg:?} twice");
                }
            }
            Constraint::Reuse(input) => {
                let is_plain_use = operands.get(input as usize).is_some_and(|input| {
                    input.role == Role::Use
                        && input.constraint == Constraint::Any
                        && function.class(input.value) == class
                });
                let is_first = operands[..index].iter().all(|other| other.constraint != operand.constraint);
                ensure!(
                    operand.role == Role::Def && is_plain_use && is_first,
                    "{value} cannot reuse operand {input} of {inst}"
                );
            }
            Constraint::Prefer(input) => {
                let is_use = operands.get(input as usize).is_some_and(|input| input.is_use());
                ensure!(!operand.is_use() && is_use, "{value} cannot prefer operand {input} of {inst}");
            }
        }
    }
    Ok(())
}
