//! The explorer: one page that holds its data, style and script, and asks the network for nothing.

use seaway_compiler::report::{GraphView, MethodView, NodeView};
use serde_json::{Value, json};

use crate::{Compiled, PASSES, Sources};

const TEMPLATE: &str = include_str!("page/page.html");
const STYLE: &str = include_str!("page/page.css");
/// The page's scripts, each after those that it imports.
const MODULES: [&str; 7] = [
    include_str!("page/model.js"),
    include_str!("page/dom.js"),
    include_str!("page/layout.js"),
    include_str!("page/graph.js"),
    include_str!("page/viewport.js"),
    include_str!("page/panes.js"),
    include_str!("page/main.js"),
];
/// A method's signature and closing brace have no bytecode, but are near some that has.
const LINES_ABOVE: u32 = 2;
const LINES_BELOW: u32 = 1;
/// A longer stretch with no bytecode is left out, so a wrong line table cannot bloat the page.
const LONGEST_GAP: u32 = 12;

/// The page of a compilation. It shows the graphs and the remarks that were printed.
pub fn html(compiled: &Compiled, sources: &Sources) -> String {
    let report = &compiled.report;
    let earlier = [None].into_iter().chain(report.graphs.iter().map(Some));
    let graphs: Vec<Value> =
        report.graphs.iter().zip(earlier).map(|(it, earlier)| stage(compiled, it, earlier)).collect();
    let data = json!({
        "method": report.method,
        "osr_bci": report.osr_bci,
        "has_profile": report.has_profile,
        "methods": report.methods,
        "sources": report.methods.iter().map(|method| source(method, sources)).collect::<Vec<_>>(),
        "scopes": report.scopes,
        "graphs": graphs,
        "assembly": report.assembly,
        "remarks": report.remarks,
    });
    // With no `<` in it, nothing in the data can end its element.
    let data = data.to_string().replace('<', "\\u003c");
    TEMPLATE
        .replace("/* style */", STYLE)
        .replace("/* script */", &script())
        .replace("\"data goes here\"", &data)
}

/// The modules as one, since a page in a single file has nothing to import from.
fn script() -> String {
    let lines = MODULES.iter().flat_map(|module| module.lines()).filter(|line| !line.starts_with("import "));
    lines.flat_map(|line| [line.strip_prefix("export ").unwrap_or(line), "\n"]).collect()
}

/// Holds only the nodes that differ from the graph before, which is a tenth of the size.
fn stage(compiled: &Compiled, graph: &GraphView, earlier: Option<&GraphView>) -> Value {
    let differs = |node: &&NodeView| earlier.and_then(|earlier| earlier.node(node.id)) != Some(node);
    let purpose = match graph.stage {
        "parse" => "builds the graph from the bytecode, folding as it goes",
        "ir" => "the optimised graph",
        name => PASSES.iter().find(|pass| pass.name == name).map_or("", |pass| pass.purpose),
    };
    json!({
        "stage": graph.stage,
        "purpose": purpose,
        "seconds": compiled.stats.stages.iter().find(|it| it.name == graph.stage).map(|it| it.seconds),
        "blocks": graph.blocks,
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
