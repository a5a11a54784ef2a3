//! The sea of nodes.

mod edges;
mod graph;
mod op;
mod tables;
mod types;

pub use graph::{Access, Graph, NodeId};
pub use op::{Binary, Op, Place, Probability, Shape, Test, Unary};
pub use tables::{
    CallId, CallSite, Dispatch, FrameId, FrameLayout, Position, Scope, ScopeId, Slice, SliceInfo,
    SliceListId, SwitchId, SwitchTable, TrapId, TrapSite,
};
pub use types::{Bound, Range, RefType, Type, Width};
