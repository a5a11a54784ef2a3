//! `seaway compile`

use std::path::PathBuf;
use std::process::ExitCode;

use seaway::vm::{Bci, MethodPattern};
use seaway::{Error, Options};

use super::{CompilerArgs, Format, InputArgs, note, print, write_file};

/// Compile one method with no JVM, and print the stages
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  seaway compile jrt:java.base 'java.util.Arrays::hashCode(int[])'
  seaway compile examples/Ledger.java Ledger::total --bci 18 --print ir,asm
  seaway compile app.jar com.example.Main::main --class-path lib.jar --print all -o main.txt")]
pub(super) struct Compile {
    #[command(flatten)]
    input: InputArgs,
    /// As pkg.Class::name, with (int[], String) or a descriptor to choose an overload
    method: MethodPattern,
    /// Compile the on-stack replacement entry at this bytecode index
    #[arg(long, value_name = "N")]
    bci: Option<Bci>,
    /// bytecode, typeflow, a pass's name, ir (the optimised graph), asm or all
    #[arg(long, value_name = "STAGE", value_delimiter = ',', default_value = "asm")]
    print: Vec<String>,
    /// How to print the stages
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Write to this file, not to stdout
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    compiler: CompilerArgs,
}

impl Compile {
    pub(super) fn execute(self, jdk: Option<PathBuf>) -> Result<ExitCode, Error> {
        let options = Options { verify: true, ..self.compiler.options(self.print)? };
        let classes = self.input.with_jdk(jdk).open()?;
        let compiled = seaway::compile(&classes, &classes.choose(&self.method)?, self.bci, &options)?;
        for failure in classes.load_failures() {
            note(format_args!("warning: {failure}; code that needs it traps to the interpreter"));
        }
        let text = self.format.render(&compiled.listings);
        match &self.output {
            Some(path) => write_file(path, &text)?,
            None => print(text)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}
