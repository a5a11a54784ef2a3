use super::*;
use crate::code::{DebugInfo, Frame, Location, Mark, Resume, Site, SiteKind, Value, ValueKind};
use crate::runtime::{KnownClasses, Routine};
use crate::{Assumption, Callee, Constant, JavaType, Kind, Operand, SiteProfile};

const OBJECT: ClassId = ClassId(0);
const BASE: ClassId = ClassId(10);
const DERIVED: ClassId = ClassId(11);
const STRING: ClassId = ClassId(12);
const BYSTANDER: ClassId = ClassId(13);
const OBJECTS: ClassId = ClassId(1);
const BOOLEANS: ClassId = ClassId(2);
const ROOT: MethodId = MethodId(1);
const CALLEE: MethodId = MethodId(2);
const TEXT: ObjectId = ObjectId(7);

fn class(name: &str, superclass: Option<ClassId>) -> Class {
    Class {
        name: name.into(),
        superclass,
        interfaces: Vec::new(),
        component: None,
        is_interface: false,
        is_abstract: false,
        is_final: false,
        has_finalizer: false,
        is_hidden: false,
        has_loader: false,
        instance_size: Some(16),
        super_check_offset: 48,
    }
}

fn array(name: &str, kind: Kind, component: Option<ClassId>) -> Class {
    Class { component: Some(JavaType { kind, class: component }), ..class(name, Some(OBJECT)) }
}

fn method(name: &str) -> Method {
    Method {
        holder: DERIVED,
        name: name.into(),
        descriptor: "()V".into(),
        parameters: Vec::new(),
        result: Kind::Void,
        code_size: 6,
        is_static: false,
        is_synchronized: false,
        is_final: false,
        force_inline: false,
        never_inline: false,
        uses_reserved_stack: false,
    }
}

fn code() -> Code {
    let frame = Frame { method: ROOT, bci: 2, resume: Resume::AfterCall, locals: 2, stack: 0, locks: 0 };
    let values = vec![Value::At(Location::Stack(8), ValueKind::Oop), Value::Constant(Constant::Long(-1))];
    let call = SiteKind::JavaCall { callee: CALLEE, direct: true, state: 0, handler: None };
    Code {
        bytes: vec![0x1f, 0x20, 0x03, 0xd5],
        sites: vec![
            Site { offset: 0, kind: SiteKind::Mark(Mark::InvokeSpecial) },
            Site { offset: 0, kind: call },
        ],
        states: vec![DebugInfo { frames: vec![frame], values, ..DebugInfo::default() }],
        methods: vec![ROOT],
        ..Code::default()
    }
}

/// A small VM that has an answer for each kind of question.
fn world() -> Recording {
    let known = KnownClasses {
        object: OBJECT,
        throwable: OBJECT,
        reference: OBJECT,
        object_array: OBJECTS,
        boolean_array: BOOLEANS,
    };
    let result = JavaType { kind: Kind::Void, class: None };
    let callee = Callee { method: CALLEE, named_class: DERIVED, result, appendix: None };
    let profile = SiteProfile { count: Some(3), classes: vec![(DERIVED, 0.1)], ..SiteProfile::default() };
    let body = Body {
        code: vec![18, 1, 182, 0, 2, 177],
        operands: vec![(0, Operand::Constant(Constant::Object(TEXT))), (2, Operand::Callee(callee))],
        profile: Some(vec![(2, profile)]),
        ..Body::default()
    };
    let assumptions = vec![Assumption::NoSubclass(DERIVED)];
    Recording {
        controls: Default::default(),
        request: Request::new(ROOT, Some(2)),
        settings: Settings { disabled: vec!["hoist".into()], stress: Some(u64::MAX) },
        outcome: Outcome::Compiled(code()),
        runtime: Runtime { routines: [(Routine::Sin, 0x1000)].into(), ..Runtime::hotspot_17(known) },
        protocols: crate::Protocols::default(),
        processor: Processor::NEOVERSE_N1,
        classes: ById::from_iter([
            (OBJECT, class("java.lang.Object", None)),
            (OBJECTS, array("java.lang.Object[]", Kind::Reference, Some(OBJECT))),
            (BOOLEANS, array("boolean[]", Kind::Boolean, None)),
            (BASE, class("Base", Some(OBJECT))),
            (DERIVED, class("Derived", Some(BASE))),
            (STRING, class("java.lang.String", Some(OBJECT))),
            (BYSTANDER, class("Bystander", Some(OBJECT))),
        ]),
        methods: [(ROOT, method("root")), (CALLEE, method("callee"))].into_iter().collect(),
        objects: [(
            TEXT,
            Object { class: STRING, array_length: None, mirrors: None, label: "\"text\"".into() },
        )]
        .into_iter()
        .collect(),
        answers: Answers {
            body: [(ROOT, body)].into(),
            init_state: [(DERIVED, InitState::Initialized)].into(),
            mirror: [(DERIVED, TEXT)].into(),
            select_method: [((DERIVED, CALLEE, BASE), CALLEE)].into(),
            only_implementation: [(
                (DERIVED, CALLEE),
                Assumed { value: CALLEE, assumptions: assumptions.clone() },
            )]
            .into(),
            only_concrete_subtype: [(DERIVED, Assumed { value: DERIVED, assumptions })].into(),
            has_no_finalizable_subclass: [(DERIVED, true)].into(),
            vtable_offset: [((DERIVED, CALLEE), 456)].into(),
            ..Answers::default()
        },
    }
}

fn ask_everything(vm: &dyn Vm) -> impl PartialEq + std::fmt::Debug + use<> {
    (
        vm.body(ROOT).cloned(),
        vm.init_state(DERIVED),
        vm.mirror(DERIVED),
        vm.select_method(DERIVED, CALLEE, BASE),
        vm.only_implementation(DERIVED, CALLEE),
        vm.only_concrete_subtype(DERIVED),
        vm.has_no_finalizable_subclass(DERIVED),
        vm.vtable_offset(DERIVED, CALLEE),
    )
}

fn record(ask: impl FnOnce(&dyn Vm)) -> Recording {
    let world = world();
    let recorder = Recorder::new(&world);
    ask(&recorder);
    recorder.finish(world.request, world.settings.clone(), world.outcome.clone())
}

fn damage(recording: &Recording) -> String {
    Recording::from_bytes(&recording.to_bytes()).unwrap_err().to_string()
}

#[test]
fn a_file_gives_the_answers_that_were_recorded() {
    let recording = record(|vm| assert_eq!(ask_everything(vm), ask_everything(&world())));
    let loaded = Recording::from_bytes(&recording.to_bytes()).unwrap();
    assert_eq!(ask_everything(&loaded), ask_everything(&world()));
    assert_eq!(loaded, recording);
}

#[test]
fn what_was_mentioned_is_described_and_nothing_else() {
    let recording = record(|vm| assert!(vm.body(ROOT).is_some()));
    assert_eq!(
        recording.classes.keys().copied().collect::<Vec<_>>(),
        [OBJECT, OBJECTS, BOOLEANS, BASE, DERIVED, STRING]
    );
    assert_eq!(recording.object(TEXT).label, "\"text\"");
}

#[test]
fn what_was_not_asked_is_declined() {
    let recording = record(|_| {});
    assert_eq!(recording.body(ROOT), None);
    assert_eq!(recording.init_state(DERIVED), InitState::Incomplete);
    assert_eq!(recording.only_implementation(DERIVED, CALLEE), None);
    assert!(!recording.has_no_finalizable_subclass(DERIVED));
}

#[test]
fn no_damage_to_a_file_goes_unnoticed() {
    let (world, bytes) = (world(), world().to_bytes());
    for at in 0..bytes.len() {
        assert!(Recording::from_bytes(&bytes[..at]).is_err(), "cut at {at}");
        let mut flipped = bytes.clone();
        flipped[at] ^= 0x10;
        // A few bits are padding, and change nothing.
        assert!(!Recording::from_bytes(&flipped).is_ok_and(|loaded| loaded != world), "flipped at {at}");
    }
}

#[test]
fn other_files_and_versions_are_told_apart() {
    assert_eq!(Recording::from_bytes(b"\xca\xfe\xba\xbe"), Err(RecordingError::NotARecording));
    let mut bytes = world().to_bytes();
    bytes[8] = 2;
    assert_eq!(Recording::from_bytes(&bytes), Err(RecordingError::Version(2)));
}

#[test]
fn an_undescribed_id_or_a_cycle_is_rejected() {
    let mut open = world();
    open.classes.shift_remove(&STRING);
    assert!(damage(&open).contains("mentions class 12"));
    let mut cyclic = world();
    cyclic.classes.insert(BASE, class("Base", Some(DERIVED)));
    assert!(damage(&cyclic).contains("its own supertype"));
}

#[test]
fn answers_that_no_vm_could_give_are_rejected() {
    fn body(recording: &mut Recording) -> &mut Body {
        recording.answers.body.get_mut(&ROOT).unwrap()
    }
    fn callee(recording: &mut Recording) -> &mut Method {
        recording.methods.get_mut(&CALLEE).unwrap()
    }
    type Change = fn(&mut Recording);
    let cases: [(Change, &str); 12] = [
        (|it| it.runtime.thread.tlab_top = 3, "the runtime's thread layout is impossible"),
        (|it| it.runtime.page_size = 0, "the runtime's stack layout is impossible"),
        (|it| it.runtime.classes.object_array = STRING, "well-known classes"),
        (|it| _ = it.classes.insert(BASE, class("Base", None)), "in class Base, the superclass is missing"),
        (|it| _ = it.classes.insert(STRING, array("S", Kind::Void, None)), "in class S, the component"),
        (|it| callee(it).parameters.push(Kind::Long), "in method Derived::callee, the descriptor"),
        (|it| body(it).code.push(0), "in method Derived::root, the body has another size"),
        (|it| body(it).operands.reverse(), "out of order"),
        (|it| body(it).code[2] = 184, "at bci 2, the operand does not suit the instruction"),
        (|it| body(it).profile.as_mut().unwrap()[0].1.other_classes = f32::NAN, "at bci 2, the profile"),
        (|it| it.objects.get_mut(&TEXT).unwrap().array_length = Some(1), "object 7 has an impossible length"),
        (|it| _ = it.answers.value_at.insert((TEXT, 12, Kind::Int), Constant::Null), "another kind"),
    ];
    for (change, expected) in cases {
        let mut recording = world();
        change(&mut recording);
        let message = damage(&recording);
        assert!(message.contains(expected) && message.ends_with("record it again"), "{message}");
    }
}

#[test]
fn size_and_nesting_have_limits() {
    let mut tall = world();
    let below = |id| class("Deep", Some(if id == 100 { OBJECT } else { ClassId(id - 1) }));
    tall.classes.extend((100..=1100).map(|id| (ClassId(id), below(id))));
    assert!(damage(&tall).contains("the supertypes of class Deep are over 1000 deep"));

    let file = |payload: &[u8]| {
        let bytes =
            [&world().to_bytes()[..12], &miniz_oxide::deflate::compress_to_vec_zlib(payload, 1)].concat();
        Recording::from_bytes(&bytes).unwrap_err()
    };
    assert_eq!(file(&vec![0; (64 << 20) + 1]), RecordingError::TooLarge);
    let padded = [world().to_bytes(), vec![0; 64 << 20]].concat();
    assert_eq!(Recording::from_bytes(&padded), Err(RecordingError::TooLarge));
    // A map whose one unknown field holds arrays within arrays.
    let nested = file(&[&b"\x81\xa1x"[..], &[0x91; 100_000]].concat()).to_string();
    assert!(nested.contains("of its unpacked content, depth limit exceeded"), "{nested}");
}

#[test]
fn only_a_regular_file_is_read() {
    assert_eq!(Recording::read("/dev/zero".as_ref()), Err(RecordingError::NotARecording));
}

#[test]
fn fields_from_a_later_release_are_skipped() {
    #[derive(Serialize)]
    struct Later {
        #[serde(flatten)]
        recording: Recording,
        novelty: Vec<(ClassId, String)>,
    }
    let bytes = file::pack(&Later { recording: world(), novelty: vec![(ClassId(99), "new".into())] });
    assert_eq!(Recording::from_bytes(&bytes), Ok(world()));
}
