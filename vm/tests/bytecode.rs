//! The decoder, against opcodes as the JVM specification lists them.

use seaway_vm::bytecode::Instruction::*;
use seaway_vm::bytecode::{self, Arithmetic as Op, Instruction, Relation, decode, loop_headers};
use seaway_vm::{Constant, Kind};

#[test]
fn opcodes_fold_into_regular_instructions() {
    let cases: &[(&[u8], Instruction)] = &[
        (&[2], Push(Constant::Int(-1))),
        (&[10], Push(Constant::Long(1))),
        (&[13], Push(Constant::Float(2f32.to_bits()))),
        (&[15], Push(Constant::Double(1f64.to_bits()))),
        (&[16, 0x80], Push(Constant::Int(-128))),
        (&[17, 0xff, 0xfe], Push(Constant::Int(-2))),
        (&[20, 0, 1], LoadConstant),
        (&[24, 200], Load(Kind::Double, 200)),
        (&[45], Load(Kind::Reference, 3)),
        (&[52], ArrayLoad(Kind::Char)),
        (&[64], Store(Kind::Long, 1)),
        (&[86], ArrayStore(Kind::Short)),
        (&[88], Pop(2)),
        (&[91], Dup { count: 1, below: 2 }),
        (&[93], Dup { count: 2, below: 1 }),
        (&[114], Arithmetic(Op::Rem, Kind::Float)),
        (&[119], Negate(Kind::Double)),
        (&[125], Arithmetic(Op::Ushr, Kind::Long)),
        (&[130], Arithmetic(Op::Xor, Kind::Int)),
        (&[132, 3, 0xff], Increment(3, -1)),
        (&[149], Compare { kind: Kind::Float, unordered: -1 }),
        (&[152], Compare { kind: Kind::Double, unordered: 1 }),
        (&[156, 0, 0], IfZero(Kind::Int, Relation::Ge, 0)),
        (&[164, 0, 0], IfCompare(Kind::Int, Relation::Le, 0)),
        (&[166, 0, 0], IfCompare(Kind::Reference, Relation::Ne, 0)),
        (&[176], Return(Kind::Reference)),
        (&[179, 0, 1], PutField { is_static: true }),
        (&[180, 0, 1], GetField { is_static: false }),
        (&[185, 0, 1, 1, 0], Invoke(bytecode::Invoke::Interface)),
        (&[186, 0, 1, 0, 0], Invoke(bytecode::Invoke::Dynamic)),
        (&[196, 22, 1, 0], Load(Kind::Long, 256)),
        (&[196, 132, 1, 0, 0x80, 0], Increment(256, i16::MIN)),
        (&[196, 169, 1, 0], Ret(256)),
        (&[197, 0, 1, 3], NewArray { dimensions: 3 }),
        (&[198, 0, 0], IfZero(Kind::Reference, Relation::Eq, 0)),
        (&[201, 0, 0, 0, 0], Jsr(0)),
    ];
    for (code, expected) in cases {
        assert_eq!(decode(code), Ok(vec![(0, expected.clone())]), "{code:?}");
    }
}

#[test]
fn conversions_come_in_the_order_of_their_opcodes() {
    let names = "i2l i2f i2d l2i l2f l2d f2i f2l f2d d2i d2l d2f i2b i2c i2s";
    for (opcode, name) in (133..).zip(names.split(' ')) {
        let [(0, Convert { from, to })] = decode(&[opcode]).unwrap()[..] else { panic!("{name}") };
        assert_eq!(format!("{:.1}2{:.1}", from.name(), to.name()), name);
    }
}

/// `nops` no-ops, then a switch with these words after its padding.
fn switch_at(nops: usize, opcode: u8, words: &[i32]) -> Vec<u8> {
    let mut code = vec![0; nops];
    code.push(opcode);
    code.resize(code.len().next_multiple_of(4), 0);
    code.extend(words.iter().flat_map(|word| word.to_be_bytes()));
    code
}

#[test]
fn switches_are_padded_from_the_start_of_the_code() {
    for bci in 1..=4 {
        let cases = vec![(i32::MAX - 1, bci - 1), (i32::MAX, bci + 1)];
        let expected = (bci, Switch(Box::new(bytecode::Switch { cases, default: bci })));
        let table = switch_at(bci as usize, 170, &[0, i32::MAX - 1, i32::MAX, -1, 1]);
        let lookup = switch_at(bci as usize, 171, &[0, 2, i32::MAX - 1, -1, i32::MAX, 1]);
        assert_eq!(decode(&table).unwrap().last(), Some(&expected));
        assert_eq!(decode(&lookup).unwrap().last(), Some(&expected));
    }
}

#[test]
fn malformed_code_is_reported_at_its_bci() {
    let cases: &[(&[u8], &str)] = &[
        (&[0, 202], "the opcode is unknown"),
        (&[0, 17, 0], "the code ends too soon"),
        (&[0, 167, 0xff, 0xfe], "a branch leaves the code"),
        (&[0, 167, 0, 3], "a branch leaves the code"),
        (&[0, 196, 96, 0, 0], "the opcode has no wide form"),
        (&[0, 197, 0, 1, 0], "an array has no dimensions"),
        (&switch_at(1, 170, &[0, 1, 0]), "a switch's lowest key is above its highest"),
        (&switch_at(1, 170, &[0, i32::MIN, i32::MAX]), "the code ends too soon"),
        (&switch_at(1, 171, &[0, -1]), "the code ends too soon"),
        (&switch_at(1, 171, &[0, 2, 5, 0, 5, 0]), "a switch's keys are not in ascending order"),
    ];
    for &(code, problem) in cases {
        assert_eq!(decode(code), Err(bytecode::DecodeError { bci: 1, problem }), "{code:?}");
    }
}

#[test]
fn loop_headers_are_the_targets_of_backward_branches() {
    let code = [
        [0, 0, 0],         // 0: three no-ops
        [153, 0, 9],       // 3: forward to 12
        [154, 0xff, 0xfc], // 6: back to 2
        [168, 0xff, 0xf7], // 9: a subroutine call of 0, which is no loop
        [155, 0xff, 0xf6], // 12: back to 2 again
        [167, 0, 0],       // 15: to itself
    ];
    assert_eq!(loop_headers(&decode(code.as_flattened()).unwrap()), [2, 15]);
}
