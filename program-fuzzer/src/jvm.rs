//! Launches the JVMs that are compared, and javac.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use seaway_hotspot::{Compiler, Error, Launch, Platform, Report, find_jdk_home};
use wait_timeout::ChildExt;

use crate::mode::HEAP_SIZE;
use crate::subject::{self, Seaway, Subject};

/// Whose interpreter gives the right answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Oracle {
    /// That of the VM under test.
    Same,
    /// That of the host's JDK, which is much faster than an emulated one.
    Host,
}

/// How a JVM ended.
pub(crate) struct Exit {
    pub ending: Ending,
    pub report: Report,
    pub output: String,
}

pub(crate) enum Ending {
    Normal,
    Failed(ExitStatus),
    TimedOut,
}

pub(crate) struct Jvms<'a> {
    pub host: PathBuf,
    /// That of the JVM under test.
    pub release: u32,
    /// The AArch64 JVM and its compiler, unless the subject is the host's C2.
    target: Option<(Platform, &'a Seaway)>,
    oracle: Oracle,
}

impl<'a> Jvms<'a> {
    pub(crate) fn locate(subject: &'a Subject, oracle: Oracle, host_jdk: Option<&Path>) -> Result<Jvms<'a>> {
        let target = match subject {
            Subject::Seaway(seaway) => Some((Platform::locate(seaway.jdk.as_deref())?, seaway)),
            Subject::HostC2 => None,
        };
        let release = target.as_ref().map_or(17, |(platform, _)| platform.release());
        Ok(Jvms { host: find_host_jdk(host_jdk, release)?, release, target, oracle })
    }

    pub(crate) fn javac(&self, sources: &[PathBuf], class_path: &Path, classes: &Path) -> Result<()> {
        let output = Command::new(self.host.join("bin/javac"))
            .args(["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-J-Xmn256m", "-proc:none", "-nowarn"])
            .args(["-XDstringConcat=inline", VECTOR_API])
            .args([Path::new("-cp"), class_path, Path::new("-d"), classes])
            .args(sources)
            .output()
            .context("cannot start javac")?;
        ensure!(output.status.success(), "javac failed:\n{}", String::from_utf8_lossy(&output.stderr));
        Ok(())
    }

    pub(crate) fn run_oracle(&self, arguments: &[String], directory: &Path, limit: Duration) -> Result<Exit> {
        let arguments = [
            &["-XX:+UseSerialGC", "-Xmn2m", VECTOR_API].map(str::to_owned)[..],
            &HEAP_SIZE.map(str::to_owned),
            arguments,
        ]
        .concat();
        match (&self.target, self.oracle) {
            (Some((platform, _)), Oracle::Same) => {
                run_target(platform, Compiler::None, &launch(&arguments, directory, limit))
            }
            _ => self.run_host(&["-Xint"], &arguments, directory, limit),
        }
    }

    pub(crate) fn run_subject(
        &self,
        arguments: &[String],
        listings: Option<&Mutex<String>>,
        directory: &Path,
        limit: Duration,
    ) -> Result<Exit> {
        let arguments = &[&[VECTOR_API.to_owned()], arguments].concat()[..];
        let Some((platform, seaway)) = &self.target else {
            return self.run_host(&C2_OPTIONS, arguments, directory, limit);
        };
        let mut arguments = [&[WHOLE_EXCEPTIONS.to_owned()], arguments].concat();
        if self.release == 17 {
            arguments.splice(0..0, PLAIN_BUFFER_CHECKS.map(str::to_owned));
        }
        let mut launch = Launch {
            count_entries: true,
            stress: seaway.is_stressed.then_some(1),
            ..launch(&arguments, directory, limit)
        };
        seaway.cpu.into_iter().for_each(|cpu| launch.emulate(cpu));
        run_target(platform, Compiler::Seaway(&subject::Compiler { seaway, listings }), &launch)
    }

    fn run_host(
        &self,
        options: &[&str],
        arguments: &[String],
        directory: &Path,
        limit: Duration,
    ) -> Result<Exit> {
        let log_path = directory.join("output.txt");
        let log = File::create(&log_path)?;
        let mut java = Command::new(self.host.join("bin/java"))
            .args(options)
            .args(arguments)
            .current_dir(directory)
            .stdin(Stdio::null())
            .stdout(log.try_clone()?)
            .stderr(log)
            .spawn()
            .context("cannot start the host's java")?;
        let ending = match java.wait_timeout(limit)? {
            Some(status) if status.success() => Ending::Normal,
            Some(status) => Ending::Failed(status),
            None => {
                java.kill()?;
                java.wait()?;
                Ending::TimedOut
            }
        };
        let output = String::from_utf8_lossy(&fs::read(log_path)?).into_owned();
        Ok(Exit { ending, report: Report::default(), output })
    }
}

/// On 17, C1's own code for a buffer's index throws with another message and trace than the interpreter's.
const PLAIN_BUFFER_CHECKS: [&str; 3] =
    ["-XX:+UnlockDiagnosticVMOptions", "-XX:DisableIntrinsic=_checkIndex", "-XX:-PrintWarnings"];
const VECTOR_API: &str = "--add-modules=jdk.incubator.vector";
/// Without this, an exception that is thrown often loses its message and stack trace.
const WHOLE_EXCEPTIONS: &str = "-XX:-OmitStackTraceInFastThrow";
/// Left to itself, C2 leaves intrinsics out of the stack traces that they should be in.
const C2_OPTIONS: [&str; 5] = [
    WHOLE_EXCEPTIONS,
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:DisableIntrinsic=_arraycopy",
    "-XX:CompileCommand=quiet",
    "-XX:CompileCommand=compileonly,fuzz.*::*",
];

fn launch(arguments: &[String], directory: &Path, limit: Duration) -> Launch {
    Launch {
        directory: Some(directory.to_owned()),
        capture_output: true,
        time_limit: Some(limit),
        ..Launch::new(arguments)
    }
}

fn run_target(platform: &Platform, compiler: Compiler, launch: &Launch) -> Result<Exit> {
    let finished = match platform.run(compiler, launch) {
        Err(Error::TimedOut(_)) => {
            return Ok(Exit { ending: Ending::TimedOut, report: Report::default(), output: String::new() });
        }
        result => result?,
    };
    let ending = if finished.status.success() { Ending::Normal } else { Ending::Failed(finished.status) };
    let output = String::from_utf8_lossy(&[finished.stdout, finished.stderr].concat()).into_owned();
    Ok(Exit { ending, report: finished.report, output })
}

/// Any other release would word its exception messages differently.
fn find_host_jdk(named: Option<&Path>, release: u32) -> Result<PathBuf> {
    let mut homes = vec![find_jdk_home(named)?];
    if named.is_none() {
        homes.extend(fs::read_dir("/usr/lib/jvm").into_iter().flatten().flatten().map(|entry| entry.path()));
    }
    let is_usable = |home: &PathBuf| {
        let properties = fs::read_to_string(home.join("release")).unwrap_or_default();
        properties.contains(&format!("JAVA_VERSION=\"{release}")) && home.join("bin/javac").exists()
    };
    let home = homes.into_iter().find(is_usable);
    home.with_context(|| {
        format!("found no JDK {release} with javac. Install one, and name it with --host-jdk")
    })
}
