//! Builds the emulator's instruction counter, `counter.c`, and reads what it wrote.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use seaway_hotspot::Platform;

use super::driver::text;
use crate::Error;

pub(super) struct Counter {
    library: PathBuf,
    output: PathBuf,
}

#[derive(Default)]
pub(super) struct Executions {
    pub(super) by_address: HashMap<u64, u64>,
    /// All the instructions of a call that the driver made.
    pub(super) whole_call: Option<u64>,
}

impl Counter {
    /// `None` where the JVM runs natively.
    pub(super) fn build(platform: &Platform, directory: &Path) -> Result<Option<Counter>, Error> {
        let Some(version) = platform.emulator_version() else { return Ok(None) };
        let major = version.split_once("version ").and_then(|it| it.1.split('.').next()?.parse::<u32>().ok());
        // qemu 9 stopped accepting version 1, though nothing that the counter uses has changed.
        let api = if major >= Some(9) { 2 } else { 1 };
        let (source, library) = (directory.join("counter.c"), directory.join("counter.so"));
        fs::write(&source, include_str!("counter.c"))
            .map_err(Error::doing("write the instruction counter"))?;
        let mut compiler = Command::new(env::var_os("CC").unwrap_or_else(|| "cc".into()));
        compiler
            .args(["-O2", "-shared", "-fPIC", &format!("-DAPI_VERSION={api}"), "-o"])
            .arg(&library)
            .arg(source);
        let action = "run a C compiler for the instruction counter (install cc, or name one in CC)";
        let built = compiler.output().map_err(Error::doing(action))?;
        if !built.status.success() {
            return Err(Error::Failed(format!(
                "cannot build the instruction counter:\n{}",
                text(&built.stderr)
            )));
        }
        Ok(Some(Counter { library, output: directory.join("counts") }))
    }

    /// The value of qemu's `-plugin`, in which a comma is doubled.
    pub(super) fn plugin(&self) -> OsString {
        let [library, output] =
            [&self.library, &self.output].map(|it| it.to_string_lossy().replace(',', ",,"));
        format!("file={library},out={output}").into()
    }

    /// The counts of the last launch.
    pub(super) fn read(&self) -> Result<Executions, Error> {
        let written =
            fs::read_to_string(&self.output).map_err(Error::doing("read the counts of instructions"))?;
        let mut executions = Executions::default();
        for line in written.lines() {
            match line.split(' ').collect::<Vec<_>>()[..] {
                ["sample", count] => executions.whole_call = count.parse().ok(),
                ["block", start, times, ref words @ ..] => {
                    let (Ok(start), Ok(times)) = (u64::from_str_radix(start, 16), times.parse::<u64>())
                    else {
                        continue;
                    };
                    for address in (start..).step_by(4).take(words.len()) {
                        *executions.by_address.entry(address).or_default() += times;
                    }
                }
                _ => {}
            }
        }
        if executions.by_address.is_empty() {
            return Err(Error::Failed(
                "no instruction was counted; the program must not halt the JVM".to_owned(),
            ));
        }
        Ok(executions)
    }
}
