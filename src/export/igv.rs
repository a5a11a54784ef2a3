//! The XML that the Ideal Graph Visualizer opens: a group for each compilation, and in it a graph for each stage.

use std::collections::HashMap;
use std::fmt::Write;

use seaway_compiler::report::{GraphView, Kind, NodeView, Report};

use super::plain;

const VERSION: &str = "1";

pub fn igv<'a>(reports: impl IntoIterator<Item = &'a Report>) -> String {
    let mut xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<graphDocument>\n".to_owned();
    _ = writeln!(xml, "{}", properties(&[("seaway_version", VERSION)]));
    for report in reports {
        _ = writeln!(xml, "<group>\n{}", properties(&[("name", &report.title())]));
        if !report.scopes.is_empty() {
            method(report, 0, &mut xml);
        }
        report.graphs.iter().for_each(|it| graph(report, it, &mut xml));
        xml += "</group>\n";
    }
    xml + "</graphDocument>\n"
}

fn method(report: &Report, scope: usize, xml: &mut String) {
    let view = report.method_of(scope);
    let name = escaped(&format!("{}::{}{}", view.class, view.name, view.descriptor));
    let bci = report.scopes[scope].caller.map_or(-1, |call| i64::from(call.bci));
    _ = writeln!(
        xml,
        "<method name=\"{name}\" shortName=\"{}\" bci=\"{bci}\">\n<bytecodes>",
        escaped(&view.name)
    );
    view.bytecode.iter().for_each(|it| _ = writeln!(xml, "{} {}", it.bci, escaped(&it.text)));
    *xml += "</bytecodes>\n<inlined>\n";
    let is_callee = |callee: &usize| report.scopes[*callee].caller.is_some_and(|call| call.scope == scope);
    (0..report.scopes.len()).filter(is_callee).for_each(|callee| method(report, callee, xml));
    *xml += "</inlined>\n</method>\n";
}

fn graph(report: &Report, graph: &GraphView, xml: &mut String) {
    // The visualiser wants every node in a block, so constants go in the first.
    let constants = graph.nodes.iter().filter(|node| node.kind == Kind::Constant).map(|node| node.id);
    let mut members: Vec<Vec<usize>> = graph.blocks.iter().map(|block| block.nodes.clone()).collect();
    members[0].extend(constants);
    let blocks: HashMap<usize, usize> =
        members.iter().enumerate().flat_map(|(block, ids)| ids.iter().map(move |&id| (id, block))).collect();

    _ = writeln!(xml, "<graph name=\"{}\">\n<nodes>", graph.stage);
    for node in &graph.nodes {
        let properties = node_properties(report, graph, node, blocks[&node.id]);
        _ = writeln!(xml, "<node id=\"{}\">{properties}</node>", node.id);
    }
    *xml += "</nodes>\n<edges>\n";
    for node in &graph.nodes {
        for (index, &(input, kind)) in node.inputs.iter().enumerate() {
            let (id, kind) = (node.id, format!("{kind:?}").to_lowercase());
            _ = writeln!(xml, "<edge from=\"{input}\" to=\"{id}\" toIndex=\"{index}\" type=\"{kind}\"/>");
        }
    }
    *xml += "</edges>\n<controlFlow>\n";
    for (index, (block, ids)) in graph.blocks.iter().zip(&members).enumerate() {
        let successors: String =
            block.successors.iter().map(|to| format!("<successor name=\"{to}\"/>")).collect();
        let nodes: String = ids.iter().map(|id| format!("<node id=\"{id}\"/>")).collect();
        _ = writeln!(
            xml,
            "<block name=\"{index}\"><successors>{successors}</successors><nodes>{nodes}</nodes></block>"
        );
    }
    *xml += "</controlFlow>\n</graph>\n";
}

fn node_properties(report: &Report, graph: &GraphView, node: &NodeView, block: usize) -> String {
    // The values that the visualiser's own filters colour by.
    let category = match node.kind {
        Kind::Control | Kind::Dependence => "control",
        Kind::Memory => "memory",
        Kind::Value | Kind::Constant => "data",
        Kind::State => "other",
    };
    let frames = report.frames(node.at).map(|at| format!("{}@{}", report.method_of(at.scope).name, at.bci));
    properties(&[
        ("idx", &node.id.to_string()),
        ("name", if node.kind == Kind::Constant { &node.text } else { &node.opcode }),
        ("dump_spec", &node.text),
        ("type", &node.ty),
        ("category", category),
        ("block", &block.to_string()),
        ("frequency", &graph.blocks[block].frequency.to_string()),
        ("bci", &node.at.bci.to_string()),
        ("line", &report.line(node.at).map(|line| line.to_string()).unwrap_or_default()),
        ("jvms", &frames.collect::<Vec<_>>().join(" ")),
    ])
}

fn properties(pairs: &[(&str, &str)]) -> String {
    let given = pairs.iter().filter(|pair| !pair.1.is_empty());
    let all: String =
        given.map(|(name, value)| format!("<p name=\"{name}\">{}</p>", escaped(value))).collect();
    format!("<properties>{all}</properties>")
}

fn escaped(text: &str) -> String {
    plain(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
