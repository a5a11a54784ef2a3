//! Seaway's AArch64 back end.
//!
//! [`emit`] takes a scheduled graph through five steps: `select` chooses instructions over virtual registers, `latency`
//! orders those of hot loops, `regalloc` gives them real registers or stack slots, `layout` orders the blocks, and `emit`
//! assembles them. With the verifiers on, `ordering` checks the first two steps and the allocator's own checker the third.

#[macro_use]
mod asm;

mod abi;
mod commentary;
mod deferred;
mod emit;
mod frame;
mod latency;
mod layout;
mod listing;
mod machine;
mod operands;
mod ordering;
mod regalloc;
mod select;
mod states;
mod stubs;

use seaway_compiler::ir::Graph;
use seaway_compiler::schedule::Schedule;
use seaway_compiler::stats::Stats;
use seaway_vm::linkage::Linkable;

pub use listing::{disassemble, listing};
pub use stubs::stubs;

/// `JVMCINMethodSizeLimit`.
const MAX_CODE_BYTES: usize = 655_360;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// Check the order of memory accesses after selection, and the register allocation.
    pub verify: bool,
    /// Starve the allocator of registers, from this seed.
    pub stress: Option<u64>,
    /// Keep what [`disassemble`] needs to label blocks and bcis.
    pub annotate: bool,
}

/// A compiled method.
#[derive(Clone, Debug)]
pub struct Emitted {
    pub linkable: Linkable,
    /// Constants follow them.
    instruction_bytes: usize,
    notes: Vec<(u32, listing::Note)>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The method is beyond a limit of the VM.
    #[error("{0}")]
    TooLarge(&'static str),
    /// A fault in the compiler.
    #[error("register allocation failed: {0}")]
    Allocation(String),
    /// A fault in the compiler.
    #[error("instruction selection broke the order of memory accesses: {0}")]
    Ordering(String),
}

/// If the graph has a deadline, this must run under [`seaway_compiler::within_budget`].
pub fn emit(
    graph: &Graph,
    schedule: &Schedule,
    options: &Options,
    stats: &mut Stats,
) -> Result<Emitted, Error> {
    let mut program = stats.time("select", || select::select(graph, schedule));
    let mut registers = abi::allocatable(graph.vm.runtime(), program.needs.has_wide_vectors());
    if graph.vm.protocols().links_frames {
        registers.retain(|&reg| reg != abi::FRAME_POINTER);
    }
    if program.calls_native_code() {
        abi::put_arguments_last(&mut registers);
    }
    if let Some(seed) = options.stress {
        registers = abi::starved(registers, seed);
    }
    stats.time("latency", || latency::schedule(graph, &schedule.cfg, &mut program, &registers));
    if options.verify {
        stats.time_check(|| ordering::check(graph, schedule, &program)).map_err(Error::Ordering)?;
    }
    let allocation = stats
        .time("allocate", || regalloc::allocate(&program.function, &registers, graph.deadline()))
        .map_err(|error| Error::Allocation(error.to_string()))?;
    if options.verify {
        stats
            .time_check(|| regalloc::check(&program.function, &registers, &allocation, graph.deadline()))
            .map_err(|error| Error::Allocation(error.to_string()))?;
    }
    let frame = frame::StackFrame::new(program.needs, allocation.slot_count());
    if !frame.can_be_mapped() {
        return Err(Error::TooLarge("its frame is beyond the reach of the VM's reference maps"));
    }
    let emitted = stats.time("emit", || {
        let layout = layout::Layout::new(&schedule.cfg, &program, &allocation);
        let method = emit::AllocatedMethod {
            graph,
            program: &program,
            allocation: &allocation,
            layout: &layout,
            frame,
        };
        method.assemble(options.annotate || commentary::needs_notes(graph.vm.controls()))
    });
    let emitted = emitted.filter(|it| it.linkable.code.bytes.len() <= MAX_CODE_BYTES);
    let mut emitted = emitted.ok_or(Error::TooLarge("its code exceeds the 640 KB that the VM installs"))?;
    emitted.linkable.commentary = commentary::describe(graph, schedule, &emitted);
    Ok(emitted)
}
