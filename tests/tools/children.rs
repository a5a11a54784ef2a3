//! JVMs that a JVM starts with its own options.

use seaway::hotspot::installed_jdk_home;

use crate::{CLASSES, RESULT, Site, assert_has, run};

on_17_and_25!(each_fork_of_a_harness_has_seaway, so_has_a_fork_under_seaway_java);

fn each_fork_of_a_harness_has_seaway(release: u32) {
    let site = Site::new(release);
    let ran = run(0, site.java().args(["shop.Harness", "own", "own"]));
    assert_eq!(ran.stdout, format!("{0}\n{0}\n", *RESULT));
    assert_eq!(site.jvms_that_worked(), 2);
}

fn so_has_a_fork_under_seaway_java(release: u32) {
    let site = Site::new(release);
    let mut seaway = site.seaway();
    seaway.env_remove("SEAWAY_OPTIONS").args(["java", "--jdk", &release.to_string(), "--count-entries"]);
    seaway.args(["--only", "shop.Work::step(int)", "--report", "reports/it's %p", "-Xbatch", "-cp"]);
    let ran = run(0, seaway.arg(&*CLASSES).args(["shop.Harness", "own"]));
    assert_eq!(ran.stdout, format!("{}\n", *RESULT));
    assert_eq!(site.jvms_that_worked(), 1);
    // Only the harness never calls that method.
    assert_eq!(
        ran.stderr.matches("--only 'shop.Work::step(int)' matched no method").count(),
        1,
        "{}",
        ran.stderr
    );
}

#[test]
fn the_forks_of_another_compiler_have_that_one() {
    let site = Site::new(17);
    let mut seaway = site.seaway();
    seaway.args(["java", "--compiler", "c1", "-XX:+PrintCommandLineFlags", "-cp"]);
    let ran = run(0, seaway.arg(&*CLASSES).args(["shop.Harness", "own"]));
    assert!(
        ran.stdout.ends_with(&format!("\n{}\n", *RESULT)) && !ran.stdout.contains("JVMCI"),
        "{}",
        ran.stdout
    );
    assert_eq!((ran.stdout.matches("-XX:TieredStopAtLevel=1").count(), &*ran.stderr), (2, ""));
}

#[test]
fn a_fork_that_goes_round_the_home_runs_without_seaway_and_says_so() {
    let site = Site::new(17);
    let java = installed_jdk_home().expect("a JDK is installed").join("bin/java");
    let ran = run(0, site.java().arg("shop.Harness").arg(java));
    assert_eq!(ran.stdout, format!("{}\n", *RESULT));
    assert_has(&ran.stderr, "was not started by it, so it goes on with C1");
    assert_eq!(site.take_reports().len(), 1);
}
