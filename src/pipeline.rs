//! Joins the front end, the entries and the back end into one compilation.

#[doc(hidden)]
pub use seaway_aarch64::stubs as linkable_stubs;
use seaway_compiler::ir::Graph;
use seaway_compiler::report::Counts;
use seaway_compiler::schedule::{Placement, Schedule};
pub use seaway_compiler::stats::Stats;
use seaway_compiler::{Arenas, Entry, Journal, NormalEntry};
pub use seaway_compiler::{Bailout, Listing, Options};
use seaway_osr::OsrEntry;
use seaway_vm::code::Stub;
use seaway_vm::linkage::{Extras, Linkable, Symbol};
use seaway_vm::protocols::HOTSPOT_17;
use seaway_vm::{Code, Request, Runtime, Vm};

pub use crate::compiled::Compiled;
use crate::{Sources, export};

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
    compile_linkable(vm, request, options, last_pass).map(|(compiled, _)| compiled)
}

/// The same, with the sites that a VM after HotSpot 17 needs besides the code's own, and any commentary.
#[doc(hidden)]
pub fn compile_linkable(
    vm: &dyn Vm,
    request: &Request,
    options: &Options,
    last_pass: &dyn Fn(&mut Graph),
) -> Result<(Compiled, Extras), Bailout> {
    compile_into(vm, request, options, last_pass, &mut Journal::default())
}

/// After a failure the journal has the stages up to it.
pub(crate) fn compile_into(
    vm: &dyn Vm,
    request: &Request,
    options: &Options,
    last_pass: &dyn Fn(&mut Graph),
    journal: &mut Journal,
) -> Result<(Compiled, Extras), Bailout> {
    let arenas = Arenas::new(vm);
    let mut graph = build_graph(&arenas, request, options, journal)?;
    let stats = &mut journal.stats;
    last_pass(&mut graph);

    let placement = options.stress.map_or(Placement::Cheapest, Placement::from_seed);
    let emit = seaway_aarch64::Options {
        verify: options.verify,
        stress: options.stress,
        annotate: options.reports(),
    };
    let (schedule, emitted) = seaway_compiler::within_budget(|| {
        let schedule = stats.time("schedule", || Schedule::new(&graph, placement));
        let emitted = seaway_aarch64::emit(&graph, &schedule, &emit, stats).map_err(|error| match error {
            seaway_aarch64::Error::TooLarge(limit) => Bailout::TooLarge(limit),
            fault => Bailout::Fault { stage: "the back end", problem: fault.to_string() },
        })?;
        Ok((schedule, emitted))
    })?;
    let Journal { mut listings, stats, mut report, .. } = std::mem::take(journal);
    if options.reports() {
        report.assembly = seaway_aarch64::disassemble(&graph, &schedule, &emitted);
        report.counts = Counts::new(&graph, &schedule, &report.assembly);
    }
    options.list("asm", &mut listings, || seaway_aarch64::listing(&report.assembly));
    options.list("remarks", &mut listings, || export::remarks(&report, &Sources::default()));
    options.list("stats", &mut listings, || stats.to_string());
    let (code, extras) = emitted.linkable.split();
    Ok((Compiled { code, listings, stats, report }, extras))
}

/// The part of a compilation that comes before scheduling.
pub(crate) fn build_graph<'vm>(
    arenas: &'vm Arenas<'_>,
    request: &Request,
    options: &Options,
    journal: &mut Journal,
) -> Result<Graph<'vm>, Bailout> {
    let entry: &dyn Entry = match request.osr_bci {
        Some(bci) => &OsrEntry { bci },
        None => &NormalEntry,
    };
    seaway_compiler::build_graph(arenas, request, entry, options, journal)
}

/// The shared code that compiled methods call in HotSpot 17, in the order in which it must be installed.
pub fn stubs(runtime: &Runtime) -> Vec<(Stub, Code)> {
    let classic = |(stub, linkable): (Symbol, Linkable)| match stub {
        Symbol::Stub(stub) => (stub, linkable.code),
        other => unreachable!("HotSpot 17 has no use for {other:?}"),
    };
    linkable_stubs(runtime, &HOTSPOT_17).into_iter().map(classic).collect()
}
