//! The `seaway` command, as a user meets it.

mod diffs;
mod entries;
mod exports;
mod graphs;
mod inputs;
mod names;
mod pins;
mod process;
mod project;
mod remarks;
mod runs;

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

const LEDGER: &str = "examples/Ledger.java";
const CALLS: &str = "tests/cli/Calls.java";
const OWN: &str = "tests/cli/Own.java";
const DICE: &str = "examples/Dice.java";
const HOSTILE: &str = "tests/cli/Hostile.java";

struct Ran {
    stdout: String,
    stderr: String,
}

fn command(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_seaway"));
    command.args(arguments).current_dir(env!("CARGO_MANIFEST_DIR")).env_remove("RUST_BACKTRACE");
    command
}

/// Runs a command that must end with this status.
#[track_caller]
fn seaway(status: i32, arguments: &[&str]) -> Ran {
    let output = command(arguments).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(output.status.code(), Some(status), "seaway {arguments:?}\n{stdout}{stderr}");
    Ran { stdout, stderr }
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "`{part}` is not in:\n{text}");
}

/// Runs a command that must fail with this status and message, and print no result.
#[track_caller]
fn assert_fails(status: i32, arguments: &[&str], message: &str) {
    let ran = seaway(status, arguments);
    assert_has(&ran.stderr, message);
    assert!(ran.stdout.is_empty() && !ran.stderr.contains("panicked"), "{}{}", ran.stdout, ran.stderr);
}

fn classes_of(source: &str) -> PathBuf {
    seaway::hotspot::compile_java(&[Path::new(env!("CARGO_MANIFEST_DIR")).join(source)], &[], None).unwrap()
}

fn text(path: &Path) -> &str {
    path.to_str().unwrap()
}

/// The last loop header that `seaway list` shows.
fn last_loop(input: &str, method: &str) -> String {
    seaway(0, &["list", input, method]).stdout.split_whitespace().next_back().unwrap().to_owned()
}

/// The number of the line of `Own.java` that ends with this comment.
fn own_line(comment: &str) -> String {
    let source = fs::read_to_string(OWN).unwrap();
    (1 + source.lines().position(|line| line.ends_with(&format!("// {comment}"))).unwrap()).to_string()
}

#[test]
fn every_command_has_help_with_examples() {
    for name in ["list", "compile", "run", "java", "world", "replay", "snapshot", "diff", "completions"] {
        assert_has(&seaway(0, &[name, "--help"]).stdout, &format!("\n  seaway {name} "));
    }
    assert_fails(2, &[], "Usage:");
}

#[test]
fn list_shows_sizes_and_loop_headers() {
    assert_eq!(
        seaway(0, &["list", LEDGER, "total"]).stdout,
        "Ledger::total(int)  79 bytes, loop at bci 18\n"
    );
    assert_eq!(seaway(0, &["list", LEDGER]).stdout.lines().count(), 3);
    assert_has(&seaway(0, &["list", "jrt:java.base", "java.lang.Object::hashCode"]).stdout, "no bytecode");
}

#[test]
fn a_closed_pipe_is_quiet() {
    let mut child =
        command(&["list", "jrt:java.base"]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &*String::from_utf8_lossy(&output.stderr)), (Some(0), ""));
}

#[test]
fn mistakes_in_a_request_are_usage_errors() {
    let hash_code = "java.util.Arrays::hashCode";
    assert_fails(2, &["compile", "jrt:java.base", hash_code], "'java.util.Arrays::hashCode(int[])'");
    assert_fails(2, &["compile", "jrt:java.base", "Arrays::hashcode"], hash_code);
    assert_fails(2, &["list", LEDGER, "Ledger::totl"], "'Ledger::total'");
    assert_fails(2, &["compile", LEDGER, "Ledger::total(int"], "has no `)`");
    assert_fails(2, &["compile", LEDGER, "total", "--disable", "nonsense"], "nonsense");
    assert_fails(2, &["compile", LEDGER, "total", "--print", "nonsense"], "typeflow");
    assert_fails(2, &["compile", LEDGER, "total", "--bci", "1"], "18");
    assert_fails(2, &["run", LEDGER, "total", "--bci", "0", "--", "1"], "are at 18");
    assert_fails(2, &["run", LEDGER, "total"], "takes 1 argument");
    assert_fails(2, &["run", LEDGER, "total", "--", "1x"], "'1x' is not a value of type int");
    assert_fails(2, &["run", CALLS, "instance"], "is not a static method");
}

#[test]
fn a_folder_that_is_named_like_a_release_does_not_hide_it() {
    let directory = TempDir::new().unwrap();
    fs::create_dir(directory.path().join("17")).unwrap();
    let mut list = command(&["list", "jrt:java.base", "java.lang.Object::toString", "--jdk", "17"]);
    let output = list.current_dir(directory.path()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn bad_input_is_named() {
    let directory = TempDir::new().unwrap();
    let source = directory.path().join("Broken.java");
    fs::write(&source, "class Broken { int }").unwrap();
    assert_fails(1, &["list", text(&source)], "Broken.java:1: error");
    assert_fails(1, &["list", "absent.jar"], "cannot read absent.jar");
    assert_fails(1, &["list", LEDGER, "--jdk", text(directory.path())], "cannot use the JDK");
    assert_fails(1, &["compile", "jrt:java.base", "java.lang.Object::hashCode"], "has no bytecode");
    assert_fails(1, &["replay", LEDGER], "it is not a recording");
    assert_fails(1, &["replay", text(directory.path())], "holds no .seaway files");
}

#[test]
fn compile_prints_the_stages_that_are_asked_for() {
    let assembly = seaway(0, &["compile", "jrt:java.base", "java.util.Arrays::hashCode(int[])"]).stdout;
    assert_has(&assembly, "ret");
    let directory = TempDir::new().unwrap();
    let file = directory.path().join("with space.txt");
    let ran =
        seaway(0, &["compile", LEDGER, "total", "--bci", "18", "--print", "bytecode,asm", "-o", text(&file)]);
    assert_eq!(ran.stdout, "");
    let written = fs::read_to_string(file).unwrap();
    assert_eq!(
        written.lines().filter(|line| line.starts_with("== ")).collect::<Vec<_>>(),
        ["== bytecode ==", "== asm =="]
    );
}

#[test]
fn a_failed_compilation_still_prints_the_stages_before_it() {
    let ran = seaway(2, &["compile", LEDGER, "total", "--bci", "3", "--print", "bytecode,asm"]);
    assert_has(&ran.stdout, "; line 12");
    assert_has(&ran.stderr, "cannot compile");
}

#[test]
fn world_goes_on_past_a_bad_class() {
    let directory = TempDir::new().unwrap();
    let class = fs::read(classes_of(LEDGER).join("Ledger.class")).unwrap();
    fs::write(directory.path().join("Ledger.class"), &class).unwrap();
    assert_has(&seaway(0, &["world", text(directory.path())]).stdout, "Compiled 3 of 3 methods");

    fs::write(directory.path().join("Cut.class"), &class[..100]).unwrap();
    let ran = seaway(1, &["world", text(directory.path()), "--osr", "--json"]);
    assert_has(&ran.stderr, "Cut.class is not a valid class file");
    let report: Value = serde_json::from_str(&ran.stdout).unwrap();
    let counts =
        ["methods", "compiled", "osr_entries", "osr_compiled", "bailouts"].map(|key| report[key].as_u64());
    assert_eq!(counts, [3, 3, 1, 1, 0].map(Some));
    assert!(report["bytecodes"].as_u64() >= Some(79) && report["seconds"].is_f64());
}

#[test]
fn run_enters_a_loop_that_holds_a_monitor() {
    let ran = seaway(0, &["run", LEDGER, "Ledger::total", "--bci", "18", "--", "20"]);
    assert_eq!(ran.stdout, "196\n");
    assert_has(&ran.stderr, "at bci 18 by on-stack replacement");
}

#[test]
fn run_enters_a_later_loop_however_short_it_is() {
    let second_loop = last_loop(CALLS, "twoLoops");
    assert_eq!(
        seaway(0, &["run", CALLS, "twoLoops", "--bci", &second_loop, "--", "100000", "2"]).stdout,
        "44999550000\n"
    );
    assert_fails(
        1,
        &["run", CALLS, "twoLoops", "--bci", &second_loop, "--", "10", "0"],
        "never branched back",
    );
}

#[test]
fn run_parses_arguments_by_their_types() {
    let ran =
        seaway(0, &["run", CALLS, "mix", "--", "true", "-1", "A", "0x10", "100", "10000000000", "0", "0.5"]);
    assert_eq!(ran.stdout, "1.00000000005E10\n");
    let ran = seaway(0, &["run", CALLS, "reverse", "--", "1,2,3", "größe", "any", "null"]);
    assert_eq!(ran.stdout, "5\nargument 1 is now [3, 2, 1]\n");
    let ran = seaway(0, &["run", "jrt:java.base", "java.util.Arrays::hashCode(int[])", "--", "1,2,3"]);
    assert_eq!(ran.stdout, "30817\n");
}

#[test]
fn run_compares_exceptions_output_and_static_state() {
    let ran = seaway(0, &["run", CALLS, "countedDivision", "--", "0"]);
    assert_eq!(ran.stdout, "throws java.lang.ArithmeticException: / by zero\n");
    assert_eq!(ran.stderr.lines().next(), Some("2"));
    assert_fails(1, &["run", CALLS, "clock"], "disagrees with itself");
}

#[test]
fn java_passes_on_arguments_and_the_exit_status() {
    let classes = classes_of(CALLS);
    let ran = seaway(42, &["java", "--compiler", "none", "-cp", text(&classes), "Calls", "42"]);
    assert_eq!((&*ran.stdout, &*ran.stderr), ("44999850000\n", ""));
    assert_fails(1, &["java", "--", "-XX:+UseZGC", "-version"], "-XX:+UseZGC");
}

#[test]
fn a_recorded_run_replays_to_the_same_code() {
    let (classes, directory) = (classes_of(LEDGER), TempDir::new().unwrap());
    let (recordings, report) = (directory.path().join("recordings"), directory.path().join("report.json"));
    let options = ["java", "--strict", "--stats", "--stress=7", "--count-entries", "--only", "Ledger::total"];
    let files = ["--record", text(&recordings), "--report", text(&report)];
    let ran =
        seaway(0, &[&options[..], &files, &["--", "-Xbatch", "-cp", text(&classes), "Ledger"]].concat());
    assert_eq!(
        ran.stdout,
        seaway(0, &["java", "--compiler=none", "--class-path", text(&classes), "Ledger"]).stdout
    );
    assert_has(&ran.stderr, "--stress=7");
    assert_has(&ran.stderr, "Ledger::total(I)J at bci 18");
    let report: Value = serde_json::from_slice(&fs::read(report).unwrap()).unwrap();
    assert!(report["compilations"].as_array().unwrap().iter().any(|it| it["entries"].as_u64() > Some(0)));

    let replayed: Value =
        serde_json::from_str(&seaway(0, &["replay", text(&recordings), "--check", "--json"]).stdout).unwrap();
    assert!(replayed["compiled"].as_u64() > Some(0) && replayed["bytecodes"].as_u64() >= Some(79));
    assert_eq!(replayed["reproduced"], replayed["recordings"]);
    assert_has(&seaway(1, &["replay", text(&recordings), "--check", "--stress=8"]).stderr, "changed: ");
}

/// The file is never made again: it stands for those that users have kept.
#[test]
fn a_recording_of_the_first_format_still_opens() {
    let replayed: Value =
        serde_json::from_str(&seaway(0, &["replay", "tests/cli/version-1.seaway", "--json"]).stdout).unwrap();
    assert_eq!(replayed["compiled"], 1);
}

#[test]
fn doctor_names_the_runtime_or_the_problem() {
    assert_has(&seaway(0, &["doctor"]).stdout, "AArch64 JDK");
    assert_has(&seaway(1, &["doctor", "--jdk", "no/such/jdk"]).stdout, "PROBLEM");
}
