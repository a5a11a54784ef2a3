//! The VMs that offline compilations are for: each release as it starts by default on AArch64 Linux, with G1 and a heap
//! of a few gigabytes. Addresses are made up, since they differ between launches.
//!
//! This module serves Seaway's own crates, and changes with each JDK.

use crate::protocols::{
    ClassDetails, EntryBarrier, HashedSupers, InlineCache, LockStack, Locking, OwnerIds, Patching,
    VirtualThreads,
};
use crate::runtime::{G1, KlassLayout, KnownClasses, ThreadLayout};
use crate::{Protocols, Runtime};

/// For a release that Seaway does not serve, it gives the last one before that it does, or else the first.
pub fn hotspot(release: u32, classes: KnownClasses) -> (Runtime, Protocols) {
    let (mut runtime, mut protocols) = (Runtime::hotspot_17(classes), Protocols::default());
    if release >= 21 {
        update_to_21(&mut runtime, &mut protocols);
    }
    if release >= 25 {
        update_to_25(&mut runtime, &mut protocols);
    }
    (runtime, protocols)
}

fn update_to_21(runtime: &mut Runtime, protocols: &mut Protocols) {
    runtime.klass = KlassLayout { access_flags: 176, init_state: 305, init_thread: 312, ..runtime.klass };
    runtime.thread = ThreadLayout {
        thread_object: 904,
        tlab_top: 440,
        tlab_end: 456,
        last_java_sp: 928,
        last_java_pc: 936,
        vm_result: 1016,
        polling_page: 1112,
        pending_deoptimization: 1156,
        reserved_stack_activation: 1240,
        exception_oop: 1280,
        exception_pc: 1288,
        posts_exceptions: 1556,
        ..runtime.thread
    };
    runtime.collector.g1 = runtime.collector.g1.map(|g1| G1 {
        young_card: 2,
        marking_active: 64,
        satb_index: 40,
        satb_buffer: 56,
        card_index: 72,
        card_buffer: 88,
        ..g1
    });
    runtime.empty_inline_cache = (1 << 48) - 1;
    protocols.release = 21;
    protocols.locking = Locking::DisplacedHeader { held_count: Some(1360) };
    protocols.entry_barrier = Some(EntryBarrier { disarmed_value: 32, patching: Patching::Nothing });
    protocols.virtual_threads = Some(VirtualThreads { carrier: 896, scoped_value_cache: 920 });
}

fn update_to_25(runtime: &mut Runtime, protocols: &mut Protocols) {
    runtime.objects.hash_shift = 11;
    runtime.klass = KlassLayout {
        access_flags: 14,
        has_finalizer_bit: 2,
        is_hidden_bit: 0,
        modifier_flags: 0,
        init_state: 304,
        ..runtime.klass
    };
    runtime.thread = ThreadLayout {
        thread_object: 1136,
        tlab_top: 456,
        tlab_end: 472,
        last_java_sp: 1160,
        last_java_pc: 1168,
        vm_result: 1248,
        polling_page: 48,
        pending_deoptimization: 1384,
        reserved_stack_activation: 1472,
        exception_oop: 1512,
        exception_pc: 1520,
        posts_exceptions: 1812,
        ..runtime.thread
    };
    runtime.monitor.contention_queue = runtime.monitor.entry_list;
    runtime.collector.g1 = runtime.collector.g1.map(|g1| G1 {
        marking_active: 72,
        satb_index: 56,
        satb_buffer: 64,
        card_index: 80,
        ..g1
    });
    *protocols = Protocols {
        release: 25,
        locking: Locking::LockStack(LockStack { top: 2024, end: 2104, monitor_table: None }),
        owner_ids: Some(OwnerIds { own_id: 1320, successor: 160, released_monitor: 1608 }),
        inline_cache: InlineCache::Record { class: 8 },
        classes: ClassDetails {
            flags: Some(16),
            hashed_supers: Some(HashedSupers { bitmap: 168, slot: 176 }),
            are_all_compressible: true,
        },
        virtual_threads: Some(VirtualThreads { carrier: 1128, scoped_value_cache: 1152 }),
        trap_reason: 15,
        ..protocols.clone()
    };
}
