//! Register allocation for code in SSA form. It knows nothing of the IR or of instruction encodings.
//!
//! The client describes its code as a [`Function`], calls [`allocate`], and emits each instruction with
//! [`Allocation::registers`] after the [`Allocation::edits_before`] it. [`check`] proves a result right.
//!
//! ```text
//! let mut f = Function::default();
//! let (a, sum) = (f.value(Content::Int), f.value(Content::Int));
//! let large = f.constant(Content::Int);
//! f.start_block(1.0, &[]);
//! f.push(&[Operand::def(a).fixed(Reg::general(1))]);
//! f.push(&[Operand::def(sum), Operand::read(a), Operand::read(large)]);
//! f.push(&[Operand::read(sum).fixed(Reg::general(0))]);
//! f.end_block(&[]);
//! let allocation = allocate(&f, &allocatable, Deadline::NONE)?;
//! ```
//!
//! # What an instruction does, in order
//!
//! 1. It may write its early defs and temps at any time, so they share a register with no other operand.
//! 2. It reads its uses.
//! 3. It destroys its clobbers. Uses, temps and defs may lie in them, but nothing else does.
//! 4. It writes its defs, each of which may have the register of a use.
//! 5. At a safepoint, it reads its state.
//!
//! # Stack arguments
//!
//! These need no operand of their own. An incoming one is the def of an instruction that loads it, in the
//! entry block after the instruction that defines the register parameters and before any safepoint. An
//! outgoing one is the use of an instruction that stores it, with no safepoint between that and the call.
//! So neither area ever appears in a map.
//!
//! # How it works
//!
//! [`flow`], [`liveness`], [`next_use`] and [`hints`] gather facts. One forward [`walk`] then assigns every
//! register. Afterwards [`spills`] decides where each value that left its register is stored, and [`slots`]
//! packs those values into the frame.

mod allocation;
mod checker;
mod flow;
mod function;
mod hints;
mod ids;
mod lifetime;
mod lists;
mod live_sets;
mod liveness;
mod maps;
mod next_use;
mod operand;
mod parallel_move;
mod register;
mod register_file;
mod slots;
mod spills;
#[cfg(test)]
mod tests;
mod walk;
mod well_formed;

use seaway_compiler::Deadline;

pub(crate) use allocation::{Allocation, Edit, Location, MapId, Reference, Slot};
pub(crate) use function::{Content, Function, Safepoint};
pub(crate) use ids::{Block, Inst, StateId, VReg};
pub(crate) use operand::Operand;
pub(crate) use register::{Reg, RegClass, RegSet};

/// An instruction has more operands than there are registers for them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("too few registers for the operands of {0}")]
pub(crate) struct OutOfRegisters(Inst);

/// What is wrong with an allocation, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub(crate) struct CheckError(String);

/// Assigns registers from `allocatable`, which lists both classes, each in order of preference.
///
/// It succeeds if every instruction has, in each class, as many allocatable registers that it does not fix
/// as it has operands that are not fixed.
/// Fixed registers need not be allocatable, but a value may stay in one until an instruction fixes or
/// clobbers it. x8 and x9 can be neither.
pub(crate) fn allocate(
    function: &Function,
    allocatable: &[Reg],
    deadline: Deadline,
) -> Result<Allocation, OutOfRegisters> {
    debug_assert_eq!(well_formed::check(function), Ok(()));
    walk::run(function, allocatable, deadline)
}

/// For each block, the most values of each class that are live at once, constants aside.
pub(crate) fn peak_pressures(function: &Function) -> Vec<[u32; 2]> {
    let liveness = liveness::Liveness::new(function, &flow::Flow::new(function));
    function.blocks().map(|block| liveness.pressure(block).peak).collect()
}

/// Checks that `function` is well formed and that `allocation` computes what it says, under a collector that
/// moves every object at every safepoint.
pub(crate) fn check(
    function: &Function,
    allocatable: &[Reg],
    allocation: &Allocation,
    deadline: Deadline,
) -> Result<(), CheckError> {
    well_formed::check(function)?;
    checker::run(function, allocatable, allocation, deadline)
}
