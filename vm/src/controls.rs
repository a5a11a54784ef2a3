//! What a VM's flags, compile commands and directives ask of one compilation.
//!
//! This module serves Seaway's own crates. Recordings hold it, so their rules apply.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Controls {
    /// The names of optional passes to leave out.
    pub disabled_passes: Vec<String>,
    /// `None` leaves sizes to the compiler's own judgement.
    pub inline_sizes: Option<InlineSizes>,
    /// How many inlined calls may nest, not counting the methods that ask to be inlined.
    pub inline_depth: Option<u32>,
    /// These three ask for the parts of a [`Commentary`](crate::commentary::Commentary), and change no code.
    pub wants_positions: bool,
    pub wants_decisions: bool,
    pub wants_instructions: bool,
}

pub static NONE: Controls = Controls {
    disabled_passes: Vec::new(),
    inline_sizes: None,
    inline_depth: None,
    wants_positions: false,
    wants_decisions: false,
    wants_instructions: false,
};

/// The most bytes of bytecode that are inlined at one call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct InlineSizes {
    pub usual: u32,
    pub hot: u32,
}

/// What the VM says of inlining a method into this compilation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum InlineOrder {
    /// It overrides [`Method::never_inline`](crate::Method::never_inline).
    Always,
    Never,
}
