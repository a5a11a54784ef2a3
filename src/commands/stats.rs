//! `seaway stats`, and the text of `seaway java --stats`.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::ExitCode;

use seaway::Error;
use seaway::hotspot::{Compilation, DetailedCompilation, Outcome, Report, inquire};

use super::{json, print, write_file};

/// How many sites of deoptimisation are listed. `--report` has them all.
const LISTED_SITES: usize = 30;

/// Show what Seaway has compiled so far, in a running JVM that was started with --stats or --report
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  seaway stats 4711
  seaway stats 4711 --report now.json")]
pub(super) struct Stats {
    /// The JVM's process, or that of its `seaway java`
    pid: u32,
    /// Also write what became of each compilation to this file, as JSON
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
}

impl Stats {
    pub(super) fn execute(self) -> Result<ExitCode, Error> {
        let details = inquire(self.pid)?;
        self.report.map(|path| write_file(&path, &json(&details))).transpose()?;
        let code = details.compilations.iter().filter_map(placement).collect();
        let mut lines = vec![describe(&details.plain())];
        lines.extend(section("Code by compile id, with its address and size", code));
        print(lines.join("\n") + "\n").map(|()| ExitCode::SUCCESS)
    }
}

fn placement(
    DetailedCompilation { compilation, compile_id, address, .. }: &DetailedCompilation,
) -> Option<String> {
    let name = seaway::entry_name(&compilation.method, compilation.osr_bci);
    Some(row(compile_id, format_args!("{} {:>7}  {name}", address.as_ref()?, compilation.code_size)))
}

pub(super) fn describe(report: &Report) -> String {
    let mut lines = vec!["Seaway's compilations".to_owned()];
    lines.extend(totals(report));
    lines.extend(section("OSR entries", osr_entries(report)));
    lines.extend(section("Not compiled", report.compilations.iter().filter_map(why_not_compiled).collect()));
    lines.extend(section("Deoptimisations by reason", traps_by_reason(report)));
    lines.extend(section("Deoptimisations by site", traps_by_site(report)));
    lines.join("\n")
}

fn section(title: &str, rows: Vec<String>) -> Vec<String> {
    if rows.is_empty() { rows } else { [title.to_owned()].into_iter().chain(rows).collect() }
}

fn row(number: impl std::fmt::Display, text: impl std::fmt::Display) -> String {
    format!("{number:>10}  {text}")
}

fn installed(report: &Report) -> impl Iterator<Item = &Compilation> {
    report.compilations.iter().filter(|it| it.outcome == Outcome::Installed)
}

fn totals(report: &Report) -> Vec<String> {
    let all = || report.compilations.iter();
    let ended = |is_such: fn(&Outcome) -> bool| all().filter(|it| is_such(&it.outcome)).count();
    let traps: u64 = all().flat_map(|it| &it.traps).map(|trap| trap.count).sum();
    let vm_seconds = all().fold(0.0, |sum, it| sum + it.vm_seconds);
    let seconds = all().fold(0.0, |sum, it| sum + it.seconds);
    vec![
        row(installed(report).count(), "installed"),
        row(installed(report).filter(|it| it.osr_bci.is_some()).count(), "of them OSR entries"),
        row(ended(|it| matches!(it, Outcome::Bailout(_))), "bailouts"),
        row(ended(|it| matches!(it, Outcome::Fault(_))), "faults"),
        row(ended(|it| matches!(it, Outcome::Declined(_))), "refusals"),
        row(ended(|it| matches!(it, Outcome::Filtered)), "left out by --only"),
        row(
            ended(|it| matches!(it, Outcome::Retry(_) | Outcome::Abandoned)),
            "overtaken by a change in the VM, or by its exit",
        ),
        row(traps + report.lost_traps, "deoptimisations"),
        row(
            installed(report).map(|it| u64::from(it.bytecodes)).sum::<u64>(),
            "bytes of bytecode, inlined ones included",
        ),
        row(installed(report).map(|it| u64::from(it.code_size)).sum::<u64>(), "bytes of machine code"),
        row(format!("{:.3}", seconds - vm_seconds), "seconds compiling"),
        row(format!("{vm_seconds:.3}"), "seconds waiting for the VM"),
    ]
}

fn osr_entries(report: &Report) -> Vec<String> {
    let line = |it: &Compilation| {
        let entries = it.entries.map(|entries| format!(", entries: {entries}")).unwrap_or_default();
        Some(format!("  {} at bci {}{entries}", it.method, it.osr_bci?))
    };
    installed(report).filter_map(line).collect()
}

fn why_not_compiled(compilation: &Compilation) -> Option<String> {
    let (kind, why) = match &compilation.outcome {
        Outcome::Bailout(why) => ("bailout", why),
        Outcome::Fault(why) => ("fault", why),
        Outcome::Declined(why) => ("refusal", why),
        _ => return None,
    };
    Some(format!("  {kind} in {}: {why}", seaway::entry_name(&compilation.method, compilation.osr_bci)))
}

fn traps_by_reason(report: &Report) -> Vec<String> {
    let traps = report.compilations.iter().flat_map(|it| &it.traps);
    let lost =
        (report.lost_traps > 0).then(|| ("unknown, as the log overflowed".to_owned(), report.lost_traps));
    commonest_first(traps.map(|trap| (trap.reason.name().to_owned(), trap.count)).chain(lost))
}

fn traps_by_site(report: &Report) -> Vec<String> {
    let traps = report.compilations.iter().flat_map(|it| &it.traps);
    let mut rows =
        commonest_first(traps.map(|trap| {
            (format!("{} at bci {}: {}", trap.method, trap.bci, trap.reason.name()), trap.count)
        }));
    if rows.len() > LISTED_SITES {
        let others = rows.drain(LISTED_SITES..).count();
        rows.push(row("", format_args!("and {others} more sites, which --report lists")));
    }
    rows
}

pub(super) fn commonest_first(counts: impl Iterator<Item = (String, u64)>) -> Vec<String> {
    let mut sums = BTreeMap::<String, u64>::new();
    counts.for_each(|(name, count)| *sums.entry(name).or_default() += count);
    let mut sums: Vec<_> = sums.into_iter().collect();
    sums.sort_by_key(|&(_, sum)| Reverse(sum));
    sums.into_iter().map(|(name, sum)| row(sum, name)).collect()
}
