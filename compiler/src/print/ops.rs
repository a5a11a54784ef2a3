//! The names of operations. One that is not mentioned here goes by the name of its variant.

use super::notation::{Brief, Notation};
use crate::ir::{Assertion, Graph, NativeCall, Op, Test, TrapId, Unary, VectorOp};

/// A mnemonic without its parameters, as `new` for `new<String>`.
pub(crate) fn opcode(graph: &Graph, op: Op) -> String {
    match op {
        Op::MemoryPhi(_) | Op::InstanceOf(_) => words(&op),
        _ => mnemonic(&Brief(graph), op).chars().take_while(|letter| !matches!(letter, '<' | ' ')).collect(),
    }
}

pub(crate) fn mnemonic(notation: &dyn Notation, op: Op) -> String {
    match op {
        Op::Unary(Unary::Convert(kind)) => format!("to-{}", kind.name()),
        Op::Unary(Unary::Reinterpret(kind)) => format!("bits-as-{}", kind.name()),
        Op::Unary(op) => words(&op),
        Op::Binary(op) => words(&op),
        Op::Math(routine) => words(&routine),
        Op::Native(NativeCall { target, .. }) => words(&target),
        Op::ThreadObject(slot) => format!("thread-object<{}>", words(&slot)),
        Op::Raw(access) => format!("raw-{}<{}>", words(&access.action), access.kind.name()),
        Op::Vector(op, lane) => format!("vector-{}<{}>", vector_op(op), words(&lane)),
        Op::ClassTest(test) => words(&test),
        Op::Overflows(op) => format!("{}-overflows", words(&op)),
        Op::Compare(Test::Below) => "unsigned-less".to_owned(),
        Op::Compare(test) => words(&test),
        Op::Trap(trap) => format!("trap {}", trap_name(notation.graph(), trap)),
        Op::MemoryPhi(slice) => format!("phi<{}>", notation.slice(slice)),
        Op::InstanceOf(bound) => format!("is<{}>", notation.bound(bound)),
        Op::New(class) | Op::NewArray(class) | Op::NewMultiArray(class) => {
            format!("new<{}>", notation.class(class))
        }
        Op::ClassReady(class) => format!("ready<{}>", notation.class(class)),
        Op::CreateException(kind, _) => format!("exception<{}>", words(&kind)),
        Op::Assert(id) => {
            let Assertion { test, expect, .. } = notation.graph().assertions[id];
            format!("assert {}{}", if expect { "" } else { "!" }, notation.op(test))
        }
        Op::Parameter(position) => format!("parameter {position}"),
        Op::Lock(slot) | Op::Unlock(slot) => format!("{}<{slot}>", words(&op)),
        Op::OsrLoad(_, offset) => format!("osr-load<+{offset}>"),
        Op::OsrLock { offset, slot } => format!("osr-lock<{slot}, +{offset}>"),
        _ => words(&op),
    }
}

fn vector_op(op: VectorOp) -> String {
    match op {
        VectorOp::Unary(op) => words(&op),
        VectorOp::Binary(op) => words(&op),
        VectorOp::Compare(test) => words(&test),
        VectorOp::Shift(op, count) => format!("{}-{count}", words(&op)),
        VectorOp::Widen { high, .. } => if high { "widen-high" } else { "widen-low" }.to_owned(),
        _ => words(&op),
    }
}

pub(super) fn trap_name(graph: &Graph, trap: TrapId) -> &'static str {
    graph.traps[trap].speculation.reason.name()
}

/// The name of an enum's variant, as `publish-barrier`.
pub(crate) fn words(variant: &dyn std::fmt::Debug) -> String {
    let mut text = String::new();
    for letter in format!("{variant:?}").chars().take_while(char::is_ascii_alphanumeric) {
        if letter.is_ascii_uppercase() && !text.is_empty() {
            text.push('-');
        }
        text.push(letter.to_ascii_lowercase());
    }
    text
}
