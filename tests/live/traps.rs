//! No trap happens without end.

use seaway::hotspot::Outcome;

use crate::suites::{entered, finish, fixture, interpreted, text, traps};

#[test]
fn a_failure_that_repeats_gets_a_slow_path_or_leaves_its_method_to_c1() {
    let mut java = fixture(&[], &["live.Recurring"]);
    java.only = vec!["live.Recurring::*".parse().unwrap()];
    let finished = finish(&java);
    assert_eq!(text(&finished.stdout), text(&finish(&interpreted(&java)).stdout));
    let report = &finished.report;
    assert_eq!(report.lost_traps, 0);
    for (name, refusal) in [
        ("caller", None),
        ("fling", None),
        ("field", Some("keeps trapping")),
        ("instance", Some("keeps trapping")),
        ("allocate", Some("allocations keep failing")),
    ] {
        let method = format!("live.Recurring::{name}");
        assert!(traps(report, &method).len() <= 6, "{report:#?}");
        let last = report.compilations.iter().rfind(|it| it.method.name == name).unwrap();
        match (&last.outcome, refusal) {
            (Outcome::Installed, None) => {
                assert!(last.entries > Some(100) && last.traps.is_empty(), "{last:#?}")
            }
            (Outcome::Declined(why), Some(refusal)) => assert!(why.contains(refusal), "{last:#?}"),
            _ => panic!("{last:#?}"),
        }
        // Inlined into its caller, `field` had used up its traps before it was asked for.
        assert!(name == "field" || entered(report, &method).next().is_some(), "{method} never ran");
    }
}

#[test]
fn a_hot_implicit_exception_loses_its_stack_trace_only_if_the_vm_allows_that() {
    let run = |flag| {
        let mut java = fixture(&["-Xbatch", flag], &["live.Thrower"]);
        java.only = vec!["live.Thrower*::*".parse().unwrap()];
        (finish(&java), java)
    };
    let (whole, java) = run("-XX:-OmitStackTraceInFastThrow");
    let expected = text(&finish(&interpreted(&java)).stdout).to_owned();
    assert_eq!(text(&whole.stdout), expected);
    assert!(entered(&whole.report, "live.Thrower::repeat").next().is_some());

    // Neither the interpreter nor C1 ever leaves a trace out.
    let (shared, _) = run("-XX:+OmitStackTraceInFastThrow");
    assert_eq!(text(&shared.stdout), expected.replace("traced: true", "traced: false"));
    assert!(entered(&shared.report, "live.Thrower::repeat").next().is_some());
}
