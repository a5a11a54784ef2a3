//! `seaway compile`

use std::path::PathBuf;
use std::process::ExitCode;

use seaway::vm::Cpu;
use seaway::vm::MethodPattern;
use seaway::{Error, Options, Origin, graph_file};

use super::output::OutputArgs;
use super::{CompilerArgs, EntryArgs, InputArgs, warn_of_load_failures};

/// Compile one method with no JVM, and print the stages
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  seaway compile jrt:java.base 'java.util.Arrays::hashCode(int[])'
  seaway compile examples/Ledger.java Ledger::total --line 15 --print ir,asm
  seaway compile examples/Dice.java Dice::roll --print remarks
  seaway compile examples/Dice.java Dice::roll -o roll.html
  seaway compile examples/Dice.java Dice::roll --format dot | dot -Tsvg > roll.svg
  seaway compile examples/Dice.java Dice::roll --print parse -o roll.graph
  seaway compile examples/Dice.java Dice::roll --format gas | llvm-mca -mtriple=aarch64 -mcpu=neoverse-n1
  seaway compile app.jar com.example.Main::main --class-path lib.jar --print all -o main.txt")]
pub(super) struct Compile {
    #[command(flatten)]
    input: InputArgs,
    /// As pkg.Class::name, with (int[], String) or a descriptor to choose an overload
    method: MethodPattern,
    #[command(flatten)]
    entry: EntryArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    compiler: CompilerArgs,
}

impl Compile {
    pub(super) fn execute(self, jdk: Option<PathBuf>, cpu: Option<Cpu>) -> Result<ExitCode, Error> {
        let options = Options { verify: true, ..self.compiler.options(self.output.stages()?)? };
        let input = self.input.with_jdk(jdk);
        let source_options = self.input.classes.source_options();
        let classes = input.open_with(&source_options)?.for_cpu(cpu.unwrap_or_default());
        let (pattern, bci) = self.entry.resolve(Origin::Classes(&classes), self.method)?;
        let method = classes.choose(&pattern)?;
        if self.output.is_graph_file() {
            let files = graph_file::write(&classes, &method, bci, &options);
            warn_of_load_failures(&classes);
            let disabled = || Error::Usage("a disabled pass leaves no graph; print another stage".to_owned());
            self.output.write_text(&files?.first().ok_or_else(disabled)?.text)?;
            return Ok(ExitCode::SUCCESS);
        }
        let sources =
            self.output.sources(input.jdk.as_deref())?.read_as(&source_options)?.near(&input, &classes);
        let result = seaway::compile(&classes, &method, bci, &options);
        warn_of_load_failures(&classes);
        if let Err(Error::Uncompiled(uncompiled)) = &result {
            self.output.write_partial(uncompiled)?;
        }
        self.output.write(&[result?], &sources)?;
        Ok(ExitCode::SUCCESS)
    }
}
