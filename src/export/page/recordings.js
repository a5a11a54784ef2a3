// The index of a directory of recordings, and the history of the method that is open.

import { addressOf, isOn, state } from "./address.js";
import { count, element, fill, find, heated, searchable } from "./dom.js";
import { shorten } from "./model.js";

/**
 * @import { Compilation, Trap } from "./model.js"
 * @typedef {{number: number, file: string, osr_bci: number | null, code_bytes: number | null, problem: string | null,
 *   recompilations: number, replaces: number | null, traps: Trap[], packed: string | null}} Recorded
 *   Its `traps` failed in its code before that was replaced. It has no `packed` if the page had no room.
 * @typedef {{name: string, heat: number, compilations: Recorded[]}} RecordedMethod
 */

const NO_TRAP = "no recorded trap: a broken assumption, an exception, or the VM's own choice";

/** @type {{rows: HTMLElement, text: string, isRecompiled: boolean}[]} */
let indexEntries = [];
let indexSummary = "";

/** @param {Recorded} recorded @param {string} text @param {string} select */
function linkToCompilation({ number, file, packed }, text, select = "") {
  const made = element(packed ? "a" : "span", "", text);
  if (packed) made.setAttribute("href", addressOf({ compilation: `${number}`, select }));
  made.title = packed ? file : `${file} is not in this page. Replay it by itself to see it.`;
  return made;
}

/** @param {Recorded} recorded */
function entryName({ number, osr_bci }) {
  return `#${number} ${osr_bci === null ? "normal entry" : `OSR at bci ${osr_bci}`}`;
}

/** Each leads to the place in the code that trapped. @param {Recorded} recorded */
function trapLinks(recorded) {
  return recorded.traps.flatMap(({ method, bci, line, reason }, index) => {
    const place = `${shorten(method.split("(")[0])} ${line === null ? `bci ${bci}` : `line ${line}`}`;
    const lead = index > 0 ? ", " : recorded.traps.length > 1 ? "traps: " : "a trap: ";
    return [lead, linkToCompilation(recorded, `${reason} at ${place}`, `trap-${index}`)];
  });
}

/** Why an entry was compiled again. @param {RecordedMethod} method @param {Recorded} recorded */
function causeOf(method, { replaces, recompilations }) {
  const earlier = method.compilations.find((it) => it.number === replaces);
  if (!earlier) return recompilations > 0 ? ["replaces code whose recording is not here"] : [];
  return [`replaces #${earlier.number}, after `, ...(earlier.traps.length > 0 ? trapLinks(earlier) : [NO_TRAP])];
}

/** @param {RecordedMethod} method @param {number} hottest */
function indexRowsOf(method, hottest) {
  const rows = method.compilations.map((recorded) =>
    element(
      "tr",
      "",
      element("td", "entry", linkToCompilation(recorded, entryName(recorded))),
      element("td", "count", recorded.code_bytes?.toLocaleString("en") ?? ""),
      element("td", "", ...causeOf(method, recorded), element("div", "stays", recorded.problem ?? "")),
    ),
  );
  const latest = method.compilations.findLast((it) => it.packed) ?? method.compilations[0];
  const [name, ...descriptor] = method.name.split("(");
  const parameters = element("span", "faint", `(${descriptor.join("(").replace(/L(?:[\w$]+\/)+/g, "L")}`);
  const cells = [
    heated(method.heat / hottest, element("td", "count heat", method.heat.toLocaleString("en"))),
    element("th", "", linkToCompilation(latest, name), parameters),
  ];
  cells[1].setAttribute("scope", "rowgroup");
  for (const cell of cells) cell.setAttribute("rowspan", `${rows.length}`);
  rows[0].prepend(...cells);
  return element("tbody", "", ...rows);
}

/** @param {RecordedMethod[]} methods Hottest first. */
function buildIndex(methods) {
  indexEntries = methods.map((method) => {
    const rows = indexRowsOf(method, methods[0].heat || 1);
    const isRecompiled = method.compilations.some((it) => it.recompilations > 0);
    return { rows, text: searchable(rows.textContent), isRecompiled };
  });
  const titles = ["Heat", "Method", "Compilation", "Bytes of code", "Why it was compiled again"];
  const cells = titles.map((title, index) => element("th", index === 0 || index === 3 ? "count" : "", title));
  const table = element("table", "");
  fill(table, [element("thead", "", element("tr", "", ...cells)), ...indexEntries.map((it) => it.rows)]);
  fill(find("#index .body"), [table]);
  const all = methods.flatMap((method) => method.compilations);
  const absent = all.filter((it) => !it.packed && !it.problem).length;
  indexSummary =
    absent > 0 ? `. The ${absent} coldest compilations are only listed: --only METHOD brings them in.` : "";
}

/** @param {RecordedMethod[]} methods */
export function showIndex(methods) {
  if (indexEntries.length === 0) buildIndex(methods);
  const words = searchable(state.methods).split(" ");
  for (const { rows, text, isRecompiled } of indexEntries) {
    rows.hidden = (isOn("recompiled") && !isRecompiled) || !words.every((word) => text.includes(word));
  }
  const shown = indexEntries.filter((it) => !it.rows.hidden).length;
  find("#index h2 small").textContent = `${shown} of ${methods.length}${indexSummary}`;
  const compilations = methods.reduce((sum, method) => sum + method.compilations.length, 0);
  find("#title").textContent = `${count(compilations, "compilation")} of ${count(methods.length, "method")}`;
  find("#title").title = "";
  document.title = "Recordings · Seaway";
}

/** @param {RecordedMethod} method @param {Recorded} open */
export function showHistory(method, open) {
  const entries = method.compilations.map((recorded) => {
    const made = linkToCompilation(recorded, entryName(recorded));
    if (recorded === open) made.setAttribute("aria-current", "page");
    return made;
  });
  const cause = causeOf(method, open);
  if (cause.length > 0) entries.push(element("span", "", "It ", ...cause, "."));
  if (open.traps.length > 0) entries.push(element("span", "", "It was replaced after ", ...trapLinks(open), "."));
  fill(find("#history"), entries);
  find("#history").hidden = method.compilations.length === 1 && cause.length === 0;
}

/** @param {Recorded} recorded @returns {Promise<Compilation>} */
export async function unpack({ packed, traps }) {
  const bytes = Uint8Array.from(atob(packed ?? ""), (letter) => letter.charCodeAt(0));
  const text = new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")));
  return { ...(await text.json()), traps };
}
