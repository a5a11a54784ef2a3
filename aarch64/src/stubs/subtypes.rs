//! The stub that looks for a secondary supertype, once the class's one-entry cache has missed.

use seaway_vm::protocols::HashedSupers;

use super::Builder;
use crate::abi::{X0, X1, X2, X8, X9};
use crate::asm::{Cell, Cond, Label, Size, When};

impl Builder<'_> {
    /// Sets the flags to equal if the class in x9 is the one in x8, or among its secondary supertypes.
    pub(super) fn scan_secondary_supers(&mut self) {
        let (klass, hashed) = (self.runtime.klass, self.protocols.classes.hashed_supers);
        let [found, done, same] = [(); 3].map(|()| self.asm.label());
        a64!(self.asm; cmp x8, x9);
        self.asm.branch(Cond::Eq, same);
        // Each way to `done` but through `found` leaves the flags unequal.
        a64!(self.asm; stp x0, x1, [sp, -32]!; str x2, [sp, 16]);
        if let Some(hashed) = hashed {
            self.probe(hashed, found, done);
        }
        self.asm.load(Cell::WORD, X0, X8, klass.secondary_supers);
        self.asm.load(Cell::INT, X1, X0, klass.secondary_supers_length);
        self.asm.add_offset(X0, X0, klass.secondary_supers_entries.into());
        let next = self.asm.here();
        self.asm.branch(When::Zero(Size::Bits32, X1), done);
        a64!(self.asm; ldr x2, [x0], 8; sub w1, w1, 1; cmp x2, x9);
        self.asm.branch(Cond::Ne, next);

        self.asm.bind(found);
        if hashed.is_some() {
            // Threads that kept replacing the entry would fight over its cache line, and a probe is quick.
            self.asm.load(Cell::WORD, X0, X8, klass.secondary_super_cache);
            self.asm.branch(When::NotZero(Size::Bits64, X0), done);
        }
        self.asm.store(Cell::WORD, X9, X8, klass.secondary_super_cache);
        self.asm.bind(done);
        a64!(self.asm; ldr x2, [sp, 16]; ldp x0, x1, [sp], 32);
        self.asm.bind(same);
        a64!(self.asm; ret);
    }

    /// Looks in the slot that the supertype hashes to. It goes on only if a collision may have put it elsewhere.
    fn probe(&mut self, hashed: HashedSupers, found: Label, absent: Label) {
        let klass = self.runtime.klass;
        self.asm.load(Cell::WORD, X0, X8, hashed.bitmap);
        self.asm.load(Cell::U8, X1, X9, hashed.slot);
        a64!(self.asm; ror x2, x0, x1);
        self.asm.branch(When::BitClear(X2, 0), absent);
        // The entry's index is one less than the number of slots that are taken up to its own.
        a64!(self.asm;
            mvn w1, w1; lsl x0, x0, x1;
            str q0, [sp, -16]!; fmov d0, x0; cnt v0.B8, v0.B8; addv b0, v0.B8; fmov w1, s0; ldr q0, [sp], 16
        );
        self.asm.load(Cell::WORD, X0, X8, klass.secondary_supers);
        self.asm.add_offset(X0, X0, i64::from(klass.secondary_supers_entries) - 8);
        a64!(self.asm; ldr x0, [x0, x1, lsl 3]; cmp x0, x9);
        self.asm.branch(Cond::Eq, found);
        self.asm.branch(When::BitClear(X2, 1), absent);
    }
}
