//! Finds installed JDKs and tells what they are.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};

use super::cache::Cache;
use super::debian;
use crate::error::{Error, Result};

/// The release that the agent and the runtime description are written for.
pub(super) const SERVED_RELEASE: u32 = 17;

#[derive(Clone, Debug)]
pub(super) struct Jdk {
    pub(super) home: PathBuf,
    /// As `17.0.15`.
    pub(super) version: String,
    architecture: String,
    system: String,
}

impl Jdk {
    pub(super) fn at(home: &Path) -> Result<Jdk> {
        let unusable = |problem: String| Error::UnusableJdk { home: home.to_owned(), problem };
        let home = home.canonicalize().map_err(|error| unusable(error.to_string()))?;
        let has_modules = home.join("lib/modules").is_file();
        let release = if has_modules { fs::read_to_string(home.join("release")).ok() } else { None };
        let release = release.ok_or_else(|| {
            unusable("name the home of a JDK 9 or later, which holds `release` and `lib/modules`".into())
        })?;
        let value = |key: &str| {
            let value = release.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix('='));
            value.unwrap_or("unknown").trim_matches('"').to_owned()
        };
        Ok(Jdk {
            home,
            version: value("JAVA_VERSION"),
            architecture: value("OS_ARCH"),
            system: value("OS_NAME"),
        })
    }

    /// Those of `JAVA_HOME`, the `PATH` and the system's usual place, in that order.
    pub(super) fn installed() -> impl Iterator<Item = Jdk> {
        let on_path =
            |name| Some(which::which(name).ok()?.canonicalize().ok()?.parent()?.parent()?.to_owned());
        let mut system: Vec<PathBuf> =
            fs::read_dir("/usr/lib/jvm").into_iter().flatten().flatten().map(|entry| entry.path()).collect();
        system.sort();
        let named = [env::var_os("JAVA_HOME").map(PathBuf::from), on_path("java"), on_path("javac")];
        named.into_iter().flatten().chain(system).filter_map(|home| Jdk::at(&home).ok())
    }

    /// The AArch64 JDK in the cache, which is fetched if need be.
    pub(super) fn fetched(remedy: &str) -> Result<Jdk> {
        if Cache::open()?.existing(debian::SYSROOT).is_none() && !debian::is_available() {
            let problem = "no suitable JDK is installed, and one can be fetched only on Debian".into();
            return Err(Error::Missing { problem, remedy: remedy.into() });
        }
        Jdk::at(&debian::sysroot()?.join(debian::JDK_HOME))
    }

    pub(super) fn release(&self) -> u32 {
        self.version
            .split(|c: char| !c.is_ascii_digit())
            .next()
            .and_then(|major| major.parse().ok())
            .unwrap_or(0)
    }

    pub(super) fn runs_natively(&self) -> bool {
        let architecture = if self.architecture == "amd64" { "x86_64" } else { &self.architecture };
        architecture == env::consts::ARCH
    }

    /// Whether Seaway can be its JIT.
    pub(super) fn check_servable(&self) -> Result<()> {
        if self.release() == SERVED_RELEASE && self.architecture == "aarch64" && self.system == "Linux" {
            return Ok(());
        }
        let Jdk { version, system, architecture, .. } = self;
        Err(Error::UnusableJdk {
            home: self.home.clone(),
            problem: format!(
                "it is version {version} for {system} on {architecture}, but Seaway runs in version \
                 {SERVED_RELEASE} for Linux on aarch64. Name such a JDK, or leave out --jdk to have one found"
            ),
        })
    }
}

/// The home of a JDK that is on this machine already. Nothing is fetched.
pub fn installed_jdk_home() -> Option<PathBuf> {
    Jdk::installed().next().map(|jdk| jdk.home)
}

/// The home of a JDK of any release and architecture, whose `lib/modules` serves for compiling offline: the one
/// named, an installed one, or as a last resort the fetched one.
pub fn find_jdk_home(explicit: Option<&Path>) -> Result<PathBuf> {
    let jdk = match explicit {
        Some(home) => Jdk::at(home)?,
        None => match Jdk::installed().next() {
            Some(jdk) => jdk,
            None => Jdk::fetched("Install any JDK from 17 on, and name it with --jdk or JAVA_HOME")?,
        },
    };
    Ok(jdk.home)
}
