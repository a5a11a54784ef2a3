//! Finds out what each loop changes.

use fixedbitset::FixedBitSet;
use seaway_vm::bytecode::Instruction;
use seaway_vm::{InitState, Operand};

use super::{Bytecode, FlowBlock, FlowBlockId};
use crate::flow::LoopNest;
use crate::id::Table;

/// What needs a phi at a loop's header, besides the operand stack.
#[derive(Clone, Debug)]
pub(crate) struct LoopChanges {
    pub locals: FixedBitSet,
    pub locks: bool,
    pub memory: bool,
}

pub(super) fn find_changes(
    code: &Bytecode,
    loops: &LoopNest<FlowBlockId>,
    blocks: &mut Table<FlowBlockId, FlowBlock>,
) {
    let unchanged = || LoopChanges {
        locals: FixedBitSet::with_capacity(code.body.max_locals.into()),
        locks: false,
        memory: false,
    };
    // Backwards, so that a loop is complete when its header passes it on to the loop around it.
    for block in blocks.ids().rev() {
        let Some(header) = loops.innermost(block) else { continue };
        let run = &code.runs[blocks[block].run];
        let changes = blocks[header].changes.get_or_insert_with(unchanged);
        for (bci, instruction) in &code.instructions[run.instructions.clone()] {
            match *instruction {
                Instruction::Store(_, local) | Instruction::Increment(local, _) => {
                    changes.locals.insert(local.into())
                }
                Instruction::MonitorEnter | Instruction::MonitorExit => {
                    (changes.locks, changes.memory) = (true, true)
                }
                Instruction::PutField { .. } | Instruction::ArrayStore(_) | Instruction::Invoke(_) => {
                    changes.memory = true
                }
                // The parser may store the rows itself.
                Instruction::NewArray { dimensions: 2.. } => changes.memory = true,
                Instruction::GetField { .. } | Instruction::New => {
                    changes.memory |= acquires(code, code.body.operand(*bci))
                }
                _ => {}
            }
        }
        if block == header
            && let Some(outer) = loops.outer(header)
        {
            let inner = changes.clone();
            let changes = blocks[outer].changes.get_or_insert_with(unchanged);
            changes.locals.union_with(&inner.locals);
            changes.locks |= inner.locks;
            changes.memory |= inner.memory;
        }
    }
}

/// Whether reading a field or allocating may make other threads' writes visible.
fn acquires(code: &Bytecode, operand: Option<&Operand>) -> bool {
    let is_incomplete = |class| code.vm.init_state(class) != InitState::Initialized;
    match operand {
        Some(Operand::Field(field)) => {
            field.is_volatile || (field.static_base.is_some() && is_incomplete(field.holder))
        }
        Some(&Operand::Class(class)) => is_incomplete(class),
        _ => false,
    }
}
