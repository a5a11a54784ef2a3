//! What an entry takes over from the interpreter's frame, in the program's terms.

use seaway_compiler::typeflow::{Bytecode, SlotType};
use seaway_compiler::{Bailout, Entry};
use seaway_vm::{Bci, CatchType, MethodId, Request, Vm};

use crate::OsrEntry;

const MONITORENTER: u8 = 194;

#[derive(Clone, Debug)]
pub struct Handover {
    pub locals: Vec<Local>,
    /// The names of the variables that are in scope, but that nothing reads again.
    pub left_behind: Vec<String>,
    /// How many monitors the frame holds, a synchronized method's own included.
    pub monitors: u16,
    /// The `monitorenter` of each block that is around the entry, outermost first.
    pub entered_at: Vec<Bci>,
}

#[derive(Clone, Debug)]
pub struct Local {
    pub slot: usize,
    pub name: Option<String>,
    pub type_name: String,
}

impl Handover {
    pub fn new(vm: &dyn Vm, method: MethodId, bci: Bci) -> Result<Handover, Bailout> {
        let code = Bytecode::new(vm, &Request::new(method, Some(bci)))?;
        let (body, start) = (code.body, OsrEntry { bci }.starts(&code)?.swap_remove(0));
        let (mut locals, mut left_behind) = (Vec::new(), Vec::new());
        for (slot, &ty) in start.locals.iter().enumerate() {
            let name = body.local_name(slot, bci).map(str::to_owned);
            let type_name = match ty {
                SlotType::Dead => {
                    left_behind.extend(name);
                    continue;
                }
                SlotType::Object(class) => &vm.class(class).name,
                SlotType::Null => "null",
                SlotType::ReturnAddress(_) => "return address",
                primitive => primitive.kind().name(),
            };
            locals.push(Local { slot, name, type_name: type_name.to_owned() });
        }
        // A synchronized block has one handler, whose first range begins just after its `monitorenter`.
        let around = body
            .handlers
            .iter()
            .filter(|it| it.catches == CatchType::Any && (it.start..it.end).contains(&bci));
        let first_start =
            |target| body.handlers.iter().filter(|it| it.target == target).map(|it| it.start).min();
        let mut entered_at: Vec<Bci> = around
            .filter_map(|handler| first_start(handler.target)?.checked_sub(1))
            .filter(|&before| body.code[before as usize] == MONITORENTER)
            .collect();
        entered_at.sort_unstable();
        entered_at.dedup();
        Ok(Handover { locals, left_behind, monitors: start.locks, entered_at })
    }
}
