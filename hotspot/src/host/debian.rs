//! Unpacks Debian's packages into the cache. apt runs with private state, so root is not needed and the system's
//! own state stays untouched, while its mirrors and signature checks still apply.

use std::fs;
use std::io::{self, IsTerminal};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use walkdir::WalkDir;

use super::cache::Cache;
use super::jdk::DEFAULT_RELEASE;
use crate::error::{Doing, Error, Result};

/// The release of Debian that has JDK 21 and 25. Only the guest's packages ever come from it.
const LATER_SUITE: &str = "trixie";
/// The releases of Debian that have no JDK after 17.
const EARLIER_SUITES: [&str; 2] = ["bullseye", "bookworm"];
const KEYRING: &str = "/usr/share/keyrings/debian-archive-keyring.gpg";

/// How much of a JDK is wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Edition {
    Runtime,
    /// With `javac`, `jcmd` and the like, and what they need.
    Tools,
}

/// The cache entry that holds an AArch64 JDK and the libraries that it needs.
pub(super) fn sysroot_name(release: u32, edition: Edition) -> String {
    format!("jdk-{release}-arm64{}", if edition == Edition::Tools { "-tools" } else { "" })
}

/// The JDK's home within its sysroot.
pub(super) fn jdk_home(release: u32) -> String {
    format!("usr/lib/jvm/java-{release}-openjdk-arm64")
}

pub(super) fn is_available() -> bool {
    ["apt-get", "dpkg"].iter().all(|tool| which::which(tool).is_ok())
}

/// Fetches a release's sysroot unless it is cached.
pub(super) fn sysroot(release: u32, edition: Edition) -> Result<PathBuf> {
    Cache::open()?.entry(&sysroot_name(release, edition), |root| {
        let source = if release > DEFAULT_RELEASE { later_source()? } else { None };
        let apt = Apt::update_from(source, &format!("OpenJDK {release} for AArch64"), "arm64", root)?;
        let jre = format!("openjdk-{release}-jre-headless");
        let tools = format!("openjdk-{release}-jdk-headless");
        let mut packages = vec![&jre, "libc6", "libstdc++6", "libgcc-s1", "zlib1g"];
        packages.extend((edition == Edition::Tools).then_some(&*tools));
        apt.unpack(&packages)?;
        apt.finish()?;
        make_self_contained(root).doing("link the fetched JDK's configuration")
    })
}

/// On a Debian that is too early, a line for apt that names the later suite on the system's own mirror.
fn later_source() -> Result<Option<String>> {
    let format = ["--no-release-info", "--format", "$(RELEASE) $(REPO_URI)"];
    let targets = output_of(Command::new("apt-get").arg("indextargets").args(format))?;
    let mut sources = targets.lines().filter_map(|line| line.split_once(' '));
    let mirror = sources.find(|(suite, _)| EARLIER_SUITES.contains(suite)).map(|(_, mirror)| mirror);
    Ok(mirror.map(|mirror| format!("deb [signed-by={KEYRING}] {mirror} {LATER_SUITE} main\n")))
}

/// The root under which a package for all architectures is unpacked, without its dependencies. It is fetched unless
/// it is cached.
pub fn debian_package(name: &str) -> Result<PathBuf> {
    Cache::open()?.entry(name, |root| {
        if !is_available() {
            return Err(Error::Missing {
                problem: format!("{name} can be fetched only with apt"),
                remedy: "Use Debian or a system derived from it".into(),
            });
        }
        let architecture = host_architecture()?;
        let apt = Apt::update(name, &architecture, root)?;
        apt.unpack(&[name])?;
        apt.finish()
    })
}

/// Points absolute links, such as the JDK's into `/etc`, at the unpacked files, wherever the tree is moved.
fn make_self_contained(root: &Path) -> io::Result<()> {
    for entry in WalkDir::new(root) {
        let entry = entry?;
        if entry.path_is_symlink()
            && let Ok(target) = fs::read_link(entry.path())?.strip_prefix("/")
            && root.join(target).exists()
        {
            let up: PathBuf = std::iter::repeat_n("..", entry.depth() - 1).collect();
            fs::remove_file(entry.path())?;
            symlink(up.join(target), entry.path())?;
        }
    }
    // Where /lib is merged into /usr, no package that we unpack makes the link.
    if root.join("lib").exists() { Ok(()) } else { symlink("usr/lib", root.join("lib")) }
}

pub(super) fn host_architecture() -> Result<String> {
    Ok(output_of(Command::new("dpkg").arg("--print-architecture"))?.trim().to_owned())
}

/// One fetch into a directory, with its progress on stderr.
pub(super) struct Apt<'a> {
    architecture: &'a str,
    root: &'a Path,
    state: PathBuf,
    has_own_source: bool,
    progress: ProgressBar,
}

impl<'a> Apt<'a> {
    pub(super) fn update(subject: &str, architecture: &'a str, root: &'a Path) -> Result<Apt<'a>> {
        Apt::update_from(None, subject, architecture, root)
    }

    /// A source takes the place of all the system's.
    fn update_from(
        source: Option<String>,
        subject: &str,
        architecture: &'a str,
        root: &'a Path,
    ) -> Result<Apt<'a>> {
        if !io::stderr().is_terminal() {
            eprintln!("seaway: fetching {subject} with apt, once");
        }
        let style = ProgressStyle::with_template("{spinner} Fetching {prefix}, once: {msg} ({elapsed})");
        let progress = ProgressBar::new_spinner()
            .with_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()))
            .with_prefix(subject.to_owned())
            .with_message("reading package lists");
        progress.enable_steady_tick(Duration::from_millis(100));
        let apt =
            Apt { architecture, root, state: root.join("apt"), has_own_source: source.is_some(), progress };
        for directory in ["lists/partial", "cache", "debs"] {
            fs::create_dir_all(apt.state.join(directory)).doing("prepare apt's private state")?;
        }
        if let Some(source) = source {
            fs::write(apt.state.join("sources.list"), source).doing("prepare apt's private state")?;
        }
        output_of(apt.command().args(["-oDir::State::status=/dev/null", "update"]))?;
        Ok(apt)
    }

    /// The libraries that a package needs and this machine lacks.
    pub(super) fn missing_libraries(&self, package: &str) -> Result<Vec<String>> {
        let plan =
            output_of(self.command().args(["--simulate", "--no-install-recommends", "install", package]))?;
        let additions = plan.lines().filter_map(|line| line.strip_prefix("Inst ")?.split(' ').next());
        // The C library must match the system's loader.
        Ok(additions.filter(|name| name.contains("lib") && *name != "libc6").map(String::from).collect())
    }

    pub(super) fn unpack(&self, packages: &[&str]) -> Result<()> {
        let debs = self.state.join("debs");
        for (index, package) in packages.iter().enumerate() {
            self.progress.set_message(format!("{package}, {} of {}", index + 1, packages.len()));
            output_of(self.command().args(["-oDir::State::status=/dev/null", "download", package]))?;
            for deb in fs::read_dir(&debs).doing("list the downloads")? {
                let deb = deb.doing("list the downloads")?.path();
                output_of(Command::new("dpkg").arg("-x").arg(&deb).arg(self.root))?;
                fs::remove_file(deb).doing("remove an unpacked download")?;
            }
        }
        Ok(())
    }

    pub(super) fn finish(self) -> Result<()> {
        self.progress.finish_and_clear();
        fs::remove_dir_all(&self.state).doing("remove apt's private state")
    }

    fn command(&self) -> Command {
        let mut command = Command::new("apt-get");
        command.current_dir(self.state.join("debs")).env("LC_ALL", "C").arg("-q");
        command.arg(format!("-oAPT::Architecture={}", self.architecture));
        command.arg(format!("-oAPT::Architectures={}", self.architecture));
        command.arg(format!("-oDir::State::Lists={}", self.state.join("lists").display()));
        command.arg(format!("-oDir::Cache={}", self.state.join("cache").display()));
        if self.has_own_source {
            command.arg(format!("-oDir::Etc::SourceList={}", self.state.join("sources.list").display()));
            command.arg("-oDir::Etc::SourceParts=/dev/null");
        }
        // apt's own sandbox user could not enter our private cache. The option matters only to root.
        command.args(["-oAPT::Sandbox::User=root", "-oAcquire::Languages=none", "-oAcquire::Retries=3"]);
        command
    }
}

fn output_of(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.stdin(Stdio::null()).output().doing(format_args!("run {program}"))?;
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
    }
    Err(Error::Missing {
        problem: format!("{program} failed: {}", String::from_utf8_lossy(&output.stderr).trim()),
        remedy: "Check that apt can reach its mirror and try again, or install qemu-user and an AArch64 \
                 JDK yourself and name them with SEAWAY_QEMU and --jdk"
            .into(),
    })
}
