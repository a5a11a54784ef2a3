//! The sea of nodes.

mod edges;
mod graph;
mod op;
mod remarks;
mod slices;
mod states;
mod tables;
mod types;
mod vector;

pub(crate) use graph::Role;
pub use graph::{Access, Graph, NodeId};
pub use op::{
    ArrayModel, Binary, ClassTest, Fence, NativeCall, Op, Place, Probability, RawAccess, RawAction, Shape,
    Test, Unary,
};
pub use remarks::{Remark, Subject};
pub use tables::{
    BoxCache, CallId, CallSite, Constancy, Dispatch, FrameId, FrameLayout, Holder, ObjectCell, ObjectShape,
    ObjectShapeId, Position, Scope, ScopeId, Slice, SliceInfo, SliceListId, SwitchId, SwitchTable, TrapId,
    TrapSite,
};
pub use types::{Bound, Range, RefType, Type, Width};
pub use vector::{Lane, VectorOp};
