//! Reads what a node's line has in square brackets.

use super::cursor::Cursor;
use super::statement::Statement;
use super::{Read, Reader, declarations};
use crate::ir::{CallSite, Dispatch, NodeId, Op, Probability};
use crate::text::mnemonics;

impl<'t> Reader<'t, '_> {
    pub(super) fn details(&mut self, at: &mut Cursor<'t>, it: &mut Statement<'t>) -> Read {
        let keys: &[&str] = match it.op {
            Op::If(_) => &["probability", "counts"],
            Op::Guard { .. } => &["action", "site", "counts"],
            Op::Trap(_) => &["action", "site"],
            Op::Call(_) | Op::Invoke(_) => &["offset", "unwinds", "fallback"],
            Op::State { .. } => &["frame", "stack", "elides-lock"],
            Op::Assert(_) => &["belief", "stage", "node"],
            Op::Raw(_) => &["ordered", "slice"],
            Op::Native(_) => &["addresses", "writes"],
            _ => &[],
        };
        at.details(keys, |key, at| {
            match (key, &mut it.op) {
                ("probability", Op::If(probability)) => *probability = Probability::new(at.probability()?),
                ("counts", _) => it.counters.push(self.operand(at)?),
                ("site" | "frame", _) => it.site = Some(self.position(at)?),
                ("action", Op::Guard { trap, .. } | Op::Trap(trap)) => {
                    self.graph.traps[*trap].action =
                        at.word_as("keep, recompile or reprofile", mnemonics::variant)?;
                }
                (_, Op::Call(call) | Op::Invoke(call)) => match (key, &mut self.graph.calls[*call]) {
                    ("unwinds", call) => call.unwinds = true,
                    ("fallback", call) => call.is_fallback = true,
                    (_, CallSite { dispatch: Dispatch::Vtable(offset), .. }) => *offset = at.number()?,
                    _ => return Err(at.error("only call.vtable has an offset", "remove it")),
                },
                ("stack", Op::State { frame, .. }) => self.graph.frames[*frame].stack = at.number()?,
                ("elides-lock", Op::State { frame, .. }) => {
                    self.graph.frames[*frame].elides_method_lock = true
                }
                ("belief", Op::Assert(id)) => self.graph.assertions[*id].belief = at.quoted('"')?.into(),
                ("stage", Op::Assert(id)) => self.graph.assertions[*id].stage = declarations::stage_name(at)?,
                ("node", Op::Assert(id)) => self.graph.assertions[*id].node = NodeId(at.number()?),
                ("ordered", Op::Raw(access)) => access.is_ordered = true,
                ("slice", Op::Raw(access)) => access.slice = self.slice(at)?,
                ("addresses", Op::Native(call)) => call.addresses = at.number()?,
                ("writes", Op::Native(call)) => call.writes = Some(self.slice(at)?),
                _ => unreachable!("each op's keys are listed above"),
            }
            Ok(())
        })
    }
}
