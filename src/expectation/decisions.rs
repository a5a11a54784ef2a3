//! Expectations that are judged by the remarks: that a call is inlined, or a loop vectorised.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use seaway_compiler::report::{At, RemarkView, Report};
use seaway_vm::{MethodName, MethodPattern};

use super::Place;
use crate::export::plain;

/// An [`super::Expectation`] is `Copy`, so it cannot own a name. Each distinct one is kept for good.
pub(super) fn intern(name: &str) -> &'static str {
    static NAMES: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
    let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
    let name = names.get(name).copied().unwrap_or_else(|| name.to_owned().leak());
    names.insert(name);
    name
}

/// The error completes "but ...".
pub(super) fn check_inlined(report: &Report, callee: &str) -> Result<(), String> {
    let patterns: Vec<MethodPattern> =
        [callee, &format!("*.{callee}")].iter().flat_map(|it| it.parse()).collect();
    let fits = |method: &str| {
        let (class, name) = method.rsplit_once("::").unwrap_or(("", method));
        patterns.iter().any(|pattern| pattern.matches(MethodName { class, name, descriptor: "" }))
    };
    // A call goes by the method that it reaches, or by the one that its instruction names.
    let is_meant = |call: &&RemarkView| {
        fits(&call.detail) || instruction_at(report, call.at).rsplit(' ').next().is_some_and(fits)
    };
    let calls = || report.remarks.iter().filter(|it| it.subject == "call" && it.outcome != "removed");
    let meant: Vec<&RemarkView> = calls().filter(is_meant).collect();
    if meant.is_empty() {
        let names: BTreeSet<&str> = calls().map(|call| call.detail.as_str()).collect();
        let names = plain(&names.into_iter().collect::<Vec<_>>().join(", "));
        return Err(if names.is_empty() {
            "the code calls nothing".into()
        } else {
            format!("the code calls only {names}")
        });
    }
    let left =
        explain(report, meant.into_iter().filter(|it| !matches!(&*it.outcome, "inlined" | "expanded")));
    if left.is_empty() { Ok(()) } else { Err(format!("it is not{left}")) }
}

/// The error completes "but ...", or is `None` if there is no such loop.
pub(super) fn check_vectorised(report: &Report, place: Place) -> Result<(), Option<String>> {
    let is_there = |at: At| match place {
        Place::Method | Place::Loops => true,
        Place::LoopAtLine(line) => report.line(at) == Some(line),
        Place::LoopAtBci(bci) => at.bci == bci,
    };
    let is_meant =
        |it: &&RemarkView| it.subject == "loop" && report.frames(it.at).last().is_some_and(is_there);
    let remarks: Vec<&RemarkView> = report.remarks.iter().filter(is_meant).collect();
    let verdicts: Vec<&RemarkView> =
        remarks.iter().copied().filter(|it| it.outcome.ends_with("vectorised")).collect();
    if verdicts.iter().any(|it| it.outcome == "vectorised") {
        return Ok(());
    }
    let reasons = explain(report, if verdicts.is_empty() { remarks } else { verdicts });
    Err((!reasons.is_empty()).then(|| format!("it is not{reasons}")))
}

/// An indented line for each remark, with a line break before it.
pub(super) fn explain<'a>(report: &Report, remarks: impl IntoIterator<Item = &'a RemarkView>) -> String {
    let describe = |remark: &RemarkView| {
        let what = format!("{} {}", remark.subject, remark.detail);
        let line = format!(
            "{}: {} {}: {}",
            place_of(report, remark.at),
            what.trim_end(),
            remark.outcome,
            remark.reason
        );
        format!("\n  {}", plain(&line))
    };
    remarks.into_iter().map(describe).collect()
}

/// As `roll, line 11`.
pub(super) fn place_of(report: &Report, at: At) -> String {
    let place = report.line(at).map_or(format!("bci {}", at.bci), |line| format!("line {line}"));
    format!("{}, {place}", report.method_of(at.scope).name)
}

pub(super) fn instruction_at(report: &Report, at: At) -> &str {
    report.method_of(at.scope).bytecode.iter().find(|it| it.bci == at.bci).map_or("", |it| &it.text)
}
