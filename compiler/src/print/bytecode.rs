//! The decoded instructions, with their operands resolved.

mod first_notation;
mod javap;

pub use first_notation::bytecode_in_first_notation;
use seaway_vm::bytecode::Instruction;
use seaway_vm::{Bci, CatchType, Operand};

use super::{class_name, constant};
use crate::typeflow::Bytecode;

/// Spells an instruction without its resolved operand, given its bci and that of the next.
type Spelling = fn(&Bytecode, &Instruction, Bci, Bci) -> String;

pub(crate) fn instructions(code: &Bytecode) -> impl Iterator<Item = (Bci, String)> {
    spell(code, javap::describe)
}

pub(crate) fn bytecode(code: &Bytecode) -> String {
    listing(code, javap::describe)
}

fn spell(code: &Bytecode, describe: Spelling) -> impl Iterator<Item = (Bci, String)> {
    code.instructions.iter().enumerate().map(move |(index, &(bci, ref instruction))| {
        let operand = code.body.operand(bci).map(|operand| format!(" {}", describe_operand(code, operand)));
        (bci, describe(code, instruction, bci, code.bci_after(index)) + &operand.unwrap_or_default())
    })
}

fn listing(code: &Bytecode, describe: Spelling) -> String {
    let mut text = String::new();
    for (bci, instruction) in spell(code, describe) {
        let line = format!("{bci:5}  {instruction}");
        text += &match code.body.lines.iter().find(|line| line.0 == bci) {
            Some((_, number)) => format!("{line:47} ; line {number}\n"),
            None => line + "\n",
        };
    }
    for handler in &code.body.handlers {
        let catches = match handler.catches {
            CatchType::Any => "anything",
            CatchType::Class(class) => class_name(code.vm, class),
            CatchType::Unresolved => "an unloaded class",
        };
        text += &format!("{}..{} catches {catches} at {}\n", handler.start, handler.end, handler.target);
    }
    text
}

fn describe_operand(code: &Bytecode, operand: &Operand) -> String {
    match operand {
        Operand::Constant(value) => constant(code.vm, *value),
        Operand::Class(class) => class_name(code.vm, *class).to_owned(),
        Operand::Field(field) => format!("{}.{}", class_name(code.vm, field.holder), field.name),
        Operand::Callee(callee) => code.vm.method_name(callee.method),
        Operand::Unresolved(unresolved) => format!("{} (unresolved)", unresolved.name),
    }
}
