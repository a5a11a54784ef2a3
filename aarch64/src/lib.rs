//! Seaway's AArch64 back end.

mod regalloc;

use seaway_compiler::ir::Graph;
use seaway_compiler::schedule::Schedule;
use seaway_vm::code::Stub;
use seaway_vm::{Code, Runtime};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// Run the allocation checker.
    pub verify: bool,
    /// Starve the allocator of registers, from this seed.
    pub stress: Option<u64>,
    /// Keep what [`disassemble`] needs to label blocks and bcis.
    pub annotate: bool,
}

/// A compiled method.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Emitted {
    pub code: Code,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The method is beyond a limit of the VM.
    #[error("{0}")]
    TooLarge(&'static str),
    /// A fault in the compiler.
    #[error("register allocation failed: {0}")]
    Allocation(String),
}

pub fn emit(_graph: &Graph, _schedule: &Schedule, _options: &Options) -> Result<Emitted, Error> {
    todo!()
}

pub fn disassemble(_graph: &Graph, _schedule: &Schedule, _emitted: &Emitted) -> String {
    todo!()
}

/// The shared code that compiled methods call, in the order in which it must be installed.
pub fn stubs(_runtime: &Runtime) -> Vec<(Stub, Code)> {
    todo!()
}
