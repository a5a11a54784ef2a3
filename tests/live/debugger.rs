//! A debugger and a Java agent see and change compiled code as they do interpreted code.

use std::fs;
use std::path::Path;
use std::thread;
use std::time::Duration;

use seaway::TopTier;
use seaway::hotspot::Finished;
use tempfile::TempDir;

use crate::suites::{CLASSES, Suites, assert_agrees, finish, interpreted, java, java_agent, text};

static WATCHED: Suites = Suites::new(&["Watched"]);

/// Gives the program's run, and what the debugger saw of it.
fn debug(top_tier: TopTier) -> (Finished, String) {
    let scratch = TempDir::new().unwrap();
    let port_file = scratch.path().join("port");
    let debugger = interpreted(&java([Path::new("-cp"), &CLASSES, Path::new("live.Debugger"), &port_file]));
    let debugger = thread::spawn(move || finish(&debugger));
    while !port_file.exists() && !debugger.is_finished() {
        thread::sleep(Duration::from_millis(20));
    }
    let port = fs::read_to_string(&port_file).expect("the debugger is listening");
    let jdwp = format!("-agentlib:jdwp=transport=dt_socket,address=127.0.0.1:{port}");
    let mut program = WATCHED.java(&[&jdwp, &java_agent(scratch.path())]);
    program.top_tier = top_tier;
    (finish(&program), text(&debugger.join().unwrap().stdout).to_owned())
}

#[test]
fn locals_breakpoints_exceptions_and_redefinition_work() {
    let (expected, expected_view) = debug(TopTier::None);
    let (actual, view) = debug(TopTier::Seaway);
    assert_agrees(&actual, text(&expected.stdout));
    assert_eq!(view, expected_view);
    for seen in ["[dead, 2000]", "ArithmeticException", "IllegalStateException", "[3]"] {
        assert!(view.contains(seen), "`{seen}` is not in:\n{view}");
    }
    assert!(text(&actual.stdout).contains("[[[older, newer], [newer, newer]]]"));
}
