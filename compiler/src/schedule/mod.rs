//! Gives every node a block and a place in it.

mod blocks;
mod frequency;
mod gap;
mod motion;
mod writers;

use std::rc::Rc;

pub use crate::ir::cfg::{Block, BlockId, Cfg};

pub(crate) use writers::Sinking;

use crate::id::Table;
use crate::ir::{Graph, NodeId};

/// An order in which a graph's nodes can run.
///
/// A block lists the node that begins it, then its phis or the parameters, and last the node that ends it, if it
/// has one. Every other node follows its inputs. A load comes before any write that would change its result, and
/// the first load that a null check protects comes straight after the check where it can. Constants are in no
/// block. States, memory phis, merged memories and casts are listed although they emit nothing.
pub struct Schedule {
    pub cfg: Rc<Cfg>,
    order: Vec<NodeId>,
    stretches: Table<BlockId, std::ops::Range<u32>>,
    blocks: Table<NodeId, Option<BlockId>>,
}

/// How to choose among the legal places of a floating node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    /// In the least frequent block, and as late as that allows.
    Cheapest,
    Earliest,
    Latest,
    Random(u64),
}

impl Placement {
    /// One of the ways that nobody would choose for speed. Seeds 0, 1 and 2 give one each.
    pub fn from_seed(seed: u64) -> Placement {
        match seed % 4 {
            0 => Placement::Earliest,
            1 => Placement::Latest,
            _ => Placement::Random(seed),
        }
    }
}

impl Schedule {
    pub fn new(graph: &Graph, placement: Placement) -> Schedule {
        motion::schedule(graph, placement)
    }

    pub fn nodes(&self, block: BlockId) -> &[NodeId] {
        let stretch = &self.stretches[block];
        &self.order[stretch.start as usize..stretch.end as usize]
    }

    /// `None` for a constant, and for a node that nothing needs.
    pub fn block_of(&self, node: NodeId) -> Option<BlockId> {
        self.blocks[node]
    }
}
