//! A JVM that Seaway cannot serve is refused, and never runs without it.

use crate::suites::{finish, interpreted, java};

#[test]
fn an_unservable_jvm_is_refused_with_the_reason() {
    for (flag, reason) in [
        ("-XX:+UseZGC", "G1, Parallel and Serial"),
        ("-XX:+UseShenandoahGC", "G1, Parallel and Serial"),
        ("-XX:+UseBiasedLocking", "biased locks"),
        ("-XX:TieredStopAtLevel=1", "turns the top tier off"),
    ] {
        let message = java([flag, "-version"]).run().unwrap_err().to_string();
        assert!(message.contains(flag) && message.contains(reason), "{message}");
    }
    finish(&interpreted(&java(["-XX:+UseBiasedLocking", "-version"])));
}

#[test]
fn another_release_is_refused() {
    let home = tempfile::tempdir().unwrap();
    std::fs::create_dir(home.path().join("lib")).unwrap();
    std::fs::write(home.path().join("lib/modules"), "").unwrap();
    let release = "JAVA_VERSION=\"21.0.1\"\nOS_ARCH=\"aarch64\"\nOS_NAME=\"Linux\"\n";
    std::fs::write(home.path().join("release"), release).unwrap();
    let java = seaway::Java { jdk: Some(home.path().into()), ..java(["-version"]) };
    let message = java.run().unwrap_err().to_string();
    assert!(message.contains("21.0.1") && message.contains("version 17"), "{message}");
}
