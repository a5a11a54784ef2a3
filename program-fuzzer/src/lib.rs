//! Seaway's differential fuzzer, and the class assembler that it writes bytecode with.
//!
//! A [`Campaign`] draws programs from two grammars, runs them in batches under the interpreter and under a
//! [`Subject`], and reduces each one that fails to a [`Finding`]. `docs/fuzzing.md` has the whole picture.

mod assembler;
mod campaign;
mod finding;
mod fragment;
mod grammar;
mod jvm;
mod lab;
mod mode;
mod program;
mod reduce;
mod subject;
mod verdict;

pub use assembler::{Class, assemble};
pub use campaign::{Campaign, Summary};
pub use finding::Finding;
pub use jvm::Oracle;
pub use mode::TIER_OPTIONS;
pub use program::Language;
pub use subject::{Seaway, Subject};
pub use verdict::Failure;
