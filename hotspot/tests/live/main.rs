//! Runs the real JVM, with hand-assembled code in place of a compiler.

mod assembler;
mod installation;
mod launches;
mod queries;

use std::path::{Path, PathBuf};
use std::time::Duration;

use seaway_hotspot::{Compiler, Finished, Jit, Launch, Platform, compile_java};

fn fixtures(names: &[&str]) -> PathBuf {
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");
    let sources: Vec<PathBuf> = names.iter().map(|name| directory.join(name)).collect();
    compile_java(&sources, &[], None).unwrap()
}

/// `rest` is the remaining options, the main class and its arguments.
fn launch(class_path: &[PathBuf], rest: &str) -> Launch {
    let mut launch = Launch::new(["-cp".into(), std::env::join_paths(class_path).unwrap()]);
    launch.arguments.extend(rest.split(' ').map(Into::into));
    Launch { capture_output: true, count_entries: true, time_limit: Some(Duration::from_secs(180)), ..launch }
}

fn platform() -> Platform {
    Platform::locate(None).unwrap_or_else(|error| panic!("{error}"))
}

/// Runs a program and checks its output.
fn run(jit: &dyn Jit, launch: &Launch, expected: &str) -> Finished {
    let finished = platform().run(Compiler::Seaway(jit), launch).unwrap();
    let stderr = String::from_utf8_lossy(&finished.stderr);
    assert_eq!(String::from_utf8_lossy(&finished.stdout).trim_end(), expected, "{stderr}");
    finished
}
