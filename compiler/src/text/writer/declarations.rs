//! Writes what stands before a file's first block.

use rustc_hash::FxHashMap;
use seaway_vm::{Assumption, ClassId, ObjectId};

use super::{Details, Exact};
use crate::ir::{Graph, ObjectShape, ObjectShapeId, Payload, Slice};
use crate::print::{Notation, joined};
use crate::text::{STAND_IN, words};

/// The blocks must have been written, since only the objects that they mention are declared.
pub(super) fn declarations(graph: &Graph, notation: &Exact) -> Vec<String> {
    let scopes = graph.scopes.iter().filter_map(|(id, scope)| {
        let caller = notation.position(scope.caller?);
        Some(format!("scope {} = {} {caller}", notation.scope(id), notation.method(scope.method)))
    });
    let holders: FxHashMap<Slice, ClassId> = graph.field_holders().collect();
    let slices = graph.slices.iter().skip(1).map(|(slice, info)| match holders.get(&slice) {
        Some(&holder) => {
            let field = format!("{}::{}", notation.class(holder), words::member(&info.name));
            format!("slice {} = {field} [offset {}]", notation.slice(slice), info.offset)
        }
        None => format!("slice {}", notation.slice(slice)),
    });
    let shapes = graph.shapes.iter().map(|(id, it)| shape(graph, notation, id, it));
    let assumptions = graph.assumptions.iter().map(|&it| assumption(notation, it));
    let mention_objects: Vec<String> = shapes.chain(assumptions).collect();
    let objects = notation.declared_objects().into_iter().map(|id| object(graph, notation, id));
    method(graph, notation)
        .into_iter()
        .chain(scopes)
        .chain(slices)
        .chain(objects)
        .chain(mention_objects)
        .collect()
}

fn method(graph: &Graph, notation: &Exact) -> Option<String> {
    let (request, mut details) = (graph.request, Details::default());
    details.optional("osr", request.osr_bci);
    details.unless_default("recompilations", request.recompilations, 0);
    details.optional("entry-counter", request.entry_counter);
    details.flag("all-locals", request.debugger.all_locals);
    details.flag("exception-events", request.debugger.exception_events);
    details.flag("asserts", graph.asserts());
    if graph.vm.method(request.method).name != STAND_IN {
        return Some(format!("method {}{details}", notation.method(request.method)));
    }
    (!details.0.is_empty()).then(|| format!("method{details}"))
}

fn object(graph: &Graph, notation: &Exact, id: ObjectId) -> String {
    let (object, mut details) = (graph.vm.object(id), Details::default());
    if !object.label.is_empty() {
        details.add("label", words::quoted(&object.label, '"'));
    }
    details.optional("length", object.array_length);
    details.optional("stable", graph.stable_arrays.get(&id));
    format!("object {} = {}{details}", notation.object(id), notation.class(object.class))
}

fn shape(graph: &Graph, notation: &Exact, id: ObjectShapeId, shape: &ObjectShape) -> String {
    let cells = shape.cells.iter().map(|cell| {
        if graph.slices[cell.slice].is_elements() {
            cell.index.to_string()
        } else {
            notation.slice(cell.slice)
        }
    });
    let mut details = Details::default();
    details.optional("length", shape.array_length);
    details.optional("cache", shape.box_cache.map(|it| format!("{} {}", notation.object(it.array), it.low)));
    details.flag("constructed", shape.is_constructed);
    let payload =
        |it: Payload| format!("{} {}", crate::print::vector_shape(it.shape), notation.class(it.array));
    details.optional("payload", shape.payload.map(payload));
    format!(
        "shape {} = {} {{{}}}{details}",
        notation.shape(id),
        notation.class(shape.class),
        joined(cells, ", ")
    )
}

fn assumption(notation: &Exact, assumption: Assumption) -> String {
    let subjects = match assumption {
        Assumption::NoSubclass(class) | Assumption::NoFinalizableSubclass(class) => {
            vec![notation.class(class)]
        }
        Assumption::OnlyConcreteSubtype { of, subtype } => vec![notation.class(of), notation.class(subtype)],
        Assumption::OnlyImplementation { of, below, implementation } => {
            vec![notation.method(of), notation.class(below), notation.method(implementation)]
        }
        Assumption::CallSiteTarget { site, target } => vec![notation.object(site), notation.object(target)],
    };
    format!("assume {} {}", crate::print::words(&assumption), subjects.join(", "))
}
