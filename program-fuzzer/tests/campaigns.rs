//! Short campaigns: Seaway passes two, and fails those in which it has been broken on purpose.

use indicatif::ProgressBar;
use seaway_compiler::ir::{Binary, Graph, Op};
use seaway_fuzzer::{Campaign, Failure, Finding, Language, Oracle, Seaway, Subject, Summary};
use seaway_vm::Code;
use seaway_vm::code::{DebugInfo, Reference, Value};

/// It stops at the first batch that has a finding.
fn run(seaway: Seaway, programs: u64, language: Option<Language>, reduction_rounds: u32) -> Summary {
    let findings = tempfile::tempdir().unwrap();
    let campaign = Campaign {
        seed: 15,
        programs: 0..programs,
        language,
        batch_size: 30,
        jobs: 1,
        oracle: Oracle::Host,
        host_jdk: None,
        max_findings: 1,
        reduction_rounds,
        source: None,
        findings_directory: findings.path().to_owned(),
    };
    campaign.run(&Subject::Seaway(seaway), &ProgressBar::hidden()).unwrap()
}

fn the_finding(summary: Summary) -> Finding {
    summary.findings.into_iter().next().expect("the fault went unnoticed")
}

#[test]
fn seaway_agrees_with_the_interpreter() {
    let summary = run(Seaway::default(), 60, None, 0);
    assert_eq!((summary.programs, summary.failures), (60, 0), "{:#?}", summary.findings);
    assert!(summary.exercised_the_compiler(), "{summary}");
}

#[test]
fn no_assertion_fails() {
    let summary = run(Seaway { asserts: true, ..Seaway::default() }, 30, None, 0);
    assert_eq!((summary.programs, summary.failures), (30, 0), "{:#?}", summary.findings);
    assert!(summary.exercised_the_compiler(), "{summary}");
}

#[test]
fn a_false_belief_is_reported() {
    fn believe_the_opposite(graph: &mut Graph) {
        graph.assertions.ids().for_each(|id| graph.assertions[id].expect ^= true);
    }
    let seaway = Seaway { asserts: true, alter_graph: believe_the_opposite, ..Seaway::default() };
    let finding = the_finding(run(seaway, 1, Some(Language::Java), 0));
    let Failure::Assertion(message) = &finding.failure else { panic!("{finding}") };
    assert!(message.contains("fuzz.P0::") && message.contains("believed that"), "{message}");
}

#[test]
fn a_broken_rewrite_is_caught_and_reduced() {
    fn forget_the_sign(graph: &mut Graph) {
        let shifts: Vec<_> =
            graph.nodes().filter(|&node| graph.op(node) == Op::Binary(Binary::Shr)).collect();
        shifts.into_iter().for_each(|shift| graph.rewrite_op(shift, Op::Binary(Binary::Ushr)));
    }
    let seaway = Seaway { alter_graph: forget_the_sign, ..Seaway::default() };
    let finding = the_finding(run(seaway, 300, Some(Language::Bytecode), 1));
    assert_eq!(finding.failure, Failure::Difference);
    let reduced = finding.reduced.expect("it fails by itself");
    assert!(reduced.contains("shr") && reduced.len() < finding.original.len(), "{reduced}");
}

#[test]
fn a_dropped_reference_is_caught() {
    /// Installation would notice the lack of one that deoptimisation needs. Only a collection shows these.
    fn drop_references(code: &mut Code) {
        for DebugInfo { values, locks, objects, references, .. } in &mut code.states {
            let fields = objects.iter().flat_map(|object| &object.values).map(|field| &field.1);
            let named = values.iter().chain(locks.iter().map(|lock| &lock.owner)).chain(fields);
            let is_unnamed = |reference: &Reference| {
                !named
                    .clone()
                    .any(|value| matches!(value, Value::At(place, _) if *place == reference.location))
            };
            references.retain(|reference| !is_unnamed(reference));
        }
    }
    let seaway = Seaway { alter_code: drop_references, ..Seaway::default() };
    let finding = the_finding(run(seaway, 300, Some(Language::Java), 0));
    assert!(matches!(finding.failure, Failure::Difference | Failure::Crash(_)), "{finding}");
}
