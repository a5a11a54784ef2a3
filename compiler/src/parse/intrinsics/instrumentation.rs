//! The one native method of a Java agent's `Instrumentation` that is called often.

use seaway_vm::Kind;
use seaway_vm::bytecode::Relation;
use seaway_vm::linkage::ExtraStub;

use super::{Argument, Call, Expansion, Parser, Step};
use crate::ir::Type;

impl Parser<'_, '_> {
    pub(super) fn object_size(&mut self, call: Call) -> Step<Expansion> {
        let ("getObjectSize0", &[_, _, object], true) =
            (call.name, call.arguments, self.has_intrinsic_stubs())
        else {
            return Ok(Expansion::Declined);
        };
        let long = Type::of_kind(self.vm, Kind::Long);
        let size = self.call_stub(ExtraStub::TryObjectSize, &[Argument::Value(object)], long);
        let zero = self.graph.integer_like(size, 0);
        let is_known = self.graph.relation(Relation::Ne, size, zero);
        self.finish_or_call(call, is_known, Some(size))
    }
}
