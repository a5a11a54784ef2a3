//! `seaway run`

use std::path::PathBuf;
use std::process::ExitCode;

use seaway::hotspot::Compilation;
use seaway::vm::{Cpu, MethodPattern, Reason};
use seaway::{Call, Error, Ran};

use super::output::OutputArgs;
use super::{CompilerArgs, EntryArgs, InputArgs, count, note, print, print_bytes, warn_of_load_failures};

/// Run one method as compiled code, and check it against the interpreter
#[derive(clap::Args)]
#[command(after_help = "\
A static method is called twice: in the interpreter, to load what it uses, and then as compiled code.
With --main, your program makes the call, and the method may be any.

Examples:
  seaway run examples/Ledger.java Ledger::total --line 15 -- 100000
  seaway run examples/Ledger.java Ledger::total --line 15 --compare c2 -- 100000
  seaway run jrt:java.base 'java.util.Arrays::hashCode(int[])' --print asm -- 1,2,3
  seaway run app.jar Cart::total --main com.example.Shop -- orders.csv")]
pub(super) struct Run {
    #[command(flatten)]
    input: InputArgs,
    /// As pkg.Class::name, with (int[], String) or a descriptor to choose an overload
    method: MethodPattern,
    #[command(flatten)]
    entry: EntryArgs,
    /// Run this program, which calls the method. The arguments are then the program's
    #[arg(long, value_name = "CLASS")]
    main: Option<String>,
    /// Show that compiler's code for the same entry beside Seaway's, and how often each instruction ran
    #[arg(long, value_name = "COMPILER", value_parser = ["c2"])]
    compare: Option<String>,
    /// Write a recording of each compilation into this directory
    #[arg(long, value_name = "DIR")]
    record: Option<PathBuf>,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    compiler: CompilerArgs,
    /// One for each parameter: a number, true or false, a character, a string, a list with commas, or null
    #[arg(value_name = "ARG", allow_negative_numbers = true)]
    arguments: Vec<String>,
}

impl Run {
    pub(super) fn execute(self, jdk: Option<PathBuf>, cpu: Option<Cpu>) -> Result<ExitCode, Error> {
        if self.output.is_graph_file() {
            return Err(Error::Usage(
                "a graph file holds no answers of a running VM; use `seaway compile`".into(),
            ));
        } else if self.output.needs_stdout_to_itself() {
            return Err(Error::Usage(
                "the result goes to stdout, so name a file for this format with -o".into(),
            ));
        }
        let stages = if self.output.is_wanted() { self.output.stages()? } else { Vec::new() };
        let mut run = seaway::Run::new(Call {
            input: self.input.with_jdk(jdk),
            method: self.method,
            osr_bci: self.entry.bci,
            arguments: self.arguments,
            options: self.compiler.options(stages)?,
        });
        (run.line, run.main, run.record, run.cpu) = (self.entry.line, self.main, self.record, cpu);
        (run.compares_with_c2, run.source) = (self.compare.is_some(), self.input.classes.source_options());
        let sources = self.output.sources(run.call.input.jdk.as_deref())?.read_as(&run.source)?;
        let classes = run.open()?;
        let ran = run.run_with(&classes);
        warn_of_load_failures(&classes);
        let ran = ran?;

        let is_program = run.main.is_some();
        let diverted = if is_program { &[][..] } else { &ran.stdout };
        String::from_utf8_lossy(&[diverted, &ran.stderr].concat()).lines().for_each(note);
        describe(&ran, is_program);
        if let Some(compiled) = &ran.compiled {
            self.output.write(std::slice::from_ref(compiled), &sources.near(&run.call.input, &classes))?;
        }
        ran.comparison.iter().try_for_each(|comparison| print(format_args!("{comparison}\n")))?;
        if is_program { print_bytes(&ran.stdout) } else { print(format_args!("{}\n", ran.result)) }?;
        Ok(ExitCode::SUCCESS)
    }
}

fn describe(ran: &Ran, is_program: bool) {
    for (index, compilation) in ran.compilations.iter().enumerate() {
        let Compilation { method, osr_bci, code_size, entries, traps, .. } = compilation;
        let entry =
            osr_bci.map_or("its start".to_owned(), |bci| format!("bci {bci} by on-stack replacement"));
        let times =
            entries.filter(|&times| times > 1).map(|times| format!(", {times} times")).unwrap_or_default();
        if index == 0 {
            note(format_args!(
                "seaway: entered {method} at {entry}, as {code_size} bytes of AArch64 code{times}"
            ));
            if !ran.handover.is_empty() {
                note(format_args!("seaway: the entry took over\n  {}", ran.handover.join("\n  ")));
            }
        } else {
            note(format_args!(
                "seaway: compiled it again, and entered that as {code_size} bytes of code{times}"
            ));
        }
        for trap in traps {
            let (times, reason) = (count(trap.count, "time", "times"), trap.reason.name());
            note(format_args!(
                "seaway: deoptimised {times} in {} at bci {}: {reason}",
                trap.method, trap.bci
            ));
        }
    }
    let mut last_traps = ran.compilations.last().into_iter().flat_map(|it| &it.traps);
    if is_program && last_traps.any(|trap| matches!(trap.reason, Reason::Unresolved | Reason::Uninitialized))
    {
        note(
            "seaway: the interpreter took over where the program had not been before; \
             more calls would be compiled again",
        );
    }
    if ran.exit_code != 0 {
        note(format_args!("seaway: the program exited with status {}", ran.exit_code));
    }
    let what = if is_program { "output" } else { "result" };
    if ran.depends_on_identity_hashes {
        note(format_args!(
            "seaway: the {what} depends on identity hashes, which differ from one JVM to the next; \
             with those made equal, the interpreter agrees"
        ));
    } else {
        note(format_args!("seaway: the interpreter agrees with the {what}"));
    }
}
