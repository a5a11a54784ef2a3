//! Chooses where an object is allocated.
//!
//! An allocation can reach a safepoint, so it can only stand just before a node whose state it can borrow.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::uses::{Action, Object};
use crate::ir::{Graph, Op, Place};
use crate::optimize::places::{Places, Point};

/// An allocation is copied only for paths that together run less than this share of its own runs.
pub(super) const RARER: f32 = 0.9;
const MAX_POINTS: usize = 6;

/// Fills in `points` and `stays`. Says whether there is anything to do with the object.
pub(super) fn place(graph: &Graph, places: &Places, object: &mut Object) -> bool {
    let mut escapes: Vec<Point> = object.uses_that(Action::Escape).map(|it| it.point).collect();
    if escapes.is_empty() {
        return true;
    }
    // An object cannot come into being already locked.
    escapes.extend(object.uses_that(Action::Lock).map(|it| it.point));
    let is_in_web = graph.op(object.node) == Op::Phi || object.uses_that(Action::Merge).next().is_some();
    let mut found = settle(graph, places, object, &escapes);
    if found && !is_in_web && !(is_rarer(places, object) && object.points.len() <= MAX_POINTS) {
        found = settle(graph, places, object, &[last_common_point(graph, places, object, &escapes)]);
    }
    let is_virtual = |point| object.allocated_at(places, point).is_none();
    if is_in_web {
        return found && object.uses_that(Action::Merge).all(|merge| is_virtual(merge.point));
    }
    let absorbs_store =
        object.uses.iter().any(|it| matches!(it.action, Action::Store(_)) && is_virtual(it.point));
    object.stays = !absorbs_store && !is_rarer(places, object);
    found
}

fn is_rarer(places: &Places, object: &Object) -> bool {
    object.points.iter().map(|&point| places.frequency(point)).sum::<f32>()
        < places.frequency(object.start) * RARER
}

/// For an object that will be allocated anyway: above every escape, and before any call that its values would have
/// to be kept across.
fn last_common_point(graph: &Graph, places: &Places, object: &Object, escapes: &[Point]) -> Point {
    let first_store =
        object.uses.iter().position(|it| matches!(it.action, Action::Store(_))).unwrap_or(usize::MAX);
    let calls = object.uses.iter().skip(first_store).filter(|it| graph.op(it.user).is_call());
    let common = |a: Point, b: Point| match places.cfg.dominators.common(a.block, b.block) {
        block if block == a.min(b).block => a.min(b),
        block => places.end_of(block),
    };
    calls.map(|it| it.point).chain(escapes.iter().copied()).reduce(common).expect("there is an escape")
}

/// Finds points above the escapes. Says whether they all lie below the object's start.
fn settle(graph: &Graph, places: &Places, object: &mut Object, escapes: &[Point]) -> bool {
    let mut points: SmallVec<[Point; 2]> = SmallVec::new();
    for &escape in escapes {
        let mut wanted =
            Some(escape).filter(|&escape| !points.iter().any(|&point| places.dominates(point, escape)));
        while let Some(below) = wanted {
            let Some(point) = state_above(graph, places, object.start, below) else { return false };
            wanted = conflict(places, object, point);
            if wanted.is_none() {
                points.retain(|other| !places.dominates(point, *other));
                points.push(point);
            }
        }
    }
    object.points = points;
    true
}

/// The nearest node at or above a point before which an allocation can stand.
fn state_above(graph: &Graph, places: &Places, start: Point, mut point: Point) -> Option<Point> {
    loop {
        let node = point.node;
        point = places.at(node);
        if point.rank < start.rank {
            return None;
        }
        if graph.can_resume_before(node) && places.has_room_before(graph, node) {
            return Some(point);
        }
        point = match graph.op(node).shape().place {
            Place::BlockStart => places.end_of(places.cfg.dominators.parent(point.block)),
            _ => places.at(graph.control(node)),
        };
    }
}

/// If a path leads from a point to a live block that it does not dominate, a point that dominates them both.
fn conflict(places: &Places, object: &Object, point: Point) -> Option<Point> {
    let (cfg, mut seen) = (&places.cfg, FxHashSet::default());
    let mut pending = cfg.blocks[point.block].successors.to_vec();
    while let Some(block) = pending.pop() {
        if !object.live_in.contains(&block) || !seen.insert(block) {
            continue;
        }
        if block == point.block || !cfg.dominators.dominates(point.block, block) {
            return Some(places.end_of(cfg.dominators.common(point.block, cfg.dominators.parent(block))));
        }
        pending.extend(&cfg.blocks[block].successors);
    }
    None
}

/// The outcome and its reason, for remarks.
pub(super) fn fate(places: &Places, object: &Object) -> (&'static str, &'static str) {
    if object.points.is_empty() {
        ("removed", "it never escapes")
    } else if object.stays {
        ("kept", "it escapes")
    } else if is_rarer(places, object) {
        ("moved", "it escapes only on rarer paths")
    } else {
        ("kept", "it escapes, and is allocated with its fields in place")
    }
}
