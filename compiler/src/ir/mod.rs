//! The sea of nodes.

pub(crate) mod cfg;
mod edges;
mod graph;
mod op;
mod operators;
mod parsed;
mod remarks;
mod slices;
mod states;
mod tables;
mod vector;

pub use crate::types::{Bound, Range, RefType, Type, Width};
pub(crate) use graph::Role;
pub use graph::{Access, Graph};
pub use op::{ArrayModel, ClassTest, Fence, NativeCall, Op, Place, Probability, RawAccess, RawAction, Shape};
pub use operators::{Binary, Test, Unary};
pub use remarks::{Remark, Subject};
pub use tables::{
    BoxCache, CallId, CallSite, Constancy, Dispatch, FrameId, FrameLayout, Holder, NodeId, ObjectCell,
    ObjectShape, ObjectShapeId, Position, Scope, ScopeId, Slice, SliceInfo, SliceListId, SwitchId,
    SwitchTable, TrapId, TrapSite,
};
pub use vector::{Lane, VectorOp};
