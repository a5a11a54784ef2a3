//! What stays the same for the life of one VM, as read from what it exports.

mod exports;
mod mounting;
mod orders;
mod protocols;
mod runtime;

use seaway_vm::code::Mark;
use seaway_vm::linkage::{Colour, Symbol};
use seaway_vm::protocols::Barriers;
use seaway_vm::runtime::TrapLog;
use seaway_vm::{ClassId, Processor, Protocols, Runtime};

use super::controls::{self, Orders};
use super::profile::ProfileLayout;
use super::{Connection, Trouble};
use crate::wire::Source;
use exports::Exports;

/// How far a `bl` reaches, less the slack that the VM's own checks allow for.
const BRANCH_RANGE: u64 = (128 << 20) - 8;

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

const COLOUR_MARKS: [(Colour, &str); 4] = [
    (Colour::LoadGood, "LOAD_GOOD_BEFORE_TB_X"),
    (Colour::MarkBad, "MARK_BAD_BEFORE_MOV"),
    (Colour::StoreGood, "STORE_GOOD_BEFORE_MOV"),
    (Colour::StoreBad, "STORE_BAD_BEFORE_MOV"),
];

pub(crate) struct Facts {
    pub(crate) runtime: Runtime,
    pub(crate) protocols: Protocols,
    pub(super) processor: Processor,
    /// Whether an exception that a bytecode keeps raising may go without its stack trace.
    pub(super) omits_stack_traces: bool,
    /// `java.lang.Class`.
    pub(super) mirror_class: ClassId,
    pub(super) profile_layout: ProfileLayout,
    pub(crate) entry_barrier_mark: Option<u32>,
    pub(crate) orders: Orders,
    marks: Vec<(Mark, u32)>,
    colour_marks: Vec<(Colour, u32)>,
    code_cache: [u64; 2],
}

impl Facts {
    /// [`Runtime::near_stubs`] is false until [`Facts::place_stubs`] decides it.
    ///
    /// `links_extras` says whether the compiler keeps the sites that the released interface has no room for.
    pub(crate) fn read(
        connection: &Connection,
        release: u32,
        trap_log: TrapLog,
        links_extras: bool,
    ) -> Result<Facts, Trouble> {
        let vm = Exports(connection);
        let (classes, mirror_class) = vm.classes()?;
        let mut protocols = vm.protocols(release)?;
        if links_extras {
            vm.add_intrinsics(&mut protocols)?;
            protocols.links_frames = vm.is_on("PreserveFramePointer")?;
            protocols.tests_cards = vm.is_on("UseCondCardMark")?;
        }
        let has_colours = matches!(protocols.barriers, Barriers::GenerationalZgc(_));
        let mark = |&(mark, name): &(Mark, &str)| Ok((mark, vm.constant(&format!("CodeInstaller::{name}"))?));
        let colour_mark = |&(colour, name): &(Colour, &str)| {
            Ok((colour, vm.constant(&format!("CodeInstaller::Z_BARRIER_RELOCATION_FORMAT_{name}"))?))
        };
        let colours = if has_colours { &COLOUR_MARKS[..] } else { &[] };
        Ok(Facts {
            runtime: vm.runtime(classes, trap_log, &protocols)?,
            protocols,
            processor: vm.processor()?,
            omits_stack_traces: vm.is_on("OmitStackTraceInFastThrow")?,
            mirror_class,
            profile_layout: ProfileLayout {
                type_rows: vm.number("TypeProfileWidth")? as usize,
                first_row: vm.constant("ReceiverTypeData::receiver0_offset")? as usize,
                exception_seen: 1 << vm.constant("BitData::exception_seen_flag")?,
            },
            entry_barrier_mark: vm
                .find(Source::Constant, "CodeInstaller::ENTRY_BARRIER_PATCH")?
                .map(|id| id as u32),
            marks: MARKS.iter().map(mark).collect::<Result<_, _>>()?,
            colour_marks: colours.iter().map(colour_mark).collect::<Result<_, _>>()?,
            code_cache: [
                vm.get(Source::Value, "CodeCache::_low_bound")?,
                vm.get(Source::Value, "CodeCache::_high_bound")?,
            ],
            // Last, so that an attempt that fails does not repeat the warnings.
            orders: vm.orders()?,
        })
    }

    /// Has the classes that the facts name described on a channel, since they may have been read on another.
    pub(crate) fn introduce(connection: &Connection) -> Result<(), Trouble> {
        if !connection.knows_runtime.get() {
            Exports(connection).classes()?;
            connection.knows_runtime.set(true);
        }
        Ok(())
    }

    pub(crate) fn place_stubs(&mut self, stubs: impl Iterator<Item = u64>) {
        let routines =
            self.runtime.routines.iter().map(|(&routine, &address)| (Symbol::from(routine), address));
        let extra =
            self.protocols.routines.iter().map(|(&routine, &address)| (Symbol::from(routine), address));
        let generated =
            routines.chain(extra).filter(|(routine, _)| routine.is_generated()).map(|(_, address)| address);
        self.runtime.near_stubs = stubs.chain(generated).all(|address| self.is_near(address));
    }

    /// Whether one `bl` reaches an address from anywhere in the code cache. Any heap may serve as another's overflow.
    pub(crate) fn is_near(&self, address: u64) -> bool {
        self.code_cache.iter().all(|bound| bound.abs_diff(address) < BRANCH_RANGE)
    }

    pub(crate) fn mark_id(&self, mark: Mark) -> Option<u32> {
        self.marks.iter().find(|known| known.0 == mark).map(|known| known.1)
    }

    pub(crate) fn colour_mark_id(&self, colour: Colour) -> Option<u32> {
        self.colour_marks.iter().find(|known| known.0 == colour).map(|known| known.1)
    }
}

/// Why this VM cannot be served, if so. This catches what reading the options before the launch could not.
pub(crate) fn check_flags(connection: &Connection) -> Result<Option<&'static str>, Trouble> {
    let vm = Exports(connection);
    for (flag, is_on, reason) in controls::REFUSED {
        if vm.find(Source::Switch, flag)? == Some(is_on.into()) {
            return Ok(Some(reason));
        }
    }
    Ok(if vm.find(Source::Value, "VM_Version::_rop_protection")? == Some(1) {
        Some("compiled code does not sign return addresses. Remove -XX:UseBranchProtection")
    } else if !vm.is_on("UseJVMCICompiler")? || vm.number("TieredStopAtLevel")? < 4 {
        Some("its options turn the top tier off. Remove them, or choose another compiler")
    } else if !vm.is_on("UseCompiler")? {
        Some("it has stopped compiling. Remove -XX:-UseCompiler, or raise -XX:ReservedCodeCacheSize")
    } else {
        None
    })
}
