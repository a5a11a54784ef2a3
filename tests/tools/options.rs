//! What a home's `java` makes of its arguments and of `SEAWAY_OPTIONS`.

use std::fs;

use crate::{RESULT, Site, assert_has, run};

on_17_and_25!(a_strict_jvm_fails_after_a_fault);

#[test]
fn the_arguments_and_the_environment_are_those_of_java() {
    let site = Site::new(17);
    fs::write(site.path("arguments"), "\"-Dfrom.file=a b\" shop.Probe").unwrap();
    let arguments = ["--", "--help", "--full-version", "", "--jdk", "a 'b' \"$c\" *"];
    let mut java = site.java();
    java.env("JDK_JAVA_OPTIONS", "-Dfrom.variable='c d'").env("server.port", "80");
    let ran = run(0, java.arg("@arguments").args(arguments));
    assert!(
        ran.stdout.ends_with(&format!("\na b\nc d\n80\n{}\n{}\n", *RESULT, arguments.join("\n"))),
        "{}",
        ran.stdout
    );
    assert_eq!(site.jvms_that_worked(), 1);
}

#[test]
fn bad_options_are_named() {
    let site = Site::new(17);
    for (options, problem) in [
        ("--stat", "'--stats'"),
        ("-Xmx1g", "belong in JDK_JAVA_OPTIONS"),
        ("--only 'shop.*", "a quotation or an escape has no end"),
        ("--only 'a::b(int'", "has no `)`"),
        ("--cpu z80", "neoverse-n1"),
    ] {
        let ran = run(2, site.java().env("SEAWAY_OPTIONS", options).arg("shop.Work"));
        assert!(
            ran.stdout.is_empty() && ran.stderr.starts_with("error: in SEAWAY_OPTIONS: "),
            "{}",
            ran.stderr
        );
        assert_has(&ran.stderr, problem);
    }
    for options in ["--report absent/report", "--report absent/%p"] {
        assert_has(&run(1, site.java().env("SEAWAY_OPTIONS", options)).stderr, "cannot write absent/");
    }
}

#[test]
fn a_jvm_that_cannot_be_served_runs_without_seaway_unless_that_is_strict() {
    let site = Site::new(17);
    // The first is seen before the launch, and the second only in the running VM.
    for (option, strict_status) in [("-XX:TieredStopAtLevel=1", 1), ("-XX:-ReduceInitialCardMarks", 137)] {
        let ran = run(0, site.java().env_remove("SEAWAY_OPTIONS").args([option, "shop.Work"]));
        assert_eq!(ran.stdout, format!("{}\n", *RESULT));
        assert_has(&ran.stderr, "this JVM runs without Seaway");
        assert_has(&ran.stderr, option);
        let refused = run(strict_status, site.java().args([option, "shop.Work"]));
        assert_eq!(refused.stdout, "");
        assert_has(&refused.stderr, option);
    }
}

/// Only a JVM that waits for its compiler at its exit can be failed.
fn a_strict_jvm_fails_after_a_fault(release: u32) {
    let site = Site::new(release);
    // With nothing to compile, the failure belongs to no compilation.
    let mut java = site.java();
    java.env("SEAWAY_OPTIONS", "--strict --only 'none.*'");
    let ran = run(137, java.args(["-Dseaway.failWith=IllegalStateException", "shop.Work"]));
    assert_eq!(ran.stdout, format!("{}\n", *RESULT));
    assert_has(&ran.stderr, "the run was strict, and these did not compile");
    assert!(!ran.stderr.contains("matched no method"), "{}", ran.stderr);
}

#[test]
fn each_pattern_that_matched_nothing_is_named() {
    let site = Site::new(17);
    let options = "--only 'shop.*' --only shop.Work::step --only Work::step";
    let ran = run(0, site.java().env("SEAWAY_OPTIONS", options).arg("shop.Work"));
    assert!(ran.stderr.starts_with("seaway: --only 'Work::step' matched no method"), "{}", ran.stderr);
    assert_eq!(ran.stderr.lines().count(), 1, "{}", ran.stderr);
}
