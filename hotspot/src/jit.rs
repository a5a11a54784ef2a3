//! The compiler, as the launcher sees it.

use seaway_vm::code::Stub;
use seaway_vm::linkage::{Linkable, Symbol};
use seaway_vm::{Code, MethodName, Protocols, Request, Runtime, Vm};

/// A top-tier compiler. It is called on several threads at once, and a panic costs only the method at hand.
pub trait Jit: Sync {
    /// Whether to compile a method at all. It is asked before anything else is fetched from the VM.
    fn accepts(&self, _method: MethodName) -> bool {
        true
    }

    /// The stubs, which are installed once and in this order, so that a later one may call an earlier.
    /// [`Runtime::near_stubs`] is still false here, since it depends on where they land.
    fn stubs(&self, runtime: &Runtime) -> Vec<(Stub, Code)>;

    fn compile(&self, vm: &dyn Vm, request: &Request) -> Result<Code, Refusal>;

    /// The same compiler, if it can serve VMs after HotSpot 17. Otherwise those are refused.
    #[doc(hidden)]
    fn for_any_release(&self) -> Option<&dyn AnyReleaseJit> {
        None
    }
}

/// A compiler that follows the [`Protocols`] of its VM. It serves Seaway's own crates, and changes with each JDK.
#[doc(hidden)]
pub trait AnyReleaseJit: Sync {
    fn linkable_stubs(&self, runtime: &Runtime, protocols: &Protocols) -> Vec<(Symbol, Linkable)>;

    fn compile_linkable(&self, vm: &dyn Vm, request: &Request) -> Result<Linkable, Refusal>;
}

/// Any compiler does for a VM whose protocols are classic.
pub(crate) struct Classic<'a>(pub(crate) &'a dyn Jit);

impl AnyReleaseJit for Classic<'_> {
    fn linkable_stubs(&self, runtime: &Runtime, _: &Protocols) -> Vec<(Symbol, Linkable)> {
        self.0.stubs(runtime).into_iter().map(|(stub, code)| (stub.into(), code.into())).collect()
    }

    fn compile_linkable(&self, vm: &dyn Vm, request: &Request) -> Result<Linkable, Refusal> {
        self.0.compile(vm, request).map(Linkable::from)
    }
}

/// Why there is no code. The VM does not ask for that entry again, and leaves it to C1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// No compiler is expected to take it, as with unbalanced monitors or a linkage error that keeps recurring.
    Declined(String),
    /// The compiler cannot handle it.
    Bailout(String),
    /// The compiler went wrong.
    Fault(String),
}
