// The buttons that choose a pass, and the line that says what it does or did.

import { go, isOn, state } from "./address.js";
import { element, fill, find, findAll } from "./dom.js";
import { emitted, graphs } from "./model.js";

/**
 * @import { Graph } from "./model.js"
 * @import { View } from "./graph.js"
 */

/** @param {Graph} graph */
const isIdle = (graph) => Boolean(graph.before) && graph.stage !== "ir" && graph.changes.size === 0;
/** @param {Graph} graph */
const isOffered = (graph) => isOn("idle") || !isIdle(graph) || graph === currentGraph();

export function currentGraph() {
  const named = (/** @type {string} */ stage) => graphs.find((graph) => graph.stage === stage);
  return named(state.pass) ?? named("ir") ?? graphs.findLast((graph) => graph !== emitted) ?? graphs[0];
}

/** @param {number} step */
export function stepPass(step) {
  const offered = graphs.filter(isOffered);
  const next = offered[offered.indexOf(currentGraph()) + step];
  if (next) go({ pass: next.stage });
}

export function buildPasses() {
  const buttons = graphs.map((graph) => {
    const { stage, purpose, seconds, blockOf } = graph;
    const size = isIdle(graph) ? [] : [element("small", "", `${blockOf.size}`)];
    const button = element("button", isIdle(graph) ? "idle" : "", stage, ...size);
    const time = seconds === null ? "" : `, ${(seconds * 1000).toFixed(2)} ms`;
    button.title = `${purpose}\n${isIdle(graph) ? "no change" : `${blockOf.size} nodes`}${time}`;
    button.dataset.pass = stage;
    return button;
  });
  fill(find("#stages"), buttons);
  const idle = graphs.filter(isIdle).length;
  find("#idle-passes").hidden = idle === 0;
  find("#idle-passes span").textContent = `${idle} that changed nothing`;
}

/** @param {View} view @param {boolean} lacksCentre Whether a neighbourhood is wanted, and there is none to draw. */
function describePass({ graph, changes }, lacksCentre) {
  if (lacksCentre) return ["select a node or a line to see its neighbourhood"];
  if (!changes) return [`${graph.stage}: ${graph.purpose}`];
  const all = [...changes.values()];
  const counts = ["added", "changed", "moved", "removed"].flatMap((kind) => {
    const number = all.filter((it) => it === kind).length;
    return number > 0 ? [element("span", `change ${kind}`, `${number} ${kind}`), " "] : [];
  });
  const before = graphs.slice(0, graphs.indexOf(graph)).findLast((it) => !isIdle(it));
  return [`${graph.stage} against ${before?.stage}: `, ...(counts.length > 0 ? counts : ["no change"])];
}

/** @param {View} view @param {boolean} lacksCentre */
export function showPass(view, lacksCentre) {
  for (const [index, button] of findAll("#stages button").entries()) {
    button.setAttribute("aria-pressed", String(graphs[index] === view.graph));
    button.hidden = !isOffered(graphs[index]);
  }
  find("#purpose").replaceChildren(...describePass(view, lacksCentre));
  find("#purpose").title = find("#purpose").textContent;
}
