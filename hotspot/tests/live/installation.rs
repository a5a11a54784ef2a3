//! Code is installed and entered, and its traps come back to the next compilation.

use std::sync::Mutex;

use seaway_hotspot::{Compilation, Finished, Jit, Launch, Outcome, Refusal};
use seaway_vm::code::{
    DebugInfo, Frame, Location, Lock, Mark, Reference, Register, Resume, SiteKind, Stub, Value, ValueKind,
};
use seaway_vm::runtime::Routine;
use seaway_vm::{
    Action, Bci, Code, Constant, Failure, MethodName, Operand, Reason, Request, Runtime, Speculation, Vm,
};

use crate::assembler::{Assembler, SP, THREAD};
use crate::{fixtures, launch, run};

/// Compiles the methods of `Hot.java`, and notes each request's method, recompilations and failures.
#[derive(Default)]
struct ByHand(Mutex<Vec<(String, u32, Vec<Failure>)>>);

impl Jit for ByHand {
    fn accepts(&self, method: MethodName) -> bool {
        method.class == "Hot" && !["main", "<clinit>"].contains(&method.name)
    }

    fn stubs(&self, runtime: &Runtime) -> Vec<(Stub, Code)> {
        [Action::Keep, Action::Recompile]
            .map(|action| (Stub::Trap(action), Assembler::trap_stub(runtime, action)))
            .into()
    }

    fn compile(&self, vm: &dyn Vm, request: &Request) -> Result<Code, Refusal> {
        assert!(vm.runtime().near_stubs);
        let (name, body) = (&vm.method(request.method).name, vm.body(request.method).unwrap());
        self.0.lock().unwrap().push((name.clone(), request.recompilations, body.failures.clone()));
        let mut a = Assembler::method(request);
        match (name.as_str(), request.osr_bci, body.operands.first().map(|operand| &operand.1)) {
            ("twice", ..) => twice(&mut a, request),
            ("twiceLength", _, Some(Operand::Callee(callee))) => {
                twice_length(&mut a, vm, request, callee.method)
            }
            ("name", _, Some(&Operand::Constant(Constant::Object(object)))) => {
                a.site(SiteKind::Object { object, narrow: false });
                a.constant(0, 0);
                a.leave();
            }
            ("spin", Some(_), _) => spin(&mut a, vm, request),
            ("spin", None, _) => return Err(Refusal::Declined("only its loop is assembled".into())),
            _ => panic!("{name} is not assembled"),
        }
        Ok(a.finish())
    }
}

/// One frame whose last `stack` values are its operands, with the references among them mapped.
fn state(request: &Request, bci: Bci, resume: Resume, stack: u16, values: &[Value]) -> DebugInfo {
    let reference = |value: &Value| match *value {
        Value::At(location, ValueKind::Oop) => Some(Reference { location, narrow: false }),
        _ => None,
    };
    let locals = values.len() as u16 - stack;
    DebugInfo {
        frames: vec![Frame { method: request.method, bci, resume, locals, stack, locks: 0 }],
        values: values.to_vec(),
        references: values.iter().filter_map(reference).collect(),
        ..DebugInfo::default()
    }
}

/// Leaves negative numbers to the interpreter, and stays in use.
fn twice(a: &mut Assembler, request: &Request) {
    a.emit(0x37f8_00a1); // tbnz w1, #31, past the return
    a.emit(0x0b01_0020); // add w0, w1, w1
    a.leave();
    let argument = Value::At(Location::Register(Register::General(1)), ValueKind::Int);
    let speculation = Speculation { method: request.method, bci: 0, reason: Reason::Interpret };
    a.trap(speculation, Action::Keep, state(request, 0, Resume::Reexecute, 0, &[argument]));
}

/// An implicit null check and a Java call.
fn twice_length(a: &mut Assembler, vm: &dyn Vm, request: &Request, callee: seaway_vm::MethodId) {
    a.site(SiteKind::NullCheck { resume: a.here() + 20 });
    a.emit(0xb940_0021 | (vm.runtime().objects.array_length / 4) << 10); // ldr w1, [x1, #length]
    let after_call = a.state(state(request, 2, Resume::AfterCall, 0, &[Value::Dead]));
    a.mark(Mark::InvokeStatic);
    a.site(SiteKind::JavaCall { callee, direct: true, state: after_call, handler: None });
    a.emit(0x9400_0000); // bl
    a.leave();
    let speculation = Speculation { method: request.method, bci: 1, reason: Reason::NullCheck };
    let null = Value::Constant(Constant::Null);
    a.trap(speculation, Action::Recompile, state(request, 1, Resume::Reexecute, 1, &[Value::Dead, null]));
}

/// Takes over a held monitor, polls until the flag is set, and leaves the rest to the interpreter.
fn spin(a: &mut Assembler, vm: &dyn Vm, request: &Request) {
    const LOCK_SLOT: u32 = 0;
    const OWNER: u32 = 8;
    let (header, body) = (request.osr_bci.unwrap(), vm.body(request.method).unwrap());
    let Some(Operand::Field(flag)) = body.operand(header) else { panic!("the flag is not resolved") };
    for slot in [LOCK_SLOT, OWNER] {
        a.load(2, 1, 8 * u32::from(body.max_locals) + slot);
        a.store(2, SP, slot);
    }
    a.emit(0xaa01_03e0); // mov x0, x1
    a.far(Routine::OsrMigrationEnd, true);

    let owner = Value::At(Location::Stack(OWNER), ValueKind::Oop);
    let mut locked = state(request, header, Resume::Reexecute, 0, &[Value::Dead, owner, Value::Dead]);
    locked.frames[0].locks = 1;
    locked.locks = vec![Lock { owner, slot: LOCK_SLOT, eliminated: false }];
    let top = a.here();
    a.load(8, THREAD, vm.runtime().thread.polling_page);
    let state = a.state(locked.clone());
    a.mark(Mark::LoopPoll);
    a.site(SiteKind::Poll { state });
    a.emit(0xb940_011f); // ldr wzr, [x8]
    a.site(SiteKind::Object { object: flag.static_base.unwrap(), narrow: false });
    a.constant(2, 0);
    a.emit(0x3940_0042 | flag.offset << 10); // ldrb w2, [x2, #offset]
    a.emit(0x3400_0002 | ((top.wrapping_sub(a.here()) / 4) & 0x7ffff) << 5); // cbz w2, top
    a.trap(
        Speculation { method: request.method, bci: header, reason: Reason::UntakenBranch },
        Action::Keep,
        locked,
    );
}

fn compilations<'a>(finished: &'a Finished, name: &str) -> Vec<&'a Compilation> {
    finished
        .report
        .compilations
        .iter()
        .filter(|it| it.method.class == "Hot" && it.method.name == name)
        .collect()
}

#[test]
fn entries_and_traps_are_counted_and_failures_remembered() {
    let jit = ByHand::default();
    let options = "-Xcomp -XX:-TieredCompilation -XX:CompileCommand=quiet -XX:CompileCommand=compileonly,Hot::* Hot calls";
    let finished = run(&jit, &launch(&[fixtures(&["Hot.java"])], options), "102 seaway");
    assert_eq!(finished.exit_code(), 3);

    let [twice] = compilations(&finished, "twice")[..] else { panic!("{:#?}", finished.report) };
    assert_eq!(
        (twice.entries, twice.traps[0].reason, twice.traps[0].count),
        (Some(20_004), Reason::Interpret, 3)
    );
    let requests = jit.0.into_inner().unwrap();
    let lengths: Vec<_> =
        requests.iter().filter(|it| it.0 == "twiceLength").map(|it| (it.1, &it.2[..])).collect();
    assert_eq!(lengths, [(0, &[][..]), (1, &[Failure { bci: 1, reason: Reason::NullCheck, count: 1 }])]);
    assert_eq!(compilations(&finished, "name")[0].entries, Some(2));
    assert_eq!(compilations(&finished, "main")[0].outcome, Outcome::Filtered);
    let fault = Outcome::Fault("the compiler panicked: broken is not assembled".into());
    assert_eq!(compilations(&finished, "broken")[0].outcome, fault);
    assert_eq!(finished.report.lost_traps, 0);
}

#[test]
fn an_osr_frame_with_a_lock_survives_collections_and_stress() {
    let jit = ByHand::default();
    let launch =
        Launch { stress: Some(1), ..launch(&[fixtures(&["Hot.java"])], "-Xbatch -XX:+UseSerialGC Hot spin") };
    let finished = run(&jit, &launch, "1 false");
    let spins = compilations(&finished, "spin");
    let was_left_early = |it: &&Compilation| it.osr_bci == Some(4) && it.stressed && it.entries == Some(1);
    assert!(spins.iter().any(was_left_early), "{spins:#?}");
    assert!(jit.0.into_inner().unwrap().iter().all(|request| request.1 == 0));
}
