// Estimates where the time goes: each instruction counts as often as its block runs. Latencies and callees do not count.

import { element, heated } from "./dom.js";
import { data, emitted, framesOf, lineKey } from "./model.js";

/** @import { Place } from "./model.js" */

/** Each instruction's share of all that run. @type {number[]} */
export let shares = [];
/** The share of each line, with what was inlined there. @type {Map<string, {place: Place, share: number}>} */
export const lineShares = new Map();

/** Out of line there is no block, and nothing runs often. @param {number} instruction */
export function blockOfInstruction(instruction) {
  return emitted?.blocks[data.assembly[instruction].block ?? -1];
}

export function measureHeat() {
  const frequencies = data.assembly.map((_, index) => blockOfInstruction(index)?.frequency ?? 0);
  const total = frequencies.reduce((sum, it) => sum + it, 0) || 1;
  shares = frequencies.map((it) => it / total);
  lineShares.clear();
  for (const [index, { at }] of data.assembly.entries()) {
    // A recursive method is on the stack more than once.
    for (const [key, place] of new Map(at ? framesOf(at).map((it) => [lineKey(it), it]) : [])) {
      lineShares.set(key, { place, share: shares[index] + (lineShares.get(key)?.share ?? 0) });
    }
  }
}

/** @param {number[]} instructions */
export function shareOf(instructions) {
  return instructions.reduce((sum, index) => sum + shares[index], 0);
}

/** The first of those that run most often. @param {number[]} instructions @returns {number | undefined} */
export function hottestOf(instructions) {
  return instructions.reduce((best, index) => (shares[index] > shares[best] ? index : best), instructions[0]);
}

/** @param {number} share */
export function percent(share) {
  return share > 0 && share < 0.005 ? "<1%" : `${Math.round(share * 100)}%`;
}

/** @param {number} share */
export function shareCell(share) {
  return heated(share, element("span", "share", share > 0 ? percent(share) : ""));
}

/** @param {number} frequency */
export function times(frequency) {
  return `×${frequency >= 100 ? Math.round(frequency) : Number(frequency.toPrecision(2))}`;
}
