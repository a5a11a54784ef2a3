//! One page for many recordings: an index by heat, and as many of the hottest compilations as a page can well hold.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use miniz_oxide::deflate::compress_to_vec_zlib;
use seaway_vm::Bci;
use seaway_vm::recording::{Outcome, Recording};
use serde::Serialize;

use super::history::{self, Summary, Trap};
use super::page;
use crate::recordings::heat;
use crate::threads::map_on_all_cores;
use crate::{Error, Replay, Sources};

/// No compilation is added once they take this much. A browser opens such a page at once, and mail carries it.
const PACKED_BYTES: usize = 8 << 20;
/// The graphs of every pass are large, so only this many compilations are held unpacked.
const BATCH: usize = 8;
const COMPRESSION_LEVEL: u8 = 6;

#[derive(Serialize)]
struct RecordedMethod<'a> {
    name: String,
    heat: u64,
    compilations: Vec<Recorded<'a>>,
}

#[derive(Serialize)]
struct Recorded<'a> {
    /// Its place among the recordings, from 1.
    number: usize,
    #[serde(skip)]
    path: &'a PathBuf,
    file: String,
    osr_bci: Option<Bci>,
    code_bytes: Option<usize>,
    /// Why it has no code to show.
    problem: Option<String>,
    recompilations: u32,
    replaces: Option<usize>,
    traps: Vec<Trap>,
    /// What a page of its own would hold, deflated and in Base64.
    packed: Option<String>,
}

/// The page of these recordings, which must be in the order in which they were made, as [`Replay::find`] gives them.
///
/// Those that cannot be read are left out. [`Replay::run_files`] tells of them.
pub fn html_of_recordings(files: &[PathBuf], replay: &Replay, sources: &Sources) -> Result<String, Error> {
    let mut methods = index(files)?;
    pack(&mut methods, replay, sources, PACKED_BYTES)?;
    Ok(page::page(&serde_json::to_value(methods).expect("an index has only strings for keys")))
}

/// The methods, hottest first, each with its compilations in order.
fn index(files: &[PathBuf]) -> Result<Vec<RecordedMethod<'_>>, Error> {
    let read = map_on_all_cores(files, |path| {
        let recording = Recording::read(path).ok()?;
        let code_bytes = match recording.outcome() {
            Outcome::Compiled(code) => Some(code.bytes.len()),
            _ => None,
        };
        Some((Summary::of(&recording), heat(&recording), code_bytes))
    })?;
    let read: Vec<_> = files.iter().zip(read).filter_map(|(path, it)| Some((path, it?))).collect();
    if read.is_empty() {
        let remedy = "`seaway replay` without a page to write says what is wrong with each";
        return Err(Error::Failed(format!("none of the {} recordings can be read; {remedy}", files.len())));
    }
    let fates = history::fates(&read.iter().map(|(_, it)| &it.0).collect::<Vec<_>>());
    let mut methods = BTreeMap::new();
    for (index, ((path, (summary, heat, code_bytes)), fate)) in read.into_iter().zip(fates).enumerate() {
        let empty = RecordedMethod { name: summary.method.clone(), heat, compilations: Vec::new() };
        let method = methods.entry(summary.method).or_insert(empty);
        method.heat = method.heat.max(heat);
        method.compilations.push(Recorded {
            number: index + 1,
            path,
            file: file_name(path),
            osr_bci: summary.osr_bci,
            code_bytes,
            problem: None,
            recompilations: summary.recompilations,
            replaces: fate.replaces.map(|index| index + 1),
            traps: fate.traps,
            packed: None,
        });
    }
    let mut methods: Vec<_> = methods.into_values().collect();
    methods.sort_by_key(|method| Reverse(method.heat));
    Ok(methods)
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Compiles again from the top of the index, until the room is used up.
fn pack(
    methods: &mut [RecordedMethod],
    replay: &Replay,
    sources: &Sources,
    room: usize,
) -> Result<(), Error> {
    let mut all: Vec<&mut Recorded> = methods.iter_mut().flat_map(|it| &mut it.compilations).collect();
    let mut used = 0;
    for batch in all.chunks_mut(BATCH) {
        let reports = map_on_all_cores(batch, |it| replay.run_files(std::slice::from_ref(it.path)))?;
        for (recorded, report) in batch.iter_mut().zip(reports) {
            let report = report?;
            let uncompiled = report.failures.iter().chain(&report.refusals).next();
            recorded.problem = uncompiled.map(|it| it.failure.message.clone());
            recorded.packed = report.printed.first().map(|compiled| {
                let text = page::compilation(compiled, sources).to_string();
                BASE64_STANDARD.encode(compress_to_vec_zlib(text.as_bytes(), COMPRESSION_LEVEL))
            });
            used += recorded.packed.as_ref().map_or(0, String::len);
            if used >= room {
                return Ok(());
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Options;

    #[test]
    fn what_has_no_room_is_still_listed_and_what_cannot_be_read_is_not() {
        let mut files = vec![PathBuf::from("tests/released/total.seaway"); 3];
        files.insert(1, "Cargo.toml".into());
        let mut methods = index(&files).unwrap();
        pack(&mut methods, &Replay { options: Options::printing(&["ir"]) }, &Sources::default(), 1).unwrap();
        let [method] = &methods[..] else { panic!("they are of one method") };
        let packed: Vec<bool> = method.compilations.iter().map(|it| it.packed.is_some()).collect();
        assert_eq!(packed, [true, false, false]);
        assert!(index(&files[1..2]).is_err_and(|error| error.to_string().contains("can be read")));
    }
}
