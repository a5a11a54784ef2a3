//! Says what an OSR entry takes over from the interpreter's frame.

use seaway_classpath::{ClassPath, InputMethod};
use seaway_osr::Handover;
use seaway_vm::{Bci, Vm};

use crate::export::plain;
use crate::{Error, Uncompiled};

/// A line for each local and monitor. It fails if the frame cannot be handed over there.
pub(super) fn describe(classes: &ClassPath, method: &InputMethod, bci: Bci) -> Result<Vec<String>, Error> {
    let (vm, id) = classes.vm_for(method)?;
    let handover = Handover::new(&vm, id, bci)
        .map_err(|bailout| Error::Uncompiled(Uncompiled::of(method, Some(bci), bailout.into())))?;
    let mut lines = Vec::new();
    for local in &handover.locals {
        let name = local.name.as_deref().unwrap_or_default();
        lines.push(format!("local {}: {} {name}", local.slot, local.type_name));
    }
    let mut owners: Vec<String> = handover.entered_at.iter().map(|&bci| block_at(method, bci)).collect();
    if vm.method(id).is_synchronized {
        owners.insert(0, "that of the synchronized method".to_owned());
    }
    // Bytecode that javac did not write may lock in other ways.
    if owners.len() != usize::from(handover.monitors) {
        owners = vec!["held".to_owned(); handover.monitors.into()];
    }
    lines.extend(owners.iter().enumerate().map(|(number, owner)| format!("monitor {number}: {owner}")));
    if !handover.left_behind.is_empty() {
        lines.push(format!("left behind, as nothing reads them again: {}", handover.left_behind.join(", ")));
    }
    Ok(lines.iter().map(|line| plain(line.trim_end())).collect())
}

fn block_at(method: &InputMethod, bci: Bci) -> String {
    match method.lines().iter().filter(|line| line.0 <= bci).max_by_key(|line| line.0) {
        Some((_, line)) => format!("entered at line {line}"),
        None => format!("entered at bci {bci}"),
    }
}
