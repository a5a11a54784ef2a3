//! What the VM has found out about the processor, where that changes which instructions are right.

use std::fmt;
use std::str::FromStr;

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
    /// The length of the Scalable Vector Extension's registers, if the VM uses it: 16, 32 or 64.
    pub sve_bytes: Option<u8>,
}

impl Processor {
    /// As HotSpot 17 treats a Neoverse N1, for compiling offline.
    pub const NEOVERSE_N1: Processor =
        Processor { has_multiply_add_erratum: false, spin_wait: Some((SpinHint::Isb, 1)), sve_bytes: None };

    /// The length of its longest vectors.
    pub fn vector_bytes(self) -> u8 {
        self.sve_bytes.unwrap_or(16)
    }
}

/// A processor that can be emulated, or compiled for offline.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cpu {
    /// LSE atomics and no SVE, like most AArch64 servers.
    #[default]
    NeoverseN1,
    /// SVE at 256 bits.
    NeoverseV1,
    /// SVE at 128 bits.
    NeoverseN2,
    /// SVE at 512 bits.
    A64fx,
}

impl Cpu {
    pub const ALL: &[Cpu] = &[Cpu::NeoverseN1, Cpu::NeoverseV1, Cpu::NeoverseN2, Cpu::A64fx];

    /// As qemu and LLVM spell it.
    pub fn name(self) -> &'static str {
        match self {
            Cpu::NeoverseN1 => "neoverse-n1",
            Cpu::NeoverseV1 => "neoverse-v1",
            Cpu::NeoverseN2 => "neoverse-n2",
            Cpu::A64fx => "a64fx",
        }
    }

    /// What a VM would find out about it.
    pub fn processor(self) -> Processor {
        match self {
            Cpu::NeoverseN1 => Processor::NEOVERSE_N1,
            Cpu::NeoverseV1 => Processor { sve_bytes: Some(32), ..Processor::NEOVERSE_N1 },
            Cpu::NeoverseN2 => Processor { sve_bytes: Some(16), ..Processor::NEOVERSE_N1 },
            Cpu::A64fx => Processor { sve_bytes: Some(64), ..Processor::default() },
        }
    }
}

impl fmt::Display for Cpu {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Cpu {
    type Err = String;

    fn from_str(name: &str) -> Result<Cpu, String> {
        Cpu::ALL.iter().copied().find(|cpu| cpu.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
            let names: Vec<&str> = Cpu::ALL.iter().map(|cpu| cpu.name()).collect();
            format!("`{name}` is no processor that Seaway knows; choose one of {}", names.join(", "))
        })
    }
}

/// An instruction that delays a thread which is waiting for another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum SpinHint {
    Nop,
    Yield,
    Isb,
}
