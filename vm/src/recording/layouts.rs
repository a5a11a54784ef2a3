//! Checks that a recorded runtime is one that a VM could have, since its numbers go into instructions as they are.

use std::ops::RangeInclusive;

use crate::Runtime;

/// The VM's own structures are smaller, and a load of any size reaches this far.
const MAX_OFFSET: u32 = 4095;

pub(super) fn check(runtime: &Runtime) -> Result<(), String> {
    let Runtime { objects, klass, mirror, thread, monitor, collector, .. } = *runtime;
    let aligned =
        |size, offsets: &[u32]| offsets.iter().all(|&at| at.is_multiple_of(size) && at <= MAX_OFFSET);
    let is_power = |value: u32, range: RangeInclusive<u32>| value.is_power_of_two() && range.contains(&value);
    let header = if runtime.narrow_classes.is_some() { (8, 12, 16) } else { (8, 16, 24) };
    let parts = [
        (
            "object layout",
            (objects.klass, objects.array_length, objects.array_elements) == header
                && is_power(objects.alignment, 8..=256)
                && (1..32).contains(&objects.hash_bits)
                && objects.hash_shift <= 32,
        ),
        (
            "class layout",
            aligned(8, &[klass.mirror, klass.superclass, klass.element_klass, klass.init_thread])
                && aligned(8, &[klass.secondary_super_cache, klass.secondary_supers])
                && aligned(8, &[klass.secondary_supers_entries, klass.method_compiled_entry])
                && aligned(4, &[klass.layout_helper, klass.super_check_offset, klass.access_flags])
                && aligned(4, &[klass.secondary_supers_length, klass.modifier_flags])
                && aligned(1, &[klass.init_state])
                && klass.has_finalizer_bit.max(klass.is_hidden_bit) < 32,
        ),
        ("mirror layout", aligned(8, &[mirror.klass, mirror.array_klass])),
        (
            "thread layout",
            aligned(8, &[thread.pending_exception, thread.thread_object, thread.tlab_top, thread.tlab_end])
                && aligned(8, &[thread.last_java_sp, thread.last_java_pc, thread.vm_result])
                && aligned(8, &[thread.polling_page, thread.reserved_stack_activation])
                && aligned(8, &[thread.exception_oop, thread.exception_pc])
                && aligned(4, &[thread.pending_deoptimization, thread.posts_exceptions]),
        ),
        (
            "monitor layout",
            aligned(8, &[monitor.owner, monitor.recursions, monitor.entry_list, monitor.contention_queue]),
        ),
        (
            "collector",
            (1..32).contains(&collector.card_shift)
                && collector.g1.is_none_or(|g1| {
                    (1..32).contains(&g1.region_shift)
                        && aligned(8, &[g1.satb_index, g1.satb_buffer, g1.card_index, g1.card_buffer])
                        && aligned(1, &[g1.marking_active])
                }),
        ),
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
