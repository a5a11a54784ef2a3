//! The cases of `Moving` are worth something only if they notice a barrier that is missing. Here each is taken out.
//!
//! The test of the stack watermark cannot be missed in this way: the VM scans a run of JVMCI's frames all at once.

use std::time::Duration;

use seaway::hotspot::{AnyReleaseJit, Compiler, Jit, Launch, Platform, Refusal};
use seaway::vm::code::Stub;
use seaway::vm::linkage::{ExtraRoutine, ExtraSiteKind, ExtraStub, Linkable, ReferenceLoad, Symbol};
use seaway::vm::protocols::Barriers;
use seaway::vm::{Code, MethodName, Protocols, Request, Runtime, Vm};
use seaway::{Options, pipeline};

use crate::releases::{GENERATIONAL_SHENANDOAH, SHENANDOAH, ZGC};
use crate::suites::{Suites, text};

const NOP: u32 = 0xd503_201f;
const RET: u32 = 0xd65f_03c0;
/// `lsr x8, x8, 16`
const STRIP_COLOUR: u32 = 0xd350_fd08;
/// `strb wzr, [x30, x8]`
const DIRTY_CARD: u32 = 0x3828_6bdf;
/// A race decides whether a missing barrier shows in one launch.
const MOST_LAUNCHES: usize = 4;

#[derive(Clone, Copy, Debug)]
enum Without {
    Nothing,
    /// The stub returns at once.
    SlowPath(Symbol),
    EntryBarrier,
    CardMark,
}

fn write(code: &mut Code, offset: u32, words: &[u32]) {
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    code.bytes[offset as usize..][..bytes.len()].copy_from_slice(&bytes);
}

impl Jit for Without {
    fn accepts(&self, method: MethodName) -> bool {
        method.class.starts_with("live.Moving")
    }

    fn stubs(&self, _: &Runtime) -> Vec<(Stub, Code)> {
        unreachable!("it serves any release")
    }

    fn compile(&self, _: &dyn Vm, _: &Request) -> Result<Code, Refusal> {
        unreachable!("it serves any release")
    }

    fn for_any_release(&self) -> Option<&dyn AnyReleaseJit> {
        Some(self)
    }
}

impl AnyReleaseJit for Without {
    fn linkable_stubs(&self, runtime: &Runtime, protocols: &Protocols) -> Vec<(Symbol, Linkable)> {
        let mut stubs = pipeline::linkable_stubs(runtime, protocols);
        if let Without::SlowPath(removed) = *self {
            let (_, stub) = stubs.iter_mut().find(|stub| stub.0 == removed).unwrap();
            let has_colour = matches!(protocols.barriers, Barriers::GenerationalZgc(_));
            write(&mut stub.code, 0, &[if has_colour { STRIP_COLOUR } else { NOP }, RET]);
        }
        stubs
    }

    fn compile_linkable(&self, vm: &dyn Vm, request: &Request) -> Result<Linkable, Refusal> {
        let (compiled, mut extras) = pipeline::compile_linkable(vm, request, &Options::default(), &|_| {})
            .map_err(|bailout| Refusal::Bailout(bailout.to_string()))?;
        let mut code = compiled.code;
        match self {
            Without::Nothing | Without::SlowPath(_) => {}
            Without::EntryBarrier => {
                let call = ExtraSiteKind::Call { target: ExtraRoutine::EntryBarrier.into(), far: false };
                for site in extras.sites.extract_if(.., |site| site.kind == call) {
                    write(&mut code, site.offset, &[NOP]);
                }
            }
            Without::CardMark => {
                let marks =
                    code.bytes.as_chunks_mut().0.iter_mut().filter(|word| **word == DIRTY_CARD.to_le_bytes());
                marks.for_each(|word| *word = NOP.to_le_bytes());
            }
        }
        Ok(Linkable::join(code, extras))
    }
}

fn passes(release: u32, collector: &[&str], without: Without) -> bool {
    let java =
        Suites::new(&["Moving"]).on(release).java(&[collector, &["-XX:-CreateCoredumpOnCrash"]].concat());
    let launch = Launch { time_limit: Some(Duration::from_secs(90)), ..java.launch };
    let finished = Platform::locate(java.jdk.as_deref()).unwrap().run(Compiler::Seaway(&without), &launch);
    finished.is_ok_and(|finished| {
        let has = |line| text(&finished.stdout).lines().any(|it| it == line);
        finished.status.success()
            && has("live.Moving$Accesses [[0, 2248500]]")
            && has("live.Moving$DeepFrames [0]")
    })
}

fn check(release: u32, collector: &[&str], barriers: &[Without]) {
    assert!(passes(release, collector, Without::Nothing));
    let is_unnoticed = |&&without: &&Without| (0..MOST_LAUNCHES).all(|_| passes(release, collector, without));
    let unnoticed: Vec<&Without> = barriers.iter().filter(is_unnoticed).collect();
    assert!(unnoticed.is_empty(), "the cases passed without {unnoticed:?}");
}

/// Those that every concurrent collector has.
fn common() -> Vec<Without> {
    let loads = ReferenceLoad::ALL.map(|load| Without::SlowPath(ExtraStub::LoadBarrier(load).into()));
    [&loads[..], &[Without::EntryBarrier]].concat()
}

#[test]
#[ignore = "a part of tests/campaign"]
fn each_barrier_of_zgc_is_needed() {
    check(21, ZGC, &common());
}

#[test]
#[ignore = "a part of tests/campaign"]
fn each_barrier_of_generational_zgc_is_needed() {
    let stores =
        [ExtraStub::StoreBarrier, ExtraStub::AtomicStoreBarrier].map(|stub| Without::SlowPath(stub.into()));
    check(25, ZGC, &[&common()[..], &stores].concat());
}

#[test]
#[ignore = "a part of tests/campaign"]
fn each_barrier_of_shenandoah_is_needed() {
    // A load needs its barrier only for a moment of each cycle, so these want many quick ones.
    check(25, &[SHENANDOAH, &["-XX:-ShenandoahVerify", "-Dcycles=60"]].concat(), &common());
    check(25, SHENANDOAH, &[Without::SlowPath(Stub::PreBarrier.into())]);
    check(25, GENERATIONAL_SHENANDOAH, &[Without::CardMark]);
}
