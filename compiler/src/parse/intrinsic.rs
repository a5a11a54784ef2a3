//! JDK methods that are single operations.
//!
//! The interpreter does not run the bytecode of `Math`'s transcendental functions, and what it runs instead may
//! round differently. So these are needed for the right result, and not only for speed.

use seaway_vm::runtime::Routine;
use seaway_vm::{Kind, Method};

use super::Parser;
use crate::ir::{Op, Unary};

impl Parser<'_, '_> {
    /// Says whether the method was one of them.
    pub(super) fn parse_intrinsic(&mut self, method: &Method) -> bool {
        let Some(class) = self.vm.class(method.holder).name.strip_prefix("java.lang.") else { return false };
        let op = match (class, method.name.as_str(), method.result) {
            ("Math" | "StrictMath", "sqrt", _) => Op::Unary(Unary::Sqrt),
            ("Math", "abs", Kind::Float | Kind::Double) => Op::Unary(Unary::Abs),
            ("Math", "sin", _) => Op::Math(Routine::Sin),
            ("Math", "cos", _) => Op::Math(Routine::Cos),
            ("Math", "tan", _) => Op::Math(Routine::Tan),
            ("Math", "exp", _) => Op::Math(Routine::Exp),
            ("Math", "log", _) => Op::Math(Routine::Log),
            ("Math", "log10", _) => Op::Math(Routine::Log10),
            ("Math", "pow", _) => Op::Math(Routine::Pow),
            ("Float", "floatToRawIntBits" | "intBitsToFloat", result)
            | ("Double", "doubleToRawLongBits" | "longBitsToDouble", result) => {
                Op::Unary(Unary::Reinterpret(result))
            }
            _ => return false,
        };
        self.compute(op, &method.parameters);
        true
    }
}
