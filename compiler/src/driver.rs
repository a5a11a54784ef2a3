//! Runs typeflow, the parser and the passes. Listing, checking and switching off happen here and in no pass.

use seaway_vm::Request;

use crate::arenas::{Arenas, Storage};
use crate::assertions::{Authors, assert_beliefs};
use crate::budget::{self, Meter};
use crate::ir::Graph;
use crate::report::{self, Explainer, Report};
use crate::stats::Stats;
use crate::typeflow::Bytecode;
use crate::{Bailout, Entry, Listing, Options, PASSES, parse, print, text, verify};

/// What a compilation leaves besides its code.
#[derive(Clone, Debug, Default)]
pub struct Journal {
    /// One for each stage in [`Options::print`], in the order of the stages.
    pub listings: Vec<Listing>,
    pub stats: Stats,
    pub report: Report,
    /// Asks for graphs to be listed as files that read back, and left out of the report. It needs the verifier.
    pub lists_files: bool,
}

/// The optimised and lowered graph of a request. The listings so far are kept even if it fails.
pub fn build_graph<'vm>(
    arenas: &'vm Arenas<'_>,
    request: &Request,
    entry: &dyn Entry,
    options: &Options,
    journal: &mut Journal,
) -> Result<Graph<'vm>, Bailout> {
    budget::within_budget(|| run_stages(arenas, request, entry, options, journal))
}

fn run_stages<'vm>(
    storage: &'vm dyn Storage,
    request: &Request,
    entry: &dyn Entry,
    options: &Options,
    journal: &mut Journal,
) -> Result<Graph<'vm>, Bailout> {
    let vm = storage.vm();
    // Decoded apart, so that it is there to read when typeflow refuses it.
    if options.prints("bytecode") {
        let code = Bytecode::new(vm, request)?;
        options.list("bytecode", &mut journal.listings, || print::bytecode(&code));
    }
    let flow = journal.stats.time("typeflow", || storage.analyse(request, entry))?;
    if !options.print.is_empty() {
        journal.report.method = vm.method_name(request.method) + &flow.code.method.descriptor;
        journal.report.osr_bci = request.osr_bci;
        journal.report.has_profile = flow.code.body.profile.is_some();
    }
    options.list("typeflow", &mut journal.listings, || print::typeflow(flow));

    let graph = journal.stats.time("parse", || {
        let mut graph = Graph::new(storage, *request);
        graph.authors = options.asserts().then(Authors::default);
        graph.begin_stage("parse");
        graph.meter = Meter::start(options.budget);
        graph.parsed.stress = options.stress.map(fastrand::Rng::with_seed);
        let explains = options.prints("remarks") || vm.controls().wants_decisions;
        graph.fates = (options.prints("stats") || explains).then(Vec::new);
        parse::parse(&mut graph, flow, entry).map(|_| graph)
    });
    let mut graph = graph?;
    let mut observer = Observer {
        options,
        journal,
        explainer: options.prints("remarks").then(Explainer::default),
        verified: None,
    };
    observer.after("parse", &mut graph)?;
    let disabled = [&options.disabled[..], &vm.controls().disabled_passes].concat();
    let lowering = PASSES.iter().rposition(|pass| pass.is_optional).map_or(0, |last| last + 1);
    for (index, pass) in PASSES.iter().enumerate() {
        if index == lowering {
            observer.before_lowering(&graph);
            if options.asserts() {
                observer.journal.stats.time("assert", || assert_beliefs(&mut graph));
                observer.after("assert", &mut graph)?;
            }
        }
        if pass.is_enabled(&disabled) {
            observer.journal.stats.time(pass.name, || pass.run(&mut graph, &disabled));
            observer.after(pass.name, &mut graph)?;
        }
    }
    graph.check_traps()?;
    if options.reports() {
        journal.report.add_scopes(&graph);
    }
    Ok(graph)
}

struct Observer<'a> {
    options: &'a Options,
    journal: &'a mut Journal,
    explainer: Option<Explainer>,
    /// The count of edits at which the graph was last verified.
    verified: Option<u64>,
}

impl Observer<'_> {
    /// Counts, lists and checks the graph that a stage has left.
    fn after(&mut self, stage: &'static str, graph: &mut Graph) -> Result<(), Bailout> {
        let fates = graph.fates.as_mut().map(std::mem::take).unwrap_or_default();
        if self.options.prints("stats") {
            let stats = &mut self.journal.stats;
            stats.stages.last_mut().expect("the stage was timed").nodes = Some(graph.nodes().count() as u64);
            if stage == "parse" {
                fates.iter().for_each(|&(op, fate, _)| stats.count(print::opcode(graph, op), fate));
            }
        }
        self.list(stage, graph);
        if self.options.verify && self.verified.replace(graph.edits) != Some(graph.edits) {
            let verdict = self.journal.stats.time_check(|| verify::verify(graph));
            verdict.map_err(|problem| Bailout::Fault { stage, problem: problem.to_string() })?;
            graph.deadline().enforce();
        }
        self.list_file(stage, graph);
        if let Some(explainer) = &mut self.explainer {
            explainer.observe(stage, graph, &fates);
        }
        Ok(())
    }

    fn before_lowering(&mut self, graph: &Graph) {
        self.list("ir", graph);
        self.list_file("ir", graph);
        if let Some(explainer) = self.explainer.take() {
            self.journal.report.remarks = explainer.finish(graph);
        }
    }

    fn list_file(&mut self, stage: &'static str, graph: &Graph) {
        if self.journal.lists_files {
            self.options.list(stage, &mut self.journal.listings, || text::write(graph, Some(stage)));
        }
    }

    fn list(&mut self, stage: &'static str, graph: &Graph) {
        if self.options.prints(stage) && !self.journal.lists_files {
            self.journal.listings.push(Listing { stage: stage.to_owned(), text: print::graph(graph) });
            self.journal.report.graphs.push(report::view(stage, graph));
        }
    }
}
