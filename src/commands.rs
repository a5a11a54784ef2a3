//! The subcommands, and the arguments and output that several of them share.

mod bisect;
mod colour;
mod compile;
mod diff;
mod doctor;
mod home;
mod java;
mod list;
mod opt;
mod output;
mod replay;
mod run;
mod serving;
mod snapshot;
mod stats;
mod subject;
mod tool;
mod world;

use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, CommandFactory, Parser, Subcommand};
use seaway::classpath::ClassPath;
use seaway::vm::{Bci, Cpu, MethodPattern};
use seaway::{Error, Input, Options, Origin, SourceOptions, Uncompiled};

const AFTER_HELP: &str = "\
INPUT is a .class, .jar, .war, .jmod or .java file, a directory of packages, or jrt:MODULE for a module of the JDK.
METHOD is pkg.Class::name, with (int[], String) or a descriptor to choose an overload, and * for anything.

Examples:
  seaway list examples/Ledger.java
  seaway run examples/Ledger.java Ledger::total --line 15 -- 100000
  seaway compile jrt:java.base 'java.util.Arrays::hashCode(int[])'
  seaway compile examples/Dice.java Dice::roll --print remarks
  seaway compile examples/Dice.java Dice::roll -o roll.html
  seaway java --stats -- -jar app.jar";

/// A sea-of-nodes compiler from JVM bytecode to AArch64, offline or as HotSpot's top-tier JIT
#[derive(Parser)]
#[command(name = "seaway", version, after_help = AFTER_HELP)]
pub(crate) struct Cli {
    #[command(subcommand)]
    command: Command,
    /// The JDK to use: 17, 21 or 25, or its home [default: one that is installed, or 17 to run code]
    #[arg(long, global = true, value_name = "RELEASE|DIR", display_order = 100)]
    jdk: Option<PathBuf>,
    /// The processor to emulate, or offline to compile for [default: neoverse-n1]
    #[arg(long, global = true, value_name = "NAME", display_order = 100, value_parser = cpu_parser())]
    cpu: Option<Cpu>,
}

fn cpu_parser() -> impl TypedValueParser<Value = Cpu> {
    PossibleValuesParser::new(Cpu::ALL.iter().map(|cpu| cpu.name())).try_map(|name| name.parse::<Cpu>())
}

#[derive(Subcommand)]
enum Command {
    List(list::List),
    Compile(compile::Compile),
    Opt(opt::Opt),
    Run(run::Run),
    Java(java::Java),
    Home(home::Home),
    #[command(hide = true)]
    Tool(tool::Tool),
    Stats(stats::Stats),
    World(world::World),
    Replay(replay::Replay),
    Bisect(bisect::Bisect),
    Snapshot(snapshot::Snapshot),
    Diff(diff::Diff),
    /// Show which runtime was found or fetched, and what to do about anything missing
    Doctor,
    /// Print a script that completes commands and options in a shell
    #[command(after_help = "\
Examples:
  seaway completions bash > ~/.local/share/bash-completion/completions/seaway
  seaway completions fish > ~/.config/fish/completions/seaway.fish")]
    Completions {
        shell: clap_complete::Shell,
    },
}

impl Cli {
    pub(crate) fn execute(self) -> Result<ExitCode, Error> {
        match self.command {
            Command::List(command) => command.execute(self.jdk),
            Command::Compile(command) => command.execute(self.jdk, self.cpu),
            Command::Opt(command) => command.execute(self.jdk, self.cpu),
            Command::Run(command) => command.execute(self.jdk, self.cpu),
            Command::Java(command) => command.execute(self.jdk, self.cpu),
            Command::Home(command) => command.execute(self.jdk, self.cpu),
            Command::Tool(command) => command.execute(self.cpu),
            Command::Stats(command) => command.execute(),
            Command::World(command) => command.execute(self.jdk, self.cpu),
            Command::Replay(_) if self.cpu.is_some() => Err(Error::Usage(
                "a recording holds the processor that it was made on; leave out --cpu".into(),
            )),
            Command::Replay(command) => command.execute(self.jdk),
            Command::Bisect(command) => command.execute(self.jdk, self.cpu),
            Command::Snapshot(command) => command.execute(self.jdk, self.cpu),
            Command::Diff(command) => command.execute(self.jdk, self.cpu),
            Command::Doctor => doctor::execute(self.jdk),
            Command::Completions { shell } => {
                // The generator would panic on a closed pipe.
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "seaway", &mut script);
                print(String::from_utf8_lossy(&script)).map(|()| ExitCode::SUCCESS)
            }
        }
    }
}

#[derive(Args)]
struct InputArgs {
    /// A .class, .jar, .war, .jmod or .java file, a directory of packages, or jrt:MODULE
    input: PathBuf,
    #[command(flatten)]
    classes: ClassArgs,
}

impl InputArgs {
    fn open(&self, jdk: Option<PathBuf>) -> Result<ClassPath, Error> {
        self.with_jdk(jdk).open_with(&self.classes.source_options())
    }

    fn with_jdk(&self, jdk: Option<PathBuf>) -> Input {
        self.classes.input(&self.input, jdk)
    }
}

/// How an input becomes classes.
#[derive(Args)]
struct ClassArgs {
    /// More directories and jars that the input needs, divided by `:`. lib/* is every jar in lib
    #[arg(long, value_name = "PATH", value_delimiter = ':')]
    class_path: Vec<PathBuf>,
    /// The Java release to compile a .java file for [default: that of the JDK]
    #[arg(long, value_name = "N")]
    release: Option<u32>,
    /// The encoding of Java sources [default: UTF-8]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
}

impl ClassArgs {
    fn input(&self, path: &Path, jdk: Option<PathBuf>) -> Input {
        Input { path: path.to_owned(), class_path: self.class_path.clone(), jdk }
    }

    fn source_options(&self) -> SourceOptions {
        let mut options = SourceOptions::default();
        (options.release, options.encoding) = (self.release, self.encoding.clone());
        options
    }
}

/// Which on-stack replacement entry is meant, if any.
#[derive(Args)]
struct EntryArgs {
    /// Use the on-stack replacement entry at this bytecode index
    #[arg(long, value_name = "N", requires = "method")]
    bci: Option<Bci>,
    /// Use the on-stack replacement entry of the loop at this source line
    #[arg(long, value_name = "N", requires = "method", conflicts_with = "bci")]
    line: Option<u32>,
}

impl EntryArgs {
    /// A line also narrows the pattern to the method that has it.
    fn resolve(&self, origin: Origin, method: MethodPattern) -> Result<(MethodPattern, Option<Bci>), Error> {
        match self.line {
            Some(line) => origin.loop_at_line(&method, line).map(|(method, bci)| (method, Some(bci))),
            None => Ok((method, self.bci)),
        }
    }
}

#[derive(Args)]
struct CompilerArgs {
    /// Leave out an optional pass
    #[arg(long, value_name = "PASS", value_delimiter = ',', value_parser = optional_passes(), hide_possible_values = true)]
    disable: Vec<String>,
    /// Make random legal choices, starve the allocator and deoptimise at random
    #[arg(long, value_name = "SEED", num_args = 0..=1, require_equals = true)]
    stress: Option<Option<u64>>,
    /// Make the emitted code test what the compiler believed, and stop if that is not so
    #[arg(long)]
    assert: bool,
}

fn optional_passes() -> PossibleValuesParser {
    PossibleValuesParser::new(seaway::PASSES.iter().filter(|pass| pass.is_optional).map(|pass| pass.name))
}

impl CompilerArgs {
    /// Prints the stress seed, so that any failure can be repeated.
    fn options(self, print: Vec<String>) -> Result<Options, Error> {
        let stress = self.stress.map(|seed| seed.unwrap_or_else(|| fastrand::u32(..).into()));
        let mut options = Options { disabled: self.disable, stress, print, ..Options::default() };
        options.set_asserts(self.assert);
        options.check().map_err(Error::Usage)?;
        if let Some(seed) = stress {
            note(format_args!("seaway: running with --stress={seed}"));
        }
        Ok(options)
    }
}

/// Writes a result to stdout.
fn print(text: impl Display) -> Result<(), Error> {
    write!(io::stdout(), "{text}")
        .and_then(|()| io::stdout().flush())
        .map_err(Error::doing("write the output"))
}

fn print_bytes(bytes: &[u8]) -> Result<(), Error> {
    io::stdout()
        .write_all(bytes)
        .and_then(|()| io::stdout().flush())
        .map_err(Error::doing("write the output"))
}

/// Writes a line to stderr. If that fails there is nobody left to tell.
pub(crate) fn note(line: impl Display) {
    let _ = writeln!(io::stderr(), "{}", colour::message(&line.to_string()));
}

fn write_file(path: &Path, text: &str) -> Result<(), Error> {
    write_binary_file(path, text.as_bytes())
}

fn write_binary_file(path: &Path, content: &[u8]) -> Result<(), Error> {
    std::fs::write(path, content).map_err(Error::doing(format_args!("write {}", path.display())))
}

fn json(value: &impl serde::Serialize) -> String {
    serde_json::to_string_pretty(value).expect("a report has only strings for keys") + "\n"
}

/// Names everything that a run over many methods left uncompiled.
fn note_uncompiled(refusals: &[Uncompiled], failures: &[Uncompiled], bad_input: &[String]) {
    refusals.iter().for_each(|refusal| note(format_args!("refused: {refusal}")));
    failures.iter().for_each(|failure| note(format_args!("failed: {failure}")));
    bad_input.iter().for_each(|problem| note(format_args!("error: {problem}")));
}

fn status(has_succeeded: bool) -> ExitCode {
    if has_succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// As `1 method` or `2 methods`.
fn count<N: Display + PartialEq + From<u8>>(number: N, one: &str, many: &str) -> String {
    format!("{number} {}", if number == N::from(1) { one } else { many })
}

fn warn_of_load_failures(classes: &ClassPath) {
    for failure in classes.load_failures() {
        note(format_args!("warning: {failure}; code that needs it traps to the interpreter"));
    }
}
