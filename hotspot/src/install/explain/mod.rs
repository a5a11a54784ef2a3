//! Shows what was decided and emitted for a method that has been installed, as the VM's controls ask.
//!
//! The texts go through the VM's own output, and so reach its log too.

mod assembly;
mod inlining;
mod log;

use seaway_vm::commentary::Commentary;
use seaway_vm::{MethodId, Request, Vm};

use crate::live::LiveVm;
use crate::wire::{MethodAddress, Print};
pub(crate) use log::Log;

/// Code that the VM has taken.
pub(super) struct Installed<'a> {
    pub(super) vm: &'a LiveVm<'a>,
    pub(super) request: &'a Request,
    pub(super) commentary: &'a Commentary,
    pub(super) compile_id: u32,
    pub(super) start: u64,
}

impl Installed<'_> {
    /// The code is in use by now, so a text that the agent cannot take is dropped and is no failure.
    pub(super) fn explain(&self, log: Option<&Log>) {
        let (brief, connection) = (&self.vm.brief, self.vm.connection);
        let print = |text: String| _ = connection.ask(&Print { text: text.into_bytes(), is_warning: false });
        if brief.prints_inlining {
            print(self.inlining_tree());
        }
        if !self.commentary.instructions.is_empty()
            && let Ok(address) = connection.ask(&MethodAddress { method: self.request.method })
        {
            print(self.assembly(address));
        }
        if let Some(log) = log.filter(|_| brief.is_logged) {
            log.add(self.compile_id, self.parse_phase());
        }
    }

    fn title(&self) -> String {
        let entry = self.request.osr_bci.map(|bci| format!(" @ {bci}")).unwrap_or_default();
        let (id, method) = (self.compile_id, self.request.method);
        format!("(Seaway) {id} {}{entry} ({} bytes)", self.name(method), self.size(method))
    }

    fn name(&self, method: MethodId) -> String {
        in_one_line(&self.answers().method_name(method))
    }

    fn size(&self, method: MethodId) -> u32 {
        self.answers().method(method).code_size
    }

    fn answers(&self) -> &dyn Vm {
        self.vm
    }
}

/// A name may have any character, and the tools that read these texts go line by line.
fn in_one_line(text: &str) -> String {
    let is_plain = |letter: char| !letter.is_control() && !matches!(letter, '\u{fffe}' | '\u{ffff}');
    text.chars()
        .map(|it| if is_plain(it) { it.to_string() } else { it.escape_unicode().to_string() })
        .collect()
}
