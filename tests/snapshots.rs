//! Pins what each stage makes of a small method in `snapshots/Cases.java`.
//!
//! `INSTA_UPDATE=always cargo test --test snapshots` accepts every change, and `git diff snapshots` shows them.

use std::sync::LazyLock;

use seaway::classpath::ClassPath;
use seaway::{Compiled, Input, Options, PASSES};

/// A case is `name: "stage" of "method";`, with `at loop N` for the OSR entry at its Nth loop header.
macro_rules! cases {
    ($($name:ident: $stage:literal of $method:literal $(at loop $loop:literal)?;)*) => {
        const STAGES: &[&str] = &[$($stage),*];
        $(#[test]
        fn $name() {
            check(stringify!($name), $stage, $method, None$(.or(Some($loop)))?);
        })*
    };
}

cases! {
    typeflow_refines_null_to_a_class: "typeflow" of "nullBecomesAClass";
    typeflow_gives_a_handler_its_state: "typeflow" of "handler";
    typeflow_starts_in_an_inner_loop: "typeflow" of "nest" at loop 2;
    parse_makes_a_phi_only_where_values_differ: "parse" of "diamond";
    parse_keeps_fields_in_their_own_slices: "parse" of "slices";
    parse_builds_a_loop: "parse" of "sum";
    parse_moves_a_lock_at_an_osr_entry: "parse" of "lockedCountdown" at loop 1;
    split_memory_gives_a_slice_its_own_phi: "split-memory" of "storesOnlyY";
    gvn_folds_what_a_loop_never_changes: "gvn" of "neverChanges";
    gvn_folds_after_an_osr_entry: "gvn" of "neverChanges" at loop 1;
    inline_takes_a_call_whose_target_became_known: "inline" of "callsOnAKnownObject";
    constants_are_found_around_a_loop: "constants" of "staysOne";
    dominated_removes_an_implied_test: "dominated" of "impliedTest";
    thread_joins_a_flag_to_its_test: "thread" of "testedFlag";
    escape_removes_a_temporary: "escape" of "temporary";
    locks_that_touch_become_one: "locks" of "bumpTwice";
    loads_pass_through_a_merge: "loads" of "storedOnBothPaths";
    equalities_drop_a_shift_by_zero: "equalities" of "lengthOfLatin1";
    rethread_follows_a_flag_that_escape_exposed: "rethread" of "flagInAField";
    selects_replace_a_diamond: "selects" of "choice";
    redundant_removes_a_test_that_escape_exposed: "redundant" of "testedThroughAField";
    hoist_moves_a_check_and_its_load: "hoist" of "invariant";
    hoist_leaves_a_summing_loop_its_element: "hoist" of "sum";
    hoist_works_after_an_osr_entry: "hoist" of "invariant" at loop 1;
    peel_straightens_a_constant_loop: "peel" of "threeTrips";
    peel_unswitches_an_invariant_branch: "peel" of "eitherWay";
    predicate_checks_the_ends_before_the_loop: "predicate" of "sumOfRange";
    strengthen_checks_the_ends_of_three_indices: "strengthen" of "neighbours";
    coalesce_loads_a_big_endian_short: "coalesce" of "bigEndian";
    pack_scales_four_floats_at_once: "pack" of "scales";
    closed_form_multiplies_a_step: "closed-form" of "invariant";
    sink_stores_once_after_the_loop: "sink" of "accumulates";
    vectorize_fills_in_front_of_the_scalar_loop: "vectorize" of "fills";
    unroll_makes_two_trips_at_a_time: "unroll" of "scrambles";
    conjoin_makes_one_test_of_two_bounds: "conjoin" of "isDigit";
    polls_are_needless_beside_a_call: "polls" of "callsEachTime";
    dead_code_keeps_what_a_state_needs: "dead-code" of "unusedCounter";
    spread_takes_a_product_out_of_its_loop: "spread" of "productAfterALoop";
    lower_decodes_references: "lower" of "second";
    asm_uses_addressing_modes_and_immediates: "asm" of "addressing";
    asm_compares_conditionally: "asm" of "isBetween";
    asm_loads_a_class_once_for_two_tests: "asm" of "kindOf";
    asm_asks_once_whether_the_collector_is_marking: "asm" of "clears";
    asm_of_a_summing_loop: "asm" of "sum";
    asm_of_an_osr_entry: "asm" of "invariant" at loop 1;
    asm_of_a_loop_in_strips: "asm" of "scrambles" at loop 1;
}

fn compile(method: &str, osr_loop: Option<usize>) -> Compiled {
    compile_without("", method, osr_loop)
}

fn compile_without(passes: &str, method: &str, osr_loop: Option<usize>) -> Compiled {
    static CLASSES: LazyLock<ClassPath> = LazyLock::new(|| {
        Input::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/snapshots/Cases.java")).open().unwrap()
    });
    let method = CLASSES.choose(&format!("Cases::{method}").parse().unwrap()).unwrap();
    let osr_bci = osr_loop.map(|number| method.loop_headers().unwrap()[number - 1]);
    let options = Options {
        disabled: passes.split_terminator(',').map(String::from).collect(),
        ..Options::printing(&["all"])
    };
    seaway::compile(&CLASSES, &method, osr_bci, &options).unwrap()
}

fn check(name: &str, stage: &str, method: &str, osr_loop: Option<usize>) {
    let listings = compile(method, osr_loop).listings;
    let at = listings.iter().position(|listing| listing.stage == stage).expect("the stage exists");
    let entry = osr_loop.map(|number| format!(", entered at loop {number}")).unwrap_or_default();
    insta::with_settings!({
        snapshot_path => "../snapshots",
        prepend_module_to_snapshot => false,
        omit_expression => true,
        description => format!("{stage} of Cases::{method}{entry}"),
    }, {
        insta::assert_snapshot!(name, listings[at].text);
    });
    // A listing shows only what is scheduled, so dead code is in none.
    if PASSES.iter().any(|pass| pass.name == stage) && stage != "dead-code" {
        assert!(listings[at].text != listings[at - 1].text, "`{stage}` does nothing to {method}");
    }
}

#[test]
fn every_pass_has_a_case() {
    let missing: Vec<_> = PASSES.iter().map(|pass| pass.name).filter(|name| !STAGES.contains(name)).collect();
    assert!(missing.is_empty(), "add a case for {missing:?}");
}

#[test]
fn a_summing_loop_has_no_length_load_null_check_or_spill() {
    for osr_loop in [None, Some(1)] {
        compile("sum", osr_loop)
            .assert("1 array-length")
            .assert("no array-length in loops")
            .assert("at least 1 check")
            .assert("no check in loops")
            .assert("at least 1 load in loops")
            .assert("no spill in loops");
    }
}

#[test]
fn no_state_describes_much_of_a_long_chain_that_is_allocated_anyway() {
    let listings = compile("longChain", None).listings;
    let ir = &listings.iter().find(|listing| listing.stage == "escape").unwrap().text;
    let described = ir.split("= new<").map(|before| before.matches("= with #").count()).max();
    assert!(matches!(described, Some(1..=12)), "{ir}");
}

#[test]
fn counts_see_what_an_optimisation_removes() {
    let pairs =
        [("temporary", "escape", "allocation"), ("invariant", "hoist,redundant,peel", "null-check in loops")];
    for (method, passes, thing) in pairs {
        compile(method, None).assert(&format!("no {thing}"));
        compile_without(passes, method, None).assert(&format!("at least 1 {thing}"));
    }
    compile("callsEachTime", None)
        .assert("1 call in loops")
        .assert("at least 1 spill in loops")
        .assert("no poll");
}
