//! Launches a JVM with the agent in it, and runs the threads that serve the agent until the JVM exits.
//!
//! The JVM inherits one end of each channel and a file with no name. Neither can be reached through the file system,
//! nor is left behind however either process ends.

mod apart;
mod line;
mod preparation;
mod wiring;
mod worker;

use std::env;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use seaway_vm::protocols::HOTSPOT_17;

use crate::error::{Error, Result};
use crate::history::History;
use crate::inquiry::{self, Desk};
use crate::install::Installer;
use crate::jit::Classic;
use crate::process::{Jvm, Killer};
use crate::{AnyReleaseJit, DetailedReport, Finished, Jit, Launch, Platform, options};
pub(crate) use apart::run_apart;
use line::Line;
use preparation::Progress;
use wiring::Wiring;

/// The compiler recurses over graphs. Only the pages that it touches are real.
const COMPILE_STACK_SIZE: usize = 256 << 20;
/// Far less than the trap log takes to fill, at several microseconds a trap.
const DRAIN_PERIOD: Duration = Duration::from_millis(50);
const ANSWER_LIMIT: Duration = Duration::from_secs(180);
/// How long a compilation may go on after its JVM has ended.
const GRACE: Duration = Duration::from_secs(10);

/// A JVM that has been served to its end.
#[non_exhaustive]
pub struct Served {
    /// The status means nothing if the JVM was not our child.
    pub finished: Finished,
    pub details: DetailedReport,
    pub pid: u32,
    /// False if the JVM ended before it came to the program.
    pub had_agent: bool,
    /// The first failure that belongs to no one compilation, such as the agent's.
    pub complaint: Option<String>,
    /// A JVM that is not our child waits, at the last step of its exit, for this process to end.
    waiting: Option<Killer>,
    _late_log: Option<apart::LateLog>,
}

impl Served {
    /// Kills a JVM that still waits for us, which is the only way to tell its parent of a failure.
    pub fn fail(&self) {
        self.waiting.into_iter().for_each(Killer::kill);
    }
}

/// What the compile threads of one launch share.
struct Server<'a> {
    jit: &'a dyn Jit,
    compiler: &'a dyn AnyReleaseJit,
    release: u32,
    launch: &'a Launch,
    lines: Vec<Line>,
    history: History,
    /// The number under which the JVM has the shared file.
    shared_descriptor: u32,
    /// `None` if a JVM that we cannot serve is to go on without us.
    killer: Option<Killer>,
    has_agent: AtomicBool,
    progress: Mutex<Progress>,
    installer: OnceLock<Installer>,
    /// Why we ended the JVM, if we did.
    refusal: OnceLock<&'static str>,
    /// The first failure that belongs to no one compilation.
    complaint: OnceLock<String>,
}

impl<'a> Server<'a> {
    fn new(
        platform: &Platform,
        (jit, compiler): (&'a dyn Jit, &'a dyn AnyReleaseJit),
        launch: &'a Launch,
        Wiring { lines, shared, shared_descriptor }: Wiring,
        killer: Option<Killer>,
    ) -> Server<'a> {
        Server {
            jit,
            compiler,
            release: platform.release(),
            launch,
            lines,
            history: History::new(shared, launch.reports_only_faults && launch.stress.is_none()),
            shared_descriptor,
            killer,
            has_agent: AtomicBool::new(false),
            installer: OnceLock::new(),
            progress: Mutex::default(),
            refusal: OnceLock::new(),
            complaint: OnceLock::new(),
        }
    }

    /// Ends or leaves a JVM whose flags rule Seaway out. No failure of ours is a reason to.
    fn refuse(&self, reason: &'static str) {
        if let Some(killer) = self.killer {
            self.refusal.get_or_init(|| reason);
            killer.kill();
        } else {
            eprintln!("seaway: this JVM runs without Seaway: {reason}");
            self.lines.iter().for_each(Line::close);
        }
    }

    fn complain(&self, complaint: String) {
        self.complaint.get_or_init(|| complaint);
    }

    fn report(&self) -> DetailedReport {
        self.history.report(self.launch.count_entries)
    }

    /// Serves the JVM until `wait` returns. Meanwhile the report can be asked for under each of `askable_pids`.
    fn serve(&self, askable_pids: &[u32], wait: impl FnOnce() -> Result<Finished>) -> Result<Finished> {
        let open = |&pid| Desk::open(pid).inspect_err(|error| eprintln!("seaway: {error}")).ok();
        let desks: Vec<Desk> = askable_pids.iter().filter_map(open).collect();
        let (running, exited) = mpsc::channel::<()>();
        thread::scope(|scope| {
            scope.spawn(move || {
                while exited.recv_timeout(DRAIN_PERIOD) == Err(RecvTimeoutError::Timeout) {
                    self.history.drain();
                    let limit = self.launch.answer_limit.unwrap_or(ANSWER_LIMIT);
                    self.lines.iter().for_each(|line| line.cut_if_late(limit));
                    for caller in desks.iter().filter_map(Desk::next_caller) {
                        // A caller who gets no answer says so.
                        let _ = thread::Builder::new()
                            .spawn_scoped(scope, || inquiry::answer(caller, &self.report()));
                    }
                }
            });
            for line in &self.lines {
                let builder =
                    thread::Builder::new().name("seaway compiler".into()).stack_size(COMPILE_STACK_SIZE);
                let start = |socket| builder.spawn_scoped(scope, || worker::serve(self, line, socket));
                if let Err(error) = line.socket.try_clone().and_then(start) {
                    line.close();
                    self.complain(format!("a compile thread could not be started: {error}"));
                }
            }
            let finished = wait();
            drop(running);
            // A child of the JVM might still hold the other ends.
            self.lines.iter().for_each(Line::close);
            if let (Ok(finished), true) = (&finished, self.launch.forward_signals) {
                exit_if_stuck(&self.lines, finished);
            }
            finished
        })
    }

    fn conclude(&self, finished: Finished, pid: u32) -> Result<Served> {
        if let Some(&reason) = self.refusal.get() {
            return Err(Error::Unservable(reason.into()));
        }
        if let Some(complaint) = self.complaint.get() {
            eprintln!("seaway: {complaint}, so methods may have been left to C1");
        }
        let details = self.report();
        let finished = Finished { report: details.plain(), ..finished };
        Ok(Served {
            finished,
            details,
            pid,
            had_agent: self.has_agent.load(Ordering::Relaxed),
            complaint: self.complaint.get().cloned(),
            waiting: None,
            _late_log: None,
        })
    }
}

/// Runs the JVM as a child.
pub(crate) fn run(platform: &Platform, jit: &dyn Jit, launch: &Launch, is_askable: bool) -> Result<Served> {
    let classic = Classic(jit);
    let compiler = compiler_for(platform.release(), &classic)?;
    let (wiring, command, inherited) = Wiring::prepare(platform, launch, None)?;
    let mut jvm = Jvm::spawn(command, inherited)?;
    let pid = jvm.killer().pid();
    let server = Server::new(platform, (jit, compiler), launch, wiring, Some(jvm.killer()));
    let pids = [pid, std::process::id()];
    let finished = server.serve(if is_askable { &pids } else { &[] }, || jvm.wait(launch))?;
    let served = server.conclude(finished, pid)?;
    // A JVM that failed to start has said why itself.
    if served.finished.status.success() && !served.had_agent && runs_a_program(&vm_options(launch)) {
        return Err(Error::Unservable("it ran without starting JVMCI. Check its options".into()));
    }
    Ok(served)
}

fn compiler_for<'a>(release: u32, classic: &'a Classic) -> Result<&'a dyn AnyReleaseJit> {
    match classic.0.for_any_release() {
        Some(compiler) => Ok(compiler),
        None if release == HOTSPOT_17.release => Ok(classic),
        None => Err(Error::Unservable(format!("it is JDK {release}, and this compiler knows only JDK 17"))),
    }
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

pub(crate) fn check_options(release: u32, launch: &Launch) -> Result<()> {
    options::check(release, &vm_options(launch)).map_err(Error::Unservable)
}

fn vm_options(launch: &Launch) -> Vec<String> {
    let arguments = launch.arguments.iter().map(|argument| argument.to_string_lossy().into_owned()).collect();
    let variable = |name: &str| {
        let added =
            launch.environment.iter().rev().find(|(key, _)| key == name).map(|(_, value)| value.clone());
        added.or_else(|| env::var_os(name)).map(|value| value.to_string_lossy().into_owned())
    };
    options::of_launch(arguments, variable)
}

/// A few options make `java` print something or write an archive of classes, and then exit.
fn runs_a_program(vm_options: &[String]) -> bool {
    const EARLY_EXITS: [&str; 6] = [
        "-fullversion",
        "--full-version",
        "-Xinternalversion",
        "-Xlog:help",
        "-Xshare:dump",
        "-XX:+PrintFlagsInitial",
    ];
    !vm_options.iter().any(|option| EARLY_EXITS.contains(&option.as_str()))
}
