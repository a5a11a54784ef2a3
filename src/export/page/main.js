// Holds the pass and the selection, and keeps every pane in step with them.

import { element, field, find } from "./dom.js";
import { drawBlocks, drawNeighbourhood, drawWires, nameOf, spell } from "./graph.js";
import { changesOf, covers, data, framesOf, graphs, nodeOf, nodesOf, placeName } from "./model.js";
import { addSplitters, buildPanes, rowsFor, showRemarks } from "./panes.js";
import { fit, panTo, resize, viewport } from "./viewport.js";

/**
 * @import { Choice, GraphNode } from "./model.js"
 * @import { Drawing, View } from "./graph.js"
 */

const HELP = [
  "Click a source line, bytecode, node or instruction to light it up everywhere.",
  "[ and ] step through the passes, / finds a node, and Esc clears. Drag to pan, and Ctrl+wheel to zoom.",
];
const MAX_LINKS = 60;

const changesByStage = graphs.map((graph, index) => (index > 0 ? changesOf(graphs[index - 1], graph) : new Map()));
let current = graphs.findIndex((graph) => graph.stage === "ir");
if (current < 0) current = graphs.length - 1;
/** @type {Choice | null} */
let selection = null;
/** @type {View} */
let view;
/** @type {Drawing} */
let drawing;
/** @type {HTMLElement[]} */
let marked = [];

/** The chosen node if this pass has it, or else all that came from the chosen bytecodes. */
function selectedNodes() {
  const [graph, choice] = [graphs[current], selection];
  if (choice?.node !== undefined && graph.blockOf.has(choice.node)) return [nodeOf(graph, choice.node)];
  return choice ? nodesOf(graph).filter((node) => covers(choice, node.at)) : [];
}

/** @param {string} from The pane that must not scroll. */
function redraw(from) {
  const hasDifference = field("difference").checked && current > 0;
  view = {
    graph: graphs[current],
    states: field("states").checked,
    memory: field("memory").checked,
    before: hasDifference ? graphs[current - 1] : undefined,
    changes: hasDifference ? changesByStage[current] : undefined,
  };
  const centre = field("neighbourhood").checked ? selectedNodes() : [];
  const radius = Math.min(6, Number(field("radius").value) || 1);
  drawing = centre.length > 0 ? drawNeighbourhood(view, centre, radius) : drawBlocks(view);
  resize(drawing.width, drawing.height);
  for (const [index, button] of [...find("#stages").children].entries()) {
    button.setAttribute("aria-pressed", String(index === current));
  }
  find("#purpose").replaceChildren(...describeStage());
  light(from);
  if (!selection && hasDifference) panTo([...drawing.spots.values()].find((it) => view.changes?.has(it.node.id)));
}

function describeStage() {
  const { stage, purpose } = view.graph;
  if (field("neighbourhood").checked && drawing.hasWires) return ["select something to see its neighbourhood"];
  if (!view.changes) return [`${stage}: ${purpose}`];
  const all = [...view.changes.values()];
  const counts = ["added", "changed", "moved", "removed"].flatMap((kind) => {
    const count = all.filter((it) => it === kind).length;
    return count > 0 ? [element("span", `change ${kind}`, `${count} ${kind}`), " "] : [];
  });
  return [`${stage} against ${view.before?.stage}: `, ...(counts.length > 0 ? counts : ["no change"])];
}

/** @param {string} from */
function light(from) {
  for (const row of marked) row.classList.remove("lit", "related", "chosen");
  const nodes = selectedNodes();
  const spots = nodes.flatMap((node) => drawing.spots.get(node.id) ?? []);
  const origins = nodes.map((node) => node.at);
  const isFinal = ["ir", "lower"].includes(view.graph.stage);
  const lit = spots.map((spot) => spot.row).concat(selection ? rowsFor(selection, origins, from, isFinal) : []);
  const related = drawWires(view, drawing, selection?.node);
  for (const row of lit) row.classList.add("lit");
  for (const row of related) row.classList.add("related");
  drawing.spots.get(selection?.node ?? -1)?.row.classList.add("chosen");
  marked = lit.concat(related);
  // What was hoisted comes first, but what runs most often is more likely meant.
  /** @param {{node: GraphNode}} spot */
  const heat = ({ node }) => view.graph.blocks[view.graph.blockOf.get(node.id) ?? 0].frequency;
  if (from !== "graph") panTo(spots.sort((a, b) => heat(b) - heat(a))[0]);
  find("#selection .body").replaceChildren(...describeSelection(nodes));
  if (from !== "remarks") showRemarks(selection, select);
}

/** @param {Choice | null} choice @param {string} from */
function select(choice, from) {
  selection = choice;
  if (field("neighbourhood").checked) redraw(from === "graph" ? "" : from);
  else light(from);
}

/** @param {string} label @param {[string, Choice][]} targets */
function links(label, targets) {
  const made = targets.slice(0, MAX_LINKS).map(([text, choice]) => {
    const link = element("span", "link", text);
    link.onclick = () => select(choice, "");
    return link;
  });
  const rest = targets.length > MAX_LINKS ? `and ${targets.length - MAX_LINKS} more` : "";
  return made.length > 0
    ? [element("div", "detail", element("span", "faint", label.padEnd(8, "\u00a0")), ...made, rest)]
    : [];
}

/** @param {GraphNode[]} nodes */
function describeSelection(nodes) {
  if (!selection) return HELP.map((text) => element("p", "note", text));
  const { graph } = view;
  /** @param {GraphNode[]} some @returns {[string, Choice][]} */
  const toNodes = (some) => [...new Set(some)].map(({ id, at }) => [nameOf(graph, id), { node: id, at }]);
  const places = selection.place ? [selection.place] : selection.at ? framesOf(selection.at) : [];
  const origin = links(
    "from",
    places.map((place) => [placeName(place), { place }]),
  );
  const [node] = nodes;
  if (!node) return [...origin, element("p", "note", `No node after ${graph.stage} comes from here.`)];
  if (node.id !== selection.node)
    return [...origin, ...links("nodes", toNodes(nodes.filter((it) => drawing.spots.has(it.id))))];
  const runs = spell({ ...view, states: true, memory: true }, node).map(([kind, text]) => element("span", kind, text));
  const inputs = node.inputs.map(([id]) => nodeOf(graph, id)).filter((it) => it.kind !== "constant");
  const users = nodesOf(graph).filter((user) => user.inputs.some(([id]) => id === node.id));
  const title = element("div", `detail ${node.kind}`, ...runs);
  return [title, ...origin, ...links("inputs", toNodes(inputs)), ...links("users", toNodes(users))];
}

/** @param {number} index */
function showStage(index) {
  current = Math.min(graphs.length - 1, Math.max(0, index));
  redraw("");
}

/** Selects the next node whose text has what was typed. */
function findNext() {
  const wanted = field("find").value.toLowerCase();
  const all = [...drawing.spots.values()];
  const start = all.findIndex((spot) => spot.node.id === selection?.node) + 1;
  const rotated = all.slice(start).concat(all.slice(0, start));
  const found = rotated.find(({ node }) => `${node.name} = ${node.text}`.toLowerCase().includes(wanted))?.node;
  field("find").setCustomValidity(found ? "" : "No node that is shown has this text");
  if (found) select({ node: found.id, at: found.at }, "");
  else field("find").reportValidity();
}

function buildHeader() {
  const entry = data.osr_bci === null ? "" : ` at bci ${data.osr_bci}`;
  document.title = `${data.methods[0].name}${entry} · Seaway`;
  find("#method").textContent = find("#method").title = data.method + entry;
  find("#profile").textContent = data.has_profile ? "with its profile" : "without a profile: frequencies are guesses";
  find("#profile").classList.toggle("warning", !data.has_profile);
  for (const pane of ["source", "bytecode", "assembly"]) {
    const box = Object.assign(document.createElement("input"), { type: "checkbox", checked: true });
    box.onchange = () => find(`#${pane}`).toggleAttribute("hidden", !box.checked);
    find("#toggles").append(element("label", "", box, ` ${pane}`));
  }
  for (const [index, { stage, purpose, seconds, blockOf }] of graphs.entries()) {
    const isIdle = index > 0 && stage !== "ir" && changesByStage[index].size === 0;
    const size = isIdle ? [] : [element("small", "", `${blockOf.size}`)];
    const button = element("button", isIdle ? "idle" : "", stage, ...size);
    const time = seconds === null ? "" : `, ${(seconds * 1000).toFixed(2)} ms`;
    button.title = `${purpose}\n${isIdle ? "no change" : `${blockOf.size} nodes`}${time}`;
    button.dataset.stage = stage;
    button.onclick = () => showStage(index);
    find("#stages").append(button);
  }
}

buildHeader();
buildPanes(select);
addSplitters();
for (const id of ["states", "memory", "difference", "neighbourhood", "radius"]) field(id).onchange = () => redraw("");
field("find").oninput = () => field("find").setCustomValidity("");
field("find").onkeydown = (event) => {
  if (event.key === "Enter") findNext();
};
viewport.addEventListener("click", ({ target }) => {
  const link = target instanceof HTMLElement ? target.dataset.block : undefined;
  if (link) panTo({ ...drawing.points[Number(link)], width: 300 });
  const row = target instanceof Element ? target.closest(".node") : null;
  const node = row instanceof HTMLElement ? drawing.spots.get(Number(row.dataset.node))?.node : undefined;
  if (node) select({ node: node.id, at: node.at }, "graph");
});
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") select(null, "");
  if (event.target === field("find") || event.metaKey) return;
  if (event.key === "[" || event.key === "]") showStage(current + (event.key === "[" ? -1 : 1));
  if (event.key === "/") {
    event.preventDefault();
    field("find").select();
  }
});
redraw("");
fit(true);
