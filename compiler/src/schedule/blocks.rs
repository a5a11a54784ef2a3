//! Finds the blocks of a graph.

use std::ops::Range;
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
        let Found { nodes, edges, blocks: found } = find_blocks(graph, &scratch, &mut places);
        let successors = |block: usize| edges[found[block].edges.clone()].iter().copied();
        let order = flow::reverse_post_order(found.len(), successors);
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
            let start = cfg.chain.len() as u32;
            let own = &nodes[found[block].nodes.clone()];
            (start..).zip(own).for_each(|(step, &node)| cfg.places[node] = Some((ids[block], step)));
            cfg.chain.extend_from_slice(own);
            let mut block_successors = SmallVec::new();
            successors(block).for_each(|successor| block_successors.push(ids[successor]));
            cfg.blocks.push(Block {
                predecessors: SmallVec::new(),
                successors: block_successors,
                frequency: 0.0,
                steps: start..cfg.chain.len() as u32,
            });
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

/// The blocks in the order in which they were found.
struct Found<'s> {
    blocks: ScratchVec<'s, FoundBlock>,
    nodes: ScratchVec<'s, NodeId>,
    /// The numbers of successors.
    edges: ScratchVec<'s, usize>,
}

/// Indices into the lists of [`Found`].
struct FoundBlock {
    nodes: Range<usize>,
    edges: Range<usize>,
}

/// Walks forward from the start. Blocks are numbered as they are found, which `places` records for their first nodes.
fn find_blocks<'s>(
    graph: &Graph,
    scratch: &'s Scratch,
    places: &mut Table<NodeId, Option<(BlockId, u32)>>,
) -> Found<'s> {
    let guess = graph.capacity() / 6;
    let (mut blocks, mut nodes, mut edges) =
        (scratch.vec(guess), scratch.vec(3 * guess), scratch.vec(2 * guess));
    let (mut heads, mut after) = (scratch.vec(guess), scratch.vec(2));
    heads.push(Graph::START);
    while let Some(mut node) = heads.get(blocks.len()).copied() {
        let (first_node, first_edge) = (nodes.len(), edges.len());
        after.clear();
        loop {
            nodes.push(node);
            if graph.shape(node).place == Place::BlockEnd {
                graph.successors(node).for_each(|next| after.push(next));
                after.sort_unstable_by_key(|&successor| match graph.op(successor) {
                    Op::Branch(number) => number,
                    op => u32::from(matches!(op, Op::Thrown)),
                });
                break;
            }
            match graph.successors(node).next() {
                Some(merge) if graph.op(merge).is_merge() => break after.push(merge),
                Some(next) => node = next,
                None => break,
            }
        }
        for &head in &after {
            let (number, _) = *places[head].get_or_insert_with(|| {
                heads.push(head);
                (BlockId::new(heads.len() - 1), 0)
            });
            edges.push(number.index());
        }
        blocks.push(FoundBlock { nodes: first_node..nodes.len(), edges: first_edge..edges.len() });
    }
    Found { blocks, nodes, edges }
}
