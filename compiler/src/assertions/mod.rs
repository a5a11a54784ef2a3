//! `--assert`: makes the emitted code test what the compiler believed.
//!
//! An `Assert` holds the operands of its test, and the test itself stays in a table. So nothing can fold it by the
//! very belief that it is there to check. A pass leaves one wherever it removes a test, the parser wherever code has
//! a precondition, and [`beliefs`] adds those for types and operands once the optimiser has finished.

mod beliefs;

use std::borrow::Cow;

pub(crate) use beliefs::assert_beliefs;
use smallvec::SmallVec;

use crate::fold::Condition;
use crate::id::Id;
use crate::ir::{AssertionId, Graph, NodeId, Op, Test, Type};

/// What an `Assert` tests, and what it says if that fails.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assertion {
    /// An op that gives 1 or 0 for the `Assert`'s operands.
    pub test: Op,
    pub expect: bool,
    pub belief: Cow<'static, str>,
    /// The stage that came to believe it.
    pub stage: &'static str,
    /// The node of which it was believed.
    pub node: NodeId,
}

/// Which stage last changed each node's type or dependence. It is kept only under `--assert`.
#[derive(Default)]
pub(crate) struct Authors {
    stage: &'static str,
    by_node: Vec<&'static str>,
}

impl Authors {
    pub(crate) fn note(&mut self, node: NodeId) {
        if self.by_node.len() <= node.index() {
            self.by_node.resize(node.index() + 1, self.stage);
        }
        self.by_node[node.index()] = self.stage;
    }
}

/// A test and its operands.
pub(crate) type Claim = (Op, SmallVec<[NodeId; 2]>, bool);

impl Graph<'_> {
    pub(crate) fn asserts(&self) -> bool {
        self.authors.is_some()
    }

    pub(crate) fn begin_stage(&mut self, stage: &'static str) {
        if let Some(authors) = &mut self.authors {
            authors.stage = stage;
        }
    }

    /// The test that makes up a condition.
    pub(crate) fn claim(&mut self, condition: Condition) -> Claim {
        match self.op(condition.node) {
            op if op.is_test() => (op, self.inputs(condition.node).into(), condition.expect),
            _ => (
                Op::Compare(Test::Equal),
                smallvec::smallvec![condition.node, self.int(0)],
                !condition.expect,
            ),
        }
    }

    /// The op of an `Assert` about a node, on behalf of the stage that is running.
    pub(crate) fn assertion(
        &mut self,
        (test, _, expect): &Claim,
        node: NodeId,
        belief: impl Into<Cow<'static, str>>,
    ) -> Op {
        let stage = self.authors.as_ref().map_or("", |authors| authors.stage);
        let id: AssertionId = self.assertions.push(Assertion {
            test: *test,
            expect: *expect,
            belief: belief.into(),
            stage,
            node,
        });
        Op::Assert(id)
    }

    /// Under `--assert`, goes on testing a guard or a branch that is about to be removed.
    pub(crate) fn assert_outcome(&mut self, test: NodeId, outcome: bool) {
        if !self.asserts() {
            return;
        }
        let tested = self.condition(self.condition_of(test));
        let condition = if outcome { tested } else { !tested };
        if self.verdict(condition) != Some(true) {
            let position = self.position_of(test);
            let outer = std::mem::replace(&mut self.position, position);
            let claim = self.claim(condition);
            let belief = if outcome { "a removed test is true" } else { "a removed test is false" };
            let op = self.assertion(&claim, test, belief);
            self.insert_before(test, op, &claim.1, Type::Void);
            self.position = outer;
        }
    }
}
