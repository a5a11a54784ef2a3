//! Graphs as text that reads back. docs/graph-files.md describes the format.
//!
//! A file is a listing with declarations before it, and with details where a listing is vague. Two things hold:
//!
//! - what [`write`] gives, [`read`] takes, and writing that graph gives the same text;
//! - a graph that [`read`] gives has passed the verifier. Any other text is a [`ReadError`].
//!
//! The order of the floating nodes in a block, their block and the frequencies follow from the graph, so the reader
//! ignores them.

mod defaults;
mod file;
mod mnemonics;
mod reader;
mod words;
mod writer;

pub use file::GraphFile;
pub use reader::read;
pub(crate) use writer::write;

const FORMAT: &str = "seaway-graph";
const VERSION: u32 = 1;

/// The method of a graph whose file names none. No class file can declare a method of this name.
const STAND_IN: &str = "<graph>";

/// What is wrong with a graph file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}; {remedy}")]
#[non_exhaustive]
pub struct ReadError {
    /// The first is 1.
    pub line: usize,
    pub cause: String,
    pub remedy: String,
}

impl ReadError {
    fn new(line: usize, cause: impl Into<String>, remedy: impl Into<String>) -> ReadError {
        // Both may quote the file, and a terminal must not obey what that holds.
        let (cause, remedy) = (words::printable(&cause.into()), words::printable(&remedy.into()));
        ReadError { line, cause, remedy }
    }
}
