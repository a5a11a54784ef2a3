//! Random expressions are built through the folder. Each node that it gives must compute what was asked for, and
//! have a type that holds the result.

use fastrand::Rng;
use seaway_vm::{Constant, Kind, MethodId, Request};

use super::evaluation::{apply, is_nan, round};
use super::hierarchy::Hierarchy;
use super::lattice::holds;
use super::{integer, member, range};
use crate::Arenas;
use crate::ir::Binary::{
    Add, And, Div, Max, Min, Mul, MulHigh, Or, RotateRight, Shl, Shr, Sub, UnsignedDiv, UnsignedMulHigh,
    Ushr, Xor,
};
use crate::ir::{Binary, Graph, NodeId, Op, Test, Type, Unary, Width};

const GRAPHS: u64 = 15_000;
const STEPS: usize = 16;
const SAMPLES: usize = 12;
const NUMBERS: [Kind; 4] = [Kind::Int, Kind::Long, Kind::Float, Kind::Double];
const REALS: [f64; 12] =
    [0.0, 0.5, 1.0, 2.0, 2.5, 0.1, 1e-45, 5e-324, 2147483648.0, 1e300, f64::INFINITY, f64::NAN];

/// A node, and what it should give for each sample of the parameters.
#[derive(Clone, Copy)]
struct Term {
    node: NodeId,
    values: [Constant; SAMPLES],
}

struct Builder<'a> {
    graph: Graph<'a>,
    rng: Rng,
    seed: u64,
    parameters: Vec<Term>,
    terms: Vec<Term>,
    /// Stands for the guard below which a divisor is not zero.
    proof: NodeId,
    rewrites: usize,
}

fn width(kind: Kind) -> Option<Width> {
    [(Kind::Int, Width::Int), (Kind::Long, Width::Long)].into_iter().find(|it| it.0 == kind).map(|it| it.1)
}

impl<'a> Builder<'a> {
    fn new(arenas: &'a Arenas<'_>, seed: u64) -> Builder<'a> {
        let mut graph = Graph::new(arenas, Request::new(MethodId(0), None));
        let proof = graph.add(Op::Anchor, &[Graph::START], Type::Void);
        let (rng, parameters, terms) = (Rng::with_seed(seed), Vec::new(), Vec::new());
        let mut builder = Builder { graph, rng, seed, parameters, terms, proof, rewrites: 0 };
        NUMBERS.into_iter().chain(NUMBERS).for_each(|kind| builder.add_parameter(kind));
        builder.terms = builder.parameters.clone();
        builder
    }

    fn add_parameter(&mut self, kind: Kind) {
        let (ty, values) = match width(kind) {
            Some(width) => {
                let range = range(&mut self.rng, width);
                let values = [(); SAMPLES].map(|()| width.constant(member(&mut self.rng, width, range)));
                (Type::Integer(width, range), values)
            }
            None => (Type::of_kind(self.graph.vm, kind), [(); SAMPLES].map(|()| self.number(kind))),
        };
        let node = self.graph.add(Op::Parameter(self.parameters.len() as u16), &[Graph::START], ty);
        self.parameters.push(Term { node, values });
    }

    fn choose<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn number(&mut self, kind: Kind) -> Constant {
        match width(kind) {
            Some(width) => width.constant(integer(&mut self.rng, width)),
            None => round(kind, self.choose(&REALS) * self.choose(&[1.0, -1.0])),
        }
    }

    fn constant(&mut self, constant: Constant) -> Term {
        Term { node: self.graph.constant(constant), values: [constant; SAMPLES] }
    }

    /// Mostly a recent term, so that expressions grow deep and share their parts.
    fn operand(&mut self, kind: Kind) -> Term {
        if self.rng.u8(..4) == 0 {
            let constant = self.number(kind);
            return self.constant(constant);
        }
        let fitting: Vec<_> = self.terms.iter().rev().filter(|term| term.values[0].kind() == kind).collect();
        let reach = self.rng.usize(1..=4).min(fitting.len());
        *fitting[self.rng.usize(..reach)]
    }

    /// `None` if the op has no defined result for some sample.
    fn make(&mut self, op: Op, operands: &[Term]) -> Option<Term> {
        let arguments = |sample: usize| operands.iter().map(|term| term.values[sample]).collect::<Vec<_>>();
        let values: Vec<_> =
            (0..SAMPLES).map(|sample| apply(op, &arguments(sample))).collect::<Option<_>>()?;
        let proof = matches!(op, Op::Quotient | Op::Remainder).then_some(self.proof);
        let inputs: Vec<NodeId> = proof.into_iter().chain(operands.iter().map(|term| term.node)).collect();
        let node = self.graph.make(op, &inputs);
        self.rewrites += usize::from((self.graph.op(node), self.graph.inputs(node)) != (op, &inputs));
        for (sample, &expected) in values.iter().enumerate() {
            let agrees = |found| found == expected || (is_nan(found) && is_nan(expected));
            let found = self.evaluate(node, sample);
            assert!(
                found.is_some_and(agrees) && holds(&self.graph.lattice, self.graph.ty(node), expected),
                "seed {}: {op:?} of {:?} became {} of type {:?}; on {:?} it gives {found:?}, for {expected:?}",
                self.seed,
                inputs.iter().map(|&input| self.show(input)).collect::<Vec<_>>(),
                self.show(node),
                self.graph.ty(node),
                arguments(sample),
            );
        }
        let term = Term { node, values: values.try_into().ok()? };
        self.terms.push(term);
        Some(term)
    }

    /// Only the new nodes are evaluated: the terms below them have been checked.
    fn evaluate(&self, node: NodeId, sample: usize) -> Option<Constant> {
        if let Some(term) = self.terms.iter().find(|term| term.node == node) {
            return Some(term.values[sample]);
        }
        let values = self.graph.values(node).iter().map(|&value| self.evaluate(value, sample));
        apply(self.graph.op(node), &values.collect::<Option<Vec<_>>>()?)
    }

    fn show(&self, node: NodeId) -> String {
        let values: Vec<_> = self.graph.inputs(node).iter().map(|&value| self.show(value)).collect();
        match self.graph.op(node) {
            Op::Parameter(position) => format!("p{position}: {:?}", self.graph.ty(node)),
            op => format!("{op:?}({})", values.join(", ")),
        }
    }

    fn binary(&mut self, op: Binary, a: Term, b: Term) -> Option<Term> {
        self.make(Op::Binary(op), &[a, b])
    }

    fn step(&mut self, kind: Kind) -> Option<Term> {
        let (a, b) = (self.operand(kind), self.operand(kind));
        match (self.rng.u8(..10), width(kind)) {
            (0, _) => self.convert(a),
            (1, _) => self.compare(a, b),
            (2, _) => {
                let (condition, other) = (self.compare(a, b)?, self.operand(kind));
                let [first, second] = self.choose(&[[a, b], [b, a], [a, other], [other, other]]);
                self.make(Op::Select, &[condition, first, second])
            }
            (_, None) => self.real_step(a, b),
            (3, Some(width)) => self.idiom(width, a, b),
            (_, Some(width)) => self.integer_step(width, a, b),
        }
    }

    fn convert(&mut self, value: Term) -> Option<Term> {
        let (from, to) = (value.values[0].kind(), self.choose(&NUMBERS));
        let small = self.choose(&[Kind::Byte, Kind::Char, Kind::Short]);
        let op = match (from, to) {
            (Kind::Int, Kind::Int) => Unary::Convert(small),
            _ if from == to => Unary::Neg,
            _ if from.slots() == to.slots() && self.rng.bool() => Unary::Reinterpret(to),
            _ => Unary::Convert(to),
        };
        let converted = self.make(Op::Unary(op), &[value])?;
        if self.rng.bool() { self.convert(converted) } else { Some(converted) }
    }

    /// Gives 0 or 1, often by testing the result of another comparison, as bytecode does.
    fn compare(&mut self, a: Term, b: Term) -> Option<Term> {
        let kind = a.values[0].kind();
        let third = if width(kind).is_some() { Test::Below } else { Test::LessOrEqual };
        let test = Op::Compare(self.choose(&[Test::Equal, Test::Less, third]));
        let order = Op::Order(if kind == Kind::Long { 0 } else { self.choose(&[-1, 1]) });
        let op = if kind != Kind::Int && self.rng.bool() { order } else { test };
        let result = self.make(op, &[a, b])?;
        let [zero, one] = [0, 1].map(|value| self.constant(Constant::Int(value)));
        match self.rng.u8(..6) {
            0 if op == test => self.binary(Xor, result, one),
            1 if op == test => self.make(Op::Select, &[result, zero, one]),
            2 if op == test => self.make(Op::Select, &[result, one, zero]),
            3 | 4 if op == test => Some(result),
            _ => {
                let [a, b] = self.choose(&[[result, zero], [zero, result], [result, one]]);
                self.compare(a, b)
            }
        }
    }

    fn real_step(&mut self, a: Term, b: Term) -> Option<Term> {
        use Unary::{Abs, Ceil, Floor, Neg, Rint, Sqrt};
        let unary = Op::Unary(self.choose(&[Neg, Abs, Sqrt, Floor, Ceil, Rint]));
        let binary = self.choose(&[Add, Sub, Mul, Div, Min, Max]);
        if self.rng.bool() { self.make(unary, &[a]) } else { self.binary(binary, a, b) }
    }

    fn integer_step(&mut self, width: Width, a: Term, b: Term) -> Option<Term> {
        use Unary::{Abs, BitCount, LeadingZeros, Neg, ReverseBits, ReverseBytes, TrailingZeros};
        let (op, operands) = match self.rng.u8(..12) {
            0 => (Op::Unary(self.choose(&[Neg, Neg, Abs])), vec![a]),
            1 => {
                let op = self.choose(&[LeadingZeros, TrailingZeros, BitCount, ReverseBits, ReverseBytes]);
                (Op::Unary(op), vec![a])
            }
            2 | 3 => {
                (Op::Binary(self.choose(&[Shl, Shr, Ushr, RotateRight])), vec![a, self.operand(Kind::Int)])
            }
            4 => (self.choose(&[Op::Quotient, Op::Remainder, Op::Binary(UnsignedDiv)]), vec![a, b]),
            5 => (Op::Overflows(self.choose(&[Add, Sub, Mul])), vec![a, b]),
            6 if width == Width::Long => (Op::Binary(self.choose(&[MulHigh, UnsignedMulHigh])), vec![a, b]),
            _ => (Op::Binary(self.choose(&[Add, Add, Sub, Sub, Mul, And, Or, Xor, Min, Max])), vec![a, b]),
        };
        self.make(op, &operands)
    }

    /// The shapes that some rule looks for and that chance would seldom build, and their near misses.
    fn idiom(&mut self, width: Width, a: Term, b: Term) -> Option<Term> {
        let (bits, miss) = (width.bits() as i32, self.choose(&[0, 0, 0, 1, -1]));
        let (count, shift) = (self.rng.i32(0..=bits), self.choose(&[Shl, Shr, Ushr, RotateRight]));
        let [first, rest] = [count, bits - count + miss].map(|count| self.constant(Constant::Int(count)));
        match self.rng.u8(..6) {
            0 => {
                let (up, down) = (self.binary(Shl, a, first)?, self.binary(Ushr, a, rest)?);
                let op = self.choose(&[Or, Xor, Add, Sub, And]);
                self.binary(op, up, down)
            }
            1 => {
                let once = self.binary(shift, a, first)?;
                self.binary(shift, once, rest)
            }
            2 => {
                let mask = Constant::Int(self.choose(&[15, 31, 63, 255]) + miss);
                let (count, mask) = (self.operand(Kind::Int), self.constant(mask));
                let masked = self.binary(And, count, mask)?;
                self.make(Op::Unary(Unary::Convert(Kind::Byte)), &[masked])?;
                self.binary(shift, a, masked)
            }
            3 => {
                let step = self.constant(width.constant(i64::from(miss) - 1));
                let mask = self.binary(Add, b, step)?;
                let index = self.binary(And, a, mask)?;
                self.make(Op::Compare(Test::Below), &[index, b])
            }
            4 => {
                let index = self.make(Op::Remainder, &[a, b])?;
                self.make(Op::Compare(Test::Below), &[index, b])
            }
            _ => {
                let [a, b] = [(); 2].map(|()| self.operand(Kind::Int));
                let [a, b] = [a, b].map(|int| self.make(Op::Unary(Unary::Convert(Kind::Long)), &[int]));
                self.compare(a?, b?)
            }
        }
    }
}

#[test]
fn a_folded_node_gives_what_its_expression_does() {
    let (vm, mut rewrites) = (Hierarchy::new(), 0);
    for seed in 0..GRAPHS {
        let arenas = Arenas::new(&vm);
        let mut builder = Builder::new(&arenas, seed);
        let kind = builder.choose(&[Kind::Int, Kind::Int, Kind::Long, Kind::Long, Kind::Float, Kind::Double]);
        for _ in 0..STEPS {
            builder.step(kind);
        }
        rewrites += builder.rewrites;
    }
    assert!(rewrites > GRAPHS as usize, "only {rewrites} nodes were folded");
}
