//! Simplifies control flow, as part of value numbering.
//!
//! A test that goes away leaves an `Anchor` in its place. What depended on the test may not rise above that point,
//! whatever becomes of the unrelated nodes before it.

use smallvec::SmallVec;

use super::{Gvn, empty_diamond};
use crate::ir::{Access, Cause, Effects, NodeId, Op, OperandName, Place, Probability, Role, Subject, Type};

const MAX_STEPS_BACK: usize = 16;

impl Gvn<'_, '_> {
    /// Adds to `decided` a node that is known to take one of its successors.
    pub(super) fn visit_control(&mut self, node: NodeId, decided: &mut Vec<NodeId>) {
        match self.graph.op(node) {
            Op::Guard { expect, trap } => {
                let expect = expect != self.strip_negation(node);
                self.graph.rewrite_op(node, Op::Guard { expect, trap });
                match self.graph.integer(self.graph.condition_of(node)) {
                    Some(value) if (value != 0) == expect => {
                        self.turn_into_anchor(node, self.graph.control(node))
                    }
                    Some(_) => decided.push(node),
                    None => {}
                }
            }
            Op::If(_) | Op::Switch(_) if self.graph.integer(self.graph.selector_of(node)).is_some() => {
                decided.push(node)
            }
            Op::If(probability) if self.strip_negation(node) => {
                self.graph.rewrite_op(node, Op::If(Probability::new(1.0 - probability.get())));
                for branch in self.graph.successors(node).collect::<SmallVec<[NodeId; 2]>>() {
                    self.graph
                        .rewrite_op(branch, Op::Branch((self.graph.op(branch) == Op::Branch(0)).into()));
                }
            }
            Op::Region | Op::Loop => self.simplify_merge(node),
            // It may have lost the last dependent that kept a diamond from being empty.
            Op::Branch(_) => self.push_successor(node),
            Op::Store(_) => self.simplify_store(node),
            Op::KeepAlive if self.graph.values(node).iter().all(|&it| self.graph.op(it).is_constant()) => {
                self.bypass(node)
            }
            op if op.is_removable() && self.graph.has_one_use(node) => {
                self.push_successor(node);
                self.graph.unchain(node);
                self.remove(node);
            }
            _ => {}
        }
    }

    /// Gives each node just the successor that it is known to take, and removes all that can no longer be reached.
    pub(super) fn cut_branches(&mut self, decided: Vec<NodeId>) {
        for node in decided {
            let op = self.graph.op(node);
            if op == Op::Dead {
                continue;
            }
            let (before, value) =
                (self.graph.control(node), self.graph.integer(self.graph.selector_of(node)).unwrap_or(0));
            let taken = match op {
                Op::Switch(table) => {
                    self.graph.switches[table].branches.get(value as usize).copied().unwrap_or(0)
                }
                _ => (value == 0).into(),
            };
            if let (Op::Guard { trap, .. }, Some(state)) = (op, self.graph.state(node)) {
                self.graph.position = self.graph.position_of(node);
                self.graph.add(Op::Trap(trap), &[before, state], Type::Void);
            } else {
                let branch =
                    self.graph.successors(node).find(|&branch| self.graph.op(branch) == Op::Branch(taken));
                self.turn_into_anchor(branch.expect("every outcome has its branch"), before);
            }
            self.remove(node);
        }
        self.graph.sweep().into_iter().for_each(|changed| self.push(changed));
    }

    pub(in crate::optimize) fn turn_into_anchor(&mut self, node: NodeId, after: NodeId) {
        self.push_inputs(node);
        self.graph.rewrite_op(node, Op::Anchor);
        self.graph.set_inputs(node, &[after]);
        self.push(node);
    }

    fn simplify_store(&mut self, node: NodeId) {
        let (graph, earlier) = (&*self.graph, self.graph.memory(node));
        let Some(store) = graph.access(node) else { return };
        let is_same_address = |other: NodeId| {
            let address = |access: Access| (access.slice, graph.uncast(access.base), access.index);
            graph.access(other).is_some_and(|other| address(other) == address(store))
        };
        let rereads = |value| {
            matches!(graph.op(value), Op::Load(_)) && is_same_address(value) && graph.memory(value) == earlier
        };
        // Nothing can look at the slice, or deoptimise, between the two.
        let is_quiet = |&between: &NodeId| {
            let op = graph.op(between);
            let reads = op.effects().reads.filter(|slice| slice.overlaps(store.slice));
            op.shape().place == Place::Fixed
                && !Effects { reads, ..op.effects() }.observes_memory()
                && between != earlier
        };
        let mut chain =
            std::iter::successors(Some(graph.control(node)), |&it| is_quiet(&it).then(|| graph.control(it)))
                .take(MAX_STEPS_BACK);
        let is_overwritten = graph.op(earlier) == graph.op(node)
            && is_same_address(earlier)
            && graph.uses(earlier).all(|(user, at)| user == node || graph.role(user, at) == Role::Control)
            && chain.any(|it| it == earlier);
        if store.value.is_some_and(|value| rereads(graph.uncast(value))) {
            self.graph.remark_on(node, Subject::Store, Cause::AlreadyStored);
            self.bypass(node);
        } else if is_overwritten {
            self.graph.remark_on(earlier, Subject::Store, Cause::Overwritten);
            self.bypass(earlier);
        }
    }

    fn simplify_merge(&mut self, merge: NodeId) {
        if let &[only] = self.graph.inputs(merge) {
            for phi in self.graph.phis(merge).collect::<Vec<_>>() {
                self.replace(phi, self.graph.phi_input(phi, 0));
            }
            return self.turn_into_anchor(merge, only);
        }
        let Some((test, _)) = empty_diamond(self.graph, merge) else { return };
        let branches: SmallVec<[NodeId; 2]> = self.graph.inputs(merge).into();
        if self.graph.phis(merge).next().is_some() {
            self.push_users(merge);
        } else if branches.iter().all(|&branch| self.graph.has_one_use(branch)) {
            self.turn_into_anchor(merge, self.graph.control(test));
            branches.into_iter().chain([test]).for_each(|node| self.remove(node));
        }
    }

    /// Makes a test look at the plain form of its condition, and says whether that is the opposite.
    fn strip_negation(&mut self, test: NodeId) -> bool {
        let tested = self.graph.condition_of(test);
        let plain = self.graph.condition(tested);
        if plain.node != tested {
            self.graph.set_operand(test, OperandName::Condition, plain.node);
            self.push(tested);
        }
        !plain.expect
    }

    fn push_successor(&mut self, node: NodeId) {
        let next = self.graph.successors(node).next();
        if let Some(next) = next {
            self.push(next);
        }
    }
}
