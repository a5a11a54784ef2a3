//! Emits allocation: a bump of the thread's own buffer, and a call to the VM when that is full.

use seaway_compiler::ir::ArrayModel;
use seaway_vm::code::Stub;
use seaway_vm::{ClassId, Kind};

use super::Emitter;
use crate::abi::{X8, X9, X30};
use crate::asm::{Alu, Cell, Cond, ConstantOrReg, Header, Label, Literal, Right, Size, When, header_bytes};
use crate::machine::NewObject;
use crate::regalloc::Reg;

impl Emitter<'_> {
    pub(super) fn allocate(&mut self, allocation: NewObject, result: Reg, inputs: &[Reg]) {
        let fixed = |class, length: Option<u32>| Header {
            class: ConstantOrReg::Constant(class),
            length: length.map(ConstantOrReg::Constant),
        };
        match allocation {
            NewObject::Sized { class, size: None, .. } => {
                self.ask_vm(Stub::NewInstance, fixed(class, None), result)
            }
            NewObject::Sized { class, length, size: Some(size), zeroes } => {
                self.bump(fixed(class, length), zeroes, result, |this| {
                    this.asm.add_offset(X8, result, size as i64)
                });
            }
            NewObject::Array { class, zeroes } => {
                let kind = self.method.graph.vm.class(class).component.expect("an array class").kind;
                self.new_array(ConstantOrReg::Constant(class), kind, zeroes, inputs[0], result);
            }
            NewObject::ReferenceArray { zeroes } => {
                self.new_array(ConstantOrReg::In(inputs[1]), Kind::Reference, zeroes, inputs[0], result)
            }
            NewObject::MultiArray { class, rank } => {
                self.ask_vm(Stub::NewMultiArray, fixed(class, Some(rank)), result)
            }
        }
    }

    pub(super) fn array_class(&mut self, model: ArrayModel, result: Reg, object: Reg) {
        match model {
            ArrayModel::Array => self.asm.load_class(result, object, X9),
            ArrayModel::Component => {
                self.asm.load(Cell::WORD, result, object, self.runtime.mirror.array_klass)
            }
        }
    }

    pub(super) fn register_finalizer(&mut self, object: Reg) {
        let klass = self.runtime.klass;
        self.asm.load_class(X8, object, X9);
        self.asm.load_class_flags(X8, X8);
        self.with_slow_path(
            |this, slow| this.asm.branch(When::BitSet(X8, klass.has_finalizer_bit.into()), slow),
            move |this, _| {
                this.asm.copy(X8, object);
                this.call_with_state(Stub::RegisterFinalizer);
            },
        );
    }

    fn new_array(
        &mut self,
        class: ConstantOrReg<ClassId>,
        kind: Kind,
        zeroes: bool,
        length: Reg,
        result: Reg,
    ) {
        let (objects, scale) = (self.runtime.objects, self.runtime.size_of(kind).ilog2());
        self.bump(Header { class, length: Some(ConstantOrReg::In(length)) }, zeroes, result, |this| {
            // In 64 bits no length can overflow, so one that is too large just does not fit the buffer.
            a64!(this.asm; add x8, XSP(result), W(length), uxtw scale);
            let slack = objects.alignment.saturating_sub(1 << scale);
            this.asm.add_offset(X8, X8, (this.protocols.elements(this.runtime, kind) + slack).into());
            if slack > 0 {
                this.asm.alu(
                    Alu::And,
                    Size::Bits64,
                    X8,
                    &[X8],
                    Right::Immediate(-i64::from(objects.alignment)),
                );
            }
        });
    }

    /// `find_end` has the start of the free space in `result`, and puts the object's end in x8.
    fn bump(&mut self, header: Header, zeroes: bool, result: Reg, find_end: impl FnOnce(&mut Self)) {
        let stub = if header.length.is_some() { Stub::NewArray } else { Stub::NewInstance };
        let thread = self.runtime.thread;
        let fast = |this: &mut Self, slow: Label| {
            this.asm.load_thread(result, thread.tlab_top);
            this.asm.load_thread(X30, thread.tlab_end);
            find_end(this);
            a64!(this.asm; cmp x8, x30);
            this.asm.branch(Cond::Hi, slow);
            this.asm.store_thread(X8, thread.tlab_top);
            this.asm.write_header(header, result, X30);
            if zeroes {
                let body = header_bytes(this.runtime, this.protocols, header.length.is_some());
                this.asm.add_offset(X9, result, body.into());
                this.asm.call_stub(Stub::Zero, None);
            }
        };
        self.with_slow_path(fast, move |this, _| this.ask_vm(stub, header, result));
    }

    fn ask_vm(&mut self, stub: Stub, header: Header, result: Reg) {
        if let Some(length) = header.length {
            self.asm.move_length(X9, length);
        }
        match header.class {
            ConstantOrReg::Constant(class) => self.asm.literal(X8, Literal::Class { class, narrow: false }),
            ConstantOrReg::In(class) => self.asm.copy(X8, class),
        }
        self.call_with_state(stub);
        self.asm.copy(result, X8);
    }
}
