// Draws a graph: whole, as scheduled blocks, or only the neighbourhood of some nodes.

import { element, find, heated, link, selecting, shape } from "./dom.js";
import { times } from "./heat.js";
import { layOut } from "./layout.js";
import { headOf, loopName, nodeOf, nodesOf, shorten } from "./model.js";

/**
 * @import { Graph, GraphNode } from "./model.js"
 * @import { Box, Layout } from "./layout.js"
 * @typedef {{graph: Graph, states: boolean, memory: boolean, before?: Graph, changes?: Map<number, string>}} View
 * @typedef {{node: GraphNode, row: HTMLElement, x: number, y: number}} Spot
 * @typedef {{width: number, height: number, spots: Map<number, Spot>, titles: HTMLElement[],
 *   isNeighbourhood: boolean}} Drawing
 */

const ROW = 17;
const TITLE = 19;
const GUTTER = 24;
/** Clear of the arrow that enters the loop. */
const LOOP_NAME_INDENT = 60;
const MAX_LETTERS = 62;
const MAX_NEIGHBOURS = 150;
const MAX_WIRES = 40;
/** A block's title says all that there is to say of these. */
const SILENT = ["start", "region", "loop", "branch"];

const LETTER = (() => {
  const probe = element("span", "", "0".repeat(100));
  probe.style.cssText = "position:fixed;font:var(--code)";
  document.body.append(probe);
  const width = probe.getBoundingClientRect().width / 100;
  probe.remove();
  return width;
})();

/** Whether nodes and edges of a kind are shown. @param {View} view @param {string} kind */
function shows(view, kind) {
  return (kind !== "state" || view.states) && (kind !== "memory" || view.memory);
}

/** What other nodes call one. @param {Graph} graph @param {number} id */
export function nameOf(graph, id) {
  const node = nodeOf(graph, id);
  if (node.kind === "constant" || node.opcode === "start") return node.text;
  return node.name || (SILENT.includes(node.opcode) ? `B${graph.blockOf.get(id)}` : node.opcode);
}

/** A node as runs of text with their classes. @param {View} view @param {GraphNode} node @returns {string[][]} */
export function spell(view, node) {
  const [, opcode, operands] = shorten(node.text).match(/^(\S*)(.*)$/s) ?? [];
  /** @type {Record<string, string>} */
  const words = { memory: "in", dependence: "after", state: "at" };
  const isMerge = ["phi", "memory-phi"].includes(node.opcode);
  // The slices of a merged memory are in its text already.
  const inputs = node.opcode === "merge-mem" ? node.inputs.slice(0, 1) : node.inputs;
  const extras = inputs
    .filter(([id, kind]) => !isMerge && kind in words && shows(view, kind) && (id !== 0 || kind === "memory"))
    .map(([id, kind]) => [kind, ` ${words[kind]} ${nameOf(view.graph, id)}`]);
  const isNamed = node.name && (view.memory || !/^m\d+$/.test(node.name));
  const type = node.type ? [["faint", ` : ${shorten(node.type)}`]] : [];
  return [["operands", isNamed ? `${node.name} = ` : ""], ["", opcode], ["operands", operands], ...extras, ...type];
}

/** @param {View} view @param {GraphNode} node */
function rowOf(view, node) {
  const change = view.changes?.get(node.id) ?? "";
  const runs = spell(change === "removed" && view.before ? { ...view, graph: view.before } : view, node);
  const spans = runs.filter((run) => run[1]).map(([kind, text]) => (kind ? element("span", kind, text) : text));
  const row = selecting(`node-${node.id}`, element("div", `node ${node.kind} ${change}`, ...spans));
  const letters = runs.reduce((sum, run) => sum + run[1].length, 0);
  return { node, row, width: Math.ceil(Math.min(letters, MAX_LETTERS) * LETTER) };
}

/** The nodes of each block. One that was removed follows the last node before it that is still there. @param {View} view */
export function contents({ graph, before, changes }) {
  /** @type {Map<number, GraphNode[]>} */
  const after = new Map();
  let anchor = 0;
  for (const node of before ? nodesOf(before) : []) {
    if (changes?.get(node.id) === "removed") after.get(anchor)?.push(node);
    else if (node.kind === "control" || !changes?.has(node.id)) {
      anchor = node.id;
      after.set(anchor, []);
    }
  }
  return graph.blocks.map((block) => block.nodes.flatMap((id) => [nodeOf(graph, id), ...(after.get(id) ?? [])]));
}

/** In a large graph an edge is too long to follow by eye, so a title links to the blocks at the other ends.
 * @param {Graph} graph @param {number} index @param {number[]} predecessors */
function titleOf(graph, index, predecessors) {
  const { frequency, successors } = graph.blocks[index];
  /** @param {string} arrow @param {number[]} blocks */
  const linksTo = (arrow, blocks) => {
    const made = blocks.flatMap((block) => [" ", link(`block-${headOf(graph, block)}`, `B${block}`)]);
    return made.length > 0 ? [`  ${arrow}`, ...made] : [];
  };
  const rest = [`  ${times(frequency)}`, ...linksTo("←", predecessors), ...linksTo("→", successors)];
  const title = element("div", "title", element("b", "", `B${index}`), element("span", "faint", ...rest));
  return selecting(`block-${headOf(graph, index)}`, title);
}

/** @param {View} view @returns {Drawing} */
export function drawBlocks(view) {
  const { blocks } = view.graph;
  const rows = contents(view).map((nodes) =>
    nodes.filter((node) => shows(view, node.kind) && !SILENT.includes(node.opcode)).map((it) => rowOf(view, it)),
  );
  /** @type {number[][]} */
  const predecessors = blocks.map(() => []);
  for (const [index, block] of blocks.entries()) for (const to of block.successors) predecessors[to].push(index);
  const titles = blocks.map((_, index) => titleOf(view.graph, index, predecessors[index]));
  const hottest = blocks.reduce((most, block) => Math.max(most, block.frequency), 1);
  /** @param {number} index */
  const titleWidth = (index) => Math.min(MAX_LETTERS, titles[index].textContent.length + 3) * LETTER;
  /** @type {Box[]} */
  const boxes = blocks.map((block, index) => ({
    width: rows[index].reduce((most, it) => Math.max(most, it.width + GUTTER + 10), titleWidth(index)),
    height: TITLE + 2 + rows[index].length * ROW + (rows[index].length > 0 ? 3 : 0),
    edges: block.successors.map((to) => ({ to, kind: "flow" })),
    loops: block.loops,
    weight: block.frequency,
  }));
  const layout = layOut(boxes, false);
  /** @type {Map<number, Spot>} */
  const spots = new Map();
  const elements = layout.points.map(({ x, y }, index) => {
    const made = heated(blocks[index].frequency / hottest, boxAt(layout, boxes, index, titles[index]));
    for (const [rank, { node, row }] of rows[index].entries()) {
      spots.set(node.id, { node, row, x, y: y + TITLE + 1 + (rank + 0.5) * ROW });
      made.append(row);
    }
    made.append(arcs(view, rows[index]));
    return made;
  });
  const names = layout.frames.map(({ header, x, y }) => {
    const name = element("div", "loop-name", loopName(view.graph, header));
    name.style.cssText = `left:${x + LOOP_NAME_INDENT}px;top:${y + 4}px`;
    return selecting(`loop-${headOf(view.graph, header)}`, name);
  });
  paint(layout, names.concat(elements));
  return { ...layout, spots, titles, isNeighbourhood: false };
}

/** The edges within one block, in its margin. @param {View} view @param {{node: GraphNode}[]} rows */
function arcs(view, rows) {
  const ranks = new Map(rows.map(({ node }, rank) => [node.id, rank]));
  /** @type {Map<string, string>} */
  const paths = new Map();
  for (const [to, { node }] of rows.entries()) {
    for (const [id, kind] of view.changes?.get(node.id) === "removed" ? [] : node.inputs) {
      const from = ranks.get(id);
      if (from === undefined || kind === "control" || !shows(view, kind)) continue;
      const [y1, y2] = [from, to].map((rank) => TITLE + (rank + 0.5) * ROW);
      const side = GUTTER - 4 - Math.min(24, 5 + 4 * Math.abs(to - from));
      const path = `M${GUTTER - 4} ${y1 + 2}C${side} ${y1 + 2} ${side} ${y2 - 2} ${GUTTER - 4} ${y2 - 2}`;
      paths.set(kind, (paths.get(kind) ?? "") + path);
    }
  }
  const svg = shape("svg");
  for (const [kind, d] of paths) svg.append(shape("path", { class: `arc ${kind}`, d }));
  return svg;
}

/** Half of the graph hangs from the start, which makes none of it near. @param {View} view @param {GraphNode} node */
function edgesOf(view, node) {
  const isThere = (/** @type {number} */ id) => view.graph.blockOf.has(id) || view.changes?.has(id);
  return node.inputs.filter(([id, kind]) => shows(view, kind) && isThere(id) && (id !== 0 || kind === "control"));
}

/** @param {View} view @param {GraphNode[]} centre @param {number} radius @returns {Drawing} */
export function drawNeighbourhood(view, centre, radius) {
  const all = contents(view).flatMap((nodes) =>
    nodes.filter((node) => shows(view, node.kind) || centre.includes(node)),
  );
  const near = new Set(centre.slice(0, MAX_NEIGHBOURS).map((node) => node.id));
  for (let step = 0; step < radius; step++) {
    const reached = new Set(near);
    for (const node of all) {
      for (const [id] of edgesOf(view, node)) {
        if (near.size >= MAX_NEIGHBOURS) break;
        if (reached.has(node.id)) near.add(id);
        else if (reached.has(id)) near.add(node.id);
      }
    }
  }
  const rows = all.filter((node) => near.has(node.id)).map((node) => rowOf(view, node));
  const ranks = new Map(rows.map(({ node }, rank) => [node.id, rank]));
  /** @type {Box[]} */
  const boxes = rows.map(({ width }) => ({ width: width + 24, height: 25, edges: [], loops: [], weight: 0 }));
  for (const [to, { node }] of rows.entries()) {
    for (const [id, kind] of edgesOf(view, node)) boxes[ranks.get(id) ?? -1]?.edges.push({ to, kind });
  }
  const layout = layOut(boxes, true);
  /** @type {Map<number, Spot>} */
  const spots = new Map();
  const elements = rows.map(({ node, row }, index) => {
    const { x, y } = layout.points[index];
    spots.set(node.id, { node, row, x, y: y + 12 });
    const made = boxAt(layout, boxes, index, row);
    made.classList.add("alone");
    return made;
  });
  paint(layout, elements);
  return { ...layout, spots, titles: [], isNeighbourhood: true };
}

/** @param {Layout} layout @param {Box[]} boxes @param {number} index @param {HTMLElement} first */
function boxAt(layout, boxes, index, first) {
  const [made, { x, y }, { width, height }] = [element("div", "block", first), layout.points[index], boxes[index]];
  made.style.cssText = `left:${x}px;top:${y}px;width:${width}px;height:${height}px`;
  return made;
}

/** @param {Layout} layout @param {HTMLElement[]} elements */
function paint(layout, elements) {
  const [canvas, svg] = [find("#canvas"), shape("svg")];
  for (const { x, y, width, height } of layout.frames) svg.append(shape("rect", { x, y, width, height, rx: 10 }));
  // Short paths let the browser skip what is out of sight.
  for (const [kind, paths] of layout.paths) {
    for (let start = 0; start < paths.length; start += 40) {
      svg.append(shape("path", { class: kind, d: paths.slice(start, start + 40).join("") }));
    }
  }
  canvas.replaceChildren(svg);
  for (const made of elements) canvas.append(made);
  canvas.append(shape("svg", { id: "wires" }));
}

/** Draws the edges of one node across the blocks, and gives the rows at their other ends.
 * @param {View} view @param {Drawing} drawing @param {number | undefined} id */
export function drawWires(view, { spots, isNeighbourhood }, id) {
  /** @type {HTMLElement[]} */
  const ends = [];
  /** @type {SVGElement[]} */
  const wires = [];
  for (const to of id === undefined ? [] : spots.values()) {
    for (const [input, kind] of to.node.inputs) {
      const from = spots.get(input);
      if (!from || (input !== id && to.node.id !== id) || kind === "control" || !shows(view, kind)) continue;
      ends.push((input === id ? to : from).row);
      if (isNeighbourhood || ends.length > MAX_WIRES) continue;
      const [x1, x2] = [from.x + GUTTER - 4, to.x + GUTTER - 4];
      const side = Math.min(x1, x2) - 22 - Math.min(20, Math.abs(from.y - to.y) / 8);
      const d = `M${x1} ${from.y}C${side} ${from.y} ${side} ${to.y} ${x2 - 5} ${to.y}`;
      wires.push(shape("path", { class: kind, d }));
      wires.push(shape("path", { class: `head ${kind}`, d: `M${x2 + 1} ${to.y}l-7 -4v8z` }));
    }
  }
  find("#wires").replaceChildren(...wires);
  return ends;
}
