//! Profilers find the right method and line in Seaway's code, and whole stacks.

use std::fs;
use std::process::Command;

use seaway::Java;
use serde_json::Value;
use tempfile::TempDir;

use crate::intrinsics;
use crate::osr::check_loops;
use crate::suites::{Suites, entered, finish, fixture_on, text};

const FRAME_POINTERS: &str = "-XX:+PreserveFramePointer";

fn sample(release: u32) {
    let scratch = TempDir::new().unwrap();
    let file = scratch.path().join("samples.jfr");
    let events = "settings=none,+jdk.ExecutionSample#enabled=true,+jdk.ExecutionSample#period=2ms";
    let recorder = format!("-XX:StartFlightRecording={events},filename={}", file.display());
    let only = vec!["live.Sampled::both".parse().unwrap()];
    let report = finish(&Java { only, ..fixture_on(release, &[&recorder], &["live.Sampled"]) }).report;
    assert!(entered(&report, "live.Sampled::both").any(|it| it.entries >= Some(80_000)));

    let mut jfr = Command::new("jfr");
    jfr.args([
        "-J-XX:TieredStopAtLevel=1",
        "print",
        "--json",
        "--stack-depth",
        "2",
        "--events",
        "ExecutionSample",
    ]);
    let printed = jfr.arg(&file).output().expect("a JDK's jfr is on the PATH");
    assert!(printed.status.success(), "{}", text(&printed.stderr));
    let recording: Value = serde_json::from_slice(&printed.stdout).unwrap();
    let events = recording["recording"]["events"].as_array().unwrap().iter();
    let stacks = events.filter_map(|event| event["values"]["stackTrace"]["frames"].as_array());
    let stacks: Vec<_> =
        stacks.filter(|stack| stack.iter().any(|it| it["method"]["name"] == "both")).collect();
    assert!(stacks.len() >= 200, "there are only {} samples", stacks.len());

    let source: Vec<&str> = include_str!("java/Sampled.java").lines().collect();
    for (method, expected) in [("most", 75), ("rest", 25)] {
        let is_in_loop = |frame: &Value| {
            let line = source[frame["lineNumber"].as_u64().unwrap() as usize - 1];
            frame["method"]["name"] == method && frame["type"] == "Inlined" && line.ends_with(method)
        };
        let percent = 100 * stacks.iter().filter(|stack| is_in_loop(&stack[0])).count() / stacks.len();
        println!("{method} has {percent}% of {} samples", stacks.len());
        assert!(percent.abs_diff(expected) <= 10);
    }
}

#[test]
fn the_flight_recorder_tells_two_inlined_loops_apart_on_17() {
    sample(17);
}

#[test]
fn the_flight_recorder_tells_two_inlined_loops_apart_on_25() {
    sample(25);
}

#[test]
fn frame_pointers_and_the_perf_map_give_whole_stacks() {
    let jvmci = "--add-exports=jdk.internal.vm.ci/jdk.vm.ci.hotspot=ALL-UNNAMED";
    for release in [17, 25] {
        let flags =
            [FRAME_POINTERS, "-XX:+DumpPerfMapAtExit", jvmci, "-Dsun.misc.unsafe.memory.access=allow"];
        let finished = finish(&fixture_on(release, &flags, &["live.Chained"]));
        let mut numbers = text(&finished.stdout).lines().map(|line| line.parse::<u64>().unwrap());
        let path = format!("/tmp/perf-{}.map", numbers.next().unwrap());
        let map = fs::read_to_string(&path).unwrap();
        fs::remove_file(path).unwrap();

        let symbol = |address: u64| {
            map.lines().find_map(|line| {
                let mut words = line.splitn(3, ' ');
                let mut number = || u64::from_str_radix(&words.next().unwrap()[2..], 16).unwrap();
                (address.wrapping_sub(number()) < number())
                    .then(|| words.next().unwrap().trim_end_matches(" jvmci_name=seaway"))
            })
        };
        let stack: Vec<&str> = numbers.map(|address| symbol(address).unwrap_or("native code")).collect();
        let compiled = ["inner", "middle", "outer"].map(|name| {
            assert!(entered(&finished.report, &format!("live.Chained::{name}")).next().is_some());
            format!("void live.Chained.{name}()")
        });
        let expected = ["Interpreter", &compiled[0], &compiled[1], &compiled[2], "Interpreter"];
        assert!(stack.windows(expected.len()).any(|frames| frames == expected), "{stack:#?}");
        assert!(map.contains(" seaway CopyBytes\n"));
    }
}

/// From 21 on the VM itself follows the frame pointers, to collect, throw and deoptimise.
#[test]
fn exceptions_pass_through_code_with_frame_pointers_and_positions() {
    let suites = Suites::new(&["Exceptions"]).on(25);
    suites.check(&suites.java(&[FRAME_POINTERS, "-XX:+DebugNonSafepoints"]));
}

#[test]
#[ignore = "it takes minutes, and is a part of tests/campaign"]
fn every_suite_passes_with_frame_pointers_positions_and_tested_cards() {
    const USUAL: &[&str] = &["Calls", "Handles", "Speculation", "Heap", "Threads"];
    const FLAGS: [&str; 5] = [
        FRAME_POINTERS,
        "-XX:+DebugNonSafepoints",
        "-XX:+UseCondCardMark",
        "-XX:-UseG1GC",
        "-XX:+UseSerialGC",
    ];
    for (release, names) in [(17, USUAL), (25, USUAL), (21, &["VirtualThreads"]), (25, &["VirtualThreads"])] {
        let suites = Suites::new(names).on(release);
        suites.check(&suites.java(&FLAGS));
    }
    intrinsics::INTRINSICS.check(&intrinsics::launch(&FLAGS));
    check_loops(&[&FLAGS[..], &["-XX:-TieredCompilation"]].concat());
}
