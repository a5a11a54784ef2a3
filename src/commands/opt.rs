//! `seaway opt`

use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::builder::PossibleValuesParser;
use seaway::classpath::ClassPath;
use seaway::graph_file::{self, OptError};
use seaway::vm::Cpu;
use seaway::{Error, Input, PASSES};

use super::{colour, print, write_file};

/// Read a graph file, verify it, run passes on it and print it
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  seaway compile examples/Ledger.java Ledger::total --print parse -o total.graph
  seaway opt total.graph --class-path examples/Ledger.java --passes split-memory,gvn,hoist
  seaway opt tests/filetests/hoist/moves_an_invariant_guard.graph --passes hoist")]
pub(super) struct Opt {
    /// From `seaway compile --format graph`, or written by hand; - for stdin
    file: PathBuf,
    /// The passes to run, in this order
    #[arg(long, value_name = "PASS", value_delimiter = ',', value_parser = pass_names(), hide_possible_values = true)]
    passes: Vec<String>,
    /// The directories and jars with the classes that the graph names, divided by `:`. The first may be a .java or
    /// .class file
    #[arg(long, value_name = "PATH", value_delimiter = ':')]
    class_path: Vec<PathBuf>,
    /// Write to this file, not to stdout
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

fn pass_names() -> PossibleValuesParser {
    PossibleValuesParser::new(PASSES.iter().map(|pass| pass.name))
}

impl Opt {
    pub(super) fn execute(self, jdk: Option<PathBuf>, cpu: Option<Cpu>) -> Result<ExitCode, Error> {
        let text = read_text(&self.file)?;
        let classes = open(self.class_path, jdk)?.for_cpu(cpu.unwrap_or_default());
        let result = graph_file::Opt::new(self.passes).run(&classes, &text).map_err(|error| match error {
            OptError::Other(error) => error,
            error => Error::Failed(format!("{}: {error}", self.file.display())),
        })?;
        match &self.output {
            Some(path) => write_file(path, &result)?,
            None => print(colour::listing(&result))?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn open(mut class_path: Vec<PathBuf>, jdk: Option<PathBuf>) -> Result<ClassPath, Error> {
    let has_no_input = class_path.first().is_none_or(|first| first.ends_with("*"));
    let path = if has_no_input { "jrt:java.base".into() } else { class_path.remove(0) };
    Input { path, class_path, jdk }.open()
}

fn read_text(path: &Path) -> Result<String, Error> {
    let mut bytes = Vec::new();
    let read = match path.to_str() {
        Some("-") => io::copy(&mut io::stdin(), &mut bytes).map(drop),
        _ => std::fs::read(path).map(|read| bytes = read),
    };
    read.map_err(Error::doing(format_args!("read {}", path.display())))?;
    seaway::text_of(&bytes, path)
}
