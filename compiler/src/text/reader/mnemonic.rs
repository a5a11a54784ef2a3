//! Reads the name of an op, and what follows that in angle brackets.

use seaway_vm::Kind;
use seaway_vm::code::Stub;
use seaway_vm::linkage::{ExtraRoutine, ExtraStub, Symbol};
use seaway_vm::runtime::Routine;
use serde::de::DeserializeOwned;

use super::cursor::Cursor;
use super::statement::Statement;
use super::{Read, Reader};
use crate::ir::{
    ArrayModel, Bound, ClassTest, Fence, NativeCall, Op, RawAccess, Referent, Slice, ThreadSlot,
};
use crate::text::mnemonics;

impl<'t> Reader<'t, '_> {
    /// An op whose values are a plain list, with whatever it has in angle brackets.
    pub(super) fn mnemonic(&mut self, at: &mut Cursor<'t>, word: &str, it: &mut Statement) -> Read<Op> {
        if at.eat_adjacent("<") {
            let op = self.with_parameters(at, word)?;
            return at.expect(">").map(|()| op);
        }
        if let Some(&op) = self.plain_ops.get(word) {
            return Ok(op);
        }
        it.awaits_types = true;
        match mnemonics::with_length(word) {
            _ if word == "cast" => Ok(Op::Cast(Bound::any(self.graph.vm))),
            ("vector-load", bytes) => Ok(Op::VectorLoad(Slice::ALL, bytes)),
            ("vector-store", bytes) => Ok(Op::VectorStore(Slice::ALL, bytes)),
            _ => Err(at.error(
                format!("`{word}` is no operation, or lacks its angle brackets"),
                "correct it; if it is a label, end the block above with `goto`, `if` or `return`",
            )),
        }
    }

    fn with_parameters(&mut self, at: &mut Cursor<'t>, word: &str) -> Read<Op> {
        at.example = "v2 = is<String!> v1";
        let kind = |at: &mut Cursor| at.word_as("a primitive type or `ref`", mnemonics::kind);
        let native = |target| Op::Native(NativeCall { target, addresses: 0, writes: None });
        if let Some(action) = word.strip_prefix("raw-").and_then(mnemonics::raw_action) {
            return Ok(Op::Raw(RawAccess { action, kind: kind(at)?, is_ordered: false, slice: Slice::ALL }));
        }
        if let Some(&op) = self.vector_ops.get(word) {
            return Ok(Op::Vector(
                op,
                at.word_as("a shape, such as `i32` or `f64x4`", mnemonics::vector_shape)?,
            ));
        }
        match mnemonics::with_length(word) {
            ("vector-load", bytes) => return Ok(Op::VectorLoad(self.element_slice(at)?, bytes)),
            ("vector-store", bytes) => return Ok(Op::VectorStore(self.element_slice(at)?, bytes)),
            _ => {}
        }
        Ok(match word {
            "phi" => Op::MemoryPhi(self.slice(at)?),
            "unbox" => Op::Unbox(self.shape(at)?),
            "cast" => Op::Cast(self.bound(at)?),
            "is" => Op::InstanceOf(self.bound(at)?),
            "new" => match self.class(at)? {
                class if self.lookup.class(class).component.is_some() => Op::NewArray(class),
                class => Op::New(class),
            },
            "new-array-like" => Op::NewArrayLike(one_of(at, &[ArrayModel::Array, ArrayModel::Component])?),
            "ready" => Op::ClassReady(self.class(at)?),
            "class-of" => Op::ClassOf(self.class(at)?),
            "inherits" => Op::ClassTest(ClassTest::Inherits(self.class(at)?, at.after(",")?.number()?)),
            "exception" => {
                let exception = at.word_as("an exception, such as `null-pointer`", mnemonics::variant)?;
                Op::CreateException(exception, if at.eat(",") { Some(self.class(at)?) } else { None })
            }
            "order" => {
                Op::Order(at.word_as("-1, 0 or 1", |it| it.parse().ok().filter(|it| (-1..=1).contains(it)))?)
            }
            "fence" => Op::Fence(one_of(at, &[Fence::Acquire, Fence::Full, Fence::SpinWait])?),
            "lock" => Op::Lock(at.number()?),
            "unlock" => Op::Unlock(at.number()?),
            "osr-load" => Op::OsrLoad(kind(at)?, at.after(",")?.number()?),
            "osr-lock" => Op::OsrLock { slot: at.number()?, offset: at.after(",")?.number()? },
            "refers-to" => {
                Op::RefersTo(one_of(at, &[Referent::Weak, Referent::Phantom])?, at.after(",")?.number()?)
            }
            "thread-object" => Op::ThreadObject(thread_slot(at)?),
            "set-thread-object" => Op::SetThreadObject(thread_slot(at)?),
            "routine" => {
                native(at.word_as("a routine, such as `nano-time`", symbol::<Routine, ExtraRoutine>)?)
            }
            "stub" => native(stub(at)?),
            _ => {
                let cause = format!("`{word}` is no operation that takes angle brackets");
                return Err(at.error(cause, "correct it, or remove them"));
            }
        })
    }

    pub(super) fn element_slice(&mut self, at: &mut Cursor) -> Read<Slice> {
        if at.sees_after_word("[]") { self.slice(at) } else { Err(at.expected("elements, such as `int[]`")) }
    }
}

fn thread_slot(at: &mut Cursor) -> Read<ThreadSlot> {
    one_of(at, &[ThreadSlot::Mounted, ThreadSlot::Carrier, ThreadSlot::ScopedValueCache])
}

fn one_of<T: std::fmt::Debug + Copy>(at: &mut Cursor, variants: &[T]) -> Read<T> {
    let names = crate::print::joined(variants.iter().map(|it| crate::print::words(it)), ", ");
    at.word_as(&format!("one of {names}"), |word| mnemonics::among(variants, word))
}

/// The variant without fields that a word names, in either of two enums.
fn symbol<A, B>(word: &str) -> Option<Symbol>
where
    A: Into<Symbol> + DeserializeOwned + std::fmt::Debug,
    B: Into<Symbol> + DeserializeOwned + std::fmt::Debug,
{
    mnemonics::variant::<A>(word).map(A::into).or_else(|| mnemonics::variant::<B>(word).map(B::into))
}

fn stub(at: &mut Cursor) -> Read<Symbol> {
    at.example = "v3 = stub<index-of-char, latin1> v0, 16L, v1, v2 [addresses 1]";
    if !at.sees_after_word(",") {
        return at.word_as("a stub", symbol::<Stub, ExtraStub>);
    }
    let (before, name) = (*at, at.word("a stub")?);
    let at = at.after(",")?;
    let coder = |at: &mut Cursor| at.word_as("latin1 or utf16", mnemonics::variant);
    let kind = |at: &mut Cursor| at.word_as::<Kind>("a primitive type", mnemonics::kind);
    Ok(Symbol::Stub(match name {
        "hash-range" => return Ok(ExtraStub::HashRange(kind(at)?).into()),
        "compare-strings" => Stub::CompareStrings(coder(at)?),
        "index-of-char" => Stub::IndexOfChar(coder(at)?),
        "index-of-string" => Stub::IndexOfString(coder(at)?),
        "hash-string" => Stub::HashString(coder(at)?),
        "hash-array" => Stub::HashArray(kind(at)?),
        "fill" => Stub::Fill(kind(at)?),
        "narrow" => Stub::Narrow { bits: at.number()? },
        _ => return Err(before.expected("a stub that comes in varieties")),
    }))
}
