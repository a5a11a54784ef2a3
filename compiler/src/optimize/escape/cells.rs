//! What the cells of virtual objects hold at any point. Phis are made on demand.
//!
//! The search reads the objects' stores and phis, so every value must be asked for before any of those changes.

use rustc_hash::FxHashMap;
use seaway_vm::{Constant, Kind};
use smallvec::SmallVec;

use super::Sort;
use super::uses::{Action, Object};
use crate::ir::{Bound, Graph, NodeId, ObjectCell, Op, Type};
use crate::optimize::places::{Places, Point};
use crate::schedule::BlockId;

pub(super) struct Cells<'a> {
    objects: &'a [Object],
    sort: Sort,
    /// Those that some object writes while it is virtual, in order.
    pub written: SmallVec<[ObjectCell; 4]>,
    /// By object and cell, in the order of their points.
    stores: FxHashMap<(usize, ObjectCell), SmallVec<[Point; 2]>>,
    on_entry: FxHashMap<(usize, ObjectCell, BlockId), NodeId>,
}

impl<'a> Cells<'a> {
    pub(super) fn new(graph: &Graph, places: &Places, objects: &'a [Object], sort: Sort) -> Cells<'a> {
        let mut cells = Cells {
            objects,
            sort,
            written: SmallVec::new(),
            stores: FxHashMap::default(),
            on_entry: FxHashMap::default(),
        };
        for (member, object) in objects.iter().enumerate() {
            if let Op::Build(shape) = graph.op(object.node) {
                cells.written.extend_from_slice(&graph.shapes[shape].cells);
            }
            for store in &object.uses {
                if let (Action::Store(cell), None) = (store.action, object.allocated_at(places, store.point))
                {
                    cells.written.push(cell);
                    cells.stores.entry((member, cell)).or_default().push(store.point);
                }
            }
        }
        cells.written.sort_unstable();
        cells.written.dedup();
        cells
    }

    /// The values of all written cells.
    pub(super) fn all_at(
        &mut self,
        graph: &mut Graph,
        places: &Places,
        member: usize,
        point: Point,
    ) -> SmallVec<[NodeId; 8]> {
        (0..self.written.len())
            .map(|at| self.value_at(graph, places, member, self.written[at], point))
            .collect()
    }

    pub(super) fn value_at(
        &mut self,
        graph: &mut Graph,
        places: &Places,
        member: usize,
        cell: ObjectCell,
        mut point: Point,
    ) -> NodeId {
        let (start, dominators) = (self.objects[member].start, &places.cfg.dominators);
        let stores = self.stores.get(&(member, cell)).map_or(&[][..], |stores| stores);
        loop {
            if let Some(store) =
                stores.iter().rfind(|store| store.block == point.block && store.rank < point.rank)
            {
                return self.stored(graph, store.node, cell);
            }
            if point.block == start.block {
                return self.initial(graph, places, member, cell);
            }
            // A store on the way from the dominator to a merge is itself strictly dominated by it.
            let parent = dominators.parent(point.block);
            let may_differ =
                |store: &Point| store.block != parent && dominators.dominates(parent, store.block);
            if places.cfg.blocks[point.block].predecessors.len() > 1 && stores.iter().any(may_differ) {
                return self.merged(graph, places, member, cell, point.block);
            }
            point = places.end_of(parent);
        }
    }

    fn stored(&self, graph: &mut Graph, store: NodeId, cell: ObjectCell) -> NodeId {
        let value = *graph.values(store).last().expect("a store has a value");
        match self.cell_type(graph, cell).bound() {
            // Users rely on the class of what they load, which the value need have only from the store on.
            Some(bound) => graph.make(Op::Cast(bound), &[store, value]),
            _ => graph.truncate(value, graph.slices[cell.slice].declared.kind),
        }
    }

    fn initial(&mut self, graph: &mut Graph, places: &Places, member: usize, cell: ObjectCell) -> NodeId {
        let Object { node, start, .. } = self.objects[member];
        let given = match graph.op(node) {
            Op::Phi if self.written.contains(&cell) => {
                return self.merged(graph, places, member, cell, start.block);
            }
            Op::Build(shape) => graph.shapes[shape].cells.iter().position(|&it| it == cell),
            _ => None,
        };
        given
            .map(|at| graph.values(node)[at])
            .unwrap_or_else(|| graph.constant(Constant::zero(graph.slices[cell.slice].declared.kind)))
    }

    fn merged(
        &mut self,
        graph: &mut Graph,
        places: &Places,
        member: usize,
        cell: ObjectCell,
        block: BlockId,
    ) -> NodeId {
        if let Some(&phi) = self.on_entry.get(&(member, cell, block)) {
            return phi;
        }
        let (object, merge) = (&self.objects[member], places.cfg.head(block));
        let phi = graph.add(Op::Phi, &[merge], self.cell_type(graph, cell));
        self.on_entry.insert((member, cell, block), phi);
        let mut inputs: SmallVec<[NodeId; 4]> = smallvec::smallvec![merge];
        for (way, &from) in places.cfg.blocks[block].predecessors.iter().enumerate() {
            let arriving = if block == object.start.block {
                graph.uncast(graph.values(object.node)[way])
            } else {
                object.node
            };
            let arriving = self.objects.iter().position(|it| it.node == arriving).expect("the web is closed");
            inputs.push(self.value_at(graph, places, arriving, cell, places.end_of(from)));
        }
        graph.set_inputs(phi, &inputs);
        phi
    }

    fn cell_type(&self, graph: &Graph, cell: ObjectCell) -> Type {
        match graph.vm.class(self.sort.class).component {
            Some(component) if component.kind == Kind::Reference => {
                component.class.map_or(Bound::any(graph.vm), |class| Bound::of(graph.vm, class)).into()
            }
            component => Type::declared(graph.vm, component.unwrap_or(graph.slices[cell.slice].declared)),
        }
    }
}
