//! A test for each kind of miscompile that production JVM compilers have had.
//!
//! Each test is the class of the same name in `java/`. What it logs under Seaway must be what it logs under `-Xint`,
//! and every entry that it names must have been entered in our code. Some tests then look at the code itself.
//!
//! `SEAWAY_TEST_JDK` chooses the release. The default is 17.

mod evidence;
mod listings;
mod runner;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use runner::{Run, Setting, run};
use seaway::TopTier;

/// Declares groups of tests. A group has one launch for each of its settings.
macro_rules! groups {
    ($($group:ident in $settings:expr => { $($case:ident $(=> $evidence:ident)?,)* })*) => {$(
        mod $group {
            use super::*;

            static GROUP: LazyLock<Group> = LazyLock::new(|| Group::run(&[$(stringify!($case)),*], &$settings));

            $(#[test]
            fn $case() {
                GROUP.check(stringify!($case));
                $(evidence::$evidence(&GROUP.actual[0].1[stringify!($case)]);)?
            })*
        }
    )*};
}

const SERIAL: Setting = Setting { collector: "Serial", stress: None, asserts: false };
const PLAIN: [Setting; 1] = [SERIAL];
const WITH_ASSERTIONS: [Setting; 2] = [SERIAL, Setting { asserts: true, ..SERIAL }];
/// Modulo 4, a seed of 0 places each node as early as it may stand, 1 as late, and the others at random.
const EVERY_PLACEMENT: [Setting; 5] = [SERIAL, stressed(4), stressed(5), stressed(6), stressed(7)];
const EVERY_COLLECTOR: [Setting; 3] =
    [SERIAL, Setting { collector: "Parallel", ..SERIAL }, Setting { collector: "G1", ..SERIAL }];

const fn stressed(seed: u64) -> Setting {
    Setting { stress: Some(seed), ..SERIAL }
}

groups! {
    general in PLAIN => {
        osr_releases_the_lock_that_the_interpreter_took,
        osr_pairs_each_object_with_its_lock,
        osr_loads_far_slots_of_the_buffer,
        osr_ignores_a_slot_of_conflicting_types,
        osr_accepts_a_local_that_was_null_at_first => compiled_once,
        osr_declines_a_non_empty_stack => osr_declined,
        osr_does_not_repeat_an_effect_before_the_branch,
        osr_keeps_the_range_check_after_the_loop,
        osr_uses_arrays_of_unknown_class => entered_after_a_wrong_type,
        irreducible_store_runs_as_often_as_written,
        irreducible_cast_stays_below_its_test,
        irreducible_loop_lives_while_an_entry_does => dead_loop_is_gone,
        irreducible_coroutine_resumes_mid_loop,
        counter_wraps,
        int_counter_never_reaches_a_long_limit,
        loop_limits_do_not_overflow,
        merged_range_checks_throw_exactly,
        fused_comparisons_keep_their_outcomes,
        end_points_prove_nothing_of_the_middle,
        fill_loop_keeps_its_other_effects,
        unrolling_stops_at_an_exit,
        nested_short_loops,
        only_the_proven_exit_is_counted,
        neighbouring_loops_unroll_together,
        loop_of_copies_keeps_its_poll => poll_is_kept,
        sign_test_stays_above_a_load_that_needs_it,
        ints_are_whole_in_long_lanes,
        vector_outlives_a_math_call,
        paired_load_follows_a_paired_store,
        narrow_stores_truncate,
        masked_byte_compares_at_its_own_width,
        subtracting_from_zero_twice_loses_the_sign,
        negated_difference_is_negative_zero,
        constants_are_interned_by_their_bits,
        power_of_one_half_is_no_square_root,
        shifts_and_rotations_fold_exactly,
        remainder_by_a_constant,
        length_says_nothing_of_other_paths,
        length_keeps_a_table_load_in_range,
        class_says_nothing_of_other_paths,
        clone_of_the_only_subclass,
        array_of_an_unloaded_class_has_a_length,
        strip_resumes_at_the_start_of_a_trip => polls_precede_the_stores,
        masked_byte_is_tested_in_two_blocks,
        inputs_and_live_registers_survive,
        large_immediates_are_not_truncated => frames_are_large,
        bit_test_reaches_far_code => skip_is_long,
        volatiles_are_ordered_against_other_tiers => volatiles_have_barriers,
        final_fields_precede_publication => publication_has_a_barrier,
        interface_array_test_is_not_folded,
        thrown_null_survives_deoptimization => null_is_thrown_by_compiled_code,
        default_method_and_override_both_run,
        traps_give_way_to_slow_paths => traps_are_bounded,
        deoptimization_restores_nested_locks,
        coarsened_locks_stay_balanced,
        return_address_survives_deoptimization,
        handler_sees_a_stale_return_address_overwritten,
        overlapping_copy_is_not_repeated,
        cached_boxes_keep_their_identity,
        rebuilt_narrow_field_is_truncated,
        final_field_is_written_after_its_object_escapes,
        intrinsic_behind_a_handle_keeps_its_type,
    }
    proofs in WITH_ASSERTIONS => {
        strip_has_its_own_copy_of_a_cast,
        unrolled_load_stays_within_its_trip,
        long_limit_of_huge_parts_does_not_overflow,
        hoisted_long_checks_do_not_overflow,
        proofs_survive_copying_and_folding,
    }
    placement in EVERY_PLACEMENT => {
        division_stays_below_its_zero_test => division_is_pinned,
        load_stays_below_its_range_check,
        load_stays_below_its_null_check,
        load_by_a_remainder_stays_below_the_zero_test => load_hangs_on_the_length,
        class_load_stays_below_its_null_check => null_is_checked_first,
        load_precedes_a_conditional_store_in_its_trip,
        load_precedes_writes_beyond_merges,
        copy_holds_the_value_at_its_time,
        initialising_store_follows_earlier_loads,
        last_store_after_a_loop_wins,
        rows_made_in_a_loop_are_seen,
        field_load_stays_below_forgotten_casts,
    }
    collection in EVERY_COLLECTOR => {
        fresh_object_moves_under_a_loop_poll,
        card_address_is_recomputed_after_a_call,
        weak_referent_is_reloaded,
        fence_keeps_an_object_across_an_allocation,
    }
}

type Runs = BTreeMap<&'static str, Run>;

struct Group {
    expected: Runs,
    actual: Vec<(Setting, Runs)>,
}

impl Group {
    fn run(cases: &[&'static str], settings: &[Setting]) -> Group {
        let compiled = |&setting: &Setting| (setting, run(cases, TopTier::Seaway, setting));
        Group { expected: run(cases, TopTier::None, SERIAL), actual: settings.iter().map(compiled).collect() }
    }

    fn check(&self, case: &str) {
        for (setting, runs) in &self.actual {
            runs[case].check(&self.expected[case], &format!("{setting:?}"));
        }
    }
}
