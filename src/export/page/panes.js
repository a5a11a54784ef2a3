// Keeps every pane of the open compilation in step with the state.

import { isOn, state } from "./address.js";
import { showDetails } from "./details.js";
import { bodyAround, find, findAll } from "./dom.js";
import { drawBlocks, drawNeighbourhood, drawWires } from "./graph.js";
import { measureHeat } from "./heat.js";
import { buildHotSpots, hottestKey } from "./hotspots.js";
import { buildListings, listedRows } from "./listings.js";
import { data, setCompilation } from "./model.js";
import { buildPasses, currentGraph, showPass } from "./passes.js";
import { buildRemarks, filterRemarks } from "./remarks.js";
import { bringIntoSight, refreshSearch } from "./search.js";
import { resolveSelection } from "./selection.js";
import { panTo, resetZoom, resize } from "./viewport.js";

/**
 * @import { Compilation } from "./model.js"
 * @import { Drawing, Spot, View } from "./graph.js"
 * @import { Selection } from "./selection.js"
 */

/** The pane that each box at the top hides. */
const TOGGLED = { source: "#source", bytecode: "#bytecode", graph: "#nodes", assembly: "#code" };

/** The graph as it is drawn, and all that that depends on. @type {{drawing: Drawing, recipe: string} | undefined} */
let drawn;
/** @type {HTMLElement[]} */
let marked = [];

/** @param {Compilation} compilation */
export function buildPanes(compilation) {
  setCompilation(compilation);
  drawn = undefined;
  measureHeat();
  buildPasses();
  buildListings();
  buildRemarks();
  buildHotSpots();
  for (const pane of findAll(".column .body")) pane.scrollTo(0, 0);
  find("#profile").textContent = data.has_profile ? "with its profile" : "without a profile: heat is a guess";
  find("#profile").classList.toggle("warning", !data.has_profile);
}

/** @returns {View} */
function currentView() {
  const graph = currentGraph();
  const difference = isOn("difference") && graph.before ? { before: graph.before, changes: graph.changes } : {};
  return { graph, states: isOn("states"), memory: isOn("memory"), ...difference };
}

/** Draws the graph, unless it would be the same. @param {View} view @param {Selection | undefined} selection */
function draw(view, selection) {
  const centre = isOn("neighbourhood") ? (selection?.nodes ?? []) : [];
  const around = centre.length > 0 ? [state.select, state.radius] : [];
  const recipe = [view.graph.stage, view.states, view.memory, state.difference, ...around].join();
  if (drawn?.recipe === recipe) return drawn.drawing;
  const drawing = centre.length > 0 ? drawNeighbourhood(view, centre, Number(state.radius)) : drawBlocks(view);
  resize(drawing.width, drawing.height);
  if (!drawn || drawing.isNeighbourhood || drawn.drawing.isNeighbourhood) resetZoom();
  drawn = { drawing, recipe };
  return drawing;
}

/** The row of the graph that a selection most likely means. @param {View} view @param {Drawing} drawing @param {Selection} selection */
function focusOf({ graph, changes }, { spots, titles }, { nodes, block }) {
  const all = nodes.flatMap((node) => spots.get(node.id) ?? []);
  // What was hoisted comes first, but what runs most often is more likely meant.
  /** @param {Spot} spot */
  const heat = ({ node }) => graph.blocks[graph.blockOf.get(node.id) ?? 0].frequency;
  const changed = all.find((spot) => changes?.has(spot.node.id));
  const title = titles[block ?? graph.blockOf.get(nodes[0]?.id) ?? -1];
  return (
    changed?.row ??
    (block === undefined ? all.sort((a, b) => heat(b) - heat(a))[0]?.row : title) ??
    all[0]?.row ??
    title
  );
}

/** @param {View} view @param {Drawing} drawing @param {Selection | undefined} selection @param {string} from */
function light(view, drawing, selection, from) {
  for (const row of marked) row.classList.remove("lit", "related", "chosen");
  const nodes = selection?.nodes.flatMap((node) => drawing.spots.get(node.id)?.row ?? []) ?? [];
  const chosen = selection ? findAll(`[data-select="${state.select}"]:not(.link)`) : [];
  const lit = nodes.concat(chosen, selection ? listedRows(selection, from) : [], filterRemarks(selection, from));
  const related = drawWires(view, drawing, selection?.node?.id);
  for (const row of lit) row.classList.add("lit");
  for (const row of related) row.classList.add("related");
  for (const row of chosen) row.classList.add("chosen");
  marked = lit.concat(related);
  // After a reload, the very instruction or remark must be in sight, and not only the hottest of its kind.
  if (/^(instruction|remark)/.test(state.select) && !from) chosen.forEach(bringIntoSight);
}

/** @param {string} from The pane that must not scroll. */
export function showPanes(from) {
  const entry = data.osr_bci === null ? "" : ` at bci ${data.osr_bci}`;
  document.title = `${data.methods[0].name}${entry} · Seaway`;
  find("#title").textContent = find("#title").title = data.method + entry;
  for (const [name, pane] of Object.entries(TOGGLED)) find(pane).hidden = !isOn(name);

  const [focused, earlier] = [document.activeElement, drawn?.drawing];
  const focusedPane = focused ? bodyAround(focused) : undefined;
  const view = currentView();
  const selection = resolveSelection(state.select, view);
  const drawing = draw(view, selection);
  showPass(view, isOn("neighbourhood") && !drawing.isNeighbourhood);
  showDetails(view, drawing, selection);
  light(view, drawing, selection, from);

  // A page opens at its hottest loop.
  const isAtLoop = !selection && !earlier && hottestKey().startsWith("loop");
  const wanted = isAtLoop ? resolveSelection(hottestKey(), view) : selection;
  if (wanted && isAtLoop) listedRows(wanted, "");
  if (wanted && (from !== "graph" || drawing !== earlier)) panTo(focusOf(view, drawing, wanted));
  // A new difference shows a change, even if the selection has none.
  if (drawing !== earlier && view.changes && !selection?.nodes.some((node) => view.changes?.has(node.id))) {
    panTo([...drawing.spots.values()].find((spot) => view.changes?.has(spot.node.id))?.row);
  }
  refreshSearch();
  // A link that was followed may be gone, and would take the keyboard's place with it.
  if (focused && !focused.isConnected) focusedPane?.focus({ preventScroll: true });
}
