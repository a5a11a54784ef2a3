//! Compares a run of compiled code with the interpreter's, and finds out why they differ if they do.

use super::driver::{Driven, Driver, Variation, text};
use crate::{Error, TopTier};

/// Values of `-XX:hashCode`. With the first every identity hash is 1, and with the second it is the object's address.
const CONSTANT_HASHES: u8 = 2;
const ADDRESS_HASHES: u8 = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Agreement {
    Exact,
    /// They agree once identity hashes are the same in both JVMs.
    ButForIdentityHashes,
}

pub(super) fn check(driver: &Driver, expected: &Driven, actual: &Driven) -> Result<Agreement, Error> {
    let Some(difference) = difference(actual, expected) else { return Ok(Agreement::Exact) };
    let with_hashes = |top_tier, mode: u8| {
        driver.run(
            top_tier,
            Variation { flags: vec![format!("-XX:hashCode={mode}").into()], ..Variation::default() },
        )
    };
    let differ = |a: &Driven, b: &Driven| self::difference(a, b).is_some();
    let steady = with_hashes(TopTier::None, CONSTANT_HASHES)?;
    let unsteady = || {
        Error::Failed(format!(
            "the interpreter disagrees with itself from run to run, so compiled code cannot be checked against it. \
             Leave out what depends on the time, on chance, on the order of threads or on an earlier run.\n{difference}"
        ))
    };
    if differ(&steady, &with_hashes(TopTier::None, CONSTANT_HASHES)?) {
        return Err(unsteady());
    }
    // The first run may have differed only in being the first, as when it creates a file.
    if differ(&steady, expected) && !differ(&steady, &driver.run(TopTier::None, Variation::default())?) {
        return Err(unsteady());
    }
    // A fault that comes and goes must not pass for this, so the interpreter too has to be swayed by the hashes.
    if differ(&steady, expected) || differ(&steady, &with_hashes(TopTier::None, ADDRESS_HASHES)?) {
        let compiled = with_hashes(TopTier::Seaway, CONSTANT_HASHES)?;
        if !differ(&steady, &compiled) {
            return driver.entered(&compiled).map(|_| Agreement::ButForIdentityHashes);
        }
    }
    Err(Error::Failed(format!(
        "compiled code and the interpreter disagree. Unless the method depends on the time or on chance, this is a \
         bug in Seaway; --record DIR keeps the compilation for a report.\n{difference}"
    )))
}

fn difference(ours: &Driven, theirs: &Driven) -> Option<String> {
    let (what, [ours, theirs]) = if ours.result != theirs.result {
        ("gave", [ours, theirs].map(|it| it.result.clone()))
    } else if ours.finished.stdout != theirs.finished.stdout {
        ("printed", [ours, theirs].map(|it| text(&it.finished.stdout)))
    } else if ours.finished.status != theirs.finished.status {
        ("ended with", [ours, theirs].map(|it| it.finished.status.to_string()))
    } else {
        return None;
    };
    Some(format!("Compiled code {what}:\n{ours}\nThe interpreter {what}:\n{theirs}"))
}
