//! jdb stops in methods that Seaway's code has inlined, or treats as blackholes.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::thread;

use seaway::Java;
use seaway::hotspot::Outcome;

use crate::suites::{entered, finish, fixture_on, text};

/// It stays with the test's own thread, which ends it however the test ends.
struct Process(Child);

struct Jdb {
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

impl Jdb {
    /// Also gives the port that it listens on.
    fn listen() -> (Process, Jdb, String) {
        let mut process = Command::new("jdb")
            .args(["-J-XX:TieredStopAtLevel=1", "-J-Duser.language=en", "-connect"])
            .arg("com.sun.jdi.SocketListen:localAddress=127.0.0.1,port=0")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .expect("a JDK's jdb is on the PATH");
        let mut jdb = Jdb {
            input: process.stdin.take().unwrap(),
            output: BufReader::new(process.stdout.take().unwrap()),
        };
        let process = Process(process);
        let port = jdb.read_to("\n").trim().rsplit(':').next().unwrap().to_owned();
        (process, jdb, port)
    }

    fn read_to(&mut self, end: &str) -> String {
        let mut seen = Vec::new();
        while !seen.ends_with(end.as_bytes()) {
            let count = self.output.read_until(*end.as_bytes().last().unwrap(), &mut seen).unwrap();
            assert!(count > 0, "jdb ended before `{end}`:\n{}", text(&seen));
        }
        text(&seen).to_owned()
    }

    fn send(&mut self, command: &str) {
        writeln!(self.input, "{command}").unwrap();
    }

    /// Gives what it prints until the main thread's next prompt, which has the number of a frame.
    fn ask(&mut self, command: &str, frame: u32) -> String {
        self.send(command);
        self.read_to(&format!("main[{frame}] "))
    }

    /// Goes on to the next breakpoint, and gives what `locals` shows there and in the caller.
    fn next_stop(&mut self, method: &str) -> String {
        self.send("cont");
        let hit = self.read_to("bci=");
        assert!(hit.contains(&format!("live.Stopped.{method}()")), "{hit}");
        self.read_to("main[1] ");
        self.ask("locals", 1) + &self.ask("up", 2) + &self.ask("locals", 2)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

fn debug(release: u32) {
    let (_process, mut jdb, port) = Jdb::listen();
    let jdwp = format!("-agentlib:jdwp=transport=dt_socket,address=127.0.0.1:{port}");
    let flags =
        [&jdwp, "-XX:+UnlockExperimentalVMOptions", "-XX:CompileCommand=blackhole,live.Stopped::consume"];
    let only = vec!["live.Stopped::*".parse().unwrap()];
    let java = Java { only, ..fixture_on(release, &flags, &["live.Stopped"]) };
    let session = thread::spawn(move || {
        jdb.read_to("VM Started");
        jdb.read_to("main[1] ");
        jdb.ask("stop in live.Stopped.ready", 1);
        jdb.next_stop("ready");
        jdb.ask("stop at live.Stopped:9", 2);
        jdb.ask("stop in live.Stopped.consume", 2);
        let stops = ["square", "consume", "square", "consume"].map(|method| jdb.next_stop(method));
        jdb.send("cont");
        jdb.read_to("exited");
        stops
    });
    let finished = finish(&java);
    let stops = session.join().unwrap();

    assert_eq!(text(&finished.stdout), "5\n17\n37\n65\n");
    let expected: [&[&str]; 4] = [
        &["side = 6", "area = 36", "width = 3", "doubled = 6"],
        &["consumed = 4", "food = 3"],
        &["side = 8", "area = 64", "width = 4", "doubled = 8"],
        &["consumed = 5", "food = 4"],
    ];
    for (stop, locals) in stops.iter().zip(expected) {
        assert!(locals.iter().all(|local| stop.contains(local)), "{locals:?} are not all in:\n{stop}");
    }
    assert!(finished.report.compilations.iter().all(|it| !matches!(it.outcome, Outcome::Retry(_))));
    let sizes = |method| entered(&finished.report, method).map(|it| it.bytecodes).collect::<Vec<_>>();
    let (measure, feed) = (sizes("live.Stopped::measure"), sizes("live.Stopped::feed"));
    assert!(matches!(measure[..], [inlining, calling] if inlining > calling), "{measure:?}");
    // Neither has more than its own bytecode, so the first was discarded for a blackhole that it had not inlined.
    assert_eq!(feed, [7, 7]);
}

#[test]
fn jdb_stops_in_an_inlined_method_and_shows_its_locals_on_17() {
    debug(17);
}

#[test]
fn jdb_stops_in_an_inlined_method_and_shows_its_locals_on_25() {
    debug(25);
}
