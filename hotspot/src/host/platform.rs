//! An AArch64 JDK together with the means to run it on this machine.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use seaway_vm::Cpu;

use super::debian;
use super::emulator::Emulator;
use super::jdk::{Choice, DEFAULT_RELEASE, Jdk};
use crate::error::{Error, Result};

const LOADER: &str = "lib/ld-linux-aarch64.so.1";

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
}

impl Platform {
    /// Uses the JDK whose home is named, or else finds one of the release that is named, as `21`, or else of 17.
    /// On Debian, whatever is missing is fetched into the cache.
    pub fn locate(jdk: Option<&Path>) -> Result<Platform> {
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
                Jdk::servable(release).map_or_else(|| Jdk::fetched(release, &remedy), Ok)?
            }
        };
        jdk.check_servable()?;
        let cpu = usual_cpu()?;
        if jdk.runs_natively() {
            return Ok(Platform { jdk, emulator: None, sysroot: None, cpu });
        }
        let emulator = Some(Emulator::locate()?);
        let sysroot = find_sysroot(&jdk.home)?;
        Ok(Platform { jdk, emulator, sysroot, cpu })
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

    /// The `java` command, ready for its arguments.
    pub(crate) fn java(&self, emulator_arguments: &[OsString]) -> Command {
        let java = self.jdk.home.join("bin/java");
        let Some(emulator) = &self.emulator else { return Command::new(java) };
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
        // The JDK's spawn helper is an AArch64 program too, which the kernel could not start.
        command.arg(java).arg("-Djdk.lang.Process.launchMechanism=FORK");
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

fn find_sysroot(jdk_home: &Path) -> Result<Option<PathBuf>> {
    if env::var_os("QEMU_LD_PREFIX").is_some() {
        return Ok(None);
    }
    // Where /lib is merged into /usr, that has the loader too, but is not the root.
    let roots = jdk_home.ancestors().filter(|root| !root.ends_with("usr"));
    let mut candidates = roots.chain([Path::new("/usr/aarch64-linux-gnu")]);
    match candidates.find(|root| root.join(LOADER).exists()) {
        Some(root) => Ok(Some(root.to_owned())),
        None if debian::is_available() => debian::sysroot(DEFAULT_RELEASE).map(Some),
        None => Err(Error::Missing {
            problem: "the AArch64 builds of glibc, libstdc++, libgcc and zlib are missing".into(),
            remedy: format!(
                "Install or unpack them, and set QEMU_LD_PREFIX to the directory that holds {LOADER}"
            ),
        }),
    }
}
