//! Finds installed JDKs and tells what they are.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};

use super::cache::Cache;
use super::debian;
use crate::error::{Error, Result};

/// The long-term releases that have JVMCI.
pub(super) const SERVED_RELEASES: [u32; 3] = [17, 21, 25];
pub(super) const DEFAULT_RELEASE: u32 = 17;

/// What `--jdk` names.
#[derive(Clone, Debug)]
pub(super) enum Choice {
    Any,
    Release(u32),
    Home(Jdk),
}

impl Choice {
    /// A number is a release, unless a JDK's home has that name.
    pub(super) fn of(name: Option<&Path>) -> Result<Choice> {
        let Some(name) = name else { return Ok(Choice::Any) };
        match name.to_str().and_then(|name| name.parse().ok()) {
            _ if name.join("lib/modules").is_file() => Jdk::at(name).map(Choice::Home),
            Some(release) if SERVED_RELEASES.contains(&release) => Ok(Choice::Release(release)),
            Some(release) if !name.is_dir() => Err(Error::Missing {
                problem: format!("Seaway does not serve JDK {release}"),
                remedy: "Give --jdk 17, 21 or 25, or the home of a JDK".into(),
            }),
            _ => Jdk::at(name).map(Choice::Home),
        }
    }

    /// The release that programs are compiled for and run on.
    pub(super) fn release(&self) -> u32 {
        match self {
            Choice::Any => DEFAULT_RELEASE,
            Choice::Release(release) => *release,
            Choice::Home(jdk) => jdk.release().max(DEFAULT_RELEASE),
        }
    }

    /// One whose library will do, of any architecture. Nothing is fetched.
    fn present(&self) -> Option<Jdk> {
        match self {
            Choice::Any => Jdk::installed().next(),
            &Choice::Release(release) => {
                Jdk::installed().find(|jdk| jdk.release() == release).or_else(|| Jdk::cached(release))
            }
            Choice::Home(jdk) => Some(jdk.clone()),
        }
    }
}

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

    /// One that Seaway can serve, and that is installed or has been fetched.
    pub(super) fn servable(release: u32) -> Option<Jdk> {
        let installed = Jdk::installed().find(|jdk| jdk.release() == release && jdk.check_servable().is_ok());
        installed.or_else(|| Jdk::cached(release))
    }

    fn cached(release: u32) -> Option<Jdk> {
        let sysroot = Cache::open().ok()?.existing(&debian::sysroot_name(release))?;
        Jdk::at(&sysroot.join(debian::jdk_home(release))).ok()
    }

    /// The AArch64 JDK in the cache, which is fetched if need be.
    pub(super) fn fetched(release: u32, remedy: &str) -> Result<Jdk> {
        if Cache::open()?.existing(&debian::sysroot_name(release)).is_none() && !debian::is_available() {
            let problem = "no suitable JDK is installed, and one can be fetched only on Debian".into();
            return Err(Error::Missing { problem, remedy: remedy.into() });
        }
        Jdk::at(&debian::sysroot(release)?.join(debian::jdk_home(release)))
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
        if SERVED_RELEASES.contains(&self.release())
            && self.architecture == "aarch64"
            && self.system == "Linux"
        {
            return Ok(());
        }
        let Jdk { version, system, architecture, .. } = self;
        Err(Error::UnusableJdk {
            home: self.home.clone(),
            problem: format!(
                "it is version {version} for {system} on {architecture}, but Seaway runs in version 17, 21 \
                 or 25 for Linux on aarch64. Name such a JDK, or give --jdk one of those numbers to have one found"
            ),
        })
    }
}

/// The home of a JDK that is on this machine already. Nothing is fetched.
pub fn installed_jdk_home() -> Option<PathBuf> {
    Jdk::installed().next().map(|jdk| jdk.home)
}

/// The home of the JDK that [`find_jdk_home`] would give, unless that would have to be fetched.
pub fn present_jdk_home(explicit: Option<&Path>) -> Option<PathBuf> {
    Some(Choice::of(explicit).ok()?.present()?.home)
}

/// The home of a JDK of any architecture, whose `lib/modules` serves for compiling offline: the one named, an
/// installed one, or as a last resort a fetched one. The name may be that of a release, as `21`.
pub fn find_jdk_home(explicit: Option<&Path>) -> Result<PathBuf> {
    let choice = Choice::of(explicit)?;
    let fetch = || Jdk::fetched(choice.release(), "Install a JDK, and name its home with --jdk or JAVA_HOME");
    Ok(choice.present().map_or_else(fetch, Ok)?.home)
}
