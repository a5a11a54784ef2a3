//! Compiled code mounts, unmounts and pins virtual threads itself, while the collector runs.

use tempfile::TempDir;

use crate::intrinsics::{graphs, unused};
use crate::releases::{SHENANDOAH, ZGC};
use crate::suites::{Suites, java_agent};

const OPENS: &[&str] =
    &["--add-opens=java.base/java.lang=ALL-UNNAMED", "--add-opens=java.base/jdk.internal.vm=ALL-UNNAMED"];
const CONCURRENT_G1: &[&str] = &["-XX:+ExplicitGCInvokesConcurrent", "-XX:+VerifyDuringGC"];

static ON_21: Suites = Suites::with_flags(&["Mounting"], OPENS).on(21);
static ON_25: Suites = Suites::with_flags(&["Mounting"], OPENS).on(25);

fn check(suites: &Suites, flags: &[&str]) {
    let recordings = TempDir::new().unwrap();
    let mut java = suites.java(flags);
    let compiled = ["live.*::*", "java.lang.VirtualThread*::*", "jdk.internal.vm.Continuation::run"];
    java.only = compiled.map(|pattern| pattern.parse().unwrap()).into();
    java.record = Some(recordings.path().into());
    java.options.set_asserts(true);
    suites.check(&java);

    let own = if suites.release() < 25 { "hide-frames" } else { "disable-suspend try-pin try-unpin" };
    let operations = format!("set-thread-object note-current-thread try-note-transition {own}");
    assert_eq!(unused(&graphs(&recordings), &operations), [""; 0], "nothing was expanded to these");
}

#[test]
fn threads_switch_on_21_with_g1() {
    check(&ON_21, CONCURRENT_G1);
}

#[test]
fn threads_switch_on_25_with_zgc() {
    check(&ON_25, ZGC);
}

/// The VM must then be told of each transition.
#[test]
fn threads_switch_on_25_with_shenandoah_and_an_agent() {
    let directory = TempDir::new().unwrap();
    check(&ON_25, &[SHENANDOAH, &[&java_agent(directory.path())]].concat());
}
