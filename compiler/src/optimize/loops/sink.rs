//! Moves a store to one place out of the bottom of a loop in which nothing could see it.
//!
//! The loop must have no way to deoptimise, and no load of the slice. The store is made after it only if the loop
//! made a trip, since another thread could notice a write that the program never made.

use seaway_vm::bytecode::Relation;
use seaway_vm::{Constant, Kind};

use super::Loop;
use super::counted::Counted;
use crate::id::Id;
use crate::ir::{Cause, Graph, NodeId, Op, OperandName, Place, Role, Slice, Subject, Type};
use crate::optimize::control_order::ControlOrder;
use crate::optimize::gvn::Gvn;
use crate::schedule::{Placement, Schedule};

const MIN_TRIPS: f32 = 3.0;

pub(in crate::optimize) fn run(graph: &mut Graph) {
    if graph.counted_loops.is_empty() {
        return;
    }
    let mut order = ControlOrder::new(graph.cfg());
    let mut plans = Vec::new();
    for (found, counted) in super::counted_loops(graph, &mut order) {
        let stores = sinkable_stores(graph, &mut order, &found, &counted);
        plans.extend((!stores.is_empty()).then_some((found, counted, stores)));
    }
    if plans.is_empty() {
        return;
    }
    graph.sweep();
    let (schedule, first_new) = (Schedule::new(graph, Placement::Latest), graph.capacity());
    let mut gvn = Gvn::new(graph);
    for (found, counted, mut stores) in plans {
        let graph = &*gvn.graph;
        let is_inside = |node: NodeId| {
            let block = (node.index() < first_new).then(|| schedule.block_of(node)).flatten();
            block.is_some_and(|block| schedule.cfg.loops.contains(found.header, block))
        };
        stores.retain(|&store| {
            graph.users(graph.memory(store)).all(|user| user == store || !is_inside(user))
                && graph.users(store).all(|user| !matches!(graph.op(user), Op::Load(_)))
        });
        let is_memory =
            |&node: &NodeId| matches!(graph.op(node), Op::MergeMem(_)) || graph.op(node).writes().is_some();
        if !stores.is_empty() && !schedule.nodes(found.header).iter().any(is_memory) {
            sink(&mut gvn, &found, &counted, &stores, is_inside);
        }
    }
    gvn.adopt(first_new);
    gvn.finish();
}

fn sinkable_stores(graph: &Graph, order: &mut ControlOrder, found: &Loop, counted: &Counted) -> Vec<NodeId> {
    let cfg = &order.cfg;
    let hides_memory = |node: NodeId| match graph.op(node) {
        Op::If(_) => node == counted.test || found.exit(graph, cfg, node).is_none(),
        op => op.shape().place != Place::BlockEnd && !op.effects().observes_memory(),
    };
    if cfg.block_of(counted.test) != found.header
        || found.trips(cfg) < MIN_TRIPS
        || !found.control_nodes(cfg).all(hides_memory)
    {
        return Vec::new();
    }
    let is_only_write = |&node: &NodeId| {
        let Op::Store(slice) = graph.op(node) else { return false };
        let phi = graph.memory(node);
        graph.slices[slice].declared.kind != Kind::Reference
            && graph.op(phi) == Op::MemoryPhi(slice)
            && graph.control(phi) == found.merge
            && graph.back_value(phi) == node
    };
    let mut stores: Vec<NodeId> = found.control_nodes(cfg).filter(is_only_write).collect();
    stores.retain(|&store| {
        let mut address = graph.operands(store).filter(|(formal, _)| formal.name != OperandName::Value);
        address.all(|(_, operand)| found.is_invariant(graph, order, operand))
    });
    stores
}

fn sink(
    gvn: &mut Gvn,
    found: &Loop,
    counted: &Counted,
    stores: &[NodeId],
    is_inside: impl Fn(NodeId) -> bool,
) {
    let graph = &mut *gvn.graph;
    graph.position = graph.position_of(found.merge);
    let all = graph.phis(found.merge).find(|&phi| graph.op(phi) == Op::MemoryPhi(Slice::ALL));
    let outside =
        |graph: &Graph, phi| graph.uses(phi).filter(|&(user, _)| !is_inside(user)).collect::<Vec<_>>();
    let exit = graph.successors(counted.test).find(|&it| it != counted.stay).expect("an exit");
    let merge = graph.add(Op::Region, &[], Type::Void);
    graph.interpose(Role::Control, exit, merge);
    let has_run = graph.relation(Relation::Ne, counted.counter, counted.first);
    let [mut control, skipped] = graph.fork(exit, has_run, 0.95);
    let (mut written, mut edits) = (Vec::new(), Vec::new());
    for &store in stores {
        let (Op::Store(slice), before) = (graph.op(store), graph.memory(store)) else { continue };
        graph.remark_on(store, Subject::Store, Cause::LastStoreSeen);
        graph.position = graph.position_of(store);
        let (mut inputs, uses) = (graph.inputs(store).to_vec(), outside(graph, before));
        let value = inputs.pop().expect("a store has a value");
        inputs.push(last_value(graph, found, value));
        inputs[0] = control;
        control = graph.add(Op::Store(slice), &inputs, Type::Void);
        let after = graph.add(Op::MemoryPhi(slice), &[merge, control, before], Type::Void);
        edits.extend(uses.into_iter().map(|it| (it, after)));
        written.push((slice, after));
    }
    graph.set_inputs(merge, &[control, skipped]);
    if let Some(all) = all {
        written.sort_unstable();
        let (uses, after) = (outside(graph, all), graph.merge_memory(all, &written));
        edits.extend(uses.into_iter().map(|it| (it, after)));
    }
    for ((user, position), memory) in edits {
        gvn.graph.set_input(user, position, memory);
    }
    stores.iter().for_each(|&store| gvn.bypass(store));
}

/// What a value was on the trip before, as a phi of the header.
fn last_value(graph: &mut Graph, found: &Loop, value: NodeId) -> NodeId {
    let carried =
        graph.phis(found.merge).find(|&phi| graph.op(phi) == Op::Phi && graph.back_value(phi) == value);
    carried.unwrap_or_else(|| {
        let kind = graph.ty(value).kind();
        let unused = graph.constant(Constant::zero(kind));
        graph.add(Op::Phi, &[found.merge, unused, value], Type::of_kind(graph.vm, kind))
    })
}
