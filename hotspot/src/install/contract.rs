//! Checks what compiled code owes HotSpot.
//!
//! A product VM installs almost anything, and a mistake shows as a crash in some later collection or deoptimisation.
//! So these rules are checked first, and breaking one is a fault of the compiler:
//!
//! - The frame is aligned, and a method has a rescue slot, its entries, its handlers and a `nop` to be patched.
//! - Sites are in order and in range, and each is at instructions of the shape that the VM will patch or decode.
//! - It has the entry barrier, the `nop` after each Java call and the kind of return poll that its VM needs.
//! - No two states share a pc, and none lies where the VM would take the frame for one already deoptimised.
//! - A state's frames fit their methods, and resume in a way that suits the site.
//! - Its locations survive the site, and the collector knows every reference among them, once.
//! - The positions for profilers are in order, before the handlers, and at bytecodes of the code's own methods.

use seaway_vm::code::{
    DebugInfo, Frame, Location, Mark, Register, Resume, Site, SiteKind, StateIndex, Stub, Target, Value,
    ValueKind,
};
use seaway_vm::commentary::Commentary;
use seaway_vm::linkage::{Colour, ExtraSite, ExtraSiteKind, Linkable};
use seaway_vm::runtime::Routine;
use seaway_vm::{Body, Code, Constant, MethodId, Protocols, Request, Runtime};

use super::shapes::Instructions;
use super::{has_record, state_offset};

/// The saved frame pointer and return address.
const LINKAGE_SIZE: u32 = 16;
/// As far as the VM's encoding of a reference map reaches.
const LAST_MAPPED_OFFSET: u32 = 64156;
const INLINE_CACHE_REGISTER: u32 = 9;
const ATHROW: u8 = 191;
const INVOKES: std::ops::RangeInclusive<u8> = 182..=186;

type Checked = Result<(), String>;

macro_rules! require {
    ($holds:expr, $($problem:tt)+) => {
        if !$holds {
            return Err(format!($($problem)+));
        }
    };
}

/// What a method's code was compiled from.
pub(super) struct Subject<'a> {
    pub(super) request: &'a Request,
    pub(super) is_static: bool,
    pub(super) body: &'a dyn Fn(MethodId) -> Option<&'a Body>,
}

/// Checks a method, or a stub if there is no subject. Gives the first rule that it breaks.
pub(super) fn check(
    linkable: &Linkable,
    runtime: &Runtime,
    protocols: &Protocols,
    subject: Option<&Subject>,
) -> Checked {
    let code = &linkable.code;
    let checker = Checker { code, runtime, protocols, subject };
    require!(
        !code.bytes.is_empty() && code.bytes.len().is_multiple_of(4),
        "it is not a whole number of instructions"
    );
    require!(
        code.frame_size.is_multiple_of(16),
        "the frame size {} is not a multiple of 16",
        code.frame_size
    );
    require!(code.sites.is_sorted_by_key(|site| site.offset), "the sites are not sorted");
    if let Some(subject) = subject {
        checker.method(subject)?;
        checker.positions(&linkable.commentary, subject)?;
    }
    checker.sites()?;
    checker.extra_sites(&linkable.extra_sites)?;
    let in_state =
        |(index, state)| checker.state(state).map_err(|problem| format!("in state {index}, {problem}"));
    code.states.iter().enumerate().try_for_each(in_state)
}

struct Checker<'a, 'vm> {
    code: &'a Code,
    runtime: &'a Runtime,
    protocols: &'a Protocols,
    subject: Option<&'a Subject<'vm>>,
}

impl Checker<'_, '_> {
    fn method(&self, subject: &Subject) -> Checked {
        require!(
            self.code.methods.first() == Some(&subject.request.method),
            "the first method is not the one requested"
        );
        require!(
            self.code.rescue_slot.is_some_and(|slot| self.is_own_word(slot)),
            "the frame has no rescue slot"
        );
        let entries: &[Mark] = match subject.request.osr_bci {
            Some(_) => &[Mark::OsrEntry],
            None if subject.is_static => &[Mark::VerifiedEntry],
            None => &[Mark::VerifiedEntry, Mark::UnverifiedEntry],
        };
        let others =
            [Mark::FrameComplete, Mark::ExceptionHandler, Mark::DeoptHandler, Mark::MethodHandleDeoptHandler];
        for &mark in entries.iter().chain(&others) {
            require!(self.marks(mark).count() == 1, "it needs exactly one {mark:?} mark");
        }
        Ok(())
    }

    fn positions(&self, commentary: &Commentary, subject: &Subject) -> Checked {
        let Commentary { scopes, spans, .. } = commentary;
        let is_tree = scopes.iter().enumerate().all(|(index, scope)| match scope.caller {
            Some(call) => call.scope < index && self.code.methods.contains(&scope.method),
            None => index == 0 && scope.method == subject.request.method,
        });
        require!(is_tree, "the scopes are not the method and its inlinings");
        require!(spans.is_sorted_by(|a, b| a.end < b.end), "the positions are not sorted");
        let handlers = self.marks(Mark::ExceptionHandler).min();
        require!(spans.last().is_none_or(|it| Some(it.end) <= handlers), "a position is in the handlers");
        for origin in spans.iter().map(|span| span.origin).chain(scopes.iter().filter_map(|it| it.caller)) {
            let body = scopes.get(origin.scope).and_then(|scope| (subject.body)(scope.method));
            require!(
                body.is_some_and(|it| (origin.bci as usize) < it.code.len()),
                "no bytecode is at {origin:?}"
            );
        }
        Ok(())
    }

    fn sites(&self) -> Checked {
        let handlers: Vec<u32> =
            self.marks(Mark::DeoptHandler).chain(self.marks(Mark::MethodHandleDeoptHandler)).collect();
        let mut invoke = None;
        let mut last_pc = None;
        let mut check = |site: &Site| {
            require!(self.is_instruction(site.offset), "there is no instruction");
            self.shape(site)?;
            pair_invoke(site, &mut invoke)?;
            let state = state_of(site);
            if has_record(site) {
                let pc = state_offset(site);
                require!(last_pc.replace(pc) < Some(pc), "the state has the pc of the one before");
                let looks_deoptimized = handlers.iter().any(|&handler| pc == handler || pc == handler + 4);
                require!(!looks_deoptimized, "the return address is on a deopt handler");
            }
            state.map_or(Ok(()), |index| self.state_at(site, index))
        };
        for site in &self.code.sites {
            check(site).map_err(|problem| format!("at {:#x}, {:?}: {problem}", site.offset, site.kind))?;
        }
        require!(invoke.is_none(), "the last invoke mark has no call");
        Ok(())
    }

    fn extra_sites(&self, sites: &[ExtraSite]) -> Checked {
        require!(sites.is_sorted_by_key(|site| site.offset), "the sites are not sorted");
        for &ExtraSite { offset, kind } in sites {
            let here = Instructions::at(&self.code.bytes, offset);
            let has_shape = match kind {
                ExtraSiteKind::EntryGuard => here.is_int_literal_load(),
                ExtraSiteKind::Colour(Colour::LoadGood) => here.is_bit_test(),
                ExtraSiteKind::Colour(_) => here.is_int_movz(),
                ExtraSiteKind::Call { far: true, .. } => here.is_far_call() || here.is_far_jump(),
                ExtraSiteKind::Call { far: false, .. } => here.is_bl() || here.is_b(),
            };
            require!(has_shape, "at {offset:#x}, {kind:?}: the instructions have the wrong shape");
            let is_patched = !matches!(kind, ExtraSiteKind::Call { .. });
            require!(!is_patched || self.subject.is_some(), "the VM patches no {kind:?} in a stub");
        }
        let guards =
            sites.iter().filter(|site| site.kind == ExtraSiteKind::EntryGuard).map(|site| site.offset);
        let needs_guard = self.subject.is_some() && self.protocols.entry_barrier.is_some();
        require!(
            !needs_guard || guards.eq(self.marks(Mark::FrameComplete)),
            "the entry barrier does not come straight after the frame is complete"
        );
        Ok(())
    }

    fn shape(&self, site: &Site) -> Checked {
        let here = Instructions::at(&self.code.bytes, site.offset);
        let is_call = |far| if far { here.is_far_call() } else { here.is_bl() };
        let is_move = |narrow| if narrow { here.is_narrow_move() } else { here.is_wide_move() };
        let has_shape = match site.kind {
            SiteKind::Mark(Mark::VerifiedEntry | Mark::OsrEntry) => here.is_nop(),
            SiteKind::Mark(Mark::InvokeVirtual | Mark::InvokeInterface) => {
                here.is_wide_move() && here.destination() == INLINE_CACHE_REGISTER
            }
            SiteKind::Mark(Mark::ReturnPoll) if self.protocols.watermark.is_some() => !here.is_poll(),
            SiteKind::Mark(Mark::LoopPoll | Mark::ReturnPoll) => here.is_poll(),
            SiteKind::Mark(_) => true,
            SiteKind::Object { narrow, .. } => {
                require!(!narrow || self.runtime.narrow_oops.is_some(), "references are not compressed");
                is_move(narrow)
            }
            SiteKind::Class { narrow, .. } => {
                require!(
                    !narrow || self.runtime.narrow_classes.is_some(),
                    "class pointers are not compressed"
                );
                is_move(narrow)
            }
            SiteKind::JavaCall { direct, handler, .. } => {
                require!(
                    handler.is_none_or(|handler| self.is_instruction(handler)),
                    "the handler is out of range"
                );
                if self.protocols.virtual_threads.is_some() {
                    require!(
                        direct,
                        "the VM could not invalidate a frozen frame that waits in an indirect call"
                    );
                    let after = Instructions::at(&self.code.bytes, site.offset + 4);
                    require!(after.is_post_call_nop(), "no `nop` for the VM to patch follows the call");
                }
                if direct { here.is_bl() } else { here.is_blr() }
            }
            SiteKind::RuntimeCall { far, state: None, .. } => {
                is_call(far) || if far { here.is_far_jump() } else { here.is_b() }
            }
            SiteKind::RuntimeCall { far, .. } | SiteKind::Trap { far, .. } => is_call(far),
            SiteKind::Poll { .. } => {
                require!(self.has_site(site.offset, SiteKind::Mark(Mark::LoopPoll)), "the poll has no mark");
                here.is_poll()
            }
            SiteKind::NullCheck { resume } => {
                require!(self.is_instruction(resume) && resume != site.offset, "it resumes nowhere");
                true
            }
        };
        require!(has_shape, "the instructions have the wrong shape");
        Ok(())
    }

    /// The rules for a state that depend on the kind of site.
    fn state_at(&self, site: &Site, index: StateIndex) -> Checked {
        let state = self.code.states.get(index as usize).ok_or("there is no such state")?;
        let Some(top) = state.frames.last() else {
            require!(matches!(site.kind, SiteKind::RuntimeCall { .. }), "only a method can have such a site");
            return Ok(());
        };
        let (may_lie_at_throw, may_follow_call) = match site.kind {
            SiteKind::JavaCall { .. } => {
                require!(top.resume == Resume::AfterCall, "the state does not resume after the call");
                let is_register = |location| matches!(location, Location::Register(_));
                let mut locations = locations(state)
                    .map(|located| located.0)
                    .chain(state.references.iter().map(|it| it.location));
                require!(!locations.any(is_register), "no register survives a Java call");
                (false, true)
            }
            SiteKind::RuntimeCall { target: Target::Routine(routine), .. } => {
                require!(
                    routine == Routine::UncommonTrap,
                    "a routine that can reach a safepoint needs a stub"
                );
                (true, false)
            }
            SiteKind::RuntimeCall { target: Target::Stub(Stub::Trap(_)), .. } | SiteKind::Trap { .. } => {
                (true, false)
            }
            // It returns its exception in x0, which only the allocation of a state's objects could move.
            SiteKind::RuntimeCall { target: Target::Stub(Stub::CreateException(_)), .. } => {
                (state.objects.is_empty(), true)
            }
            SiteKind::RuntimeCall { .. } => (false, true),
            _ => (false, false),
        };
        require!(may_follow_call || top.resume != Resume::AfterCall, "there is no call to resume after");
        // Lazy deoptimisation there would throw whatever is in x0.
        let is_at_throw = top.resume == Resume::Reexecute && self.opcode(top) == Some(ATHROW);
        require!(may_lie_at_throw || !is_at_throw, "the state executes an athrow again");
        Ok(())
    }

    fn state(&self, state: &DebugInfo) -> Checked {
        match self.subject {
            Some(subject) => self.frames(state, subject)?,
            None => require!(state.frames.is_empty(), "a stub has frames"),
        }
        let mut references = state.references.clone();
        references.sort_unstable();
        require!(references.is_sorted_by(|a, b| a.location != b.location), "a reference is listed twice");
        for reference in &references {
            self.location(
                reference.location,
                if reference.narrow { ValueKind::NarrowOop } else { ValueKind::Oop },
            )?;
            let is_too_far =
                matches!(reference.location, Location::Stack(offset) if offset > LAST_MAPPED_OFFSET);
            require!(!is_too_far, "{:?} is beyond a reference map's reach", reference.location);
        }
        for (location, kind) in locations(state) {
            self.location(location, kind)?;
            let listed = references.binary_search_by_key(&location, |reference| reference.location);
            let listed = listed.ok().map(|index| references[index].narrow);
            let expected =
                matches!(kind, ValueKind::Oop | ValueKind::NarrowOop).then_some(kind == ValueKind::NarrowOop);
            require!(listed == expected, "the reference map disagrees with the {kind:?} in {location:?}");
        }
        for (index, lock) in state.locks.iter().enumerate() {
            let is_object = matches!(
                lock.owner,
                Value::Constant(Constant::Object(_)) | Value::At(_, ValueKind::Oop | ValueKind::NarrowOop)
            );
            let is_virtual = matches!(lock.owner, Value::Virtual(_)) && lock.eliminated;
            require!(is_object || is_virtual, "a lock's owner is not an object");
            let is_taken = self.code.rescue_slot == Some(lock.slot)
                || state.locks[..index].iter().any(|it| it.slot == lock.slot);
            require!(self.is_own_word(lock.slot) && !is_taken, "a lock has no slot of its own");
        }
        for (index, &(register, offset)) in state.saved_registers.iter().enumerate() {
            let is_repeated =
                state.saved_registers[..index].iter().any(|saved| saved.0 == register || saved.1 == offset);
            require!(
                offset.is_multiple_of(8) && offset < self.code.frame_size && !is_repeated,
                "{register:?} has no slot of its own"
            );
        }
        Ok(())
    }

    fn frames(&self, state: &DebugInfo, subject: &Subject) -> Checked {
        require!(
            state.frames.first().is_some_and(|it| it.method == subject.request.method),
            "the outermost frame is not the method's"
        );
        let lock_count: usize = state.frames.iter().map(|frame| usize::from(frame.locks)).sum();
        require!(lock_count == state.locks.len(), "the frames do not account for the locks");
        let mut values = &state.values[..];
        for (depth, frame) in state.frames.iter().enumerate() {
            let Frame { method, bci, .. } = *frame;
            require!(self.code.methods.contains(&method), "{method:?} is not among the code's methods");
            let body = (subject.body)(method).ok_or_else(|| format!("{method:?} has no body"))?;
            let opcode = self.opcode(frame).ok_or_else(|| format!("bci {bci} is out of range"))?;
            require!(
                frame.locals == body.max_locals,
                "a frame has {} of {} locals",
                frame.locals,
                body.max_locals
            );
            require!(frame.stack <= body.max_stack, "the stack at bci {bci} is too deep");
            let is_caller = depth + 1 < state.frames.len();
            require!(
                !is_caller || frame.resume == Resume::AfterCall,
                "a caller does not resume after its call"
            );
            require!(
                frame.resume != Resume::AfterCall || INVOKES.contains(&opcode),
                "there is no call at bci {bci}"
            );
            require!(
                frame.resume != Resume::Rethrow || frame.stack == 1,
                "the exception is not alone on the stack"
            );
            for count in [frame.locals, frame.stack] {
                let slots = values.split_off(..usize::from(count)).ok_or("the frames need more values")?;
                let has_room = |(index, value): (usize, &Value)| {
                    !takes_two_slots(value) || slots.get(index + 1) == Some(&Value::Dead)
                };
                require!(slots.iter().enumerate().all(has_room), "a long or double lacks its second slot");
            }
        }
        require!(values.is_empty(), "the frames do not account for the values");
        Ok(())
    }

    fn location(&self, location: Location, kind: ValueKind) -> Checked {
        require!(
            kind != ValueKind::NarrowOop || self.runtime.narrow_oops.is_some(),
            "references are not compressed"
        );
        let is_valid = match location {
            Location::Register(Register::General(number)) => {
                let limit = if self.protocols.links_frames { 29 } else { 30 };
                number < limit && !matches!(number, 8 | 9) && kind != ValueKind::Double
            }
            Location::Register(Register::Float(number)) => {
                number < 32 && matches!(kind, ValueKind::Float | ValueKind::Double)
            }
            Location::Stack(offset) => {
                let size = if matches!(kind, ValueKind::Int | ValueKind::Float | ValueKind::NarrowOop) {
                    4
                } else {
                    8
                };
                let word = offset / 8 * 8;
                let is_argument = offset >= self.code.frame_size;
                offset.is_multiple_of(size)
                    && (is_argument || self.is_own_word(word))
                    && self.code.rescue_slot != Some(word)
            }
        };
        require!(is_valid, "{location:?} cannot hold a {kind:?} there");
        Ok(())
    }

    fn opcode(&self, frame: &Frame) -> Option<u8> {
        (self.subject?.body)(frame.method)?.code.get(frame.bci as usize).copied()
    }

    fn marks(&self, mark: Mark) -> impl Iterator<Item = u32> {
        self.code.sites.iter().filter(move |site| site.kind == SiteKind::Mark(mark)).map(|site| site.offset)
    }

    fn has_site(&self, offset: u32, kind: SiteKind) -> bool {
        let from_here = &self.code.sites[self.code.sites.partition_point(|site| site.offset < offset)..];
        from_here.iter().take_while(|site| site.offset == offset).any(|site| site.kind == kind)
    }

    fn is_instruction(&self, offset: u32) -> bool {
        offset.is_multiple_of(4) && (offset as usize) < self.code.bytes.len()
    }

    fn is_own_word(&self, offset: u32) -> bool {
        offset.is_multiple_of(8) && offset < self.code.frame_size.saturating_sub(LINKAGE_SIZE)
    }
}

/// The VM links each Java call by the invoke mark that came last.
fn pair_invoke(site: &Site, pending: &mut Option<Mark>) -> Checked {
    use Mark::{InvokeIndirect, InvokeInterface, InvokeSpecial, InvokeStatic, InvokeVirtual};
    match site.kind {
        SiteKind::Mark(
            mark @ (InvokeIndirect | InvokeInterface | InvokeSpecial | InvokeStatic | InvokeVirtual),
        ) => {
            require!(pending.replace(mark).is_none(), "the invoke mark before it has no call");
        }
        SiteKind::JavaCall { direct, .. } => {
            let mark = pending.take().ok_or("the call has no invoke mark")?;
            require!(direct == (mark != InvokeIndirect), "the call does not suit its {mark:?} mark");
        }
        SiteKind::RuntimeCall { .. } | SiteKind::Trap { .. } => {
            require!(pending.is_none(), "it comes between an invoke mark and its call");
        }
        _ => {}
    }
    Ok(())
}

pub(super) fn state_of(site: &Site) -> Option<StateIndex> {
    match site.kind {
        SiteKind::JavaCall { state, .. } | SiteKind::Trap { state, .. } | SiteKind::Poll { state } => {
            Some(state)
        }
        SiteKind::RuntimeCall { state, .. } => state,
        _ => None,
    }
}

fn locations(state: &DebugInfo) -> impl Iterator<Item = (Location, ValueKind)> {
    let contents = state.objects.iter().flat_map(|object| &object.values).map(|entry| &entry.1);
    let values = state.values.iter().chain(state.locks.iter().map(|lock| &lock.owner)).chain(contents);
    values.filter_map(
        |value| if let Value::At(location, kind) = *value { Some((location, kind)) } else { None },
    )
}

fn takes_two_slots(value: &Value) -> bool {
    matches!(
        value,
        Value::Constant(Constant::Long(_) | Constant::Double(_))
            | Value::At(_, ValueKind::Long | ValueKind::Double)
    )
}

#[cfg(test)]
mod tests;
