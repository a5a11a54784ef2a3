//! The notation of release 0.1.0, as `load.int count`. Only the snapshots that it stored are compared with this.

use seaway_vm::Bci;
use seaway_vm::bytecode::Instruction;

use crate::print::{constant, joined, local_name};
use crate::typeflow::Bytecode;

pub fn bytecode_in_first_notation(code: &Bytecode) -> String {
    super::listing(code, describe)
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
