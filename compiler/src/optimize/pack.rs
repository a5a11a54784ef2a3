//! Vectorises straight-line code: like statements that store to neighbouring elements become one.
//!
//! The stores must follow one another with nothing between, so no state sees some of them done. The new statement stands
//! at the last, and loads before it stores. That is right if each element that a statement loads holds, just before
//! the first store, what that load saw.

use smallvec::SmallVec;

use super::gvn::Gvn;
use crate::fold::Source;
use crate::ir::{
    Binary, Cause, Graph, Lane, NodeId, Op, Role, Slice, Subject, Type, Unary, VectorOp, VectorShape,
};

const MAX_DEPTH: u32 = 6;

/// A node of each statement, in the order of their elements.
type Lanes = SmallVec<[NodeId; 4]>;

/// What the statements compute.
enum Tree {
    Same(NodeId),
    /// The array and the index of the first.
    Loads([NodeId; 2]),
    Operation(VectorOp, Vec<Tree>),
}

struct Group {
    slice: Slice,
    shape: VectorShape,
    /// In the order in which they run.
    stores: Lanes,
    /// The array and the index of the lowest.
    place: [NodeId; 2],
}

pub(super) fn run(graph: &mut Graph) {
    let is_store = |node| matches!(graph.op(node), Op::Store(slice) if graph.slices[slice].is_elements());
    if !graph.nodes().any(|node| is_store(node) && is_store(graph.memory(node))) {
        return;
    }
    let chain: Vec<NodeId> =
        graph.cfg().chain.iter().copied().filter(|&it| graph.op(it) != Op::Anchor).collect();
    let (mut groups, mut rest) = (Vec::new(), &chain[..]);
    while !rest.is_empty() {
        let group = Group::at_start_of(graph, rest);
        rest = &rest[group.as_ref().map_or(1, |(group, _)| group.stores.len())..];
        groups.extend(group);
    }
    let (first_new, mut gvn) = (graph.capacity(), Gvn::new(graph));
    groups.iter().for_each(|(group, value)| group.pack(&mut gvn, value));
    gvn.adopt(first_new);
    gvn.finish();
}

fn are_neighbours(graph: &Graph, accesses: &[NodeId]) -> bool {
    let (row, first) = graph.row_and_distance(accesses[0]);
    (first..).zip(accesses).all(|(constant, &access)| graph.row_and_distance(access) == (row, constant))
}

fn operands_of(graph: &Graph, access: NodeId) -> [NodeId; 2] {
    [graph.object_of(access), graph.index_of(access)]
}

impl Group {
    fn at_start_of(graph: &Graph, chain: &[NodeId]) -> Option<(Group, Tree)> {
        let Op::Store(slice) = graph.op(chain[0]) else { return None };
        let kind = graph.slices[slice].declared.kind;
        (graph.slices[slice].is_elements() && kind != seaway_vm::Kind::Reference).then_some(())?;
        let shape = VectorShape { lane: Lane::of(kind), bytes: VectorShape::NEON };
        let stores: Lanes = chain.get(..shape.count() as usize)?.into();
        let leads_only_to = |store, next| {
            graph.op(next) == Op::Store(slice)
                && graph.memory(next) == store
                && graph
                    .uses(store)
                    .all(|(user, position)| user == next || graph.role(user, position) != Role::Memory)
        };
        stores.windows(2).all(|pair| leads_only_to(pair[0], pair[1])).then_some(())?;
        let cfg = graph.cfg();
        let mut sorted = stores.clone();
        sorted.sort_by_key(|&store| graph.row_and_distance(store).1);
        (are_neighbours(graph, &sorted)
            && stores.iter().all(|&it| cfg.block_of(it) == cfg.block_of(chain[0])))
        .then_some(())?;

        let group = Group { slice, shape, stores, place: operands_of(graph, sorted[0]) };
        let value =
            group.tree(graph, sorted.iter().map(|&store| graph.value_of(store)).collect(), MAX_DEPTH)?;
        (group.saving(&value) > 0).then_some((group, value))
    }

    fn tree(&self, graph: &Graph, mut lanes: Lanes, depth: u32) -> Option<Tree> {
        let bits = self.shape.lane.bits();
        if bits < 32 {
            lanes.iter_mut().for_each(|value| *value = graph.with_same_low_bits(*value, bits));
        }
        let op = graph.op(lanes[0]);
        if lanes.iter().all(|&value| value == lanes[0]) {
            return Some(Tree::Same(lanes[0]));
        }
        // A value that is needed elsewhere too would be computed twice.
        lanes.iter().all(|&value| graph.op(value) == op && graph.has_one_use(value)).then_some(())?;
        let vector_op = match op {
            Op::Load(slice) if slice == self.slice => {
                let is_safe =
                    are_neighbours(graph, &lanes) && lanes.iter().all(|&load| self.sees_start(graph, load));
                return is_safe.then(|| Tree::Loads(operands_of(graph, lanes[0])));
            }
            // The low bits of these depend on no higher ones.
            Op::Binary(
                op @ (Binary::Add | Binary::Sub | Binary::Mul | Binary::And | Binary::Or | Binary::Xor),
            ) => VectorOp::Binary(op),
            Op::Unary(Unary::Neg) => VectorOp::Unary(Unary::Neg),
            _ if bits < 32 => return None,
            Op::Binary(op @ (Binary::Div | Binary::Min | Binary::Max)) => VectorOp::Binary(op),
            Op::Unary(op @ (Unary::Abs | Unary::Sqrt)) => VectorOp::Unary(op),
            _ => return None,
        };
        (depth > 0 && graph.has_vector_op(vector_op, self.shape)).then_some(())?;
        let mut operands: Vec<Lanes> = vec![Lanes::new(); graph.values(lanes[0]).len()];
        for &value in &lanes {
            let mut own: SmallVec<[NodeId; 2]> = graph.values(value).into();
            // Folding orders such operands by their age.
            if matches!(op, Op::Binary(op) if op.is_commutative())
                && operands[0].first().is_some_and(|&model| !are_alike(graph, model, own[0]))
            {
                own.reverse();
            }
            operands.iter_mut().zip(own).for_each(|(lanes, operand)| lanes.push(operand));
        }
        let operands = operands.into_iter().map(|lanes| self.tree(graph, lanes, depth - 1));
        Some(Tree::Operation(vector_op, operands.collect::<Option<_>>()?))
    }

    /// Whether a load gives what its element holds just before the first store.
    fn sees_start(&self, graph: &Graph, load: NodeId) -> bool {
        let [array, index] = operands_of(graph, load);
        let source = |memory| graph.trace_load(self.slice, memory, array, Some(index));
        matches!((source(graph.memory(load)), source(graph.memory(self.stores[0]))), (Source::Memory(a), Source::Memory(b)) if a == b)
    }

    /// In instructions, given that scalars are loaded and stored in pairs.
    fn saving(&self, tree: &Tree) -> i64 {
        let count = i64::from(self.shape.count());
        match tree {
            Tree::Same(_) => -1,
            Tree::Loads(_) => count / 2 - 1,
            Tree::Operation(_, operands) => {
                count - 1 + operands.iter().map(|it| self.saving(it)).sum::<i64>()
            }
        }
    }

    fn pack(&self, gvn: &mut Gvn, value: &Tree) {
        let (graph, last) = (&mut *gvn.graph, self.stores[self.stores.len() - 1]);
        graph.position = graph.position_of(self.stores[0]);
        graph.remark(Subject::Store, Cause::LikeStatements);
        let vector = self.write(graph, value, last);
        let inputs = [graph.control(last), graph.memory(last), self.place[0], self.place[1], vector];
        gvn.push_inputs(last);
        gvn.graph.rewrite_op(last, Op::VectorStore(self.slice, self.shape.bytes));
        gvn.graph.set_inputs(last, &inputs);
        self.stores.iter().filter(|&&store| store != last).for_each(|&store| gvn.bypass(store));
    }

    fn write(&self, graph: &mut Graph, tree: &Tree, last: NodeId) -> NodeId {
        match tree {
            &Tree::Same(scalar) => graph.vector(VectorOp::Splat, self.shape, &[graph.control(last), scalar]),
            Tree::Loads(place) => {
                graph.insert_before(last, Op::VectorLoad(self.slice, self.shape.bytes), place, Type::Vector)
            }
            Tree::Operation(op, operands) => {
                let operands: Vec<NodeId> = operands.iter().map(|it| self.write(graph, it, last)).collect();
                graph.vector(*op, self.shape, &operands)
            }
        }
    }
}

/// Whether two operands may play one part in their statements.
fn are_alike(graph: &Graph, a: NodeId, b: NodeId) -> bool {
    match graph.op(a) {
        op if op != graph.op(b) => false,
        Op::Load(slice) if graph.slices[slice].is_elements() => {
            graph.row_and_distance(a).0 == graph.row_and_distance(b).0
        }
        Op::Binary(_) | Op::Unary(_) => true,
        _ => a == b,
    }
}
