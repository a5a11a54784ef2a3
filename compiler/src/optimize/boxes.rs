//! Expands the boxes that are still needed into what `valueOf` does: a look in the cache, or else an allocation.

use seaway_vm::{Constant, Kind};

use crate::fold::loaded;
use crate::ir::{Binary, BoxCache, Graph, NodeId, ObjectShape, Op, Role, Test, Type, Unary};

const CACHED: f32 = 0.5;

pub(super) fn expand(graph: &mut Graph, node: NodeId) {
    let Op::Build(shape) = graph.op(node) else { return };
    let Some(BoxCache { array, low }) = graph.shapes[shape].box_cache else { return };
    graph.position = graph.position_of(node);
    let plain = graph.shapes.push(ObjectShape { box_cache: None, ..graph.shapes[shape].clone() });
    graph.rewrite_op(node, Op::Build(plain));

    let &[value] = graph.values(node) else { unreachable!("a box has one field") };
    let offset = graph.binary_with(Binary::Sub, value, low.into());
    let length = graph.integer_like(offset, graph.vm.object(array).array_length.unwrap_or(0).into());
    let is_cached = graph.test(Op::Compare(Test::Below), &[offset, length]);
    if graph.verdict(is_cached) == Some(false) {
        return;
    }
    let index = if graph.ty(offset).kind() == Kind::Long {
        graph.unary(Unary::Convert(Kind::Int), offset)
    } else {
        offset
    };
    let (array, slice, ty) =
        (graph.constant(Constant::Object(array)), graph.element_slice(Kind::Reference), graph.ty(node));
    // Nothing writes the cache, so any state of memory will do.
    let load_after = |graph: &mut Graph, anchor| {
        let element = loaded(graph, slice, graph.ty(array));
        let cached = graph.add(Op::Load(slice), &[anchor, Graph::START, array, index], element);
        graph.make(Op::Cast(ty.bound().expect("a box is an object")), &[anchor, cached])
    };
    if graph.verdict(is_cached) == Some(true) {
        let cached = load_after(graph, node);
        graph.interpose(Role::Value, node, cached);
        graph.rewrite_op(node, Op::Anchor);
        graph.set_inputs(node, &[graph.control(node)]);
        return graph.set_type(node, Type::Void);
    }
    let [hit, miss] = graph.fork(graph.control(node), is_cached, CACHED);
    let hit = graph.add(Op::Anchor, &[hit], Type::Void);
    graph.set_input(node, 0, miss);
    let merge = graph.add(Op::Region, &[hit, node], Type::Void);
    graph.interpose(Role::Control, node, merge);
    let cached = load_after(graph, hit);
    let phi = graph.add(Op::Phi, &[merge, cached, node], ty);
    graph.interpose(Role::Value, node, phi);
}
