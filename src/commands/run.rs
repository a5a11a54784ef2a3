//! `seaway run`

use std::path::PathBuf;
use std::process::ExitCode;

use seaway::vm::Cpu;
use seaway::vm::{Bci, MethodPattern};
use seaway::{Call, Error, Returned};

use super::{CompilerArgs, InputArgs, count, note, print};

/// Call one static method as compiled code, and check it against the interpreter
#[derive(clap::Args)]
#[command(after_help = "\
The method is called twice: in the interpreter, to load what it uses, and then as compiled code.

Examples:
  seaway run examples/Ledger.java Ledger::total --bci 18 -- 100000
  seaway run jrt:java.base 'java.util.Arrays::hashCode(int[])' -- 1,2,3")]
pub(super) struct Run {
    #[command(flatten)]
    input: InputArgs,
    /// As pkg.Class::name, with (int[], String) or a descriptor to choose an overload
    method: MethodPattern,
    /// Enter by on-stack replacement at this loop header
    #[arg(long, value_name = "N")]
    bci: Option<Bci>,
    #[command(flatten)]
    compiler: CompilerArgs,
    /// One for each parameter: a number, true or false, a character, a string, a list with commas, or null
    #[arg(value_name = "ARG", allow_negative_numbers = true)]
    arguments: Vec<String>,
}

impl Run {
    pub(super) fn execute(self, jdk: Option<PathBuf>, cpu: Option<Cpu>) -> Result<ExitCode, Error> {
        let call = Call {
            input: self.input.with_jdk(jdk),
            method: self.method,
            osr_bci: self.bci,
            arguments: self.arguments,
            options: self.compiler.options(Vec::new())?,
        };
        let Returned { result, output, compilation } = call.run_on(cpu)?;
        output.lines().for_each(note);
        let entry =
            self.bci.map_or("its start".to_owned(), |bci| format!("bci {bci} by on-stack replacement"));
        let size = compilation.code_size;
        note(format_args!(
            "seaway: entered {} at {entry}, as {size} bytes of AArch64 code",
            compilation.method
        ));
        for trap in &compilation.traps {
            let times = count(trap.count, "time", "times");
            note(format_args!(
                "seaway: deoptimised {times} in {} at bci {}: {}",
                trap.method,
                trap.bci,
                trap.reason.name()
            ));
        }
        note("seaway: the interpreter agrees with the result");
        print(format_args!("{result}\n"))?;
        Ok(ExitCode::SUCCESS)
    }
}
