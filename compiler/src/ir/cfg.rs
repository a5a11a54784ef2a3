//! The blocks that a graph's control nodes form, with their dominators, loops and frequencies.

use smallvec::SmallVec;

use super::NodeId;
use crate::flow::{self, Flow, LoopNest};
use crate::id::{Id, Table};

id! {
    /// Blocks are numbered in reverse post-order, so the entry is the first.
    pub BlockId
}

#[derive(Clone, Debug)]
pub struct Block {
    /// In the order of the inputs of the block's merge, and so of its phis.
    pub predecessors: SmallVec<[BlockId; 2]>,
    /// In the order of their `Branch` numbers, or `Returned` and then `Thrown`. No edge is critical.
    pub successors: SmallVec<[BlockId; 2]>,
    /// How often it runs for each entry to the method.
    pub frequency: f32,
    /// The indices of its control nodes in [`Cfg::chain`].
    pub(crate) steps: std::ops::Range<u32>,
}

pub struct Cfg {
    pub blocks: Table<BlockId, Block>,
    pub loops: LoopNest<BlockId>,
    pub dominators: flow::Dominators<BlockId>,
    /// The reachable control nodes, block by block.
    pub(crate) chain: Vec<NodeId>,
    /// For each control node, its block and its index in `chain`.
    pub(crate) places: Table<NodeId, Option<(BlockId, u32)>>,
}

impl Cfg {
    /// A block's control nodes in order, starting with the one that begins it.
    pub fn control_nodes(&self, block: BlockId) -> &[NodeId] {
        let steps = &self.blocks[block].steps;
        &self.chain[steps.start as usize..steps.end as usize]
    }

    /// The node that begins a block.
    pub fn head(&self, block: BlockId) -> NodeId {
        self.control_nodes(block)[0]
    }

    /// The block of a reachable control node.
    pub fn block_of(&self, node: NodeId) -> BlockId {
        self.place_of(node).0
    }

    pub(crate) fn try_block_of(&self, node: NodeId) -> Option<BlockId> {
        self.places.values().get(node.index())?.map(|place| place.0)
    }

    pub(crate) fn place_of(&self, node: NodeId) -> (BlockId, u32) {
        self.places[node].expect("a reachable control node")
    }
}

impl Flow for Table<BlockId, Block> {
    type Block = BlockId;

    fn block_count(&self) -> usize {
        self.len()
    }

    fn predecessors(&self, block: BlockId) -> &[BlockId] {
        &self[block].predecessors
    }
}
