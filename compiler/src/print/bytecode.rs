//! The decoded instructions, with their operands resolved.

use seaway_vm::bytecode::Instruction;
use seaway_vm::{Bci, CatchType, Operand};

use super::{class_name, constant, joined, local_name};
use crate::typeflow::Bytecode;

pub(crate) fn instructions(code: &Bytecode) -> impl Iterator<Item = (Bci, String)> {
    code.instructions.iter().enumerate().map(|(index, &(bci, ref instruction))| {
        let operand = code.body.operand(bci).map(|operand| format!(" {}", describe_operand(code, operand)));
        (bci, describe(code, instruction, bci, code.bci_after(index)) + &operand.unwrap_or_default())
    })
}

pub(crate) fn bytecode(code: &Bytecode) -> String {
    let mut text = String::new();
    for (bci, instruction) in instructions(code) {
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

fn describe(code: &Bytecode, instruction: &Instruction, bci: Bci, next: Bci) -> String {
    use Instruction::*;
    let lower = |word: &dyn std::fmt::Debug| format!("{word:?}").to_lowercase();
    let name = |local: u16, bci| local_name(code.body, local.into(), bci);
    match *instruction {
        Push(value) => format!("push {}", constant(code.vm, value)),
        LoadConstant => "push".to_owned(),
        Load(kind, local) => format!("load.{} {}", kind.name(), name(local, bci)),
        // A variable's scope begins after the store that initialises it.
        Store(kind, local) => format!("store.{} {}", kind.name(), name(local, next)),
        Increment(local, amount) => format!("increment {}, {amount}", name(local, bci)),
        ArrayLoad(kind) => format!("load-element.{}", kind.name()),
        ArrayStore(kind) => format!("store-element.{}", kind.name()),
        Pop(count) => format!("pop {count}"),
        Dup { count, below } => format!("dup {count} under {below}"),
        Arithmetic(op, kind) => format!("{}.{}", lower(&op), kind.name()),
        Negate(kind) => format!("neg.{}", kind.name()),
        Convert { from, to } => format!("convert {} to {}", from.name(), to.name()),
        Compare { kind, .. } => format!("compare.{}", kind.name()),
        IfCompare(kind, relation, target) => format!("if-{}.{} {target}", lower(&relation), kind.name()),
        IfZero(kind, relation, target) => format!("if-{}-zero.{} {target}", lower(&relation), kind.name()),
        Goto(target) => format!("goto {target}"),
        Jsr(target) => format!("jsr {target}"),
        Ret(local) => format!("ret {}", name(local, bci)),
        Switch(ref switch) => {
            let cases = switch.cases.iter().map(|(key, target)| format!("{key}: {target}"));
            format!("switch {}", joined(cases.chain([format!("default: {}", switch.default)]), ", "))
        }
        Return(kind) => format!("return.{}", kind.name()),
        GetField { is_static } => if is_static { "getstatic" } else { "getfield" }.to_owned(),
        PutField { is_static } => if is_static { "putstatic" } else { "putfield" }.to_owned(),
        Invoke(kind) => format!("invoke{}", lower(&kind)),
        NewArray { dimensions } => format!("newarray {dimensions}"),
        ref plain => lower(plain),
    }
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
