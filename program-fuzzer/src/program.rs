//! One generated program, and its text.

use std::sync::LazyLock;

use seaway_vm::Bci;
use seaway_vm::bytecode::{Instruction, loop_headers};

use crate::fragment::Fragment;
use crate::grammar::Grammar;

static JAVA: LazyLock<Grammar> = LazyLock::new(|| {
    Grammar::parse(concat!(
        include_str!("../grammars/java.grammar"),
        include_str!("../grammars/optimiser.grammar"),
        include_str!("../grammars/ranges.grammar"),
        include_str!("../grammars/idioms.grammar"),
        include_str!("../grammars/vectors.grammar"),
        include_str!("../grammars/types.grammar"),
        include_str!("../grammars/library.grammar"),
        include_str!("../grammars/runtime.grammar"),
        include_str!("../grammars/objects.grammar")
    ))
});
static BYTECODE: LazyLock<Grammar> =
    LazyLock::new(|| Grammar::parse(include_str!("../grammars/bytecode.grammar")));

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Language {
    Java,
    Bytecode,
}

/// One class in the package `fuzz`, which extends `fuzz.Program`.
#[derive(Clone, Debug)]
pub(crate) struct Program {
    pub name: String,
    pub language: Language,
    /// Decides the inputs that the driver passes.
    pub seed: u32,
    pub tree: Fragment,
}

impl Program {
    /// The program numbered `index` in a campaign. Four in five are Java, unless a language is given.
    pub(crate) fn generate(campaign_seed: u64, index: u64, language: Option<Language>) -> Program {
        let mut rng = fastrand::Rng::with_seed(fastrand::Rng::with_seed(campaign_seed).u64(..) ^ index);
        let drawn = if rng.u8(..5) < 4 { Language::Java } else { Language::Bytecode };
        let language = language.unwrap_or(drawn);
        let grammar = match language {
            Language::Java => &*JAVA,
            Language::Bytecode => &*BYTECODE,
        };
        Program {
            name: format!("P{index}"),
            language,
            seed: rng.u32(..),
            tree: grammar.generate(rng.u64(..)),
        }
    }

    pub(crate) fn file_name(&self) -> String {
        match self.language {
            Language::Java => format!("{}.java", self.name),
            Language::Bytecode => format!("{}.asm", self.name),
        }
    }

    pub(crate) fn source(&self) -> String {
        let text = self.tree.to_string().replace("<class>", &self.name);
        match self.language {
            Language::Java => lay_out_java(&text),
            Language::Bytecode => lay_out_listing(&text),
        }
    }

    /// The loop header at which to enter `test`, given its code. For half the programs it is that of the longest
    /// loop, which is nearly sure to run.
    pub(crate) fn osr_bci(&self, code: &[(Bci, Instruction)]) -> Option<Bci> {
        let headers = loop_headers(code);
        let choice = self.seed as usize >> 8;
        if choice.is_multiple_of(2) {
            return headers.get(choice / 2 % headers.len().max(1)).copied();
        }
        let branches = code.iter().flat_map(|(bci, it)| it.targets().map(move |target| (*bci, target)));
        let backward = branches.filter(|(bci, target)| target <= bci && headers.contains(target));
        backward.max_by_key(|(bci, target)| bci - target).map(|(_, target)| target)
    }
}

/// One statement a line, so that line numbers in stack traces tell statements apart.
fn lay_out_java(text: &str) -> String {
    let mut source = String::new();
    let (mut braces, mut parentheses) = (0, 0);
    let mut line = String::new();
    for character in text.chars() {
        line.push(if character == '\n' { ' ' } else { character });
        match character {
            '(' => parentheses += 1,
            ')' => parentheses -= 1,
            '{' | '}' | ';' if parentheses == 0 => {
                braces -= usize::from(character == '}');
                source += &format!("{}{}\n", "    ".repeat(braces), line.trim());
                braces += usize::from(character == '{');
                line.clear();
            }
            _ => {}
        }
    }
    source
}

fn lay_out_listing(text: &str) -> String {
    let lines = text.split([',', '\n']).map(str::trim).filter(|line| !line.is_empty());
    let indent = |line: &str| if line.starts_with('.') || line.ends_with(':') { "" } else { "    " };
    lines.map(|line| format!("{}{line}\n", indent(line))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn seed_and_index_decide_the_program() {
        let source = |seed, index| Program::generate(seed, index, None).tree.to_string();
        assert_eq!(source(1, 7), source(1, 7));
        assert_ne!(source(1, 7), source(1, 8));
        assert_ne!(source(1, 7), source(2, 7));
    }

    #[test]
    fn bytecode_programs_assemble() {
        for index in 0..300 {
            let source = Program::generate(1, index, Some(Language::Bytecode)).source();
            if let Err(error) = crate::assemble(&source) {
                panic!("{error:#} in\n{source}");
            }
        }
    }
}
