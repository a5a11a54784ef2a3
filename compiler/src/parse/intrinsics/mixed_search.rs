//! The search for a Latin-1 pattern in a UTF-16 string.

use seaway_vm::Kind;
use seaway_vm::linkage::ExtraStub;

use super::{Argument, Call, Expansion, INDEX, Parser, Step};

impl Parser<'_, '_> {
    /// The form with two arguments is inlined, and leads here.
    pub(super) fn index_of_latin1(&mut self, call: Call) -> Step<Expansion> {
        let ("([BI[BII)I", &[text, length, pattern, count, from]) =
            (&*call.method.descriptor, call.arguments)
        else {
            return Ok(Expansion::Declined);
        };
        if !self.has_intrinsic_stubs() || !self.may_require() {
            return Ok(Expansion::Declined);
        }
        let zero = self.graph.int(0);
        let text = self.require_range(text, Kind::Char, zero, length)?;
        let pattern = self.require_range(pattern, Kind::Byte, zero, count)?;
        self.require_positive(count)?;
        self.require_not_negative(from)?;
        let [length, count, from] = [length, count, from].map(Argument::Value);
        Ok(self.call_stub(ExtraStub::IndexOfLatin1, &[text, length, pattern, count, from], INDEX).into())
    }
}
