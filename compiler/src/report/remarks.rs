//! Follows each call, check, load, allocation, lock and loop through the passes, to say what became of it.
//!
//! Passes record only what they decide. What vanished without a word is found by looking after each pass, and why the
//! rest is still there is read from the finished graph.

use rustc_hash::{FxHashMap, FxHashSet};
use seaway_vm::{MethodId, Reason};

use super::RemarkView;
use super::reasons::Reasons;
use crate::id::Id;
use crate::ir::{Graph, NodeId, Op, Position, Remark, Subject};
use crate::print;
use crate::schedule::{Placement, Schedule};
use crate::stats::Fate;

type Key = (Position, Subject);

#[derive(Default)]
pub(crate) struct Explainer {
    stories: Vec<Story>,
    indices: FxHashMap<Key, usize>,
    remarks_read: usize,
}

struct Story {
    key: Key,
    field: String,
    decisions: Vec<(Remark, &'static str)>,
    /// The stage that removed the last of its nodes, or that never built one.
    ended_in: Option<&'static str>,
    /// Why the parser built no node.
    folded: Option<&'static str>,
}

/// An outcome, its reason and the stage that decided it.
type Verdict = (String, String, Option<&'static str>);

impl Explainer {
    /// Takes in what a stage has done.
    pub(crate) fn observe(&mut self, stage: &'static str, graph: &Graph, fates: &[(Op, Fate, Position)]) {
        let parsed = if matches!(stage, "parse" | "inline") { fates } else { &[] };
        for &(op, fate, position) in parsed {
            let Some(index) = self.meet(graph, op, position) else { continue };
            let folded = &mut self.stories[index].folded;
            *folded = folded.or(match fate {
                Fate::Built => None,
                Fate::Folded => Some("its value is constant, or has just been stored"),
                Fate::Shared => Some("it has been loaded already"),
            });
        }
        for &remark in &graph.remarks[self.remarks_read..] {
            if remark.subject != Subject::Check(Reason::Hoisted) {
                let index = self.story((remark.position, remark.subject));
                self.stories[index].decisions.push((remark, stage));
            }
        }
        self.remarks_read = graph.remarks.len();
        let live: FxHashSet<usize> = graph
            .nodes()
            .filter_map(|node| self.meet(graph, graph.op(node), graph.position_of(node)))
            .collect();
        for (index, story) in self.stories.iter_mut().enumerate() {
            story.ended_in = if live.contains(&index) { None } else { story.ended_in.or(Some(stage)) };
        }
    }

    /// The remarks on a well-formed graph, by scope and bci.
    pub(crate) fn finish(&self, graph: &Graph) -> Vec<RemarkView> {
        let schedule = Schedule::new(graph, Placement::Cheapest);
        let reasons = Reasons::new(graph, &schedule);
        let mut survivors: FxHashMap<Key, NodeId> = FxHashMap::default();
        let mut calls = FxHashSet::default();
        let mut blocks: Vec<_> = schedule.cfg.blocks.ids().collect();
        // Of several copies, the one that runs most often comes last and is the one explained.
        blocks
            .sort_by(|&a, &b| schedule.cfg.blocks[a].frequency.total_cmp(&schedule.cfg.blocks[b].frequency));
        for &node in blocks.into_iter().flat_map(|block| schedule.nodes(block)) {
            let (op, position) = (graph.op(node), graph.position_of(node));
            survivors.extend(subject_of(graph, op).map(|subject| ((position, subject), node)));
            calls.extend(op.is_call().then_some(position));
        }
        let scopes: FxHashMap<(Position, MethodId), usize> =
            graph.scopes.iter().filter_map(|(id, it)| Some(((it.caller?, it.method), id.index()))).collect();
        let is_replaced =
            |story: &&Story| story.last().is_some_and(|it| matches!(it.outcome, "inlined" | "expanded"));
        let replaced: FxHashSet<Position> =
            self.stories.iter().filter(is_replaced).map(|it| it.key.0).collect();

        let mut views = Vec::new();
        for story in &self.stories {
            let (position, subject) = story.key;
            let survivor = survivors.get(&story.key).copied();
            let verdicts = match subject {
                Subject::Call(_) if is_replaced(&story) || calls.contains(&position) => story.recorded(),
                Subject::Call(_) if replaced.contains(&position) => Vec::new(),
                Subject::Call(_) => vec![("removed".into(), "it cannot be reached".into(), None)],
                Subject::Loop if !story.decisions.is_empty() => story.each_outcome(),
                _ => vec![
                    survivor.map_or_else(|| story.ending(), |node| story.survival(reasons.why_kept(node))),
                ],
            };
            let (name, detail, inlined) = match subject {
                Subject::Call(method) => {
                    ("call".into(), graph.vm.method_name(method), scopes.get(&(position, method)).copied())
                }
                Subject::Check(reason) => (reason.name().into(), String::new(), None),
                Subject::Allocation(class) => ("allocation".into(), graph.vm.class(class).name.clone(), None),
                other => (print::words(&other), story.field.clone(), None),
            };
            views.extend(verdicts.into_iter().map(|(outcome, reason, stage)| RemarkView {
                at: position.into(),
                subject: name.clone(),
                detail: detail.clone(),
                outcome,
                reason,
                stage,
                inlined,
            }));
        }
        views.sort_by_key(|view| (view.at.scope, view.at.bci, order_of(&view.subject)));
        views
    }

    fn meet(&mut self, graph: &Graph, op: Op, position: Position) -> Option<usize> {
        let index = self.story((position, subject_of(graph, op)?));
        if let (Op::Load(slice) | Op::VolatileLoad(slice), "") = (op, &*self.stories[index].field) {
            self.stories[index].field = graph.slices[slice].name.clone();
        }
        Some(index)
    }

    fn story(&mut self, key: Key) -> usize {
        *self.indices.entry(key).or_insert_with(|| {
            let story =
                Story { key, field: String::new(), decisions: Vec::new(), ended_in: None, folded: None };
            self.stories.push(story);
            self.stories.len() - 1
        })
    }
}

impl Story {
    fn last(&self) -> Option<Remark> {
        self.decisions.last().map(|decision| decision.0)
    }

    fn recorded(&self) -> Vec<Verdict> {
        self.decisions.last().map(verdict).into_iter().collect()
    }

    /// A loop can be peeled, unrolled and vectorised, and each is worth knowing.
    fn each_outcome(&self) -> Vec<Verdict> {
        let is_last_word = |&(index, (remark, _)): &(usize, &(Remark, &str))| {
            self.decisions[index + 1..].iter().all(|later| later.0.outcome != remark.outcome)
        };
        self.decisions.iter().enumerate().filter(is_last_word).map(|(_, it)| verdict(it)).collect()
    }

    fn ending(&self) -> Verdict {
        if let Some(decision) = self.decisions.last().filter(|decision| decision.0.outcome != "kept") {
            return verdict(decision);
        }
        let reason = self.folded.unwrap_or(match self.key.1 {
            Subject::Check(_) => "it was proved, or cannot be reached",
            Subject::Load => "its value is known, or not needed",
            Subject::Allocation(_) => "nothing uses it",
            Subject::Loop => "it never repeats, or cannot be reached",
            _ => "it cannot be reached",
        });
        ("removed".into(), reason.into(), self.ended_in)
    }

    fn survival(&self, (outcome, reason): (&str, String)) -> Verdict {
        let Some(decision @ &(remark, stage)) = self.decisions.last() else {
            return (outcome.into(), reason, None);
        };
        match (remark.subject, remark.outcome) {
            (Subject::Allocation(_), "kept") => (outcome.into(), reason, Some(stage)),
            (Subject::Check(_), "kept") => {
                let unproved = reason.split("; ").next().unwrap_or_default();
                (outcome.into(), format!("{unproved}; {}", remark.reason), Some(stage))
            }
            (_, "removed" | "hoisted" | "merged") => (
                format!("partly {}", remark.outcome),
                format!("{}; elsewhere {reason}", remark.reason),
                Some(stage),
            ),
            _ => verdict(decision),
        }
    }
}

fn verdict(&(remark, stage): &(Remark, &'static str)) -> Verdict {
    (remark.outcome.into(), remark.reason.into(), Some(stage))
}

/// A hoisted guard stands for a check whose own remark tells the story, and every call has a remark.
fn subject_of(graph: &Graph, op: Op) -> Option<Subject> {
    Some(match op {
        Op::Guard { trap, .. } | Op::Trap(trap) => match graph.traps[trap].speculation.reason {
            Reason::Hoisted | Reason::Stress => return None,
            reason => Subject::Check(reason),
        },
        Op::Load(_) | Op::VolatileLoad(_) => Subject::Load,
        Op::New(class) | Op::NewArray(class) | Op::NewMultiArray(class) => Subject::Allocation(class),
        Op::Build(shape) => Subject::Allocation(graph.shapes[shape].class),
        Op::NewArrayLike(_) => Subject::Allocation(graph.vm.runtime().classes.object),
        Op::Lock(_) => Subject::Lock,
        Op::Loop => Subject::Loop,
        _ => return None,
    })
}

/// The order in which things happen at one bytecode.
fn order_of(subject: &str) -> u8 {
    match subject {
        "loop" => 0,
        "null-check" => 1,
        "load" | "store" | "allocation" | "lock" | "call" => 3,
        _ => 2,
    }
}
