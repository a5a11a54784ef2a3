//! A client of release 0.1.0, which uses all that `seaway` lends of the compiler's crate. cargo-semver-checks does
//! not see those items. If this stops compiling, a user's code has too: mend the library and not this file.

use std::collections::BTreeMap;
use std::time::Duration;

use seaway::pipeline::{self, Bailout};
use seaway::report::{
    At, BlockView, BytecodeView, Counts, GraphView, InstructionView, Kind, LoopCounts, MethodView, NodeView,
    RemarkView, Report, ScopeView, THINGS, Tally,
};
use seaway::vm::{Assumption, Bci, Request, Vm};
use seaway::{Budget, Listing, Options, PASSES, Stats};

#[test]
fn options_and_passes_keep_their_fields_and_names() {
    let passes = "split-memory gvn inline constants dominated thread escape locks hoist loads peel predicate \
                  redundant selects sink vectorize unroll conjoin polls dead-code lower";
    let optional = |name: &&str| !["split-memory", "lower"].contains(name);
    let options = Options {
        disabled: passes.split(' ').filter(optional).map(String::from).collect(),
        verify: true,
        stress: Some(1u64),
        print: passes.split(' ').map(String::from).collect(),
        budget: Budget { nodes: 1000usize, time: Some(Duration::from_secs(1)) },
    };
    assert_eq!(options.clone().check(), Ok::<(), String>(()));
    assert!(Options::printing(&["ir"]).prints("ir") && !Options::default().reports());
    assert!(Options::stages().any(|stage: &'static str| stage == "asm"));
    let mut listings = Vec::new();
    options.list("gvn", &mut listings, || "text".to_owned());
    assert_eq!(listings, [Listing { stage: "gvn".to_owned(), text: "text".to_owned() }]);

    let rows =
        PASSES.iter().map(|pass| -> (&str, &str, bool) { (pass.name, pass.purpose, pass.is_optional) });
    assert!(
        rows.into_iter()
            .any(|(name, purpose, is_optional)| name == "hoist" && !purpose.is_empty() && is_optional)
    );
}

#[test]
fn statistics_keep_their_fields() {
    let mut stats = Stats { stages: Vec::new(), opcodes: BTreeMap::new() };
    assert_eq!(stats.time("stage", || 7), 7);
    stats.opcodes.entry("add".to_owned()).or_default().built = 2u64;
    let mut sum = Stats::default();
    sum.add(&stats.clone());
    let (stage, add) = (sum.stages[0], sum.opcodes["add"]);
    assert_eq!((stage.name, stage.seconds, stage.nodes.unwrap_or(0u64)), ("stage", sum.seconds(), 0));
    assert_eq!([add.built, add.folded, add.shared], [2, 0, 0]);
}

#[test]
fn a_report_can_be_written_out_field_by_field() {
    let text = String::new;
    let at = At { scope: 0usize, bci: 0 as Bci };
    let tally: Tally = BTreeMap::from([(THINGS[0], 1u32)]);
    let bytecode = vec![BytecodeView { bci: 0, line: Some(3u32), text: text() }];
    let inputs = vec![(0usize, Kind::Control)];
    let nodes = vec![NodeView {
        id: 0,
        kind: Kind::Value,
        opcode: text(),
        name: text(),
        text: text(),
        ty: text(),
        inputs,
        at,
    }];
    let blocks = vec![BlockView {
        successors: vec![0usize],
        frequency: 1f32,
        loops: vec![0usize],
        nodes: vec![0usize],
    }];
    let report = Report {
        method: "A::f()V".to_owned(),
        osr_bci: None,
        has_profile: false,
        methods: vec![MethodView { class: "A".to_owned(), name: text(), descriptor: text(), bytecode }],
        scopes: vec![ScopeView { method: 0usize, caller: None::<At> }],
        graphs: vec![GraphView { stage: "ir", problem: None::<String>, blocks, nodes }],
        assembly: vec![InstructionView {
            offset: 0u32,
            headings: vec![text()],
            text: text(),
            comment: text(),
            block: Some(0usize),
            node: Some(0usize),
            at: Some(at),
            is_spill: false,
        }],
        remarks: vec![RemarkView {
            at,
            subject: text(),
            detail: text(),
            outcome: text(),
            reason: text(),
            stage: Some("gvn"),
            inlined: Some(0usize),
        }],
        counts: Counts {
            method: tally.clone(),
            in_loops: tally.clone(),
            loops: vec![LoopCounts { bci: 0, line: Some(3u32), things: tally }],
        },
    };
    assert!(report.title().contains("A::f") && report.method_of(0).class == "A");
    assert_eq!((report.frames(at).count(), report.line(at)), (1, Some(3)));
    let node = report.graph("ir").and_then(|graph| graph.node(0)).unwrap();
    assert!(match node.kind {
        Kind::Value => true,
        Kind::Control | Kind::Dependence | Kind::Memory | Kind::State | Kind::Constant => false,
    });
    assert!(serde_json::to_string(&report.clone()).unwrap().contains("has_profile"));
}

/// It only has to compile.
fn _take_apart(bailout: Bailout) -> (Option<Bci>, String) {
    let _: (&'static str, [bool; 3]) =
        (bailout.name(), [bailout.is_refusal(), bailout.is_fault(), bailout.is_bad_bci()]);
    match bailout.clone() {
        Bailout::NoBytecode => (None, bailout.to_string()),
        Bailout::InvalidBytecode { bci, problem } => (Some(bci), problem),
        Bailout::UnbalancedMonitors { bci, problem } => (Some(bci), problem.to_owned()),
        Bailout::IllegalEntry { bci, problem, loop_headers } => {
            (Some(bci), format!("{problem} {loop_headers:?}"))
        }
        Bailout::TooLarge(what) | Bailout::OverBudget(what) | Bailout::Unanswered(what) => {
            (None, what.to_owned())
        }
        Bailout::Fault { stage, problem } => (None, problem + stage),
        _ => (None, String::new()),
    }
}

/// A client cannot name the types of a graph, but it can call each method and pass the results on.
fn _compile_with_a_pass(vm: &dyn Vm, request: &Request) -> Result<seaway::Compiled, Bailout> {
    pipeline::compile_with(vm, request, &Options::default(), &|graph| {
        let _: (&dyn Vm, Request, &Vec<Assumption>, usize) =
            (graph.vm, graph.request, &graph.assumptions, graph.capacity());
        let _ = (&graph.scopes, &graph.slices, &graph.calls, &graph.traps, &graph.switches, &graph.frames);
        let _ = (&graph.shapes, &graph.remarks, graph.cfg());
        let node = graph.nodes().next().unwrap();
        let _ = (graph.ty(node), graph.position_of(node), graph.frame_of(node), graph.access(node));
        let _ = [
            graph.control(node),
            graph.memory(node),
            graph.uncast(node),
            graph.inputs(node)[0],
            graph.values(node)[0],
            node,
        ];
        let _ = [graph.state(node), graph.null_tested(node), graph.widened_int(node), Some(node)];
        let _ = graph
            .users(node)
            .chain(graph.successors(node))
            .chain(graph.phis(node))
            .chain(graph.state_chain(node));
        let _: Option<(_, usize)> = graph.uses(node).next();
        let _: (Option<i64>, bool) = (graph.integer(node), graph.has_one_use(node));
        let _ = |operator| -> Option<(_, i64)> { graph.as_binary_with(operator, node) };
        graph.rewrite_op(node, graph.op(node));
    })
}
