//! What the compiler did during one run of a JVM.

use std::fmt;

use seaway_vm::{Bci, MethodName, Reason};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    /// In the order in which the VM asked for them.
    pub compilations: Vec<Compilation>,
    /// Traps that could not be traced to a site, because the log overflowed.
    pub lost_traps: u64,
}

/// A [`Report`] that ties each compilation to what the VM's own logs and profiles say. It is the JSON of `--report`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DetailedReport {
    pub compilations: Vec<DetailedCompilation>,
    pub lost_traps: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DetailedCompilation {
    #[serde(flatten)]
    pub compilation: Compilation,
    /// As in `-XX:+PrintCompilation` and a flight recording.
    pub compile_id: u32,
    /// Where the first instruction was installed, in hexadecimal. Later code may have taken its place.
    pub address: Option<String>,
}

impl DetailedReport {
    pub fn plain(&self) -> Report {
        let compilations = self.compilations.iter().map(|it| it.compilation.clone()).collect();
        Report { compilations, lost_traps: self.lost_traps }
    }
}

/// One request of the VM.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Compilation {
    pub method: QualifiedName,
    pub osr_bci: Option<Bci>,
    pub outcome: Outcome,
    pub code_size: u32,
    /// The bytes of bytecode compiled, inlined ones included.
    pub bytecodes: u32,
    /// From the request to the installation.
    pub seconds: f64,
    /// The part of `seconds` that was spent waiting for the VM.
    pub vm_seconds: f64,
    /// How often the code was entered, if the launch asked for counters.
    pub entries: Option<u64>,
    /// The sites at which the code trapped, in the order of their first traps.
    pub traps: Vec<TrapCount>,
    /// Whether the stress thread invalidated the code, as far as the VM's last request told.
    pub stressed: bool,
}

impl Compilation {
    /// The reason of a bailout or a fault.
    pub fn failure(&self) -> Option<&str> {
        match &self.outcome {
            Outcome::Bailout(why) | Outcome::Fault(why) => Some(why),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    Installed,
    /// [`crate::Jit::accepts`] said no.
    Filtered,
    /// [`crate::Refusal::Declined`].
    Declined(String),
    Bailout(String),
    /// The compiler panicked, reported a fault, or made code that breaks the VM's rules.
    Fault(String),
    /// The VM changed meanwhile or had no room, and may ask again.
    Retry(String),
    /// The JVM exited first.
    Abandoned,
}

/// How often one compilation lost one speculation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TrapCount {
    /// The method that holds the bytecode, which may have been inlined.
    pub method: QualifiedName,
    pub bci: Bci,
    pub reason: Reason,
    pub count: u64,
}

/// Displays as `java.util.Arrays::hashCode([I)I`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct QualifiedName {
    pub class: String,
    pub name: String,
    pub descriptor: String,
}

impl QualifiedName {
    fn borrowed(&self) -> MethodName<'_> {
        MethodName { class: &self.class, name: &self.name, descriptor: &self.descriptor }
    }
}

impl fmt::Display for QualifiedName {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.borrowed().fmt(out)
    }
}
