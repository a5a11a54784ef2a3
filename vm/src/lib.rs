//! What a compiler may ask a Java virtual machine, and what it hands back.
//!
//! A compilation is a pure function of a [`Request`] and the answers of a [`Vm`]. Its result is a [`Code`].

pub mod bytecode;
pub mod code;
#[doc(hidden)]
pub mod commentary;
#[doc(hidden)]
pub mod controls;
pub mod descriptor;
#[doc(hidden)]
pub mod linkage;
#[doc(hidden)]
pub mod offline;
#[doc(hidden)]
pub mod protocols;
pub mod recording;
pub mod runtime;

mod body;
mod lookup;
mod metadata;
mod pattern;
mod processor;
mod query;
mod speculation;

pub use body::{Body, Callee, CatchType, Handler, LocalName, Operand, SiteProfile, Unresolved};
pub use code::Code;
pub use lookup::Lookup;
pub use metadata::{
    Class, ClassId, Constant, Field, InitState, JavaType, Kind, Method, MethodId, Object, ObjectId,
};
pub use pattern::{MethodName, MethodPattern, PatternError};
pub use processor::{Cpu, Processor, SpinHint};
#[doc(hidden)]
pub use protocols::Protocols;
pub use query::{DebuggerNeeds, Request, Vm};
pub use runtime::Runtime;
pub use speculation::{Action, Assumed, Assumption, Failure, Reason, Speculation};

/// A bytecode index: an offset into a method's code.
pub type Bci = u32;
