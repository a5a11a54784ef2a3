//! Gives the report of a JVM that is still running.
//!
//! The compiler listens on a socket in the cache, which only its owner can enter. It reads nothing there: whoever
//! connects gets the report as JSON.

use std::fs;
use std::io::{self, BufReader, BufWriter, ErrorKind, Write};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::PathBuf;
use std::time::Duration;

use crate::error::{Doing, Error, Result};
use crate::{DetailedReport, cache_directory};

/// How long a caller who has stopped reading may hold up the compiler's exit.
const WRITE_LIMIT: Duration = Duration::from_secs(5);

/// A socket that has its name for as long as this exists.
pub(crate) struct Desk {
    listener: UnixListener,
    path: PathBuf,
}

impl Desk {
    pub(crate) fn open(pid: u32) -> Result<Desk> {
        let path = socket_path(pid)?;
        let action = format!("listen at {} for `seaway stats`", path.display());
        // A compiler that was killed may have left one for an earlier process with this pid.
        let _ = fs::remove_file(&path);
        let desk = Desk { listener: UnixListener::bind(&path).doing(&action)?, path };
        desk.listener.set_nonblocking(true).doing(&action)?;
        Ok(desk)
    }

    pub(crate) fn next_caller(&self) -> Option<UnixStream> {
        self.listener.accept().ok().map(|(caller, _)| caller)
    }
}

impl Drop for Desk {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

pub(crate) fn answer(caller: UnixStream, report: &DetailedReport) -> io::Result<()> {
    caller.set_write_timeout(Some(WRITE_LIMIT))?;
    let mut output = BufWriter::new(caller);
    serde_json::to_writer(&mut output, report)?;
    output.flush()
}

/// The report so far of the JVM with this pid, or of the one that the `seaway java` with this pid runs.
pub fn inquire(pid: u32) -> Result<DetailedReport> {
    let action = format!("get the report of process {pid}");
    match UnixStream::connect(socket_path(pid)?) {
        Err(error) if [ErrorKind::NotFound, ErrorKind::ConnectionRefused].contains(&error.kind()) => {
            Err(Error::Missing {
                problem: format!("process {pid} is not a JVM for which Seaway keeps a report"),
                remedy: "Start it with --stats or --report, as the same user and with the same cache".into(),
            })
        }
        socket => serde_json::from_reader(BufReader::new(socket.doing(&action)?)).doing(&action),
    }
}

fn socket_path(pid: u32) -> Result<PathBuf> {
    Ok(cache_directory()?.join(format!("{pid}.socket")))
}
