//! Follows each call, check, load, allocation, lock and loop through the passes, to say what became of it.
//!
//! Passes record only what they decide. What vanished without a word is found by looking after each pass, and why the
//! rest is still there is read from the finished graph.

use rustc_hash::{FxHashMap, FxHashSet};
use seaway_vm::{MethodId, Reason};

use super::RemarkView;
use super::reasons::{Finding, Reasons};
use crate::id::Id;
use crate::ir::{Cause, Graph, NodeId, Op, Outcome, Position, Subject};
use crate::print;
use crate::schedule::{Placement, Schedule};
use crate::stats::Fate;

type Key = (Position, Subject);
/// With the stage that made it.
type Decision = (Cause, &'static str);

#[derive(Default)]
pub(crate) struct Explainer {
    stories: Vec<Story>,
    indices: FxHashMap<Key, usize>,
    remarks_read: usize,
}

struct Story {
    key: Key,
    field: String,
    decisions: Vec<Decision>,
    /// The stage that removed the last of its nodes, or that never built one.
    ended_in: Option<&'static str>,
    /// Why the parser built no node.
    folded: Option<Cause>,
}

struct Verdict {
    outcome: Outcome,
    /// The code was copied, and some copy did not have this outcome.
    is_partial: bool,
    reason: String,
    stage: Option<&'static str>,
}

impl Verdict {
    fn new(cause: Cause, stage: Option<&'static str>) -> Verdict {
        Verdict { outcome: cause.outcome(), is_partial: false, reason: cause.text().into(), stage }
    }
}

impl Explainer {
    /// Takes in what a stage has done.
    pub(crate) fn observe(&mut self, stage: &'static str, graph: &Graph, fates: &[(Op, Fate, Position)]) {
        let parsed = if matches!(stage, "parse" | "inline") { fates } else { &[] };
        for &(op, fate, position) in parsed {
            let Some(index) = self.meet(graph, op, position) else { continue };
            let folded = &mut self.stories[index].folded;
            *folded = folded.or(match fate {
                Fate::Built => None,
                Fate::Folded => Some(Cause::FoldedLoad),
                Fate::Shared => Some(Cause::AlreadyLoaded),
            });
        }
        for &remark in &graph.remarks[self.remarks_read..] {
            if remark.subject != Subject::Check(Reason::Hoisted) {
                let index = self.story((remark.position, remark.subject));
                self.stories[index].decisions.push((remark.cause, stage));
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
        let is_replaced = |story: &&Story| matches!(story.last(), Some(Outcome::Inlined | Outcome::Expanded));
        let replaced: FxHashSet<Position> =
            self.stories.iter().filter(is_replaced).map(|it| it.key.0).collect();

        let mut views = Vec::new();
        for story in &self.stories {
            let (position, subject) = story.key;
            let survivor = survivors.get(&story.key).copied();
            let verdicts = match subject {
                Subject::Call(_) if is_replaced(&story) || calls.contains(&position) => story.recorded(),
                Subject::Call(_) if replaced.contains(&position) => Vec::new(),
                Subject::Call(_) => vec![Verdict::new(Cause::Unreachable, None)],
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
            views.extend(verdicts.into_iter().map(|Verdict { outcome, is_partial, reason, stage }| {
                RemarkView {
                    at: position.into(),
                    subject: name.clone(),
                    detail: detail.clone(),
                    outcome: format!("{}{}", if is_partial { "partly " } else { "" }, outcome.word()),
                    reason,
                    stage,
                    inlined,
                }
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
    fn last(&self) -> Option<Outcome> {
        self.decisions.last().map(|decision| decision.0.outcome())
    }

    fn recorded(&self) -> Vec<Verdict> {
        self.decisions.last().map(verdict).into_iter().collect()
    }

    /// A loop can be peeled, unrolled and vectorised, and each is worth knowing.
    fn each_outcome(&self) -> Vec<Verdict> {
        let is_last_word = |&(index, (cause, _)): &(usize, &Decision)| {
            self.decisions[index + 1..].iter().all(|later| later.0.outcome() != cause.outcome())
        };
        self.decisions.iter().enumerate().filter(is_last_word).map(|(_, it)| verdict(it)).collect()
    }

    fn ending(&self) -> Verdict {
        if let Some(decision) = self.decisions.last().filter(|it| it.0.outcome() != Outcome::Kept) {
            return verdict(decision);
        }
        let cause = self.folded.unwrap_or(match self.key.1 {
            Subject::Check(_) => Cause::CheckGone,
            Subject::Load => Cause::LoadGone,
            Subject::Allocation(_) => Cause::Unused,
            Subject::Loop => Cause::LoopGone,
            _ => Cause::Unreachable,
        });
        Verdict::new(cause, self.ended_in)
    }

    fn survival(&self, Finding { cause: found, text, in_loop }: Finding) -> Verdict {
        let and = |rest: Option<&str>| rest.map_or_else(|| text.clone(), |rest| format!("{text}; {rest}"));
        let whole = and(in_loop.as_deref());
        let Some(&(cause, stage)) = self.decisions.last() else {
            return Verdict { reason: whole, ..Verdict::new(found, None) };
        };
        let decided = Verdict::new(cause, Some(stage));
        // What is left of such a load stands before the loop because it serves only the first trip.
        if (cause, found) == (Cause::KnownOnUsualPaths, Cause::UnchangedInLoop) {
            return self.survival(Cause::UnknownValue.into());
        }
        match (self.key.1, cause.outcome()) {
            (Subject::Allocation(_), Outcome::Kept) => Verdict { reason: whole, ..decided },
            (Subject::Check(_), Outcome::Kept) => {
                Verdict { outcome: found.outcome(), reason: and(Some(cause.text())), ..decided }
            }
            (_, Outcome::Removed | Outcome::Hoisted | Outcome::Merged) => Verdict {
                is_partial: true,
                reason: format!("{}; elsewhere {whole}", cause.text()),
                ..decided
            },
            _ => decided,
        }
    }
}

fn verdict(&(cause, stage): &Decision) -> Verdict {
    Verdict::new(cause, Some(stage))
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
