// Lets the borders between panes be dragged.

import { element, find, findAll } from "./dom.js";

const MIN_PANE = 60;

/** @param {HTMLElement} pane @param {boolean} isAcross Whether the next pane is to its right, and not below. */
function addSplitter(pane, isAcross) {
  const splitter = pane.appendChild(element("div", `splitter ${isAcross ? "across" : "down"}`));
  splitter.onpointerdown = (event) => {
    event.preventDefault();
    splitter.setPointerCapture(event.pointerId);
  };
  splitter.onpointermove = (event) => {
    if (!splitter.hasPointerCapture(event.pointerId) || !pane.parentElement) return;
    const panes = findAll(":scope > :not(.splitter)", pane.parentElement).filter((it) => it.offsetParent);
    const [index, { right, bottom }] = [panes.indexOf(pane), pane.getBoundingClientRect()];
    if (index + 1 === panes.length) return;
    const sizes = panes.map((it) => it.getBoundingClientRect()[isAcross ? "width" : "height"]);
    const wish = isAcross ? event.clientX - right : event.clientY - bottom;
    const shift = Math.max(MIN_PANE - sizes[index], Math.min(sizes[index + 1] - MIN_PANE, wish));
    sizes[index] += shift;
    sizes[index + 1] -= shift;
    // The style sheet's shares are of a hundred, and a hidden pane keeps its own.
    const total = sizes.reduce((sum, size) => sum + size, 0);
    for (const [at, it] of panes.entries()) it.style.cssText = `flex:${(100 * sizes[at]) / total};max-height:none`;
  };
}

export function addSplitters() {
  for (const id of ["program", "nodes", "source"]) addSplitter(find(`#${id}`), true);
  for (const id of ["listings", "graph", "hot-spots"]) addSplitter(find(`#${id}`), false);
}
