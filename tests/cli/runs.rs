//! `seaway run` with a program of the user's, with listings, and with results that need a word of explanation.

use std::io::Write;

use super::inputs::{application, write};
use super::*;

#[test]
fn a_program_calls_an_instance_method_once_and_runs_only_once() {
    let line = own_line("weigh");
    let mut run = command(&["run", OWN, "weigh", "--line", &line, "--main", "Own", "--", "ab"]);
    let mut child = run.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(b"c").unwrap();
    let output = child.wait_with_output().unwrap();
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    let weight = 499_500 + 97 * 3 + 98 * 5 + 99 * 7;
    assert_eq!(
        (output.status.code(), &*stdout),
        (Some(0), &*format!("start\n{weight}\ntable\n350\n")),
        "{stderr}"
    );
    for part in [
        "by on-stack replacement",
        "local 0: Own this\n  local 1: java.lang.StringBuilder text\n  local 3: long sum\n",
        &format!("monitor 0: entered at line {}", own_line("lock")),
        "nothing reads them again: unused",
        "the program exited with status 3",
        "the interpreter agrees",
    ] {
        assert_has(&stderr, part);
    }
    assert!(!stderr.contains("deoptimised"), "{stderr}");
}

#[test]
fn code_that_traps_in_a_program_is_compiled_again_printed_and_recorded() {
    let recordings = TempDir::new().unwrap();
    let options = ["--main", "Own", "--print", "ir", "--record", text(recordings.path()), "--", ""];
    let ran = seaway(0, &[&["run", OWN, "square"], &options[..]].concat());
    assert_has(&ran.stderr, "compiled it again, and entered that");
    assert!(ran.stdout.starts_with("; Own::square(I)I") && !ran.stdout.contains("trap"), "{}", ran.stdout);
    assert!(ran.stdout.ends_with("start\n499500\ntable\n350\n"), "{}", ran.stdout);
    assert_has(&seaway(0, &["replay", text(recordings.path()), "--check"]).stdout, "2 of 2 recordings");
}

#[test]
fn a_program_that_does_not_call_the_method_proves_nothing() {
    let ran = seaway(1, &["run", OWN, "neverCalled", "--main", "Own"]);
    assert_has(&ran.stderr, "the program never called it");
    assert_has(&ran.stderr, "throws java.lang.ArrayIndexOutOfBoundsException");
    assert_fails(2, &["run", OWN, "square", "--main", "Onw"], "cannot find the main class Onw");
}

#[test]
fn both_compilers_code_is_shown_with_the_instructions_that_ran() {
    let ran = seaway(0, &["run", LEDGER, "total", "--line", "15", "--compare", "c2", "--", "5000"]);
    let balance = |entry: u64| (entry & 15..=entry).step_by(16).map(|posted| posted % 100).sum::<u64>();
    let total: u64 = (0..5000).map(balance).sum();
    assert!(
        ran.stdout.starts_with("Seaway: ") && ran.stdout.ends_with(&format!("\n{total}\n")),
        "{}",
        ran.stdout
    );
    for side in 0..2 {
        let column: Vec<&str> = ran.stdout.lines().filter_map(|line| line.split(" |").nth(side)).collect();
        let rows =
            column.iter().filter(|row| !row.is_empty()).map(|row| row.split_whitespace().collect::<Vec<_>>());
        let rows: Vec<Vec<&str>> = rows.collect();
        assert_eq!(rows[0][0], ["Seaway:", "C2:"][side]);
        assert!(rows.iter().any(|row| row.contains(&"ret")), "{}", ran.stdout);
        if cfg!(not(target_arch = "aarch64")) {
            let count = |row: &Vec<&str>| row[0].parse::<u64>().unwrap();
            // The interpreter makes the first trip, and each later one takes a remainder.
            let remainders: u64 = rows.iter().filter(|row| row.get(2) == Some(&"msub")).map(count).sum();
            assert_eq!(remainders, 4999, "{}", ran.stdout);
            assert!((5 * 4999..count(&rows[2])).contains(&count(&rows[1])), "{}", ran.stdout);
        }
    }
}

#[test]
fn a_program_is_compared_with_c2_too() {
    let ran = seaway(0, &["run", DICE, "next", "--main", "Dice", "--compare", "c2"]);
    assert_has(&ran.stderr, "1000000 times");
    let returns =
        ran.stdout.lines().flat_map(|line| line.split(" |")).filter(|row| row.trim_end().ends_with(" ret"));
    let counts: Vec<&str> = returns.filter_map(|row| row.split_whitespace().next()).collect();
    assert!(
        counts.len() == 2 && (cfg!(target_arch = "aarch64") || counts == ["1000000"; 2]),
        "{}",
        ran.stdout
    );
}

#[test]
fn a_missing_class_is_named() {
    let (directory, app) = application();
    let class = directory.path().join("classes/app/App.class");
    write(&class, app);
    let message = "java.lang.NoClassDefFoundError: lib/Lib; add what holds that class to --class-path";
    assert_fails(1, &["run", text(&class), "twice", "--", "1"], message);
}

#[test]
fn a_result_that_depends_on_an_identity_hash_is_no_disagreement() {
    let ran = seaway(0, &["run", OWN, "identity"]);
    assert_has(&ran.stderr, "the result depends on identity hashes");
    assert!(ran.stdout.trim_end().parse::<i32>().is_ok(), "{}", ran.stdout);
}
