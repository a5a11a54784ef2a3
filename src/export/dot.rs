//! Graphs for Graphviz: a cluster for each block, inside one for each loop.

use std::fmt::Write;

use seaway_compiler::report::{GraphView, Kind, NodeView, Report};

use super::plain;

/// Graphviz refuses a very long string, and nobody would read one.
const MAX_LABEL: usize = 120;

/// One `digraph` for each graph of a report.
pub fn dot(report: &Report) -> String {
    report.graphs.iter().map(|graph| digraph(report, graph)).collect()
}

fn digraph(report: &Report, graph: &GraphView) -> String {
    let mut text = format!("digraph {} {{\n", quoted(graph.stage));
    _ = writeln!(text, "  label={};", quoted(&format!("{}: {}", graph.stage, report.title())));
    // The older ranking fails on some edges between nested clusters.
    text += "  labelloc=t; labeljust=l; fontname=Helvetica; newrank=true; ranksep=0.25; nodesep=0.2;\n";
    text += "  node [shape=box, style=\"filled,rounded\", fontname=Helvetica, fontsize=11, height=0.3];\n";
    text += "  edge [arrowsize=0.6];\n";
    clusters(graph, None, &mut text);
    let scheduled = graph.blocks.iter().flat_map(|block| &block.nodes);
    let ranks: std::collections::HashMap<usize, usize> = scheduled.copied().zip(0..).collect();
    for node in graph.nodes.iter().filter(|node| ranks.contains_key(&node.id)) {
        for &(input, kind) in &node.inputs {
            // Constants stand in the labels.
            let Some(&rank) = ranks.get(&input) else { continue };
            // A dependence on the start is none at all.
            if kind == Kind::Dependence && rank == 0 {
                continue;
            }
            let kind = if node.kind == Kind::State { Kind::State } else { kind };
            if rank < ranks[&node.id] {
                _ = writeln!(text, "  n{input} -> n{} [{}];", node.id, edge_style(kind));
            } else {
                _ = writeln!(text, "  n{} -> n{input} [{}, dir=back];", node.id, edge_style(kind));
            }
        }
    }
    text + "}\n"
}

/// The blocks and loops that are directly inside a loop, or inside none.
fn clusters(graph: &GraphView, header: Option<usize>, text: &mut String) {
    for (index, block) in graph.blocks.iter().enumerate() {
        if block.loops.first().copied() == header {
            _ = writeln!(text, "  subgraph cluster_B{index} {{");
            let look = "style=filled; color=\"#c9ced6\"; fillcolor=\"#fafbfc\"; fontsize=11";
            _ = writeln!(text, "    label=\"B{index}  x{:.2}\"; {look};", block.frequency);
            for node in block.nodes.iter().filter_map(|&id| graph.node(id)) {
                _ = writeln!(text, "    n{} [label={}, {}];", node.id, label(node), node_style(node.kind));
            }
            *text += "  }\n";
        } else if block.loops.first() == Some(&index) && block.loops.get(1).copied() == header {
            _ = writeln!(text, "  subgraph cluster_loop{index} {{");
            *text +=
                "    label=\"loop\"; style=\"filled,dashed\"; color=\"#b7791f\"; fillcolor=\"#fff8e6\";\n";
            clusters(graph, Some(index), text);
            *text += "  }\n";
        }
    }
}

fn label(node: &NodeView) -> String {
    let text =
        if node.name.is_empty() { node.text.clone() } else { format!("{} = {}", node.name, node.text) };
    match text.char_indices().nth(MAX_LABEL) {
        Some((end, _)) => quoted(&format!("{}...", &text[..end])),
        None => quoted(&text),
    }
}

fn node_style(kind: Kind) -> &'static str {
    match kind {
        Kind::Control | Kind::Dependence => "color=\"#c0392b\", fillcolor=\"#fdecea\"",
        Kind::Memory => "color=\"#1e8449\", fillcolor=\"#e9f7ef\"",
        Kind::State => "color=\"#aab0b8\", fillcolor=white, fontcolor=\"#6b7280\"",
        Kind::Value | Kind::Constant => "color=\"#2563eb\", fillcolor=\"#eaf1fe\"",
    }
}

fn edge_style(kind: Kind) -> &'static str {
    match kind {
        Kind::Control => "color=\"#c0392b\", penwidth=2, weight=8",
        Kind::Dependence => "color=\"#c0392b\", style=dashed",
        Kind::Memory => "color=\"#1e8449\"",
        Kind::State => "color=\"#aab0b8\", style=dotted",
        Kind::Value | Kind::Constant => "color=\"#2563eb\"",
    }
}

/// Graphviz expands backslash sequences and entities even inside quotes.
fn quoted(text: &str) -> String {
    format!("\"{}\"", plain(text).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;"))
}
