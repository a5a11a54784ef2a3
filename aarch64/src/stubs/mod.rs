//! The code that all compiled methods share. HotSpot exports none of C2's.
//!
//! Unless it says otherwise, a stub takes its arguments in x8 and x9, gives its result in x8, and preserves every
//! other register but x30 and the flags. So a slow path costs its method no spills.
//!
//! A stub for an intrinsic takes its arguments from x0 up and gives its result in x0. It may change x0 to x9, x30,
//! v24 to v31 and the flags. It writes only the elements that it is given, but may read any part of their array from
//! the header to the padding, which is what lets a short range be read in one piece.

mod barriers;
mod compare;
mod copy;
mod exceptions;
mod hash;
mod heap;
mod locks;
mod mounting;
mod queries;
mod references;
mod search;
mod subtypes;
#[cfg(test)]
mod tests;
mod traps;
mod try_allocate;
mod vm_calls;

use seaway_vm::code::{Coder, DebugInfo, ImplicitException, Stub};
use seaway_vm::linkage::{ExtraRoutine, ExtraStub, Linkable, Symbol};
use seaway_vm::protocols::Barriers;
use seaway_vm::runtime::Routine;
use seaway_vm::{Action, Kind, Protocols, Runtime};

use crate::abi::{X8, X9};
use crate::asm::{Assembler, Reach};
use vm_calls::Argument;

/// The shared code that compiled methods call, in the order in which it must be installed.
pub fn stubs(runtime: &Runtime, protocols: &Protocols) -> Vec<(Symbol, Linkable)> {
    use ImplicitException::*;
    use Stub::*;
    let traps = [Action::Keep, Action::Recompile, Action::Reprofile].map(Trap);
    let heap = [NewInstance, NewArray, NewMultiArray, Zero, RegisterFinalizer, ScanSecondarySupers];
    let frames = [FindHandler, Unwind, MonitorEnter, MonitorExit, EndOsrMigration];
    let exceptions =
        [NullPointer, IndexOutOfBounds, DivisionByZero, ClassCast, ArrayStore, NegativeArraySize];
    let common = traps.into_iter().chain(heap).chain(frames).chain(exceptions.map(CreateException));
    let mut all = barriers::needed(runtime, protocols);
    all.extend(common.chain(for_intrinsics()).map(Symbol::from));
    if !protocols.are_classic() {
        let extra =
            ExtraStub::HASHED.map(ExtraStub::HashRange).into_iter().chain([ExtraStub::CountPositives]);
        all.extend(extra.map(Symbol::from));
    }
    if protocols.intrinsics.is_some() {
        use ExtraStub::*;
        all.extend([ClassAccessFlags, TryClone, TryNewInstance, TryNewArray, CopyThenZero].map(Symbol::from));
        all.extend([IndexOfLatin1, TryObjectSize].map(Symbol::from));
        if protocols.barriers == Barriers::Cards {
            all.extend([CopyWithCards, TryCopyChecked].map(Symbol::from));
        }
    }
    all.extend(mounting::needed(protocols).into_iter().map(Symbol::from));
    all.into_iter().map(|stub| (stub, Builder::new(runtime, protocols).build(stub))).collect()
}

fn for_intrinsics() -> impl Iterator<Item = Stub> {
    use Stub::*;
    let of_coder = |coder| [CompareStrings, IndexOfChar, IndexOfString, HashString].map(|stub| stub(coder));
    let strings = [CompareMixed, HasNegatives, Inflate, Narrow { bits: 7 }, Narrow { bits: 8 }];
    let arrays = [EqualArrays, Mismatch, CopyBytes];
    let queries = [ClassModifiers, ClassIsHidden, Superclass, RefersTo, IsLockedOnStack];
    let of_kinds = Stub::HASHED.map(HashArray).into_iter().chain(Stub::FILLED.map(Fill));
    [Coder::Latin1, Coder::Utf16]
        .into_iter()
        .flat_map(of_coder)
        .chain(strings)
        .chain(arrays)
        .chain(of_kinds)
        .chain(queries)
}

/// Whether a program can spend long in a stub, which then reaches no safepoint and reads neither sp nor x30.
fn is_looping_leaf(stub: Symbol) -> bool {
    use ExtraStub::*;
    use Stub::*;
    matches!(
        stub,
        Symbol::Stub(
            Zero | ScanSecondarySupers | EqualArrays | Mismatch | CopyBytes | Fill(_) | HashArray(_)
        ) | Symbol::Stub(CompareStrings(_) | CompareMixed | IndexOfChar(_) | IndexOfString(_))
            | Symbol::Stub(HasNegatives | HashString(_) | Inflate | Narrow { .. })
            | Symbol::ExtraStub(CountPositives | HashRange(_) | IndexOfLatin1)
            | Symbol::ExtraStub(CopyThenZero | CopyWithCards | TryCopyChecked | TryClone | TryNewArray)
    )
}

struct Builder<'a> {
    asm: Assembler<'a>,
    runtime: &'a Runtime,
    protocols: &'a Protocols,
    /// At the one call, if any, during which the VM may walk the stack.
    frame_size: u32,
    states: Vec<DebugInfo>,
}

impl<'a> Builder<'a> {
    fn new(runtime: &'a Runtime, protocols: &'a Protocols) -> Self {
        let asm = Assembler::new(runtime, protocols, Reach::Within32KiB, false, 128);
        Builder { asm, runtime, protocols, frame_size: 16, states: Vec::new() }
    }

    fn build(mut self, stub: Symbol) -> Linkable {
        if self.protocols.links_frames && is_looping_leaf(stub) {
            self.call_rest_from_a_frame();
        }
        match stub {
            Symbol::Stub(stub) => self.stub(stub),
            Symbol::ExtraStub(stub) => self.extra_stub(stub),
            Symbol::Routine(_) | Symbol::ExtraRoutine(_) => unreachable!("{stub:?} is the VM's"),
        }
        self.asm.emit_pool();
        let mut linkable = self.asm.finish().expect("a stub is short");
        (linkable.code.frame_size, linkable.code.states) = (self.frame_size, self.states);
        linkable
    }

    /// A walk along the frame pointers misses the caller of a leaf that has no frame. This makes that the stub itself.
    fn call_rest_from_a_frame(&mut self) {
        let rest = self.asm.label();
        self.asm.push_frame(16);
        a64!(self.asm; bl =>rest);
        self.asm.pop_frame(16);
        a64!(self.asm; ret; =>rest);
    }

    fn extra_stub(&mut self, stub: ExtraStub) {
        match stub {
            ExtraStub::LoadBarrier(load) => self.load_barrier(load),
            ExtraStub::StoreBarrier => self.store_barrier(),
            ExtraStub::AtomicStoreBarrier => {
                self.finish_in_leaf(ExtraRoutine::NoteAtomicStore, &[Argument::In(X9)])
            }
            ExtraStub::HandleStoreBarrier => {
                self.finish_in_leaf(ExtraRoutine::NoteHandleStore, &[Argument::In(X9)])
            }
            ExtraStub::CountPositives => self.count_positives(),
            ExtraStub::HashRange(kind) => self.hash_range(kind),
            ExtraStub::ClassAccessFlags => self.class_access_flags(),
            ExtraStub::TryClone => {
                self.try_clone(self.protocols.intrinsics.expect("only then is it asked for"))
            }
            ExtraStub::CopyThenZero => self.copy_then_zero(),
            ExtraStub::CopyWithCards => self.copy_with_cards(),
            ExtraStub::TryCopyChecked => self.try_copy_checked(),
            ExtraStub::TryNewInstance => self.try_new_instance(),
            ExtraStub::TryNewArray => self.try_new_array(),
            ExtraStub::IndexOfLatin1 => self.index_of_latin1(),
            ExtraStub::TryObjectSize => self.try_object_size(),
            ExtraStub::NoteCurrentThread => self.note_current_thread(),
            ExtraStub::HideFrames => self.set_thread_flag(self.mounting().transitions.hides_frames),
            ExtraStub::DisableSuspend => self.set_thread_flag(self.mounting().transitions.disables_suspend),
            ExtraStub::TryNoteTransition => self.try_note_transition(),
            ExtraStub::TryPin => self.try_count_pins(true),
            ExtraStub::TryUnpin => self.try_count_pins(false),
        }
    }

    fn stub(&mut self, stub: Stub) {
        let both = [Argument::Thread, Argument::In(X8), Argument::In(X9)];
        match stub {
            Stub::Trap(action) => self.log_and_trap(action),
            Stub::FindHandler => self.find_handler(),
            Stub::Unwind => self.unwind(),
            Stub::CreateException(exception) => self.create_exception(exception),
            Stub::NewInstance => self.allocate(Routine::NewInstanceOrNull, &both[..2]),
            Stub::NewArray => self.allocate(Routine::NewArrayOrNull, &both),
            Stub::NewMultiArray => {
                self.allocate(Routine::NewMultiArrayOrNull, &[&both[..], &[Argument::CallerStack]].concat());
            }
            Stub::Zero => self.zero(),
            Stub::RegisterFinalizer => self.register_finalizer(&both[..2]),
            Stub::PreBarrier => self.pre_barrier(),
            Stub::PostBarrier => self.post_barrier(),
            Stub::ScanSecondarySupers => self.scan_secondary_supers(),
            Stub::MonitorEnter => self.monitor_enter(&both),
            Stub::MonitorExit => self.monitor_exit(&both),
            Stub::EndOsrMigration => self.finish_in_leaf(Routine::OsrMigrationEnd, &[Argument::In(X8)]),
            Stub::EqualArrays => self.equal_arrays(),
            Stub::Mismatch => self.mismatch(),
            Stub::CompareStrings(coder) => self.compare_strings(coder),
            Stub::CompareMixed => self.compare_latin1_with_utf16(),
            Stub::IndexOfChar(coder) => self.index_of_char(coder),
            Stub::IndexOfString(coder) => self.index_of_string(coder),
            Stub::HasNegatives => self.has_negatives(),
            Stub::HashString(coder) => self.hash_string(coder),
            Stub::HashArray(kind) => self.hash_array(kind),
            Stub::CopyBytes => self.copy_bytes(),
            Stub::Fill(kind) => self.fill(kind),
            Stub::Inflate => self.inflate(),
            Stub::Narrow { bits } => self.narrow(bits),
            Stub::ClassModifiers => self.class_modifiers(),
            Stub::ClassIsHidden => self.class_is_hidden(),
            Stub::Superclass => self.superclass(),
            Stub::RefersTo => self.refers_to(),
            Stub::IsLockedOnStack => self.is_locked_on_stack(),
        }
    }

    /// Where the elements begin in an array whose elements are at most four bytes.
    fn small_elements(&self) -> u32 {
        self.protocols.elements(self.runtime, Kind::Byte)
    }
}
