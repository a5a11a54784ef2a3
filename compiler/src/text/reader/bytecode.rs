//! Ties a file's scopes, states, traps and calls to the bytecode that passes will look at.

use seaway_vm::{Bci, MethodId, Operand, Request};

use super::stand_in::INVOKE_LENGTH;
use super::statement::Statement;
use super::{Code, Read, Reader, error};
use crate::NormalEntry;
use crate::ir::{CallId, FrameId, Op, Position, Scope, ScopeId};
use crate::text::{defaults, words};

const SAME_CLASSES: &str = "put the classes that the graph was made from on the class path";

impl<'t> Reader<'t, '_> {
    pub(super) fn add_scope(&mut self, line: usize, method: MethodId, caller: Option<Position>) -> ScopeId {
        self.scope_lines.push(line);
        self.graph.scopes.push(Scope { method, caller, interpreter_words: 0 })
    }

    pub(super) fn fit_to_bytecode(&mut self, code: &mut Code<'t>) -> Read {
        self.make_up_method(code)?;
        self.analyse_scopes()?;
        for it in code.statements() {
            let position = it.site.or(it.position).unwrap_or(defaults::position(&self.graph));
            match it.op {
                Op::Guard { trap, .. } | Op::Trap(trap) => {
                    let speculation = &mut self.graph.traps[trap].speculation;
                    (speculation.method, speculation.bci) =
                        (self.graph.scopes[position.scope].method, position.bci);
                }
                Op::State { frame, .. } => self.lay_out(it, frame, position)?,
                Op::Call(call) | Op::Invoke(call) => self.find_invoke(it.line, call, position)?,
                _ => {}
            }
        }
        Ok(())
    }

    fn make_up_method(&mut self, code: &mut Code<'t>) -> Read {
        let Some(mut stand_in) = self.stand_in.take() else { return Ok(()) };
        for it in
            code.statements().filter(|it| it.site.or(it.position).is_none_or(|at| at.scope == ScopeId(0)))
        {
            stand_in
                .locals
                .extend(it.keys.iter().filter(|&&key| key != "lock" && words::stack_slot(key).is_none()));
            let (Op::Call(call) | Op::Invoke(call)) = it.op else { continue };
            let bci = it.position.map(|position| position.bci).or(stand_in.free_bci().map(Bci::from));
            let Some(bci) = bci.filter(|&bci| stand_in.add_call(bci, self.graph.calls[call])) else {
                let remedy =
                    format!("keep calls {INVOKE_LENGTH} bcis apart and above 0, or give them no position");
                return Err(error(it.line, "there is no room for an invoke at this call's bci", remedy));
            };
            it.position = Some(Position { scope: ScopeId(0), bci });
        }
        let method = stand_in.declare(self.lookup);
        (self.graph.request.method, self.graph.scopes[ScopeId(0)].method) = (method, method);
        Ok(())
    }

    /// Even an OSR entry gets the typeflow of a call, since its own blocks are never parsed again.
    fn analyse_scopes(&mut self) -> Read {
        let graph = &mut self.graph;
        for (scope, &line) in graph.scopes.ids().zip(&self.scope_lines) {
            let method = graph.scopes[scope].method;
            let flow = match graph.parsed.scopes.values().iter().find(|flow| flow.code.id == method) {
                Some(&flow) => flow,
                None => (graph.storage)
                    .analyse(&Request { method, osr_bci: None, ..graph.request }, &NormalEntry)
                    .map_err(|bailout| {
                        error(line, bailout.to_string(), "name a method that can be compiled")
                    })?,
            };
            let body = flow.code.body;
            graph.scopes[scope].interpreter_words = u32::from(body.max_locals) + u32::from(body.max_stack);
            graph.parsed.scopes.push(flow);
        }
        Ok(())
    }

    /// Finds the slot of each of a state's values, and puts them in the order of the slots.
    fn lay_out(&mut self, state: &mut Statement, frame: FrameId, position: Position) -> Read {
        let body = self.graph.parsed.scopes[position.scope].code.body;
        let (layout, locals) = (&mut self.graph.frames[frame], u32::from(body.max_locals));
        let (mut slots, mut locks) = (Vec::new(), Vec::new());
        for (&key, &value) in state.keys.iter().zip(&state.values) {
            if key == "lock" {
                locks.push(value);
            } else if let Some(height) = words::stack_slot(key).filter(|&height| height < u16::MAX) {
                layout.stack = layout.stack.max(height + 1);
                slots.push((locals + u32::from(height), value));
            } else if let Some(slot) =
                words::local_slot(body, position.bci, key).filter(|&slot| slot < locals)
            {
                slots.push((slot, value));
            } else {
                let remedy = format!("name one by its slot, as `l0`, or {SAME_CLASSES}");
                return Err(error(state.line, format!("the method has no local `{key}` there"), remedy));
            }
        }
        slots.sort_by_key(|entry| entry.0);
        if slots.windows(2).any(|pair| pair[0].0 == pair[1].0) {
            return Err(error(state.line, "the state gives one slot two values", "remove one of them"));
        }
        layout.locks = u16::try_from(locks.len())
            .map_err(|_| error(state.line, "the state holds too many locks", "remove some"))?;
        (layout.position, layout.locals) = (position, body.max_locals);
        layout.slots = slots.iter().map(|entry| entry.0).collect();
        state.values = slots.iter().map(|entry| entry.1).chain(locks).collect();
        Ok(())
    }

    fn find_invoke(&mut self, line: usize, call: CallId, position: Position) -> Read {
        let (vm, body) = (self.graph.vm, self.graph.parsed.scopes[position.scope].code.body);
        let called = vm.method(self.graph.calls[call].callee);
        let named = match body.operand(position.bci) {
            Some(Operand::Callee(callee)) => Some((callee.method, vm.method(callee.method))),
            _ => None,
        };
        let Some((id, named)) = named.filter(|(_, named)| {
            (named.is_static, &named.parameters, named.result)
                == (called.is_static, &called.parameters, called.result)
        }) else {
            let cause = format!("the method has no invoke at bci {} that could make this call", position.bci);
            return Err(error(line, cause, format!("correct the call's position, or {SAME_CLASSES}")));
        };
        // An adapter may have the name and descriptor of a declared method.
        if (named.holder, &named.name, &named.descriptor) == (called.holder, &called.name, &called.descriptor)
        {
            self.graph.calls[call].callee = id;
        }
        Ok(())
    }
}
