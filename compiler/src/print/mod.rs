//! Text listings of a method at each stage. Nothing in them depends on the machine or on the order of loading.

mod bytecode;
mod graph;
mod names;
mod notation;
mod ops;
mod typeflow;

pub use bytecode::bytecode_in_first_notation;
pub(crate) use bytecode::{bytecode, instructions};
pub use graph::graph;
pub(crate) use graph::{Printer, labels};
pub(crate) use names::SourceNames;
pub(crate) use notation::{Notation, describe_type, spell_type};
pub(crate) use ops::{mnemonic, opcode, vector_shape, words};
use seaway_vm::{Bci, Body, ClassId, Constant, Vm};
pub(crate) use typeflow::typeflow;

/// A constant as Java would write it.
pub(crate) fn constant(vm: &dyn Vm, constant: Constant) -> String {
    match constant {
        Constant::Int(value) => value.to_string(),
        Constant::Long(value) => format!("{value}L"),
        Constant::Float(bits) => format!("{:?}f", f32::from_bits(bits)),
        Constant::Double(bits) => format!("{:?}", f64::from_bits(bits)),
        Constant::Null => "null".to_owned(),
        Constant::Object(object) => match vm.object(object) {
            object if object.label.is_empty() => format!("<{}>", class_name(vm, object.class)),
            object => object.label.clone(),
        },
    }
}

/// Without the package that every program imports.
fn class_name(vm: &dyn Vm, class: ClassId) -> &str {
    let name = &vm.class(class).name;
    name.strip_prefix("java.lang.").filter(|rest| !rest.contains('.')).unwrap_or(name)
}

fn local_name(body: &Body, slot: usize, bci: Bci) -> String {
    body.local_name(slot, bci).map_or_else(|| format!("l{slot}"), str::to_owned)
}

pub(crate) fn joined(items: impl IntoIterator<Item = String>, separator: &str) -> String {
    items.into_iter().collect::<Vec<_>>().join(separator)
}
