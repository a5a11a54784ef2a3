//! Compares what the compiler makes of two builds, or of two sets of recordings.

use std::collections::{BTreeMap, BTreeSet};

use seaway_compiler::report::{RemarkView, Report, THINGS};
use seaway_vm::MethodPattern;
use similar::{Algorithm, ChangeTag, capture_diff_slices};

use crate::expectation::check_resolved;
use crate::export::plain;
use crate::origin::{Method, OsrLoop};
use crate::threads::map_on_all_cores;
use crate::{Compiled, Entries, Error, FailureKind, Options, Origin, listing_diff};

/// What to compare.
///
/// ```
/// use seaway::{Diff, Input, Origin};
///
/// let classes = Input::new("examples/Dice.java").open()?;
/// let compared = Diff::default().run(Origin::Classes(&classes), Origin::Classes(&classes))?;
/// assert!(compared.len() == 4 && compared.iter().all(|it| it.change.is_none()));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Diff {
    /// With `None`, every method.
    pub only: Option<MethodPattern>,
    /// By default the normal entry, or those that were recorded. A bci is one of the new side.
    pub entries: Entries,
    /// The stages whose listings are compared. The default is `asm`.
    pub stages: Vec<String>,
}

/// What was found for one entry.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Compared {
    /// The method, and the loop of an OSR entry.
    pub entry: String,
    /// `None` if both sides are alike.
    pub change: Option<Change>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Change {
    Removed,
    Added,
    /// The decisions that differ, then the counts, and then the code.
    Changed(String),
    /// A side does not compile.
    Failed(String),
}

/// An entry on the old side and on the new, where it has one.
type Pair<'a> = [Option<(&'a Method, OsrLoop)>; 2];

impl Diff {
    /// Works on all cores.
    pub fn run(&self, old: Origin, new: Origin) -> Result<Vec<Compared>, Error> {
        let stages = if self.stages.is_empty() { vec!["asm".to_owned()] } else { self.stages.clone() };
        if stages.iter().any(|stage| stage == "stats") {
            return Err(Error::Usage(
                "`stats` differ from run to run, so they cannot be compared".to_owned(),
            ));
        }
        let shown = Options { print: stages, ..Options::default() };
        shown.check().map_err(Error::Usage)?;
        let options =
            Options { print: [&shown.print[..], &["remarks".to_owned()]].concat(), ..Options::default() };
        let methods = match [old, new].map(|origin| origin.methods(self.only.as_ref())) {
            [Ok(old), Err(error)] if is_no_match(&error) => [old, Vec::new()],
            [Err(error), Ok(new)] if is_no_match(&error) => [Vec::new(), new],
            [old, new] => [old?, new?],
        };
        let pairs = self.pair([old, new], &methods)?;
        if pairs.is_empty() {
            return Err(Error::Usage(
                "no method that matches has bytecode, so there is nothing to compare".into(),
            ));
        }
        map_on_all_cores(&pairs, |&[before, after]| {
            let compile = |origin: Origin, (method, entry): (&Method, OsrLoop)| {
                origin.compile(method, method.bci_of(entry).flatten(), &options)
            };
            let change = match (before, after) {
                (Some(before), Some(after)) => {
                    judge(compile(old, before), compile(new, after), &shown, !new.is_recorded())
                }
                (Some(_), None) => Some(Change::Removed),
                (None, _) => Some(Change::Added),
            };
            let (method, entry) = after.or(before).expect("one side has it");
            let place = entry.map(|number| format!(" at loop {number}")).unwrap_or_default();
            Compared { entry: plain(&format!("{}{place}", method.name)), change }
        })
    }

    fn pair<'a>(&self, origins: [Origin; 2], methods: &'a [Vec<Method>; 2]) -> Result<Vec<Pair<'a>>, Error> {
        // Two recordings that were named one by one are meant for each other.
        if let ([Origin::Recordings(a), Origin::Recordings(b)], [old], [new]) =
            (origins, &methods[0][..], &methods[1][..])
            && (a.files.len(), b.files.len()) == (1, 1)
            && let ([before], [after]) = (&old.entries(Entries::All)?[..], &new.entries(Entries::All)?[..])
        {
            return Ok(vec![[Some((old, *before)), Some((new, *after))]]);
        }
        let mut by_name: BTreeMap<_, [Option<&Method>; 2]> = BTreeMap::new();
        for (side, methods) in methods.iter().enumerate() {
            methods.iter().for_each(|method| by_name.entry(&method.name).or_default()[side] = Some(method));
        }
        // Beside recordings, classes are compiled only where those are.
        let leads = |side: usize| origins[side].is_recorded() || !origins[1 - side].is_recorded();
        let mut pairs = Vec::new();
        for sides in by_name.into_values() {
            let chooses = |&side: &usize| match self.entries {
                Entries::At(_) => side == 1 || sides[1].is_none(),
                _ => leads(side),
            };
            let mut entries = BTreeSet::new();
            for method in [0, 1].iter().filter(|side| chooses(side)).filter_map(|&side| sides[side]) {
                entries.extend(method.entries(self.entries)?);
            }
            let pair =
                |entry| sides.map(|it| it.filter(|it| it.bci_of(entry).is_some()).map(|it| (it, entry)));
            pairs.extend(entries.into_iter().map(pair).filter(|pair| pair.iter().any(Option::is_some)));
        }
        Ok(pairs)
    }
}

fn is_no_match(error: &Error) -> bool {
    use seaway_vm::PatternError::NoMatch;
    matches!(error, Error::Classes(seaway_classpath::Error::Pattern(NoMatch { .. })))
}

fn judge(
    old: Result<Compiled, Error>,
    new: Result<Compiled, Error>,
    shown: &Options,
    is_offline: bool,
) -> Option<Change> {
    let (old, new) = match (old, new) {
        (Ok(old), Ok(new)) => (old, new),
        (Err(Error::Uncompiled(old)), Err(Error::Uncompiled(new)))
            if old.failure.kind == FailureKind::Refusal && old.failure.reason == new.failure.reason =>
        {
            return None;
        }
        (Err(error), _) => return Some(Change::Failed(format!("in the first, {error}"))),
        (_, Err(error)) => return Some(Change::Failed(format!("in the second, {error}"))),
    };
    let mut sections = vec![
        ("decisions", decisions(&old.report, &new.report)),
        ("counts", counts(&old.report, &new.report)),
    ];
    for listing in new.listings.iter().filter(|it| it.stage != "remarks" && shown.prints(&it.stage)) {
        let [old, new] = [old.listing(&listing.stage).unwrap_or_default(), &listing.text].map(printable);
        if without_positions(&old) != without_positions(&new) {
            sections.push((&listing.stage, listing_diff::diff(&old, &new)));
        }
    }
    let (old_constants, new_constants) = (constants(&old), constants(&new));
    if shown.prints("asm") && old_constants != new_constants {
        sections.push(("constants", listing_diff::diff(&old_constants, &new_constants)));
    }
    sections.retain(|section| !section.1.is_empty());
    let text: String = sections.iter().map(|(title, text)| format!("== {title} ==\n{text}")).collect();
    if text.is_empty() && is_offline {
        // An edit may lie behind a trap that both sides have for a missing class.
        return check_resolved(&new, &[]).err().map(Change::Failed);
    }
    (!text.is_empty()).then_some(Change::Changed(text))
}

/// The words that follow the instructions, which a listing shows only as offsets.
fn constants(compiled: &Compiled) -> String {
    let words = compiled.code.bytes.as_chunks().0.iter().skip(compiled.report.assembly.len());
    words.map(|&word| format!("{:#010x}\n", u32::from_le_bytes(word))).collect()
}

/// The remarks whose outcomes differ. They are matched by their order and not by line, since an edit moves lines.
fn decisions(old: &Report, new: &Report) -> String {
    let (old, new) = (rows(old), rows(new));
    let keys = |rows: &[(String, String)]| rows.iter().map(|row| row.0.clone()).collect::<Vec<_>>();
    let mut text = String::new();
    for op in capture_diff_slices(Algorithm::Myers, &keys(&old), &keys(&new)) {
        for change in op.iter_changes(&old, &new).filter(|change| change.tag() != ChangeTag::Equal) {
            text += &format!("{}{}\n", change.tag(), plain(&change.value().1));
        }
    }
    text
}

/// Each remark's key and text, with those of an inlined method where it is called.
fn rows(report: &Report) -> Vec<(String, String)> {
    let path = |remark: &RemarkView| {
        let mut frames: Vec<_> = report.frames(remark.at).collect();
        frames.reverse();
        frames
    };
    let mut remarks: Vec<&RemarkView> = report.remarks.iter().collect();
    // Every use of `this` has one of these.
    remarks
        .retain(|it| !(it.subject == "null-check" && it.outcome == "removed" && it.stage == Some("parse")));
    remarks.sort_by_cached_key(|remark| path(remark).iter().map(|at| at.bci).collect::<Vec<_>>());
    let row = |remark: &RemarkView| {
        let frames = path(remark);
        let inside: String =
            frames[1..].iter().map(|at| format!(" > {}", report.method_of(at.scope).name)).collect();
        let what = without_addresses(format!("{} {}", remark.subject, remark.detail).trim_end());
        let key = format!("{inside}: {what} {}", remark.outcome);
        let place =
            report.line(frames[0]).map_or(format!("bci {}", frames[0].bci), |line| format!("line {line}"));
        let text = format!("{place}{key}: {}", remark.reason);
        (key, text)
    };
    remarks.into_iter().map(row).collect()
}

fn counts(old: &Report, new: &Report) -> String {
    let line = |&thing: &&str| {
        let [before, after] = [&old.counts, &new.counts].map(|counts| {
            [&counts.method, &counts.in_loops].map(|tally| tally.get(thing).copied().unwrap_or(0))
        });
        let in_loops = format!(", in loops {} -> {}", before[1], after[1]);
        let in_loops = if before[1] + after[1] > 0 { &in_loops } else { "" };
        (before != after).then(|| format!(" {thing}: {} -> {}{in_loops}\n", before[0], after[0]))
    };
    THINGS.iter().filter_map(line).collect()
}

fn printable(listing: &str) -> String {
    without_addresses(listing).lines().map(|line| plain(line) + "\n").collect()
}

/// The name of a lambda's class ends in its address, as `Main$$Lambda$1/0x0000000800c00a08`.
fn without_addresses(text: &str) -> String {
    let text = without_runs(text, "/0x", |letter| letter.is_ascii_hexdigit());
    without_runs(&without_runs(&text, ".0x0", |letter| letter.is_ascii_hexdigit()), "$$Lambda$", |it| {
        it.is_ascii_digit()
    })
}

/// An edit moves bcis, which alone is no change.
fn without_positions(listing: &str) -> Vec<String> {
    let line = |line: &str| {
        let (quoted, rest) = line.rsplit_once('"').unwrap_or(("", line));
        quoted.to_owned() + &without_runs(rest, "@", |letter| letter.is_ascii_digit()) + "\n"
    };
    listing.lines().map(line).collect::<String>().split_whitespace().map(str::to_owned).collect()
}

/// Drops the run of such letters that follows each mark.
fn without_runs(text: &str, mark: &str, is_dropped: fn(char) -> bool) -> String {
    let mut parts = text.split(mark);
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |text, part| text + mark + part.trim_start_matches(is_dropped))
}
