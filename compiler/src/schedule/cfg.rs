//! The blocks that a graph's control nodes form, with their dominators, loops and frequencies.

use smallvec::SmallVec;

use super::frequency;
use crate::flow::{self, Flow, LoopNest};
use crate::id::{Id, Table};
use crate::ir::{Graph, NodeId, Op, Place};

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
    /// Its stretch of [`Cfg::chain`].
    pub(crate) steps: std::ops::Range<u32>,
}

pub struct Cfg {
    pub blocks: Table<BlockId, Block>,
    pub loops: LoopNest<BlockId>,
    pub dominators: flow::Dominators<BlockId>,
    /// The reachable control nodes, block by block.
    pub(crate) chain: Vec<NodeId>,
    /// For each control node, its block and its index in `chain`.
    places: Table<NodeId, Option<(BlockId, u32)>>,
}

impl Cfg {
    pub fn new(graph: &Graph) -> Cfg {
        let mut cfg = Cfg {
            blocks: Table::default(),
            loops: LoopNest::default(),
            dominators: flow::Dominators::default(),
            chain: Vec::new(),
            places: Table::filled(graph.capacity(), None),
        };
        let found = find_blocks(graph);
        let order = flow::reverse_post_order(found.len(), |block| found[block].successors.iter().copied());
        let mut ids = vec![BlockId(0); found.len()];
        for (rank, &block) in order.iter().enumerate() {
            ids[block] = BlockId::new(rank);
        }
        for &block in &order {
            let (id, start) = (ids[block], cfg.chain.len() as u32);
            for &node in &found[block].nodes {
                cfg.places[node] = Some((id, cfg.chain.len() as u32));
                cfg.chain.push(node);
            }
            let successors = found[block].successors.iter().map(|&successor| ids[successor]).collect();
            let steps = start..cfg.chain.len() as u32;
            cfg.blocks.push(Block { predecessors: SmallVec::new(), successors, frequency: 0.0, steps });
        }
        for block in cfg.blocks.ids() {
            let inputs = graph.inputs(cfg.control_nodes(block)[0]);
            cfg.blocks[block].predecessors =
                inputs.iter().filter_map(|&input| cfg.try_block_of(input)).collect();
        }
        cfg.dominators = flow::Dominators::new(&cfg.blocks);
        cfg.loops = LoopNest::new(&cfg.blocks, &cfg.dominators);
        frequency::estimate(graph, &mut cfg);
        cfg
    }

    /// A block's control nodes in order, starting with the one that begins it.
    pub fn control_nodes(&self, block: BlockId) -> &[NodeId] {
        let steps = &self.blocks[block].steps;
        &self.chain[steps.start as usize..steps.end as usize]
    }

    /// The block of a reachable control node.
    pub fn block_of(&self, node: NodeId) -> BlockId {
        self.place_of(node).0
    }

    pub(crate) fn try_block_of(&self, node: NodeId) -> Option<BlockId> {
        self.places[node].map(|place| place.0)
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

struct FoundBlock {
    nodes: SmallVec<[NodeId; 6]>,
    successors: SmallVec<[usize; 2]>,
}

/// Walks forward from the start. Blocks are numbered as they are found.
fn find_blocks(graph: &Graph) -> Vec<FoundBlock> {
    let mut numbers: Table<NodeId, u32> = Table::filled(graph.capacity(), 0);
    let mut heads = vec![Graph::START];
    let mut found = Vec::new();
    while let Some(&head) = heads.get(found.len()) {
        let mut nodes = SmallVec::new();
        let mut next = Some(head);
        while let Some(node) = next {
            nodes.push(node);
            next = graph
                .successors(node)
                .next()
                .filter(|&next| graph.op(next).shape().place != Place::BlockStart);
        }
        let mut successors: SmallVec<[NodeId; 2]> = graph.successors(nodes[nodes.len() - 1]).collect();
        successors.sort_unstable_by_key(|&successor| match graph.op(successor) {
            Op::Branch(number) => number,
            op => u32::from(op == Op::Thrown),
        });
        let number = |&successor: &NodeId| {
            if numbers[successor] == 0 {
                numbers[successor] = heads.len() as u32;
                heads.push(successor);
            }
            numbers[successor] as usize
        };
        found.push(FoundBlock { nodes, successors: successors.iter().map(number).collect() });
    }
    found
}
