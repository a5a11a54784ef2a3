// The pane of remarks: in the order of the source, under their lines, and filtered.

import { isOn, state } from "./address.js";
import { element, fill, find, link, reveal, searchable, selecting } from "./dom.js";
import { callsOf, data, framesOf, lineKey, placeName, quote, shorten } from "./model.js";

/**
 * @import { Remark } from "./model.js"
 * @import { Selection } from "./selection.js"
 * @typedef {{heading: HTMLElement, entries: {index: number, row: HTMLElement, text: string}[]}} Group
 */

const NAMED_SUBJECTS = ["call", "loop", "allocation", "load", "lock"];
const OTHER_SUBJECTS = ["branch", "store", "poll", "address", "state"];

/** Each run of remarks on one line. @type {Group[]} */
let remarkGroups = [];

/** Every subject that is not listed is a kind of check. @param {Remark} remark */
function subjectOf({ subject }) {
  return NAMED_SUBJECTS.includes(subject) ? subject : OTHER_SUBJECTS.includes(subject) ? "other" : "check";
}

/** @param {Remark} remark */
function outcomeOf({ outcome }) {
  if (/^(kept|called|dispatched|branches|not |partly )/.test(outcome)) return "stays";
  return ["pruned", "assumed", "traps"].includes(outcome) ? "speculated" : "improved";
}

/** @param {Remark} remark */
export function isKeptCheck(remark) {
  return subjectOf(remark) === "check" && outcomeOf(remark) === "stays";
}

/** @param {number} index */
function remarkRow(index) {
  const remark = data.remarks[index];
  const row = element("div", "row", shorten(`${remark.subject} ${remark.detail}`.trim()), " ");
  row.append(element("b", outcomeOf(remark), remark.outcome), `: ${shorten(remark.reason)}`);
  if (remark.stage) row.append(element("span", "faint", ` [${remark.stage}]`));
  return selecting(`remark-${index}`, row);
}

export function buildRemarks() {
  // Those of an inlined method follow its call.
  const sorted = data.remarks.map(({ at }, index) => {
    const frames = framesOf(at);
    const path = callsOf(at).map(({ scope, bci }, depth) => [scope, frames[depth].line ?? 0, bci]);
    const order = path.reverse().flatMap((numbers) => numbers.map((number) => `${number}`.padStart(6)));
    return { index, place: frames[0], scope: at.scope, order: order.join("") };
  });
  sorted.sort((a, b) => Number(a.order > b.order) - Number(a.order < b.order));
  remarkGroups = [];
  for (const [rank, { index, place, scope }] of sorted.entries()) {
    const previous = sorted[rank - 1];
    if (previous?.scope !== scope || lineKey(previous.place) !== lineKey(place)) {
      const quoted = element("span", "faint", ` ${quote(place)}`);
      remarkGroups.push({ heading: element("h3", "", link(lineKey(place), placeName(place)), quoted), entries: [] });
    }
    const [{ heading, entries }, row] = [remarkGroups[remarkGroups.length - 1], remarkRow(index)];
    entries.push({ index, row, text: searchable(`${heading.textContent} ${row.textContent}`) });
  }
  const rows = remarkGroups.flatMap(({ heading, entries }) => [heading, ...entries.map((it) => it.row)]);
  fill(find("#remarks .body"), [...rows, element("p", "note", "No remark passes the filters.")]);
}

/** Hides what the filters leave out, and gives the rows that belong to the selection.
 * @param {Selection | undefined} selection @param {string} from */
export function filterRemarks(selection, from) {
  const [selected, words] = [new Set(selection?.remarks), searchable(state.filter).split(" ")];
  /** @param {{index: number, text: string}} entry */
  const passes = ({ index, text }) =>
    ["", subjectOf(data.remarks[index])].includes(state.subject) &&
    ["", outcomeOf(data.remarks[index])].includes(state.outcome) &&
    (!isOn("selected") || !selection || selected.has(index)) &&
    words.every((word) => text.includes(word));
  const shown = remarkGroups.flatMap(({ heading, entries }) => {
    for (const entry of entries) entry.row.hidden = !passes(entry);
    heading.hidden = entries.every((entry) => entry.row.hidden);
    return entries.filter((entry) => !entry.row.hidden).map((entry) => ({ ...entry, heading }));
  });
  const lit = shown.filter((entry) => selected.has(entry.index));
  const first = lit.find((entry) => outcomeOf(data.remarks[entry.index]) === "stays") ?? lit[0];
  const total = shown.length < data.remarks.length ? `${shown.length} of ${data.remarks.length}` : `${shown.length}`;
  const hidden = selected.size > lit.length ? ` (and ${selected.size - lit.length} filtered out)` : "";
  find("#remarks h2 small").textContent = selection ? `${total}, ${lit.length} on the selection${hidden}` : total;
  find("#remarks .note").hidden = shown.length > 0 || data.remarks.length === 0;
  if (from !== "remarks" && first) {
    reveal(lit.findLast((entry) => entry.heading === first.heading)?.row, first.heading);
    reveal(first.row);
  }
  return lit.map((entry) => entry.row);
}
