//! Runs typeflow, the parser and the passes. Listing, checking and switching off happen here and in no pass.

use std::rc::Rc;

use seaway_vm::{Request, Vm};

use crate::ir::Graph;
use crate::stats::Stats;
use crate::typeflow::{Bytecode, Typeflow};
use crate::{Bailout, Entry, PASSES, parse, print, verify};

/// How to compile.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The names of optional passes to leave out.
    pub disabled: Vec<String>,
    /// Whether to run the verifier after every pass, and the allocation checker.
    pub verify: bool,
    /// A seed from which to make every free choice at random, and to add deoptimisations.
    pub stress: Option<u64>,
    /// The stages to list.
    pub print: Vec<String>,
}

/// The text of one stage.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listing {
    pub stage: String,
    pub text: String,
}

/// What a compilation leaves besides its code.
#[derive(Clone, Debug, Default)]
pub struct Journal {
    /// One for each stage in [`Options::print`], in the order of the stages.
    pub listings: Vec<Listing>,
    pub stats: Stats,
}

impl Options {
    /// Finds a name that is no stage or optional pass, and says which there are.
    pub fn check(&self) -> Result<(), String> {
        let optional: Vec<&str> =
            PASSES.iter().filter(|pass| pass.is_optional).map(|pass| pass.name).collect();
        let passes = PASSES.iter().map(|pass| pass.name);
        let stages: Vec<&str> = ["bytecode", "typeflow", "parse"]
            .into_iter()
            .chain(passes)
            .chain(["ir", "asm", "stats", "all"])
            .collect();
        for (given, known, what) in
            [(&self.disabled, optional, "pass that can be disabled"), (&self.print, stages, "stage")]
        {
            if let Some(unknown) = given.iter().find(|name| !known.contains(&name.as_str())) {
                return Err(format!("`{unknown}` is not a {what}; choose from {}", known.join(", ")));
            }
        }
        Ok(())
    }

    /// `all` leaves out `stats`, which differ from run to run.
    pub fn prints(&self, stage: &str) -> bool {
        self.print.iter().any(|name| name == stage || (name == "all" && stage != "stats"))
    }

    /// Adds a stage's listing if it was asked for.
    pub fn list(&self, stage: &str, listings: &mut Vec<Listing>, text: impl FnOnce() -> String) {
        if self.prints(stage) {
            listings.push(Listing { stage: stage.to_owned(), text: text() });
        }
    }
}

/// The optimised and lowered graph of a request. The listings so far are kept even if it fails.
pub fn build_graph<'vm>(
    vm: &'vm dyn Vm,
    request: &Request,
    entry: &dyn Entry,
    options: &Options,
    journal: &mut Journal,
) -> Result<Graph<'vm>, Bailout> {
    let flow = journal.stats.time("typeflow", || {
        let code = Bytecode::new(vm, request)?;
        let starts = entry.starts(&code)?;
        Typeflow::new(code, starts)
    })?;
    options.list("bytecode", &mut journal.listings, || print::bytecode(&flow.code));
    options.list("typeflow", &mut journal.listings, || print::typeflow(&flow));

    let graph = journal.stats.time("parse", || {
        let mut graph = Graph::new(vm, *request);
        graph.parsed.stress = options.stress.map(fastrand::Rng::with_seed);
        graph.fates = options.prints("stats").then(Vec::new);
        parse::parse(&mut graph, Rc::new(flow), entry).map(|_| graph)
    });
    let mut graph = graph?;
    for (op, fate) in graph.fates.take().unwrap_or_default() {
        journal.stats.count(print::opcode(&graph, op), fate);
    }
    inspect("parse", &graph, options, journal)?;
    for pass in PASSES {
        if !pass.is_optional {
            options.list("ir", &mut journal.listings, || print::graph(&graph));
        } else if options.disabled.iter().any(|name| name == pass.name) {
            continue;
        }
        journal.stats.time(pass.name, || (pass.run)(&mut graph));
        inspect(pass.name, &graph, options, journal)?;
    }
    Ok(graph)
}

/// Counts, lists and checks the graph that a stage has left.
fn inspect(
    stage: &'static str,
    graph: &Graph,
    options: &Options,
    journal: &mut Journal,
) -> Result<(), Bailout> {
    if let Some(stats) = journal.stats.stages.last_mut().filter(|_| options.prints("stats")) {
        stats.nodes = Some(graph.nodes().count() as u64);
    }
    options.list(stage, &mut journal.listings, || print::graph(graph));
    if options.verify {
        verify::verify(graph).map_err(|problem| Bailout::Fault { stage, problem })?;
    }
    Ok(())
}
