//! The sea of nodes.

mod causes;
pub(crate) mod cfg;
mod declaration;
mod edges;
mod effects;
mod graph;
mod handlers;
mod needs;
mod op;
mod operands;
mod operators;
mod parsed;
mod remarks;
mod replace;
mod slices;
mod states;
mod sweep;
mod tables;
mod vector;

pub use crate::assertions::Assertion;
pub use crate::types::{Bound, Interfaces, Lattice, Range, RefType, Supertype, Type, Width};
pub use causes::{Cause, Outcome};
pub use declaration::{Place, Shape};
pub use effects::{Effects, MemoryOrder};
pub(crate) use graph::Role;
pub use graph::{Access, Graph};
pub use op::{
    ArrayModel, ClassTest, Fence, NativeCall, Op, Probability, RawAccess, RawAction, Referent, ThreadSlot,
};
pub use operands::{Count, Formal, Need, OperandName, Sort};
pub use operators::{Binary, Test, Unary};
pub use remarks::{Remark, Subject};
pub use tables::{
    AssertionId, BoxCache, CallId, CallSite, Constancy, Dispatch, FrameId, FrameLayout, Holder, NodeId,
    ObjectCell, ObjectShape, ObjectShapeId, Position, Scope, ScopeId, Slice, SliceInfo, SliceListId,
    SwitchId, SwitchTable, TrapId, TrapSite,
};
pub use vector::{Lane, Payload, VectorOp, VectorShape};
