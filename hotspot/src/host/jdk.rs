//! Finds installed JDKs and tells what they are.

use std::env;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use super::cache::Cache;
use super::debian::{self, Edition};
use super::home;
use crate::error::{Error, Result};

/// The long-term releases that have JVMCI.
pub(super) const SERVED_RELEASES: [u32; 3] = [17, 21, 25];
pub(super) const DEFAULT_RELEASE: u32 = 17;
const UNKNOWN: &str = "unknown";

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
                Jdk::installed().chain(Jdk::cached(release)).find(|jdk| jdk.release() == release)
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
    /// Divided by spaces.
    modules: Option<String>,
}

impl Jdk {
    pub(super) fn at(home: &Path) -> Result<Jdk> {
        let unusable = |problem: String| Error::UnusableJdk { home: home.to_owned(), problem };
        let home = home::jdk_behind(home)?.canonicalize().map_err(|error| unusable(error.to_string()))?;
        let has_modules = home.join("lib/modules").is_file();
        let release = if has_modules { fs::read_to_string(home.join("release")).ok() } else { None };
        let release = release.ok_or_else(|| {
            unusable("name the home of a JDK 9 or later, which holds `release` and `lib/modules`".into())
        })?;
        let value = |key: &str| {
            let value = release.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix('='));
            value.map(|value| value.trim_matches('"').to_owned())
        };
        let (system, architecture) = target_of(&home).unwrap_or((UNKNOWN, UNKNOWN));
        Ok(Jdk {
            version: value("JAVA_VERSION").unwrap_or(UNKNOWN.into()),
            architecture: value("OS_ARCH").unwrap_or(architecture.into()),
            system: value("OS_NAME").unwrap_or(system.into()),
            modules: value("MODULES"),
            home,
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
    pub(super) fn servable(release: u32, edition: Edition) -> Option<Jdk> {
        let is_complete = |jdk: &Jdk| edition == Edition::Runtime || jdk.home.join("bin/javac").is_file();
        let suits = |jdk: &Jdk| jdk.release() == release && jdk.check_servable().is_ok() && is_complete(jdk);
        Jdk::installed().chain(Jdk::cached(release)).find(suits)
    }

    fn cached(release: u32) -> impl Iterator<Item = Jdk> {
        [Edition::Runtime, Edition::Tools].into_iter().filter_map(move |edition| {
            let sysroot = Cache::open().ok()?.existing(&debian::sysroot_name(release, edition))?;
            Jdk::at(&sysroot.join(debian::jdk_home(release))).ok()
        })
    }

    /// The AArch64 JDK in the cache, which is fetched if need be.
    pub(super) fn fetched(release: u32, edition: Edition, remedy: &str) -> Result<Jdk> {
        let is_cached = Cache::open()?.existing(&debian::sysroot_name(release, edition)).is_some();
        if !is_cached && !debian::is_available() {
            let problem = "no suitable JDK is installed, and one can be fetched only on Debian".into();
            return Err(Error::Missing { problem, remedy: remedy.into() });
        }
        Jdk::at(&debian::sysroot(release, edition)?.join(debian::jdk_home(release)))
    }

    /// A JDK that does not list its modules is taken to have them all.
    pub(super) fn has_module(&self, name: &str) -> bool {
        self.modules.as_ref().is_none_or(|modules| modules.split(' ').any(|module| module == name))
    }

    pub(super) fn check_has_jvmci(&self) -> Result<()> {
        const JVMCI: &str = "jdk.internal.vm.ci";
        if self.has_module(JVMCI) {
            return Ok(());
        }
        Err(Error::UnusableJdk {
            home: self.home.clone(),
            problem: format!(
                "it lacks the module through which Seaway runs. Give jlink --add-modules {JVMCI} too"
            ),
        })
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

/// The system and architecture that a JDK's launcher is for. The `release` file that jlink writes names neither.
fn target_of(home: &Path) -> Option<(&'static str, &'static str)> {
    let mut header = [0; 20];
    File::open(home.join("bin/java")).ok()?.read_exact(&mut header).ok()?;
    match header {
        [0x7f, b'E', b'L', b'F', .., 183, 0] => Some(("Linux", "aarch64")),
        [0x7f, b'E', b'L', b'F', .., 62, 0] => Some(("Linux", "x86_64")),
        _ => None,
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
    let remedy = "Install a JDK, and name its home with --jdk or JAVA_HOME";
    let fetch = || Jdk::fetched(choice.release(), Edition::Runtime, remedy);
    Ok(choice.present().map_or_else(fetch, Ok)?.home)
}
