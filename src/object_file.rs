//! Writes compiled methods for the tools that read machine code: objdump, gdb and llvm-mca.
//!
//! The code is as the compiler left it, so the VM has not filled in its calls and constants. It can be read and
//! analysed, but not linked and run.
//!
//! ```
//! let input = seaway::Input::new("examples/Dice.java");
//! let classes = input.open()?;
//! let method = classes.choose(&"Dice::roll".parse()?)?;
//! let options = seaway::Options::printing(seaway::object_file::STAGES);
//! let compiled = [seaway::compile(&classes, &method, None, &options)?];
//! let sources = seaway::Sources::default().near(&input, &classes);
//! assert!(seaway::object_file::elf(&compiled, &sources)?.starts_with(b"\x7fELF"));
//! assert!(seaway::object_file::gas(&compiled, &sources)?.contains("LLVM-MCA-BEGIN"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod dwarf;
mod elf;
mod gas;

use std::collections::HashSet;

pub use elf::elf;
pub use gas::gas;
use seaway_compiler::report::{At, GraphView, InstructionView};

use crate::export::plain;
use crate::{Compiled, Error, Sources};

/// The stages that a compilation must have printed.
pub const STAGES: &[&str] = &["lower", "asm"];

const INSTRUCTION_BYTES: u32 = 4;
/// That of the VM's code, which the padding before loops relies on.
const ALIGNMENT: u64 = 64;

/// One compilation in a file.
struct Function<'a> {
    compiled: &'a Compiled,
    graph: &'a GraphView,
    /// As `pkg.Class.name`, with `.osr18` for an OSR entry and a number if that is taken.
    symbol: String,
    /// The source file of each of the report's methods.
    files: Vec<String>,
}

impl<'a> Function<'a> {
    fn all(compilations: &'a [Compiled], sources: &Sources) -> Result<Vec<Function<'a>>, Error> {
        let mut taken = HashSet::new();
        let function = |compiled: &'a Compiled| {
            let report = &compiled.report;
            let graph = report.graph(STAGES[0]).ok_or_else(|| {
                Error::Usage(
                    "an object file needs a compilation that printed `object_file::STAGES`".to_owned(),
                )
            })?;
            let entry = report.osr_bci.map(|bci| format!(".osr{bci}")).unwrap_or_default();
            let name = symbol(&format!("{}.{}{entry}", report.methods[0].class, report.methods[0].name));
            let mut names = [name.clone()].into_iter().chain((2..).map(|number| format!("{name}.{number}")));
            let symbol = names.find(|name| taken.insert(name.clone())).expect("there is no end of names");
            let files =
                report.methods.iter().map(|it| plain(&sources.path(&it.class).to_string_lossy())).collect();
            Ok(Function { compiled, graph, symbol, files })
        };
        compilations.iter().map(function).collect()
    }

    fn instructions(&self) -> &'a [InstructionView] {
        &self.compiled.report.assembly
    }

    /// Constants follow them.
    fn instruction_bytes(&self) -> u32 {
        self.instructions().len() as u32 * INSTRUCTION_BYTES
    }

    /// Where each instruction comes from. One that has no place of its own goes with the one before.
    fn places(&self) -> Vec<At> {
        let mut at = At { scope: 0, bci: self.compiled.report.osr_bci.unwrap_or(0) };
        let place = |instruction: &InstructionView| {
            at = instruction.at.unwrap_or(at);
            at
        };
        self.instructions().iter().map(place).collect()
    }

    fn file_and_line(&self, at: At) -> Option<(&str, u32)> {
        let report = &self.compiled.report;
        Some((&self.files[report.scopes[at.scope].method], report.line(at)?))
    }
}

/// What a call or jump that the VM links goes to. The listing leaves its operand out, and names it in the comment.
fn linked_target(instruction: &InstructionView) -> Option<String> {
    let name = instruction.comment.rsplit(", ").find(|part| !part.starts_with("throws to "))?;
    let name = name.split(" @").next().unwrap_or(name);
    matches!(&*instruction.text, "b" | "bl").then(|| format!("vm.{}", symbol(name)))
}

fn symbol(name: &str) -> String {
    let is_kept = |letter: char| letter.is_alphanumeric() || matches!(letter, '.' | '$');
    name.replace("::", ".").replace(['<', '>', ')'], "").replace(|letter| !is_kept(letter), "_")
}
