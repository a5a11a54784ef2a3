//! Launches a JVM with the agent in it, and runs the threads that serve the agent until the JVM exits.
//!
//! The JVM inherits one end of each channel and a file with no name. Nothing can be reached through the file system,
//! and nothing is left behind however either process ends.

mod line;
mod preparation;
mod worker;

use std::env;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use seaway_vm::protocols::HOTSPOT_17;

use crate::error::{Doing, Error, Result};
use crate::history::History;
use crate::install::Installer;
use crate::jit::Classic;
use crate::process::{Jvm, Killer};
use crate::shared_file::SharedFile;
use crate::{AnyReleaseJit, Finished, Jit, Launch, Platform, agent, host, options};
use line::Line;
use preparation::Progress;

/// The compiler recurses over graphs. Only the pages that it touches are real.
const COMPILE_STACK_SIZE: usize = 256 << 20;
const MOST_CHANNELS: usize = 16;
/// Far less than the trap log takes to fill, at several microseconds a trap.
const DRAIN_PERIOD: Duration = Duration::from_millis(50);
const ANSWER_LIMIT: Duration = Duration::from_secs(180);
/// How long a compilation may go on after its JVM has ended.
const GRACE: Duration = Duration::from_secs(10);

/// What the compile threads of one launch share.
struct Server<'a> {
    jit: &'a dyn Jit,
    compiler: &'a dyn AnyReleaseJit,
    release: u32,
    launch: &'a Launch,
    history: History,
    /// The number under which the JVM has the shared file.
    shared_descriptor: u32,
    killer: Killer,
    has_agent: AtomicBool,
    progress: Mutex<Progress>,
    installer: OnceLock<Installer>,
    /// Why we ended the JVM, if we did.
    refusal: OnceLock<&'static str>,
    /// The first failure that belongs to no one compilation.
    complaint: OnceLock<String>,
}

impl Server<'_> {
    /// Ends a JVM whose flags rule Seaway out. No failure of ours is a reason to.
    fn refuse(&self, reason: &'static str) {
        self.refusal.get_or_init(|| reason);
        self.killer.kill();
    }

    fn complain(&self, complaint: String) {
        self.complaint.get_or_init(|| complaint);
    }

    fn serve(&self, jvm: &mut Jvm, lines: &[Line]) -> Result<Finished> {
        let (running, exited) = mpsc::channel::<()>();
        thread::scope(|scope| {
            scope.spawn(move || {
                while exited.recv_timeout(DRAIN_PERIOD) == Err(RecvTimeoutError::Timeout) {
                    self.history.drain();
                    lines
                        .iter()
                        .for_each(|line| line.cut_if_late(self.launch.answer_limit.unwrap_or(ANSWER_LIMIT)));
                }
            });
            for line in lines {
                let builder =
                    thread::Builder::new().name("seaway compiler".into()).stack_size(COMPILE_STACK_SIZE);
                let start = |socket| builder.spawn_scoped(scope, || worker::serve(self, line, socket));
                if let Err(error) = line.socket.try_clone().and_then(start) {
                    line.close();
                    self.complain(format!("a compile thread could not be started: {error}"));
                }
            }
            let finished = jvm.wait(self.launch);
            drop(running);
            // A child of the JVM might still hold the other ends.
            lines.iter().for_each(Line::close);
            if let (Ok(finished), true) = (&finished, self.launch.forward_signals) {
                exit_if_stuck(lines, finished);
            }
            finished
        })
    }
}

pub(crate) fn run(platform: &Platform, jit: &dyn Jit, launch: &Launch) -> Result<Finished> {
    let (release, classic) = (platform.release(), Classic(jit));
    let compiler = match jit.for_any_release() {
        Some(compiler) => compiler,
        None if release == HOTSPOT_17.release => &classic,
        None => {
            return Err(Error::Unservable(format!(
                "it is JDK {release}, and this compiler knows only JDK 17"
            )));
        }
    };
    check_options(release, launch)?;
    let classes = host::compile_agent(platform)?;
    // By default the VM has fewer top-tier threads than cores. Any beyond the channels take turns.
    let channel_count = thread::available_parallelism().map_or(1, usize::from).clamp(2, MOST_CHANNELS);
    let (mut lines, mut inherited) = (Vec::new(), Vec::<OwnedFd>::new());
    for _ in 0..channel_count {
        let (ours, theirs) = UnixStream::pair().doing("open a channel to the JVM")?;
        lines.push(Line::new(ours));
        inherited.push(theirs.into());
    }
    let command =
        platform.command(agent::flags(release, &classes, &inherited, launch.stress.is_some()), launch);
    let shared = SharedFile::create().doing("create a temporary file (TMPDIR says where)")?;
    let descriptor = shared.descriptor().doing("share a file with the JVM")?;
    let shared_descriptor = descriptor.as_raw_fd() as u32;
    inherited.push(descriptor);

    let mut jvm = Jvm::spawn(command, inherited)?;
    let server = Server {
        jit,
        compiler,
        release,
        launch,
        history: History::new(shared, launch.reports_only_faults && launch.stress.is_none()),
        shared_descriptor,
        killer: jvm.killer(),
        has_agent: AtomicBool::new(false),
        installer: OnceLock::new(),
        progress: Mutex::default(),
        refusal: OnceLock::new(),
        complaint: OnceLock::new(),
    };
    let finished = server.serve(&mut jvm, &lines)?;
    if let Some(reason) = server.refusal.into_inner() {
        return Err(Error::Unservable(reason.into()));
    }
    if let Some(complaint) = server.complaint.get() {
        eprintln!("seaway: {complaint}, so methods may have been left to C1");
    }
    // A JVM that failed to start has said why itself.
    if finished.status.success() && !server.has_agent.load(Ordering::Relaxed) && runs_a_program(launch) {
        return Err(Error::Unservable("it ran without starting JVMCI. Check its options".into()));
    }
    Ok(Finished { report: server.history.into_report(launch.count_entries), ..finished })
}

/// A thread cannot be stopped, so only an exit gets away from one that never ends.
fn exit_if_stuck(lines: &[Line], finished: &Finished) {
    let start = Instant::now();
    while lines.iter().any(Line::is_busy) {
        if start.elapsed() > GRACE {
            eprintln!("seaway: a compilation never ended, and its method was left to C1");
            std::process::exit(finished.exit_code().into());
        }
        thread::sleep(GRACE / 2000);
    }
}

fn check_options(release: u32, launch: &Launch) -> Result<()> {
    let arguments = launch.arguments.iter().map(|argument| argument.to_string_lossy().into_owned()).collect();
    let variable = |name: &str| {
        let added =
            launch.environment.iter().rev().find(|(key, _)| key == name).map(|(_, value)| value.clone());
        added.or_else(|| env::var_os(name)).map(|value| value.to_string_lossy().into_owned())
    };
    options::check(release, arguments, variable).map_err(Error::Unservable)
}

/// A few options make `java` print something and exit before it has a VM.
fn runs_a_program(launch: &Launch) -> bool {
    const EARLY_EXITS: [&str; 6] = [
        "-fullversion",
        "--full-version",
        "-Xinternalversion",
        "-Xlog:help",
        "-Xshare:dump",
        "-XX:+PrintFlagsInitial",
    ];
    !launch.arguments.iter().any(|argument| EARLY_EXITS.iter().any(|exit| argument == exit))
}
