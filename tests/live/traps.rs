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
