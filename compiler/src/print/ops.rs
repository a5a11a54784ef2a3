//! The names of operations. One that is not mentioned here goes by the name of its variant.

use super::notation::{Brief, Notation};
use crate::ir::{Assertion, Graph, NativeCall, Op, Test, TrapId, Unary, VectorOp, VectorShape};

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
        Op::SetThreadObject(slot) => format!("set-thread-object<{}>", words(&slot)),
        Op::Raw(access) => format!("raw-{}{}<{}>", words(&access.action), length(op), access.kind.name()),
        Op::VectorLoad(..) | Op::VectorStore(..) => words(&op) + &length(op),
        Op::Unbox(shape) => format!("unbox<{}>", notation.shape(shape)),
        Op::Vector(op, shape) => format!("vector-{}<{}>", vector_op(op), vector_shape(shape)),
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

/// The bytes of a vector's load or store, unless they are the usual 16.
fn length(op: Op) -> String {
    op.vector_bytes()
        .filter(|&bytes| bytes != VectorShape::NEON)
        .map_or(String::new(), |bytes| format!("-{bytes}"))
}

/// As `i32x8`, or for 16 bytes only `i32`.
pub(crate) fn vector_shape(shape: VectorShape) -> String {
    match shape.bytes {
        VectorShape::NEON => words(&shape.lane),
        _ => format!("{}x{}", words(&shape.lane), shape.count()),
    }
}

fn vector_op(op: VectorOp) -> String {
    match op {
        VectorOp::Unary(op) => words(&op),
        VectorOp::Binary(op) => words(&op),
        VectorOp::Compare(test) => words(&test),
        VectorOp::Reduce(op) => format!("reduce-{}", words(&op)),
        VectorOp::Extract(number) => format!("extract-{number}"),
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
