//! Classes come, go and change under the compiler.

use std::fs;
use std::sync::LazyLock;
use std::thread;
use std::time::Duration;

use seaway::Java;
use seaway::hotspot::Outcome;
use seaway_compiler::ir::Graph;
use tempfile::TempDir;

use crate::suites::{assert_agrees, entered, finish, fixture, interpreted, java_agent, text};

static SIGNALS: LazyLock<TempDir> = LazyLock::new(|| TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap());

/// The other half of `Overtaken.java`.
fn wait_for_the_change(graph: &mut Graph) {
    let name = &graph.vm.method(graph.request.method).name;
    fs::write(SIGNALS.path().join(format!("{name}.compiling")), "").unwrap();
    while !SIGNALS.path().join(format!("{name}.changed")).exists() {
        thread::sleep(Duration::from_millis(10));
    }
}

#[test]
fn a_class_is_dropped_or_redefined_during_a_compilation() {
    let signals = SIGNALS.path().to_str().unwrap();
    let only = ["live.Overtaken::supply", "live.Overtaken::name"].map(|it| it.parse().unwrap()).into();
    let java = fixture(
        &[&java_agent(SIGNALS.path()), "-XX:ProfileMaturityPercentage=0"],
        &["live.Overtaken", signals],
    );
    let finished = finish(&Java { only, last_pass: Some(wait_for_the_change), ..java.clone() });
    assert_agrees(&finished, text(&finish(&interpreted(&java)).stdout));
    assert!(
        text(&finished.stdout).contains("5\ntrue\nolder\n") && text(&finished.stdout).ends_with("newer\n")
    );
    let stale = finished.report.compilations.iter().find(|it| it.method.name == "name").unwrap();
    assert!(matches!(stale.outcome, Outcome::Retry(_)), "{stale:?}");
    fs::remove_dir_all(signals).unwrap();
}

/// There are enough for the agent to sweep its tables, and have the compiler forget all that it was told.
#[test]
fn threads_keep_loading_and_unloading_classes() {
    let churn = |classes| fixture(&["-XX:ProfileMaturityPercentage=0"], &["live.Churn", classes, "0"]);
    let finished = finish(&churn("240"));
    assert_eq!(text(&finished.stdout), text(&finish(&interpreted(&churn("8"))).stdout));
    assert!(entered(&finished.report, "live.Churn$Plugin::applyAsInt").count() > 200);
}
