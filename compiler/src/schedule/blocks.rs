//! Finds the blocks of a graph.

use std::rc::Rc;

use smallvec::SmallVec;

use super::frequency;
use crate::arenas::{Scratch, ScratchVec};
use crate::flow::{self, LoopNest};
use crate::id::{Id, Table};
use crate::ir::cfg::{Block, BlockId, Cfg};
use crate::ir::{Graph, NodeId, Op, Place};

impl Graph<'_> {
    /// It is built again only if the control flow has changed.
    pub fn cfg(&self) -> Rc<Cfg> {
        self.cfg.get_or_init(|| Rc::new(Cfg::new(self))).clone()
    }
}

impl Cfg {
    fn new(graph: &Graph) -> Cfg {
        let mut places = Table::filled(graph.capacity(), None);
        let scratch = graph.scratch();
        let (nodes, found) = find_blocks(graph, &scratch, &mut places);
        let order = flow::reverse_post_order(found.len(), |block| {
            found[block].successors.iter().map(|it| it.index())
        });
        let mut cfg = Cfg {
            blocks: Table::with_capacity(found.len()),
            loops: LoopNest::default(),
            dominators: flow::Dominators::default(),
            chain: Vec::with_capacity(nodes.len()),
            places,
        };
        let ids = scratch.alloc_slice_fill_copy(found.len(), BlockId::new(0));
        for (rank, &block) in order.iter().enumerate() {
            ids[block] = BlockId::new(rank);
        }
        for &block in &order {
            let (Block { successors, steps, .. }, start) = (&found[block], cfg.chain.len() as u32);
            for &node in &nodes[steps.start as usize..steps.end as usize] {
                cfg.places[node] = Some((ids[block], cfg.chain.len() as u32));
                cfg.chain.push(node);
            }
            let mut successors = successors.clone();
            successors.iter_mut().for_each(|successor| *successor = ids[successor.index()]);
            cfg.blocks.push(Block::new(successors, start..cfg.chain.len() as u32));
        }
        for block in cfg.blocks.ids() {
            for &input in graph.inputs(cfg.head(block)) {
                if let Some(from) = cfg.try_block_of(input) {
                    cfg.blocks[block].predecessors.push(from);
                }
            }
        }
        cfg.dominators = flow::Dominators::new(&cfg.blocks);
        cfg.loops = LoopNest::new(&cfg.blocks, &cfg.dominators);
        frequency::estimate(graph, &mut cfg);
        cfg
    }
}

impl Block {
    fn new(successors: SmallVec<[BlockId; 2]>, steps: std::ops::Range<u32>) -> Block {
        Block { predecessors: SmallVec::new(), successors, frequency: 0.0, steps }
    }
}

/// Walks forward from the start. Blocks are numbered as they are found, which `places` records for their first nodes.
fn find_blocks<'s>(
    graph: &Graph,
    scratch: &'s Scratch,
    places: &mut Table<NodeId, Option<(BlockId, u32)>>,
) -> (ScratchVec<'s, NodeId>, ScratchVec<'s, Block>) {
    let (mut nodes, mut found) = (scratch.vec(graph.capacity() / 3), scratch.vec(graph.capacity() / 12));
    let mut heads = scratch.vec(found.capacity());
    heads.push(Graph::START);
    while let Some(mut node) = heads.get(found.len()).copied() {
        let (start, mut after) = (nodes.len() as u32, SmallVec::<[NodeId; 2]>::new());
        loop {
            nodes.push(node);
            if graph.op(node).shape().place == Place::BlockEnd {
                graph.successors(node).for_each(|next| after.push(next));
                break;
            }
            match graph.successors(node).next() {
                Some(next) if !graph.op(next).is_merge() => node = next,
                merge => break after.extend(merge),
            }
        }
        after.sort_unstable_by_key(|&successor| match graph.op(successor) {
            Op::Branch(number) => number,
            op => u32::from(op == Op::Thrown),
        });
        let mut successors = SmallVec::new();
        for head in after {
            let (number, _) = *places[head].get_or_insert_with(|| {
                heads.push(head);
                (BlockId::new(heads.len() - 1), 0)
            });
            successors.push(number);
        }
        found.push(Block::new(successors, start..nodes.len() as u32));
    }
    (nodes, found)
}
