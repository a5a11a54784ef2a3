//! Reports what was found or fetched, and what to do about anything missing.

use std::path::Path;

use super::cache::Cache;
use super::debian::Edition;
use super::javac::{Javac, compile_agent};
use super::jdk::{Choice, Jdk, SERVED_RELEASES, find_jdk_home};
use super::platform::Platform;
use crate::error::{Error, Result};

/// One line of `seaway doctor`.
#[derive(Debug)]
pub struct Finding {
    pub subject: &'static str,
    /// What is in use, or an error that says what to do.
    pub result: std::result::Result<String, Error>,
}

/// Looks for everything that Seaway uses, and fetches or builds what a first launch would.
pub fn diagnose(jdk: Option<&Path>) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut note = |subject, result| findings.push(Finding { subject, result });
    note("cache", Cache::open().map(|cache| cache.root.display().to_string()));
    note("offline JDK", find_jdk_home(jdk).and_then(|home| Jdk::at(&home)).map(|jdk| describe(&jdk)));
    let javac = Javac::native(&Choice::of(jdk).unwrap_or(Choice::Any));
    note("javac", Ok(javac.map_or("that of the AArch64 JDK".into(), |javac| describe(javac.jdk()))));
    match Platform::locate(jdk) {
        Ok(platform) => {
            note("AArch64 JDK", Ok(describe(&platform.jdk)));
            note("emulator", describe_emulator(&platform));
            if let Some(sysroot) = &platform.sysroot {
                note("AArch64 libraries", Ok(sysroot.display().to_string()));
            }
            note("agent", compile_agent(&platform).map(|jar| jar.display().to_string()));
            note("trial launch", platform.try_launch().map(|time| format!("took {time:.1?}")));
        }
        Err(error) => note("AArch64 runtime", Err(error)),
    }
    for (release, subject) in SERVED_RELEASES.into_iter().zip(["JDK 17", "JDK 21", "JDK 25"]) {
        let absent = || format!("not here yet; `--jdk {release}` fetches it");
        note(subject, Ok(Jdk::servable(release, Edition::Runtime).map_or_else(absent, |jdk| describe(&jdk))));
    }
    findings
}

fn describe(jdk: &Jdk) -> String {
    format!("{} at {}", jdk.version, jdk.home.display())
}

fn describe_emulator(platform: &Platform) -> Result<String> {
    let Some(emulator) = &platform.emulator else { return Ok("none is needed".into()) };
    let program = emulator.program.display();
    emulator.version().map(|version| format!("{version} at {program}")).ok_or_else(|| Error::Missing {
        problem: format!("{program} does not run"),
        remedy: "Remove it, or name a working qemu-aarch64 in SEAWAY_QEMU".into(),
    })
}
