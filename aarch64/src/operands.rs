//! Reads the operands of the nodes whose declarations cannot name them one by one.

use seaway_compiler::ir::{Graph, NativeCall, NodeId, Op, OperandName};
use seaway_vm::code::Stub;
use seaway_vm::linkage::Symbol;
use seaway_vm::runtime::Routine;

#[derive(Clone, Copy)]
pub(crate) enum NativeArgument {
    Value(NodeId),
    Address { object: NodeId, offset: NodeId },
}

pub(crate) fn native_arguments<'g>(
    graph: &'g Graph,
    node: NodeId,
    call: NativeCall,
) -> impl Iterator<Item = NativeArgument> + 'g {
    let mut values = graph.values(node).iter().copied();
    (0..u8::BITS).map_while(move |position| {
        let value = values.next()?;
        Some(match call.addresses >> position & 1 {
            0 => NativeArgument::Value(value),
            _ => NativeArgument::Address {
                object: value,
                offset: values.next().expect("an address has an offset"),
            },
        })
    })
}

/// The one object that a store or a copy writes, behind any casts.
pub(crate) fn written_object(graph: &Graph, node: NodeId) -> Option<NodeId> {
    let object = match graph.op(node) {
        Op::Native(
            call @ NativeCall {
                target: Symbol::Stub(Stub::CopyBytes) | Symbol::Routine(Routine::CopyReferences),
                ..
            },
        ) => {
            // A copy takes its source, and then its target.
            let NativeArgument::Address { object, .. } = native_arguments(graph, node, call).nth(1)? else {
                return None;
            };
            object
        }
        op if op.writes().is_some() && op.writes() == op.slice() => {
            graph.operand(node, OperandName::Object)?
        }
        _ => return None,
    };
    Some(graph.uncast(object))
}
