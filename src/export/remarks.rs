//! The text of `--print remarks`: the inlining tree, and then every other decision by source line.

use std::collections::BTreeMap;
use std::fmt::Write;

use seaway_compiler::report::{At, RemarkView, Report};

use crate::Sources;

/// Lines are quoted where their source can be found.
pub fn remarks(report: &Report, sources: &Sources) -> String {
    let mut scopes = vec![Vec::new(); report.scopes.len()];
    let (routine, notable): (Vec<_>, Vec<_>) = report.remarks.iter().partition(|remark| is_routine(remark));
    notable.into_iter().for_each(|remark| scopes[remark.at.scope].push(remark));
    let mut callees = vec![Vec::new(); report.scopes.len()];
    for (scope, view) in report.scopes.iter().enumerate() {
        if let Some(call) = view.caller {
            callees[call.scope].push((call, scope));
        }
    }
    let writer = Writer { report, sources, scopes, callees };
    let section =
        |title: &str, text: String| format!("{title}\n{}", if text.is_empty() { "  none\n" } else { &text });
    if report.scopes.is_empty() {
        return String::new();
    }
    let mut text = section("Calls", writer.calls(0, 2)) + "\n" + &section("By line", writer.lines(0, 2));
    if !routine.is_empty() {
        _ = writeln!(text, "\nNull checks removed while parsing, and not listed: {}", routine.len());
    }
    text
}

/// Every use of `this` has one of these. They would be half of the text.
fn is_routine(remark: &RemarkView) -> bool {
    remark.subject == "null-check"
        && remark.outcome == "removed"
        && matches!(remark.stage, Some("parse" | "inline"))
}

struct Writer<'a> {
    report: &'a Report,
    sources: &'a Sources,
    /// The remarks of each scope.
    scopes: Vec<Vec<&'a RemarkView>>,
    /// What was inlined into each scope, and where.
    callees: Vec<Vec<(At, usize)>>,
}

/// Sorts lines before the bcis that have none.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    Line(u32),
    Bci(u32),
}

impl Writer<'_> {
    fn calls(&self, scope: usize, indent: usize) -> String {
        let mut text = String::new();
        for call in self.scopes[scope].iter().filter(|remark| remark.subject == "call") {
            let RemarkView { detail, outcome, reason, .. } = call;
            _ = writeln!(text, "{:indent$}{}: {detail} {outcome}: {reason}", "", self.place(call.at));
            text.extend(call.inlined.map(|callee| self.calls(callee, indent + 2)));
        }
        text
    }

    fn lines(&self, scope: usize, indent: usize) -> String {
        let mut places: BTreeMap<Place, (Vec<(String, u32)>, String)> = BTreeMap::new();
        for remark in self.scopes[scope].iter().filter(|remark| remark.subject != "call") {
            let (rows, row) = (&mut places.entry(self.place(remark.at)).or_default().0, describe(remark));
            match rows.iter_mut().find(|known| known.0 == row) {
                Some(known) => known.1 += 1,
                None => rows.push((row, 1)),
            }
        }
        for &(call, callee) in &self.callees[scope] {
            let (method, lines) = (self.report.method_of(callee), self.lines(callee, indent + 4));
            if !lines.is_empty() {
                let inlined = &mut places.entry(self.place(call)).or_default().1;
                _ = write!(inlined, "{:indent$}  in {}::{}\n{lines}", "", method.class, method.name);
            }
        }
        let mut text = String::new();
        for (place, (rows, inlined)) in places {
            let quoted = match place {
                Place::Line(line) => self.sources.line(&self.report.method_of(scope).class, line),
                Place::Bci(_) => None,
            };
            let quoted =
                quoted.map(|line| format!(": {}", line.trim().replace('\t', " "))).unwrap_or_default();
            _ = writeln!(text, "{:indent$}{place}{quoted}", "");
            for (row, count) in rows {
                let times = if count > 1 { format!(" x{count}") } else { String::new() };
                _ = writeln!(text, "{:indent$}  {row}{times}", "");
            }
            text += &inlined;
        }
        text
    }

    fn place(&self, at: At) -> Place {
        self.report.line(at).map_or(Place::Bci(at.bci), Place::Line)
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Place::Line(line) => write!(f, "line {line}"),
            Place::Bci(bci) => write!(f, "bci {bci}"),
        }
    }
}

fn describe(RemarkView { subject, detail, outcome, reason, stage, .. }: &RemarkView) -> String {
    let stage = stage.map(|stage| format!(" [{stage}]")).unwrap_or_default();
    format!("{} {outcome}: {reason}{stage}", format!("{subject} {detail}").trim_end())
}
