//! The Vector API, with NEON and with each length of SVE.

use std::collections::BTreeSet;

use seaway::vm::Cpu;
use seaway::{Java, Options, Replay};
use tempfile::TempDir;

use crate::suites::{compile, finish, interpreted, java, text};

/// With these, the JDK's methods have profiles after a few rounds, and Seaway's code runs in the last few.
const FLAGS: [&str; 7] = [
    "--add-modules=jdk.incubator.vector",
    "-Xbatch",
    "-XX:+UseSerialGC",
    "-XX:Tier0InvokeNotifyFreqLog=2",
    "-XX:Tier3InvokeNotifyFreqLog=2",
    "-XX:Tier3InvocationThreshold=8",
    "-XX:Tier4InvocationThreshold=40",
];
const ROUNDS: &str = "40";
const KERNELS: [&str; 10] = [
    "unboxedArithmetic",
    "unboxedBits",
    "unboxedMasks",
    "unboxedReductions",
    "unboxedLoop",
    "conversions",
    "acrossCalls",
    "escapes",
    "shuffles",
    "maskedAccesses",
];

fn launch(release: u32, cpu: Cpu, rounds: &str, species: &[&str]) -> Java {
    let classes = compile("tests/live/incubator", &[], 17);
    let main = ["-cp", classes.to_str().unwrap(), "live.Vectors", rounds];
    let mut java = java(FLAGS.iter().chain(&main).chain(species));
    java.launch.emulate(cpu);
    Java {
        jdk: Some(release.to_string().into()),
        only: vec!["live.VectorKernels*::*".parse().unwrap()],
        ..java
    }
}

fn check(release: u32, cpu: Cpu, species: &[&str]) {
    let recordings = TempDir::new().unwrap();
    let expected = finish(&interpreted(&launch(release, cpu, "1", species)));
    let actual =
        finish(&Java { record: Some(recordings.path().into()), ..launch(release, cpu, ROUNDS, species) });
    assert_eq!(text(&actual.stdout), text(&expected.stdout));

    let ran: Vec<_> = actual.report.compilations.iter().filter(|it| it.entries > Some(0)).collect();
    for kernel in KERNELS {
        let copies: BTreeSet<_> =
            ran.iter().filter(|it| it.method.name == kernel).map(|it| &it.method.class).collect();
        assert_eq!(copies.len(), species.len(), "{kernel}");
    }
    assert!(
        ran.iter().all(|it| it.method.name != "unboxedLoop" || !it.traps.is_empty()),
        "no vector was rebuilt"
    );

    let options = Options { print: vec!["ir".into()], ..Options::default() };
    let replayed = Replay { options }.run(recordings.path()).unwrap();
    for printed in replayed.printed.iter().filter(|it| it.report.method.contains("::unboxed")) {
        let graph = &printed.listings[0].text;
        assert!(graph.contains("-vector") && !graph.contains(" new<") && !graph.contains("call."), "{graph}");
    }
}

#[test]
fn the_vector_api_agrees_with_the_interpreter_with_neon() {
    check(17, Cpu::NeoverseN1, &["byte:64", "long:max"]);
}

#[test]
fn the_vector_api_agrees_with_the_interpreter_with_sve() {
    check(25, Cpu::NeoverseV1, &["byte:max", "int:128", "double:max"]);
}

#[test]
#[ignore = "a part of tests/campaign"]
fn every_species_agrees_on_every_release_and_processor() {
    let species = ["byte", "short", "int", "long", "float", "double"].map(|lane| format!("{lane}:max"));
    let species: Vec<&str> = species.iter().map(String::as_str).chain(["short:64", "float:64"]).collect();
    for release in [17, 21, 25] {
        Cpu::ALL.iter().for_each(|&cpu| check(release, cpu, &species));
    }
}
