//! Which methods a routine of the VM replaces, and how its arguments are made from theirs.
//!
//! A method's arguments are numbered from its receiver.

use seaway_vm::Kind;
use seaway_vm::linkage::{ExtraRoutine, Symbol};
use seaway_vm::runtime::Routine;

use Operand::*;

pub(super) struct Replacement {
    pub class: &'static str,
    pub method: &'static str,
    /// A method of that name with another descriptor is left alone.
    pub descriptor: &'static str,
    pub routine: Symbol,
    pub operands: &'static [Operand],
    pub writes: Writes,
    pub gives: Gives,
    pub only_for: Option<Subject>,
    /// The routine cannot work in place, so these two arguments must be different arrays.
    pub distinct: Option<[usize; 2]>,
}

/// An object that must be of a class for a routine to serve. It is numbered after the arguments.
#[derive(Clone, Copy)]
pub(super) struct Subject {
    pub argument: usize,
    /// The argument's field that holds it, unless it is the argument itself.
    pub field: Option<&'static str>,
    pub class: &'static str,
}

#[derive(Clone, Copy)]
pub(super) enum Operand {
    Value(usize),
    /// An int of which the routine takes all 64 bits.
    Unsigned(usize),
    /// A count that the routine's loop does not test for zero.
    Positive(usize),
    Sum(usize, usize),
    Difference(usize, usize),
    /// The address of the first element in an array of bytes, shorts or ints.
    Start(usize),
    /// The same for an array of longs.
    Longs(usize),
    /// The address in a byte array at an index.
    At(usize, usize),
    /// An array's length less an int.
    FromEnd(usize, usize),
    /// The address of the first element of the array in an object's field.
    Field(usize, &'static str),
    /// The address of the field itself.
    AddressOf(usize, &'static str),
    /// The int in the field.
    ValueOf(usize, &'static str),
}

#[derive(Clone, Copy)]
pub(super) enum Writes {
    Nothing,
    Elements(Kind),
    Anything,
}

#[derive(Clone, Copy)]
pub(super) enum Gives {
    Nothing,
    Int,
    /// One of the method's own arguments.
    Argument(usize),
}

/// A name and a descriptor.
type Method = (&'static str, &'static str);

const fn row(
    class: &'static str,
    (method, descriptor): Method,
    routine: Symbol,
    operands: &'static [Operand],
) -> Replacement {
    let (writes, gives) = (Writes::Elements(Kind::Byte), Gives::Nothing);
    Replacement {
        class,
        method,
        descriptor,
        routine,
        operands,
        writes,
        gives,
        only_for: None,
        distinct: None,
    }
}

impl Replacement {
    const fn writing(self, writes: Writes) -> Replacement {
        Replacement { writes, ..self }
    }

    const fn giving(self, gives: Gives) -> Replacement {
        Replacement { gives, ..self }
    }
}

const fn extra(
    class: &'static str,
    method: Method,
    routine: ExtraRoutine,
    operands: &'static [Operand],
) -> Replacement {
    row(class, method, Symbol::ExtraRoutine(routine), operands)
}

pub(super) fn all() -> impl Iterator<Item = &'static Replacement> {
    [BIG_NUMBERS, CHECKSUMS, ENCODINGS, DIGESTS, CIPHERS, LATTICES].into_iter().flatten()
}

const BIG_NUMBERS: &[Replacement] = {
    use Routine::*;
    const fn big(method: Method, routine: Routine, operands: &'static [Operand]) -> Replacement {
        row("java.math.BigInteger", method, Symbol::Routine(routine), operands)
            .writing(Writes::Elements(Kind::Int))
    }
    const PRODUCT: &[Operand] = &[Start(0), Value(1), Start(2), Value(3), Start(4), Sum(1, 3)];
    const SQUARE: &[Operand] = &[Start(0), Value(1), Start(2), Value(3)];
    const MULTIPLE: &[Operand] = &[Start(0), Start(1), FromEnd(0, 2), Value(3), Unsigned(4)];
    const MODULAR_PRODUCT: &[Operand] = &[Start(0), Start(1), Start(2), Value(3), Value(4), Start(5)];
    const MODULAR_SQUARE: &[Operand] = &[Start(0), Start(1), Value(2), Value(3), Start(4)];
    const SHIFT: &[Operand] = &[Start(0), Start(1), Value(2), Value(3), Value(4)];
    &[
        big(("implMultiplyToLen", "([II[II[I)[I"), MultiplyToLen, PRODUCT).giving(Gives::Argument(4)),
        big(("implSquareToLen", "([II[II)[I"), SquareToLen, SQUARE).giving(Gives::Argument(2)),
        big(("implMulAdd", "([I[IIII)I"), MulAdd, MULTIPLE).giving(Gives::Int),
        big(("implMontgomeryMultiply", "([I[I[IIJ[I)[I"), MontgomeryMultiply, MODULAR_PRODUCT)
            .giving(Gives::Argument(5)),
        big(("implMontgomerySquare", "([I[IIJ[I)[I"), MontgomerySquare, MODULAR_SQUARE)
            .giving(Gives::Argument(4)),
        big(("shiftLeftImplWorker", "([I[IIII)V"), ShiftWordsLeft, SHIFT),
        big(("shiftRightImplWorker", "([I[IIII)V"), ShiftWordsRight, SHIFT),
    ]
};

const CHECKSUMS: &[Replacement] = {
    use Routine::*;
    const fn sum(
        class: &'static str,
        method: Method,
        routine: Routine,
        operands: &'static [Operand],
    ) -> Replacement {
        row(class, method, Symbol::Routine(routine), operands).writing(Writes::Nothing).giving(Gives::Int)
    }
    const ON_HEAP: &[Operand] = &[Unsigned(0), At(1, 2), Value(3)];
    const OFF_HEAP: &[Operand] = &[Unsigned(0), Sum(1, 2), Value(3)];
    const CRC32C: &str = "java.util.zip.CRC32C";
    &[
        sum("java.util.zip.CRC32", ("updateBytes0", "(I[BII)I"), Crc32, ON_HEAP),
        sum("java.util.zip.CRC32", ("updateByteBuffer0", "(IJII)I"), Crc32, OFF_HEAP),
        sum(CRC32C, ("updateBytes", "(I[BII)I"), Crc32c, &[Unsigned(0), At(1, 2), Difference(3, 2)]),
        sum(
            CRC32C,
            ("updateDirectByteBuffer", "(IJII)I"),
            Crc32c,
            &[Unsigned(0), Sum(1, 2), Difference(3, 2)],
        ),
        sum("java.util.zip.Adler32", ("updateBytes", "(I[BII)I"), Adler32, ON_HEAP),
        sum("java.util.zip.Adler32", ("updateByteBuffer", "(IJII)I"), Adler32, OFF_HEAP),
    ]
};

const ENCODINGS: &[Replacement] = {
    use ExtraRoutine::*;
    const ENCODE: &[Operand] = &[Start(1), Value(2), Value(3), Start(4), Value(5), Value(6)];
    const DECODE: &[Operand] = &[Start(1), Value(2), Value(3), Start(4), Value(5), Value(6), Value(7)];
    &[
        extra("java.util.Base64$Encoder", ("encodeBlock", "([BII[BIZ)V"), Base64Encode, ENCODE),
        extra("java.util.Base64$Decoder", ("decodeBlock", "([BII[BIZZ)I"), Base64Decode, DECODE)
            .giving(Gives::Int),
    ]
};

const DIGESTS: &[Replacement] = {
    const fn one_block(class: &'static str, routine: Routine, state: Kind) -> Replacement {
        row(class, ("implCompress0", "([BI)V"), Symbol::Routine(routine), &[At(1, 2), Field(0, "state")])
            .writing(Writes::Elements(state))
    }
    const fn many_blocks(class: &'static str, routine: ExtraRoutine, state: Kind) -> Replacement {
        let (method, operands) =
            (("implCompressMultiBlock0", "([BII)I"), &[At(1, 2), Field(4, "state"), Value(2), Value(3)]);
        let row = extra("sun.security.provider.DigestBase", method, routine, operands);
        Replacement { only_for: Some(Subject { argument: 0, field: None, class }), ..row }
            .writing(Writes::Elements(state))
            .giving(Gives::Int)
    }
    const SHA3: &str = "sun.security.provider.SHA3";
    const SHA3_BLOCK: &[Operand] = &[At(1, 2), Field(0, "state"), ValueOf(0, "blockSize")];
    const SHA3_BLOCKS: &[Operand] =
        &[At(1, 2), Field(4, "state"), ValueOf(4, "blockSize"), Value(2), Value(3)];
    &[
        one_block("sun.security.provider.MD5", Routine::Md5, Kind::Int),
        one_block("sun.security.provider.SHA", Routine::Sha1, Kind::Int),
        one_block("sun.security.provider.SHA2", Routine::Sha256, Kind::Int),
        one_block("sun.security.provider.SHA5", Routine::Sha512, Kind::Long),
        many_blocks("sun.security.provider.SHA2", ExtraRoutine::Sha256Blocks, Kind::Int),
        many_blocks("sun.security.provider.SHA5", ExtraRoutine::Sha512Blocks, Kind::Long),
        many_blocks("sun.security.provider.SHA", ExtraRoutine::Sha1Blocks, Kind::Int),
        many_blocks("sun.security.provider.MD5", ExtraRoutine::Md5Blocks, Kind::Int),
        extra(SHA3, ("implCompress0", "([BI)V"), ExtraRoutine::Sha3, SHA3_BLOCK)
            .writing(Writes::Elements(Kind::Long)),
        Replacement { operands: SHA3_BLOCKS, ..many_blocks(SHA3, ExtraRoutine::Sha3Blocks, Kind::Long) },
        extra(
            "sun.security.provider.SHA3Parallel",
            ("doubleKeccak", "([J[J)I"),
            ExtraRoutine::DoubleKeccak,
            &[Longs(0), Longs(1)],
        )
        .writing(Writes::Elements(Kind::Long))
        .giving(Gives::Int),
    ]
};

const CIPHERS: &[Replacement] = {
    use ExtraRoutine::*;
    const AES: &str = "com.sun.crypto.provider.AESCrypt";
    const fn one_block(method: &'static str, routine: Routine) -> Replacement {
        row(AES, (method, "([BI[BI)V"), Symbol::Routine(routine), &[At(1, 2), At(3, 4), Field(0, "K")])
    }
    /// A mode of operation takes any cipher, and the routine only AES.
    const fn with_aes(argument: usize, row: Replacement) -> Replacement {
        Replacement { only_for: Some(Subject { argument, field: Some("embeddedCipher"), class: AES }), ..row }
            .giving(Gives::Int)
    }
    const fn chained(method: &'static str, routine: ExtraRoutine) -> Replacement {
        let operands = &[At(1, 2), At(4, 5), Field(6, "K"), Field(0, "r"), Value(3)];
        with_aes(
            0,
            extra("com.sun.crypto.provider.CipherBlockChaining", (method, "([BII[BI)I"), routine, operands),
        )
    }
    const COUNTER: &[Operand] = &[
        At(1, 2),
        At(4, 5),
        Field(6, "K"),
        Field(0, "counter"),
        Value(3),
        Field(0, "encryptedCounter"),
        AddressOf(0, "used"),
    ];
    const GALOIS: &[Operand] = &[
        At(0, 1),
        Value(2),
        At(3, 4),
        At(5, 6),
        Field(9, "K"),
        Field(8, "state"),
        Field(8, "subkeyHtbl"),
        Field(7, "counter"),
    ];
    const GALOIS_METHOD: Method =
        ("implGCMCrypt0", "([BII[BI[BILcom/sun/crypto/provider/GCTR;Lcom/sun/crypto/provider/GHASH;)I");
    const GHASH: &[Operand] = &[Longs(3), Longs(4), At(0, 1), Positive(2)];
    const POLY1305: &[Operand] = &[At(1, 2), Value(3), Longs(4), Longs(5)];
    &[
        one_block("implEncryptBlock", Routine::AesEncrypt),
        one_block("implDecryptBlock", Routine::AesDecrypt),
        chained("implEncrypt", AesCbcEncrypt),
        Replacement { distinct: Some([1, 4]), ..chained("implDecrypt", AesCbcDecrypt) },
        with_aes(
            0,
            extra("com.sun.crypto.provider.CounterMode", ("implCrypt", "([BII[BI)I"), AesCtr, COUNTER),
        )
        .writing(Writes::Anything),
        with_aes(7, extra("com.sun.crypto.provider.GaloisCounterMode", GALOIS_METHOD, AesGcm, GALOIS))
            .writing(Writes::Anything),
        row(
            "com.sun.crypto.provider.GHASH",
            ("processBlocks", "([BII[J[J)V"),
            Symbol::Routine(Routine::Ghash),
            GHASH,
        )
        .writing(Writes::Elements(Kind::Long)),
        extra(
            "com.sun.crypto.provider.ChaCha20Cipher",
            ("implChaCha20Block", "([I[B)I"),
            Chacha20Block,
            &[Start(0), Start(1)],
        )
        .giving(Gives::Int),
        extra(
            "com.sun.crypto.provider.Poly1305",
            ("processMultipleBlocks", "([BII[J[J)V"),
            Poly1305Blocks,
            POLY1305,
        )
        .writing(Writes::Elements(Kind::Long)),
    ]
};

const LATTICES: &[Replacement] = {
    use ExtraRoutine::*;
    const fn kyber(method: Method, routine: ExtraRoutine, operands: &'static [Operand]) -> Replacement {
        extra("com.sun.crypto.provider.ML_KEM", method, routine, operands)
            .writing(Writes::Elements(Kind::Short))
            .giving(Gives::Int)
    }
    const fn dilithium(method: Method, routine: ExtraRoutine, operands: &'static [Operand]) -> Replacement {
        extra("sun.security.provider.ML_DSA", method, routine, operands)
            .writing(Writes::Elements(Kind::Int))
            .giving(Gives::Int)
    }
    const TWO: &[Operand] = &[Start(0), Start(1)];
    const THREE: &[Operand] = &[Start(0), Start(1), Start(2)];
    const FOUR: &[Operand] = &[Start(0), Start(1), Start(2), Start(3)];
    const DECOMPOSE: &[Operand] = &[Start(0), Start(1), Start(2), Value(3), Value(4)];
    &[
        kyber(("implKyberNtt", "([S[S)I"), KyberNtt, TWO),
        kyber(("implKyberInverseNtt", "([S[S)I"), KyberInverseNtt, TWO),
        kyber(("implKyberNttMult", "([S[S[S[S)I"), KyberMultiply, FOUR),
        kyber(("implKyberAddPoly", "([S[S[S)I"), KyberAddTwo, THREE),
        kyber(("implKyberAddPoly", "([S[S[S[S)I"), KyberAddThree, FOUR),
        kyber(("implKyber12To16", "([BI[SI)I"), KyberUnpack, &[Start(0), Value(1), Start(2), Value(3)]),
        kyber(("implKyberBarrettReduce", "([S)I"), KyberReduce, &[Start(0)]),
        dilithium(("implDilithiumAlmostNtt", "([I[I)I"), DilithiumNtt, TWO),
        dilithium(("implDilithiumAlmostInverseNtt", "([I[I)I"), DilithiumInverseNtt, TWO),
        dilithium(("implDilithiumNttMult", "([I[I[I)I"), DilithiumMultiply, THREE),
        dilithium(("implDilithiumMontMulByConstant", "([II)I"), DilithiumScale, &[Start(0), Value(1)]),
        dilithium(("implDilithiumDecomposePoly", "([I[I[III)I"), DilithiumDecompose, DECOMPOSE),
    ]
};
