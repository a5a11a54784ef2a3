//! What a compilation gives.

use seaway_compiler::Listing;
use seaway_compiler::report::Report;
use seaway_compiler::stats::Stats;
use seaway_vm::Code;

/// The result of a compilation.
#[derive(Clone, Debug)]
pub struct Compiled {
    pub code: Code,
    /// One for each stage in [`crate::Options::print`], in the order of the stages.
    pub listings: Vec<Listing>,
    pub stats: Stats,
    /// The graphs, assembly, remarks and counts as data. It is empty unless a stage was printed.
    pub report: Report,
}

impl Compiled {
    /// The text of a stage, if it was printed.
    pub fn listing(&self, stage: &str) -> Option<&str> {
        self.listings.iter().find(|listing| listing.stage == stage).map(|listing| listing.text.as_str())
    }
}
