//! Sums of multiples of nodes, in arithmetic that does not wrap.

use seaway_vm::bytecode::Relation;
use seaway_vm::{Constant, Kind};
use smallvec::SmallVec;

use crate::fold::{Condition, ranges};
use crate::ir::{Binary, Graph, NodeId, Op, Range, Type, Unary, Width};

/// With these bounds, a sum of ints cannot overflow a long.
const MAX_FACTOR: i64 = 1 << 12;
const MAX_DEPTH: u32 = 6;
/// A long is taken apart only if its parts are within this. Parts that nearly cancel could each be far larger than
/// their sum, and overflow when [`Linear::is_negative`] puts them on two sides of a comparison.
const LARGEST_PART: Range = Range::new(-1 << 40, 1 << 40);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Linear {
    /// Sorted by node, and none with the factor zero.
    pub terms: SmallVec<[(NodeId, i64); 3]>,
    pub constant: i64,
}

impl Linear {
    /// The value of a node.
    pub(super) fn exactly(graph: &Graph, node: NodeId) -> Linear {
        let mut sum = Linear::default();
        sum.take_apart(graph, node, 1, MAX_DEPTH, false);
        sum
    }

    /// Something with the same low bits as an int or a long.
    pub(super) fn wrapping(graph: &Graph, node: NodeId) -> Linear {
        let mut sum = Linear::default();
        sum.take_apart(graph, node, 1, MAX_DEPTH, true);
        sum
    }

    /// A node that is not looked into.
    pub(super) fn of(node: NodeId) -> Linear {
        Linear { terms: smallvec::smallvec![(node, 1)], constant: 0 }
    }

    pub(super) fn plus(mut self, factor: i64, other: &Linear) -> Linear {
        other.terms.iter().for_each(|&(node, its)| self.add_term(node, factor * its));
        self.offset(factor * other.constant)
    }

    pub(super) fn times(&self, factor: i64) -> Linear {
        Linear::default().plus(factor, self)
    }

    pub(super) fn offset(self, constant: i64) -> Linear {
        Linear { constant: self.constant + constant, ..self }
    }

    /// Takes a node's term out, and gives its factor.
    pub(super) fn take(&mut self, node: NodeId) -> i64 {
        self.terms.iter().position(|term| term.0 == node).map_or(0, |at| self.terms.remove(at).1)
    }

    /// The same with some terms taken apart further, as `exactly` says how.
    pub(super) fn expanded(&self, exactly: impl Fn(NodeId) -> Option<Linear>) -> Linear {
        let constant = Linear::default().offset(self.constant);
        self.terms.iter().fold(constant, |sum, &(node, factor)| {
            sum.plus(factor, &exactly(node).unwrap_or_else(|| Linear::of(node)))
        })
    }

    /// The least and the greatest value.
    pub(super) fn extremes(&self, graph: &Graph) -> (i128, i128) {
        self.terms.iter().fold(
            (self.constant.into(), self.constant.into()),
            |(low, high), &(node, factor)| {
                let range = graph.ty(node).range().expect("a term is an integer");
                let ends = [range.low, range.high].map(|end| i128::from(end) * i128::from(factor));
                (low + ends[0].min(ends[1]), high + ends[0].max(ends[1]))
            },
        )
    }

    pub(super) fn fits(&self, graph: &Graph, range: Range) -> bool {
        let (low, high) = self.extremes(graph);
        low >= range.low.into() && high <= range.high.into()
    }

    /// The sums that must not be negative for this one to be computed in a long. `None` if it could still overflow.
    pub(super) fn overflow_hazards(&self, graph: &Graph) -> Option<Vec<Linear>> {
        let (mut hazards, mut magnitude) = (Vec::new(), i128::from(self.constant).abs());
        for &(node, factor) in &self.terms {
            let range = graph.ty(node).range().expect("a term is an integer");
            let (low, high) = (range.low.max(LARGEST_PART.low), range.high.min(LARGEST_PART.high));
            hazards.extend((low > range.low).then(|| Linear::of(node).offset(-low)));
            hazards.extend((high < range.high).then(|| Linear::of(node).times(-1).offset(high)));
            magnitude += i128::from(factor).abs() * i128::from(low).abs().max(i128::from(high).abs());
        }
        (magnitude <= i64::MAX.into()).then_some(hazards)
    }

    /// Builds the sum's low bits. Older nodes are added first, so that an outer loop's can leave the inner one.
    pub(super) fn emit(&self, graph: &mut Graph, width: Width) -> NodeId {
        let mut sum = graph.constant(width.constant(0));
        for &(node, factor) in &self.terms {
            let node = if graph.ty(node).kind() == graph.ty(sum).kind() {
                node
            } else {
                graph.unary(Unary::Convert(graph.ty(sum).kind()), node)
            };
            let product = graph.binary_with(Binary::Mul, node, factor.abs());
            sum = graph.binary(if factor < 0 { Binary::Sub } else { Binary::Add }, sum, product);
        }
        graph.binary_with(Binary::Add, sum, self.constant)
    }

    /// The nearest value that fits a width.
    pub(super) fn emit_clamped(&self, graph: &mut Graph, width: Width) -> NodeId {
        if width == Width::Long || self.fits(graph, width.range()) {
            return self.emit(graph, width);
        }
        let mut value = self.emit(graph, Width::Long);
        value = graph.binary_with(Binary::Max, value, width.range().low);
        value = graph.binary_with(Binary::Min, value, width.range().high);
        graph.unary(Unary::Convert(Kind::Int), value)
    }

    pub(super) fn is_negative(&self, graph: &mut Graph) -> Condition {
        let (low, high) = self.extremes(graph);
        if high < 0 || low >= 0 {
            let answer = graph.constant(Constant::Int((high < 0).into()));
            return graph.condition(answer);
        }
        let side = |sign: i64| Linear {
            terms: self
                .terms
                .iter()
                .map(|&(node, factor)| (node, sign * factor))
                .filter(|term| term.1 > 0)
                .collect(),
            constant: 0,
        };
        let (left, right) = (side(1), side(-1));
        let (relation, left, right) = match self.constant {
            -1 => (Relation::Le, left, right),
            _ if left.terms.is_empty() => (Relation::Lt, left.offset(self.constant), right),
            _ => (Relation::Lt, left, right.offset(-self.constant)),
        };
        let are_ints = self.terms.iter().all(|term| graph.ty(term.0).kind() == Kind::Int);
        let fits_int = are_ints && [&left, &right].iter().all(|side| side.fits(graph, Width::Int.range()));
        let [left, right] =
            [left, right].map(|side| side.emit(graph, if fits_int { Width::Int } else { Width::Long }));
        graph.relation(relation, left, right)
    }

    fn add_term(&mut self, node: NodeId, factor: i64) {
        let factor = factor + self.take(node);
        if factor != 0 {
            self.terms.insert(self.terms.partition_point(|term| term.0 < node), (node, factor));
        }
    }

    fn take_apart(&mut self, graph: &Graph, node: NodeId, factor: i64, depth: u32, may_wrap: bool) {
        let small = |node| graph.integer(node).filter(|value| i32::try_from(*value).is_ok());
        if let Some(value) = small(node) {
            return self.constant += factor * value;
        }
        let is_exact = |op, a: NodeId, b: Range| match graph.ty(a) {
            Type::Integer(width, a) => may_wrap || !ranges::may_overflow(op, width, a, b),
            _ => false,
        };
        let parts: SmallVec<[(NodeId, i64); 2]> = match (graph.op(node), graph.inputs(node)) {
            (Op::Binary(op @ (Binary::Add | Binary::Sub)), &[a, b])
                if graph.ty(b).range().is_some_and(|b| is_exact(op, a, b)) =>
            {
                smallvec::smallvec![(a, factor), (b, if op == Binary::Add { factor } else { -factor })]
            }
            (Op::Binary(op @ (Binary::Mul | Binary::Shl)), &[a, b]) => {
                let multiple = small(b).map(|it| if op == Binary::Shl { 1 << it.clamp(0, 30) } else { it });
                let is_usable = |&it: &i64| {
                    (factor * it).abs() <= MAX_FACTOR && is_exact(Binary::Mul, a, Range::new(it, it))
                };
                multiple.filter(is_usable).map(|multiple| (a, factor * multiple)).into_iter().collect()
            }
            (Op::Unary(Unary::Convert(Kind::Long)), &[int]) if graph.ty(int).kind() == Kind::Int => {
                return self.take_apart(graph, int, factor, depth, false);
            }
            (Op::Unary(Unary::Convert(Kind::Int)), &[long])
                if may_wrap && graph.ty(long).kind() == Kind::Long =>
            {
                smallvec::smallvec![(long, factor)]
            }
            (Op::Unary(Unary::Neg), &[a]) if may_wrap => smallvec::smallvec![(a, -factor)],
            _ => SmallVec::new(),
        };
        let is_small =
            |part: &(NodeId, i64)| graph.ty(part.0).range().is_some_and(|it| it.is_within(LARGEST_PART));
        if parts.is_empty() || depth == 0 || !(may_wrap || parts.iter().all(is_small)) {
            return self.add_term(node, factor);
        }
        parts
            .into_iter()
            .for_each(|(part, factor)| self.take_apart(graph, part, factor, depth - 1, may_wrap));
    }
}
