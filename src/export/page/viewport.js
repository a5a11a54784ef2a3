// Pans and zooms the graph.

import { find } from "./dom.js";

const MIN_ZOOM = 0.01;
const MAX_ZOOM = 2;
/** Below this, text is too small to read. */
const READABLE_ZOOM = 0.9;
const FAR_ZOOM = 0.35;

export const viewport = find("#graph .body");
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

/** Shows all of the graph, or as much as can be read. @param {boolean} mustBeReadable */
export function fit(mustBeReadable) {
  const [across, down] = [(viewport.clientWidth - 12) / extent.width, viewport.clientHeight / extent.height];
  zoomBy(Math.min(1, mustBeReadable ? Math.max(READABLE_ZOOM, across) : Math.min(across, down)) / extent.zoom, 0, 0);
}

/** Brings a row into sight, unless it is. @param {{x: number, y: number, width: number} | undefined} spot */
export function panTo(spot) {
  if (!spot) return;
  if (extent.zoom < FAR_ZOOM) zoomBy(READABLE_ZOOM / extent.zoom);
  const [x, y, width] = [spot.x, spot.y, spot.width].map((it) => it * extent.zoom);
  const { scrollLeft, scrollTop, clientWidth, clientHeight } = viewport;
  if (x < scrollLeft || x + width > scrollLeft + clientWidth) {
    viewport.scrollLeft = x - Math.max(20, (clientWidth - width) / 2);
  }
  if (y < scrollTop + 20 || y > scrollTop + clientHeight - 40) viewport.scrollTop = y - clientHeight / 3;
}

find("#larger").onclick = () => zoomBy(1.25);
find("#smaller").onclick = () => zoomBy(0.8);
find("#fit").onclick = () => fit(false);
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
    // The end of a drag is no click.
    if (dragged > 4) return event.stopImmediatePropagation();
    const { left, top } = find("#canvas").getBoundingClientRect();
    const [x, y] = [event.clientX - left, event.clientY - top].map((it) => it / extent.zoom);
    if (extent.zoom < FAR_ZOOM) panTo({ x, y, width: 0 });
  },
  { capture: true },
);
