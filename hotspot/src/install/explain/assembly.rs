//! The listing that `-XX:+PrintAssembly` shows, in the form of HotSpot's disassembler, which few JDKs come with.

use std::fmt::Write;

use seaway_vm::commentary::{Instruction, Origin};

use super::{Installed, in_one_line};

const COMMENT_COLUMN: usize = 60;

impl Installed<'_> {
    /// `method_address` is that of the VM's structure for the method.
    pub(super) fn assembly(&self, method_address: u64) -> String {
        let (vm, instructions) = (self.answers(), &self.commentary.instructions);
        let method = vm.method(self.request.method);
        let class = vm.class(method.holder).name.replace('.', "/");
        let [name, descriptor, class] = [&method.name, &method.descriptor, &class].map(|it| in_one_line(it));
        let size = 4 * instructions.len() as u64;

        let mut text = format!("Compiled method {}\n", self.title());
        _ = writeln!(text, " main code      [{:#018x},{:#018x}] = {size}", self.start, self.start + size);
        // This is JITWatch's name for AArch64.
        _ = writeln!(text, "[Disassembling for mach='arm-64']");
        _ = writeln!(text, "  # {{method}} {{{method_address:#018x}}} '{name}' '{descriptor}' in '{class}'");
        _ = writeln!(text, "[Entry Point]");
        let mut shown = None;
        for instruction in instructions {
            self.write_instruction(&mut text, instruction);
            if let Some(origin) = self.commentary.origin_at(instruction.offset)
                && shown.replace(origin) != Some(origin)
            {
                self.write_origin(&mut text, origin);
            }
        }
        text + "[/Disassembly]\n"
    }

    fn write_instruction(&self, text: &mut String, instruction: &Instruction) {
        let address = |offset: u32| format!("{:#018x}", self.start + u64::from(offset));
        for heading in &instruction.headings {
            _ = writeln!(text, " ;; {}", heading.trim_start_matches("; "));
        }
        let target = instruction.target.map(address).unwrap_or_default();
        let line = format!("  {}:   {}{target}", address(instruction.offset), instruction.text);
        _ = match instruction.comment.as_str() {
            "" => writeln!(text, "{line}"),
            comment => writeln!(text, "{line:COMMENT_COLUMN$}; {}", in_one_line(comment)),
        };
    }

    fn write_origin(&self, text: &mut String, origin: Origin) {
        for (method, bci) in self.commentary.frames(origin) {
            let lines = self.answers().body(method).map_or(&[][..], |body| &body.lines);
            let line = lines.iter().rfind(|line| line.0 <= bci).map(|line| format!(" (line {})", line.1));
            let (name, line) = (self.name(method), line.unwrap_or_default());
            _ = writeln!(text, "{:COMMENT_COLUMN$}; - {name}@{bci}{line}", "");
        }
    }
}
