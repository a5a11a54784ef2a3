// The pane that leads to the hottest loops and lines.

import { count, element, fill, find, link, selecting } from "./dom.js";
import { blockOfInstruction, lineShares, shareCell, shareOf } from "./heat.js";
import { data, emitted, headOf, loopName, placeName, quote } from "./model.js";

/** @import { Graph } from "./model.js" */

const HOT_LINES = 3;
/** A loop with a lesser share stands below the hottest lines. */
const HOT_SHARE = 0.05;

/** @param {string} key @param {number} share @param {string} name @param {(Node | string)[]} rest */
function hotSpot(key, share, name, ...rest) {
  const row = element("div", "row", shareCell(share), " ", link(key, name), " ", ...rest);
  return { share, row: selecting(key, row) };
}

/** Each loop without those inside it, or the outermost would always come first. @param {Graph} graph */
function hotLoops(graph) {
  /** @type {Map<number, number[]>} */
  const loops = new Map();
  for (const index of data.assembly.keys()) {
    const header = blockOfInstruction(index)?.loops[0];
    if (header === undefined) continue;
    if (!loops.has(header)) loops.set(header, []);
    loops.get(header)?.push(index);
  }
  return [...loops].map(([header, instructions]) => {
    const spills = instructions.filter((index) => data.assembly[index].is_spill).length;
    const notes = [
      element("span", "faint", `B${header} `),
      element("span", "spill", spills ? count(spills, "spill") : ""),
    ];
    return hotSpot(`loop-${headOf(graph, header)}`, shareOf(instructions), loopName(graph, header), ...notes);
  });
}

function hotLines() {
  const own = [...lineShares].filter(([, { place, share }]) => place.method === 0 && share > 0);
  return own
    .sort((a, b) => b[1].share - a[1].share)
    .slice(0, HOT_LINES)
    .map(([key, { place, share }]) => hotSpot(key, share, placeName(place), element("span", "faint", quote(place))));
}

export function buildHotSpots() {
  const pane = find("#hot-spots .body");
  if (!emitted) return fill(pane, [element("p", "note", "Heat needs the graph after lower, which was not printed.")]);
  const loops = hotLoops(emitted).sort((a, b) => b.share - a.share);
  const hot = loops.filter((it) => it.share >= HOT_SHARE);
  fill(
    pane,
    [...hot, ...hotLines(), ...loops.slice(hot.length)].map((it) => it.row),
  );
}

/** What selects the hottest loop, or with none the hottest line. */
export function hottestKey() {
  return find("#hot-spots .row")?.dataset.select ?? "";
}
