//! Each test breaks one rule in an otherwise valid method.

use seaway_vm::ClassId;
use seaway_vm::code::Reference;
use seaway_vm::commentary::{Origin, Scope, Span};
use seaway_vm::runtime::KnownClasses;

use super::*;

const METHOD: MethodId = MethodId(0);
const NOP: u32 = 0xd503_201f;
const OOP: Location = Location::Stack(8);
// Indices of sites, and of their states.
const CONSTANT: usize = 2;
const INVOKE_MARK: usize = 3;
const POLL: usize = 6;
const AT_CALL: usize = 0;
const AT_POLL: usize = 1;

/// Loads a class, calls and polls. Its bytecode is an `invokestatic`, a `nop` and an `athrow`.
fn valid() -> Code {
    let words = [NOP, 0xd2a0_0001, 0xf280_0001, 0x9400_0000, NOP, 0xb940_011f, NOP, NOP, NOP];
    let sites = [
        (0, SiteKind::Mark(Mark::VerifiedEntry)),
        (4, SiteKind::Mark(Mark::FrameComplete)),
        (4, SiteKind::Class { class: ClassId(0), narrow: true }),
        (12, SiteKind::Mark(Mark::InvokeStatic)),
        (12, SiteKind::JavaCall { callee: METHOD, direct: true, state: 0, handler: Some(24) }),
        (20, SiteKind::Mark(Mark::LoopPoll)),
        (20, SiteKind::Poll { state: 1 }),
        (24, SiteKind::Mark(Mark::ExceptionHandler)),
        (28, SiteKind::Mark(Mark::DeoptHandler)),
        (32, SiteKind::Mark(Mark::MethodHandleDeoptHandler)),
    ];
    let state = |bci, resume| DebugInfo {
        frames: vec![Frame { method: METHOD, bci, resume, locals: 2, stack: 0, locks: 0 }],
        values: vec![Value::At(OOP, ValueKind::Oop), Value::Dead],
        references: vec![Reference { location: OOP, narrow: false }],
        ..DebugInfo::default()
    };
    Code {
        bytes: words.iter().flat_map(|word| word.to_le_bytes()).collect(),
        frame_size: 32,
        rescue_slot: Some(0),
        sites: sites.map(|(offset, kind)| Site { offset, kind }).into(),
        states: vec![state(0, Resume::AfterCall), state(3, Resume::Reexecute)],
        methods: vec![METHOD],
        ..Code::default()
    }
}

fn verdict(code: &Code) -> Checked {
    verdict_under(&Protocols::default(), &code.clone().into())
}

fn verdict_under(protocols: &Protocols, linkable: &Linkable) -> Checked {
    let class = ClassId(0);
    let classes = KnownClasses {
        object: class,
        throwable: class,
        reference: class,
        object_array: class,
        boolean_array: class,
    };
    let body = Body { code: vec![184, 0, 0, 0, ATHROW], max_locals: 2, max_stack: 1, ..Body::default() };
    let subject = Subject { request: &Request::new(METHOD, None), is_static: true, body: &|_| Some(&body) };
    check(linkable, &Runtime::hotspot_17(classes), protocols, Some(&subject))
}

#[track_caller]
fn rejects(problem: &str, damage: impl FnOnce(&mut Code)) {
    let mut code = valid();
    damage(&mut code);
    let found = verdict(&code).unwrap_err();
    assert!(found.contains(problem), "{found}");
}

fn int_in(number: u8) -> Value {
    Value::At(Location::Register(Register::General(number)), ValueKind::Int)
}

#[test]
fn valid_code_passes() {
    assert_eq!(verdict(&valid()), Ok(()));
}

#[test]
fn the_frame_and_marks_are_checked() {
    rejects("multiple of 16", |code| code.frame_size = 40);
    rejects("no rescue slot", |code| code.rescue_slot = Some(16));
    rejects("MethodHandleDeoptHandler", |code| code.sites.truncate(9));
    rejects("wrong shape", |code| code.bytes[0] = 0);
}

#[test]
fn sites_are_checked() {
    rejects("not sorted", |code| code.sites.swap(0, 1));
    rejects("no instruction", |code| code.sites[9].offset = 36);
    rejects("wrong shape", |code| code.bytes[7] = 0x52);
    rejects("wrong shape", |code| {
        code.sites[CONSTANT].kind = SiteKind::Class { class: ClassId(0), narrow: false }
    });
    rejects("no invoke mark", |code| code.sites[INVOKE_MARK].kind = SiteKind::Mark(Mark::UnverifiedEntry));
    rejects("no such state", |code| code.sites[POLL].kind = SiteKind::Poll { state: 2 });
    rejects("pc of the one before", |code| {
        code.sites.insert(5, Site { offset: 16, kind: SiteKind::NullCheck { resume: 24 } });
    });
    rejects("on a deopt handler", |code| {
        code.sites[8].offset = 16;
        code.sites.sort_by_key(|site| site.offset);
    });
}

#[test]
fn frames_are_checked() {
    rejects("1 of 2 locals", |code| code.states[AT_POLL].frames[0].locals = 1);
    rejects("need more values", |code| code.states[AT_POLL].frames[0].stack = 1);
    rejects("athrow", |code| code.states[AT_POLL].frames[0].bci = 4);
    rejects("resume after the call", |code| code.states[AT_CALL].frames[0].resume = Resume::Reexecute);
    rejects("second slot", |code| code.states[AT_POLL].values[1] = Value::Constant(Constant::Long(0)));
}

#[test]
fn locations_are_checked() {
    rejects("survives a Java call", |code| code.states[AT_CALL].values[1] = int_in(19));
    for scratch in [8, 9, 30] {
        rejects("cannot hold", |code| code.states[AT_POLL].values[1] = int_in(scratch));
    }
    rejects("disagrees", |code| code.states[AT_POLL].references.clear());
    rejects("disagrees", |code| code.states[AT_POLL].references[0].narrow = true);
    rejects("twice", |code| code.states[AT_POLL].references.extend_from_within(..));
}

#[test]
fn a_frame_pointer_holds_no_value() {
    let mut code = valid();
    code.states[AT_POLL].values[1] = int_in(29);
    assert_eq!(verdict(&code), Ok(()));
    let linked = Protocols { links_frames: true, ..Protocols::default() };
    assert!(verdict_under(&linked, &code.into()).unwrap_err().contains("cannot hold"));
}

#[test]
fn positions_are_checked() {
    let verdict = |spans: &[(u32, usize, u32)]| {
        let mut linkable = Linkable::from(valid());
        linkable.commentary.scopes = vec![Scope { method: METHOD, caller: None }];
        let span = |&(end, scope, bci)| Span { end, origin: Origin { scope, bci } };
        linkable.commentary.spans = spans.iter().map(span).collect();
        verdict_under(&Protocols::default(), &linkable).err().unwrap_or_default()
    };
    assert_eq!(verdict(&[(8, 0, 0), (24, 0, 3)]), "");
    assert!(verdict(&[(8, 0, 0), (8, 0, 3)]).contains("not sorted"));
    assert!(verdict(&[(28, 0, 0)]).contains("in the handlers"));
    assert!(verdict(&[(8, 0, 5)]).contains("no bytecode"));
    assert!(verdict(&[(8, 1, 0)]).contains("no bytecode"));
}
