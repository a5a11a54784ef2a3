//! Works out which protocols the running VM follows, from its flags and the names that it exports.

use std::collections::BTreeMap;

use seaway_vm::Protocols;
use seaway_vm::linkage::{ExtraRoutine, ReferenceLoad};
use seaway_vm::protocols::{
    Barriers, ClassDetails, CompactHeader, EntryBarrier, HashedSupers, Header, InlineCache, IntrinsicDetails,
    LockStack, Locking, MonitorTable, OwnerIds, Patching, Shenandoah, StoreBuffer, VectorApi, VirtualThreads,
    Watermark,
};

use super::exports::{Exported, Exports};
use crate::live::Trouble;
use crate::wire::Source;

/// Values of the flag `LockingMode`.
const LEGACY_LOCKING: u64 = 1;
const LIGHTWEIGHT_LOCKING: u64 = 2;
/// An entry of the monitor cache or of ZGC's store buffer is two words, in the order that the stubs assume.
const PAIR_BYTES: u64 = 16;

/// Fields of `StubRoutines` that are zero on some processors, and that some releases do not export.
const INTRINSIC_ROUTINES: &[(ExtraRoutine, &str)] = {
    use ExtraRoutine::*;
    &[
        (Chacha20Block, "chacha20Block"),
        (Poly1305Blocks, "poly1305_processBlocks"),
        (Base64Encode, "base64_encodeBlock"),
        (Base64Decode, "base64_decodeBlock"),
        (AesCbcEncrypt, "cipherBlockChaining_encryptAESCrypt"),
        (AesCbcDecrypt, "cipherBlockChaining_decryptAESCrypt"),
        (AesCtr, "counterMode_AESCrypt"),
        (AesGcm, "galoisCounterMode_AESCrypt"),
        (Md5Blocks, "md5_implCompressMB"),
        (Sha1Blocks, "sha1_implCompressMB"),
        (Sha256Blocks, "sha256_implCompressMB"),
        (Sha512Blocks, "sha512_implCompressMB"),
        (KyberNtt, "kyberNtt"),
        (KyberInverseNtt, "kyberInverseNtt"),
        (KyberMultiply, "kyberNttMult"),
        (KyberAddTwo, "kyberAddPoly_2"),
        (KyberAddThree, "kyberAddPoly_3"),
        (KyberUnpack, "kyber12To16"),
        (KyberReduce, "kyberBarrettReduce"),
        (DilithiumNtt, "dilithiumAlmostNtt"),
        (DilithiumInverseNtt, "dilithiumAlmostInverseNtt"),
        (DilithiumMultiply, "dilithiumNttMult"),
        (DilithiumScale, "dilithiumMontMulByConstant"),
        (DilithiumDecompose, "dilithiumDecomposePoly"),
        (CopyMemory, "unsafe_arraycopy"),
        (SetMemory, "unsafe_setmemory"),
    ]
};

/// On 17 the same names may stand for routines that take the digest's length in place of the block's.
const SHA3_ROUTINES: &[(ExtraRoutine, &str)] = &[
    (ExtraRoutine::Sha3, "sha3_implCompress"),
    (ExtraRoutine::Sha3Blocks, "sha3_implCompressMB"),
    (ExtraRoutine::DoubleKeccak, "double_keccak"),
];

impl Exports<'_> {
    pub(super) fn protocols(&self, release: u32) -> Exported<Protocols> {
        let barriers = self.barriers()?;
        let (entry_barrier, watermark) = (self.entry_barrier()?, self.watermark(barriers)?);
        let mut routines = self.barrier_routines(barriers)?;
        if entry_barrier.is_some() {
            routines.insert(ExtraRoutine::EntryBarrier, self.data("nmethod_entry_barrier")?);
        }
        if watermark.is_some() {
            routines.insert(
                ExtraRoutine::ReturnPollHandler,
                self.data("SharedRuntime_polling_page_return_handler")?,
            );
        }
        Ok(Protocols {
            release,
            header: self.header()?,
            locking: self.locking()?,
            owner_ids: self.owner_ids()?,
            barriers,
            entry_barrier,
            watermark,
            inline_cache: match self.find_offset("CompiledICData::_speculated_klass")? {
                Some(class) => InlineCache::Record { class },
                None => InlineCache::Class,
            },
            classes: self.class_details()?,
            virtual_threads: self.virtual_threads()?,
            trap_reason: self.constant("Deoptimization::Reason_constraint")? as u8,
            routines,
            ..Protocols::default()
        })
    }

    pub(super) fn add_intrinsics(&self, protocols: &mut Protocols) -> Exported<()> {
        protocols.routines.extend(self.generated_routines(INTRINSIC_ROUTINES)?);
        if protocols.release >= 21 {
            protocols.routines.extend(self.generated_routines(SHA3_ROUTINES)?);
        }
        protocols.intrinsics = Some(IntrinsicDetails {
            is_cloneable_bit: self
                .bit(&["KlassFlags::_misc_is_cloneable_fast", "JVM_ACC_IS_CLONEABLE_FAST"])?,
            unsafe_access_flag: self.offset("JavaThread::_doing_unsafe_access")?,
            vector_api: Some(VectorApi {
                has_unsigned_cast: protocols.release >= 21,
                has_shuffles_of_bytes: protocols.release < 24,
            }),
            mounting: if protocols.virtual_threads.is_some() { self.mounting()? } else { None },
        });
        Ok(())
    }

    /// Whether compiled code may take locks itself.
    pub(super) fn allows_fast_locking(&self, protocols: &Protocols) -> Exported<bool> {
        let is_described = match self.find(Source::NumericFlag, "LockingMode")? {
            None | Some(LEGACY_LOCKING) => true,
            Some(_) => matches!(protocols.locking, Locking::LockStack(_)),
        };
        Ok(is_described
            && !self.is_off("JVMCIUseFastLocking")?
            && !self.is_on("UseHeavyMonitors")?
            && self.number("DiagnoseSyncOnValueBasedClasses")? == 0)
    }

    fn header(&self) -> Exported<Header> {
        let compact = match self.is_on("UseCompactObjectHeaders")? {
            true => Some(CompactHeader { class_shift: self.constant("markWord::klass_shift")? as u8 }),
            false => None,
        };
        Ok(Header { compact, packs_elements: !self.get(Source::FirstElement, "[B")?.is_multiple_of(8) })
    }

    fn locking(&self) -> Exported<Locking> {
        let is_lightweight = self.find(Source::NumericFlag, "LockingMode")? == Some(LIGHTWEIGHT_LOCKING);
        let (true, Some(stack)) = (is_lightweight, self.find_offset("JavaThread::_lock_stack")?) else {
            return Ok(Locking::DisplacedHeader {
                held_count: self.find_offset("JavaThread::_held_monitor_count")?,
            });
        };
        let mut monitor_table = None;
        if self.is_on("UseObjectMonitorTable")? {
            self.expect_constant("OMCache::oop_to_oop_difference", PAIR_BYTES)?;
            self.expect_constant("OMCache::oop_to_monitor_difference", 8)?;
            monitor_table = Some(MonitorTable { cache: self.offset("JavaThread::_om_cache")? });
        }
        Ok(Locking::LockStack(LockStack {
            top: stack + self.offset("LockStack::_top")?,
            end: self.constant("LockStack::_end_offset")?,
            monitor_table,
        }))
    }

    fn owner_ids(&self) -> Exported<Option<OwnerIds>> {
        let Some(own_id) = self.find_offset("JavaThread::_monitor_owner_id")? else { return Ok(None) };
        Ok(Some(OwnerIds {
            own_id,
            successor: self.offset("ObjectMonitor::_succ")?,
            released_monitor: self.offset("JavaThread::_unlocked_inflated_monitor")?,
        }))
    }

    fn barriers(&self) -> Exported<Barriers> {
        if self.is_on("UseEpsilonGC")? {
            return Ok(Barriers::Epsilon);
        }
        if self.is_on("UseShenandoahGC")? {
            return self.shenandoah().map(Barriers::Shenandoah);
        }
        if !self.is_on("UseZGC")? {
            return Ok(Barriers::Cards);
        }
        let Some(address) = self.find(Source::Constant, "ZThreadLocalData::store_barrier_buffer_offset")?
        else {
            return Ok(Barriers::Zgc { bad_mask: self.data("thread_address_bad_mask_offset")? as u32 });
        };
        self.expect_constant("ZStoreBarrierEntry::p_offset", 0)?;
        self.expect_constant("ZStoreBarrierEntry::prev_offset", 8)?;
        Ok(Barriers::GenerationalZgc(StoreBuffer {
            address: address as u32,
            free: self.constant("ZStoreBarrierBuffer::current_offset")?,
            entries: self.constant("ZStoreBarrierBuffer::buffer_offset")?,
        }))
    }

    fn shenandoah(&self) -> Exported<Shenandoah> {
        let local = |name: &str| self.constant(&format!("ShenandoahThreadLocalData::{name}_offset"));
        Ok(Shenandoah {
            state: local("gc_state")?,
            has_forwarded_bit: self.bit(&["ShenandoahHeap::HAS_FORWARDED"])?,
            marking_bit: self.bit(&["ShenandoahHeap::MARKING"])?,
            weak_roots_bit: self.bit(&["ShenandoahHeap::WEAK_ROOTS"])?,
            collection_set: self.data("shenandoah_in_cset_fast_test_addr")?,
            region_shift: self.data("shenandoah_region_size_bytes_shift")? as u8,
            satb_index: local("satb_mark_queue_index")?,
            satb_buffer: local("satb_mark_queue_buffer")?,
            card_table: if self.is_on("ShenandoahCardBarrier")? { Some(local("card_table")?) } else { None },
        })
    }

    fn barrier_routines(&self, barriers: Barriers) -> Exported<BTreeMap<ExtraRoutine, u64>> {
        use ReferenceLoad::*;
        let mut routines = BTreeMap::new();
        let is_narrow = self.is_on("UseCompressedOops")?;
        for load in ReferenceLoad::ALL {
            let zgc = |peek: &str| match load {
                Strong | Handle => "load_barrier_on_oop_field_preloaded".to_owned(),
                Referent => "load_barrier_on_weak_oop_field_preloaded".to_owned(),
                WeakPeek => format!("{peek}_load_barrier_on_weak_oop_field_preloaded"),
                PhantomPeek => format!("{peek}_load_barrier_on_phantom_oop_field_preloaded"),
            };
            let address = match barriers {
                Barriers::Cards | Barriers::Epsilon => break,
                Barriers::Zgc { .. } => self.data(&format!("ZBarrierSetRuntime_{}", zgc("weak")))?,
                Barriers::GenerationalZgc(_) => {
                    self.get(Source::Address, &format!("ZBarrierSetRuntime::{}", zgc("no_keepalive")))?
                }
                Barriers::Shenandoah(_) => {
                    let strength = match load {
                        Strong | Handle => "strong",
                        Referent | WeakPeek => "weak",
                        PhantomPeek => "phantom",
                    };
                    let width = if is_narrow && load != Handle { "_narrow" } else { "" };
                    self.get(
                        Source::Address,
                        &format!("ShenandoahRuntime::load_reference_barrier_{strength}{width}"),
                    )?
                }
            };
            routines.insert(ExtraRoutine::RepairLoad(load), address);
        }
        if let Barriers::GenerationalZgc(_) = barriers {
            for (routine, variety) in [
                (ExtraRoutine::NoteStore, "oop_field_without"),
                (ExtraRoutine::NoteAtomicStore, "oop_field_with"),
                (ExtraRoutine::NoteHandleStore, "native_oop_field_without"),
            ] {
                let name = format!("ZBarrierSetRuntime::store_barrier_on_{variety}_healing");
                routines.insert(routine, self.get(Source::Address, &name)?);
            }
        }
        Ok(routines)
    }

    fn entry_barrier(&self) -> Exported<Option<EntryBarrier>> {
        if self.find(Source::Constant, "CodeInstaller::ENTRY_BARRIER_PATCH")?.is_none() {
            return Ok(None);
        }
        let patching = match self.data("BarrierSetAssembler_nmethod_patching_type")? {
            0 => Patching::Nothing,
            1 => Patching::Instructions { epoch: self.data("BarrierSetAssembler_patching_epoch_addr")? },
            2 => Patching::Data,
            other => {
                return Err(Trouble::Agent(format!("the VM patches code in an unknown way, number {other}")));
            }
        };
        Ok(Some(EntryBarrier {
            disarmed_value: self.data("thread_disarmed_guard_value_offset")? as u32,
            patching,
        }))
    }

    fn watermark(&self, barriers: Barriers) -> Exported<Option<Watermark>> {
        if !barriers.guard_loads() {
            return Ok(None);
        }
        Ok(Some(Watermark {
            polling_word: self.poll_data()? + self.offset("SafepointMechanism::ThreadData::_polling_word")?,
            saved_pc: self.offset("JavaThread::_saved_exception_pc")?,
        }))
    }

    fn class_details(&self) -> Exported<ClassDetails> {
        let hashed_supers = match self.find_offset("Klass::_secondary_supers_bitmap")? {
            Some(bitmap) if self.is_on("UseSecondarySupersTable")? => {
                Some(HashedSupers { bitmap, slot: self.offset("Klass::_hash_slot")? })
            }
            _ => None,
        };
        Ok(ClassDetails {
            flags: self.find_offset("Klass::_misc_flags._flags")?,
            hashed_supers,
            are_all_compressible: !self.is_off("UseClassMetaspaceForAllClasses")?,
        })
    }

    fn virtual_threads(&self) -> Exported<Option<VirtualThreads>> {
        if self.find_data("continuations_enabled")? != Some(1) {
            return Ok(None);
        }
        Ok(Some(VirtualThreads {
            carrier: self.offset("JavaThread::_threadObj")?,
            scoped_value_cache: self.offset("JavaThread::_scopedValueCache")?,
        }))
    }

    fn expect_constant(&self, name: &str, expected: u64) -> Exported<()> {
        match self.get(Source::Constant, name)? {
            value if value == expected => Ok(()),
            value => {
                Err(Trouble::Agent(format!("the VM's {name} is {value}, where Seaway needs {expected}")))
            }
        }
    }
}
