//! Assembles allocated instructions, block by block, and then whatever they left to be done out of line.

mod allocation;
mod arithmetic;
mod assertions;
mod barriers;
mod calls;
mod classes;
mod conditions;
mod debug_info;
mod deferred;
mod edits;
mod entries;
mod locks;
mod memory;
mod sve;
mod vector;

use seaway_compiler::ir::{Fence, Graph, Op, SwitchId, TrapId, TrapSite};
use seaway_vm::code::{DebugInfo, Mark, SiteKind, StateIndex, Stub};
use seaway_vm::linkage::{Linkable, ReferenceLoad};
use seaway_vm::runtime::TrapLog;
use seaway_vm::{ClassId, Code, MethodId, Processor, Protocols, Runtime, SpinHint};

use crate::Emitted;
use crate::abi::{SP, THREAD, X8, X9, ZERO};
use crate::asm::{Assembler, Cell, Cond, Label, Literal, OutOfReach, Reach, Size};
use crate::frame::StackFrame;
use crate::layout::Layout;
use crate::listing::Note;
use crate::machine::{Instruction, Program, Selected};
use crate::regalloc::{Allocation, Block, Inst, Reg};

/// Everything that has been decided about a method.
#[derive(Clone, Copy)]
pub(crate) struct AllocatedMethod<'a> {
    pub(crate) graph: &'a Graph<'a>,
    pub(crate) program: &'a Program,
    pub(crate) allocation: &'a Allocation,
    pub(crate) layout: &'a Layout,
    pub(crate) frame: StackFrame,
}

impl AllocatedMethod<'_> {
    /// `None` if it is too large for its branches.
    pub(crate) fn assemble(self, annotate: bool) -> Option<Emitted> {
        [Reach::Within32KiB, Reach::Within1MiB]
            .into_iter()
            .find_map(|reach| Emitter::new(self, reach, annotate).run().ok())
    }
}

/// Code that is seldom run, and so stands after the blocks.
struct SlowPath<'a> {
    start: Label,
    inst: Inst,
    emit: Box<dyn FnOnce(&mut Emitter<'a>) + 'a>,
}

struct Emitter<'a> {
    asm: Assembler<'a>,
    method: AllocatedMethod<'a>,
    runtime: &'a Runtime,
    protocols: &'a Protocols,
    processor: Processor,
    labels: Vec<Label>,
    /// The block that the current one falls into.
    next_block: Option<Block>,
    inst: Inst,
    /// The comparison that the flags still hold.
    flags: Option<conditions::Comparison>,
    /// The object whose class x8 holds, in its header's form: now, and at the start of each block.
    class_in_x8: Option<Reg>,
    classes_on_entry: Vec<Option<Reg>>,
    /// The stores ahead whose old values an earlier one has logged for the collector.
    logged_stores: Vec<Inst>,
    block: Block,
    slow_paths: Vec<SlowPath<'a>>,
    traps: Vec<(Label, TrapSite, StateIndex, Inst)>,
    assertions: Option<assertions::Assertions>,
    /// Where an exception that only passes through the frame lands.
    unwind_pad: Option<Label>,
    /// Whether some call's exceptions do more than pass through.
    intercepts_exceptions: bool,
    times_all_lanes_set: usize,
    states: Vec<DebugInfo>,
    /// The debug info that has been made for each of the allocator's maps.
    state_indices: Vec<Option<StateIndex>>,
    notes: Option<Vec<(u32, Note)>>,
}

impl<'a> Emitter<'a> {
    fn new(method: AllocatedMethod<'a>, reach: Reach, annotate: bool) -> Self {
        let (runtime, count) = (method.graph.vm.runtime(), method.program.instructions.len());
        let protocols = method.graph.vm.protocols();
        let mut asm = Assembler::new(runtime, protocols, reach, runtime.near_stubs, 32 + 3 * count);
        Emitter {
            labels: method.program.blocks.iter().map(|_| asm.label()).collect(),
            asm,
            method,
            runtime,
            protocols,
            processor: method.graph.vm.processor(),
            next_block: None,
            inst: Inst(0),
            flags: None,
            class_in_x8: None,
            classes_on_entry: vec![None; method.program.blocks.len()],
            logged_stores: Vec::new(),
            block: Block(0),
            slow_paths: Vec::new(),
            traps: Vec::new(),
            assertions: None,
            unwind_pad: None,
            intercepts_exceptions: false,
            times_all_lanes_set: 0,
            states: Vec::new(),
            state_indices: vec![None; count],
            notes: annotate.then(Vec::new),
        }
    }

    fn run(mut self) -> Result<Emitted, OutOfReach> {
        let AllocatedMethod { graph, layout, frame, .. } = self.method;
        self.entries();
        if layout.order[0] != Block(0) {
            self.asm.jump(self.labels[0]);
        }
        for (index, &block) in layout.order.iter().enumerate() {
            graph.deadline().enforce();
            self.next_block = layout.order.get(index + 1).copied();
            self.block(block);
            // The successor of a branch has no other predecessor, so the flags are still those of the branch's test.
            let falls_into_successor = self
                .next_block
                .is_some_and(|next| self.method.program.function.successors(block).contains(&next));
            if !(falls_into_successor && matches!(self.selected().instruction, Instruction::Branch(..))) {
                self.flags = None;
            }
        }
        let setters = self.method.program.instructions.iter().filter(|it| it.sets_all_lanes).count();
        assert_eq!(self.times_all_lanes_set, setters, "a block that sets a predicate has been left out");
        self.out_of_line();
        self.report_routine();
        self.handlers();
        let instruction_bytes = self.asm.offset() as usize;
        self.asm.emit_pool();
        self.assertion_records();

        let (Code { bytes, sites, .. }, extras) = self.asm.finish()?.split();
        let inlined = graph.scopes.values().iter().map(|scope| scope.method);
        let mut methods: Vec<MethodId> = inlined.clone().filter(|&it| it != graph.request.method).collect();
        methods.sort_unstable();
        methods.dedup();
        methods.insert(0, graph.request.method);
        let code = Code {
            bytes,
            frame_size: frame.size,
            rescue_slot: Some(frame.rescue_slot),
            sites,
            states: self.states,
            methods,
            assumptions: graph.assumptions.clone(),
            has_raw_access: graph.nodes().any(|node| matches!(graph.op(node), Op::Raw(_))),
            bytecodes: inlined.map(|method| graph.vm.method(method).code_size).sum(),
        };
        Ok(Emitted {
            linkable: Linkable::join(code, extras),
            instruction_bytes,
            notes: self.notes.unwrap_or_default(),
        })
    }

    fn block(&mut self, block: Block) {
        let AllocatedMethod { program, allocation, .. } = self.method;
        self.asm.bind(self.labels[block.index()]);
        self.note(Note::Block(program.blocks[block.index()]));
        (self.block, self.class_in_x8) = (block, self.classes_on_entry[block.index()]);
        for inst in program.function.insts(block) {
            self.inst = inst;
            self.note(Note::Node(self.selected().node));
            allocation.edits_before(inst).iter().for_each(|&edit| self.edit(edit));
            if self.selected().sets_all_lanes {
                self.asm.set_all_lanes();
                self.times_all_lanes_set += 1;
            }
            let may_test = matches!(
                self.selected().instruction,
                Instruction::Branch(..) | Instruction::Guard { .. } | Instruction::Select { .. }
            );
            if !may_test || !allocation.edits_before(inst).is_empty() {
                self.flags = None;
            }
            let (regs, successors) =
                (allocation.registers(&program.function, inst), program.function.successors(block));
            self.forget_changed_class(allocation.edits_before(inst));
            self.instruction(regs, successors);
            self.class_in_x8 = self.class_left_in_x8(regs);
        }
        // No edge is critical, so the successors of a branch have no other predecessor.
        for successor in program.function.successors(block) {
            self.classes_on_entry[successor.index()] = self.class_in_x8;
        }
    }

    fn out_of_line(&mut self) {
        if !self.slow_paths.is_empty() {
            self.note(Note::Section("slow paths"));
        }
        for SlowPath { start, inst, emit } in std::mem::take(&mut self.slow_paths) {
            self.inst = inst;
            self.note(Note::Node(self.selected().node));
            self.asm.bind(start);
            emit(self);
        }
        if !self.traps.is_empty() {
            self.note(Note::Section("traps"));
        }
        for (label, site, state, inst) in std::mem::take(&mut self.traps) {
            self.inst = inst;
            self.asm.bind(label);
            self.call_trap(site, state);
        }
    }

    fn instruction(&mut self, regs: &'a [Reg], successors: &[Block]) {
        match self.selected().instruction {
            Instruction::Compute(op) => self.compute(op, regs[0], &regs[1..]),
            Instruction::Select { condition, sense, is_zero, increments } => {
                self.select(condition, sense, is_zero, increments, regs)
            }
            Instruction::Set(condition, sense) => self.set(condition, sense, regs[0], &regs[1..]),

            Instruction::Load(access) => self.load(access, regs[0], &regs[1..]),
            Instruction::Store(access) => self.store(access, regs),
            Instruction::StoreReference { access, may_be_null } => {
                self.store_reference(access, may_be_null, regs)
            }
            Instruction::LoadReference(access) => {
                self.load_reference(access, ReferenceLoad::Strong, regs[0], &regs[1..])
            }
            Instruction::LoadReferent(access, load) => self.load_referent(access, load, regs[0], &regs[1..]),
            Instruction::RefersTo(access, load) => self.refers_to(access, load, regs),
            Instruction::Encode { may_be_null } => self.asm.encode(regs[0], regs[1], may_be_null),
            Instruction::Decode { may_be_null } => self.asm.decode(regs[0], regs[1], may_be_null),
            Instruction::StoreBarrier => a64!(self.asm; dmb ishst),

            Instruction::Fence(Fence::Acquire) => a64!(self.asm; dmb ishld),
            Instruction::Fence(Fence::Full) => a64!(self.asm; dmb ish),
            Instruction::Fence(Fence::SpinWait) => self.spin_wait(),
            Instruction::StorePair { cell, offset, has_first } => {
                let first = if has_first { regs[1] } else { ZERO };
                let second = regs.get(1 + usize::from(has_first)).copied().unwrap_or(ZERO);
                self.may_fault();
                self.asm.access_pair(false, cell, [first, second], regs[0], offset);
            }
            Instruction::LoadPair { cell, offset } => {
                self.may_fault();
                self.asm.access_pair(true, cell, [regs[0], regs[1]], regs[2], offset);
            }
            Instruction::Stepping { is_load, cell, step } => {
                self.asm.access_and_step(is_load, cell, &regs[2..], regs[1], step)
            }
            Instruction::Vector(op, lane) => self.vector(op, lane, regs[0], &regs[1..]),
            Instruction::Sve(sve, lane) => self.sve(sve, lane, regs),
            Instruction::Atomic { action, cell, is_reference } => {
                self.atomic(action, cell, is_reference, regs)
            }
            Instruction::ClassOf => self.class_of(regs[0], regs[1]),
            Instruction::ArrayClass(model) => self.array_class(model, regs[0], regs[1]),
            Instruction::ThreadObject(offset) => self.load_handle(regs[0], THREAD, offset),
            Instruction::SetThreadObject(offset) => self.store_in_thread_handle(regs[0], offset),

            Instruction::Allocate(allocation) => self.allocate(allocation, regs[0], &regs[1..]),
            Instruction::RegisterFinalizer => self.register_finalizer(regs[0]),
            Instruction::Lock(slot) => self.lock(regs[0], slot),
            Instruction::Unlock(slot) => self.unlock(regs[0], slot),

            Instruction::Receive | Instruction::KeepAlive => {}
            Instruction::LoadArgument(offset) => {
                self.asm.load(Cell::WORD, regs[0], SP, self.method.frame.size + offset);
            }
            Instruction::StoreArgument(cell, offset) => self.asm.store(cell, regs[0], SP, offset),
            Instruction::Call(call) => self.java_call(call, None),
            Instruction::CallLeaf(target) => self.leaf_call(target),
            Instruction::CreateException(exception) => self.call_with_state(Stub::CreateException(exception)),
            Instruction::Catch => self.asm.take_exception(regs[0]),

            Instruction::Guard { condition, expect, trap } => {
                let failed = self.trap_label(trap);
                self.branch_if(condition, !expect, regs, failed);
            }
            Instruction::Assert { id, condition, expect, shown } => {
                self.assert(id, (condition, expect), shown, regs)
            }
            Instruction::Poll => {
                let state = self.state();
                self.asm.poll(Mark::LoopPoll, Some(state));
            }
            Instruction::ClassReady(class) => self.class_ready(class, regs[0]),
            Instruction::PostsExceptions => {
                self.asm.load(Cell::INT, X8, THREAD, self.runtime.thread.posts_exceptions);
                a64!(self.asm; cmp w8, 0);
                self.asm.set(regs[0], Cond::Ne);
            }
            Instruction::StressTick => self.stress_tick(regs[0]),
            Instruction::OsrLock { offset, slot } => {
                self.asm.load(Cell::WORD, X8, regs[0], offset);
                self.asm.store(Cell::WORD, X8, SP, self.method.frame.lock(slot));
            }
            Instruction::OsrEnd => {
                self.asm.copy(X8, regs[0]);
                self.asm.call_stub(Stub::EndOsrMigration, None);
            }

            Instruction::Jump => self.jump_or_return(successors[0]),
            Instruction::Branch(condition, sense) => {
                let (taken, other, sense) = match *successors {
                    [first, second] if self.falls_into(first) => (second, first, !sense),
                    _ => (successors[0], successors[1], sense),
                };
                self.branch_if(condition, sense, regs, self.label_of(taken));
                self.go_to(other);
            }
            Instruction::Switch(table) => self.jump_table(table, regs[0], successors),
            Instruction::Invoke(call) => {
                self.java_call(call, Some(self.label_of(successors[1])));
                self.go_to(successors[0]);
            }
            Instruction::Return => self.leave(),
            Instruction::Unwind => self.unwind(),
            Instruction::Trap(trap) => {
                let state = self.state();
                self.call_trap(self.method.graph.traps[trap], state);
            }
        }
    }

    fn selected(&self) -> &'a Selected {
        &self.method.program.instructions[self.inst.index()]
    }

    fn note(&mut self, note: Note) {
        if let Some(notes) = &mut self.notes {
            notes.push((self.asm.offset(), note));
        }
    }

    fn label_of(&self, block: Block) -> Label {
        self.labels[self.method.layout.destination(block).index()]
    }

    fn falls_into(&self, block: Block) -> bool {
        self.next_block == Some(self.method.layout.destination(block))
    }

    fn go_to(&mut self, block: Block) {
        if !self.falls_into(block) {
            self.asm.jump(self.label_of(block));
        }
    }

    /// A path that is not rare gets its own copy of a block that only returns.
    fn jump_or_return(&mut self, target: Block) {
        const MIN_FREQUENCY: f32 = 0.1;
        let AllocatedMethod { program, allocation, layout, .. } = self.method;
        let first = program.function.first_inst(layout.destination(target));
        if self.falls_into(target)
            || !matches!(program.instructions[first.index()].instruction, Instruction::Return)
            || program.function.frequency(self.block) < MIN_FREQUENCY
        {
            return self.go_to(target);
        }
        allocation.edits_before(first).iter().for_each(|&edit| self.edit(edit));
        self.leave();
    }

    fn jump_table(&mut self, table: SwitchId, index: Reg, successors: &[Block]) {
        a64!(self.asm; adr x8, 12; add x8, x8, W(index), uxtw 2; br x8);
        for &branch in &self.method.graph.switches[table].branches {
            self.asm.jump(self.label_of(successors[branch as usize]));
        }
    }

    /// Emits `fast`, which may branch to the label that it is given. There `slow` runs, and both go on afterwards.
    fn with_slow_path(
        &mut self,
        fast: impl FnOnce(&mut Self, Label),
        slow: impl FnOnce(&mut Self, Label) + 'a,
    ) {
        let start = self.asm.label();
        fast(self, start);
        let done = self.asm.here();
        self.out_of_line_at(start, move |emitter| {
            slow(emitter, done);
            emitter.asm.jump(done);
        });
    }

    fn out_of_line_at(&mut self, start: Label, emit: impl FnOnce(&mut Self) + 'a) {
        self.slow_paths.push(SlowPath { start, inst: self.inst, emit: Box::new(emit) });
    }

    /// Where the current instruction goes to trap.
    fn trap_label(&mut self, trap: TrapId) -> Label {
        let (site, state) = (self.method.graph.traps[trap], self.state());
        if let Some(&(label, ..)) = self.traps.last().filter(|last| (last.1, last.2) == (site, state)) {
            return label;
        }
        let label = self.asm.label();
        self.traps.push((label, site, state, self.inst));
        label
    }

    fn call_trap(&mut self, TrapSite { speculation, action }: TrapSite, state: StateIndex) {
        self.compute_deferred();
        let site = |far| SiteKind::Trap { speculation, action, far, state };
        self.asm.call_as(Stub::Trap(action), site);
    }

    fn call_with_state(&mut self, stub: Stub) {
        let state = self.state();
        self.asm.call_stub(stub, Some(state));
    }

    /// Says that the next machine instruction makes the current one's null check, if it has one.
    fn may_fault(&mut self) {
        if let Some(guard) = self.selected().null_check {
            let Op::Guard { trap, .. } = self.method.graph.op(guard) else {
                unreachable!("a null check is a guard")
            };
            let resume = self.trap_label(trap);
            self.asm.null_check_site(resume);
        }
    }

    fn spin_wait(&mut self) {
        let Some((hint, count)) = self.processor.spin_wait else { return };
        for _ in 0..count {
            match hint {
                SpinHint::Isb => a64!(self.asm; isb sy),
                SpinHint::Yield => a64!(self.asm; yield),
                _ => a64!(self.asm; nop),
            }
        }
    }

    fn class_ready(&mut self, class: ClassId, result: Reg) {
        let klass = self.runtime.klass;
        self.asm.literal(X8, Literal::Class { class, narrow: false });
        self.asm.add_offset(X9, X8, klass.init_state.into());
        self.asm.load_acquire(Cell::U8, result, X9);
        self.asm.load(Cell::WORD, X8, X8, klass.init_thread);
        let initialized = u32::from(klass.fully_initialized);
        a64!(self.asm; cmp x8, X(THREAD); ccmp W(result), initialized, 0b0100, ne);
        self.asm.set(result, Cond::Eq);
    }

    /// About the square root of `n` of the first `n` ticks are true, so a long run is not spent deoptimising.
    fn stress_tick(&mut self, result: Reg) {
        self.asm.increment(self.runtime.trap_log.address + u64::from(TrapLog::STRESS_COUNTER));
        a64!(self.asm; clz x8, x9; lsr x8, x8, 1; add x8, x8, 30; lsl x8, x9, x8);
        self.asm.compare_with(Size::Bits64, X8, 0);
        self.asm.set(result, Cond::Eq);
    }
}
