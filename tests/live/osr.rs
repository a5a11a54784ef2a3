//! Running frames move into Seaway's code, at the VM's own request.

use seaway::hotspot::Outcome;

use crate::suites::{Suites, entered, traps};

static LOOPS: Suites = Suites::new(&["Loops"]);

/// A loop waits for its code, which it asks for after a few hundred trips however long the queues are.
const PROMPT: [&str; 5] = [
    "-XX:CompileCommand=CompileThresholdScaling,live.Loops$*::loop,0.02",
    "-XX:CompileCommand=BackgroundCompilation,live.Loops$*::loop,false",
    "-XX:Tier3LoadFeedback=100000",
    "-XX:Tier4LoadFeedback=100000",
    "-XX:Tier3DelayOn=100000",
];

pub(crate) fn check_loops(flags: &[&str]) {
    let report = LOOPS.check(&LOOPS.java(&[&PROMPT, flags].concat())).report;
    let name = |case: &str| format!("live.Loops${case}::loop");
    // These met their late event as compiled code.
    for case in ["MovingCollection", "ExceptionWithALockHeld", "Invalidation"] {
        let method = name(case);
        let early =
            entered(&report, &method).flat_map(|it| &it.traps).find(|it| it.reason.name() != "unresolved");
        assert_eq!(early, None, "{case}");
    }
    assert!(!traps(&report, &name("Trap")).is_empty());
    let refused = report.compilations.iter().filter(|it| matches!(it.outcome, Outcome::Declined(_)));
    assert_eq!(refused.map(|it| &it.method.class).collect::<Vec<_>>(), ["live.Loops$OperandsOnTheStack"]);
}

#[test]
fn loops_are_entered_from_the_interpreter() {
    check_loops(&["-XX:-TieredCompilation"]);
}

#[test]
fn loops_are_entered_from_c1() {
    check_loops(&["-Dfrom.c1=true"]);
}
