//! Reads the layout and the entry points of the running VM from what it exports. Nothing here is hard-coded.

use std::collections::BTreeMap;

use seaway_vm::code::Mark;
use seaway_vm::runtime::{
    Collector, Compression, G1, KlassLayout, KnownClasses, MirrorLayout, MonitorLayout, ObjectLayout,
    Routine, ThreadLayout, TrapLog,
};
use seaway_vm::{ClassId, Processor, Runtime, SpinHint};

use super::{Connection, Trouble};
use crate::wire::{Question, Reader, Writer};

/// How far a `bl` reaches, less the slack that the VM's own checks allow for.
const BRANCH_RANGE: u64 = (128 << 20) - 8;

/// In the order of `Settings.java`.
#[derive(Clone, Copy)]
enum Source {
    Offset,
    /// Of a static field.
    Value,
    Constant,
    Address,
    Switch,
    NumericFlag,
    /// Empty if this release has no such flag.
    TextFlag,
}

const ROUTINES: &[(Routine, Source, &str)] = {
    use Routine::*;
    use Source::{Address, Value};
    &[
        (InlineCacheMiss, Value, "CompilerToVM::Data::SharedRuntime_ic_miss_stub"),
        (WrongMethod, Value, "CompilerToVM::Data::SharedRuntime_handle_wrong_method_stub"),
        (UncommonTrap, Value, "CompilerToVM::Data::SharedRuntime_deopt_blob_uncommon_trap"),
        (DeoptUnpack, Value, "CompilerToVM::Data::SharedRuntime_deopt_blob_unpack"),
        (ThrowDelayedStackOverflow, Value, "StubRoutines::_throw_delayed_StackOverflowError_entry"),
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

/// The routines that [`Runtime::near_stubs`] speaks for.
const GENERATED: [Routine; 5] = [
    Routine::InlineCacheMiss,
    Routine::WrongMethod,
    Routine::UncommonTrap,
    Routine::DeoptUnpack,
    Routine::ThrowDelayedStackOverflow,
];

const MARKS: [(Mark, &str); 14] = [
    (Mark::VerifiedEntry, "VERIFIED_ENTRY"),
    (Mark::UnverifiedEntry, "UNVERIFIED_ENTRY"),
    (Mark::OsrEntry, "OSR_ENTRY"),
    (Mark::ExceptionHandler, "EXCEPTION_HANDLER_ENTRY"),
    (Mark::DeoptHandler, "DEOPT_HANDLER_ENTRY"),
    (Mark::MethodHandleDeoptHandler, "DEOPT_MH_HANDLER_ENTRY"),
    (Mark::FrameComplete, "FRAME_COMPLETE"),
    (Mark::InvokeInterface, "INVOKEINTERFACE"),
    (Mark::InvokeVirtual, "INVOKEVIRTUAL"),
    (Mark::InvokeStatic, "INVOKESTATIC"),
    (Mark::InvokeSpecial, "INVOKESPECIAL"),
    (Mark::InvokeIndirect, "INLINE_INVOKE"),
    (Mark::LoopPoll, "POLL_FAR"),
    (Mark::ReturnPoll, "POLL_RETURN_FAR"),
];

/// What stays the same for the life of one VM.
pub(crate) struct Facts {
    pub(crate) runtime: Runtime,
    pub(super) processor: Processor,
    /// `java.lang.Class`.
    pub(super) mirror_class: ClassId,
    /// How many classes a type profile has room for.
    pub(super) type_rows: usize,
    marks: Vec<(Mark, u32)>,
    code_cache: [u64; 2],
}

impl Facts {
    /// [`Runtime::near_stubs`] is false until [`Facts::place_stubs`] decides it.
    pub(crate) fn read(connection: &Connection, trap_log: TrapLog) -> Result<Facts, Trouble> {
        let vm = Settings(connection);
        let mark = |&(mark, name): &(Mark, &str)| Ok((mark, vm.constant(&format!("CodeInstaller::{name}"))?));
        let (classes, mirror_class) = vm.classes()?;
        Ok(Facts {
            runtime: vm.runtime(classes, trap_log)?,
            processor: vm.processor()?,
            mirror_class,
            type_rows: vm.number("TypeProfileWidth")? as usize,
            marks: MARKS.iter().map(mark).collect::<Result<_, _>>()?,
            code_cache: [
                vm.get(Source::Value, "CodeCache::_low_bound")?,
                vm.get(Source::Value, "CodeCache::_high_bound")?,
            ],
        })
    }

    /// Has the classes that the facts name described on a channel, since they may have been read on another.
    pub(crate) fn introduce(connection: &Connection) -> Result<(), Trouble> {
        if !connection.knows_runtime.get() {
            Settings(connection).classes()?;
            connection.knows_runtime.set(true);
        }
        Ok(())
    }

    pub(crate) fn place_stubs(&mut self, stubs: impl Iterator<Item = u64>) {
        let generated = GENERATED.iter().map(|routine| self.runtime.routines[routine]);
        self.runtime.near_stubs = stubs.chain(generated).all(|address| self.is_near(address));
    }

    /// Whether one `bl` reaches an address from anywhere in the code cache. Any heap may serve as another's overflow.
    pub(crate) fn is_near(&self, address: u64) -> bool {
        self.code_cache.iter().all(|bound| bound.abs_diff(address) < BRANCH_RANGE)
    }

    pub(crate) fn mark_id(&self, mark: Mark) -> Option<u32> {
        self.marks.iter().find(|known| known.0 == mark).map(|known| known.1)
    }
}

/// Why this VM cannot be served, if so. This catches what reading the options before the launch could not.
pub(crate) fn check_flags(connection: &Connection) -> Result<Option<&'static str>, Trouble> {
    let vm = Settings(connection);
    Ok(if vm.is_on("UseBiasedLocking")? {
        Some("compiled code does not handle biased locks. Remove -XX:+UseBiasedLocking")
    } else if !vm.is_on("ReduceInitialCardMarks")? {
        Some("compiled code marks no cards in new objects. Remove -XX:-ReduceInitialCardMarks")
    } else if !(vm.is_on("UseG1GC")? || vm.is_on("UseParallelGC")? || vm.is_on("UseSerialGC")?) {
        Some("its collector is not G1, Parallel or Serial. Choose one of those")
    } else if !vm.is_on("UseJVMCICompiler")?
        || !vm.is_on("UseCompiler")?
        || vm.number("TieredStopAtLevel")? < 4
    {
        Some("its options turn the top tier off. Remove them, or choose another compiler")
    } else {
        None
    })
}

struct Settings<'a>(&'a Connection);

impl Settings<'_> {
    /// With `java.lang.Class`.
    fn classes(&self) -> Result<(KnownClasses, ClassId), Trouble> {
        let known = KnownClasses {
            object: self.class("Ljava/lang/Object;")?,
            throwable: self.class("Ljava/lang/Throwable;")?,
            reference: self.class("Ljava/lang/ref/Reference;")?,
            object_array: self.class("[Ljava/lang/Object;")?,
            boolean_array: self.class("[Z")?,
        };
        Ok((known, self.class("Ljava/lang/Class;")?))
    }

    fn runtime(&self, classes: KnownClasses, trap_log: TrapLog) -> Result<Runtime, Trouble> {
        let page_size = self.data("vm_page_size")? as u32;
        let narrow_classes = self.compression("UseCompressedClassPointers", "klass")?;
        Ok(Runtime {
            classes,
            objects: self.objects(narrow_classes.is_some())?,
            klass: self.klass()?,
            mirror: MirrorLayout {
                klass: self.get(Source::Value, "java_lang_Class::_klass_offset")? as u32,
                array_klass: self.get(Source::Value, "java_lang_Class::_array_klass_offset")? as u32,
            },
            thread: self.thread()?,
            monitor: MonitorLayout {
                owner: self.offset("ObjectMonitor::_owner")?,
                recursions: self.offset("ObjectMonitor::_recursions")?,
                entry_list: self.offset("ObjectMonitor::_EntryList")?,
                contention_queue: self.offset("ObjectMonitor::_cxq")?,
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
            fast_locking: self.is_on("JVMCIUseFastLocking")?
                && !self.is_on("UseHeavyMonitors")?
                && self.number("DiagnoseSyncOnValueBasedClasses")? == 0,
            routines: self.routines()?,
        })
    }

    fn processor(&self) -> Result<Processor, Trouble> {
        let mut processor = Processor::default();
        let features = self.get(Source::Value, "Abstract_VM_Version::_features")?;
        processor.has_multiply_add_erratum =
            features & self.get(Source::Constant, "VM_Version::CPU_A53MAC")? != 0;
        let hint = match self.ask(Source::TextFlag, "OnSpinWaitInst")?.string().as_str() {
            "nop" => SpinHint::Nop,
            "yield" => SpinHint::Yield,
            "isb" => SpinHint::Isb,
            _ => return Ok(processor),
        };
        // The VM allows at most 99.
        processor.spin_wait = Some((hint, self.number("OnSpinWaitInstCount")? as u8));
        Ok(processor)
    }

    fn routines(&self) -> Result<BTreeMap<Routine, u64>, Trouble> {
        let mut routines = BTreeMap::new();
        for &(routine, source, name) in ROUTINES {
            routines.insert(routine, self.get(source, name)?);
        }
        for &(routine, name) in OPTIONAL_ROUTINES {
            match self.get(Source::Value, &format!("StubRoutines::_{name}")) {
                Ok(0) | Err(Trouble::Agent(_)) => {}
                address => _ = routines.insert(routine, address?),
            }
        }
        Ok(routines)
    }

    fn objects(&self, has_narrow_classes: bool) -> Result<ObjectLayout, Trouble> {
        let klass = self.offset("oopDesc::_metadata._klass")?;
        let array_length = klass + if has_narrow_classes { 4 } else { 8 };
        Ok(ObjectLayout {
            klass,
            array_length,
            array_elements: (array_length + 4).next_multiple_of(8),
            alignment: self.number("ObjectAlignmentInBytes")?,
            hash_shift: self.constant("markWord::hash_shift")? as u8,
            hash_bits: self.constant("markWord::hash_mask")?.count_ones() as u8,
        })
    }

    fn klass(&self) -> Result<KlassLayout, Trouble> {
        Ok(KlassLayout {
            layout_helper: self.offset("Klass::_layout_helper")?,
            mirror: self.offset("Klass::_java_mirror")?,
            super_check_offset: self.offset("Klass::_super_check_offset")?,
            secondary_super_cache: self.offset("Klass::_secondary_super_cache")?,
            secondary_supers: self.offset("Klass::_secondary_supers")?,
            secondary_supers_length: self.offset("Array<Klass*>::_length")?,
            secondary_supers_entries: self.offset("Array<Klass*>::_data[0]")?,
            access_flags: self.offset("Klass::_access_flags")?,
            has_finalizer_bit: self.constant("JVM_ACC_HAS_FINALIZER")?.trailing_zeros() as u8,
            is_hidden_bit: self.constant("JVM_ACC_IS_HIDDEN_CLASS")?.trailing_zeros() as u8,
            modifier_flags: self.offset("Klass::_modifier_flags")?,
            superclass: self.offset("Klass::_super")?,
            element_klass: self.offset("ObjArrayKlass::_element_klass")?,
            init_state: self.offset("InstanceKlass::_init_state")?,
            fully_initialized: self.constant("InstanceKlass::fully_initialized")? as u8,
            init_thread: self.offset("InstanceKlass::_init_thread")?,
            method_compiled_entry: self.offset("Method::_from_compiled_entry")?,
        })
    }

    fn thread(&self) -> Result<ThreadLayout, Trouble> {
        let field = |name: &str| self.offset(&format!("JavaThread::{name}"));
        let (tlab, anchor) = (self.offset("Thread::_tlab")?, field("_anchor")?);
        Ok(ThreadLayout {
            pending_exception: self.offset("ThreadShadow::_pending_exception")?,
            thread_object: field("_threadObj")?,
            tlab_top: tlab + self.offset("ThreadLocalAllocBuffer::_top")?,
            tlab_end: tlab + self.offset("ThreadLocalAllocBuffer::_end")?,
            last_java_sp: anchor + self.offset("JavaFrameAnchor::_last_Java_sp")?,
            last_java_pc: anchor + self.offset("JavaFrameAnchor::_last_Java_pc")?,
            vm_result: field("_vm_result")?,
            polling_page: field("_poll_data")?
                + self.offset("SafepointMechanism::ThreadData::_polling_page")?,
            pending_deoptimization: field("_pending_deoptimization")?,
            reserved_stack_activation: field("_stack_overflow_state._reserved_stack_activation")?,
            exception_oop: field("_exception_oop")?,
            exception_pc: field("_exception_pc")?,
            posts_exceptions: field("_should_post_on_exceptions_flag")?,
        })
    }

    fn g1(&self) -> Result<G1, Trouble> {
        let queue = |name: &str| self.constant(&format!("G1ThreadLocalData::{name}_offset"));
        Ok(G1 {
            region_shift: self.get(Source::Value, "HeapRegion::LogOfHRGrainBytes")? as u8,
            young_card: self.constant("G1CardTable::g1_young_gen")? as u8,
            marking_active: queue("satb_mark_queue_active")?,
            satb_index: queue("satb_mark_queue_index")?,
            satb_buffer: queue("satb_mark_queue_buffer")?,
            card_index: queue("dirty_card_queue_index")?,
            card_buffer: queue("dirty_card_queue_buffer")?,
        })
    }

    fn compression(&self, flag: &str, pointer: &str) -> Result<Option<Compression>, Trouble> {
        if !self.is_on(flag)? {
            return Ok(None);
        }
        let part = |name: &str| self.data(&format!("Universe_narrow_{pointer}_{name}"));
        Ok(Some(Compression { base: part("base")?, shift: part("shift")? as u8 }))
    }

    fn class(&self, descriptor: &str) -> Result<ClassId, Trouble> {
        let class = self.0.ask(Question::BootClass, Writer::default().string(descriptor))?.optional();
        class.map(ClassId).ok_or_else(|| Trouble::Agent(format!("no class {descriptor}")))
    }

    fn offset(&self, field: &str) -> Result<u32, Trouble> {
        Ok(self.get(Source::Offset, field)? as u32)
    }

    fn constant(&self, name: &str) -> Result<u32, Trouble> {
        Ok(self.get(Source::Constant, name)? as u32)
    }

    fn data(&self, name: &str) -> Result<u64, Trouble> {
        self.get(Source::Value, &format!("CompilerToVM::Data::{name}"))
    }

    fn is_on(&self, flag: &str) -> Result<bool, Trouble> {
        Ok(self.get(Source::Switch, flag)? != 0)
    }

    fn number(&self, flag: &str) -> Result<u32, Trouble> {
        Ok(self.get(Source::NumericFlag, flag)? as u32)
    }

    fn get(&self, source: Source, name: &str) -> Result<u64, Trouble> {
        Ok(self.ask(source, name)?.long())
    }

    fn ask(&self, source: Source, name: &str) -> Result<Reader, Trouble> {
        self.0.ask(Question::Setting, Writer::default().word(source as u32).string(name))
    }
}
