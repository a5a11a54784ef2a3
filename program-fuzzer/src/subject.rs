//! The compiler under test, and how it treats each program.
//!
//! A compilation costs far more than a call, so the fuzzer gets the most out of each. Code usually survives its
//! traps, so that one compilation is left through many of them. And some compilations speculate on nothing from
//! the start, which gives the slow paths that real code gets only after it has trapped.

use std::fmt::Write;
use std::path::PathBuf;
use std::sync::Mutex;

use seaway::{Options, pipeline};
use seaway_compiler::ir::Graph;
use seaway_hotspot::{AnyReleaseJit, Jit, Refusal};
use seaway_vm::code::Stub;
use seaway_vm::linkage::{Linkable, Symbol};
use seaway_vm::{Action, Code, MethodName, Protocols, Request, Runtime, Vm};

/// More than the compiler allows an entry before it gives up speculating.
const MANY_RECOMPILATIONS: u32 = 1000;

#[derive(Clone, Debug)]
pub enum Subject {
    Seaway(Seaway),
    /// C2 in the host's JDK, which tests the fuzzer itself.
    HostC2,
}

#[derive(Clone, Debug)]
pub struct Seaway {
    /// The JDK that it runs in: a release or a home. The default is 17.
    pub jdk: Option<PathBuf>,
    /// The emulated processor, if not the usual one.
    pub cpu: Option<seaway::vm::Cpu>,
    /// The names of passes to leave out.
    pub disabled: Vec<String>,
    /// Stresses every compilation, and has installed code invalidated at random, as `seaway java --stress` does.
    pub is_stressed: bool,
    /// Has the code test what the compiler believed, as `seaway java --assert` does.
    pub asserts: bool,
    /// With these two, a test breaks the compiler on purpose.
    pub alter_graph: fn(&mut Graph),
    pub alter_code: fn(&mut Code),
}

impl Default for Seaway {
    fn default() -> Seaway {
        Seaway {
            jdk: None,
            cpu: None,
            disabled: Vec::new(),
            is_stressed: false,
            asserts: false,
            alter_graph: |_| {},
            alter_code: |_| {},
        }
    }
}

/// The compiler of one launch.
pub(crate) struct Compiler<'a> {
    pub seaway: &'a Seaway,
    /// Gathers every stage of every compilation.
    pub listings: Option<&'a Mutex<String>>,
}

/// How to compile one entry.
#[derive(Clone, Copy, Debug)]
struct Temper {
    speculates: bool,
    survives_traps: bool,
    stress: Option<u64>,
}

impl Temper {
    /// It depends only on the program's index, which the reducer keeps in the names of its candidates.
    fn of(class: &str, is_osr: bool, is_stressed: bool) -> Temper {
        let index = class.strip_prefix("fuzz.P").and_then(|rest| rest.split('_').next()?.parse::<u64>().ok());
        let Some(index) = index else {
            return Temper {
                speculates: true,
                survives_traps: false,
                stress: is_stressed.then_some(is_osr.into()),
            };
        };
        let mut rng = fastrand::Rng::with_seed(2 * index + u64::from(is_osr));
        Temper {
            speculates: rng.u8(..3) != 0,
            survives_traps: rng.u8(..8) != 0,
            stress: (rng.u8(..4) == 0 || is_stressed).then(|| rng.u32(..).into()),
        }
    }
}

impl Jit for Compiler<'_> {
    fn accepts(&self, method: MethodName) -> bool {
        method.class.starts_with("fuzz.")
    }

    fn stubs(&self, runtime: &Runtime) -> Vec<(Stub, Code)> {
        pipeline::stubs(runtime)
    }

    fn compile(&self, vm: &dyn Vm, request: &Request) -> Result<Code, Refusal> {
        self.compile_linkable(vm, request).map(|linkable| linkable.code)
    }

    fn for_any_release(&self) -> Option<&dyn AnyReleaseJit> {
        Some(self)
    }
}

impl AnyReleaseJit for Compiler<'_> {
    fn linkable_stubs(&self, runtime: &Runtime, protocols: &Protocols) -> Vec<(Symbol, Linkable)> {
        pipeline::linkable_stubs(runtime, protocols)
    }

    fn compile_linkable(&self, vm: &dyn Vm, request: &Request) -> Result<Linkable, Refusal> {
        let class = &vm.class(vm.method(request.method).holder).name;
        let temper = Temper::of(class, request.osr_bci.is_some(), self.seaway.is_stressed);
        let recompilations = if temper.speculates { request.recompilations } else { MANY_RECOMPILATIONS };
        let mut options = Options {
            disabled: self.seaway.disabled.clone(),
            verify: true,
            stress: temper.stress,
            print: self.listings.iter().map(|_| "all".to_owned()).collect(),
            ..Options::default()
        };
        options.set_asserts(self.seaway.asserts);
        let last_pass = |graph: &mut Graph| {
            if temper.survives_traps {
                graph.traps.ids().for_each(|trap| graph.traps[trap].action = Action::Keep);
            }
            (self.seaway.alter_graph)(graph);
        };
        let compile =
            || pipeline::compile_linkable(vm, &Request { recompilations, ..*request }, &options, &last_pass);
        let (mut compiled, extras) =
            seaway::contain(compile).map_err(Refusal::Fault)?.map_err(|bailout| {
                // The fuzzer picks a loop header blindly, and it may be in dead code.
                let refusal = if bailout.is_refusal() || bailout.is_bad_bci() {
                    Refusal::Declined
                } else {
                    Refusal::Bailout
                };
                refusal(bailout.to_string())
            })?;
        if let Some(mut text) = self.listings.and_then(|listings| listings.lock().ok()) {
            let entry = request.osr_bci.map(|bci| format!(" at bci {bci}")).unwrap_or_default();
            let method = vm.method_name(request.method);
            for listing in &compiled.listings {
                let _ =
                    writeln!(text, "==== {} of {method}{entry}, {temper:?}\n{}", listing.stage, listing.text);
            }
        }
        (self.seaway.alter_code)(&mut compiled.code);
        Ok(Linkable::join(compiled.code, extras))
    }
}
