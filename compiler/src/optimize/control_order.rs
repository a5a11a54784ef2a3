//! Points in the control flow, for passes that must know what comes before what but need no full schedule.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::ir::{Graph, NodeId, Op, Place};
use crate::schedule::{BlockId, Cfg};

/// Room between two control nodes, for those that a pass puts in.
const SPACING: u64 = 1 << 32;

/// On one path of the dominator tree, the lower point is the greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Point {
    pub rank: u64,
    pub block: BlockId,
    /// The control node at the point, or just before it.
    pub node: NodeId,
}

impl Point {
    pub(super) fn end_of(cfg: &Cfg, block: BlockId) -> Point {
        let step = cfg.blocks[block].steps.end - 1;
        Point { rank: u64::from(step) * SPACING + 1, block, node: cfg.chain[step as usize] }
    }
}

/// Gives each control node its point. Those stay right while no block is added or removed.
pub(super) struct ControlOrder {
    pub cfg: Rc<Cfg>,
    inserted: FxHashMap<NodeId, Point>,
    earliest: FxHashMap<NodeId, Point>,
}

impl ControlOrder {
    pub(super) fn new(cfg: Rc<Cfg>) -> ControlOrder {
        ControlOrder { cfg, inserted: FxHashMap::default(), earliest: FxHashMap::default() }
    }

    /// The point of a control node.
    pub(super) fn at(&self, node: NodeId) -> Point {
        self.inserted.get(&node).copied().unwrap_or_else(|| {
            let (block, step) = self.cfg.place_of(node);
            Point { rank: u64::from(step) * SPACING, block, node }
        })
    }

    pub(super) fn end_of(&self, block: BlockId) -> Point {
        Point::end_of(&self.cfg, block)
    }

    /// The point of the control node before a fixed one.
    pub(super) fn before(&self, graph: &Graph, node: NodeId) -> Point {
        self.at_or_before(graph, graph.control(node))
    }

    /// Value numbering adds assertions without telling anyone. Such a node stands just after the one before it.
    pub(super) fn at_or_before(&self, graph: &Graph, node: NodeId) -> Point {
        if self.cfg.try_block_of(node).is_some() || self.inserted.contains_key(&node) {
            return self.at(node);
        }
        let before = self.before(graph, node);
        Point { rank: before.rank + 1, ..before }
    }

    /// The first point at which a node's value exists. A load reads there what it would read anywhere.
    pub(super) fn earliest(&mut self, graph: &Graph, node: NodeId) -> Point {
        match graph.shape(node).place {
            Place::Phi => self.earliest(graph, graph.control(node)),
            Place::Floating => self.earliest.get(&node).copied().unwrap_or_else(|| {
                let inputs = graph.inputs(node).iter().map(|&input| self.earliest(graph, input));
                let point = inputs.max().unwrap_or_else(|| self.earliest(graph, Graph::START));
                self.earliest.insert(node, point);
                point
            }),
            _ => Point { rank: self.at(node).rank + 1, ..self.at(node) },
        }
    }

    /// To be called when floating nodes have changed their inputs.
    pub(super) fn forget_values(&mut self) {
        self.earliest.clear();
    }

    pub(super) fn dominates(&self, above: Point, below: Point) -> bool {
        above.rank <= below.rank && self.cfg.dominators.dominates(above.block, below.block)
    }

    pub(super) fn frequency(&self, point: Point) -> f32 {
        self.cfg.blocks[point.block].frequency
    }

    pub(super) fn has_room_before(&self, graph: &Graph, node: NodeId) -> bool {
        self.at(node).rank - self.before(graph, node).rank >= 4
    }

    /// An `Anchor` straight after a control node that does not end its block.
    pub(super) fn anchor_after(&mut self, graph: &mut Graph, node: NodeId) -> NodeId {
        if let Some(next) = graph.successors(node).find(|&next| graph.op(next) == Op::Anchor) {
            return next;
        }
        let anchor = graph.insert_after(node, Op::Anchor, &[]);
        self.inserted.insert(anchor, Point { rank: self.at(node).rank + 2, node: anchor, ..self.at(node) });
        anchor
    }

    /// Notes a node that has just been put before another.
    pub(super) fn insert(&mut self, graph: &Graph, node: NodeId, next: NodeId) {
        let (before, after) = (self.before(graph, node), self.at(next));
        self.inserted.insert(node, Point { rank: before.rank.midpoint(after.rank), node, ..after });
    }
}
