//! Reads the layout and the entry points of the running VM.

use std::collections::BTreeMap;

use seaway_vm::protocols::Barriers;
use seaway_vm::runtime::{
    Collector, Compression, G1, KlassLayout, KnownClasses, MirrorLayout, MonitorLayout, ObjectLayout,
    Routine, ThreadLayout, TrapLog,
};
use seaway_vm::{ClassId, Processor, Protocols, Runtime, SpinHint};

use super::exports::{Exported, Exports};
use crate::wire::Source;

const ROUTINES: &[(Routine, Source, &str)] = {
    use Routine::*;
    use Source::{Address, Value};
    &[
        (InlineCacheMiss, Value, "CompilerToVM::Data::SharedRuntime_ic_miss_stub"),
        (WrongMethod, Value, "CompilerToVM::Data::SharedRuntime_handle_wrong_method_stub"),
        (UncommonTrap, Value, "CompilerToVM::Data::SharedRuntime_deopt_blob_uncommon_trap"),
        (DeoptUnpack, Value, "CompilerToVM::Data::SharedRuntime_deopt_blob_unpack"),
        (NewInstanceOrNull, Address, "JVMCIRuntime::new_instance_or_null"),
        (NewArrayOrNull, Address, "JVMCIRuntime::new_array_or_null"),
        (NewMultiArrayOrNull, Address, "JVMCIRuntime::new_multi_array_or_null"),
        (MonitorEnter, Address, "JVMCIRuntime::monitorenter"),
        (RegisterFinalizer, Address, "SharedRuntime::register_finalizer"),
        (ExceptionHandlerForPc, Address, "JVMCIRuntime::exception_handler_for_pc"),
        (ThrowWithMessage, Address, "JVMCIRuntime::throw_and_post_jvmti_exception"),
        (ThrowWithClassName, Address, "JVMCIRuntime::throw_klass_external_name_exception"),
        (ThrowClassCast, Address, "JVMCIRuntime::throw_class_cast_exception"),
        (MonitorExit, Address, "JVMCIRuntime::monitorexit"),
        (ExceptionHandlerForReturnAddress, Address, "SharedRuntime::exception_handler_for_return_address"),
        (EnableReservedStack, Address, "SharedRuntime::enable_stack_reserved_zone"),
        (OsrMigrationEnd, Address, "SharedRuntime::OSR_migration_end"),
        (WriteBarrierPre, Address, "JVMCIRuntime::write_barrier_pre"),
        (WriteBarrierPost, Address, "JVMCIRuntime::write_barrier_post"),
        (FloatRemainder, Address, "SharedRuntime::frem"),
        (DoubleRemainder, Address, "SharedRuntime::drem"),
        (Sin, Value, "CompilerToVM::Data::dsin"),
        (Cos, Value, "CompilerToVM::Data::dcos"),
        (Tan, Value, "CompilerToVM::Data::dtan"),
        (Exp, Value, "CompilerToVM::Data::dexp"),
        (Log, Value, "CompilerToVM::Data::dlog"),
        (Log10, Value, "CompilerToVM::Data::dlog10"),
        (Pow, Value, "CompilerToVM::Data::dpow"),
        (NanoTime, Address, "os::javaTimeNanos"),
        (CurrentTimeMillis, Address, "os::javaTimeMillis"),
        (CopyReferences, Value, "StubRoutines::_oop_arraycopy"),
        (CopyAnyArray, Value, "StubRoutines::_generic_arraycopy"),
    ]
};

/// Fields of `StubRoutines` that are zero on some processors, and that some releases do not export.
const OPTIONAL_ROUTINES: &[(Routine, &str)] = {
    use Routine::*;
    &[
        (MultiplyToLen, "multiplyToLen"),
        (SquareToLen, "squareToLen"),
        (MulAdd, "mulAdd"),
        (MontgomeryMultiply, "montgomeryMultiply"),
        (MontgomerySquare, "montgomerySquare"),
        (ShiftWordsLeft, "bigIntegerLeftShiftWorker"),
        (ShiftWordsRight, "bigIntegerRightShiftWorker"),
        (Crc32, "updateBytesCRC32"),
        (Crc32c, "updateBytesCRC32C"),
        (Adler32, "updateBytesAdler32"),
        (Md5, "md5_implCompress"),
        (Sha1, "sha1_implCompress"),
        (Sha256, "sha256_implCompress"),
        (Sha512, "sha512_implCompress"),
        (AesEncrypt, "aescrypt_encryptBlock"),
        (AesDecrypt, "aescrypt_decryptBlock"),
        (Ghash, "ghash_processBlocks"),
    ]
};

impl Exports<'_> {
    /// With `java.lang.Class`.
    pub(super) fn classes(&self) -> Exported<(KnownClasses, ClassId)> {
        let known = KnownClasses {
            object: self.class("Ljava/lang/Object;")?,
            throwable: self.class("Ljava/lang/Throwable;")?,
            reference: self.class("Ljava/lang/ref/Reference;")?,
            object_array: self.class("[Ljava/lang/Object;")?,
            boolean_array: self.class("[Z")?,
        };
        Ok((known, self.class("Ljava/lang/Class;")?))
    }

    pub(super) fn runtime(
        &self,
        classes: KnownClasses,
        trap_log: TrapLog,
        protocols: &Protocols,
    ) -> Exported<Runtime> {
        let page_size = self.data("vm_page_size")? as u32;
        let narrow_classes = self.compression("UseCompressedClassPointers", "klass")?;
        Ok(Runtime {
            classes,
            objects: self.objects(narrow_classes.is_some(), protocols)?,
            klass: self.klass()?,
            mirror: MirrorLayout {
                klass: self.get(Source::Value, "java_lang_Class::_klass_offset")? as u32,
                array_klass: self.get(Source::Value, "java_lang_Class::_array_klass_offset")? as u32,
            },
            thread: self.thread()?,
            monitor: MonitorLayout {
                owner: self.offset("ObjectMonitor::_owner")?,
                recursions: self.offset("ObjectMonitor::_recursions")?,
                entry_list: self
                    .first_offset(&["ObjectMonitor::_EntryList", "ObjectMonitor::_entry_list"])?,
                contention_queue: self
                    .first_offset(&["ObjectMonitor::_cxq", "ObjectMonitor::_entry_list"])?,
            },
            collector: Collector {
                card_table: self.data("cardtable_start_address")?,
                card_shift: self.data("cardtable_shift")? as u8,
                g1: if self.is_on("UseG1GC")? { Some(self.g1()?) } else { None },
            },
            trap_log,
            narrow_oops: self.compression("UseCompressedOops", "oop")?,
            narrow_classes,
            page_size,
            // The flag counts 4 KB pages, whatever the real size is.
            stack_shadow: (self.number("StackShadowPages")? * 4096).next_multiple_of(page_size),
            empty_inline_cache: self.data("Universe_non_oop_bits")?,
            near_stubs: false,
            has_lse_atomics: self.is_on("UseLSE")?,
            fast_locking: self.allows_fast_locking(protocols)?,
            routines: self.routines(protocols)?,
        })
    }

    pub(super) fn processor(&self) -> Exported<Processor> {
        let mut processor = Processor::default();
        let features = self.get(Source::Value, "Abstract_VM_Version::_features")?;
        processor.has_multiply_add_erratum =
            features & self.get(Source::Constant, "VM_Version::CPU_A53MAC")? != 0;
        // The VM sets the registers' length to this flag. Seaway has no use for one that no processor has.
        let length = u8::try_from(self.number("MaxVectorSize")?).ok().filter(|it| [16, 32, 64].contains(it));
        processor.sve_bytes = if self.number("UseSVE")? > 0 { length } else { None };
        let hint = match self.text("OnSpinWaitInst")?.as_str() {
            "nop" => SpinHint::Nop,
            "yield" => SpinHint::Yield,
            "isb" => SpinHint::Isb,
            _ => return Ok(processor),
        };
        // The VM allows at most 99.
        processor.spin_wait = Some((hint, self.number("OnSpinWaitInstCount")? as u8));
        Ok(processor)
    }

    fn routines(&self, protocols: &Protocols) -> Exported<BTreeMap<Routine, u64>> {
        let mut routines = BTreeMap::new();
        for &(routine, source, name) in ROUTINES {
            routines.insert(routine, self.get(source, name)?);
        }
        let overflow = [
            "StubRoutines::_throw_delayed_StackOverflowError_entry",
            "CompilerToVM::Data::SharedRuntime_throw_delayed_StackOverflowError_entry",
        ];
        routines.insert(Routine::ThrowDelayedStackOverflow, self.first(Source::Value, &overflow)?);
        if let Barriers::Shenandoah(_) = protocols.barriers {
            routines.insert(
                Routine::WriteBarrierPre,
                self.get(Source::Address, "ShenandoahRuntime::write_barrier_pre")?,
            );
        }
        routines.extend(self.generated_routines(OPTIONAL_ROUTINES)?);
        Ok(routines)
    }

    /// Those of some fields of `StubRoutines` that this VM has, and has filled in for this processor.
    pub(super) fn generated_routines<R: Copy>(&self, fields: &[(R, &str)]) -> Exported<Vec<(R, u64)>> {
        let mut found = Vec::new();
        for &(routine, name) in fields {
            let address = self.find(Source::Value, &format!("StubRoutines::_{name}"))?;
            found.extend(address.filter(|&address| address != 0).map(|address| (routine, address)));
        }
        Ok(found)
    }

    fn objects(&self, has_narrow_classes: bool, protocols: &Protocols) -> Exported<ObjectLayout> {
        let (klass, array_length) = if protocols.header.compact.is_some() {
            (0, self.data("arrayOopDesc_length_offset_in_bytes")? as u32)
        } else {
            let klass = self.offset("oopDesc::_metadata._klass")?;
            (klass, klass + if has_narrow_classes { 4 } else { 8 })
        };
        Ok(ObjectLayout {
            klass,
            array_length,
            array_elements: (array_length + 4).next_multiple_of(8),
            alignment: self.number("ObjectAlignmentInBytes")?,
            hash_shift: self.constant("markWord::hash_shift")? as u8,
            hash_bits: self.constant("markWord::hash_mask")?.count_ones() as u8,
        })
    }

    fn klass(&self) -> Exported<KlassLayout> {
        Ok(KlassLayout {
            layout_helper: self.offset("Klass::_layout_helper")?,
            mirror: self.offset("Klass::_java_mirror")?,
            super_check_offset: self.offset("Klass::_super_check_offset")?,
            secondary_super_cache: self.offset("Klass::_secondary_super_cache")?,
            secondary_supers: self.offset("Klass::_secondary_supers")?,
            secondary_supers_length: self.offset("Array<Klass*>::_length")?,
            secondary_supers_entries: self.offset("Array<Klass*>::_data[0]")?,
            access_flags: self.offset("Klass::_access_flags")?,
            has_finalizer_bit: self.bit(&["KlassFlags::_misc_has_finalizer", "JVM_ACC_HAS_FINALIZER"])?,
            is_hidden_bit: self.bit(&["KlassFlags::_misc_is_hidden_class", "JVM_ACC_IS_HIDDEN_CLASS"])?,
            // Without it `Class.getModifiers` is no native method, and nothing asks.
            modifier_flags: self.find_offset("Klass::_modifier_flags")?.unwrap_or(0),
            superclass: self.offset("Klass::_super")?,
            element_klass: self.offset("ObjArrayKlass::_element_klass")?,
            init_state: self.offset("InstanceKlass::_init_state")?,
            fully_initialized: self.constant("InstanceKlass::fully_initialized")? as u8,
            init_thread: self.offset("InstanceKlass::_init_thread")?,
            method_compiled_entry: self.offset("Method::_from_compiled_entry")?,
        })
    }

    fn thread(&self) -> Exported<ThreadLayout> {
        let field = |name: &str| self.offset(&format!("JavaThread::{name}"));
        let (tlab, anchor) = (self.offset("Thread::_tlab")?, field("_anchor")?);
        Ok(ThreadLayout {
            pending_exception: self.offset("ThreadShadow::_pending_exception")?,
            thread_object: self.first_offset(&["JavaThread::_vthread", "JavaThread::_threadObj"])?,
            tlab_top: tlab + self.offset("ThreadLocalAllocBuffer::_top")?,
            tlab_end: tlab + self.offset("ThreadLocalAllocBuffer::_end")?,
            last_java_sp: anchor + self.offset("JavaFrameAnchor::_last_Java_sp")?,
            last_java_pc: anchor + self.offset("JavaFrameAnchor::_last_Java_pc")?,
            vm_result: self.first_offset(&["JavaThread::_vm_result", "JavaThread::_vm_result_oop"])?,
            polling_page: self.poll_data()? + self.offset("SafepointMechanism::ThreadData::_polling_page")?,
            pending_deoptimization: field("_pending_deoptimization")?,
            reserved_stack_activation: field("_stack_overflow_state._reserved_stack_activation")?,
            exception_oop: field("_exception_oop")?,
            exception_pc: field("_exception_pc")?,
            posts_exceptions: field("_should_post_on_exceptions_flag")?,
        })
    }

    pub(super) fn poll_data(&self) -> Exported<u32> {
        self.first_offset(&["JavaThread::_poll_data", "Thread::_poll_data"])
    }

    fn g1(&self) -> Exported<G1> {
        let queue = |name: &str| self.constant(&format!("G1ThreadLocalData::{name}_offset"));
        Ok(G1 {
            region_shift: self
                .first(Source::Value, &["HeapRegion::LogOfHRGrainBytes", "G1HeapRegion::LogOfHRGrainBytes"])?
                as u8,
            young_card: self.constant("G1CardTable::g1_young_gen")? as u8,
            marking_active: queue("satb_mark_queue_active")?,
            satb_index: queue("satb_mark_queue_index")?,
            satb_buffer: queue("satb_mark_queue_buffer")?,
            card_index: queue("dirty_card_queue_index")?,
            card_buffer: queue("dirty_card_queue_buffer")?,
        })
    }

    fn compression(&self, flag: &str, pointer: &str) -> Exported<Option<Compression>> {
        if !self.is_on(flag)? {
            return Ok(None);
        }
        let part = |name: &str| self.data(&format!("Universe_narrow_{pointer}_{name}"));
        Ok(Some(Compression { base: part("base")?, shift: part("shift")? as u8 }))
    }
}
