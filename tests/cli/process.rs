//! `seaway java` stands in for `java`: streams and signals pass through it, and it leaves nothing behind.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::{assert_fails, classes_of, command, text};

struct Echo {
    seaway: Child,
    output: BufReader<ChildStdout>,
    jvm: String,
    temporary: TempDir,
}

impl Echo {
    fn start() -> Echo {
        let (classes, temporary) = (classes_of("tests/cli/Echo.java"), TempDir::new().unwrap());
        let mut command = command(&["java", "--", "-XX:-UsePerfData", "-cp", text(&classes), "Echo"]);
        command.env("TMPDIR", temporary.path()).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut seaway = command.spawn().unwrap();
        let (mut output, mut jvm) = (BufReader::new(seaway.stdout.take().unwrap()), String::new());
        output.read_line(&mut jvm).unwrap();
        Echo { seaway, output, jvm, temporary }
    }

    fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.seaway.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    /// The rest of its output, and its exit status.
    fn finish(mut self) -> (String, Option<i32>) {
        let mut rest = String::new();
        self.output.read_to_string(&mut rest).unwrap();
        let (status, start) = (self.seaway.wait().unwrap(), Instant::now());
        // An orphan that has died may wait long to be reaped, but it has no program any more.
        while Path::new("/proc").join(self.jvm.trim()).join("exe").exists() {
            assert!(start.elapsed() < Duration::from_secs(60), "the JVM is still there");
            std::thread::sleep(Duration::from_millis(20));
        }
        assert_eq!(self.temporary.path().read_dir().unwrap().count(), 0);
        (rest, status.code())
    }
}

#[test]
fn standard_input_reaches_the_program() {
    let mut echo = Echo::start();
    echo.seaway.stdin.take().unwrap().write_all(b"ahoy\n").unwrap();
    assert_eq!(echo.finish(), ("ahoy\nshutting down\n".into(), Some(0)));
}

#[test]
fn a_termination_signal_runs_the_shutdown_hooks() {
    let echo = Echo::start();
    echo.signal("TERM");
    assert_eq!(echo.finish(), ("shutting down\n".into(), Some(143)));
}

#[test]
fn the_jvm_does_not_outlive_a_killed_launcher() {
    let echo = Echo::start();
    echo.signal("KILL");
    assert_eq!(echo.finish(), (String::new(), None));
}

#[test]
fn bisect_says_when_there_is_nothing_to_find() {
    let classes = classes_of(crate::LEDGER);
    assert_fails(1, &["bisect", "--", "-cp", text(&classes), "Ledger", "1000"], "nothing to narrow");
}

/// A limit on the size of files stands for the full disk. It is set once the launcher has made its own files.
#[test]
fn a_full_directory_gets_no_partial_recording_and_the_loss_is_counted() {
    let (classes, recordings) = (classes_of("tests/cli/Pause.java"), TempDir::new().unwrap());
    let mut command = Command::new("sh");
    command.args([
        "-c",
        "trap '' XFSZ; exec \"$@\"",
        "sh",
        env!("CARGO_BIN_EXE_seaway"),
        "java",
        "--only",
        "Pause::*",
    ]);
    command.args(["--record", text(recordings.path()), "--", "-Xbatch"]);
    command.args(["-cp", text(&classes), "Pause"]);
    let mut seaway =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut output = BufReader::new(seaway.stdout.take().unwrap());
    output.read_line(&mut String::new()).unwrap();
    let limit = Command::new("prlimit").args(["--fsize=100", "--pid", &seaway.id().to_string()]).status();
    assert!(limit.unwrap().success());

    let finished = seaway.wait_with_output().unwrap();
    assert_eq!(std::io::read_to_string(output).unwrap(), "60000\n");
    let whole = seaway::Replay::default().run(recordings.path()).unwrap();
    assert!(whole.is_complete() && whole.recordings > 0);
    assert_eq!(recordings.path().read_dir().unwrap().count(), whole.recordings);
    assert_eq!(finished.status.code(), Some(1));
    let complaint = String::from_utf8(finished.stderr).unwrap();
    crate::assert_has(
        &complaint,
        &format!("recordings in {} (the other {} are whole", text(recordings.path()), whole.recordings),
    );
}
