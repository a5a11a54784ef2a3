//! What the cells of virtual objects hold at any point. Phis are made on demand.
//!
//! The search reads the objects' stores and phis, so every value must be asked for before any of those changes.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use seaway_vm::{Constant, Kind};
use smallvec::SmallVec;

use super::ObjectKind;
use super::uses::{Object, UseKind};
use crate::ir::{Bound, Graph, NodeId, ObjectCell, Op, Type};
use crate::optimize::control_order::{ControlOrder, Point};
use crate::optimize::ssa::{Reaching, Variables, needs_phi, skip_merges};
use crate::schedule::{BlockId, Cfg};

/// With more stores to a cell, the search meets one soon enough without looking ahead.
const MAX_STORES_TO_SKIP: usize = 4;

pub(super) struct Cells<'a> {
    objects: &'a [Object],
    kind: ObjectKind,
    cfg: Rc<Cfg>,
    /// The cells that are written while their object is virtual, in ascending order.
    pub written: SmallVec<[ObjectCell; 4]>,
    /// The points of the stores to each cell of each object, in order.
    stores: FxHashMap<(usize, ObjectCell), SmallVec<[Point; 2]>>,
    phis: FxHashMap<(usize, ObjectCell, BlockId), NodeId>,
}

impl<'a> Cells<'a> {
    pub(super) fn new(
        graph: &Graph,
        order: &ControlOrder,
        objects: &'a [Object],
        kind: ObjectKind,
    ) -> Cells<'a> {
        let mut cells = Cells {
            objects,
            kind,
            cfg: order.cfg.clone(),
            written: SmallVec::new(),
            stores: FxHashMap::default(),
            phis: FxHashMap::default(),
        };
        for (member, object) in objects.iter().enumerate() {
            if let Op::Build(shape) = graph.op(object.node) {
                cells.written.extend_from_slice(&graph.shapes[shape].cells);
            }
            for store in &object.uses {
                if let (UseKind::Store(cell), None) = (store.action, object.allocated_at(order, store.point))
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
    pub(super) fn all_at(&mut self, graph: &mut Graph, member: usize, point: Point) -> SmallVec<[NodeId; 8]> {
        (0..self.written.len()).map(|at| self.value(graph, (member, self.written[at], point))).collect()
    }

    fn stored(&self, graph: &mut Graph, store: NodeId, cell: ObjectCell) -> NodeId {
        let value = graph.value_of(store);
        match self.cell_type(graph, cell).bound() {
            // Users rely on the class of what they load, which the value need have only from the store on.
            Some(bound) => graph.make(Op::Cast(bound), &[store, value]),
            _ => graph.truncate(value, graph.slices[cell.slice].declared.kind),
        }
    }

    /// What a cell holds when its object is allocated.
    fn initial(&self, graph: &mut Graph, object: NodeId, cell: ObjectCell) -> NodeId {
        if let Op::Build(shape) = graph.op(object)
            && let Some(at) = graph.shapes[shape].cells.iter().position(|&it| it == cell)
        {
            return graph.values(object)[at];
        }
        graph.constant(Constant::zero(graph.slices[cell.slice].declared.kind))
    }

    fn cell_type(&self, graph: &Graph, cell: ObjectCell) -> Type {
        match graph.vm.class(self.kind.class).component {
            _ if self.kind.payload.is_some() => Type::Vector,
            Some(component) if component.kind == Kind::Reference => {
                component.class.map_or(Bound::any(graph.vm), |class| Bound::of(graph.vm, class)).into()
            }
            component => Type::declared(graph.vm, component.unwrap_or(graph.slices[cell.slice].declared)),
        }
    }
}

impl Variables for Cells<'_> {
    /// A cell of a member of the web.
    type Query = (usize, ObjectCell, Point);
    type Key = (usize, ObjectCell, BlockId);

    fn reaching(&mut self, graph: &mut Graph, (member, cell, mut point): Self::Query) -> Reaching<Self::Key> {
        let Object { node, start, .. } = self.objects[member];
        let stores = self.stores.get(&(member, cell)).map_or(&[][..], |stores| stores);
        loop {
            if let Some(store) = stores.iter().rfind(|it| it.block == point.block && it.rank < point.rank) {
                return Reaching::Definition(self.stored(graph, store.node, cell));
            }
            if point.block == start.block {
                if graph.op(node) == Op::Phi && self.written.contains(&cell) {
                    break;
                }
                return Reaching::Definition(self.initial(graph, node, cell));
            }
            if needs_phi(&self.cfg, point.block, stores.iter().map(|store| store.block)) {
                break;
            }
            let mut above = self.cfg.dominators.parent(point.block);
            if stores.len() <= MAX_STORES_TO_SKIP {
                above = skip_merges(&self.cfg, above, start.block, stores.iter().map(|store| store.block));
            }
            point = Point::end_of(&self.cfg, above);
        }
        let (key, merge) = ((member, cell, point.block), self.cfg.head(point.block));
        Reaching::Merge { key, merge, op: Op::Phi, ty: self.cell_type(graph, cell) }
    }

    fn in_predecessor(
        &self,
        graph: &Graph,
        (mut member, cell, block): Self::Key,
        predecessor: usize,
    ) -> Self::Query {
        // A member that is a phi begins with the cells of whichever member comes in.
        if block == self.objects[member].start.block {
            let arriving = graph.uncast(graph.phi_input(self.objects[member].node, predecessor));
            member = self.objects.iter().position(|it| it.node == arriving).expect("the web is closed");
        }
        (member, cell, Point::end_of(&self.cfg, self.cfg.blocks[block].predecessors[predecessor]))
    }

    fn phis(&mut self) -> &mut FxHashMap<Self::Key, NodeId> {
        &mut self.phis
    }
}
