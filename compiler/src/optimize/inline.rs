//! Inlines the calls that the parser left, most gainful first, and lets each result fold before the next.
//!
//! What one call returns often decides where the next goes. So a round chooses its calls by gain and then takes them
//! in the order of the control flow, and the calls that it brings to light wait for the next round.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::gvn::Gvn;
use crate::inlining::{Route, Site};
use crate::ir::{CallSite, Cause, Dispatch, Graph, NodeId, Op, Role, Subject};
use crate::parse::{self, Continuation};

const MAX_ROUNDS: usize = 16;
/// A round takes calls until their sizes add up to this, so that a hot call deep down can beat a lukewarm one.
const BYTES_PER_ROUND: u32 = 900;
/// Added to a target's size, so that the tiniest do not outrank all others.
const BYTES_FOR_ANY_CALL: u32 = 20;
/// A guess at a test of the receiver and what it leads to.
const BYTES_FOR_EACH_RECEIVER: u32 = 30;

/// The calls that were found wanting, each with its arguments then and any reason. One is weighed again when those
/// change, and when no other is left.
type Refused = FxHashMap<NodeId, (SmallVec<[NodeId; 6]>, Option<Cause>)>;

pub(super) fn run(graph: &mut Graph) {
    inline_calls(graph);
    expand_allocations(graph);
}

/// The calls that have waited for their classes get an intrinsic now, whether they know them or not.
fn expand_allocations(graph: &mut Graph) {
    let target = |graph: &Graph, node| {
        let (Op::Call(id) | Op::Invoke(id)) = graph.op(node) else { return None };
        let CallSite { callee, dispatch, .. } = graph.calls[id];
        (dispatch == Dispatch::Special && parse::waits_for_class(graph.vm, callee)).then_some(callee)
    };
    let calls: Vec<NodeId> = graph.nodes().filter(|&node| target(graph, node).is_some()).collect();
    if calls.is_empty() {
        return;
    }
    let mut gvn = Gvn::new(graph);
    for call in calls {
        if let Some(callee) = target(gvn.graph, call) {
            let site = Site { is_last_look: true, ..Site::of_call(gvn.graph, call, 1.0) };
            replace(&mut gvn, call, &site, Route::to(callee));
        }
    }
    gvn.finish();
}

fn inline_calls(graph: &mut Graph) {
    let mut refused = Refused::default();
    for _ in 0..MAX_ROUNDS {
        let is_thorough = refused.is_empty();
        let mut chosen = choose(graph, &mut refused);
        if chosen.is_empty() && !is_thorough {
            refused.clear();
            chosen = choose(graph, &mut refused);
        }
        if chosen.is_empty() {
            return explain(graph, &refused);
        }
        let mut gvn = Gvn::new(graph);
        for (call, frequency) in chosen {
            if !gvn.graph.op(call).is_call() {
                continue;
            }
            let site = Site::of_call(gvn.graph, call, frequency);
            if let Ok(route) = improvement(gvn.graph, call, &site) {
                replace(&mut gvn, call, &site, route);
            }
        }
        gvn.finish();
    }
}

fn explain(graph: &mut Graph, refused: &Refused) {
    // The call that an intrinsic keeps for its unusual cases is not what became of the site.
    let expanded = graph.remarks.iter().filter(|remark| remark.cause == Cause::Intrinsic);
    let expanded: FxHashSet<_> = expanded.map(|remark| (remark.position, remark.subject)).collect();
    for &call in &graph.cfg().chain {
        if let (Op::Call(id) | Op::Invoke(id), Some(&(_, Some(reason)))) =
            (graph.op(call), refused.get(&call))
            && !expanded.contains(&(graph.position_of(call), Subject::Call(graph.calls[id].callee)))
        {
            graph.remark_on(call, Subject::Call(graph.calls[id].callee), reason);
        }
    }
}

struct Candidate {
    /// What inlining it gains for each byte.
    worth: f32,
    size: u32,
    /// Where the call is in the chain of control nodes.
    step: usize,
    frequency: f32,
}

/// This round's calls with their frequencies, in reverse post-order.
fn choose(graph: &mut Graph, refused: &mut Refused) -> Vec<(NodeId, f32)> {
    if !graph.nodes().any(|node| graph.op(node).is_call()) {
        return Vec::new();
    }
    graph.parsed.census = (graph.nodes().count(), graph.capacity());
    let cfg = graph.cfg();
    let mut candidates = Vec::new();
    for (step, &call) in cfg.chain.iter().enumerate() {
        if !graph.op(call).is_call() || refused.get(&call).is_some_and(|it| it.0[..] == *graph.values(call)) {
            continue;
        }
        let site = Site::of_call(graph, call, cfg.blocks[cfg.block_of(call)].frequency);
        match improvement(graph, call, &site) {
            Ok(route) => {
                let size = size_of(graph, &route);
                let worth = graph.gain(&site) / (size + BYTES_FOR_ANY_CALL) as f32;
                candidates.push(Candidate { worth, size, step, frequency: site.frequency });
            }
            Err(reason) => _ = refused.insert(call, (site.arguments, reason)),
        }
    }
    candidates.sort_by(|a, b| b.worth.total_cmp(&a.worth));
    let mut total = 0;
    candidates.retain(|&Candidate { size, .. }| {
        total += size;
        total - size < BYTES_PER_ROUND
    });
    candidates.sort_unstable_by_key(|candidate| candidate.step);
    candidates.into_iter().map(|it| (cfg.chain[it.step], it.frequency)).collect()
}

fn size_of(graph: &Graph, route: &Route) -> u32 {
    match route {
        Route::Known(target) => {
            let method = target.value.method;
            graph.parsed.sizes.get(&method).copied().unwrap_or(graph.vm.method(method).code_size)
        }
        Route::Tested { receivers, .. } => BYTES_FOR_EACH_RECEIVER * receivers.len() as u32,
    }
}

/// A better way to make a call, or else perhaps why its known target is not inlined.
fn improvement<'vm>(graph: &mut Graph<'vm>, call: NodeId, site: &Site<'vm>) -> Result<Route, Option<Cause>> {
    let (Op::Call(id) | Op::Invoke(id)) = graph.op(call) else { return Err(None) };
    let current = graph.calls[id];
    let is_direct = matches!(current.dispatch, Dispatch::Static | Dispatch::Special);
    let route = if is_direct && current.callee != site.callee.method {
        Route::to(current.callee)
    } else {
        graph.route(site)
    };
    let target = match &route {
        Route::Tested { .. } if is_direct => return improvement_of(graph, site, Route::to(current.callee)),
        Route::Tested { receivers, .. } if receivers.is_empty() || current.is_fallback => return Err(None),
        Route::Known(target) if is_direct => target.value,
        _ => return Ok(route),
    };
    let is_known = |&node: &NodeId| {
        let ty = graph.ty(node);
        ty.constant().is_some() || (site.arguments.len() == 1 && ty.bound().is_some_and(|bound| bound.exact))
    };
    if parse::waits_for_class(graph.vm, target.method)
        && !current.is_fallback
        && site.arguments.last().is_some_and(is_known)
    {
        return Ok(route);
    }
    improvement_of(graph, site, route)
}

fn improvement_of<'vm>(
    graph: &mut Graph<'vm>,
    site: &Site<'vm>,
    route: Route,
) -> Result<Route, Option<Cause>> {
    let Route::Known(target) = &route else { return Err(None) };
    let method = graph.vm.method(target.value.method);
    if method.is_static && !graph.is_ready(site.position, method.holder) {
        return Err(None);
    }
    graph.inlinable(site, target.value.method).map(|_| route).map_err(Some)
}

fn replace<'vm>(gvn: &mut Gvn<'_, 'vm>, call: NodeId, site: &Site<'vm>, route: Route) {
    let first_new = gvn.graph.capacity();
    let exit = |op| gvn.graph.successors(call).find(|&next| gvn.graph.op(next) == op);
    let exits = if let Op::Call(_) = gvn.graph.op(call) {
        [Some(call), None]
    } else {
        [Op::Returned, Op::Thrown].map(exit)
    };
    let continuations = parse::revisit(gvn.graph, call, site, route);
    gvn.adopt(first_new);
    let mut has_dead_end = false;
    for (exit, continuation) in exits.into_iter().zip(continuations) {
        let Some(exit) = exit else { continue };
        has_dead_end |= continuation.is_none();
        if let Some(Continuation { control, memory, value }) = continuation {
            // The value comes first: if it needs a cast, that depends on the exit, and must move with it.
            if let Some(value) = value {
                gvn.replace_value(exit, value);
            }
            gvn.redirect(Role::Control, exit, control);
            gvn.redirect(Role::Memory, exit, memory);
        }
    }
    exits.into_iter().flatten().chain([call]).for_each(|node| gvn.remove(node));
    if has_dead_end {
        gvn.graph.sweep().into_iter().for_each(|changed| gvn.push(changed));
    }
    gvn.settle_values();
}
