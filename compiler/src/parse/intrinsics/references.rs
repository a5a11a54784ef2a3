//! The native methods of `Reference`.

use seaway_vm::{Constant, Kind};

use super::{Call, Expansion, Parser};
use crate::ir::{Op, RawAction, Referent, Type};

impl Parser<'_, '_> {
    pub(super) fn reference(&mut self, call: Call) -> Expansion {
        let class = self.vm.runtime().classes.reference;
        match (call.name, call.arguments) {
            ("get0", &[reference]) if call.method.holder == class => {
                let Some(field) = self.field_named(class, "referent") else { return Expansion::Declined };
                let slice = self.graph.field_slice(&field);
                self.append(Op::ReferentLoad(slice), &[reference], Type::declared(self.vm, field.declared))
                    .into()
            }
            ("refersTo0", &[reference, object]) => {
                let Some(field) = self.field_named(class, "referent") else { return Expansion::Declined };
                let referent = if call.method.holder == class { Referent::Weak } else { Referent::Phantom };
                self.append(Op::RefersTo(referent, field.offset), &[reference, object], Type::BOOLEAN).into()
            }
            // A plain store would keep the old referent alive while G1 is marking.
            ("clear0", &[reference]) if !self.vm.protocols().barriers.guard_loads() => {
                let Some(field) = self.field_named(class, "referent") else { return Expansion::Declined };
                let kind = if self.vm.runtime().narrow_oops.is_some() { Kind::Int } else { Kind::Long };
                let [offset, null] = [Constant::Long(field.offset.into()), Constant::zero(kind)]
                    .map(|it| self.graph.constant(it));
                self.access_plainly(RawAction::Store, kind, &[reference, offset, null]);
                Expansion::Done(None)
            }
            // States alone would not do: an allocation may have one from before the object was loaded.
            ("reachabilityFence", &[object]) => {
                self.append(Op::KeepAlive, &[object], Type::Void);
                Expansion::Done(None)
            }
            _ => Expansion::Declined,
        }
    }
}
