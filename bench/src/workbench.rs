//! What every launch needs: the compiled programs, ecj, and the instruction counter.

use std::env;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use seaway::hotspot::{Platform, compile_java, debian_package};
use seaway::vm::Cpu;
use tempfile::TempDir;

use crate::programs::{self, ECJ, Group, Library, Program};

pub(crate) const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/java");
const COUNTER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../src/run/counter.c");
const DEBIAN_JARS: &str = "usr/share/java";

pub(crate) struct Workbench {
    pub(crate) jdk: Option<PathBuf>,
    pub(crate) release: u32,
    /// The emulated processor. `None` on AArch64 hardware.
    pub(crate) cpu: Option<Cpu>,
    pub(crate) class_path: OsString,
    /// Changes with the programs' sources and the compiler that built them.
    pub(crate) edition: String,
    /// `None` on AArch64 hardware, as is the counter.
    pub(crate) emulator: Option<String>,
    pub(crate) counter: Option<PathBuf>,
    pub(crate) scratch: TempDir,
}

impl Workbench {
    pub(crate) fn prepare(
        programs: &[&Program],
        jdk: Option<&Path>,
        cpu: Option<Cpu>,
        ecj: Option<&Path>,
    ) -> Result<Workbench> {
        let platform = Platform::locate(jdk)?;
        let (release, emulator) = (platform.release(), platform.emulator_version());
        let scratch = TempDir::with_prefix("seaway-bench-")
            .context("cannot create a temporary directory (TMPDIR says where)")?;
        let counter = emulator.as_ref().map(|version| build_counter(version, scratch.path())).transpose()?;

        let packages = Group::DEFAULT.map(Group::name).into_iter().chain(["harness", Group::Idioms.name()]);
        let classes = compile_java(&sources(packages)?, &[], jdk)?;
        let edition = classes.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let mut class_path = vec![classes];
        if let Some(program) = programs.iter().find(|program| program.group == Group::Modern) {
            ensure!(release >= 25, "`{}` needs JDK 25, not {release}; add --jdk 25", program.name());
            class_path.push(compile_java(&sources([Group::Modern.name()])?, &class_path, jdk)?);
        }
        for group in [Group::Vectors, Group::Exempt] {
            if programs.iter().any(|program| program.group == group) {
                class_path.push(compile_java(&sources([group.name()])?, &class_path, jdk)?);
            }
        }
        let common = class_path.clone();
        for program in programs {
            let Some(library) = program.library else { continue };
            let jar = if program.name() == ECJ.name() { find_ecj(ecj, library)? } else { fetch(library)? };
            let source = Path::new(SOURCES).join(program.source_file());
            let driver = compile_java(&[source], &[&common[..], std::slice::from_ref(&jar)].concat(), jdk)?;
            class_path.extend([jar, driver]);
        }
        let class_path = env::join_paths(class_path).context("cannot make a class path")?;
        Ok(Workbench {
            jdk: jdk.map(Path::to_owned),
            release,
            cpu: platform.emulated_cpu().map(|usual| cpu.unwrap_or(usual)),
            class_path,
            edition,
            emulator,
            counter,
            scratch,
        })
    }
}

/// All but those that need a library.
fn sources(packages: impl IntoIterator<Item = &'static str>) -> Result<Vec<PathBuf>> {
    let mut sources = Vec::new();
    for package in packages {
        let directory = Path::new(SOURCES).join(package);
        let context =
            || format!("cannot read {}; rebuild the benchmark if it has moved", directory.display());
        for entry in fs::read_dir(&directory).with_context(context)? {
            sources.push(entry.with_context(context)?.path());
        }
    }
    let needs_library =
        |path: &Path| programs::all().any(|it| it.library.is_some() && path.ends_with(it.source_file()));
    sources.retain(|path| path.extension().is_some_and(|it| it == "java") && !needs_library(path));
    sources.sort();
    Ok(sources)
}

fn find_ecj(named: Option<&Path>, library: Library) -> Result<PathBuf> {
    if let Some(jar) = named {
        ensure!(jar.is_file(), "--ecj names {}, which is not a file; name ecj's jar", jar.display());
        return Ok(jar.to_owned());
    }
    fetch(library).context("--ecj JAR names a copy of ecj of your own")
}

fn fetch(Library { package, jar }: Library) -> Result<PathBuf> {
    let root = debian_package(package).with_context(|| format!("cannot fetch {package}"))?;
    Ok(root.join(DEBIAN_JARS).join(jar))
}

fn build_counter(emulator_version: &str, directory: &Path) -> Result<PathBuf> {
    let library = directory.join("counter.so");
    let output = Command::new(env::var_os("CC").unwrap_or_else(|| "cc".into()))
        .args(["-O2", "-Wall", "-Wextra", "-shared", "-fPIC", COUNTER, "-o"])
        .arg(&library)
        .arg(format!("-DAPI_VERSION={}", plugin_api(emulator_version)))
        .output()
        .context("cannot run a C compiler for the instruction counter; install cc, or name one in CC")?;
    let complaints = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "cannot build the instruction counter:\n{complaints}");
    Ok(library)
}

/// qemu 9 stopped accepting version 1, though nothing that the counter uses has changed.
fn plugin_api(emulator_version: &str) -> u32 {
    let major = emulator_version.split_once("version ").and_then(|(_, number)| number.split('.').next());
    if major.and_then(|major| major.parse::<u32>().ok()).is_some_and(|major| major >= 9) { 2 } else { 1 }
}
