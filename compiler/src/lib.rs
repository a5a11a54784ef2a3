//! Seaway's typeflow, sea-of-nodes graph, parser, optimiser and scheduler.

#[macro_use]
pub mod id;
pub mod flow;
pub mod ir;
pub mod schedule;
