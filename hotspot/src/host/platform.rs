//! An AArch64 JDK together with the means to run it on this machine.

use std::env;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use seaway_vm::Cpu;

use super::debian::{self, Edition};
use super::emulator::Emulator;
use super::jdk::{Choice, Jdk};
use crate::error::{Error, Result};

pub(crate) const JAVA: &str = "java";
const LOADER: &str = "lib/ld-linux-aarch64.so.1";
const ZLIB: &str = "libz.so.1";
/// Where a cross compiler keeps its libraries.
const CROSS_ROOT: &str = "/usr/aarch64-linux-gnu";

/// A JVM that Seaway can serve.
#[derive(Clone, Debug)]
pub struct Platform {
    pub(super) jdk: Jdk,
    /// `None` on AArch64.
    pub(super) emulator: Option<Emulator>,
    /// Where the emulator looks for the guest's libraries, if it must be told.
    pub(super) sysroot: Option<PathBuf>,
    /// The one to emulate, unless a launch names another.
    cpu: Cpu,
    /// What programs are to see as `java.home`, so that the JVMs that they start go through Seaway.
    pub(crate) seaway_home: Option<PathBuf>,
}

impl Platform {
    /// Uses the JDK whose home is named, or else finds one of the release that is named, as `21`, or else of 17.
    /// On Debian, whatever is missing is fetched into the cache.
    pub fn locate(jdk: Option<&Path>) -> Result<Platform> {
        Platform::locate_edition(jdk, Edition::Runtime)
    }

    pub(super) fn locate_edition(jdk: Option<&Path>, edition: Edition) -> Result<Platform> {
        if !cfg!(target_os = "linux") {
            return Err(Error::Missing {
                problem: "Seaway runs compiled code only on Linux".into(),
                remedy: "Use a Linux container or virtual machine. Compiling offline works here".into(),
            });
        }
        let jdk = match Choice::of(jdk)? {
            Choice::Home(jdk) => jdk,
            choice => {
                let release = choice.release();
                let remedy = format!(
                    "Install OpenJDK {release} for Linux on aarch64, such as Eclipse Temurin's, and name it with --jdk \
                     or JAVA_HOME"
                );
                Jdk::servable(release, edition).map_or_else(|| Jdk::fetched(release, edition, &remedy), Ok)?
            }
        };
        jdk.check_servable()?;
        let cpu = usual_cpu()?;
        if jdk.runs_natively() {
            return Ok(Platform { jdk, emulator: None, sysroot: None, cpu, seaway_home: None });
        }
        let emulator = Some(Emulator::locate()?);
        let sysroot = find_sysroot(&jdk)?;
        Ok(Platform { jdk, emulator, sysroot, cpu, seaway_home: None })
    }

    /// The feature release, as 21.
    pub fn release(&self) -> u32 {
        self.jdk.release()
    }

    pub fn jdk_home(&self) -> &Path {
        &self.jdk.home
    }

    /// The processor that is emulated unless a launch names another, or `None` where the JVM runs natively.
    pub fn emulated_cpu(&self) -> Option<Cpu> {
        self.emulator.as_ref().map(|_| self.cpu)
    }

    /// The first line of qemu's `--version`, or `None` where the JVM runs natively.
    pub fn emulator_version(&self) -> Option<String> {
        self.emulator.as_ref().map(|emulator| emulator.version().unwrap_or_default())
    }

    /// One of the JDK's programs with these flags for its JVM, ready for its own arguments.
    pub(crate) fn tool(
        &self,
        name: &OsStr,
        emulator_arguments: &[OsString],
        flags: Vec<OsString>,
    ) -> Command {
        let mut command = self.program(&self.jdk.home.join("bin").join(name), emulator_arguments);
        // The JDK's spawn helper is an AArch64 program too, which the kernel could not start.
        let fork = self.emulator.as_ref().map(|_| "-Djdk.lang.Process.launchMechanism=FORK".into());
        let prefix = if name == JAVA { "" } else { "-J" };
        command.args(fork.into_iter().chain(flags).map(|flag| OsString::from_iter([prefix.into(), flag])));
        command
    }

    fn program(&self, path: &Path, emulator_arguments: &[OsString]) -> Command {
        let Some(emulator) = &self.emulator else { return Command::new(path) };
        let mut command = emulator.command();
        // Of several `-cpu` options qemu takes the last.
        let arguments = [&["-cpu".into(), self.cpu.name().into()], emulator_arguments].concat();
        for (index, argument) in arguments.iter().enumerate() {
            let is_cpu = index > 0 && arguments[index - 1] == "-cpu";
            match argument.to_str().filter(|_| is_cpu).and_then(|name| name.parse().ok()) {
                Some(cpu) => command.arg(emulator.model_of(cpu)),
                None => command.arg(argument),
            };
        }
        if let Some(sysroot) = &self.sysroot {
            command.arg("-L").arg(sysroot);
        }
        command.arg(path);
        command
    }
}

fn usual_cpu() -> Result<Cpu> {
    let Some(name) = env::var_os("SEAWAY_CPU").filter(|name| !name.is_empty()) else {
        return Ok(Cpu::default());
    };
    name.to_string_lossy().parse().map_err(|problem| Error::Missing {
        problem: format!("in SEAWAY_CPU, {problem}"),
        remedy: "Correct it, or unset it".into(),
    })
}

fn find_sysroot(jdk: &Jdk) -> Result<Option<PathBuf>> {
    if env::var_os("QEMU_LD_PREFIX").is_some() {
        return Ok(None);
    }
    // Where /lib is merged into /usr, that has the loader too, but is not the root.
    let mut roots = jdk.home.ancestors().filter(|root| !root.ends_with("usr"));
    let has_loader = |root: &&Path| root.join(LOADER).exists();
    let cross_root = || {
        let root = Some(Path::new(CROSS_ROOT)).filter(has_loader);
        root.filter(|root| !(debian::is_available() && lacks_zlib(root, &jdk.home)))
    };
    match roots.find(has_loader).or_else(cross_root) {
        Some(root) => Ok(Some(root.to_owned())),
        // An image that was linked from one of Debian's later JDKs needs that one's later C library.
        None if debian::is_available() => debian::sysroot(jdk.release(), Edition::Runtime).map(Some),
        None => Err(Error::Missing {
            problem: "the AArch64 builds of glibc, libstdc++, libgcc and zlib are missing".into(),
            remedy: format!(
                "Install or unpack them, and set QEMU_LD_PREFIX to the directory that holds {LOADER}"
            ),
        }),
    }
}

/// A cross compiler brings no zlib. Some JDKs have their own built in, but a distribution's names the system's.
fn lacks_zlib(root: &Path, jdk_home: &Path) -> bool {
    if root.join("lib").join(ZLIB).exists() {
        return false;
    }
    let launcher = fs::read(jdk_home.join("lib/libjli.so")).unwrap_or_default();
    launcher.windows(ZLIB.len()).any(|name| name == ZLIB.as_bytes())
}

#[cfg(test)]
mod tests {
    use tempfile::TempDir;

    use super::*;

    #[test]
    fn a_root_without_zlib_suits_only_a_jdk_that_has_its_own() {
        let [root, own_zlib, system_zlib] = [(); 3].map(|()| TempDir::new().unwrap());
        for directory in [&root, &own_zlib, &system_zlib] {
            fs::create_dir(directory.path().join("lib")).unwrap();
        }
        fs::write(own_zlib.path().join("lib/libjli.so"), "\0libc.so.6\0").unwrap();
        fs::write(system_zlib.path().join("lib/libjli.so"), "\0libz.so.1\0libc.so.6\0").unwrap();

        assert!(lacks_zlib(root.path(), system_zlib.path()));
        assert!(!lacks_zlib(root.path(), own_zlib.path()));
        fs::write(root.path().join("lib/libz.so.1"), "").unwrap();
        assert!(!lacks_zlib(root.path(), system_zlib.path()));
    }
}
