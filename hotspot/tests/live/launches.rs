//! Launches that must not go ahead, or must not go on.

use std::time::Duration;

use seaway_hotspot::{Compiler, Error, Jit, Launch, Platform, Refusal};
use seaway_vm::code::Stub;
use seaway_vm::{Code, Request, Runtime, Vm};

use crate::{fixtures, launch, platform};

struct EmptyStub;

impl Jit for EmptyStub {
    fn stubs(&self, _: &Runtime) -> Vec<(Stub, Code)> {
        vec![(Stub::Unwind, Code::default())]
    }

    fn compile(&self, _: &dyn Vm, _: &Request) -> Result<Code, Refusal> {
        unreachable!("there are no stubs")
    }
}

#[test]
fn an_unservable_vm_is_refused_with_the_reason() {
    let environment = vec![("JAVA_TOOL_OPTIONS".into(), "-XX:+UseZGC".into())];
    let error =
        platform().run(Compiler::Seaway(&EmptyStub), &Launch { environment, ..Launch::new(["-version"]) });
    assert!(error.unwrap_err().to_string().contains("-XX:+UseZGC is set"));
    assert!(matches!(Platform::locate(Some(&std::env::temp_dir())), Err(Error::UnusableJdk { .. })));
}

#[test]
fn a_jvm_runs_on_without_stubs_and_the_report_says_why() {
    let launch = launch(&[fixtures(&["Hot.java"])], "-Xbatch Hot spin");
    let finished = platform().run(Compiler::Seaway(&EmptyStub), &launch).unwrap();
    assert!(finished.status.success());
    let failures: Vec<_> = finished.report.compilations.iter().filter_map(|it| it.failure()).collect();
    assert!((1..=2).contains(&failures.len()), "{failures:?}");
    assert!(failures[0].contains("the stub Unwind was not installed"), "{failures:?}");
}

#[test]
fn a_time_limit_ends_the_jvm() {
    let time_limit = Some(Duration::from_millis(100));
    let launch = Launch { time_limit, ..launch(&[fixtures(&["Hot.java"])], "Hot spin") };
    assert!(matches!(platform().run(Compiler::None, &launch), Err(Error::TimedOut(_))));
}
