//! What is done with one object, and where it is live.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::ObjectKind;
use crate::ir::{Constancy, Graph, NodeId, ObjectCell, Op, OperandName, Place, Role};
use crate::optimize::control_order::{ControlOrder, Point};
use crate::schedule::BlockId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum UseKind {
    Load(ObjectCell),
    Store(ObjectCell),
    /// A lock or an unlock.
    Lock,
    /// A barrier or an assertion, which goes if the object does not exist.
    Dispensable,
    KeepAlive,
    /// A comparison with another object.
    Compare,
    /// The user's state mentions it.
    State,
    /// The user is an allocation whose failure may be caught, so its state cannot have a virtual object.
    MustExist,
    /// It becomes a phi of its web.
    Merge,
    Escape,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Use {
    pub user: NodeId,
    /// Which of its inputs, unless this is a state.
    pub position: usize,
    pub action: UseKind,
    pub point: Point,
}

pub(super) struct Object {
    /// An allocation or a phi.
    pub node: NodeId,
    pub start: Point,
    /// In the order of their points.
    pub uses: Vec<Use>,
    /// The states that name it.
    pub mentions: Vec<(NodeId, usize)>,
    /// The blocks that it is live into.
    pub live_in: FxHashSet<BlockId>,
    /// The nodes just before which it is to be allocated.
    pub points: SmallVec<[Point; 2]>,
    /// Its allocation stays as it is. Only the loads before `points` go.
    pub stays: bool,
}

/// A node, and its casts.
pub(super) fn aliases(graph: &Graph, node: NodeId) -> SmallVec<[NodeId; 4]> {
    let mut aliases: SmallVec<[NodeId; 4]> = smallvec::smallvec![node];
    let mut next = 0;
    while let Some(&alias) = aliases.get(next) {
        aliases.extend(
            graph
                .users(alias)
                .filter(|&user| matches!(graph.op(user), Op::Cast(_)) && graph.object_of(user) == alias),
        );
        next += 1;
    }
    aliases
}

impl Object {
    /// `None` if it cannot be a member of this web.
    pub(super) fn new(
        graph: &Graph,
        order: &mut ControlOrder,
        node: NodeId,
        web: &[NodeId],
        kind: ObjectKind,
    ) -> Option<Object> {
        let mut object = Object {
            node,
            start: order.earliest(graph, node),
            uses: Vec::new(),
            mentions: Vec::new(),
            live_in: FxHashSet::default(),
            points: SmallVec::new(),
            stays: false,
        };
        for (user, position) in aliases(graph, node).into_iter().flat_map(|alias| graph.uses(alias)) {
            match graph.op(user) {
                _ if graph.role(user, position) != Role::Value => {}
                Op::Cast(_) => {}
                op if op.is_state() => object.mentions.push((user, position)),
                op => {
                    let point = match op.shape().place {
                        Place::Floating => order.earliest(graph, user),
                        Place::Phi => {
                            let merge = order.cfg.block_of(graph.control(user));
                            order.end_of(order.cfg.blocks[merge].predecessors[position - 1])
                        }
                        _ => order.at_or_before(graph, user),
                    };
                    object.uses.push(Use {
                        user,
                        position,
                        action: classify(graph, user, position, web, kind),
                        point,
                    });
                }
            }
        }
        object.find_states(graph, order, if kind.payload.is_some() { web } else { &[] });
        object.uses.sort_by_key(|it| it.point);
        object.find_live_blocks(order);
        (web.len() == 1 || object.can_merge(graph, order, kind)).then_some(object)
    }

    pub(super) fn uses_that(&self, action: UseKind) -> impl Iterator<Item = &Use> {
        self.uses.iter().filter(move |it| it.action == action)
    }

    /// Which of its points has allocated it, by the time of another.
    pub(super) fn allocated_at(&self, order: &ControlOrder, point: Point) -> Option<usize> {
        self.points.iter().position(|&allocation| order.dominates(allocation, point))
    }

    /// Whether each final field among some cells is written before the object is allocated, and never after.
    pub(super) fn is_constructed(&self, graph: &Graph, order: &ControlOrder, cells: &[ObjectCell]) -> bool {
        let began_so = matches!(graph.op(self.node), Op::Build(shape) if graph.shapes[shape].is_constructed);
        let is_settled = |&cell: &ObjectCell| {
            let stores = || self.uses_that(UseKind::Store(cell)).map(|it| it.point);
            let is_written_by = |&point: &Point| began_so || stores().any(|it| order.dominates(it, point));
            self.points.iter().all(is_written_by) && stores().all(|it| self.allocated_at(order, it).is_none())
        };
        cells
            .iter()
            .filter(|it| matches!(graph.slices[it.slice].constancy, Constancy::Final { .. }))
            .all(is_settled)
    }

    /// Whether allocating it would need another member of its web to have been dealt with first.
    pub(super) fn is_entangled(&self, graph: &Graph, web: &[Object]) -> bool {
        web.iter().filter(|other| other.node != self.node).any(|other| {
            let holder = |user| graph.access(user).map_or(user, |access| graph.uncast(access.base));
            self.uses_that(UseKind::Escape).any(|it| holder(it.user) == other.node)
                || self.points.iter().any(|point| other.uses.iter().any(|it| it.user == point.node))
        })
    }

    /// The allocations that `go_too` will not be there to fail.
    fn find_states(&mut self, graph: &Graph, order: &ControlOrder, go_too: &[NodeId]) {
        let mut seen: FxHashSet<NodeId> = FxHashSet::default();
        let mut pending: Vec<NodeId> = self.mentions.iter().map(|mention| mention.0).collect();
        while let Some(node) = pending.pop() {
            if !seen.insert(node) {
                continue;
            }
            if graph.op(node).is_state() {
                pending.extend(graph.users(node));
            } else {
                let state = Use { user: node, position: 0, action: UseKind::State, point: order.at(node) };
                self.uses.push(state);
                if graph.op(node).is_allocation()
                    && !go_too.contains(&node)
                    && graph.handles_out_of_memory(node, node)
                {
                    self.uses.push(Use { action: UseKind::MustExist, ..state });
                }
            }
        }
    }

    fn find_live_blocks(&mut self, order: &ControlOrder) {
        let mut pending: Vec<BlockId> = self.uses.iter().map(|it| it.point.block).collect();
        while let Some(block) = pending.pop() {
            if block != self.start.block && self.live_in.insert(block) {
                pending.extend(&order.cfg.blocks[block].predecessors);
            }
        }
    }

    /// Whether each phi that it goes into takes its place there.
    fn can_merge(&self, graph: &Graph, order: &ControlOrder, kind: ObjectKind) -> bool {
        let is_handed_over = |merge: &Use| {
            let is_alone =
                self.uses_that(UseKind::Merge).filter(|other| other.point == merge.point).count() == 1;
            is_alone && !self.live_in.contains(&order.cfg.block_of(graph.control(merge.user)))
        };
        // Which member a comparison or a lock means would depend on the path.
        self.uses.iter().all(|it| !matches!(it.action, UseKind::Compare | UseKind::Lock))
            && (kind.payload.is_some() || self.uses_that(UseKind::Merge).all(is_handed_over))
    }
}

fn classify(graph: &Graph, user: NodeId, position: usize, web: &[NodeId], kind: ObjectKind) -> UseKind {
    match graph.op(user) {
        Op::Unbox(shape) if graph.shapes[shape].class == kind.class && kind.payload.is_some() => {
            UseKind::Load(graph.shapes[shape].cells[0])
        }
        Op::Load(_) | Op::VolatileLoad(_) | Op::Store(_) | Op::VolatileStore(_) if kind.payload.is_some() => {
            UseKind::Escape
        }
        Op::Load(_) | Op::VolatileLoad(_) => {
            cell_of(graph, user, kind).map_or(UseKind::Escape, UseKind::Load)
        }
        Op::Store(_) | Op::VolatileStore(_)
            if graph.operand_name(user, position) == Some(OperandName::Object)
                && kind.box_cache.is_none() =>
        {
            cell_of(graph, user, kind).map_or(UseKind::Escape, UseKind::Store)
        }
        Op::Lock(_) | Op::Unlock(_) if kind.box_cache.is_none() => UseKind::Lock,
        Op::PublishBarrier | Op::Assert(_) => UseKind::Dispensable,
        Op::KeepAlive => UseKind::KeepAlive,
        Op::Compare(_) if kind.box_cache.is_none() => UseKind::Compare,
        Op::Phi if web.contains(&user) => UseKind::Merge,
        _ => UseKind::Escape,
    }
}

/// In code that a failed cast has made dead, an access may not suit the object at all.
fn cell_of(graph: &Graph, access: NodeId, kind: ObjectKind) -> Option<ObjectCell> {
    let access = graph.access(access).filter(|access| graph.class_has_slice(kind.class, access.slice))?;
    let index = match access.index {
        Some(index) => {
            u32::try_from(graph.integer(index)?).ok().filter(|&index| Some(index) < kind.array_length)?
        }
        None => 0,
    };
    Some(ObjectCell { slice: access.slice, index })
}
