//! The methods that a routine of the VM replaces: long multiplication, checksums, digests and ciphers.
//!
//! The JDK checks their arguments in the methods that call them. Which routines exist depends on the processor.

use seaway_vm::bytecode::Relation;
use seaway_vm::linkage::{ExtraRoutine, Symbol};
use seaway_vm::runtime::Routine;
use seaway_vm::{ClassId, Kind};

use super::{Argument, Call, Expansion, Parser, Step};
use crate::fold::Condition;
use crate::ir::{Binary, Bound, Graph, NodeId, Op, Type, Unary};

/// One of a routine's arguments, made from those of the method, which are numbered from the receiver.
#[derive(Clone, Copy)]
enum Operand {
    Value(usize),
    /// An int of which the routine takes all 64 bits.
    Unsigned(usize),
    /// A count that the routine's loop does not test for zero.
    Positive(usize),
    Sum(usize, usize),
    Difference(usize, usize),
    /// The address of the first element in an array of bytes or ints.
    Start(usize),
    /// The same for an array of longs.
    Longs(usize),
    /// The address in a byte array at an index.
    At(usize, usize),
    /// An array's length less an int.
    FromEnd(usize, usize),
    /// The address of the first element of the array in a field of the receiver.
    Field(&'static str),
}

#[derive(Clone, Copy)]
enum Gives {
    Nothing,
    Int,
    /// One of the method's own arguments.
    Argument(usize),
}

struct Replacement {
    class: &'static str,
    method: &'static str,
    /// A method of that name with another descriptor is left alone.
    descriptor: &'static str,
    routine: Symbol,
    operands: &'static [Operand],
    /// The kind of the elements that it writes.
    writes: Option<Kind>,
    gives: Gives,
}

const REPLACEMENTS: &[Replacement] = {
    use Operand::*;
    use Routine::*;

    /// A name and a descriptor.
    type Method = (&'static str, &'static str);

    const fn row(
        class: &'static str,
        (method, descriptor): Method,
        routine: Symbol,
        operands: &'static [Operand],
        writes: Kind,
    ) -> Replacement {
        Replacement {
            class,
            method,
            descriptor,
            routine,
            operands,
            writes: Some(writes),
            gives: Gives::Nothing,
        }
    }
    const fn big(
        method: Method,
        routine: Routine,
        gives: Gives,
        operands: &'static [Operand],
    ) -> Replacement {
        Replacement {
            gives,
            ..row("java.math.BigInteger", method, Symbol::Routine(routine), operands, Kind::Int)
        }
    }
    const fn checksum(
        class: &'static str,
        method: Method,
        routine: Routine,
        operands: &'static [Operand],
    ) -> Replacement {
        Replacement {
            writes: None,
            gives: Gives::Int,
            ..row(class, method, Symbol::Routine(routine), operands, Kind::Byte)
        }
    }
    const fn digest(class: &'static str, routine: Routine, state: Kind) -> Replacement {
        row(class, ("implCompress0", "([BI)V"), Symbol::Routine(routine), &[At(1, 2), Field("state")], state)
    }
    const fn aes(method: &'static str, routine: Routine) -> Replacement {
        let operands = &[At(1, 2), At(3, 4), Field("K")];
        row(
            "com.sun.crypto.provider.AESCrypt",
            (method, "([BI[BI)V"),
            Symbol::Routine(routine),
            operands,
            Kind::Byte,
        )
    }

    const PRODUCT: &[Operand] = &[Start(0), Value(1), Start(2), Value(3), Start(4), Sum(1, 3)];
    const SQUARE: &[Operand] = &[Start(0), Value(1), Start(2), Value(3)];
    const MULTIPLE: &[Operand] = &[Start(0), Start(1), FromEnd(0, 2), Value(3), Unsigned(4)];
    const MODULAR_PRODUCT: &[Operand] = &[Start(0), Start(1), Start(2), Value(3), Value(4), Start(5)];
    const MODULAR_SQUARE: &[Operand] = &[Start(0), Start(1), Value(2), Value(3), Start(4)];
    const SHIFT: &[Operand] = &[Start(0), Start(1), Value(2), Value(3), Value(4)];
    const ON_HEAP: &[Operand] = &[Unsigned(0), At(1, 2), Value(3)];
    const OFF_HEAP: &[Operand] = &[Unsigned(0), Sum(1, 2), Value(3)];
    const CRC32C: &str = "java.util.zip.CRC32C";
    &[
        big(("implMultiplyToLen", "([II[II[I)[I"), MultiplyToLen, Gives::Argument(4), PRODUCT),
        big(("implSquareToLen", "([II[II)[I"), SquareToLen, Gives::Argument(2), SQUARE),
        big(("implMulAdd", "([I[IIII)I"), MulAdd, Gives::Int, MULTIPLE),
        big(
            ("implMontgomeryMultiply", "([I[I[IIJ[I)[I"),
            MontgomeryMultiply,
            Gives::Argument(5),
            MODULAR_PRODUCT,
        ),
        big(("implMontgomerySquare", "([I[IIJ[I)[I"), MontgomerySquare, Gives::Argument(4), MODULAR_SQUARE),
        big(("shiftLeftImplWorker", "([I[IIII)V"), ShiftWordsLeft, Gives::Nothing, SHIFT),
        big(("shiftRightImplWorker", "([I[IIII)V"), ShiftWordsRight, Gives::Nothing, SHIFT),
        checksum("java.util.zip.CRC32", ("updateBytes0", "(I[BII)I"), Crc32, ON_HEAP),
        checksum("java.util.zip.CRC32", ("updateByteBuffer0", "(IJII)I"), Crc32, OFF_HEAP),
        checksum(CRC32C, ("updateBytes", "(I[BII)I"), Crc32c, &[Unsigned(0), At(1, 2), Difference(3, 2)]),
        checksum(
            CRC32C,
            ("updateDirectByteBuffer", "(IJII)I"),
            Crc32c,
            &[Unsigned(0), Sum(1, 2), Difference(3, 2)],
        ),
        checksum("java.util.zip.Adler32", ("updateBytes", "(I[BII)I"), Adler32, ON_HEAP),
        checksum("java.util.zip.Adler32", ("updateByteBuffer", "(IJII)I"), Adler32, OFF_HEAP),
        digest("sun.security.provider.MD5", Md5, Kind::Int),
        digest("sun.security.provider.SHA", Sha1, Kind::Int),
        digest("sun.security.provider.SHA2", Sha256, Kind::Int),
        digest("sun.security.provider.SHA5", Sha512, Kind::Long),
        aes("implEncryptBlock", AesEncrypt),
        aes("implDecryptBlock", AesDecrypt),
        row(
            "com.sun.crypto.provider.GHASH",
            ("processBlocks", "([BII[J[J)V"),
            Symbol::Routine(Ghash),
            &[Longs(3), Longs(4), At(0, 1), Positive(2)],
            Kind::Long,
        ),
        Replacement {
            gives: Gives::Int,
            ..row(
                "com.sun.crypto.provider.ChaCha20Cipher",
                ("implChaCha20Block", "([I[B)I"),
                Symbol::ExtraRoutine(ExtraRoutine::Chacha20Block),
                &[Start(0), Start(1)],
                Kind::Byte,
            )
        },
        row(
            "com.sun.crypto.provider.Poly1305",
            ("processMultipleBlocks", "([BII[J[J)V"),
            Symbol::ExtraRoutine(ExtraRoutine::Poly1305Blocks),
            &[At(1, 2), Value(3), Longs(4), Longs(5)],
            Kind::Long,
        ),
    ]
};

/// With its bits reversed, as the checksum has them.
const CRC32_POLYNOMIAL: u32 = 0xedb8_8320;

impl Parser<'_, '_> {
    pub(super) fn routine(&mut self, call: Call) -> Step<Expansion> {
        if let ("java.util.zip.CRC32", "update", &[crc, byte]) = (call.class, call.name, call.arguments)
            && call.method.is_static
        {
            return Ok(self.crc32_of_byte(crc, byte).into());
        }
        let found = REPLACEMENTS.iter().find(|it| {
            (it.method, it.class, it.descriptor) == (call.name, call.class, &call.method.descriptor)
        });
        let Some(replacement) = found.filter(|it| self.can_replace(call, it)) else {
            return Ok(Expansion::Declined);
        };
        let mut given = call.arguments.to_vec();
        if replacement.routine == Routine::MultiplyToLen.into() {
            let Some(class) = call.site.callee.result.class else { return Ok(Expansion::Declined) };
            let length = self.graph.binary(Binary::Add, given[1], given[3]);
            given[4] = self.make_room_for_product(class, length)?;
        }
        let arguments = replacement.operands.iter().map(|&it| self.routine_argument(call, &given, it));
        let arguments = arguments.collect::<Step<Vec<_>>>()?;
        let writes = replacement.writes.map(|kind| self.graph.element_slice(kind));
        let ty =
            if let Gives::Int = replacement.gives { Type::of_kind(self.vm, Kind::Int) } else { Type::Void };
        let result = self.call_native(replacement.routine, &arguments, writes, ty);
        Ok(match replacement.gives {
            Gives::Nothing => Expansion::Done(None),
            Gives::Int => result.into(),
            Gives::Argument(position) => given[position].into(),
        })
    }

    fn can_replace(&mut self, call: Call, replacement: &Replacement) -> bool {
        let exists = match replacement.routine {
            Symbol::Routine(routine) => self.vm.runtime().routines.contains_key(&routine),
            Symbol::ExtraRoutine(routine) => self.vm.protocols().routines.contains_key(&routine),
            Symbol::Stub(_) | Symbol::ExtraStub(_) => true,
        };
        exists
            && replacement.operands.iter().all(|operand| match operand {
                Operand::Field(name) => {
                    self.field_named(call.method.holder, name).is_some_and(|it| it.declared.class.is_some())
                }
                Operand::Positive(_) | Operand::FromEnd(..) => self.may_require(),
                _ => true,
            })
    }

    fn routine_argument(&mut self, call: Call, given: &[NodeId], operand: Operand) -> Step<Argument> {
        let zero = self.graph.int(0);
        Ok(Argument::Value(match operand {
            Operand::Start(array) => return Ok(Argument::Element(given[array], Kind::Byte, zero)),
            Operand::Longs(array) => return Ok(Argument::Element(given[array], Kind::Long, zero)),
            Operand::At(array, index) => {
                return Ok(Argument::Element(given[array], Kind::Byte, given[index]));
            }
            Operand::Field(name) => {
                let field = self.field_named(call.method.holder, name).expect("it was found before");
                let slice = self.graph.field_slice(&field);
                let array = self
                    .graph
                    .make(Op::Load(slice), &[Graph::START, self.path.memory.slice(slice), given[0]]);
                let kind = self.array_class(array).map_or(Kind::Byte, |(_, kind)| kind);
                return Ok(Argument::Element(array, kind, zero));
            }
            Operand::Value(value) => given[value],
            Operand::Unsigned(value) => {
                let wide = self.widen(given[value]);
                self.graph.binary_with(Binary::And, wide, u32::MAX.into())
            }
            Operand::Positive(count) => self.require_positive(given[count]).map(|()| given[count])?,
            Operand::Sum(a, b) => {
                let [a, b] = [given[a], given[b]].map(|term| self.widen(term));
                self.graph.binary(Binary::Add, a, b)
            }
            Operand::Difference(a, b) => self.graph.binary(Binary::Sub, given[a], given[b]),
            Operand::FromEnd(array, distance) => {
                let array = self.require_object(given[array])?;
                let length = self.array_length(array);
                self.graph.binary(Binary::Sub, length, given[distance])
            }
        }))
    }

    /// The array on top of the stack, which is replaced there if it is null or too short.
    fn make_room_for_product(&mut self, class: ClassId, length: NodeId) -> Step<NodeId> {
        let mut results = Vec::new();
        let mut replace_if = |parser: &mut Self, condition: Condition| {
            parser.branch_into(&mut results, condition, 0.5, |parser| {
                let array = parser.append(Op::NewArray(class), &[length], Bound::exactly(class).into());
                parser.path.frame.drop_slots(1);
                parser.path.frame.push(Kind::Reference, array);
                Ok(())
            })
        };
        let is_null = self.graph.is_null(self.path.frame.peek(1).node);
        let kept = replace_if(self, is_null).and_then(|()| {
            let room = self.array_length(self.path.frame.peek(1).node);
            let is_short = self.graph.relation(Relation::Lt, room, length);
            replace_if(self, is_short)
        });
        results.extend(kept.ok().map(|()| std::mem::take(&mut self.path)));
        self.merge(results)?;
        Ok(self.path.frame.peek(1).node)
    }

    fn crc32_of_byte(&mut self, crc: NodeId, byte: NodeId) -> NodeId {
        let graph = &mut *self.graph;
        let (inverse, byte) =
            (graph.binary_with(Binary::Xor, crc, -1), graph.binary_with(Binary::And, byte, 0xff));
        let mut remainder = graph.binary(Binary::Xor, inverse, byte);
        for _ in 0..u8::BITS {
            let lowest = graph.binary_with(Binary::And, remainder, 1);
            let mask = graph.unary(Unary::Neg, lowest);
            let divisor = graph.binary_with(Binary::And, mask, CRC32_POLYNOMIAL.cast_signed().into());
            let shifted = graph.binary_with(Binary::Ushr, remainder, 1);
            remainder = graph.binary(Binary::Xor, shifted, divisor);
        }
        graph.binary_with(Binary::Xor, remainder, -1)
    }
}
