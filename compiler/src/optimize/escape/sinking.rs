//! Chooses where an object is allocated.
//!
//! An allocation can reach a safepoint, so it can only stand just before a node whose state it can borrow.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::uses::{Object, UseKind};
use crate::ir::{Cause, Graph, Op, Place};
use crate::optimize::control_order::{ControlOrder, Point};

/// An allocation is copied only for paths that together run less than this share of its own runs.
pub(super) const RARER: f32 = 0.9;
const MAX_POINTS: usize = 6;
/// An object that is allocated anyway does not join a state that describes this many. Or else all of a long chain
/// would sink to its end, and every state there would describe most of it.
const CROWDED: usize = 8;

/// Fills in `points` and `stays`. Says whether there is anything to do with the object.
pub(super) fn place(graph: &Graph, order: &ControlOrder, object: &mut Object) -> bool {
    let mut escapes: Vec<Point> = object
        .uses_that(UseKind::Escape)
        .chain(object.uses_that(UseKind::MustExist))
        .map(|it| it.point)
        .collect();
    if escapes.is_empty() {
        return true;
    }
    // An object cannot come into being already locked.
    escapes.extend(object.uses_that(UseKind::Lock).map(|it| it.point));
    let is_in_web = graph.op(object.node) == Op::Phi || object.uses_that(UseKind::Merge).next().is_some();
    let mut found = settle(graph, order, object, &escapes);
    if found && !is_in_web && !(is_rarer(order, object) && object.points.len() <= MAX_POINTS) {
        found = settle(graph, order, object, &[last_common_point(graph, order, object, &escapes)]);
    }
    let is_virtual = |point| object.allocated_at(order, point).is_none();
    // A moved allocation has the object itself in its state, as a virtual one.
    let may_move = !object.points.iter().any(|point| graph.handles_out_of_memory(object.node, point.node));
    if is_in_web {
        return found && may_move && object.uses_that(UseKind::Merge).all(|merge| is_virtual(merge.point));
    }
    let absorbs_store =
        object.uses.iter().any(|it| matches!(it.action, UseKind::Store(_)) && is_virtual(it.point));
    object.stays = !may_move || (!absorbs_store && !is_rarer(order, object));
    found
}

fn is_rarer(order: &ControlOrder, object: &Object) -> bool {
    object.points.iter().map(|&point| order.frequency(point)).sum::<f32>()
        < order.frequency(object.start) * RARER
}

/// For an object that will be allocated anyway: above every escape, and before any call that its values would have
/// to be kept across.
fn last_common_point(graph: &Graph, order: &ControlOrder, object: &Object, escapes: &[Point]) -> Point {
    let first_store =
        object.uses.iter().position(|it| matches!(it.action, UseKind::Store(_))).unwrap_or(usize::MAX);
    let calls = object.uses.iter().skip(first_store).filter(|it| graph.op(it.user).is_call());
    let is_crowded = |user| {
        let chain = graph.state(user).into_iter().flat_map(|state| graph.state_chain(state));
        chain.take_while(|&it| !matches!(graph.op(it), Op::State { .. })).nth(CROWDED).is_some()
    };
    let crowded = object.uses_that(UseKind::State).filter(|it| is_crowded(it.user));
    let common = |a: Point, b: Point| match order.cfg.dominators.common(a.block, b.block) {
        block if block == a.min(b).block => a.min(b),
        block => order.end_of(block),
    };
    calls
        .chain(crowded)
        .map(|it| it.point)
        .chain(escapes.iter().copied())
        .reduce(common)
        .expect("there is an escape")
}

/// Finds points above the escapes. Says whether they all lie below the object's start.
fn settle(graph: &Graph, order: &ControlOrder, object: &mut Object, escapes: &[Point]) -> bool {
    let mut points: SmallVec<[Point; 2]> = SmallVec::new();
    for &escape in escapes {
        if points.iter().any(|&point| order.dominates(point, escape)) {
            continue;
        }
        let mut wanted = Some(escape);
        while let Some(below) = wanted {
            let Some(point) = state_above(graph, order, object.start, below) else { return false };
            wanted = conflict(order, object, point);
            if wanted.is_none() {
                points.retain(|other| !order.dominates(point, *other));
                points.push(point);
            }
        }
    }
    object.points = points;
    true
}

/// The nearest node at or above a point before which an allocation can stand.
fn state_above(graph: &Graph, order: &ControlOrder, start: Point, mut point: Point) -> Option<Point> {
    loop {
        let node = point.node;
        point = order.at(node);
        if point.rank < start.rank {
            return None;
        }
        if graph.can_resume_before(node) && order.has_room_before(graph, node) {
            return Some(point);
        }
        point = match graph.shape(node).place {
            Place::BlockStart => order.end_of(order.cfg.dominators.parent(point.block)),
            _ => order.before(graph, node),
        };
    }
}

/// If a path leads from a point to a live block that it does not dominate, a point that dominates them both.
fn conflict(order: &ControlOrder, object: &Object, point: Point) -> Option<Point> {
    let (cfg, mut seen) = (&order.cfg, FxHashSet::default());
    let mut pending = cfg.blocks[point.block].successors.to_vec();
    while let Some(block) = pending.pop() {
        if !object.live_in.contains(&block) || !seen.insert(block) {
            continue;
        }
        if block == point.block || !cfg.dominators.dominates(point.block, block) {
            return Some(order.end_of(cfg.dominators.common(point.block, cfg.dominators.parent(block))));
        }
        pending.extend(&cfg.blocks[block].successors);
    }
    None
}

/// For remarks.
pub(super) fn fate(order: &ControlOrder, object: &Object) -> Cause {
    if object.points.is_empty() {
        Cause::NeverEscapes
    } else if object.stays {
        Cause::Escapes
    } else if is_rarer(order, object) {
        Cause::RarelyEscapes
    } else {
        Cause::EscapesFilled
    }
}
