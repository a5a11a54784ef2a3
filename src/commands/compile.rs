//! `seaway compile`

use std::path::PathBuf;
use std::process::ExitCode;

use seaway::vm::Cpu;
use seaway::vm::{Bci, MethodPattern};
use seaway::{Error, Options, graph_file};

use super::output::OutputArgs;
use super::{CompilerArgs, InputArgs, warn_of_load_failures};

/// Compile one method with no JVM, and print the stages
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  seaway compile jrt:java.base 'java.util.Arrays::hashCode(int[])'
  seaway compile examples/Ledger.java Ledger::total --bci 18 --print ir,asm
  seaway compile examples/Dice.java Dice::roll --print remarks
  seaway compile examples/Dice.java Dice::roll -o roll.html
  seaway compile examples/Dice.java Dice::roll --format dot | dot -Tsvg > roll.svg
  seaway compile examples/Dice.java Dice::roll --print parse -o roll.graph
  seaway compile app.jar com.example.Main::main --class-path lib.jar --print all -o main.txt")]
pub(super) struct Compile {
    #[command(flatten)]
    input: InputArgs,
    /// As pkg.Class::name, with (int[], String) or a descriptor to choose an overload
    method: MethodPattern,
    /// Compile the on-stack replacement entry at this bytecode index
    #[arg(long, value_name = "N")]
    bci: Option<Bci>,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    compiler: CompilerArgs,
}

impl Compile {
    pub(super) fn execute(self, jdk: Option<PathBuf>, cpu: Option<Cpu>) -> Result<ExitCode, Error> {
        let options = Options { verify: true, ..self.compiler.options(self.output.stages()?)? };
        let input = self.input.with_jdk(jdk);
        let classes = input.open()?.for_cpu(cpu.unwrap_or_default());
        if self.output.is_graph_file() {
            let files = graph_file::write(&classes, &classes.choose(&self.method)?, self.bci, &options);
            warn_of_load_failures(&classes);
            let disabled = || Error::Usage("a disabled pass leaves no graph; print another stage".to_owned());
            self.output.write_text(&files?.first().ok_or_else(disabled)?.text)?;
            return Ok(ExitCode::SUCCESS);
        }
        let sources = self.output.sources(input.jdk.as_deref())?.near(&input, &classes);
        let result = seaway::compile(&classes, &classes.choose(&self.method)?, self.bci, &options);
        warn_of_load_failures(&classes);
        if let Err(Error::Uncompiled(uncompiled)) = &result {
            self.output.write_partial(uncompiled)?;
        }
        self.output.write(&[result?], &sources)?;
        Ok(ExitCode::SUCCESS)
    }
}
