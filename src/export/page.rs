//! The explorer: one page that holds its data, style and script, and asks the network for nothing.

use seaway_compiler::report::{GraphView, InstructionView, MethodView, NodeView};
use serde_json::{Value, json};

use crate::{Compiled, PASSES, Sources};

const TEMPLATE: &str = include_str!("page/page.html");
const STYLE: &str = include_str!("page/page.css");
/// The page's scripts, each after those that it imports. They share one scope, so no two may declare the same name.
const MODULES: &[&str] = &[
    include_str!("page/dom.js"),
    include_str!("page/address.js"),
    include_str!("page/model.js"),
    include_str!("page/heat.js"),
    include_str!("page/layout.js"),
    include_str!("page/graph.js"),
    include_str!("page/viewport.js"),
    include_str!("page/selection.js"),
    include_str!("page/details.js"),
    include_str!("page/remarks.js"),
    include_str!("page/listings.js"),
    include_str!("page/hotspots.js"),
    include_str!("page/passes.js"),
    include_str!("page/search.js"),
    include_str!("page/panes.js"),
    include_str!("page/recordings.js"),
    include_str!("page/input.js"),
    include_str!("page/splitters.js"),
    include_str!("page/main.js"),
];
/// A method's signature and closing brace have no bytecode, but are near some that has.
const LINES_ABOVE: u32 = 2;
const LINES_BELOW: u32 = 1;
/// A longer stretch with no bytecode is left out, so a wrong line table cannot bloat the page.
const LONGEST_GAP: u32 = 12;

/// The page of a compilation. It shows the graphs and the remarks that were printed, and heat if `lower` was.
pub fn html(compiled: &Compiled, sources: &Sources) -> String {
    page(&compilation(compiled, sources))
}

/// What the page's script takes as a `Compilation`.
pub(super) fn compilation(compiled: &Compiled, sources: &Sources) -> Value {
    let report = &compiled.report;
    let earlier = [None].into_iter().chain(report.graphs.iter().map(Some));
    let graphs: Vec<Value> =
        report.graphs.iter().zip(earlier).map(|(it, earlier)| stage(compiled, it, earlier)).collect();
    // The allocator's code stands before whatever instruction comes next, and is no part of that one's node.
    let disown = |it: &InstructionView| match it.is_spill {
        true => InstructionView { node: None, at: None, ..it.clone() },
        false => it.clone(),
    };
    json!({
        "method": report.method,
        "osr_bci": report.osr_bci,
        "has_profile": report.has_profile,
        "methods": report.methods,
        "sources": report.methods.iter().map(|method| source(method, sources)).collect::<Vec<_>>(),
        "scopes": report.scopes,
        "graphs": graphs,
        "assembly": report.assembly.iter().map(disown).collect::<Vec<_>>(),
        "remarks": report.remarks,
    })
}

pub(super) fn page(data: &Value) -> String {
    // With no `<` in it, nothing in the data can end its element.
    let data = data.to_string().replace('<', "\\u003c");
    TEMPLATE
        .replace("/* style */", STYLE)
        .replace("/* script */", &script())
        .replace("\"data goes here\"", &data)
}

/// The modules as one, since a page in a single file has nothing to import from.
fn script() -> String {
    let mut is_in_import = false;
    let lines = MODULES.iter().flat_map(|module| module.lines()).filter(|line| {
        let is_import = is_in_import || line.starts_with("import ");
        is_in_import = is_import && !line.ends_with(';');
        !is_import
    });
    lines.flat_map(|line| [line.strip_prefix("export ").unwrap_or(line), "\n"]).collect()
}

/// Holds only the nodes that differ from the graph before, and its blocks only if they do. That is a tenth of the size.
fn stage(compiled: &Compiled, graph: &GraphView, earlier: Option<&GraphView>) -> Value {
    let differs = |node: &&NodeView| earlier.and_then(|earlier| earlier.node(node.id)) != Some(node);
    let blocks =
        Some(json!(graph.blocks)).filter(|it| earlier.is_none_or(|earlier| json!(earlier.blocks) != *it));
    let purpose = match graph.stage {
        "parse" => "builds the graph from the bytecode, folding as it goes",
        "ir" => "the optimised graph",
        name => PASSES.iter().find(|pass| pass.name == name).map_or("", |pass| pass.purpose),
    };
    json!({
        "stage": graph.stage,
        "purpose": purpose,
        "seconds": compiled.stats.stages.iter().find(|it| it.name == graph.stage).map(|it| it.seconds),
        "blocks": blocks,
        "nodes": graph.nodes.iter().filter(differs).collect::<Vec<_>>(),
    })
}

/// The lines of a method by number, each with its text if the source is at hand.
fn source(method: &MethodView, sources: &Sources) -> Vec<(u32, Option<String>)> {
    let mut used: Vec<u32> = method.bytecode.iter().filter_map(|it| it.line).collect();
    used.sort_unstable();
    used.dedup();
    let mut lines = Vec::new();
    for run in used.chunk_by(|a, b| b - a <= LONGEST_GAP) {
        for number in run[0].saturating_sub(LINES_ABOVE)..=run[run.len() - 1].saturating_add(LINES_BELOW) {
            let text = sources.line(&method.class, number);
            if text.is_some() || run.binary_search(&number).is_ok() {
                lines.push((number, text));
            }
        }
    }
    lines
}
