//! Conditional branches. An outcome that the profile never saw becomes a guard.

use std::convert::Infallible;

use seaway_vm::{Action, Bci, Reason};

use super::path::Path;
use super::{Ended, Parser, Step};
use crate::fold::Condition;
use crate::ir::{NodeId, Op, Probability, Type};

/// A branch that ran fewer times than this says too little about what it never does.
const MIN_COUNT_TO_PRUNE: u32 = 30;
const GUESSED_LOOP_EXIT: f32 = 0.1;

impl Parser<'_, '_> {
    /// Parses a conditional branch whose operands are still in the top `operands` slots.
    pub(super) fn branch(&mut self, taken: Condition, operands: usize, target: Bci, next: Bci) -> Step {
        let probability = self.profile().and_then(|profile| profile.probabilities.first().copied());
        let never = [(0.0, taken, target, next), (1.0, !taken, next, target)]
            .into_iter()
            .find(|outcome| probability == Some(outcome.0));
        if let Some((_, condition, unseen, usual)) = never
            && self.graph.verdict(condition).is_none()
            && self.may_prune(unseen)
        {
            self.guard(!condition, Reason::UntakenBranch, Action::Reprofile)?;
            self.path.frame.drop_slots(operands);
            return self.jump(usual);
        }
        self.path.frame.drop_slots(operands);
        let probability =
            probability.unwrap_or_else(|| match (self.leaves_loop(target), self.leaves_loop(next)) {
                (true, false) => GUESSED_LOOP_EXIT,
                (false, true) => 1.0 - GUESSED_LOOP_EXIT,
                _ => 0.5,
            });
        self.branch_off(taken, probability, |parser| parser.jump(target))?;
        self.jump(next)
    }

    /// Whether the edge from here to a bci, which the profile never saw, may be left to the interpreter.
    pub(super) fn may_prune(&mut self, target: Bci) -> bool {
        self.profile().and_then(|profile| profile.count).is_none_or(|count| count >= MIN_COUNT_TO_PRUNE)
            && (self.prunes_loop_exits || !self.leaves_loop(target))
            && self.may_speculate(Reason::UntakenBranch)
    }

    fn leaves_loop(&self, target: Bci) -> bool {
        let (loops, target) = (&self.flow.loops, self.flow.blocks[self.block].successor(target));
        loops.innermost(self.block).is_some_and(|header| !loops.contains(header, target))
    }

    /// Parses `side`, which ends its path, where a condition holds, and goes on where it does not.
    pub(super) fn branch_off(
        &mut self,
        condition: Condition,
        probability: f32,
        side: impl FnOnce(&mut Self) -> Step<Infallible>,
    ) -> Step {
        self.branch_into(&mut Vec::new(), condition, probability, |parser| side(parser).map(drop))
    }

    /// Parses `side` where a condition holds, adds its path to `results` if it reaches its end, and goes on where
    /// the condition does not hold.
    pub(super) fn branch_into(
        &mut self,
        results: &mut Vec<Path>,
        condition: Condition,
        probability: f32,
        side: impl FnOnce(&mut Self) -> Step,
    ) -> Step {
        let rest = match self.graph.verdict(condition) {
            Some(false) => return Ok(()),
            Some(true) => None,
            None => {
                let of_true = if condition.expect { probability } else { 1.0 - probability };
                let test = self.append(Op::If(Probability::new(of_true)), &[condition.node], Type::Void);
                let rest = (test, self.path.clone());
                self.take_branch(test, condition, probability);
                Some(rest)
            }
        };
        if side(self).is_ok() {
            results.push(std::mem::take(&mut self.path));
        }
        let (test, path) = rest.ok_or(Ended)?;
        self.path = path;
        self.take_branch(test, !condition, 1.0 - probability);
        Ok(())
    }

    fn take_branch(&mut self, test: NodeId, condition: Condition, probability: f32) {
        self.path.control = self.graph.add(Op::Branch((!condition.expect).into()), &[test], Type::Void);
        self.path.frequency *= probability;
        self.learn(condition);
    }
}
