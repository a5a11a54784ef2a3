//! How a JVM is to be started, and how it ended.

use std::ffi::{OsStr, OsString};
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;

use seaway_vm::Cpu;

use crate::host::JAVA;
use crate::{Platform, Report, options};

/// How to run `java`. By default it inherits the environment, the working directory and the standard streams.
#[derive(Clone, Debug, Default)]
pub struct Launch {
    pub arguments: Vec<OsString>,
    /// Variables to add to the environment.
    pub environment: Vec<(OsString, OsString)>,
    /// Options for qemu, such as a plugin. They are ignored on AArch64.
    pub emulator_arguments: Vec<OsString>,
    pub directory: Option<PathBuf>,
    /// Collects stdout and stderr in [`Finished`].
    pub capture_output: bool,
    /// Passes termination signals and `SIGQUIT` on to the JVM. This process never again dies of them, and it
    /// exits with the JVM if a compile thread is stuck. So it suits a command that does nothing else.
    pub forward_signals: bool,
    pub time_limit: Option<Duration>,
    /// How long a compile thread may spend on one request before the JVM goes on without it. The default is three
    /// minutes.
    pub answer_limit: Option<Duration>,
    /// Gives each request an entry counter, which the report then shows.
    pub count_entries: bool,
    /// Leaves all but the faults out of the report, which otherwise grows with each compilation. It has no effect
    /// under stress.
    pub reports_only_faults: bool,
    /// Fetches the names of locals and the line numbers too, which only listings use.
    pub source_names: bool,
    /// The seed of a thread that invalidates installed code at random.
    pub stress: Option<u64>,
}

impl Launch {
    pub fn new(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> Launch {
        Launch { arguments: arguments.into_iter().map(Into::into).collect(), ..Launch::default() }
    }

    /// Chooses the emulated processor, in place of the one that `SEAWAY_CPU` names or else a Neoverse N1.
    pub fn emulate(&mut self, cpu: Cpu) {
        self.emulator_arguments.extend(["-cpu", cpu.name()].map(OsString::from));
    }
}

/// A JVM that has exited.
#[derive(Clone, Debug)]
pub struct Finished {
    pub status: ExitStatus,
    /// Empty unless it was captured.
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    /// Empty unless Seaway was the compiler.
    pub report: Report,
}

impl Finished {
    /// The status as a shell gives it: death by a signal is 128 plus its number.
    pub fn exit_code(&self) -> u8 {
        self.status.code().or(self.status.signal().map(|signal| 128 + signal)).map_or(1, |code| code as u8)
    }
}

impl Platform {
    /// Runs `java` or another tool. Our flags come first, so that the user's can override them.
    pub(crate) fn command(&self, tool: &OsStr, flags: Vec<OsString>, launch: &Launch) -> Command {
        let mut command = self.tool(tool, &launch.emulator_arguments, flags);
        if tool == JAVA {
            command.args(options::without_inherited(&launch.arguments));
        } else {
            command.args(&launch.arguments);
        }
        command.envs(launch.environment.iter().cloned());
        if let Some(directory) = &launch.directory {
            command.current_dir(directory);
        }
        if launch.capture_output {
            command.stdout(Stdio::piped()).stderr(Stdio::piped());
        }
        command
    }
}
