//! Checks that a recorded runtime is one that a VM could have, since its numbers go into instructions as they are.

use std::ops::RangeInclusive;

use crate::protocols::{Barriers, InlineCache, Locking};
use crate::{Protocols, Runtime};

/// The VM's own structures are smaller, and a load of any size reaches this far.
const MAX_OFFSET: u32 = 4095;

fn aligned(size: u32, offsets: &[u32]) -> bool {
    offsets.iter().all(|&at| at.is_multiple_of(size) && at <= MAX_OFFSET)
}

pub(super) fn check(runtime: &Runtime, protocols: &Protocols) -> Result<(), String> {
    let Runtime { objects, klass, mirror, thread, monitor, collector, .. } = *runtime;
    let is_power = |value: u32, range: RangeInclusive<u32>| value.is_power_of_two() && range.contains(&value);
    let header = match (protocols.header.compact, runtime.narrow_classes) {
        (Some(compact), Some(_)) if (32..64).contains(&compact.class_shift) => Some((0, 8, 16)),
        (Some(_), _) => None,
        (None, Some(_)) => Some((8, 12, 16)),
        (None, None) => Some((8, 16, 24)),
    };
    let has_cards = protocols.barriers == Barriers::Cards;
    let parts = [
        (
            "object layout",
            Some((objects.klass, objects.array_length, objects.array_elements)) == header
                && is_power(objects.alignment, 8..=256)
                && (1..32).contains(&objects.hash_bits)
                && objects.hash_shift <= 32,
        ),
        (
            "class layout",
            aligned(8, &[klass.mirror, klass.superclass, klass.element_klass, klass.init_thread])
                && aligned(8, &[klass.secondary_super_cache, klass.secondary_supers])
                && aligned(8, &[klass.secondary_supers_entries, klass.method_compiled_entry])
                && aligned(4, &[klass.layout_helper, klass.super_check_offset])
                && aligned(2, &[klass.access_flags])
                && aligned(4, &[klass.secondary_supers_length, klass.modifier_flags])
                && aligned(1, &[klass.init_state])
                && aligned(1, protocols.classes.flags.as_slice())
                && protocols
                    .classes
                    .hashed_supers
                    .is_none_or(|it| aligned(8, &[it.bitmap]) && aligned(1, &[it.slot]))
                && protocols.intrinsics.is_none_or(|it| it.is_cloneable_bit < 32)
                && klass.has_finalizer_bit.max(klass.is_hidden_bit) < 32,
        ),
        ("mirror layout", aligned(8, &[mirror.klass, mirror.array_klass])),
        (
            "thread layout",
            aligned(8, &[thread.pending_exception, thread.thread_object, thread.tlab_top, thread.tlab_end])
                && aligned(8, &[thread.last_java_sp, thread.last_java_pc, thread.vm_result])
                && aligned(8, &[thread.polling_page, thread.reserved_stack_activation])
                && aligned(8, &[thread.exception_oop, thread.exception_pc])
                && protocols.intrinsics.is_none_or(|it| aligned(1, &[it.unsafe_access_flag]))
                && aligned(4, &[thread.pending_deoptimization, thread.posts_exceptions]),
        ),
        (
            "monitor layout",
            aligned(8, &[monitor.owner, monitor.recursions, monitor.entry_list, monitor.contention_queue]),
        ),
        (
            "collector",
            (u8::from(has_cards)..32).contains(&collector.card_shift)
                && has_possible_barriers(runtime, protocols)
                && collector.g1.is_none_or(|g1| {
                    (1..32).contains(&g1.region_shift)
                        && aligned(8, &[g1.satb_index, g1.satb_buffer, g1.card_index, g1.card_buffer])
                        && aligned(1, &[g1.marking_active])
                }),
        ),
        ("locking protocol", has_possible_locking(protocols)),
        ("calling protocol", has_possible_calls(protocols)),
        ("trap log", is_power(runtime.trap_log.capacity, 2..=1 << 30) && runtime.trap_log.address >> 56 == 0),
        (
            "pointer compression",
            [runtime.narrow_oops, runtime.narrow_classes].iter().flatten().all(|it| it.shift <= 16),
        ),
        ("stack layout", is_power(runtime.page_size, 4096..=1 << 16) && runtime.stack_shadow <= 1 << 23),
    ];
    match parts.into_iter().find(|&(_, is_possible)| !is_possible) {
        Some((part, _)) => Err(format!("the runtime's {part} is impossible")),
        None => Ok(()),
    }
}

fn has_possible_barriers(runtime: &Runtime, protocols: &Protocols) -> bool {
    let is_wide = runtime.narrow_oops.is_none();
    match protocols.barriers {
        Barriers::Cards => true,
        _ if runtime.collector.g1.is_some() => false,
        Barriers::Epsilon => true,
        Barriers::Zgc { bad_mask } => is_wide && aligned(8, &[bad_mask]),
        Barriers::GenerationalZgc(buffer) => {
            is_wide && aligned(8, &[buffer.address, buffer.free, buffer.entries])
        }
        Barriers::Shenandoah(it) => {
            aligned(1, &[it.state])
                && aligned(8, &[it.satb_index, it.satb_buffer, it.card_table.unwrap_or(0)])
                && it.has_forwarded_bit.max(it.marking_bit).max(it.weak_roots_bit) < 8
                && (1..64).contains(&it.region_shift)
                && (it.card_table.is_none() || runtime.collector.card_shift > 0)
        }
    }
}

fn has_possible_locking(protocols: &Protocols) -> bool {
    let has_possible_scheme = match protocols.locking {
        Locking::DisplacedHeader { held_count } => aligned(8, held_count.as_slice()),
        Locking::LockStack(stack) => {
            aligned(4, &[stack.top]) && aligned(8, &[stack.end, stack.monitor_table.map_or(0, |it| it.cache)])
        }
    };
    has_possible_scheme
        && protocols.owner_ids.is_none_or(|it| aligned(8, &[it.own_id, it.successor, it.released_monitor]))
}

fn has_possible_calls(protocols: &Protocols) -> bool {
    let expected_class = match protocols.inline_cache {
        InlineCache::Class => 0,
        InlineCache::Record { class } => class,
    };
    aligned(8, &[expected_class])
        && protocols.entry_barrier.is_none_or(|it| aligned(8, &[it.disarmed_value]))
        && protocols.watermark.is_none_or(|it| aligned(8, &[it.polling_word, it.saved_pc]))
        && protocols.virtual_threads.is_none_or(|it| aligned(8, &[it.carrier, it.scoped_value_cache]))
        && protocols.trap_reason < 32
}
