//! The tree that `-XX:+PrintInlining` shows.

use std::fmt::Write;

use seaway_vm::commentary::{Decision, Treatment};

use super::Installed;

/// Where C2 puts the calls of the compiled method itself.
const MARGIN: usize = 30;

impl Installed<'_> {
    pub(super) fn inlining_tree(&self) -> String {
        let mut text = format!("Inlining {}\n", self.title());
        self.write_calls(&mut text, 0, MARGIN);
        text
    }

    /// The calls that one scope makes.
    pub(super) fn decisions_in(&self, scope: usize) -> &[Decision] {
        let all = &self.commentary.decisions;
        &all[all.partition_point(|it| it.call.scope < scope)
            ..all.partition_point(|it| it.call.scope <= scope)]
    }

    fn write_calls(&self, text: &mut String, scope: usize, margin: usize) {
        for &Decision { call, callee, treatment, reason } in self.decisions_in(scope) {
            let verdict = match treatment {
                Treatment::Inlined { .. } => format!("inline: {reason}"),
                Treatment::Intrinsic => "(intrinsic)".into(),
                Treatment::Called => format!("failed to inline: {reason}"),
                Treatment::Dispatched => "failed to inline: virtual call".into(),
            };
            let (name, size) = (self.name(callee), self.size(callee));
            _ = writeln!(text, "{:margin$}@ {}   {name} ({size} bytes)   {verdict}", "", call.bci);
            if let Treatment::Inlined { scope } = treatment {
                self.write_calls(text, scope, margin + 2);
            }
        }
    }
}
