// The pane that describes the selection, with links to what is next to it.

import { count, element, fill, find, link } from "./dom.js";
import { nameOf, spell } from "./graph.js";
import { percent, shareOf, times } from "./heat.js";
import { data, emitted, graphs, headOf, lineKey, loopName, nodeOf, nodesOf, placeName } from "./model.js";

/**
 * @import { Graph, GraphNode } from "./model.js"
 * @import { Drawing, View } from "./graph.js"
 * @import { Selection } from "./selection.js"
 */

const HELP = [
  "Click a line to see what became of it, and why. Hot spots shows where the time goes.",
  "Keys: h hottest, / find, [ ] passes, 1 to 7 panes, ↑ ↓ rows, Esc clear.",
];
const MAX_LINKS = 60;

/** @param {string} text */
const note = (text) => element("p", "note", text);

/** @param {string} label @param {[key: string, text: string][]} targets */
function links(label, targets) {
  if (targets.length === 0) return [];
  const made = targets.slice(0, MAX_LINKS).flatMap(([key, text]) => [link(key, text), " "]);
  const rest = targets.length > MAX_LINKS ? `and ${targets.length - MAX_LINKS} more` : "";
  return [element("div", "detail", element("span", "faint", label.padEnd(7, "\u00a0")), ...made, rest)];
}

/** @param {string} label @param {Graph} graph @param {GraphNode[]} nodes */
function nodeLinks(label, graph, nodes) {
  return links(
    label,
    [...new Set(nodes)].map(({ id }) => [`node-${id}`, nameOf(graph, id)]),
  );
}

/** @param {Selection} selection */
function describeCost({ instructions }) {
  if (instructions.length === 0) return "no instruction of its own";
  const spills = instructions.filter((index) => data.assembly[index].is_spill).length;
  const share = emitted ? `, ${percent(shareOf(instructions))} of those run` : "";
  return `${count(instructions.length, "instruction")}${spills > 0 ? ` with ${count(spills, "spill")}` : ""}${share}`;
}

/** @param {View} view @param {GraphNode} node */
function describeNode(view, node) {
  const graph = view.graph.blockOf.has(node.id) ? view.graph : (view.before ?? view.graph);
  const runs = spell({ graph, states: true, memory: true }, node).map(([kind, text]) => element("span", kind, text));
  const inputs = node.inputs.map(([id]) => nodeOf(graph, id)).filter((it) => it.kind !== "constant");
  const users = nodesOf(graph).filter((user) => user.inputs.some(([id]) => id === node.id));
  return {
    title: element("div", `detail ${node.kind}`, ...runs),
    rest: [...nodeLinks("inputs", graph, inputs), ...nodeLinks("users", graph, users)],
  };
}

/** @param {Graph} graph @param {Selection} selection @param {number} block */
function describeBlock(graph, selection, block) {
  const { frequency, successors, loops } = graph.blocks[block];
  const predecessors = [...graph.blocks.keys()].filter((it) => graph.blocks[it].successors.includes(block));
  /** @param {number} index @returns {[string, string]} */
  const toBlock = (index) => [`block-${headOf(graph, index)}`, `B${index}`];
  /** @param {number} header @returns {[string, string]} */
  const toLoop = (header) => [`loop-${headOf(graph, header)}`, loopName(graph, header)];
  const name = `${selection.kind === "loop" ? "loop " : ""}B${block} ${times(frequency)}`;
  return {
    title: element("div", "detail", `${name}: ${describeCost(selection)}`),
    rest: [
      ...links("after", predecessors.map(toBlock)),
      ...links("before", successors.map(toBlock)),
      ...links("in", loops.slice(selection.kind === "loop" ? 1 : 0).map(toLoop)),
    ],
  };
}

/** @param {View} view @param {Drawing} drawing @param {Selection} selection */
function describePlace({ graph }, drawing, selection) {
  const { kind, nodes, frames, covers } = selection;
  const name = kind === "line" ? `line ${frames[0].line}` : `bytecode ${frames[0].bci}`;
  const title = element("div", "detail", `${name}: ${describeCost(selection)}`);
  if (nodes.length > 0) {
    const drawn = nodes.filter((it) => drawing.spots.has(it.id));
    return { title, rest: nodeLinks("nodes", graph, drawn.length > 0 ? drawn : nodes) };
  }
  const earlier = graphs.slice(0, graphs.indexOf(graph));
  const last = earlier.findLast((it) => nodesOf(it).some((node) => covers?.(node.at)));
  const absence = note(`No node after ${graph.stage} comes from this ${kind}. `);
  if (last) {
    const back = element("button", "link", `Show ${last.stage}, the last pass with one`);
    back.dataset.pass = last.stage;
    absence.append(back);
  }
  return { title, rest: [absence] };
}

/** @param {View} view @param {Drawing} drawing @param {Selection} selection */
function describe(view, drawing, selection) {
  const { kind, node, block, frames, instructions } = selection;
  if (kind === "spill") {
    const title = element("div", "detail", `spill: its stack slot has ${count(instructions.length, "spill")}`);
    return [
      title,
      note("The register allocator added it, to keep a value while registers are short or a call is made."),
    ];
  }
  if (kind === "instruction") return [note("It belongs to no node, but to the entry, the frame or a shared way out.")];
  const { title, rest } = node
    ? describeNode(view, node)
    : block === undefined
      ? describePlace(view, drawing, selection)
      : describeBlock(view.graph, selection, block);
  const origin = links(
    "from",
    frames.map((place) => [lineKey(place), placeName(place)]),
  );
  return [title, ...(kind === "line" ? [] : origin), ...rest];
}

/** @param {View} view @param {Drawing} drawing @param {Selection | undefined} selection */
export function showDetails(view, drawing, selection) {
  fill(find("#selection .body"), selection ? describe(view, drawing, selection) : HELP.map(note));
}
