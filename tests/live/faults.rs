//! Whatever goes wrong in the compiler, the program's result stays right.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;

use seaway::hotspot::{Finished, Outcome};
use seaway::{Bisect, Budget, Java, Replay, TopTier};
use seaway_compiler::ir::{Binary, Graph, Op};
use tempfile::TempDir;

use crate::suites::{CLASSES, entered, finish, interpreted, java, text, usual_release};

static EXPECTED: LazyLock<Vec<u8>> = LazyLock::new(|| finish(&interpreted(&victim(&[]))).stdout);

fn victim(flags: &[&str]) -> Java {
    let arguments = [flags, &["-cp", CLASSES.to_str().unwrap(), "live.Victim"]].concat();
    let only = ["scramble", "choose", "blend"].map(|name| format!("live.Victim::{name}").parse().unwrap());
    Java { strict: false, only: only.into(), ..java(arguments) }
}

/// So that each method is compiled, and then called, before the program ends.
fn patient_victim() -> Java {
    victim(&["-Xbatch", "-XX:CompileCommand=quiet", "-XX:CompileCommand=dontinline,live.Victim::*"])
}

#[track_caller]
fn finish_right(java: &Java) -> Finished {
    let finished = finish(java);
    assert_eq!(text(&finished.stdout), text(&EXPECTED));
    finished
}

fn faults(finished: &Finished) -> Vec<(&str, &str)> {
    let faults = finished.report.compilations.iter().filter_map(|it| match &it.outcome {
        Outcome::Fault(why) => Some((it.method.name.as_str(), why.as_str())),
        _ => None,
    });
    faults.collect()
}

/// `blend` alone fell to C1, and the line about it names a recording.
#[track_caller]
fn check_only_blend_failed(java: &Java, cause: &str) {
    let finished = finish_right(java);
    assert!(entered(&finished.report, "live.Victim::scramble").next().is_some());
    assert!(!faults(&finished).is_empty());
    for (method, why) in faults(&finished) {
        assert!(method == "blend" && why.contains(cause) && !why.contains('\n'), "{method}: {why}");
        let recording = Path::new(why.split_once("its recording is ").expect(why).1);
        assert_eq!(Replay::default().run(recording).unwrap().recordings, 1);
        std::fs::remove_file(recording).unwrap();
    }
}

#[test]
fn a_panic_costs_one_method_and_leaves_a_recording() {
    let last_pass =
        |graph: &mut Graph| assert!(graph.vm.method(graph.request.method).name != "blend", "unlucky");
    check_only_blend_failed(&Java { last_pass: Some(last_pass), ..patient_victim() }, "panicked: unlucky");
}

#[test]
fn a_budget_costs_one_method_and_leaves_a_recording() {
    let mut java = patient_victim();
    java.options.budget = Budget { nodes: 50, time: None };
    check_only_blend_failed(&java, "budget of nodes");
}

/// `scramble` makes too few nodes for the optimiser to look at the clock.
#[test]
fn the_budget_of_time_also_holds_in_the_back_end() {
    let mut java = patient_victim();
    java.options.budget.time = Some(Duration::ZERO);
    let finished = finish_right(&java);
    assert!(faults(&finished).iter().any(|fault| fault.0 == "scramble"));
    for (method, why) in faults(&finished) {
        assert!(why.contains("budget of time"), "{method}: {why}");
        std::fs::remove_file(why.split_once("its recording is ").expect(why).1).unwrap();
    }
}

#[test]
fn the_program_finishes_while_the_compiler_does_not_answer() {
    static DONE: LazyLock<PathBuf> = LazyLock::new(|| {
        Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("victim-{}", std::process::id()))
    });
    let wait_for_the_end = |_: &mut Graph| {
        while !DONE.exists() {
            std::thread::sleep(Duration::from_millis(20));
        }
    };
    let mut java = Java { last_pass: Some(wait_for_the_end), ..patient_victim() };
    java.launch.arguments.push(DONE.clone().into());
    java.launch.answer_limit = Some(Duration::from_secs(1));
    let finished = finish_right(&java);
    std::fs::remove_file(&*DONE).unwrap();
    assert!(faults(&finished).iter().any(|it| it.1.contains("did not answer")), "{:#?}", finished.report);
}

/// The launcher's way out is to exit, so the test runs itself again in a process of its own.
#[test]
fn the_launcher_exits_with_the_jvm_though_a_compilation_never_ends() {
    const IS_LAUNCHER: &str = "SEAWAY_TEST_IS_LAUNCHER";
    if env::var_os(IS_LAUNCHER).is_some() {
        let mut java = Java { last_pass: Some(|_| std::thread::sleep(Duration::MAX)), ..patient_victim() };
        java.launch.answer_limit = Some(Duration::from_secs(1));
        (java.launch.forward_signals, java.launch.capture_output) = (true, false);
        unreachable!("{:?}", java.run());
    }
    let mut launcher = Command::new(env::current_exe().unwrap());
    let output = launcher.args(["--nocapture", "never_ends"]).env(IS_LAUNCHER, "").output().unwrap();
    assert!(output.status.success() && text(&output.stdout).ends_with(text(&EXPECTED)), "{output:?}");
    assert!(text(&output.stderr).contains("a compilation never ended"), "{output:?}");
}

#[test]
fn a_full_code_cache_leaves_the_result_right() {
    // JDK 25 compiles more before the agent has started.
    let size =
        if usual_release() < 25 { "-XX:ReservedCodeCacheSize=3m" } else { "-XX:ReservedCodeCacheSize=9m" };
    let java = victim(&["-Xcomp", size, "-XX:-UseCodeCacheFlushing", "-Xlog:disable"]);
    let finished = finish(&Java { only: Vec::new(), ..java });
    let output = text(&finished.stdout).to_owned() + text(&finished.stderr);
    assert!(
        output.contains("CodeCache is full") && text(&finished.stdout).ends_with(text(&EXPECTED)),
        "{output}"
    );
    assert!(finished.report.compilations.iter().any(|it| it.entries > Some(0)));
    assert_eq!(faults(&finished), []);
}

#[test]
fn bisect_finds_the_compilation_and_the_pass_of_a_miscompile() {
    fn break_selects(graph: &mut Graph) {
        if graph.nodes().any(|node| graph.op(node) == Op::Select) {
            let masks: Vec<_> =
                graph.nodes().filter(|&node| graph.op(node) == Op::Binary(Binary::And)).collect();
            masks.into_iter().for_each(|node| graph.rewrite_op(node, Op::Binary(Binary::Or)));
        }
    }
    let recordings = TempDir::new().unwrap();
    let java = Java { last_pass: Some(break_selects), ..patient_victim() };
    let bisect = Bisect { java, oracle: TopTier::None, record: recordings.path().into() };
    let culprit = bisect.run(&|_| {}).unwrap().expect("the result is wrong");
    assert_eq!(
        (culprit.entries, culprit.passes),
        (vec!["live.Victim::choose(II)I".to_owned()], vec!["selects"])
    );
    assert_eq!(Replay::default().run(recordings.path()).unwrap().compiled, 1);
}
