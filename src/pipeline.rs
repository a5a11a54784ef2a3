//! Joins the front end, the entries and the back end into one compilation.

use seaway_compiler::ir::Graph;
use seaway_compiler::schedule::{Placement, Schedule};
pub use seaway_compiler::stats::Stats;
pub use seaway_compiler::{Bailout, Listing, Options};
use seaway_compiler::{Entry, Journal, NormalEntry};
use seaway_osr::OsrEntry;
use seaway_vm::code::Stub;
use seaway_vm::{Code, Request, Runtime, Vm};

/// The result of a compilation.
#[derive(Clone, Debug)]
pub struct Compiled {
    pub code: Code,
    /// One for each stage in [`Options::print`], in the order of the stages.
    pub listings: Vec<Listing>,
    pub stats: Stats,
}

/// Compiles one request. The same answers from the VM always give the same code.
///
/// A large method needs a large stack, and a bug in the compiler may panic: see [`crate::contain`].
pub fn compile(vm: &dyn Vm, request: &Request, options: &Options) -> Result<Compiled, Bailout> {
    compile_with(vm, request, options, &|_| {})
}

/// The same, with a pass of the caller's own on the finished graph.
pub fn compile_with(
    vm: &dyn Vm,
    request: &Request,
    options: &Options,
    last_pass: &dyn Fn(&mut Graph),
) -> Result<Compiled, Bailout> {
    let entry: &dyn Entry = match request.osr_bci {
        Some(bci) => &OsrEntry { bci },
        None => &NormalEntry,
    };
    let mut journal = Journal::default();
    let mut graph = seaway_compiler::build_graph(vm, request, entry, options, &mut journal)?;
    let Journal { mut listings, mut stats } = journal;
    last_pass(&mut graph);

    let placement = options.stress.map_or(Placement::Cheapest, Placement::from_seed);
    let schedule = stats.time("schedule", || Schedule::new(&graph, placement));
    let emit = seaway_aarch64::Options {
        verify: options.verify,
        stress: options.stress,
        annotate: options.prints("asm"),
    };
    let emitted =
        seaway_aarch64::emit(&graph, &schedule, &emit, &mut stats).map_err(|error| match error {
            seaway_aarch64::Error::TooLarge(limit) => Bailout::TooLarge(limit),
            fault => Bailout::Fault { stage: "the back end", problem: fault.to_string() },
        })?;
    options.list("asm", &mut listings, || seaway_aarch64::disassemble(&graph, &schedule, &emitted));
    options.list("stats", &mut listings, || stats.to_string());
    Ok(Compiled { code: emitted.code, listings, stats })
}

/// The shared code that compiled methods call, in the order in which it must be installed.
pub fn stubs(runtime: &Runtime) -> Vec<(Stub, Code)> {
    seaway_aarch64::stubs(runtime)
}
