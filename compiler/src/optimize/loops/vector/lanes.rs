//! Writes a scalar value for a round of trips, as one or more vectors.
//!
//! Java computes in ints what is often only bytes. So a value is asked for in lanes of some width, and only its low
//! bits need be right there. An operation that looks at higher bits asks its operands for lanes that hold their whole
//! range, and a value whose own range is small is computed narrow and widened. An int in 64-bit lanes is always
//! sign-extended, since no wider lanes could be asked for.

use rustc_hash::FxHashMap;
use seaway_vm::Kind;
use smallvec::SmallVec;

use super::body::Body;
use super::elements::Element;
use super::reduction::{Joining, Reduction, Term};
use super::{Plan, Refusal, Round, Step};

use crate::ir::{Binary, Cause, Graph, Lane, NodeId, Op, Range, Test, Type, Unary, VectorOp, VectorShape};
use crate::optimize::control_order::ControlOrder;
use crate::optimize::loops::Loop;
use crate::optimize::loops::counted::Counted;

/// The vectors of a round. Their lanes are in the order of addresses, which is not always that of the trips.
type Parts = SmallVec<[NodeId; 8]>;

const UNSUPPORTED: Refusal = Cause::NoSuchVectorOperation;

pub(super) struct Lanes<'a, 'vm> {
    graph: &'a mut Graph<'vm>,
    control_order: &'a mut ControlOrder,
    found: &'a Loop,
    counted: &'a Counted,
    body: &'a Body,
    plan: Plan,
    /// No value is computed in narrower lanes, so that each fills at least one vector.
    narrowest: u32,
    values: FxHashMap<(NodeId, Lane), Parts>,
    /// In a tail, the masks of the trips that are left.
    active: FxHashMap<Lane, Parts>,
}

impl<'a, 'vm> Lanes<'a, 'vm> {
    pub(super) fn new(
        graph: &'a mut Graph<'vm>,
        control_order: &'a mut ControlOrder,
        found: &'a Loop,
        counted: &'a Counted,
        body: &'a Body,
        round: Round,
    ) -> Self {
        let plan = Plan { round, ..Plan::default() };
        let narrowest = body.narrowest.bits();
        Lanes {
            graph,
            control_order,
            found,
            counted,
            body,
            plan,
            narrowest,
            values: FxHashMap::default(),
            active: FxHashMap::default(),
        }
    }

    pub(super) fn write(mut self) -> Result<Plan, Refusal> {
        for &(store, value) in &self.body.stores {
            let element = self.body.element(store).expect("each store is listed");
            let parts = self.value(value, element.lane())?;
            self.access(element, &parts)?;
        }
        self.body.reductions.iter().try_for_each(|term| self.reduce(term))?;
        let (lane, mut leaving) = (Lane::integer(self.narrowest), Parts::new());
        for &exit in &self.body.exits {
            leaving.extend(self.where_active(Some(exit), lane)?.expect("it has a condition"));
        }
        let shape = self.shape(lane);
        let leaving = leaving.into_iter().reduce(|a, b| self.graph.vector_binary(Binary::Or, shape, a, b));
        self.plan.leaving = leaving.map(|mask| (shape, mask));
        if !self.body.kept_alive.is_empty() {
            let node = self.graph.add(Op::KeepAlive, &[], Type::Void);
            self.plan.within.push(Step { node, values: self.body.kept_alive.clone(), order: usize::MAX });
        }
        Ok(self.plan)
    }

    fn shape(&self, lane: Lane) -> VectorShape {
        VectorShape { lane, bytes: self.plan.round.bytes }
    }

    /// The number of the first lane of each part.
    fn first_lanes(&self, lane: Lane) -> impl Iterator<Item = u32> + use<> {
        (0..self.plan.round.factor).step_by(self.shape(lane).count() as usize)
    }

    /// The masks of the trips that are made and on which a condition holds. `None` stands for all of a round.
    fn where_active(&mut self, condition: Option<NodeId>, lane: Lane) -> Result<Option<Parts>, Refusal> {
        let lane = Lane::integer(lane.bits());
        if self.plan.round.is_tail && !self.active.contains_key(&lane) {
            let op = Op::Vector(VectorOp::Leading, self.shape(lane));
            let masks = self.first_lanes(lane).map(|first| {
                let mask = self.graph.add(op, &[], Type::Vector);
                self.plan.active.push((mask, first));
                mask
            });
            self.active.insert(lane, masks.collect());
        }
        let holds = condition.map(|condition| self.mask(condition, lane)).transpose()?;
        Ok(match (holds, self.active.get(&lane).cloned()) {
            (Some(holds), Some(active)) => Some(self.map_binary(Binary::And, lane, &holds, &active)),
            (holds, active) => holds.or(active),
        })
    }

    fn reduce(&mut self, term: &Term) -> Result<(), Refusal> {
        let (Term { phi, op, value }, shape) = (*term, self.shape(self.natural(term.phi)));
        let (lane, is_ordered) = (shape.lane, term.is_ordered(self.graph));
        if is_ordered && self.body.step < 0 {
            return Err(Cause::OrderedUpdates);
        }
        // A sum does not care which lane a term is in.
        let (mut narrow, signed) = if op == Binary::Add { self.exact(&[value]) } else { (lane, true) };
        if shape.is_wide() && 4 * narrow.bits() != lane.bits() {
            narrow = lane;
        }
        let neutral = self.graph.neutral(op, self.graph.ty(phi).kind());
        let mut parts = self.value(value, narrow)?;
        if let Some(active) = self.where_active(None, narrow)? {
            let neutrals = self.value(neutral, narrow)?;
            parts = self.blend(narrow, &active, &parts, &neutrals);
        }
        let joining = match narrow == lane {
            true if is_ordered => Joining::InOrder,
            true => Joining::LaneByLane,
            false if shape.is_wide() => {
                let one = self.graph.int(1);
                Joining::InFours { signed, ones: self.value(one, narrow)?[0] }
            }
            false => {
                while 2 * narrow.bits() < lane.bits() {
                    parts = self.map(VectorOp::AddPairs { signed }, narrow, &[parts]);
                    narrow = Lane::integer(2 * narrow.bits());
                }
                Joining::InPairs { signed }
            }
        };
        let neutral = self.value(neutral, lane)?[0];
        self.plan.reductions.push(Reduction { phi, op, shape, neutral, parts: parts.to_vec(), joining });
        Ok(())
    }

    /// The loads or stores of a round, which for a store take these parts.
    fn access(&mut self, element: &Element, stored: &[NodeId]) -> Result<Parts, Refusal> {
        let Round { bytes, factor, .. } = self.plan.round;
        let (op, firsts) = (element.widened(self.graph, bytes), self.first_lanes(element.lane()));
        let masks = self.where_active(element.condition, element.lane())?.unwrap_or_default();
        let lowest = if self.body.step < 0 { 1 - i64::from(factor) } else { 0 };
        let part = |(number, first): (usize, u32)| {
            let place = element.place.clone().offset((lowest + i64::from(first)) * element.unit);
            let (place, value) = (place.emit(self.graph, element.width), stored.get(number).copied());
            let node = self.graph.add(op, &[], if value.is_some() { Type::Void } else { Type::Vector });
            let values =
                [element.base, place].into_iter().chain(value).chain(masks.get(number).copied()).collect();
            self.plan.within.push(Step { node, values, order: element.order });
            node
        };
        Ok(firsts.enumerate().map(part).collect())
    }

    fn natural(&self, node: NodeId) -> Lane {
        Lane::of(self.graph.ty(node).kind())
    }

    /// The narrowest lanes that hold all of these values whole, and whether they must be read as signed.
    fn exact(&self, nodes: &[NodeId]) -> (Lane, bool) {
        let natural = self.natural(nodes[0]);
        let Some(range) = nodes.iter().filter_map(|&node| self.graph.ty(node).range()).reduce(Range::union)
        else {
            return (natural, true);
        };
        let fits = |bits: u32| {
            let signed = range.is_within(Range::new(-1 << (bits - 1), (1 << (bits - 1)) - 1));
            (signed || range.is_within(Range::new(0, (1 << bits) - 1)))
                .then_some((Lane::integer(bits), signed))
        };
        [8, 16, 32]
            .into_iter()
            .filter(|&bits| bits >= self.narrowest && bits < natural.bits())
            .find_map(fits)
            .unwrap_or((natural, true))
    }

    fn value(&mut self, node: NodeId, lane: Lane) -> Result<Parts, Refusal> {
        if let Some(parts) = self.values.get(&(node, lane)) {
            return Ok(parts.clone());
        }
        if lane.bits() < self.narrowest || self.graph.ty(node).kind() == Kind::Reference {
            return Err(UNSUPPORTED);
        }
        let (exact, signed) = self.exact(&[node]);
        let parts = if self.found.is_invariant(self.graph, self.control_order, node) {
            let scalar = self.graph.filling_lane(lane, node);
            let splat = self.before_loop(VectorOp::Splat, lane, &[scalar]);
            self.first_lanes(lane).map(|_| splat).collect()
        } else if exact.bits() < lane.bits() && !self.is_cheaper_wide(node, lane) {
            let narrow = self.value(node, exact)?;
            self.resize(narrow, exact, lane, signed)
        } else {
            self.compute(node, lane)?
        };
        self.values.insert((node, lane), parts.clone());
        Ok(parts)
    }

    /// Whether a value is made at full width anyway, however small it is.
    fn is_cheaper_wide(&self, node: NodeId, lane: Lane) -> bool {
        match self.graph.op(node) {
            Op::Phi | Op::Unary(Unary::BitCount | Unary::LeadingZeros) => true,
            // It would not wrap there.
            _ if lane.bits() > self.natural(node).bits() => false,
            Op::Binary(_) => self.graph.inputs(node).iter().any(|&input| {
                matches!(self.graph.op(input), Op::Load(_) | Op::Raw(_))
                    && self.exact(&[input]).0 == self.natural(node)
            }),
            _ => false,
        }
    }

    fn before_loop(&mut self, op: VectorOp, lane: Lane, values: &[NodeId]) -> NodeId {
        let node = self.graph.add(Op::Vector(op, self.shape(lane)), &[], Type::Vector);
        self.plan.before.push((node, values.to_vec()));
        node
    }

    fn compute(&mut self, node: NodeId, lane: Lane) -> Result<Parts, Refusal> {
        let inputs: SmallVec<[NodeId; 3]> = self.graph.values(node).into();
        match (self.graph.op(node), &inputs[..]) {
            (Op::Phi, _) if node == self.counted.counter => self.count(lane),
            (Op::Phi, _) => Err(Cause::CarriedValue),
            (Op::Load(_) | Op::Raw(_), _) => {
                let element = self.body.element(node).ok_or(UNSUPPORTED)?;
                if element.lane() == lane {
                    return self.access(element, &[]);
                }
                let parts = self.value(node, element.lane())?;
                Ok(self.resize(parts, element.lane(), lane, element.is_signed()))
            }
            (Op::Unary(op), &[a]) => self.unary(op, a, lane),
            (Op::Binary(op), &[a, b]) => self.binary(op, a, b, lane),
            (Op::FusedMultiplyAdd, &[a, b, c]) => self.each(VectorOp::MultiplyAdd, lane, &[c, a, b]),
            (Op::Compare(_), _) => {
                let mask = self.mask(node, lane)?;
                Ok(self.map(VectorOp::Unary(Unary::Neg), lane, &[mask]))
            }
            (Op::Select, &[condition, a, b]) => {
                let (mask, when_true) =
                    (self.mask(condition, Lane::integer(lane.bits()))?, self.value(a, lane)?);
                if self.graph.integer(b) == Some(0) && !self.shape(lane).is_wide() {
                    return Ok(self.map_binary(Binary::And, lane, &mask, &when_true));
                }
                let when_false = self.value(b, lane)?;
                Ok(self.blend(lane, &mask, &when_true, &when_false))
            }
            _ => Err(UNSUPPORTED),
        }
    }

    /// The counter's values.
    fn count(&mut self, lane: Lane) -> Result<Parts, Refusal> {
        let Counted { counter, stride, .. } = *self.counted;
        let between_lanes = stride * self.body.step;
        if lane == Lane::I64 && between_lanes != 1 {
            return Err(UNSUPPORTED);
        }
        let to_first_lane =
            if self.body.step < 0 { stride * i64::from(self.plan.round.factor - 1) } else { 0 };
        let first = self.graph.binary_with(Binary::Add, counter, to_first_lane);
        let splat = self.graph.add(Op::Vector(VectorOp::Splat, self.shape(lane)), &[], Type::Vector);
        let values = vec![self.graph.filling_lane(lane, first)];
        self.plan.within.push(Step { node: splat, values, order: 0 });
        let distance = self.graph.int(between_lanes as i32);
        let distance = (between_lanes != 1).then(|| self.before_loop(VectorOp::Splat, lane, &[distance]));
        let (shape, firsts) = (self.shape(lane), self.first_lanes(lane));
        let part = |first: u32| {
            let mut steps = self.before_loop(VectorOp::Count(first as u8), lane, &[]);
            steps = distance
                .map_or(steps, |distance| self.graph.vector_binary(Binary::Mul, shape, steps, distance));
            self.graph.vector_binary(Binary::Add, shape, splat, steps)
        };
        Ok(firsts.map(part).collect())
    }

    fn unary(&mut self, op: Unary, a: NodeId, lane: Lane) -> Result<Parts, Refusal> {
        let from = self.natural(a);
        match (op, from.is_float()) {
            (Unary::Neg, _) | (Unary::Abs | Unary::Sqrt | Unary::Floor | Unary::Ceil | Unary::Rint, true) => {
                self.each(VectorOp::Unary(op), lane, &[a])
            }
            (Unary::Abs, false) => {
                let (exact, signed) = self.exact(&[a]);
                let parts =
                    if signed { self.each(VectorOp::Unary(op), exact, &[a])? } else { self.value(a, exact)? };
                Ok(self.resize(parts, exact, lane, false))
            }
            (Unary::BitCount, _) => {
                let (words, shape) = (self.value(a, from)?, self.shape(from));
                let parts = words.iter().map(|&part| self.graph.count_bits(shape, part)).collect();
                Ok(self.resize(parts, from, lane, false))
            }
            (Unary::ReverseBytes | Unary::LeadingZeros, _)
                if op == Unary::ReverseBytes || from == Lane::I32 =>
            {
                let parts = self.each(VectorOp::Unary(op), from, &[a])?;
                Ok(self.resize(parts, from, lane, true))
            }
            (Unary::Reinterpret(kind), _) => {
                let parts = self.value(a, from)?;
                Ok(if lane.is_float() { parts } else { self.resize(parts, Lane::of(kind), lane, true) })
            }
            (Unary::Convert(kind), _) if from.is_float() || lane.is_float() => {
                self.convert(a, from, Lane::of(kind), lane)
            }
            (Unary::Convert(kind), _) => {
                let kept = Lane::integer(lane.bits().min(Lane::of(kind).bits()).min(from.bits()));
                if kept.bits() < self.narrowest {
                    return self.extend_within(a, lane, lane.bits() - kept.bits(), kind != Kind::Char);
                }
                let parts = self.value(a, kept)?;
                Ok(self.resize(parts, kept, lane, kind != Kind::Char))
            }
            _ => Err(UNSUPPORTED),
        }
    }

    /// Replaces the top bits of each lane by copies of the next one, or by zeros.
    fn extend_within(&mut self, a: NodeId, lane: Lane, bits: u32, signed: bool) -> Result<Parts, Refusal> {
        let raised = self.each(VectorOp::Shift(Binary::Shl, bits as u8), lane, &[a])?;
        Ok(self.map(
            VectorOp::Shift(if signed { Binary::Shr } else { Binary::Ushr }, bits as u8),
            lane,
            &[raised],
        ))
    }

    /// To or from floating point. Each step but the last is exact, so there is only one rounding.
    fn convert(&mut self, a: NodeId, from: Lane, to: Lane, lane: Lane) -> Result<Parts, Refusal> {
        if from.bits().min(to.bits()) < self.narrowest {
            return Err(UNSUPPORTED);
        }
        let mut parts = self.value(a, from)?;
        let wide = match (from.is_float(), from.bits().max(to.bits())) {
            (true, 64) => Lane::F64,
            (true, _) => Lane::F32,
            (false, bits) if bits > to.bits() => return Err(UNSUPPORTED),
            (false, bits) => Lane::integer(bits),
        };
        parts = self.resize(parts, from, wide, true);
        if to.is_float() && from.is_float() {
            return Ok(self.resize(parts, wide, to, true));
        }
        parts = self.map(VectorOp::Convert, wide, &[parts]);
        if wide.bits() > to.bits() {
            let longs = self.shape(Lane::I64);
            parts =
                parts.chunks(2).map(|pair| self.graph.narrow_saturating(longs, [pair[0], pair[1]])).collect();
        }
        Ok(if to.is_float() { parts } else { self.resize(parts, to, lane, true) })
    }

    fn binary(&mut self, op: Binary, a: NodeId, b: NodeId, lane: Lane) -> Result<Parts, Refusal> {
        use Binary::*;
        match op {
            _ if lane.is_float() => self.each(VectorOp::Binary(op), lane, &[a, b]),
            Mul if lane == Lane::I64 && !self.graph.has_sve() => Err(UNSUPPORTED),
            And if self.graph.integer(b).is_some_and(|mask| mask.trailing_ones() >= lane.bits()) => {
                self.value(a, lane)
            }
            Add => {
                let (a, b) = (self.value(a, lane)?, self.value(b, lane)?);
                Ok(self.map_binary(op, lane, &a, &b))
            }
            Sub | Mul | And | Or | Xor => self.each(VectorOp::Binary(op), lane, &[a, b]),
            Min | Max => {
                let (exact, signed) = self.exact(&[a, b]);
                let (a, b) = (self.value(a, exact)?, self.value(b, exact)?);
                let unsigned = if op == Min { VectorOp::UnsignedMin } else { VectorOp::UnsignedMax };
                let parts = match signed {
                    true => self.map_binary(op, exact, &a, &b),
                    false => self.map(unsigned, exact, &[a, b]),
                };
                Ok(self.resize(parts, exact, lane, signed))
            }
            RotateRight => self.rotate(a, self.graph.integer(b).ok_or(UNSUPPORTED)? as u32, lane),
            Shl | Shr | Ushr => self.shift(op, a, self.graph.integer(b).ok_or(UNSUPPORTED)? as u32, lane),
            _ => Err(UNSUPPORTED),
        }
    }

    fn rotate(&mut self, a: NodeId, count: u32, lane: Lane) -> Result<Parts, Refusal> {
        let natural = self.natural(a);
        if !(1..natural.bits()).contains(&count) {
            return Err(UNSUPPORTED);
        }
        let low = self.each(VectorOp::Shift(Binary::Ushr, count as u8), natural, &[a])?;
        let high = self.each(VectorOp::Shift(Binary::Shl, (natural.bits() - count) as u8), natural, &[a])?;
        let parts = self.map(VectorOp::Binary(Binary::Or), natural, &[low, high]);
        Ok(self.resize(parts, natural, lane, true))
    }

    fn shift(&mut self, op: Binary, a: NodeId, count: u32, lane: Lane) -> Result<Parts, Refusal> {
        let (natural, (exact, signed)) = (self.natural(a), self.exact(&[a]));
        let needed = Lane::integer((lane.bits() + count).min(natural.bits()));
        let (wide, op) = match op {
            Binary::Shl => (lane, op),
            _ if exact.bits() < needed.bits() && !signed => (exact, Binary::Ushr),
            Binary::Shr if exact.bits() < needed.bits() => (exact, op),
            _ => (needed, op),
        };
        if !(1..wide.bits()).contains(&count) {
            return Err(UNSUPPORTED);
        }
        let parts = self.each(VectorOp::Shift(op, count as u8), wide, &[a])?;
        Ok(self.resize(parts, wide, lane, op == Binary::Shr))
    }

    /// All ones in the lanes where a value, which is 0 or 1, is 1.
    fn mask(&mut self, node: NodeId, lane: Lane) -> Result<Parts, Refusal> {
        let is_boolean = |graph: &Graph, node| {
            graph.ty(node).range().is_some_and(|range| range.is_within(Range::new(0, 1)))
        };
        let inputs: SmallVec<[NodeId; 2]> = self.graph.inputs(node).into();
        match (self.graph.op(node), &inputs[..]) {
            (Op::Compare(test), &[a, b])
                if !self.found.is_invariant(self.graph, self.control_order, node) =>
            {
                let (mut exact, signed) = self.exact(&[a, b]);
                let test = if test == Test::Less && !signed { Test::Below } else { test };
                if exact.bits() < self.narrowest {
                    if exact.is_float() {
                        return Err(UNSUPPORTED);
                    }
                    exact = Lane::I64;
                }
                let parts = self.each(VectorOp::Compare(test), exact, &[a, b])?;
                Ok(self.resize(parts, Lane::integer(exact.bits()), lane, true))
            }
            (Op::Binary(Binary::Xor), &[a, b])
                if self.graph.integer(b) == Some(1) && is_boolean(self.graph, a) =>
            {
                let mask = self.mask(a, lane)?;
                Ok(self.map(VectorOp::Not, lane, &[mask]))
            }
            (Op::Binary(op @ (Binary::And | Binary::Or)), &[a, b])
                if is_boolean(self.graph, a) && is_boolean(self.graph, b) =>
            {
                let masks = [self.mask(a, lane)?, self.mask(b, lane)?];
                Ok(self.map(VectorOp::Binary(op), lane, &masks))
            }
            _ => self.each(VectorOp::Unary(Unary::Neg), lane, &[node]),
        }
    }

    fn each(&mut self, op: VectorOp, lane: Lane, operands: &[NodeId]) -> Result<Parts, Refusal> {
        let operands: Vec<Parts> =
            operands.iter().map(|&operand| self.value(operand, lane)).collect::<Result<_, _>>()?;
        Ok(self.map(op, lane, &operands))
    }

    fn map(&mut self, op: VectorOp, lane: Lane, operands: &[Parts]) -> Parts {
        let shape = self.shape(lane);
        let part = |at: usize| {
            self.graph.vector(op, shape, &operands.iter().map(|parts| parts[at]).collect::<Parts>())
        };
        (0..operands[0].len()).map(part).collect()
    }

    fn map_binary(&mut self, op: Binary, lane: Lane, a: &[NodeId], b: &[NodeId]) -> Parts {
        let shape = self.shape(lane);
        a.iter().zip(b).map(|(&a, &b)| self.graph.vector_binary(op, shape, a, b)).collect()
    }

    fn blend(&mut self, lane: Lane, masks: &[NodeId], a: &[NodeId], b: &[NodeId]) -> Parts {
        let shape = self.shape(lane);
        (0..masks.len()).map(|at| self.graph.blend(shape, masks[at], a[at], b[at])).collect()
    }

    fn resize(&mut self, mut parts: Parts, mut from: Lane, to: Lane, signed: bool) -> Parts {
        while from.bits() != to.bits() {
            let (widens, shape) = (from.bits() < to.bits(), self.shape(from));
            parts = match widens {
                true => {
                    let halves = parts.iter().flat_map(|&part| [false, true].map(|high| (part, high)));
                    halves
                        .map(|(part, high)| {
                            self.graph.vector(VectorOp::Widen { high, signed }, shape, &[part])
                        })
                        .collect()
                }
                false => self.narrow(&parts, from),
            };
            from = if from.is_float() {
                to
            } else {
                Lane::integer(if widens { 2 * from.bits() } else { from.bits() / 2 })
            };
        }
        parts
    }

    fn narrow(&mut self, parts: &[NodeId], from: Lane) -> Parts {
        let shape = self.shape(from);
        parts
            .chunks(2)
            .map(|pair| self.graph.vector(VectorOp::Narrow { saturates: false }, shape, pair))
            .collect()
    }
}
