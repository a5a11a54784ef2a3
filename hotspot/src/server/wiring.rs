//! Makes what a JVM and its compiler share, and the command that tells the agent of it.

use std::ffi::OsString;
use std::io::{self, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::process::Command;
use std::thread;

use super::{Line, runs_a_program, vm_options};
use crate::error::{Doing, Error, Result};
use crate::host::{self, JAVA};
use crate::shared_file::SharedFile;
use crate::{Launch, Platform, agent, options};

const MOST_CHANNELS: usize = 16;

/// The compiler's side.
pub(super) struct Wiring {
    pub(super) lines: Vec<Line>,
    pub(super) shared: SharedFile,
    /// The number under which the JVM has the shared file.
    pub(super) shared_descriptor: u32,
}

impl Wiring {
    /// Also gives the JVM's command, and the descriptors that it must inherit.
    pub(super) fn prepare(
        platform: &Platform,
        launch: &Launch,
        lifeline: Option<OwnedFd>,
    ) -> Result<(Wiring, Command, Vec<OwnedFd>)> {
        let vm_options = vm_options(launch);
        options::check(platform.release(), &vm_options).map_err(Error::Unservable)?;
        let jar = host::compile_agent(platform)?;
        // By default the VM has fewer top-tier threads than cores. Any beyond the channels take turns.
        let channel_count = thread::available_parallelism().map_or(1, usize::from).clamp(2, MOST_CHANNELS);
        let (mut lines, mut inherited) = (Vec::new(), Vec::<OwnedFd>::new());
        for _ in 0..channel_count {
            let (ours, theirs) = UnixStream::pair().doing("open a channel to the JVM")?;
            lines.push(Line::new(ours));
            inherited.push(theirs.into());
        }
        let make_file = "create a temporary file (TMPDIR says where)";
        let (ticket, mut variable) = ticket(lifeline.as_ref(), &inherited).doing(make_file)?;
        variable.push(":");
        variable.extend(platform.seaway_home.iter().map(|home| home.as_os_str()));
        let shared = SharedFile::create().doing(make_file)?;
        let descriptor = shared.descriptor().doing("share a file with the JVM")?;
        let shared_descriptor = descriptor.as_raw_fd() as u32;
        inherited.extend([ticket, descriptor].into_iter().chain(lifeline));

        let mut flags = agent::flags(platform.release(), &jar, launch.stress.is_some());
        if options::needs_steady_thresholds(&vm_options) {
            flags.push(agent::STEADY_THRESHOLDS.into());
        }
        if !runs_a_program(&vm_options) {
            flags.extend(agent::DORMANT.map(Into::into));
        }
        let mut command = platform.command(JAVA.as_ref(), flags, launch);
        command.env(agent::VARIABLE, variable);
        Ok((Wiring { lines, shared, shared_descriptor }, command, inherited))
    }
}

/// The file by which the agent knows that the descriptors are its own, and the list of their numbers that it holds.
fn ticket(lifeline: Option<&OwnedFd>, channels: &[OwnedFd]) -> io::Result<(OwnedFd, OsString)> {
    let mut file = tempfile::tempfile()?;
    let first = [file.as_raw_fd(), lifeline.map_or(-1, AsRawFd::as_raw_fd)];
    let numbers = first.into_iter().chain(channels.iter().map(AsRawFd::as_raw_fd));
    let list = numbers.map(|number| number.to_string()).collect::<Vec<_>>().join(",");
    file.write_all(list.as_bytes())?;
    Ok((file.into(), list.into()))
}
