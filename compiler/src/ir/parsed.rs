//! What the graph keeps of its bytecode, so that a pass can have more of it parsed.

use rustc_hash::FxHashMap;
use seaway_vm::MethodId;

use super::ScopeId;
use crate::id::Table;
use crate::typeflow::Typeflow;

/// What has been parsed so far in one compilation.
#[derive(Default)]
pub(crate) struct Parsed<'vm> {
    pub scopes: Table<ScopeId, &'vm Typeflow<'vm>>,
    /// For each method that has been considered, its typeflow or why it cannot be inlined.
    pub flows: FxHashMap<MethodId, Result<&'vm Typeflow<'vm>, super::Cause>>,
    /// What each method that has been measured counts for when it is inlined.
    pub sizes: FxHashMap<MethodId, u32>,
    /// The nodes that were live when they were last counted, and the graph's capacity then.
    pub census: (usize, usize),
    /// Makes choices at random, where any is right.
    pub stress: Option<fastrand::Rng>,
}
