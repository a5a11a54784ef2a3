//! Narrows a wrong result down to the compilations that cause it, and then to a pass.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use seaway_hotspot::{Finished, Outcome, Platform};

use crate::{Error, Java, PASSES, TopTier, entry_name};

/// A run may take this many times as long as the oracle's, and this much more, before it counts as a hang.
const PATIENCE: (u32, Duration) = (20, Duration::from_secs(120));

/// A search for a miscompile in a program whose standard output and exit status do not vary by themselves.
#[derive(Clone, Debug)]
pub struct Bisect {
    pub java: Java,
    /// What gives the right result.
    pub oracle: TopTier,
    /// Where the recordings of the guilty compilations go.
    pub record: PathBuf,
}

/// What a wrong result needs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Culprit {
    /// As `Main::sum([I)I at bci 4`. There are several only if none goes wrong without the others.
    pub entries: Vec<String>,
    /// Each pass without which the result is right, the last one first. The earlier ones may only lead up to it.
    pub passes: Vec<&'static str>,
}

/// The standard output and the exit status, or `None` for a hang.
type Behaviour = Option<(Vec<u8>, u8)>;

impl Bisect {
    /// Tells `progress` about each launch. Gives `None` if the result is right.
    pub fn run(&self, progress: &dyn Fn(&str)) -> Result<Option<Culprit>, Error> {
        self.java.options.check().map_err(Error::Usage)?;
        let platform = Platform::locate(self.java.jdk.as_deref())?;
        let mut java = Java { top_tier: TopTier::Seaway, strict: false, record: None, ..self.java.clone() };
        java.launch.capture_output = true;
        // An exception that loses its message and stack trace is no miscompile.
        java.launch.arguments.insert(0, "-XX:-OmitStackTraceInFastThrow".into());

        progress("running the oracle");
        let start = Instant::now();
        let expected = behaviour(Java { top_tier: self.oracle, ..java.clone() }.run())?;
        java.launch.time_limit.get_or_insert(start.elapsed() * PATIENCE.0 + PATIENCE.1);
        // Waiting for each compilation makes one run much like the next.
        java.launch.arguments.insert(0, "-Xbatch".into());

        progress("running with Seaway");
        let seen = java.serve(&platform, None);
        let compilations = seen.iter().flat_map(|finished| &finished.report.compilations);
        let installed = compilations.filter(|it| it.outcome == Outcome::Installed);
        let entries: BTreeSet<String> = installed.map(|it| entry_name(&it.method, it.osr_bci)).collect();
        if behaviour(seen)? == expected {
            return Ok(None);
        }
        let is_wrong = |java: &Java, entries: &[String]| {
            Ok(behaviour(java.serve(&platform, Some(entries)))? != expected)
        };
        progress("running with nothing compiled by Seaway");
        if is_wrong(&java, &[])? {
            return Err(Error::Failed(
                "the result differs even when Seaway compiles nothing; make the program's output repeatable"
                    .into(),
            ));
        }
        let entries = narrow(entries.into_iter().collect(), |some| {
            progress(&format!("running with {} of the entries", some.len()));
            is_wrong(&java, some)
        })?;
        progress("recording");
        if entries.is_empty()
            || !is_wrong(&Java { record: Some(self.record.clone()), ..java.clone() }, &entries)?
        {
            return Err(Error::Failed(
                "the wrong result is a hang, or does not come every time; choose the methods to compile with --only".into(),
            ));
        }
        let mut passes = Vec::new();
        for pass in PASSES.iter().rev().filter(|pass| pass.is_optional) {
            progress(&format!("running without `{}`", pass.name));
            let mut without = java.clone();
            without.options.disabled.push(pass.name.into());
            passes.extend((!is_wrong(&without, &entries)?).then_some(pass.name));
        }
        Ok(Some(Culprit { entries, passes }))
    }
}

fn behaviour(run: Result<Finished, Error>) -> Result<Behaviour, Error> {
    match run {
        Ok(finished) => Ok(Some((finished.stdout.clone(), finished.exit_code()))),
        Err(Error::Jvm(seaway_hotspot::Error::TimedOut(_))) => Ok(None),
        Err(error) => Err(error),
    }
}

/// Drops ever smaller runs of the items for as long as the rest still go wrong.
fn narrow<T: Clone>(
    mut items: Vec<T>,
    is_wrong: impl Fn(&[T]) -> Result<bool, Error>,
) -> Result<Vec<T>, Error> {
    let mut run = items.len();
    while run > 1 && items.len() > 1 {
        run = run.min(items.len()).div_ceil(2);
        let mut start = 0;
        while start < items.len() && run < items.len() {
            let rest = [&items[..start], &items[(start + run).min(items.len())..]].concat();
            if is_wrong(&rest)? { items = rest } else { start += run }
        }
    }
    Ok(items)
}

#[cfg(test)]
mod tests {
    use super::narrow;

    #[test]
    fn narrowing_keeps_just_the_items_that_are_needed_together() {
        for needed in [&[0][..], &[99], &[41], &[3, 77], &[10, 11, 60]] {
            let is_wrong = |some: &[u32]| Ok(needed.iter().all(|it| some.contains(it)));
            assert_eq!(narrow((0..100).collect(), is_wrong).unwrap(), needed);
        }
    }
}
