//! The memory of one compilation: what it borrows for its whole life, and the passes' scratch.

use std::cell::RefCell;
use std::ops::Deref;

use bumpalo::Bump;
use seaway_vm::{Request, Vm};
use typed_arena::Arena;

use crate::id::{Id, Table};
use crate::typeflow::{Bytecode, Typeflow};
use crate::{Bailout, Entry};

/// It outlives the graph, which borrows from it.
pub struct Arenas<'vm> {
    vm: &'vm dyn Vm,
    /// The decoded bytecode and the typeflow of each method that has been considered.
    flows: Arena<Typeflow<'vm>>,
    scratch: ScratchPool,
}

/// [`Arenas`] without its lifetime. An arena that can be added to is invariant in that, and would make the graph so.
pub(crate) trait Storage {
    fn vm(&self) -> &dyn Vm;

    fn scratch(&self) -> Scratch<'_>;

    /// Runs typeflow on a method from one of its entries.
    fn analyse(&self, request: &Request, entry: &dyn Entry) -> Result<&Typeflow<'_>, Bailout>;
}

impl<'vm> Arenas<'vm> {
    pub fn new(vm: &'vm dyn Vm) -> Arenas<'vm> {
        Arenas { vm, flows: Arena::new(), scratch: ScratchPool::default() }
    }
}

impl Storage for Arenas<'_> {
    fn vm(&self) -> &dyn Vm {
        self.vm
    }

    fn scratch(&self) -> Scratch<'_> {
        Scratch { bump: self.scratch.borrow_mut().pop().unwrap_or_default(), pool: &self.scratch }
    }

    fn analyse(&self, request: &Request, entry: &dyn Entry) -> Result<&Typeflow<'_>, Bailout> {
        let code = Bytecode::new(self.vm, request)?;
        let starts = entry.starts(&code)?;
        Ok(self.flows.alloc(Typeflow::new(code, starts)?))
    }
}

/// The bump allocators that nobody is using. There is one for each analysis that runs within another.
type ScratchPool = RefCell<Vec<Bump>>;

/// Memory for the tables of one pass or analysis. When it is dropped, it is emptied for the next.
pub(crate) struct Scratch<'a> {
    bump: Bump,
    pool: &'a ScratchPool,
}

pub(crate) type ScratchTable<'s, K, V> = Table<K, V, &'s mut [V]>;
pub(crate) type ScratchVec<'s, T> = bumpalo::collections::Vec<'s, T>;

impl Scratch<'_> {
    pub(crate) fn table<K: Id, V: Copy>(&self, len: usize, value: V) -> ScratchTable<'_, K, V> {
        Table::over(self.bump.alloc_slice_fill_copy(len, value))
    }

    pub(crate) fn vec<T>(&self, capacity: usize) -> ScratchVec<'_, T> {
        ScratchVec::with_capacity_in(capacity, &self.bump)
    }
}

impl Deref for Scratch<'_> {
    type Target = Bump;

    fn deref(&self) -> &Bump {
        &self.bump
    }
}

impl Drop for Scratch<'_> {
    fn drop(&mut self) {
        self.bump.reset();
        self.pool.borrow_mut().push(std::mem::take(&mut self.bump));
    }
}
