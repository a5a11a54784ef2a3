//! Finds the loads whose bytes are shifted into place and combined.

use seaway_vm::Kind;

use super::{ByteOrder, Neighbour, byte_order, kind_of, swap_bytes, wide_access};
use crate::ir::{Binary, Cause, Graph, NodeId, Op, RawAction, Subject, Type, Unary};
use crate::optimize::control_order::{ControlOrder, Point};
use crate::optimize::gvn::Gvn;

/// The blocks are found anew for each.
const MAX_NUMBERS: usize = 64;
const MAX_TERMS: usize = 12;

/// A term that is one element, shifted left.
#[derive(Clone, Copy)]
struct Piece {
    element: Neighbour,
    shift: i64,
    /// The bits above it are copies of its top one, and not zeros.
    is_signed: bool,
}

/// Some terms of a sum, or of another way to combine bits that do not overlap.
struct Number {
    /// By distance.
    pieces: Vec<Piece>,
    order: ByteOrder,
    other_terms: Vec<NodeId>,
}

pub(super) fn coalesce(graph: &mut Graph) {
    // A node is newer than its terms, so the widest numbers are found first.
    let mut roots: Vec<NodeId> = graph.nodes().filter(|&node| combines(graph, node)).collect();
    let mut gvn = Gvn::new(graph);
    let mut left = MAX_NUMBERS;
    while let Some(root) = roots.pop().filter(|_| left > 0) {
        if combines(gvn.graph, root)
            && let Some(number) = number_at(gvn.graph, root)
            && let Some(value) = load(gvn.graph, root, &number)
        {
            left -= 1;
            gvn.replace(root, value);
            gvn.settle_values();
        }
    }
    gvn.finish();
}

fn combines(graph: &Graph, node: NodeId) -> bool {
    matches!(graph.op(node), Op::Binary(Binary::Or | Binary::Add | Binary::Xor))
        && graph.ty(node).range().is_some()
}

fn number_at(graph: &Graph, root: NodeId) -> Option<Number> {
    let (mut pending, mut pieces, mut other_terms) = (graph.inputs(root).to_vec(), Vec::new(), Vec::new());
    while let Some(term) = pending.pop() {
        match piece(graph, term) {
            _ if pending.len() + pieces.len() + other_terms.len() > MAX_TERMS => return None,
            Some(piece) => pieces.push(piece),
            None if graph.op(term) == graph.op(root) && graph.has_one_use(term) => {
                pending.extend(graph.inputs(term))
            }
            None => other_terms.push(term),
        }
    }
    pieces.sort_by_key(|piece| piece.element.distance);
    let memory = graph.memory(pieces.first()?.element.access);
    let top = pieces.iter().map(|piece| piece.shift).max()?;
    let suits = |it: &Piece| graph.memory(it.element.access) == memory && (!it.is_signed || it.shift == top);
    let parts: Vec<_> = pieces.iter().map(|piece| (piece.element, piece.shift)).collect();
    let is_whole = pieces.iter().all(suits) && pieces.iter().any(|piece| piece.shift == 0);
    Some(Number { order: byte_order(graph, &parts).filter(|_| is_whole)?, pieces, other_terms })
}

fn piece(graph: &Graph, node: NodeId) -> Option<Piece> {
    let Type::Integer(width, _) = graph.ty(node) else { return None };
    let of_input = || piece(graph, graph.values(node)[0]);
    let found = match graph.op(node) {
        _ if !graph.has_one_use(node) => return None,
        Op::Load(slice) => {
            let is_signed = graph.slices[slice].declared.kind != Kind::Char;
            Piece { element: Neighbour::new(graph, node)?, shift: 0, is_signed }
        }
        Op::Unary(Unary::Convert(Kind::Long)) => of_input()?,
        Op::Binary(Binary::Shl) => {
            let count = graph
                .integer(graph.right_of(node))
                .filter(|count| (0..width.bits().into()).contains(count))?;
            of_input().map(|it| Piece { shift: it.shift + count, ..it })?
        }
        Op::Binary(Binary::And) => {
            let mask = graph.integer(graph.right_of(node))?;
            let masked = of_input()
                .filter(|it| i128::from(mask) == ((1 << it.element.bits(graph)) - 1) << it.shift)?;
            Piece { is_signed: false, ..masked }
        }
        _ => return None,
    };
    let (end, bits) = (found.shift + found.element.bits(graph), i64::from(width.bits()));
    (end <= bits).then_some(Piece { is_signed: found.is_signed || end == bits, ..found })
}

/// Whether the state of memory that a load reads may have been written over by the time of a point below it. A load
/// sees past the stores to other elements, but its neighbour's element may be among those.
fn is_stale_at(graph: &Graph, order: &mut ControlOrder, element: Neighbour, point: Point) -> bool {
    let state = order.earliest(graph, graph.memory(element.access));
    let (cfg, slice) = (&order.cfg, element.row.0);
    let comes_round = |writer: Point| {
        let mut loops = cfg.loops.enclosing(point.block);
        cfg.loops.is_irreducible
            || loops.any(|it| cfg.loops.contains(it, writer.block) && !cfg.loops.contains(it, state.block))
    };
    let writers =
        cfg.chain.iter().filter(|&&node| graph.op(node).writes().is_some_and(|it| it.overlaps(slice)));
    writers
        .map(|&node| order.at(node))
        .any(|writer| writer > state && (writer <= point || comes_round(writer)))
}

/// A raw load reads memory as it is where it stands, which is where the last of the pieces can be loaded.
fn load(graph: &mut Graph, root: NodeId, number: &Number) -> Option<NodeId> {
    let mut order = ControlOrder::new(graph.cfg());
    let after = number.pieces.iter().map(|piece| order.earliest(graph, piece.element.access)).max()?;
    let first = number.pieces[0].element;
    if graph.op(after.node) == Op::LoopEntry || is_stale_at(graph, &mut order, first, after) {
        return None;
    }
    let bits = first.bits(graph) * number.pieces.len() as i64;
    graph.position = graph.position_of(first.access);
    for piece in &number.pieces {
        graph.remark_on(piece.element.access, Subject::Load, Cause::PartOfWider);
    }
    let (op, address) = wide_access(graph, first, RawAction::Load, kind_of(bits));
    let mut value = graph.insert_after(after.node, op, &address);
    graph.set_type(value, Type::of_kind(graph.vm, kind_of(bits)));
    if number.order == ByteOrder::Big {
        value = swap_bytes(graph, value, bits);
    }
    if graph.ty(value).kind() != graph.ty(root).kind() {
        value = graph.unary(Unary::Convert(Kind::Long), value);
    }
    if number.pieces.iter().all(|piece| !piece.is_signed) {
        value = graph.binary_with(Binary::And, value, (1 << bits) - 1);
    }
    Some(number.other_terms.iter().fold(value, |value, &term| graph.make(graph.op(root), &[value, term])))
}
