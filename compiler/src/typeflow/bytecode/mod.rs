//! A method's instructions, cut into runs that are entered only at the top and lie under one set of handlers.

mod liveness;

use seaway_vm::bytecode::{self, Instruction};
use seaway_vm::{Bci, Body, CatchType, Method, MethodId, Request, Vm};
use smallvec::SmallVec;

use super::limits::Budget;
use crate::id::{Id, Table};
use crate::{Bailout, EntryProblem};
use liveness::Liveness;

id! {
    /// Runs are numbered in the order of their bcis.
    pub(crate) RunId
}

impl RunId {
    pub(crate) const FIRST: RunId = RunId(0);
}

#[derive(Clone, Debug)]
pub(crate) struct Run {
    pub start: Bci,
    /// Indices into [`Bytecode::instructions`].
    pub instructions: std::ops::Range<usize>,
    /// Those that cover it, in the order in which they are tried, up to the first that catches everything.
    pub handlers: SmallVec<[(CatchType, Bci); 2]>,
    /// Where control may go without an exception. A `ret` may return to any `jsr`.
    pub successors: SmallVec<[RunId; 2]>,
}

pub struct Bytecode<'vm> {
    pub vm: &'vm dyn Vm,
    pub id: MethodId,
    pub method: &'vm Method,
    pub body: &'vm Body,
    pub(crate) instructions: Vec<(Bci, Instruction)>,
    pub(crate) runs: Table<RunId, Run>,
    pub(crate) entry: RunId,
    pub(crate) liveness: Liveness,
    /// Whether dead locals keep their values, for a debugger or for the VM itself.
    pub(crate) keeps_locals: bool,
}

impl<'vm> Bytecode<'vm> {
    /// The method of a request, with a run that starts at its entry.
    pub fn new(vm: &'vm dyn Vm, request: &Request) -> Result<Self, Bailout> {
        let body = vm.body(request.method).ok_or(Bailout::NoBytecode)?;
        let mut code = Bytecode {
            vm,
            id: request.method,
            method: vm.method(request.method),
            body,
            instructions: bytecode::decode(&body.code)?,
            runs: Table::default(),
            entry: RunId::FIRST,
            liveness: Liveness::default(),
            keeps_locals: request.debugger.all_locals,
        };
        // The interpreter reads the receiver when it returns from here, although no instruction does.
        code.keeps_locals |= code.is_object_constructor();
        let entry = request.osr_bci.unwrap_or(0);
        code.cut_into_runs(entry)?;
        code.entry = code.run_at(entry);
        code.liveness = Liveness::new(&code)?;
        Ok(code)
    }

    /// The error for an entry that cannot be made.
    pub fn illegal_entry(&self, bci: Bci, problem: EntryProblem) -> Bailout {
        Bailout::IllegalEntry { bci, problem, loop_headers: bytecode::loop_headers(&self.instructions) }
    }

    pub(crate) fn is_object_constructor(&self) -> bool {
        self.method.holder == self.vm.runtime().classes.object && self.method.name == "<init>"
    }

    pub(crate) fn instruction_at(&self, bci: Bci) -> &Instruction {
        &self.instructions[self.index_of(bci).expect("an instruction starts there")].1
    }

    pub(crate) fn invoke_at(&self, bci: Bci) -> bytecode::Invoke {
        match *self.instruction_at(bci) {
            Instruction::Invoke(invoke) => invoke,
            _ => unreachable!("a call stands at an invoke"),
        }
    }

    /// The run that starts at a bci.
    pub(crate) fn run_at(&self, start: Bci) -> RunId {
        RunId::new(self.runs.values().partition_point(|run| run.start < start))
    }

    /// The bci after the instruction with this index.
    pub(crate) fn bci_after(&self, index: usize) -> Bci {
        self.instructions.get(index + 1).map_or(self.body.code.len() as Bci, |next| next.0)
    }

    /// The runs that a run can lead to, by an exception or not.
    pub(crate) fn all_successors(&self, run: RunId) -> impl DoubleEndedIterator<Item = RunId> {
        let run = &self.runs[run];
        run.successors.iter().copied().chain(run.handlers.iter().map(|handler| self.run_at(handler.1)))
    }

    /// The index of the instruction at a bci, or else that of the next one.
    fn index_of(&self, bci: Bci) -> Result<usize, usize> {
        self.instructions.binary_search_by_key(&bci, |instruction| instruction.0)
    }

    fn cut_into_runs(&mut self, entry: Bci) -> Result<(), Bailout> {
        let starts = self.run_starts(entry)?;
        let (mut tests, mut edges) = (Budget::HANDLER_TESTS, Budget::EDGES);
        tests.spend(starts.len() * self.body.handlers.len())?;
        self.runs = Table::with_capacity(starts.len());
        for (at, &first) in starts.iter().enumerate() {
            let start = self.instructions[first].0;
            let mut handlers = SmallVec::new();
            for handler in
                self.body.handlers.iter().filter(|handler| (handler.start..handler.end).contains(&start))
            {
                handlers.push((handler.catches, handler.target));
                if handler.catches == CatchType::Any {
                    break;
                }
            }
            edges.spend(handlers.len())?;
            let instructions = first..starts.get(at + 1).copied().unwrap_or(self.instructions.len());
            self.runs.push(Run { start, instructions, handlers, successors: SmallVec::new() });
        }
        for run in self.runs.ids() {
            self.runs[run].successors = self.successors_of(run);
            edges.spend(self.runs[run].successors.len())?;
        }
        Ok(())
    }

    /// The indices of the instructions that start runs, in ascending order.
    fn run_starts(&self, entry: Bci) -> Result<SmallVec<[usize; 32]>, Bailout> {
        let end = self.body.code.len() as Bci;
        if end == 0 {
            return Err(Bailout::invalid(0, "the code is empty"));
        }
        let entry = self.index_of(entry).map_err(|next| {
            let inside = EntryProblem::InsideInstruction(self.instructions[next - 1].0);
            self.illegal_entry(entry, if entry >= end { EntryProblem::PastTheEnd } else { inside })
        })?;
        let mut starts: SmallVec<[usize; 32]> = smallvec::smallvec![0, entry];
        // The return addresses in the locals choose the copy of a handler, and a run reaches only one copy.
        let has_subroutines = self.instructions.iter().any(|(_, it)| matches!(it, Instruction::Jsr(_)));
        for (index, (bci, instruction)) in self.instructions.iter().enumerate() {
            let count = starts.len();
            for target in instruction.targets() {
                starts.push(
                    self.index_of(target)
                        .map_err(|_| Bailout::invalid(*bci, "a branch lands inside an instruction"))?,
                );
            }
            let may_change_callers = has_subroutines && matches!(instruction, Instruction::Store(..));
            if starts.len() > count || !instruction.falls_through() || may_change_callers {
                starts.push(index + 1);
            }
        }
        for handler in &self.body.handlers {
            if handler.start >= handler.end {
                return Err(Bailout::invalid(handler.start, "a handler covers no instruction"));
            }
            for bci in
                [handler.start, handler.target].into_iter().chain(Some(handler.end).filter(|&bci| bci != end))
            {
                starts.push(
                    self.index_of(bci)
                        .map_err(|_| Bailout::invalid(bci, "a handler's bounds are not at instructions"))?,
                );
            }
        }
        starts.sort_unstable();
        starts.dedup();
        starts.retain(|start| *start < self.instructions.len());
        Ok(starts)
    }

    fn successors_of(&self, run: RunId) -> SmallVec<[RunId; 2]> {
        let last_of = |run: RunId| &self.instructions[self.runs[run].instructions.end - 1].1;
        let after = |run: RunId| Some(RunId(run.0 + 1)).filter(|next| next.index() < self.runs.len());
        match last_of(run) {
            Instruction::Ret(_) => self
                .runs
                .ids()
                .filter(|&caller| matches!(last_of(caller), Instruction::Jsr(_)))
                .filter_map(after)
                .collect(),
            last => {
                let next = if last.falls_through() { after(run) } else { None };
                next.into_iter().chain(last.targets().map(|target| self.run_at(target))).collect()
            }
        }
    }
}
