//! Builds operations on vectors out of those that the processor has.
//!
//! Narrow shapes become NEON and wide ones SVE, and each lacks something of the other. The vectoriser and the Vector
//! API both ask here, so neither need know. [`Graph::processor_has`] is the verifier's list of what may result.

use seaway_vm::bytecode::Relation;
use seaway_vm::{Constant, Kind};

use crate::fold::Condition;
use crate::ir::{
    Binary, Graph, Lane, NodeId, Op, OperandName, RawAccess, RawAction, Slice, Test, Type, Unary, VectorOp,
    VectorShape,
};

impl Graph<'_> {
    pub(crate) fn has_sve(&self) -> bool {
        self.vm.processor().sve_bytes.is_some()
    }

    pub(crate) fn has_vectors_of(&self, bytes: u8) -> bool {
        [8, VectorShape::NEON, self.vm.processor().vector_bytes()].contains(&bytes)
    }

    /// Whether the processor can do what a node does, as far as that concerns vectors.
    pub(crate) fn processor_has(&self, node: NodeId) -> bool {
        let sve_bytes = self.vm.processor().sve_bytes;
        match (self.op(node), self.op(node).vector_bytes()) {
            (Op::Vector(op, shape), _) => self.has_vectors_of(shape.bytes) && self.has_vector_op(op, shape),
            (_, Some(bytes)) if self.operand(node, OperandName::Mask).is_some() => sve_bytes == Some(bytes),
            (_, Some(bytes)) => bytes == 4 || self.has_vectors_of(bytes),
            _ => true,
        }
    }

    pub(crate) fn has_vector_op(&self, op: VectorOp, shape: VectorShape) -> bool {
        use Binary::{Add, And, Div, Max, Min, Mul, Or, Shl, Shr, Sub, Ushr, Xor};
        let (lane, is_wide) = (shape.lane, shape.is_wide());
        let (is_float, fills_sve) = (lane.is_float(), self.vm.processor().sve_bytes == Some(shape.bytes));
        let has_twice_the_bits = lane.bits() < 64;
        match op {
            VectorOp::Splat | VectorOp::First | VectorOp::Not | VectorOp::Blend => true,
            VectorOp::Binary(Add | Sub | And | Or | Xor) | VectorOp::Unary(Unary::Neg | Unary::Abs) => true,
            VectorOp::Compare(Test::Equal | Test::Less) => true,
            VectorOp::Extract(number) => u32::from(number) < shape.count(),
            VectorOp::Rotate(bytes) => bytes < shape.bytes,
            VectorOp::Leading => fills_sve,
            VectorOp::AddInOrder => fills_sve && is_float,
            VectorOp::CountSet => is_wide,
            VectorOp::Binary(Mul | Min | Max) | VectorOp::MultiplyAdd => lane != Lane::I64 || self.has_sve(),
            VectorOp::Reduce(Add) if is_float => lane == Lane::F64 && shape.bytes == VectorShape::NEON,
            VectorOp::Reduce(Add) => shape.bytes >= VectorShape::NEON,
            VectorOp::Reduce(Min | Max) => is_wide || (shape.bytes == VectorShape::NEON && lane != Lane::I64),
            VectorOp::Binary(Div)
            | VectorOp::Compare(Test::LessOrEqual)
            | VectorOp::Unary(Unary::Sqrt | Unary::Floor | Unary::Ceil | Unary::Rint) => is_float,
            VectorOp::Convert => lane.bits() >= 32,
            VectorOp::Widen { .. } => has_twice_the_bits,
            VectorOp::Narrow { saturates: false } => lane != Lane::I8 && lane != Lane::F32,
            _ if is_float => false,
            VectorOp::Count(_) | VectorOp::Compare(Test::Below) => true,
            VectorOp::Shift(_, count) => (1..lane.bits()).contains(&count.into()),
            VectorOp::Reduce(And | Or | Xor) | VectorOp::Binary(Shl | Shr | Ushr) => is_wide,
            VectorOp::UnsignedMin | VectorOp::UnsignedMax | VectorOp::Unary(Unary::LeadingZeros) => {
                is_wide || has_twice_the_bits
            }
            VectorOp::Unary(Unary::BitCount) | VectorOp::Lookup => is_wide || lane == Lane::I8,
            VectorOp::Unary(Unary::ReverseBytes) => lane != Lane::I8,
            VectorOp::ShiftEitherWay { .. } => !is_wide,
            VectorOp::AddPairs { .. } | VectorOp::AccumulatePairs { .. } => !is_wide && has_twice_the_bits,
            VectorOp::Dot { .. } => is_wide && lane.bits() >= 32,
            VectorOp::Narrow { saturates: true } => !is_wide && lane == Lane::I64,
            VectorOp::Unary(_) | VectorOp::Binary(_) | VectorOp::Reduce(_) => false,
        }
    }

    pub(crate) fn vector(&mut self, op: VectorOp, shape: VectorShape, inputs: &[NodeId]) -> NodeId {
        self.intern(Op::Vector(op, shape), inputs, Type::Vector)
    }

    /// A scalar in every lane. It floats freely.
    pub(crate) fn splat(&mut self, shape: VectorShape, scalar: NodeId) -> NodeId {
        let scalar = self.filling_lane(shape.lane, scalar);
        self.vector(VectorOp::Splat, shape, &[Graph::START, scalar])
    }

    pub(crate) fn splat_integer(&mut self, shape: VectorShape, value: i32) -> NodeId {
        let scalar = self.int(value);
        self.splat(shape.integral(), scalar)
    }

    /// A scalar with all the bits of a lane. The upper half of an int's register may hold anything.
    pub(crate) fn filling_lane(&mut self, lane: Lane, scalar: NodeId) -> NodeId {
        let is_short = lane == Lane::I64 && self.ty(scalar).kind() == Kind::Int;
        if is_short { self.unary(Unary::Convert(Kind::Long), scalar) } else { scalar }
    }

    /// 0, 1, 2 and so on.
    pub(crate) fn lane_numbers(&mut self, shape: VectorShape) -> NodeId {
        self.vector(VectorOp::Count(0), shape.integral(), &[Graph::START])
    }

    /// A mask of the first so many lanes. The count is an int from 0 to all of them.
    pub(crate) fn leading_lanes(&mut self, shape: VectorShape, count: NodeId) -> NodeId {
        let shape = shape.integral();
        if self.has_vector_op(VectorOp::Leading, shape) {
            return self.vector(VectorOp::Leading, shape, &[Graph::START, count]);
        }
        let operands = [self.lane_numbers(shape), self.splat(shape, count)];
        self.vector(VectorOp::Compare(Test::Less), shape, &operands)
    }

    pub(crate) fn extract(&mut self, shape: VectorShape, vector: NodeId, number: u32) -> NodeId {
        let ty = Type::of_kind(self.vm, shape.lane.kind());
        self.intern(Op::Vector(VectorOp::Extract(number as u8), shape), &[vector], ty)
    }

    /// A vector with another value in one lane.
    pub(crate) fn insert(
        &mut self,
        shape: VectorShape,
        vector: NodeId,
        number: NodeId,
        value: NodeId,
    ) -> NodeId {
        let operands = [self.lane_numbers(shape), self.splat(shape.integral(), number)];
        let is_chosen = self.vector(VectorOp::Compare(Test::Equal), shape.integral(), &operands);
        let value = self.splat(shape, value);
        self.blend(shape, is_chosen, value, vector)
    }

    /// The integer in every lane of a vector, if that is a constant.
    pub(crate) fn splatted_integer(&self, vector: NodeId) -> Option<i64> {
        // While the vectoriser only plans a splat, that has no inputs.
        match (self.op(vector), self.inputs(vector)) {
            (Op::Vector(VectorOp::Splat, _), &[_, scalar]) => self.integer(scalar),
            _ => None,
        }
    }

    pub(crate) fn vector_not(&mut self, shape: VectorShape, a: NodeId) -> NodeId {
        match self.op(a) {
            Op::Vector(VectorOp::Not, _) => self.value_of(a),
            _ => self.vector(VectorOp::Not, shape.integral(), &[a]),
        }
    }

    /// `a` where the mask is set, else `b`.
    pub(crate) fn blend(&mut self, shape: VectorShape, mask: NodeId, a: NodeId, b: NodeId) -> NodeId {
        match (self.splatted_integer(mask), self.op(mask)) {
            (Some(bits), _) => {
                if bits == 0 {
                    b
                } else {
                    a
                }
            }
            (_, Op::Vector(VectorOp::Not, _)) => self.blend(shape, self.value_of(mask), b, a),
            // SVE compares into a predicate, and could `and` only after it had made a vector of that.
            _ if self.splatted_integer(b) == Some(0) && !shape.is_wide() => {
                self.vector_binary(Binary::And, shape, mask, a)
            }
            _ => self.vector(VectorOp::Blend, shape, &[mask, a, b]),
        }
    }

    /// A shift's counts must be below the width of a lane.
    pub(crate) fn vector_binary(&mut self, op: Binary, shape: VectorShape, a: NodeId, b: NodeId) -> NodeId {
        let (a, b) = if op.is_commutative() && self.splatted_integer(a).is_some() { (b, a) } else { (a, b) };
        let is_product = |node| self.op(node) == Op::Vector(VectorOp::Binary(Binary::Mul), shape);
        match (op, self.splatted_integer(b)) {
            (Binary::And, Some(-1)) | (Binary::Or | Binary::Xor, Some(0)) => a,
            (Binary::Xor, Some(-1)) => self.vector_not(shape, a),
            (Binary::Add, _) if !shape.lane.is_float() && [a, b].into_iter().any(is_product) => {
                let (product, sum) = if is_product(b) { (b, a) } else { (a, b) };
                self.vector(
                    VectorOp::MultiplyAdd,
                    shape,
                    &[sum, self.left_of(product), self.right_of(product)],
                )
            }
            (Binary::Shl | Binary::Shr | Binary::Ushr, Some(0)) => a,
            (Binary::Shl | Binary::Shr | Binary::Ushr, Some(count))
                if (1..shape.lane.bits().into()).contains(&count) =>
            {
                self.vector(VectorOp::Shift(op, count as u8), shape, &[a])
            }
            _ if self.has_vector_op(VectorOp::Binary(op), shape) => {
                self.vector(VectorOp::Binary(op), shape, &[a, b])
            }
            (Binary::Min | Binary::Max, _) => {
                let is_less = self.vector(VectorOp::Compare(Test::Less), shape, &[a, b]);
                if op == Binary::Min {
                    self.blend(shape, is_less, a, b)
                } else {
                    self.blend(shape, is_less, b, a)
                }
            }
            (Binary::Mul, _) => self.multiply_longs(shape, a, b),
            _ => {
                let counts =
                    if op == Binary::Shl { b } else { self.vector(VectorOp::Unary(Unary::Neg), shape, &[b]) };
                self.vector(VectorOp::ShiftEitherWay { signed: op == Binary::Shr }, shape, &[a, counts])
            }
        }
    }

    /// NEON cannot, so each lane goes through the general registers.
    fn multiply_longs(&mut self, shape: VectorShape, a: NodeId, b: NodeId) -> NodeId {
        let shape = VectorShape { bytes: VectorShape::NEON, ..shape };
        let [low, high] = [0, 1].map(|number| {
            let [a, b] = [a, b].map(|factor| self.extract(shape, factor, number));
            self.binary(Binary::Mul, a, b)
        });
        let (lows, one) = (self.splat(shape, low), self.int(1));
        self.insert(shape, lows, one, high)
    }

    pub(crate) fn count_bits(&mut self, shape: VectorShape, a: NodeId) -> NodeId {
        let mut lane = if shape.is_wide() { shape.lane } else { Lane::I8 };
        let mut counts = self.vector(VectorOp::Unary(Unary::BitCount), shape.with(lane), &[a]);
        while lane != shape.lane {
            counts = self.vector(VectorOp::AddPairs { signed: false }, shape.with(lane), &[counts]);
            lane = Lane::integer(2 * lane.bits());
        }
        counts
    }

    /// Two vectors of longs as one of the nearest ints.
    pub(crate) fn narrow_saturating(&mut self, shape: VectorShape, mut halves: [NodeId; 2]) -> NodeId {
        if shape.is_wide() {
            for (op, limit) in [(Binary::Min, i32::MAX), (Binary::Max, i32::MIN)] {
                let limit = self.splat_integer(shape, limit);
                halves = halves.map(|half| self.vector_binary(op, shape, half, limit));
            }
        }
        self.vector(VectorOp::Narrow { saturates: !shape.is_wide() }, shape, &halves)
    }

    /// The first lanes of a vector, at the width of another shape's. Integers are extended or cut.
    pub(crate) fn resize_lanes(
        &mut self,
        mut a: NodeId,
        from: VectorShape,
        to: VectorShape,
        signed: bool,
    ) -> NodeId {
        let mut shape = VectorShape { bytes: from.bytes.max(to.bytes), ..from };
        while shape.lane.bits() != to.lane.bits() {
            let (bits, widens) = (shape.lane.bits(), shape.lane.bits() < to.lane.bits());
            a = match widens {
                true => self.vector(VectorOp::Widen { high: false, signed }, shape, &[a]),
                false => self.vector(VectorOp::Narrow { saturates: false }, shape, &[a, a]),
            };
            let resized = Lane::integer(if widens { 2 * bits } else { bits / 2 });
            shape.lane = if shape.lane.is_float() { to.lane } else { resized };
        }
        a
    }

    /// The lanes of a table with some numbers, which must be those of lanes.
    pub(crate) fn look_up(&mut self, shape: VectorShape, table: NodeId, numbers: NodeId) -> NodeId {
        let shape = shape.integral();
        if self.has_vector_op(VectorOp::Lookup, shape) {
            return self.vector(VectorOp::Lookup, shape, &[table, numbers]);
        }
        // Each byte of a lane gets the number of its lane's first byte, and its own place after that.
        let bytes = i64::from(shape.lane.bits() / 8);
        let [scale, places] = [bytes * 0x0101_0101_0101_0101, 0x0706_0504_0302_0100].map(|bits| {
            let bits = if bytes == 8 { self.constant(Constant::Long(bits)) } else { self.int(bits as i32) };
            self.splat(shape, bits)
        });
        let firsts = if shape.lane == Lane::I64 {
            let is_second = self.vector(VectorOp::Unary(Unary::Neg), shape, &[numbers]);
            self.vector_binary(Binary::And, shape, is_second, scale)
        } else {
            self.vector_binary(Binary::Mul, shape, numbers, scale)
        };
        let numbers = self.vector_binary(Binary::Or, shape, firsts, places);
        self.vector(VectorOp::Lookup, shape.with(Lane::I8), &[table, numbers])
    }

    /// A mask from booleans, as [`Graph::load_bytes`] reads them.
    pub(crate) fn load_mask(
        &mut self,
        control: &mut NodeId,
        shape: VectorShape,
        slice: Slice,
        address: [NodeId; 2],
    ) -> NodeId {
        let truths = self.load_bytes(control, shape, slice, address);
        self.vector(VectorOp::Unary(Unary::Neg), shape.integral(), &[truths])
    }

    /// A signed byte for each lane. It reads at least four, and moves `control` on.
    pub(crate) fn load_bytes(
        &mut self,
        control: &mut NodeId,
        shape: VectorShape,
        slice: Slice,
        [base, offset]: [NodeId; 2],
    ) -> NodeId {
        let (mut inputs, bytes) = (vec![*control, base, offset], shape.with(Lane::I8));
        let mut length = shape.count().max(4) as u8;
        if length > VectorShape::NEON && length < shape.bytes {
            let count = self.int(length.into());
            inputs.push(self.leading_lanes(bytes, count));
            length = shape.bytes;
        }
        let load =
            RawAccess { action: RawAction::LoadVector(length), kind: Kind::Byte, is_ordered: false, slice };
        *control = self.add(Op::Raw(load), &inputs, Type::Vector);
        self.resize_lanes(*control, bytes, shape, true)
    }

    /// What leaves a number of some kind as it is.
    pub(crate) fn neutral(&mut self, op: Binary, kind: Kind) -> NodeId {
        let float = match op {
            Binary::Min => f64::INFINITY,
            Binary::Max => f64::NEG_INFINITY,
            Binary::Mul => 1.0,
            _ => -0.0,
        };
        self.constant(match (Type::of_kind(self.vm, kind), op) {
            (Type::Integer(width, range), Binary::Min) => width.constant(range.high),
            (Type::Integer(width, range), Binary::Max) => width.constant(range.low),
            (Type::Integer(width, _), Binary::And) => width.constant(-1),
            (Type::Integer(width, _), _) => width.constant((op == Binary::Mul).into()),
            (Type::Float(_), _) => Constant::Float((float as f32).to_bits()),
            _ => Constant::Double(float.to_bits()),
        })
    }

    /// All the lanes of a vector, combined in any order. It moves `control` on.
    pub(crate) fn reduce(
        &mut self,
        control: &mut NodeId,
        op: Binary,
        shape: VectorShape,
        mut a: NodeId,
    ) -> NodeId {
        if self.has_vector_op(VectorOp::Reduce(op), shape) {
            a = self.vector(VectorOp::Reduce(op), shape, &[a]);
        } else {
            let mut bytes = shape.bytes / 2;
            while 8 * u32::from(bytes) >= shape.lane.bits() {
                let others = self.vector(VectorOp::Rotate(bytes), shape, &[a]);
                a = self.vector_binary(op, shape, a, others);
                bytes /= 2;
            }
        }
        let ty = Type::of_kind(self.vm, shape.lane.kind());
        *control = self.add(Op::Vector(VectorOp::First, shape), &[*control, a], ty);
        *control
    }

    /// A floating-point total, with one lane after another added to it or multiplied into it.
    pub(crate) fn reduce_in_order(
        &mut self,
        op: Binary,
        shape: VectorShape,
        total: NodeId,
        a: NodeId,
    ) -> NodeId {
        if op == Binary::Add && self.has_vector_op(VectorOp::AddInOrder, shape) {
            let ty = Type::of_kind(self.vm, shape.lane.kind());
            return self.intern(Op::Vector(VectorOp::AddInOrder, shape), &[total, a], ty);
        }
        (0..shape.count()).fold(total, |total, number| {
            let term = self.extract(shape, a, number);
            self.binary(op, total, term)
        })
    }

    /// How many lanes of a mask are set, as an int. It moves `control` on.
    pub(crate) fn count_set(&mut self, control: &mut NodeId, shape: VectorShape, mask: NodeId) -> NodeId {
        let shape = shape.integral();
        if shape.is_wide() {
            let ty = Type::int(0, shape.count().into());
            *control = self.add(Op::Vector(VectorOp::CountSet, shape), &[*control, mask], ty);
            return *control;
        }
        let sum = self.reduce(control, Binary::Add, shape, mask);
        let count = self.unary(Unary::Neg, sum);
        if shape.lane == Lane::I64 { self.unary(Unary::Convert(Kind::Int), count) } else { count }
    }

    /// It moves `control` on.
    pub(crate) fn is_any_set(&mut self, control: &mut NodeId, shape: VectorShape, mask: NodeId) -> Condition {
        let some = match shape.is_wide() {
            true => self.count_set(control, shape, mask),
            // The lowest set byte of one half would cancel only a 1, which no mask has.
            false => self.reduce(control, Binary::Add, shape.with(Lane::I64), mask),
        };
        let zero = self.integer_like(some, 0);
        self.relation(Relation::Ne, some, zero)
    }
}
