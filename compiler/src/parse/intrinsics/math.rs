//! Arithmetic, bit operations and boxing.
//!
//! The interpreter does not run the bytecode of `Math`'s transcendental functions, and what it runs instead may
//! round differently. So those are needed for the right result, and not only for speed.

use seaway_vm::runtime::Routine;
use seaway_vm::{Constant, Kind, Operand};

use super::{Call, Expansion, Parser, Step};
use crate::ir::{Binary, Bound, BoxCache, NodeId, ObjectCell, ObjectShape, Op, Test, Unary};

impl Parser<'_, '_> {
    pub(super) fn math(&mut self, call: Call) -> Step<Expansion> {
        let op = match call.name {
            "sqrt" => Op::Unary(Unary::Sqrt),
            "floor" => Op::Unary(Unary::Floor),
            "ceil" => Op::Unary(Unary::Ceil),
            "rint" => Op::Unary(Unary::Rint),
            _ if call.class != "java.lang.Math" => return Ok(Expansion::Declined),
            "abs" => Op::Unary(Unary::Abs),
            "min" => Op::Binary(Binary::Min),
            "max" => Op::Binary(Binary::Max),
            "multiplyHigh" => Op::Binary(Binary::MulHigh),
            "unsignedMultiplyHigh" => Op::Binary(Binary::UnsignedMulHigh),
            "round" => return Ok(self.round(call.arguments[0], call.method.result).into()),
            "signum" => return Ok(self.signum(call.arguments[0], call.method.result).into()),
            "fma" => Op::FusedMultiplyAdd,
            "sin" => Op::Math(Routine::Sin),
            "cos" => Op::Math(Routine::Cos),
            "tan" => Op::Math(Routine::Tan),
            "exp" => Op::Math(Routine::Exp),
            "log" => Op::Math(Routine::Log),
            "log10" => Op::Math(Routine::Log10),
            // The interpreter's routine does just this for a square.
            "pow"
                if self.graph.ty(call.arguments[1]).constant() == Some(Constant::Double(2f64.to_bits())) =>
            {
                return Ok(self.graph.binary(Binary::Mul, call.arguments[0], call.arguments[0]).into());
            }
            "pow" => Op::Math(Routine::Pow),
            _ => return self.exact(call),
        };
        Ok(self.graph.make(op, call.arguments).into())
    }

    /// Zeros and NaNs are their own results.
    fn signum(&mut self, value: NodeId, kind: Kind) -> NodeId {
        let graph = &mut *self.graph;
        let (word, sign, one) = match kind {
            Kind::Float => (Kind::Int, i32::MIN.into(), 1f32.to_bits().into()),
            _ => (Kind::Long, i64::MIN, 1f64.to_bits() as i64),
        };
        let bits = graph.unary(Unary::Reinterpret(word), value);
        let sign = graph.binary_with(Binary::And, bits, sign);
        let unit = graph.binary_with(Binary::Or, sign, one);
        let unit = graph.unary(Unary::Reinterpret(kind), unit);
        let (zero, magnitude) = (graph.constant(Constant::zero(kind)), graph.unary(Unary::Abs, value));
        let has_sign = graph.test(Op::Compare(Test::Less), &[zero, magnitude]);
        graph.select(has_sign, unit, value)
    }

    /// Adding a half before the floor would round twice. The fraction is exact wherever it is near a half.
    fn round(&mut self, value: NodeId, result: Kind) -> NodeId {
        let graph = &mut *self.graph;
        let half = graph.constant(match result {
            Kind::Int => Constant::Float(0.5f32.to_bits()),
            _ => Constant::Double(0.5f64.to_bits()),
        });
        let floor = graph.unary(Unary::Floor, value);
        let fraction = graph.binary(Binary::Sub, value, floor);
        let rounds_up = graph.make(Op::Compare(Test::LessOrEqual), &[half, fraction]);
        let whole = graph.unary(Unary::Convert(result), floor);
        let carry = if result == Kind::Long { self.widen(rounds_up) } else { rounds_up };
        self.graph.binary(Binary::Add, whole, carry)
    }

    pub(super) fn divide_unsigned(&mut self, call: Call) -> Step<Expansion> {
        let (&[dividend, divisor], true) = (call.arguments, self.may_require()) else {
            return Ok(Expansion::Declined);
        };
        let zero = self.graph.integer_like(divisor, 0);
        let is_zero = self.graph.test(Op::Compare(Test::Equal), &[divisor, zero]);
        self.require(!is_zero)?;
        let quotient = self.graph.binary(Binary::UnsignedDiv, dividend, divisor);
        if call.name == "divideUnsigned" {
            return Ok(quotient.into());
        }
        let multiple = self.graph.binary(Binary::Mul, quotient, divisor);
        Ok(self.graph.binary(Binary::Sub, dividend, multiple).into())
    }

    fn exact(&mut self, call: Call) -> Step<Expansion> {
        let is_uniform = call.method.parameters.iter().all(|&kind| kind == call.method.result);
        let (op, a, b) = match (call.name, call.arguments) {
            _ if !is_uniform || !call.name.ends_with("Exact") || !self.may_require() => {
                return Ok(Expansion::Declined);
            }
            ("addExact", &[a, b]) => (Binary::Add, a, b),
            ("subtractExact", &[a, b]) => (Binary::Sub, a, b),
            ("multiplyExact", &[a, b]) => (Binary::Mul, a, b),
            ("incrementExact", &[a]) => (Binary::Add, a, self.graph.integer_like(a, 1)),
            ("decrementExact", &[a]) => (Binary::Sub, a, self.graph.integer_like(a, 1)),
            ("negateExact", &[a]) => (Binary::Sub, self.graph.integer_like(a, 0), a),
            _ => return Ok(Expansion::Declined),
        };
        let overflows = self.graph.test(Op::Overflows(op), &[a, b]);
        self.require(!overflows)?;
        Ok(self.graph.binary(op, a, b).into())
    }

    pub(super) fn number(&mut self, call: Call) -> Expansion {
        let is_word = matches!(call.method.parameters.first(), Some(Kind::Int | Kind::Long));
        let op = match (call.name, call.arguments) {
            ("valueOf", &[value]) => {
                return self.make_box(call, value).map_or(Expansion::Declined, Expansion::from);
            }
            ("floatToRawIntBits" | "intBitsToFloat" | "doubleToRawLongBits" | "longBitsToDouble", _) => {
                Unary::Reinterpret(call.method.result)
            }
            // The interpreter converts in hardware too, which gives other NaNs than the bytecode.
            ("floatToFloat16", _) => Unary::FloatToHalf,
            ("float16ToFloat", _) => Unary::HalfToFloat,
            ("reverseBytes", &[value]) if !is_word => {
                let reversed = self.graph.unary(Unary::ReverseBytes, value);
                let shift = if call.method.result == Kind::Char { Binary::Ushr } else { Binary::Shr };
                return self.graph.binary_with(shift, reversed, 16).into();
            }
            _ if !is_word => return Expansion::Declined,
            ("compare", &[a, b]) => return self.graph.make(Op::Order(0), &[a, b]).into(),
            ("numberOfLeadingZeros", _) => Unary::LeadingZeros,
            ("numberOfTrailingZeros", _) => Unary::TrailingZeros,
            ("bitCount", _) => Unary::BitCount,
            ("reverse", _) => Unary::ReverseBits,
            ("reverseBytes", _) => Unary::ReverseBytes,
            ("rotateRight", &[value, count]) => {
                return self.graph.binary(Binary::RotateRight, value, count).into();
            }
            ("rotateLeft", &[value, count]) => {
                let count = self.graph.unary(Unary::Neg, count);
                return self.graph.binary(Binary::RotateRight, value, count).into();
            }
            _ => return Expansion::Declined,
        };
        self.graph.unary(op, call.arguments[0]).into()
    }

    /// The choice between the cache and a new box is put off, since most boxes are never needed.
    fn make_box(&mut self, call: Call, value: NodeId) -> Option<NodeId> {
        let (class, kind) = (call.method.holder, call.method.parameters[0]);
        if kind == Kind::Reference {
            return None;
        }
        let operands = &self.vm.body(call.target.method)?.operands;
        let array = operands.iter().find_map(|(_, operand)| match operand {
            Operand::Field(field) if field.name == "cache" => field.constant,
            _ => None,
        });
        let Constant::Object(array) = array? else { return None };
        let slice = self.graph.field_slice(self.vm.instance_fields(class)?.first()?);
        let shape = self.graph.shapes.push(ObjectShape {
            class,
            array_length: None,
            cells: smallvec::smallvec![ObjectCell { slice, index: 0 }],
            box_cache: Some(BoxCache { array, low: if kind == Kind::Char { 0 } else { i8::MIN.into() } }),
            is_constructed: true,
            payload: None,
        });
        let value = self.graph.truncate(value, kind);
        Some(self.append(Op::Build(shape), &[value], Bound::exactly(class).into()))
    }

    /// The same test as an array's, so that the two can be one.
    pub(super) fn check_index(&mut self, call: Call) -> Step<Expansion> {
        let ("checkIndex", &[index, length, ..]) = (call.name, call.arguments) else {
            return Ok(Expansion::Declined);
        };
        if !self.may_require() {
            return Ok(Expansion::Declined);
        }
        self.require_not_negative(length)?;
        let is_inside = self.graph.test(Op::Compare(Test::Below), &[index, length]);
        self.require(is_inside)?;
        Ok(index.into())
    }

    pub(super) fn require_positive(&mut self, value: NodeId) -> Step {
        let zero = self.graph.integer_like(value, 0);
        let is_positive = self.graph.test(Op::Compare(Test::Less), &[zero, value]);
        self.require(is_positive).map(drop)
    }

    pub(super) fn require_not_negative(&mut self, value: NodeId) -> Step {
        let zero = self.graph.integer_like(value, 0);
        let is_negative = self.graph.test(Op::Compare(Test::Less), &[value, zero]);
        self.require(!is_negative).map(drop)
    }
}
