//! A build tool that knows nothing of Seaway.

use seaway::hotspot::debian_package;

use crate::{Site, assert_has, fixture, has_entered, run};

on_17_and_25!(ant_runs_junit_in_forks_that_have_seaway);

fn ant_runs_junit_in_forks_that_have_seaway(release: u32) {
    let site = Site::new(release);
    let share = |package| debian_package(package).unwrap().join("usr/share");
    let mut ant = site.command(share("ant").join("ant/bin/ant"));
    ant.env("JAVA_HOME", &site.home).env("ANT_HOME", share("ant").join("ant")).env_remove("CLASSPATH");
    if release >= 24 {
        // Debian 12's script allows a security manager, and these releases then refuse to start.
        ant.env("_JAVA_OPTIONS", "-Djava.security.manager=disallow");
    }
    ant.args(["--noconfig", "-nouserlib", "-buildfile"]).arg(fixture("ant/build.xml"));
    ant.arg(format!("-Dout={}", site.path("out").display()));
    for (package, jar) in [
        ("ant-optional", "ant-junit.jar"),
        ("ant-optional", "ant-junit4.jar"),
        ("junit4", "junit4.jar"),
        ("libhamcrest-java", "hamcrest.jar"),
    ] {
        ant.arg("-lib").arg(share(package).join("java").join(jar));
    }
    let ran = run(0, &mut ant);
    assert_has(&ran.stdout, "Compiling 3 source files");
    assert_eq!(ran.stdout.matches("Tests run: 1, Failures: 0, Errors: 0").count(), 2, "{}", ran.stdout);

    let reports = site.take_reports();
    let mut entered: Vec<_> =
        reports.iter().map(|it| ["sum", "largest"].map(|name| has_entered(it, name))).collect();
    entered.sort();
    assert_eq!(entered, [[false, false], [false, true], [true, false]], "Ant's own JVM, and two forks");
}
