//! What each stub and routine demands of its arguments. None of them checks anything itself.
//!
//! An intrinsic's guards, or the JDK's callers, are meant to ensure all of this. `--assert` tests it at every call.

use seaway_vm::bytecode::Relation;
use seaway_vm::code::{Coder, Stub};
use seaway_vm::linkage::{ExtraRoutine, ExtraStub, Symbol};
use seaway_vm::runtime::Routine;
use seaway_vm::{Constant, Kind};

use super::Argument::{self, Element, Value};
use super::Parser;
use crate::ir::{Binary, Bound, NodeId};

const AES_BLOCK_BYTES: i32 = 16;
/// The round keys of AES-128, which has the fewest.
const AES_LEAST_KEY_BYTES: i32 = 176;
const CHACHA20_BLOCK_BYTES: i32 = 64;
const POLY1305_LIMBS_BYTES: i32 = 40;
const KECCAK_STATE_BYTES: i32 = 200;
/// In a polynomial of ML-KEM or ML-DSA.
const LATTICE_COEFFICIENTS: i32 = 256;
/// The VM's routine keeps copies of the numbers on the stack.
const MONTGOMERY_MOST_WORDS: i64 = 512;

impl Parser<'_, '_> {
    pub(super) fn assert_preconditions(&mut self, target: Symbol, arguments: &[Argument]) {
        if !self.graph.asserts() {
            return;
        }
        match (target, arguments) {
            (Symbol::Stub(stub), _) => self.assert_for_stub(stub, arguments),
            (Symbol::Routine(routine), _) => self.assert_for_routine(routine, arguments),
            (Symbol::ExtraStub(ExtraStub::CountPositives), &[start, Value(count)]) => {
                self.assert_ranges(&[start], Kind::Byte, count)
            }
            (Symbol::ExtraStub(ExtraStub::HashRange(kind)), &[start, Value(count), _]) => {
                self.assert_ranges(&[start], kind, count)
            }
            (Symbol::ExtraStub(ExtraStub::TryNewArray), &[Value(component), Value(length)]) => {
                self.assert_not_null(component);
                self.assert_count(length);
            }
            (
                Symbol::ExtraStub(
                    ExtraStub::ClassAccessFlags
                    | ExtraStub::TryClone
                    | ExtraStub::TryNewInstance
                    | ExtraStub::NoteCurrentThread
                    | ExtraStub::TryNoteTransition,
                ),
                &[Value(object), ..],
            ) => _ = self.assert_not_null(object),
            (Symbol::ExtraStub(ExtraStub::TryCopyChecked), &[from, to, Value(count), _]) => {
                self.assert_ranges(&[from, to], Kind::Reference, count)
            }
            (
                Symbol::ExtraStub(
                    ExtraStub::HideFrames
                    | ExtraStub::DisableSuspend
                    | ExtraStub::TryPin
                    | ExtraStub::TryUnpin
                    | ExtraStub::TryObjectSize,
                ),
                _,
            ) => {}
            (
                Symbol::ExtraStub(ExtraStub::IndexOfLatin1),
                &[text, Value(length), pattern, Value(count), Value(from)],
            ) => {
                self.assert_not_empty(count);
                self.assert_between(from, 0, i32::MAX.into(), "a search starts at no negative index");
                self.assert_ranges(&[text], Kind::Char, length);
                self.assert_ranges(&[pattern], Kind::Byte, count);
            }
            (Symbol::ExtraRoutine(routine), _) => self.assert_for_extra_routine(routine, arguments),
            _ => unreachable!("state what {target:?} demands of these arguments"),
        }
    }

    fn assert_for_stub(&mut self, stub: Stub, arguments: &[Argument]) {
        use Stub::*;
        let unit = |coder| if coder == Coder::Utf16 { Kind::Char } else { Kind::Byte };
        let zero = self.graph.int(0);
        match (stub, arguments) {
            (EqualArrays, &[Value(a), Value(b), Value(size)]) => {
                self.assert_ranges(&[a, b].map(|array| Element(array, Kind::Byte, zero)), Kind::Byte, size);
            }
            (Mismatch | CopyBytes, &[a, b, Value(size)]) => self.assert_ranges(&[a, b], Kind::Byte, size),
            (HasNegatives, &[start, Value(size)]) | (Fill(_), &[start, Value(size), _]) => {
                self.assert_ranges(&[start], Kind::Byte, size);
            }
            (IndexOfChar(coder), &[Value(text), _, Value(from), Value(end)]) => {
                let count = self.graph.binary(Binary::Sub, end, from);
                self.assert_not_empty(count);
                self.assert_ranges(&[Element(text, unit(coder), from)], unit(coder), count);
            }
            (IndexOfString(coder), &[text, Value(length), pattern, Value(count), Value(from)]) => {
                self.assert_not_empty(count);
                self.assert_between(from, 0, i32::MAX.into(), "a search starts at no negative index");
                self.assert_ranges(&[text], unit(coder), length);
                self.assert_ranges(&[pattern], unit(coder), count);
            }
            (Inflate, &[bytes, chars, Value(count)]) | (Narrow { .. }, &[chars, bytes, Value(count)]) => {
                self.assert_ranges(&[bytes], Kind::Byte, count);
                self.assert_ranges(&[chars], Kind::Char, count);
            }
            (CompareStrings(_) | CompareMixed, &[Value(a), Value(b)]) => {
                self.assert_not_null(a);
                self.assert_not_null(b);
            }
            (HashString(_) | HashArray(_) | IsLockedOnStack, &[Value(object)])
            | (ClassModifiers | ClassIsHidden | Superclass, &[Value(object)]) => {
                _ = self.assert_not_null(object)
            }
            _ => unreachable!("state what {stub:?} demands of these arguments"),
        }
    }

    fn assert_for_routine(&mut self, routine: Routine, arguments: &[Argument]) {
        use Routine::*;
        match (routine, arguments) {
            (NanoTime | CurrentTimeMillis | CopyAnyArray, _) => {}
            (CopyReferences, &[from, to, Value(count)]) => {
                self.assert_ranges(&[from, to], Kind::Reference, count)
            }
            (MultiplyToLen | SquareToLen, numbers) => {
                for number in numbers.chunks(2) {
                    let &[words, Value(count)] = number else {
                        unreachable!("a number is its words and their count")
                    };
                    self.assert_not_empty(count);
                    self.assert_ranges(&[words], Kind::Int, count);
                }
            }
            (MulAdd, &[Element(sum, ..), term, Value(end), Value(count), _]) => {
                let start = self.graph.binary(Binary::Sub, end, count);
                self.assert_ranges(&[Element(sum, Kind::Int, start), term], Kind::Int, count);
            }
            (MontgomeryMultiply | MontgomerySquare, &[ref operands @ .., Value(count), _, result]) => {
                let lowest_bit = self.graph.binary_with(Binary::And, count, 1);
                self.assert_between(lowest_bit, 0, 0, "a Montgomery product has whole 64-bit words");
                self.assert_between(count, 2, MONTGOMERY_MOST_WORDS, "a Montgomery product fits the stack");
                self.assert_ranges(&[operands, &[result]].concat(), Kind::Int, count);
            }
            (
                ShiftWordsLeft | ShiftWordsRight,
                &[Element(result, ..), words, Value(start), Value(bits), Value(count)],
            ) => {
                self.assert_between(bits, 1, 31, "words are shifted by part of a word");
                self.assert_ranges(&[Element(result, Kind::Int, start)], Kind::Int, count);
                // Each word of the result is made of two.
                let read = self.graph.binary_with(Binary::Add, count, 1);
                self.assert_ranges(&[words], Kind::Int, read);
            }
            (Crc32 | Crc32c | Adler32, &[_, Value(_), Value(size)]) => self.assert_count(size),
            (Crc32 | Crc32c | Adler32, &[_, bytes, Value(size)]) => {
                self.assert_ranges(&[bytes], Kind::Byte, size)
            }
            (Md5, &[block, state]) => self.assert_sizes(&[(block, 64), (state, 16)]),
            (Sha1, &[block, state]) => self.assert_sizes(&[(block, 64), (state, 20)]),
            (Sha256, &[block, state]) => self.assert_sizes(&[(block, 64), (state, 32)]),
            (Sha512, &[block, state]) => self.assert_sizes(&[(block, 128), (state, 64)]),
            (AesEncrypt | AesDecrypt, &[from, to, key]) => {
                self.assert_sizes(&[
                    (from, AES_BLOCK_BYTES),
                    (to, AES_BLOCK_BYTES),
                    (key, AES_LEAST_KEY_BYTES),
                ]);
            }
            (Ghash, &[state, key, data, Value(blocks)]) => {
                self.assert_not_empty(blocks);
                self.assert_sizes(&[(state, AES_BLOCK_BYTES), (key, AES_BLOCK_BYTES)]);
                let blocks = self.widen(blocks);
                let size = self.graph.binary_with(Binary::Mul, blocks, AES_BLOCK_BYTES.into());
                self.assert_ranges(&[data], Kind::Byte, size);
            }
            _ => unreachable!("state what {routine:?} demands of these arguments"),
        }
    }

    fn assert_for_extra_routine(&mut self, routine: ExtraRoutine, arguments: &[Argument]) {
        use ExtraRoutine::*;
        match (routine, arguments) {
            (CopyMemory, &[_, _, Value(size)]) | (SetMemory, &[_, Value(size), _]) => self.assert_count(size),
            (Chacha20Block, &[state, key_stream]) => {
                self.assert_sizes(&[(state, CHACHA20_BLOCK_BYTES), (key_stream, 4 * CHACHA20_BLOCK_BYTES)])
            }
            (Poly1305Blocks, &[input, Value(size), sum, key]) => {
                self.assert_ranges(&[input], Kind::Byte, size);
                self.assert_sizes(&[(sum, POLY1305_LIMBS_BYTES), (key, POLY1305_LIMBS_BYTES)]);
            }
            (
                Base64Encode | Base64Decode,
                &[Element(input, ..), Value(start), Value(end), output, Value(at), ..],
            ) => {
                let size = self.graph.binary(Binary::Sub, end, start);
                self.assert_ranges(&[Element(input, Kind::Byte, start)], Kind::Byte, size);
                self.assert_ranges(&[output], Kind::Byte, at);
            }
            (AesCbcEncrypt | AesCbcDecrypt | AesCtr, &[from, to, key, chain, Value(size), ..])
            | (AesGcm, &[from, Value(size), _, to, key, _, _, chain]) => {
                self.assert_not_empty(size);
                self.assert_ranges(&[from, to], Kind::Byte, size);
                self.assert_sizes(&[(key, AES_LEAST_KEY_BYTES), (chain, AES_BLOCK_BYTES)]);
            }
            // The last block starts at the limit, or before it.
            (
                Md5Blocks | Sha1Blocks | Sha256Blocks | Sha512Blocks,
                &[Element(input, ..), state, _, Value(limit)],
            ) => {
                let block_bytes = if routine == Sha512Blocks { 128 } else { 64 };
                self.assert_sizes(&[
                    (arguments[0], block_bytes),
                    (Element(input, Kind::Byte, limit), block_bytes),
                    (state, 16),
                ]);
            }
            (Sha3, &[block, state, Value(size)]) => {
                self.assert_ranges(&[block], Kind::Byte, size);
                self.assert_sizes(&[(state, KECCAK_STATE_BYTES)]);
            }
            (Sha3Blocks, &[first @ Element(input, ..), state, Value(size), _, Value(limit)]) => {
                self.assert_ranges(&[first, Element(input, Kind::Byte, limit)], Kind::Byte, size);
                self.assert_sizes(&[(state, KECCAK_STATE_BYTES)]);
            }
            (DoubleKeccak, &[a, b]) => self.assert_sizes(&[(a, KECCAK_STATE_BYTES), (b, KECCAK_STATE_BYTES)]),
            (KyberUnpack, &[_, _, coefficients, Value(count)]) => {
                self.assert_ranges(&[coefficients], Kind::Short, count)
            }
            (
                KyberNtt | KyberInverseNtt | KyberMultiply | KyberAddTwo | KyberAddThree | KyberReduce,
                &[result, ..],
            ) => self.assert_sizes(&[(result, 2 * LATTICE_COEFFICIENTS)]),
            (
                DilithiumNtt | DilithiumInverseNtt | DilithiumMultiply | DilithiumScale | DilithiumDecompose,
                &[first, ..],
            ) => self.assert_sizes(&[(first, 4 * LATTICE_COEFFICIENTS)]),
            _ => unreachable!("state what {routine:?} demands of these arguments"),
        }
    }

    /// For an unchecked access of one char of a string.
    pub(super) fn assert_char_exists(&mut self, bytes: NodeId, index: NodeId) {
        if self.graph.asserts() {
            self.assert_sizes(&[(Element(bytes, Kind::Char, index), 2)]);
        }
    }

    /// That so many bytes from each address lie within its array.
    fn assert_sizes(&mut self, ranges: &[(Argument, i32)]) {
        for &(start, size) in ranges {
            let size = self.graph.int(size);
            self.assert_ranges(&[start], Kind::Byte, size);
        }
    }

    /// That `count` values of a kind from each address lie within its array, whose own elements may be of another.
    fn assert_ranges(&mut self, starts: &[Argument], kind: Kind, count: NodeId) {
        self.assert_count(count);
        let size = self.size_in_bytes(kind, count);
        for &start in starts {
            let (array, offset) = self.base_and_offset(start);
            let array = self.assert_not_null(array);
            let first = self.graph.constant(Constant::Long(self.vm.elements_offset(Kind::Byte).into()));
            let is_after_header = self.graph.relation(Relation::Ge, offset, first);
            self.assert_that(is_after_header, "a range that native code takes starts within its array");
            // In code that a failed cast has made dead, it may be no array.
            let Some((_, element)) = self.array_class(array) else { continue };
            let length = self.array_length(array);
            let (end, limit) =
                (self.graph.binary(Binary::Add, offset, size), self.element_offset(element, length));
            let fits = self.graph.relation(Relation::Le, end, limit);
            self.assert_that(fits, "a range that native code takes ends within its array");
        }
    }

    pub(super) fn assert_not_null(&mut self, object: NodeId) -> NodeId {
        let is_null = self.graph.is_null(object);
        self.assert_that(!is_null, "an object that native code takes is not null");
        self.trust(object, Bound::any(self.vm).non_null())
    }

    fn assert_count(&mut self, count: NodeId) {
        let zero = self.graph.integer_like(count, 0);
        let is_negative = self.graph.relation(Relation::Lt, count, zero);
        self.assert_that(!is_negative, "a count that native code takes is not negative");
    }

    fn assert_not_empty(&mut self, count: NodeId) {
        let zero = self.graph.integer_like(count, 0);
        let is_positive = self.graph.relation(Relation::Gt, count, zero);
        self.assert_that(is_positive, "a range that native code takes is not empty");
    }

    fn assert_between(&mut self, value: NodeId, least: i64, most: i64, belief: &'static str) {
        for (relation, limit) in [(Relation::Ge, least), (Relation::Le, most)] {
            let limit = self.graph.integer_like(value, limit);
            let holds = self.graph.relation(relation, value, limit);
            self.assert_that(holds, belief);
        }
    }
}
