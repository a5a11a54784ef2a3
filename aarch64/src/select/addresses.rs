//! Decides, before selection, which array accesses share an address and which neighbours become one instruction.
//!
//! A pointer into an array is in no reference map, so it must not live across a safepoint at which the code goes on.
//! The walk numbers the stretches between such safepoints, and shares a pointer only within one stretch. A loop that
//! has no safepoint is part of the stretch before it, so it can take pointers that were made in its pre-header.

use rustc_hash::FxHashMap;
use seaway_compiler::id::{Id, Table};
use seaway_compiler::ir::{Binary, Graph, NodeId, Op};
use seaway_compiler::schedule::{BlockId, Schedule};
use seaway_vm::Kind;
use smallvec::SmallVec;

use crate::asm::Cell;
use crate::regalloc::{Content, Function, VReg};

/// Each takes a register throughout its loop.
const MAX_HOISTED_PER_LOOP: usize = 8;
/// An array is never within this of the largest int, so an index this far below a sum cannot have wrapped.
const SAFE_DECREMENT: i64 = -2;
const MAX_CONSTANT_OFFSET: i64 = 1 << 10;

/// Where an access goes.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) base: NodeId,
    pub(super) index: Option<NodeId>,
    pub(super) offset: i64,
    pub(super) cell: Cell,
    /// The logarithm of the size of an element.
    pub(super) scale: u32,
}

#[derive(Clone, Copy)]
pub(super) enum Pointer {
    /// `base + index`, which the first access that uses it makes.
    Shared { pointer: VReg, is_first: bool },
    /// `base + offset`, from before the loop.
    Hoisted(VReg),
}

#[derive(Default)]
pub(super) struct Addresses {
    pub(super) pointers: FxHashMap<NodeId, Pointer>,
    /// What each pre-header makes: a pointer, from a base and an offset.
    pub(super) hoisted: FxHashMap<BlockId, Vec<(VReg, NodeId, i64)>>,
    /// From an access that also does another to that other, and from the other to nothing.
    pub(super) partners: FxHashMap<NodeId, Option<NodeId>>,
    /// The loads that extend their value otherwise than its kind says.
    pub(super) cells: FxHashMap<NodeId, Cell>,
}

pub(super) fn place_of(graph: &Graph, node: NodeId) -> Option<Place> {
    let (op, values) = (graph.op(node), graph.values(node));
    let (slice, is_vector) = match op {
        Op::VectorLoad(slice) | Op::VectorStore(slice) => (&graph.slices[slice], true),
        _ => (&graph.slices[graph.access(node)?.slice], false),
    };
    let element = Cell::in_heap(graph.vm.runtime(), slice.declared.kind);
    let (index, steps) = if slice.is_elements() { split_index(graph, values[1]) } else { (None, 0) };
    Some(Place {
        base: graph.uncast(values[0]),
        index,
        offset: i64::from(slice.offset) + (steps << element.scale()),
        cell: if is_vector { Cell::Vector } else { element },
        scale: element.scale(),
    })
}

/// An index as a variable and a constant. It is within an array, so a sum that wrapped upward would be negative.
fn split_index(graph: &Graph, index: NodeId) -> (Option<NodeId>, i64) {
    if let Some(constant) = graph.integer(index) {
        return (None, constant);
    }
    let (Op::Binary(Binary::Add), &[variable, constant]) = (graph.op(index), graph.inputs(index)) else {
        return (Some(index), 0);
    };
    let lowest = graph.ty(variable).range().map_or(i64::MIN, |range| range.low);
    let is_exact = |&it: &i64| {
        it.abs() <= MAX_CONSTANT_OFFSET && (it >= SAFE_DECREMENT || lowest + it >= i32::MIN.into())
    };
    graph.integer(constant).filter(is_exact).map_or((Some(index), 0), |constant| (Some(variable), constant))
}

impl Addresses {
    pub(super) fn new(graph: &Graph, schedule: &Schedule, function: &mut Function) -> Addresses {
        let (cfg, mut addresses) = (&schedule.cfg, Addresses::default());
        let mut is_quiet: Table<BlockId, bool> = Table::filled(cfg.blocks.len(), !cfg.loops.is_irreducible);
        for block in cfg
            .blocks
            .ids()
            .filter(|&block| cfg.control_nodes(block).iter().any(|&it| may_move_objects(graph.op(it))))
        {
            cfg.loops.enclosing(block).for_each(|header| is_quiet[header] = false);
        }
        for group in group_elements(graph, schedule, &is_quiet) {
            addresses.choose_pointers(schedule, function, &group, &is_quiet);
        }
        let mut ranks = Table::filled(graph.capacity(), 0);
        cfg.blocks.ids().for_each(|block| addresses.pair_up(graph, schedule, block, &mut ranks));
        addresses
    }

    fn choose_pointers(
        &mut self,
        schedule: &Schedule,
        function: &mut Function,
        group: &[(NodeId, Place)],
        is_quiet: &Table<BlockId, bool>,
    ) {
        let (cfg, (first, place)) = (&schedule.cfg, group[0]);
        let block = schedule.block_of(first).expect("it is scheduled");
        let is_scalar_at_one_offset =
            group.iter().all(|(_, it)| it.offset == place.offset && it.cell != Cell::Vector);
        let is_within = |header| {
            group.iter().all(|it| schedule.block_of(it.0).is_some_and(|its| cfg.loops.contains(header, its)))
        };
        let header = cfg
            .loops
            .innermost(block)
            .filter(|&header| is_quiet[header] && is_scalar_at_one_offset && is_within(header));
        let pre_header = header.and_then(|header| {
            let (&before, latches) = cfg.blocks[header].predecessors.split_first()?;
            let is_outside =
                schedule.block_of(place.base).is_none_or(|home| !cfg.loops.contains(header, home));
            let is_worth_it = cfg.blocks[block].frequency > 1.5 * cfg.blocks[before].frequency;
            (is_outside && is_worth_it && before < header && latches.iter().all(|&latch| latch >= header))
                .then_some(before)
        });
        if let Some(made) = pre_header.map(|before| self.hoisted.entry(before).or_default()) {
            let is_it = |it: &&(VReg, NodeId, i64)| (it.1, it.2) == (place.base, place.offset);
            if !made.iter().any(|it| is_it(&it)) && made.len() < MAX_HOISTED_PER_LOOP {
                made.push((function.value(Content::Long), place.base, place.offset));
            }
            if let Some(&(pointer, ..)) = made.iter().find(is_it) {
                return self
                    .pointers
                    .extend(group.iter().map(|&(node, _)| (node, Pointer::Hoisted(pointer))));
            }
        }
        if group.len() > 1 || place.cell == Cell::Vector {
            let pointer = function.value(Content::Long);
            self.pointers.extend(
                group.iter().map(|&(node, _)| (node, Pointer::Shared { pointer, is_first: node == first })),
            );
        }
    }

    /// A load moves up to its neighbour, and a store down.
    fn pair_up(
        &mut self,
        graph: &Graph,
        schedule: &Schedule,
        block: BlockId,
        ranks: &mut Table<NodeId, u32>,
    ) {
        let mut loads: SmallVec<[(NodeId, Place); 8]> = SmallVec::new();
        let mut store: Option<(NodeId, Place)> = None;
        for (rank, &node) in (1..).zip(schedule.nodes(block)) {
            ranks[node] = rank;
            let op = graph.op(node);
            let place = matches!(op, Op::Load(_) | Op::Store(_) | Op::VectorLoad(_) | Op::VectorStore(_))
                .then(|| place_of(graph, node))
                .flatten();
            match (op, place) {
                (Op::Load(slice) | Op::VectorLoad(slice), Some(place)) => {
                    let is_ready = |first: NodeId| {
                        let is_before = |&input: &NodeId| {
                            schedule.block_of(input) != Some(block) || ranks[input] < ranks[first]
                        };
                        // Its control, memory and base. A vector load is fixed, and no store has come since.
                        matches!(op, Op::VectorLoad(_)) || graph.inputs(node)[..3].iter().all(is_before)
                    };
                    match loads.iter().position(|&other| {
                        self.are_neighbours(graph, other, (node, place)) && is_ready(other.0)
                    }) {
                        Some(at) => self.partners.extend([(loads.remove(at).0, Some(node)), (node, None)]),
                        None => loads.push((node, place)),
                    }
                    if loads.len() > loads.inline_size() {
                        loads.remove(0);
                    }
                    store = store.filter(|earlier| graph.op(earlier.0).writes() != Some(slice));
                }
                (Op::Store(slice) | Op::VectorStore(slice), Some(place)) => {
                    loads.retain(|load| graph.op(load.0) != Op::VectorLoad(slice));
                    let is_plain = graph.slices[slice].declared.kind != Kind::Reference;
                    match store
                        .take()
                        .filter(|&earlier| is_plain && self.are_neighbours(graph, earlier, (node, place)))
                    {
                        Some((earlier, _)) => {
                            // No load of what it writes may move above the place where it now happens.
                            ranks[earlier] = rank;
                            self.partners.extend([(node, Some(earlier)), (earlier, None)]);
                        }
                        None => store = is_plain.then_some((node, place)),
                    }
                }
                _ if op.is_control() && op != Op::Anchor => store = None,
                _ => {}
            }
            if may_move_objects(op) {
                loads.clear();
            }
        }
    }

    fn are_neighbours(
        &self,
        graph: &Graph,
        (a, first): (NodeId, Place),
        (b, second): (NodeId, Place),
    ) -> bool {
        let (size, low) = (1 << first.cell.scale(), first.offset.min(second.offset));
        let have_one_base = match (self.pointers.get(&a), self.pointers.get(&b)) {
            (Some(Pointer::Shared { pointer: a, .. }), Some(&Pointer::Shared { pointer: b, .. })) => *a == b,
            _ => first.index.is_none() && second.index.is_none() && first.base == second.base,
        };
        let is_float = |node| match graph.op(node) {
            Op::Load(slice) | Op::Store(slice) => {
                matches!(graph.slices[slice].declared.kind, Kind::Float | Kind::Double)
            }
            _ => true,
        };
        let fits =
            first.cell == second.cell && size >= 4 && low % size == 0 && (-64..64).contains(&(low / size));
        have_one_base
            && fits
            && first.offset.abs_diff(second.offset) == size as u64
            && is_float(a) == is_float(b)
    }
}

fn may_move_objects(op: Op) -> bool {
    op.is_control() && op.shape().state && !matches!(op, Op::Guard { .. } | Op::Trap(_))
}

/// The accesses with one base and one variable index, each dominated by the first with no safepoint in between.
fn group_elements(
    graph: &Graph,
    schedule: &Schedule,
    is_quiet: &Table<BlockId, bool>,
) -> Vec<SmallVec<[(NodeId, Place); 2]>> {
    let cfg = &schedule.cfg;
    let mut groups: Vec<SmallVec<[(NodeId, Place); 2]>> = Vec::new();
    let mut latest: FxHashMap<(NodeId, NodeId, u32), (usize, usize, BlockId)> = FxHashMap::default();
    // A stretch is named for the node that starts it.
    let mut at_end: Table<BlockId, usize> = Table::filled(cfg.blocks.len(), 0);
    for block in cfg.blocks.ids() {
        let ways = &cfg.blocks[block].predecessors;
        let inherited = ways.first().map(|&from| at_end[from]).filter(|&first| {
            ways.iter().all(|&from| if from < block { at_end[from] == first } else { is_quiet[block] })
                && ways[0] < block
        });
        let mut stretch = inherited.unwrap_or(schedule.nodes(block)[0].index());
        for &node in schedule.nodes(block) {
            if may_move_objects(graph.op(node)) {
                stretch = node.index();
            }
            let Some((place, index)) = place_of(graph, node).and_then(|place| Some((place, place.index?)))
            else {
                continue;
            };
            let known =
                latest.entry((place.base, index, place.scale)).or_insert((usize::MAX, usize::MAX, block));
            if known.1 != stretch || !cfg.dominators.dominates(known.2, block) {
                *known = (groups.len(), stretch, block);
                groups.push(SmallVec::new());
            }
            groups[known.0].push((node, place));
        }
        at_end[block] = stretch;
    }
    groups
}
