//! Seaway is a sea-of-nodes compiler from JVM bytecode to AArch64. This library joins its parts.
//!
//! | To | Use |
//! |---|---|
//! | Compile one method offline | [`Input::open`], then [`compile`] |
//! | Compile every method of an input | [`World`] |
//! | Run a JVM with Seaway as its top tier | [`Java`] |
//! | Call one method as compiled code, and check it against the interpreter | [`Call`] |
//! | Repeat recorded compilations with no JVM | [`Replay`] |
//!
//! ```no_run
//! let classes = seaway::Input::new("jrt:java.base").open()?;
//! let method = classes.choose(&"java.util.Arrays::hashCode(int[])".parse()?)?;
//! let osr_bci = method.loop_headers()?.first().copied();
//! let options = seaway::Options { print: vec!["asm".into()], ..Default::default() };
//! let compiled = seaway::compile(&classes, &method, osr_bci, &options)?;
//! print!("{}", compiled.listings[0].text);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod pipeline;

mod attempt;
mod error;
mod java;
mod offline;
mod replay;
mod run;
mod threads;
mod world;

pub use attempt::{Failure, FailureKind, Uncompiled};
pub use error::Error;
pub use java::{Java, TopTier};
pub use offline::{Input, compile};
pub use pipeline::{Compiled, Listing, Options, Stats};
pub use replay::{Replay, ReplayReport, Replayed};
pub use run::{Call, Returned};
pub use seaway_classpath as classpath;
pub use seaway_hotspot as hotspot;
pub use seaway_vm as vm;
pub use threads::contain;
pub use world::{World, WorldReport};
