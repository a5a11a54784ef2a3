//! Asserts the type of every value, and what every op needs of its operands.
//!
//! A floating node is tested at the earliest place where it may stand. Its type is tested there too, so it really
//! runs there: a load that could rise above its proof then does.

use std::borrow::Cow;

use seaway_vm::Constant;
use smallvec::smallvec;

use super::Claim;
use crate::id::Id;
use crate::ir::{Bound, Graph, Need, NodeId, Op, Place, RefType, Test, Type};
use crate::print;
use crate::schedule::{Placement, Schedule};

pub(crate) fn assert_beliefs(graph: &mut Graph) {
    graph.sweep();
    let schedule = Schedule::new(graph, Placement::Earliest);
    let mut writer = Writer { graph, after: Graph::START, node: Graph::START };
    for &node in schedule.cfg.blocks.ids().flat_map(|block| schedule.nodes(block)) {
        (writer.node, writer.graph.position) = (node, writer.graph.position_of(node));
        writer.assert_needs();
        if writer.graph.op(node).is_control() {
            writer.after = node;
        }
        writer.assert_type();
    }
}

struct Writer<'g, 'vm> {
    graph: &'g mut Graph<'vm>,
    /// The control node after which the next assertion goes.
    after: NodeId,
    /// What it is about.
    node: NodeId,
}

impl Writer<'_, '_> {
    /// The verifier sees to the needs that are types, and each operand's type has an assertion of its own.
    fn assert_needs(&mut self) {
        let node = self.node;
        let operands = self.graph.operands(node).filter(|(formal, _)| !formal.needs.is_empty());
        for (formal, operand) in operands.collect::<Vec<_>>() {
            for &need in formal.needs {
                self.assert_need(operand, need);
            }
        }
    }

    fn assert_need(&mut self, operand: NodeId, need: Need) {
        let (graph, node) = (&mut *self.graph, self.node);
        let (claim, belief): (Claim, _) = match need {
            // Only the lanes of its mask need be.
            Need::InRange if graph.operand(node, crate::ir::OperandName::Mask).is_some() => return,
            Need::InRange => {
                let length =
                    graph.add(Op::ArrayLength, &[graph.object_of(node)], Type::int(0, i32::MAX.into()));
                if let Op::VectorLoad(slice, bytes) | Op::VectorStore(slice, bytes) = graph.op(node) {
                    let lanes =
                        u32::from(bytes) / graph.vm.runtime().size_of(graph.slices[slice].declared.kind);
                    let last = graph.binary_with(crate::ir::Binary::Add, operand, i64::from(lanes) - 1);
                    let claim = (Op::Compare(Test::Below), smallvec![last, length], true);
                    self.assert(claim, "a vector's last index is below the length");
                }
                ((Op::Compare(Test::Below), smallvec![operand, length], true), "an index is below the length")
            }
            Need::NotZero => {
                let zero = graph.integer_like(operand, 0);
                ((Op::Compare(Test::Equal), smallvec![operand, zero], false), "a divisor is not zero")
            }
            Need::NotNegative => (
                (Op::Compare(Test::Less), smallvec![operand, graph.int(0)], false),
                "a length is not negative",
            ),
            Need::FitsArray if !graph.types_prove(node, operand, need) => {
                ((Op::CanStore, smallvec![graph.object_of(node), operand], true), "an array can hold a value")
            }
            _ => return,
        };
        self.assert(claim, belief);
    }

    fn assert_type(&mut self) {
        let (node, op, ty) = (self.node, self.graph.op(self.node), self.graph.ty(self.node));
        // The back end makes these types true by itself.
        if op.is_test() || op.is_allocation() || op.shape().place == Place::BlockEnd {
            return;
        }
        let mut claims: Vec<Claim> = Vec::new();
        match ty {
            Type::Integer(width, range) => {
                let less = Op::Compare(Test::Less);
                if range.low > width.range().low {
                    claims.push((less, smallvec![node, self.graph.integer_like(node, range.low)], false));
                }
                if range.high < width.range().high {
                    claims.push((less, smallvec![node, self.graph.integer_like(node, range.high + 1)], true));
                }
            }
            Type::Ref(reference) => self.add_claims_on_object(reference, &mut claims),
            _ => {}
        }
        if !claims.is_empty() {
            let belief = format!("a value is of type {}", print::describe_type(self.graph, ty));
            claims.into_iter().for_each(|claim| self.assert(claim, belief.clone()));
        }
    }

    fn add_claims_on_object(&mut self, reference: RefType, claims: &mut Vec<Claim>) {
        let (graph, node) = (&mut *self.graph, self.node);
        let null = graph.constant(Constant::Null);
        let is_null = |expect| (Op::Compare(Test::Equal), smallvec![node, null], expect);
        let Some(bound) = reference.bound() else { return claims.push(is_null(true)) };
        if bound.is_nothing() {
            return claims.extend([is_null(true), is_null(false)]);
        }
        // A cast adds only its own bound to what has been asserted of its operand.
        let bound = if let Op::Cast(own) = graph.op(node) { own } else { bound };
        if !bound.nullable {
            claims.push(is_null(false));
        }
        // An array class that the VM has not named cannot be tested, but the elements that are loaded are.
        for supertype in bound.supertypes(&graph.lattice).into_iter().filter(|it| it.dimensions == 0) {
            let tested = Bound { exact: bound.exact, ..Bound::of(graph.vm, supertype.class) };
            if tested != Bound::any(graph.vm) {
                claims.push((Op::InstanceOf(tested), smallvec![node], true));
            }
        }
    }

    fn assert(&mut self, claim: Claim, belief: impl Into<Cow<'static, str>>) {
        let graph = &mut *self.graph;
        let op = graph.assertion(&claim, self.node, belief);
        if let (Op::Assert(id), Some(authors)) = (op, &graph.authors) {
            graph.assertions[id].stage = authors.by_node[self.node.index()];
        }
        self.after = graph.insert_after(self.after, op, &claim.1);
    }
}
