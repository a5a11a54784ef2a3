//! Seaway's typeflow, sea-of-nodes graph, parser, optimiser and scheduler.
//!
//! [`build_graph`] takes a method from bytecode to an optimised graph, and [`schedule::Schedule`] orders that for a
//! back end. Nothing here knows the target machine.

#[macro_use]
pub mod id;
pub mod flow;
pub mod ir;
pub mod print;
pub mod report;
pub mod schedule;
pub mod stats;
pub mod text;
pub mod typeflow;

mod arenas;
mod assertions;
mod bailout;
mod budget;
mod driver;
mod entry;
mod fold;
mod inlining;
mod optimize;
mod options;
mod parse;
mod pieces;
mod speculation;
mod types;
mod vectors;
mod verify;

pub use arenas::Arenas;
pub use bailout::{Bailout, EntryProblem};
pub use budget::{Budget, Deadline, within_budget};
pub use driver::{Journal, build_graph};
pub use entry::NormalEntry;
pub use optimize::{PASSES, Pass};
pub use options::{Listing, Options};
pub use parse::{Entry, Prologue};

#[cfg(test)]
mod properties;
