// Pans and zooms the graph.

import { find } from "./dom.js";

const MIN_ZOOM = 0.01;
const MAX_ZOOM = 2;
/** Below this, text is too small to read. */
const FAR_ZOOM = 0.35;

const viewport = find("#graph .body");
const extent = { width: 0, height: 0, zoom: 1 };

/** @param {number} width @param {number} height */
export function resize(width, height) {
  Object.assign(extent, { width, height });
  find("#extent").style.cssText = `width:${width * extent.zoom}px;height:${height * extent.zoom}px`;
  find("#canvas").style.cssText = `width:${width}px;height:${height}px;--zoom:${extent.zoom}`;
  find("#canvas").classList.toggle("far", extent.zoom < FAR_ZOOM);
}

/** Keeps a point of the pane where it is. @param {number} factor */
function zoomBy(factor, x = viewport.clientWidth / 2, y = viewport.clientHeight / 2) {
  const zoom = Math.min(MAX_ZOOM, Math.max(MIN_ZOOM, extent.zoom * factor));
  const [left, top] = [viewport.scrollLeft + x, viewport.scrollTop + y].map((it) => (it * zoom) / extent.zoom);
  extent.zoom = zoom;
  resize(extent.width, extent.height);
  viewport.scrollTo(left - x, top - y);
}

/** Shows all of the graph. */
function fit() {
  const [across, down] = [(viewport.clientWidth - 12) / extent.width, viewport.clientHeight / extent.height];
  zoomBy(Math.min(1, across, down) / extent.zoom, 0, 0);
}

/** Goes to the start of a new drawing, at its natural size. */
export function resetZoom() {
  zoomBy(1 / extent.zoom);
  viewport.scrollTo(0, 0);
}

/** Brings a row into sight, unless it is. @param {HTMLElement | undefined} row */
export function panTo(row) {
  if (!row) return;
  if (extent.zoom < FAR_ZOOM) zoomBy(1 / extent.zoom);
  const [pane, box] = [viewport.getBoundingClientRect(), row.getBoundingClientRect()];
  const [x, y, { clientWidth, clientHeight }] = [box.left - pane.left, box.top - pane.top, viewport];
  if (x < 0 || x + box.width > clientWidth) viewport.scrollLeft += x - Math.max(8, (clientWidth - box.width) / 2);
  if (y < 0 || y > clientHeight - 60) viewport.scrollTop += y - clientHeight / 4;
}

find("#larger").onclick = () => zoomBy(1.25);
find("#smaller").onclick = () => zoomBy(0.8);
find("#fit").onclick = fit;
viewport.addEventListener(
  "wheel",
  (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    const { left, top } = viewport.getBoundingClientRect();
    zoomBy(Math.exp(-event.deltaY / 400), event.clientX - left, event.clientY - top);
  },
  { passive: false },
);

let dragged = 0;
viewport.addEventListener("pointerdown", () => {
  dragged = 0;
});
viewport.addEventListener("pointermove", (event) => {
  if (event.buttons !== 1 || event.pointerType !== "mouse") return;
  dragged += Math.abs(event.movementX) + Math.abs(event.movementY);
  viewport.scrollBy(-event.movementX, -event.movementY);
});
viewport.addEventListener(
  "click",
  (event) => {
    // The end of a drag is no click. One that a key made has no detail.
    if (dragged > 4 && event.detail > 0) return event.stopImmediatePropagation();
    if (extent.zoom >= FAR_ZOOM) return;
    const { left, top } = find("#canvas").getBoundingClientRect();
    const [x, y] = [event.clientX - left, event.clientY - top].map((it) => it / extent.zoom);
    zoomBy(1 / extent.zoom);
    viewport.scrollTo(x - viewport.clientWidth / 2, y - viewport.clientHeight / 2);
  },
  { capture: true },
);
