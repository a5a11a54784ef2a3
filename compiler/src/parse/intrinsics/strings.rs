//! The loops over the bytes of strings.
//!
//! These methods are private to the JDK, whose callers have checked most of their arguments. A range is still
//! checked wherever a race on a builder, or a caller that counts on the method to throw, could make it wrong.

use seaway_vm::Kind;
use seaway_vm::bytecode::{self, Instruction, Relation};
use seaway_vm::code::{Coder, Stub};
use seaway_vm::linkage::ExtraStub;

use super::{Argument, Call, Expansion, INDEX, Parser, Step, UNUSUAL};
use crate::ir::{Binary, Bound, NodeId, Op, RawAction, Type, Unary};

const ASCII_BITS: u8 = 7;
const LATIN1_BITS: u8 = 8;

/// The methods that are expanded here, with their descriptors. Most have namesakes, and each JDK adds more.
const METHODS: [(&str, &[&str]); 17] = [
    ("getChar", &["([BI)C"]),
    ("putChar", &["([BII)V"]),
    ("indexOfChar", &["([BIII)I"]),
    ("hashCode", &["([B)I"]),
    ("compareTo", &["([B[B)I"]),
    ("compareToUTF16", &["([B[B)I"]),
    ("compareToLatin1", &["([B[B)I"]),
    ("equals", &["([B[B)Z"]),
    ("indexOf", &["([BI[BII)I"]),
    ("inflate", &["([BI[CII)V", "([BI[BII)V"]),
    ("compress", &["([CI[BII)I", "([BI[BII)I"]),
    ("getChars", &["([BII[CI)V"]),
    ("toBytes", &["([CII)[B"]),
    ("hasNegatives", &["([BII)Z"]),
    ("countPositives", &["([BII)I"]),
    ("implEncodeISOArray", &["([CI[BII)I", "([BI[BII)I"]),
    ("implEncodeAsciiArray", &["([CI[BII)I"]),
];

fn is_listed(call: Call) -> bool {
    METHODS
        .iter()
        .any(|&(name, descriptors)| name == call.name && descriptors.contains(&&*call.method.descriptor))
}

impl Parser<'_, '_> {
    pub(super) fn string(&mut self, call: Call, coder: Coder) -> Step<Expansion> {
        use Argument::Value;
        let int = Type::of_kind(self.vm, Kind::Int);
        Ok(match (call.name, call.arguments) {
            _ if !is_listed(call) => Expansion::Declined,
            ("getChar", &[bytes, index]) if coder == Coder::Utf16 => {
                self.assert_char_exists(bytes, index);
                let offset = self.element_offset(Kind::Char, index);
                self.access_plainly(RawAction::Load, Kind::Char, &[bytes, offset]).into()
            }
            ("putChar", &[bytes, index, value]) if coder == Coder::Utf16 => {
                self.assert_char_exists(bytes, index);
                let offset = self.element_offset(Kind::Char, index);
                self.access_plainly(RawAction::Store, Kind::Char, &[bytes, offset, value]);
                Expansion::Done(None)
            }
            ("indexOfChar", &[bytes, wanted, from, end]) => {
                self.index_of_char(call, coder, [bytes, wanted, from, end])?
            }
            ("hashCode", &[bytes]) => self.call_stub(Stub::HashString(coder), &[Value(bytes)], int).into(),
            ("compareTo", &[a, b]) => {
                self.call_stub(Stub::CompareStrings(coder), &[a, b].map(Value), int).into()
            }
            ("compareToUTF16", &[a, b]) => self.call_stub(Stub::CompareMixed, &[a, b].map(Value), int).into(),
            ("compareToLatin1", &[a, b]) => {
                let order = self.call_stub(Stub::CompareMixed, &[b, a].map(Value), int);
                self.graph.unary(Unary::Neg, order).into()
            }
            _ if !self.may_require() => Expansion::Declined,
            ("equals", &[a, b]) => self.equal_arrays(call, Kind::Byte, a, b)?,
            ("indexOf", &[text, length, pattern, count, from]) => {
                self.index_of(coder, [text, length, pattern, count, from])?.into()
            }
            ("inflate", &[source, from, target, to, count]) => {
                let source = self.require_range(source, Kind::Byte, from, count)?;
                let target = self.require_range(target, Kind::Char, to, count)?;
                self.write_with_stub(Stub::Inflate, &[source, target, Value(count)], target, Type::Void);
                Expansion::Done(None)
            }
            ("compress", &[.., count]) => self.compress(call, count)?,
            ("getChars", &[source, from, end, target, to]) if coder == Coder::Utf16 => {
                let count = self.graph.binary(Binary::Sub, end, from);
                let source = self.require_range(source, Kind::Char, from, count)?;
                let target = self.require_range(target, Kind::Char, to, count)?;
                self.copy_elements(source, target, count);
                Expansion::Done(None)
            }
            ("toBytes", &[source, from, count]) => self.chars_to_bytes(call, source, from, count)?,
            _ => Expansion::Declined,
        })
    }

    pub(super) fn string_coding(&mut self, call: Call) -> Step<Expansion> {
        Ok(match (call.name, call.arguments) {
            _ if !is_listed(call) || !self.may_require() => Expansion::Declined,
            ("countPositives", &[bytes, from, count]) if self.has_extra_stubs() => {
                let arguments = [self.require_range(bytes, Kind::Byte, from, count)?, Argument::Value(count)];
                self.call_stub(ExtraStub::CountPositives, &arguments, Type::int(0, i32::MAX.into())).into()
            }
            ("hasNegatives", &[bytes, from, count]) => {
                let arguments = [self.require_range(bytes, Kind::Byte, from, count)?, Argument::Value(count)];
                self.call_stub(Stub::HasNegatives, &arguments, Type::BOOLEAN).into()
            }
            ("implEncodeISOArray", _) => self.narrow(call.arguments, LATIN1_BITS)?.into(),
            ("implEncodeAsciiArray", _) => self.narrow(call.arguments, ASCII_BITS)?.into(),
            _ => Expansion::Declined,
        })
    }

    /// The stub needs a character to look at, and the JDK passes none for an empty string and a negative start.
    fn index_of_char(&mut self, call: Call, coder: Coder, arguments: [NodeId; 4]) -> Step<Expansion> {
        let [_, _, from, end] = arguments;
        let is_empty = self.graph.relation(Relation::Ge, from, end);
        self.finish_with_either(call, (is_empty, UNUSUAL, -1), |parser| {
            parser.call_stub(Stub::IndexOfChar(coder), &arguments.map(Argument::Value), INDEX)
        })
    }

    fn index_of(&mut self, coder: Coder, [text, length, pattern, count, from]: [NodeId; 5]) -> Step<NodeId> {
        let (kind, zero) = (if coder == Coder::Utf16 { Kind::Char } else { Kind::Byte }, self.graph.int(0));
        let text = self.require_range(text, kind, zero, length)?;
        let pattern = self.require_range(pattern, kind, zero, count)?;
        self.require_positive(count)?;
        self.require_not_negative(from)?;
        let [length, count, from] = [length, count, from].map(Argument::Value);
        Ok(self.call_stub(Stub::IndexOfString(coder), &[text, length, pattern, count, from], INDEX))
    }

    /// For a character that does not fit, some JDKs leave the loop and give zero. Others return its index from within
    /// the loop, and updates have changed from the one to the other.
    fn compress(&mut self, call: Call, count: NodeId) -> Step<Expansion> {
        let code = self.vm.body(call.target.method).and_then(|body| bytecode::decode(&body.code).ok());
        let returns = code.iter().flatten().filter(|(_, it)| matches!(it, Instruction::Return(_))).count();
        if !(1..=2).contains(&returns) {
            return Ok(Expansion::Declined);
        }
        let (done, zero) = (self.narrow(call.arguments, LATIN1_BITS)?, self.graph.int(0));
        if returns == 2 {
            return Ok(done.into());
        }
        let is_whole = self.graph.relation(Relation::Eq, done, count);
        Ok(self.graph.select(is_whole, count, zero).into())
    }

    /// Takes the arguments of `System.arraycopy`, and gives the number of characters that fitted.
    fn narrow(&mut self, arguments: &[NodeId], bits: u8) -> Step<NodeId> {
        let count = arguments[4];
        let source = self.require_range(arguments[0], Kind::Char, arguments[1], count)?;
        let target = self.require_range(arguments[2], Kind::Byte, arguments[3], count)?;
        let (arguments, done) = ([source, target, Argument::Value(count)], Type::int(0, i32::MAX.into()));
        Ok(self.write_with_stub(Stub::Narrow { bits }, &arguments, target, done))
    }

    fn chars_to_bytes(&mut self, call: Call, source: NodeId, from: NodeId, count: NodeId) -> Step<Expansion> {
        let Some(class) = call.site.callee.result.class else { return Ok(Expansion::Declined) };
        let source = self.require_range(source, Kind::Char, from, count)?;
        let size = self.graph.binary_with(Binary::Shl, count, 1);
        self.require_not_negative(size)?;
        let bytes = self.append(Op::NewArray(class), &[size], Bound::exactly(class).into());
        let target = Argument::Element(bytes, Kind::Char, self.graph.int(0));
        self.copy_elements(source, target, count);
        Ok(bytes.into())
    }
}
