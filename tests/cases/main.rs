//! Whole programs that once went wrong. Each opens with the command that runs it and the lines that it must print.

use std::fs;
use std::path::Path;
use std::process::Command;

use seaway::hotspot::Report;
use tempfile::TempDir;

/// Runs a program as its header says, and checks its output and that Seaway's code for each of `methods` ran.
#[track_caller]
fn check(class: &str, methods: &[&str]) -> Report {
    let file = format!("{class}.java");
    let source =
        fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases").join(&file)).unwrap();
    let directory = TempDir::new().unwrap();
    fs::write(directory.path().join(&file), &source).unwrap();

    let command = source.lines().next().and_then(|line| line.strip_prefix("// seaway java "));
    let arguments =
        command.expect("the first line is the command").split(' ').map(|it| it.trim_matches('\''));
    let expected: Vec<&str> = source.lines().filter_map(|line| line.strip_prefix("// Prints: ")).collect();
    let output = Command::new(env!("CARGO_BIN_EXE_seaway"))
        .args(["java", "--count-entries", "--report", "report.json"])
        .args(arguments)
        .current_dir(&directory)
        .output()
        .unwrap();
    let (stdout, stderr) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success(), "it ended with {}\n{stdout}{stderr}", output.status);
    assert_eq!(stdout.lines().collect::<Vec<_>>(), expected, "{stderr}");

    let report = fs::read(directory.path().join("report.json")).unwrap();
    let report: Report = serde_json::from_slice(&report).unwrap();
    for &method in methods {
        let mut its =
            report.compilations.iter().filter(|it| it.method.class == class && it.method.name == method);
        assert!(its.clone().all(|it| it.failure().is_none()), "{method} was not compiled: {report:#?}");
        assert!(its.any(|it| it.entries > Some(0)), "Seaway's code for {method} never ran: {report:#?}");
    }
    report
}

#[test]
fn a_failure_that_repeats_deoptimises_only_a_few_times() {
    let report = check("EndlessTraps", &["field", "fling"]);
    let traps: u64 = report.compilations.iter().flat_map(|it| &it.traps).map(|site| site.count).sum();
    assert!((1..=10).contains(&traps) && report.lost_traps == 0, "{report:#?}");
}

#[test]
fn a_heap_that_is_full_while_the_agent_starts_only_delays_it() {
    check("HeapFullAtStart", &["later"]);
}

#[test]
fn an_empty_string_holds_no_character() {
    check("IndexOfInEmptyString", &["f"]);
}

#[test]
fn a_cast_to_an_interface_does_not_make_an_array_forget_its_class() {
    check("InterfaceCastOfArray", &["f"]);
}

#[test]
fn casts_that_merge_say_nothing_of_another_path() {
    check("MergedArrayCasts", &["f"]);
}

#[test]
fn handlers_run_when_an_allocation_fails() {
    check("OutOfMemorySkipsHandlers", &["grow"]);
}

#[test]
fn handlers_run_when_an_allocation_fails_while_another_object_need_not_exist() {
    check("OutOfMemoryBesideVirtualObject", &["grow"]);
}
