//! Runs the benchmark's command on one small program, with little warm-up.

use std::fs;
use std::process::Command;

use serde_json::Value;

const IS_EMULATED: bool = !cfg!(target_arch = "aarch64");

struct Ran {
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

fn bench(arguments: &str) -> Ran {
    let mut command = Command::new(env!("CARGO_BIN_EXE_seaway-bench"));
    let output = command.arg("--warm-up=0.01").args(arguments.split(' ')).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran { status: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

#[track_caller]
fn succeeds(arguments: &str) -> String {
    let ran = bench(arguments);
    assert_eq!(ran.status, Some(0), "{}", ran.stderr);
    ran.stdout
}

#[track_caller]
fn fails(arguments: &str, status: i32, message: &str) {
    let ran = bench(arguments);
    assert_eq!(ran.status, Some(status), "{}", ran.stderr);
    assert!(ran.stderr.contains(message), "{}", ran.stderr);
}

#[test]
fn seaway_is_measured_beside_saved_figures_of_c2() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("figures.json");
    let peers = directory.path().join("peers.json");
    let (file, peers) = (path.display(), peers.display());
    succeeds(&format!("hashing --compilers c2 --json {peers}"));
    let table = succeeds(&format!("hashing --peers {peers} --json {file}"));
    assert!(table.contains("Seaway time") && table.contains("| hashing |"), "{table}");

    let results: Value = serde_json::from_str(&fs::read_to_string(&path).unwrap()).unwrap();
    let rows = results["rows"].as_array().unwrap();
    assert_eq!(rows.iter().map(|row| &row["compiler"]).collect::<Vec<_>>(), ["seaway", "c2"]);
    for row in rows {
        assert!(row["code_bytes"][0].as_f64().unwrap() > 0.0, "{row}");
        // The program allocates nothing, and makes three passes over 2,000 bytes that cannot be vectorised.
        assert!(row["allocated_bytes"][0].as_f64().unwrap() < 16.0, "{row}");
        assert_eq!(
            row["instructions"][0].as_f64().is_some_and(|count| count > 12_000.0),
            IS_EMULATED,
            "{row}"
        );
    }
    fails(&format!("hashing --peers {peers} --gc g1"), 1, "was measured under");
    fails(&format!("hashing --peers {peers} --json {peers}"), 2, "would overwrite");
}

#[test]
fn a_profile_names_the_hot_method_and_shows_its_loop() {
    let arguments = "--profile hashing --compilers c1 --method Hashing.fnv";
    if !IS_EMULATED {
        return fails(arguments, 1, "use perf");
    }
    let profile = succeeds(arguments);
    let (_, listing) = profile.split_once("loops.Hashing.fnv([B)J, tier 1:").expect(&profile);
    assert!(listing.contains(" 2000.0x ") && listing.contains("  mul "), "{listing}");
}

#[test]
fn a_wrong_checksum_fails_the_run() {
    fails("hashing --compilers c1 -J-Dbench.checksum=1", 1, "an iteration gave the checksum");
}

#[test]
fn a_run_that_seaway_had_no_part_in_fails() {
    let never = ["Invocation", "MinInvocation", "BackEdge"]
        .map(|it| format!("-J-XX:Tier4{it}Threshold={}", i32::MAX));
    fails(&format!("hashing --compilers seaway {}", never.join(" ")), 1, "none of Seaway's code");
}

#[test]
fn bad_usage_says_what_there_is_to_choose() {
    fails("hasing", 2, "hashing");
    fails("hashing --disable nothing", 2, "gvn");
    fails("--profile loops", 2, "one program");
}
