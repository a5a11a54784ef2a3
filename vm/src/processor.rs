//! What the VM has found out about the processor, where that changes which instructions are right.

use serde::{Deserialize, Serialize};

/// The default is a processor that needs nothing special.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Processor {
    /// A multiply-add straight after a memory access may give a wrong result: erratum 835769 of the Cortex-A53.
    pub has_multiply_add_erratum: bool,
    /// What `Thread.onSpinWait` executes, and how many times. These are the VM's flags `OnSpinWaitInst` and
    /// `OnSpinWaitInstCount`.
    pub spin_wait: Option<(SpinHint, u8)>,
}

impl Processor {
    /// As HotSpot 17 treats a Neoverse N1, for compiling offline.
    pub const NEOVERSE_N1: Processor =
        Processor { has_multiply_add_erratum: false, spin_wait: Some((SpinHint::Isb, 1)) };
}

/// An instruction that delays a thread which is waiting for another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum SpinHint {
    Nop,
    Yield,
    Isb,
}
