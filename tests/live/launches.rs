//! A JVM that Seaway cannot serve is refused, and never runs without it. Any other has its flags obeyed.

use seaway::Java;

use crate::suites::{entered, finish, fixture, interpreted, java, text};

#[test]
fn an_unservable_jvm_is_refused_with_the_reason() {
    let launch = |release: &str, flags: &[&str]| Java {
        jdk: Some(release.into()),
        ..java([flags, &["-version"]].concat())
    };
    for (release, flags, reason) in [
        ("17", &["-XX:+UseZGC"][..], "G1, Parallel and Serial"),
        ("17", &["-XX:+UseShenandoahGC"], "G1, Parallel and Serial"),
        ("17", &["-XX:+UseBiasedLocking"], "biased locks"),
        ("17", &["-XX:TieredStopAtLevel=1"], "turns the top tier off"),
        ("21", &["-XX:+ZGenerational", "-XX:+UseZGC"], "ZGC without generations"),
        ("21", &["-XX:+UseEpsilonGC"], "in JDK 25 it works with all"),
        ("25", &["-XX:+AlwaysSafeConstructors"], "final fields"),
    ] {
        let message = launch(release, flags).run().unwrap_err().to_string();
        assert!(message.contains(flags[0]) && message.contains(reason), "{message}");
    }
    finish(&interpreted(&launch("17", &["-XX:+UseBiasedLocking"])));
}

#[test]
fn another_release_is_refused() {
    let home = tempfile::tempdir().unwrap();
    std::fs::create_dir(home.path().join("lib")).unwrap();
    std::fs::write(home.path().join("lib/modules"), "").unwrap();
    let release = "JAVA_VERSION=\"23.0.1\"\nOS_ARCH=\"aarch64\"\nOS_NAME=\"Linux\"\n";
    std::fs::write(home.path().join("release"), release).unwrap();
    let java = Java { jdk: Some(home.path().into()), ..java(["-version"]) };
    let message = java.run().unwrap_err().to_string();
    assert!(message.contains("23.0.1") && message.contains("version 17, 21 or 25"), "{message}");
    let message = Java { jdk: Some("11".into()), ..java }.run().unwrap_err().to_string();
    assert!(message.contains("JDK 11") && message.contains("--jdk 17, 21 or 25"), "{message}");
}

#[test]
fn a_spinning_thread_pauses_as_the_flags_of_the_vm_say() {
    let directory = tempfile::tempdir().unwrap();
    let source = directory.path().join("Spin.java");
    let text = "class Spin { static void pause() { Thread.onSpinWait(); }
        public static void main(String[] arguments) { for (int i = 0; i < 100_000; i++) pause(); } }";
    std::fs::write(&source, text).unwrap();
    let classes = seaway::hotspot::compile_java(&[source], &[], None).unwrap();
    let mut java = java([
        "-Xbatch",
        "-XX:-Inline",
        "-XX:+UnlockDiagnosticVMOptions",
        "-XX:OnSpinWaitInst=yield",
        "-XX:OnSpinWaitInstCount=3",
        "-cp",
        classes.to_str().unwrap(),
        "Spin",
    ]);
    let recordings = directory.path().join("recordings");
    (java.only, java.record) = (vec!["Spin::pause".parse().unwrap()], Some(recordings.clone()));
    assert!(entered(&finish(&java).report, "Spin::pause").next().is_some());
    let replayed = seaway::Replay { options: seaway::Options::printing(&["asm"]) }.run(&recordings).unwrap();
    let assembly = &replayed.printed[0].listings[0].text;
    assert_eq!(assembly.matches("yield").count(), 3, "{assembly}");
}

#[test]
fn the_agents_own_compilations_do_not_raise_the_thresholds_of_a_program_that_waits() {
    const FLAGS: [&str; 4] = [
        "-Xbatch",
        "-XX:CompileCommand=dontinline,live.Believer::*",
        "-XX:+DisplayVMOutput",
        "-XX:+PrintTieredEvents",
    ];
    let is_raised = |flags: &[&str]| {
        let finished = finish(&fixture(&[&FLAGS, flags].concat(), &["live.Believer", "0"]));
        assert!(entered(&finished.report, "live.Believer::range").next().is_some());
        // Each event gives the factors on C1's thresholds and on the top tier's.
        let mut factors = text(&finished.stdout).split(' ').filter_map(|word| word.strip_prefix("k="));
        factors.any(|factors| !factors.starts_with("1.00,"))
    };
    assert!(!is_raised(&[]));
    assert!(is_raised(&["-XX:Tier3LoadFeedback=1"]), "nothing waited for C1, so this proves nothing");
}
