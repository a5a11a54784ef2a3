//! Seaway is a sea-of-nodes compiler from JVM bytecode to AArch64. This library joins its parts.
//!
//! | To | Use |
//! |---|---|
//! | Compile one method offline | [`Input::open`], then [`compile`] |
//! | Read its graphs, assembly and remarks as data | [`Compiled::report`] |
//! | Write those as a page, DOT, JSON or IGV's XML | [`export`] |
//! | Write a graph as text, read it back and run passes on it | [`graph_file`] |
//! | Write an object file, or assembly for llvm-mca | [`object_file`] |
//! | Compare two builds, or two sets of [`Recordings`] | [`Diff`] |
//! | Pin a method in a test | [`Compiled::listing`] with insta, [`Compiled::assert`], or [`Snapshots`] |
//! | Compile every method of an input | [`World`] |
//! | Run a JVM with Seaway as its top tier | [`Java`] |
//! | Run one method as compiled code, and check it against the interpreter | [`Call`], [`Run`] |
//! | Repeat recorded compilations with no JVM | [`Replay`] |
//!
//! This compiles a method at its loop header, and gets the graph, the code and its metadata:
//!
//! ```
//! let classes = seaway::Input::new("jrt:java.base").open()?;
//! let method = classes.choose(&"java.lang.Long::formatUnsignedLong0".parse()?)?;
//! let osr_bci = method.loop_headers()?.first().copied();
//! let compiled = seaway::compile(&classes, &method, osr_bci, &seaway::Options::printing(&["ir", "asm"]))?;
//!
//! let graph = compiled.report.graph("ir").unwrap();
//! assert!(graph.nodes.iter().any(|node| node.opcode == "osr-load"));
//! assert!(compiled.listing("asm").unwrap().contains("; loop"));
//! assert_eq!(compiled.code.bytes.len(), 4 * compiled.report.assembly.len());
//! println!("{} bytes of frame, {} deoptimisation states", compiled.code.frame_size, compiled.code.states.len());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod export;
pub mod graph_file;
pub mod object_file;
pub mod pipeline;

mod attempt;
mod bisect;
mod compiled;
mod diff;
mod error;
mod expectation;
mod failure;
mod files;
mod input;
mod java;
mod java_source;
mod listing_diff;
mod loops;
mod offline;
mod origin;
mod panics;
mod recordings;
mod replay;
mod run;
mod snapshot;
mod sources;
mod text_file;
mod threads;
mod world;

pub use bisect::{Bisect, Culprit};
pub use compiled::Compiled;
pub use diff::{Change, Compared, Diff};
pub use error::Error;
pub use expectation::Expectation;
pub use failure::{Failure, FailureKind, Uncompiled, entry_name};
pub use input::Input;
#[doc(hidden)]
pub use java::Ending;
pub use java::{Java, TopTier};
pub use java_source::SourceOptions;
pub use offline::compile;
pub use origin::Origin;
pub use panics::contain;
pub use pipeline::{Listing, Options, Stats};
pub use recordings::{Heat, Recordings};
pub use replay::{Replay, ReplayReport};
pub use run::{Call, Ran, Returned, Run};
pub use seaway_classpath as classpath;
pub use seaway_compiler::{Budget, PASSES, report};
pub use seaway_hotspot as hotspot;
pub use seaway_vm as vm;
pub use snapshot::{Checked, Entries, Snapshots, Verdict};
pub use sources::Sources;
#[doc(hidden)]
pub use text_file::text_of;
pub use threads::on_deep_stack;
pub use world::{World, WorldReport};

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct LibraryGuide;
