//! Checks the two liberties that selection takes with an object that it has just allocated.
//!
//! - The store barrier after its first writes may come late, but before anything that could show the object to
//!   another thread, and within the block.
//! - A reference may be stored into it without the collector's barriers, but only until the next safepoint.

use seaway_compiler::ir::{Graph, NodeId, Op, Place};
use seaway_vm::Kind;
use smallvec::SmallVec;

use super::{Verdict, describe};
use crate::machine::{Instruction, NewObject, Selected};
use crate::operands::written_object;

pub(super) fn check(graph: &Graph, instructions: &[Selected]) -> Verdict {
    // The allocations since the last store barrier, and the last allocation if no safepoint has followed it.
    let (mut unfenced, mut newest) = (SmallVec::<[NodeId; 4]>::new(), None);
    for selected in instructions {
        let is_plain_store =
            matches!(selected.instruction, Instruction::Store(_) | Instruction::StorePair { .. });
        match selected.instruction {
            Instruction::Compute(_) | Instruction::Jump => {}
            Instruction::StoreBarrier => unfenced.clear(),
            // The VM makes it, and the stub that asks for it ends with a barrier.
            Instruction::Allocate(NewObject::MultiArray { .. }) => {
                (unfenced, newest) = (SmallVec::new(), None)
            }
            Instruction::Allocate(_) => {
                unfenced.push(selected.node);
                newest = Some(selected.node);
            }
            _ if graph.op(selected.node).is_allocation() => {
                if is_plain_store && !unfenced.contains(&selected.node) {
                    return Err(format!(
                        "{} is initialised after its barrier",
                        describe(graph, selected.node)
                    ));
                }
            }
            _ => {
                for node in selected.nodes() {
                    if is_plain_store
                        && stores_reference(graph, node)
                        && written_object(graph, node) != newest
                    {
                        return Err(format!("{} lacks the collector's barriers", describe(graph, node)));
                    }
                    if !unfenced.is_empty() && may_publish(graph, node, &unfenced) {
                        return Err(format!(
                            "{} may publish an object before its barrier",
                            describe(graph, node)
                        ));
                    }
                    if graph.op(node).effects().is_safepoint {
                        newest = None;
                    }
                }
            }
        }
    }
    match unfenced.first() {
        Some(&object) => Err(format!("the block ends before the barrier of {}", describe(graph, object))),
        None => Ok(()),
    }
}

fn stores_reference(graph: &Graph, node: NodeId) -> bool {
    graph.access(node).is_some_and(|access| graph.slices[access.slice].declared.kind == Kind::Reference)
}

/// A guard that fails goes through the VM, which has barriers of its own.
fn may_publish(graph: &Graph, node: NodeId, unfenced: &[NodeId]) -> bool {
    if written_object(graph, node).is_some_and(|object| unfenced.contains(&object)) {
        return false;
    }
    let (op, effects) = (graph.op(node), graph.op(node).effects());
    let leaves = op.shape().place == Place::BlockEnd || (effects.exits && !matches!(op, Op::Guard { .. }));
    leaves || effects.writes.is_some() || effects.is_external
}
