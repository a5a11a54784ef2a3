//! Finds the code that an offline compilation left out, because what it needs is not on the class path.
//!
//! Such code becomes a trap, and then `no allocation` would hold of nothing. With a profile the same trap stands for
//! code that never ran, which is as much a part of the compilation as a pruned branch is.

use std::collections::BTreeSet;

use seaway_compiler::report::At;
use seaway_vm::Reason;
use seaway_vm::code::SiteKind;

use super::decisions::{instruction_at, place_of};
use crate::Compiled;
use crate::export::plain;

const MARK: &str = " (unresolved)";

/// `causes` say why classes could not be loaded. Those that concern this code go into the error.
pub(crate) fn check_resolved(compiled: &Compiled, causes: &[String]) -> Result<(), String> {
    let report = &compiled.report;
    let trapping = compiled.code.sites.iter().filter_map(|site| match site.kind {
        SiteKind::Trap { speculation, .. } if speculation.reason == Reason::Unresolved => {
            report.assembly.get(site.offset as usize / 4)?.at
        }
        _ => None,
    });
    // Only the remarks know of a test that has been hoisted.
    let remarked =
        report.remarks.iter().filter(|it| it.subject == Reason::Unresolved.name() && it.outcome != "removed");
    let mut places: Vec<At> = remarked.map(|remark| remark.at).collect();
    if report.remarks.is_empty() {
        places.extend(trapping);
    }
    let (mut lines, mut concerned) = (Vec::new(), BTreeSet::new());
    for at in places {
        let instruction = instruction_at(report, at).strip_suffix(MARK);
        // No class path would give the value of a dynamic constant.
        if instruction.is_some_and(|text| text.starts_with("ldc") && !text.ends_with(".class")) {
            continue;
        }
        let what = instruction.unwrap_or("a handler of an exception whose class is missing");
        lines.push(format!("{}: {what}", place_of(report, at)));
        concerned
            .extend(causes.iter().filter(|cause| instruction.is_none_or(|text| share_a_class(text, cause))));
    }
    if lines.is_empty() {
        return Ok(());
    }
    lines.dedup();
    let lines: String = lines.iter().chain(concerned).map(|line| format!("\n  {}", plain(line))).collect();
    Err(format!(
        "it needs a class or member that is missing, so the code behind that was not compiled and cannot be pinned. \
         Add the right version of it to the class path{lines}"
    ))
}

fn share_a_class(instruction: &str, cause: &str) -> bool {
    let operand = instruction.rsplit(' ').next().unwrap_or_default();
    let mut words = cause.split([' ', ':']);
    words.any(|word| {
        operand
            .strip_prefix(word)
            .is_some_and(|rest| !word.is_empty() && !rest.starts_with(char::is_alphanumeric))
    })
}
