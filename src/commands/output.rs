//! What `compile` and `replay` print, in which format, and where.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use clap::builder::PossibleValuesParser;
use seaway::{Compiled, Error, Options, Sources, Uncompiled, export, graph_file, object_file};

use super::{colour, print, print_bytes, write_binary_file, write_file};

#[derive(clap::Args)]
pub(super) struct OutputArgs {
    /// bytecode, typeflow, parse, a pass's name, ir (the optimised graph), asm, remarks, stats or all
    /// [default: asm for text, ir for dot and graph, and all for the other formats]
    #[arg(long, value_name = "STAGE", value_delimiter = ',', value_parser = stage_names(), hide_possible_values = true)]
    print: Vec<String>,
    /// How to print the stages [default: what FILE's extension says, or text]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Write to this file, not to stdout
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Directories and archives of Java sources for the page and the remarks, divided by `:`
    #[arg(long, value_name = "PATH", value_delimiter = ':')]
    source_path: Vec<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Text,
    Json,
    Dot,
    Html,
    Igv,
    Graph,
    /// An object file for objdump and gdb
    Elf,
    /// Assembly for llvm-mca
    Gas,
}

pub(super) fn stage_names() -> PossibleValuesParser {
    PossibleValuesParser::new(Options::stages())
}

impl OutputArgs {
    pub(super) fn is_wanted(&self) -> bool {
        !self.print.is_empty() || self.format.is_some() || self.output.is_some()
    }

    /// The stages that the compiler must list.
    pub(super) fn stages(&self) -> Result<Vec<String>, Error> {
        let (format, mut stages) = (self.format(), self.print.clone());
        if stages.is_empty() {
            stages.push(match format {
                Format::Text | Format::Elf | Format::Gas => "asm".into(),
                Format::Dot | Format::Graph => "ir".into(),
                Format::Json | Format::Html | Format::Igv => "all".into(),
            });
        }
        let is_graph = |stage: &String| stage == "all" || graph_file::stages().any(|it| it == stage);
        match format {
            Format::Graph if !matches!(&stages[..], [only] if is_graph(only) && only != "all") => {
                let remedy = "print one of parse, a pass's name and ir";
                return Err(Error::Usage(format!("a graph file holds one graph; {remedy}")));
            }
            Format::Dot | Format::Igv if !stages.iter().all(is_graph) => {
                let remedy = "print parse, a pass's name, ir or all";
                return Err(Error::Usage(format!("this format holds only graphs; {remedy}")));
            }
            Format::Html => {
                let graph = (!stages.iter().any(is_graph)).then_some("ir");
                stages.extend(graph.into_iter().chain(["lower", "remarks"]).map(String::from));
            }
            Format::Elf | Format::Gas if stages != ["asm"] => {
                return Err(Error::Usage(
                    "this format holds only machine code; leave out --print".to_owned(),
                ));
            }
            Format::Elf if self.output.is_none() && io::stdout().is_terminal() => {
                return Err(Error::Usage(
                    "an object file is not text; name a file for it with -o".to_owned(),
                ));
            }
            Format::Elf | Format::Gas => stages = object_file::STAGES.iter().map(|&it| it.into()).collect(),
            Format::Json => stages.push("asm".into()),
            _ => {}
        }
        Ok(stages)
    }

    pub(super) fn is_page(&self) -> bool {
        self.format() == Format::Html
    }

    pub(super) fn is_graph_file(&self) -> bool {
        self.format() == Format::Graph
    }

    pub(super) fn sources(&self, jdk: Option<&Path>) -> Result<Sources, Error> {
        Sources::new(&self.source_path, jdk)
    }

    pub(super) fn check_fits_recordings(&self) -> Result<(), Error> {
        if self.is_graph_file() {
            let remedy = "use `seaway compile` on the classes, or another format";
            return Err(Error::Usage(format!(
                "a graph file needs class files, and a recording has none; {remedy}"
            )));
        }
        Ok(())
    }

    pub(super) fn write(&self, compilations: &[Compiled], sources: &Sources) -> Result<(), Error> {
        let each = |write: &dyn Fn(&Compiled) -> String| {
            compilations.iter().map(write).collect::<Vec<_>>().join("\n")
        };
        self.write_text(&match self.format() {
            Format::Text => each(&|compiled| export::text(compiled, sources)),
            Format::Json => export::json(compilations),
            Format::Dot => each(&|compiled| export::dot(&compiled.report)),
            Format::Html => each(&|compiled| export::html(compiled, sources)),
            Format::Igv => export::igv(compilations.iter().map(|compiled| &compiled.report)),
            Format::Gas => object_file::gas(compilations, sources)?,
            Format::Elf => return self.write_bytes(&object_file::elf(compilations, sources)?),
            Format::Graph => unreachable!("a graph file is not made from a finished compilation"),
        })
    }

    /// The stages up to a failure are when a listing is needed most. A file keeps what it had.
    pub(super) fn write_partial(&self, uncompiled: &Uncompiled) -> Result<(), Error> {
        let is_shown = self.format() == Format::Text && self.output.is_none();
        if is_shown { self.write_text(&export::stages(&uncompiled.failure.listings)) } else { Ok(()) }
    }

    pub(super) fn write_text(&self, text: &str) -> Result<(), Error> {
        match &self.output {
            Some(path) => write_file(path, text),
            None if self.format() == Format::Text => print(colour::listing(text)),
            None => print(text),
        }
    }

    fn write_bytes(&self, bytes: &[u8]) -> Result<(), Error> {
        self.output.as_ref().map_or_else(|| print_bytes(bytes), |path| write_binary_file(path, bytes))
    }

    /// Whether what it writes would be spoilt by other output.
    pub(super) fn needs_stdout_to_itself(&self) -> bool {
        self.output.is_none() && self.format() != Format::Text
    }

    fn format(&self) -> Format {
        let extension = self.output.as_ref().and_then(|path| path.extension()?.to_str());
        self.format.unwrap_or(match extension {
            Some("html" | "htm") => Format::Html,
            Some("json") => Format::Json,
            Some("dot" | "gv") => Format::Dot,
            Some("graph") => Format::Graph,
            Some("xml") => Format::Igv,
            Some("o") => Format::Elf,
            Some("s" | "S") => Format::Gas,
            _ => Format::Text,
        })
    }
}
