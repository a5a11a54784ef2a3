//! No failure of the agent harms the program, and the compiler works again afterwards.

use std::collections::BTreeSet;
use std::fs;

use seaway::Java;
use seaway::hotspot::Finished;
use tempfile::TempDir;

use crate::suites::{entered, finish, fixture, text, usual_release};

fn starved(flags: &[&str]) -> Java {
    let only = ["live.Starved::*", "java.util.ArrayList::*"].map(|pattern| pattern.parse().unwrap());
    Java { only: only.into(), ..fixture(flags, &["live.Starved"]) }
}

#[track_caller]
fn finish_right(java: &Java) -> Finished {
    let finished = finish(java);
    assert_eq!(text(&finished.stdout), "1011\n");
    assert!(entered(&finished.report, "live.Starved::last").next().is_some(), "{:#?}", finished.report);
    finished
}

#[test]
fn the_agent_recovers_from_a_failure_at_each_step() {
    // As `Failures.java` numbers them. Question 4 starts the stress thread, which this run lacks. Question 12 is for
    // a vtable call, which a VM with virtual threads does not get.
    let is_asked = |&question: &u32| question != 4 && (question != 12 || usual_release() < 21);
    let questions = || (1..=17).filter(is_asked);
    let all: BTreeSet<u32> = (0..=4).chain(questions().flat_map(|it| [100 + it, 200 + it])).collect();
    for error in ["OutOfMemoryError", "StackOverflowError", "IllegalStateException"] {
        let finished = finish_right(&Java {
            strict: false,
            ..starved(&["-XX:+ExitOnOutOfMemoryError", &format!("-Dseaway.failWith={error}")])
        });
        let lines = text(&finished.stderr).lines();
        let steps = lines.filter_map(|line| line.strip_prefix("injected failure at step ")?.parse().ok());
        let steps: BTreeSet<u32> = steps.collect();
        // An error that does not pass costs its method, and one method alone leads to these questions.
        let may_be_missed =
            |step: &u32| error == "IllegalStateException" && [10, 15, 16, 17].contains(&(step % 100));
        assert!(all.difference(&steps).all(may_be_missed), "{error} struck only at {steps:?}");
    }
}

/// If one ran while the heap was full, its class would be spoilt for good.
#[test]
fn no_static_initialiser_runs_on_a_compiler_thread() {
    // The JDK's own threads may initialise the first. The second fixes a property that a program may yet set.
    const EXCEPTIONS: [&str; 2] = ["'jdk/internal/misc/VM'", "'java/util/Arrays$LegacyMergeSort'"];
    let directory = TempDir::new().unwrap();
    let path = directory.path().join("classes.log");
    finish_right(&starved(&[&format!("-Xlog:class+init:file={}:tid", path.display())]));
    let log = fs::read_to_string(path).unwrap();
    let thread = |line: &str| line[1..].split([']', ' ']).next().unwrap().to_owned();
    let main = thread(log.lines().find(|line| line.contains("Initializing 'live/Starved'")).unwrap());
    assert!(log.contains("Initializing 'sun/launcher/LauncherHelper'"));
    let late: Vec<&str> = log
        .lines()
        // The launcher waits for the agent to start, whichever thread starts it.
        .skip_while(|line| !line.contains("Initializing 'sun/launcher/LauncherHelper'"))
        .filter(|line| {
            line.contains("Initializing '") && !line.contains("(no method)") && thread(line) != main
        })
        .filter(|line| !EXCEPTIONS.iter().any(|class| line.contains(class)))
        .collect();
    assert!(late.is_empty(), "add these to Headroom.java: {late:#?}");
}
