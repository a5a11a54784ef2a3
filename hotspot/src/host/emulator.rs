//! Finds or fetches `qemu-aarch64`.

use std::env;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use seaway_vm::Cpu;

use super::cache::Cache;
use super::debian::{self, Apt};
use crate::error::{Doing, Error, Result};

const CACHE_ENTRY: &str = "qemu";
/// Only the dynamically linked one loads plugins, so it comes first.
const PROGRAMS: [&str; 2] = ["qemu-aarch64", "qemu-aarch64-static"];

#[derive(Clone, Debug)]
pub(super) struct Emulator {
    pub(super) program: PathBuf,
    /// Libraries that were fetched with it, because the machine lacks them.
    libraries: Vec<PathBuf>,
}

impl Emulator {
    pub(super) fn locate() -> Result<Emulator> {
        if let Some(name) = env::var_os("SEAWAY_QEMU").filter(|name| !name.is_empty()) {
            let program = which::which(&name).map_err(|_| Error::Missing {
                problem: format!("SEAWAY_QEMU names {}, which is not a program", name.display()),
                remedy: "Point it at qemu-aarch64, or unset it".into(),
            })?;
            return Ok(Emulator { program, libraries: Vec::new() });
        }
        if let Some(program) = PROGRAMS.iter().find_map(|name| which::which(name).ok()) {
            return Ok(Emulator { program, libraries: Vec::new() });
        }
        let cache = Cache::open()?;
        if cache.existing(CACHE_ENTRY).is_none() && !debian::is_available() {
            return Err(Error::Missing {
                problem: "qemu-aarch64 is needed to run AArch64 code here, and is not on the PATH".into(),
                remedy: "Install your system's qemu-user package, or name the program in SEAWAY_QEMU".into(),
            });
        }
        let root = cache.entry(CACHE_ENTRY, fetch)?;
        Emulator::unpacked_in(&root).ok_or_else(|| Error::Missing {
            problem: format!("there is no qemu-aarch64 in {}", root.display()),
            remedy: "Remove that directory, and it will be fetched again".into(),
        })
    }

    fn unpacked_in(root: &Path) -> Option<Emulator> {
        let program =
            PROGRAMS.iter().map(|name| root.join("usr/bin").join(name)).find(|path| path.exists())?;
        let multiarch = format!("{}-linux-gnu", env::consts::ARCH);
        let libraries = ["usr/lib", "lib"].map(|directory| root.join(directory).join(&multiarch));
        Some(Emulator { program, libraries: libraries.into_iter().filter(|path| path.is_dir()).collect() })
    }

    /// A command that still lacks the guest program.
    pub(super) fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        // Before 2.76, a lock in GLib's own allocator can hang the child of a guest that forks while it has threads.
        if env::var_os("G_SLICE").is_none() {
            command.env("G_SLICE", "always-malloc").args(["-U", "G_SLICE"]);
        }
        if !self.libraries.is_empty()
            && let Ok(path) = env::join_paths(&self.libraries)
        {
            // The guest gets the environment as it was.
            command.env("LD_LIBRARY_PATH", path);
            match env::var_os("LD_LIBRARY_PATH") {
                Some(path) => command.arg("-E").arg(OsString::from_iter(["LD_LIBRARY_PATH=".into(), path])),
                None => command.args(["-U", "LD_LIBRARY_PATH"]),
            };
        }
        command
    }

    /// What `-cpu` takes for a processor. Before 8.2, qemu has only others with the same vectors.
    pub(super) fn model_of(&self, cpu: Cpu) -> &'static str {
        let stand_in = match cpu {
            Cpu::NeoverseV1 => "a64fx,sve-default-vector-length=32",
            Cpu::NeoverseN2 => "max,pauth=off,sve-default-vector-length=16",
            _ => return cpu.name(),
        };
        let models = self.command().args(["-cpu", "help"]).output().map(|output| output.stdout);
        let is_known = String::from_utf8_lossy(&models.unwrap_or_default()).contains(cpu.name());
        if is_known { cpu.name() } else { stand_in }
    }

    /// The first line of `--version`, if it runs at all.
    pub(super) fn version(&self) -> Option<String> {
        let output =
            self.command().arg("--version").output().ok().filter(|output| output.status.success())?;
        String::from_utf8_lossy(&output.stdout).lines().next().map(String::from)
    }
}

fn fetch(root: &Path) -> Result<()> {
    let architecture = debian::host_architecture()?;
    let apt = Apt::update("qemu", &architecture, root)?;
    if let Ok(libraries) = apt.missing_libraries("qemu-user") {
        let packages: Vec<&str> = libraries.iter().map(String::as_str).chain(["qemu-user"]).collect();
        apt.unpack(&packages)?;
    }
    if Emulator::unpacked_in(root).and_then(|emulator| emulator.version()).is_none() {
        for directory in ["usr", "lib"].map(|name| root.join(name)).iter().filter(|path| path.exists()) {
            fs::remove_dir_all(directory).doing("discard an emulator that does not run")?;
        }
        apt.unpack(&["qemu-user-static"])?;
    }
    apt.finish()?;
    remove_other_emulators(root).doing("trim the fetched qemu")
}

/// The package emulates some thirty architectures.
fn remove_other_emulators(root: &Path) -> std::io::Result<()> {
    for entry in fs::read_dir(root.join("usr/bin"))? {
        let entry = entry?;
        if !PROGRAMS.iter().any(|name| entry.file_name() == *name) {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}
