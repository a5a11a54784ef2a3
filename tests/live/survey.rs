//! Seaway has each intrinsic that the VM's own C2 supports, unless `exempt_intrinsics.txt` says why not.
//!
//! One launch asks the VM for its list. A second has a caller of each method compiled, and the remarks on those
//! compilations say what Seaway made of the call.

use std::fs;

use seaway::{Compiled, Java, Options, Replay, TopTier};
use tempfile::TempDir;

use crate::suites::{finish, fixture_on, text};

/// The most instructions, as a ratio to C2's, that count as being as fast.
const AS_FAST: f64 = 1.05;

/// A line of `exempt_intrinsics.txt`.
struct Exemption {
    pattern: &'static str,
}

impl Exemption {
    fn all() -> Vec<Exemption> {
        let lines = include_str!("exempt_intrinsics.txt").lines();
        lines.filter(|line| !line.is_empty() && !line.starts_with('#')).map(Exemption::parse).collect()
    }

    fn parse(line: &'static str) -> Exemption {
        let [pattern, verdict, reason] = line.split('|').map(str::trim).collect::<Vec<_>>()[..] else {
            panic!("this is not `methods | verdict | reason`: {line}")
        };
        let is_allowed = verdict == "lacking" || verdict.parse().is_ok_and(|ratio: f64| ratio <= AS_FAST);
        assert!(is_allowed && !reason.is_empty(), "this is neither as fast nor said to be lacking: {line}");
        Exemption { pattern }
    }

    fn covers(&self, method: &str) -> bool {
        self.pattern.strip_suffix('*').map_or(method == self.pattern, |start| method.starts_with(start))
    }
}

/// A line for each, as `live.Survey` prints it.
fn supported_by_c2(release: u32) -> String {
    let flags = [
        "-XX:+UnlockExperimentalVMOptions",
        "-XX:+EnableJVMCI",
        "--add-modules=jdk.internal.vm.ci,jdk.incubator.vector",
        "--add-exports=jdk.internal.vm.ci/jdk.vm.ci.hotspot=ALL-UNNAMED",
    ];
    let java = Java { top_tier: TopTier::C2, ..fixture_on(release, &flags, &["live.Survey"]) };
    text(&finish(&java).stdout).to_owned()
}

fn compile_callers(release: u32, list: &str) -> Vec<Compiled> {
    let directory = TempDir::new().unwrap();
    let (file, recordings) = (directory.path().join("list"), directory.path().join("recordings"));
    fs::write(&file, list).unwrap();
    let flags = ["--add-opens=java.base/java.lang.invoke=ALL-UNNAMED"];
    let mut java = fixture_on(release, &flags, &["live.Survey", file.to_str().unwrap()]);
    java.only = vec!["*Probe*::call".parse().unwrap()];
    java.record = Some(recordings.clone());
    finish(&java);
    let options = Options { print: vec!["remarks".into()], ..Options::default() };
    Replay { options }.run(&recordings).unwrap().printed
}

/// The call was expanded, or it was inlined and led to one expanded call, with no other call and no loop left.
fn is_expanded(caller: &Compiled) -> bool {
    let remarks = &caller.report.remarks;
    let calls = || remarks.iter().filter(|it| it.subject == "call" && it.outcome != "removed");
    calls().filter(|it| it.outcome != "inlined").map(|it| it.outcome.as_str()).eq(["expanded"])
        && remarks.iter().all(|it| it.subject != "loop")
}

fn survey(release: u32) {
    let list = supported_by_c2(release);
    let (callers, exemptions) = (compile_callers(release, &list), Exemption::all());
    let (mut had, mut lacked) = (Vec::new(), Vec::new());
    for (number, line) in list.lines().enumerate() {
        let probe = format!(".Probe{number}.");
        let caller = callers.iter().find(|it| it.report.method.contains(&probe));
        let method = line.replacen(' ', "::", 1);
        let (method, _) = method.split_once(' ').unwrap();
        let is_had = is_expanded(caller.unwrap_or_else(|| panic!("no caller of {line} was compiled")));
        if is_had { &mut had } else { &mut lacked }.push(method.to_owned());
    }
    assert!(had.len() > 200, "the VM listed too few:\n{list}");

    let covers_any =
        |exemption: &Exemption, methods: &[String]| methods.iter().any(|it| exemption.covers(it));
    let needless = exemptions.iter().filter(|it| covers_any(it, &had) && !covers_any(it, &lacked));
    assert_eq!(needless.map(|it| it.pattern).collect::<Vec<_>>(), [""; 0], "these need no exemption");
    lacked.retain(|method| !exemptions.iter().any(|it| it.covers(method)));
    assert_eq!(lacked, [""; 0], "C2 has these intrinsics, and Seaway has neither them nor an exemption");
}

#[test]
fn each_intrinsic_of_c2_is_had_or_exempt_on_17() {
    survey(17);
}

#[test]
fn each_intrinsic_of_c2_is_had_or_exempt_on_21() {
    survey(21);
}

#[test]
fn each_intrinsic_of_c2_is_had_or_exempt_on_25() {
    survey(25);
}
