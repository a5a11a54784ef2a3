//! New objects and arrays.

use seaway_vm::bytecode::Relation;
use seaway_vm::code::{ImplicitException, Resume};
use seaway_vm::{Assumed, Assumption, ClassId, Kind};
use smallvec::SmallVec;

use super::{Parser, Step};
use crate::ir::{Bound, NodeId, Op, Type};

/// The VM makes an array of arrays that has more.
const MAX_ROWS_MADE_INLINE: i64 = 10;

impl Parser<'_, '_> {
    pub(super) fn new_instance(&mut self) -> Step {
        let class = self.class_operand().expect("the block is cut at an unloaded class");
        self.check_ready(class)?;
        let object = self.append(Op::New(class), &[], Bound::exactly(class).into());
        self.path.frame.push(Kind::Reference, object);
        Ok(())
    }

    pub(super) fn new_array(&mut self, dimensions: usize) -> Step {
        let class = self.class_operand().expect("the block is cut at an unloaded class");
        let lengths: SmallVec<[NodeId; 2]> =
            (1..=dimensions).rev().map(|depth| self.path.frame.peek(depth).node).collect();
        let zero = self.graph.int(0);
        for &length in &lengths {
            let is_usable = self.graph.relation(Relation::Ge, length, zero);
            self.check(is_usable, ImplicitException::NegativeArraySize, None, &[length])?;
        }
        let rows = lengths[..dimensions - 1].iter().try_fold(1, |rows: i64, &length| {
            Some(rows * self.graph.integer(length)?.max(1)).filter(|&rows| rows <= MAX_ROWS_MADE_INLINE)
        });
        let array = match rows {
            Some(_) => self.new_rows(class, &lengths),
            None => self.append(Op::NewMultiArray(class), &lengths, Bound::exactly(class).into()),
        };
        self.path.frame.drop_slots(dimensions);
        self.path.frame.push(Kind::Reference, array);
        Ok(())
    }

    /// An array, and those within it. All the lengths but the last are constant.
    fn new_rows(&mut self, class: ClassId, lengths: &[NodeId]) -> NodeId {
        let state = self.checkpoint();
        let array = self.append(Op::NewArray(class), &lengths[..1], Bound::exactly(class).into());
        let row_class = self.vm.class(class).component.and_then(|component| component.class);
        if lengths.len() > 1
            && let Some((row_class, rows)) = row_class.zip(self.graph.integer(lengths[0]))
        {
            for index in 0..rows as i32 {
                let (row, index) = (self.new_rows(row_class, &lengths[1..]), self.graph.int(index));
                let slice = self.graph.element_slice(Kind::Reference);
                self.append(Op::Store(slice), &[array, index, row], Type::Void);
                // Nobody has seen the array yet, so the interpreter can still start again.
                self.path.checkpoint = Some(state);
            }
        }
        array
    }

    /// The return of `Object.<init>` hands an object with a finalizer to the VM.
    pub(super) fn register_finalizer(&mut self) {
        let object = self.path.frame.get(0).node;
        let bound = self.graph.ty(object).bound().unwrap_or(Bound::any(self.vm));
        let class = self.vm.class(bound.class);
        if bound.exact && !class.has_finalizer {
            return;
        }
        if !class.has_finalizer && !class.is_interface && self.vm.has_no_finalizable_subclass(bound.class) {
            return self.graph.assume(Assumed {
                value: (),
                assumptions: vec![Assumption::NoFinalizableSubclass(bound.class)],
            });
        }
        let state = self.state(Resume::Reexecute);
        self.append_with_state(Op::RegisterFinalizer, &[object], Some(state), Type::Void);
        self.path.checkpoint = None;
    }
}
