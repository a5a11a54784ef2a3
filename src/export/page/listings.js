// The panes of source, bytecode and assembly. Each is built once for a compilation, and then only lit.

import { count, element, fill, find, heated, reveal, selecting } from "./dom.js";
import { blockOfInstruction, hottestOf, lineShares, percent, shareCell, shares, times } from "./heat.js";
import { bytecodeKey, data, emitted, framesOf, headOf, lineKey, methodName, placeOf, shorten } from "./model.js";
import { isKeptCheck } from "./remarks.js";

/** @import { Selection } from "./selection.js" */

/** The rows of source and bytecode, by what selects them. @type {Map<string, HTMLElement>} */
const programRows = new Map();
/** @type {HTMLElement[]} */
let instructionRows = [];

/** @param {number} method @param {HTMLElement[]} rows */
function partOf(method, rows) {
  const { class: holder, name, descriptor } = data.methods[method];
  const title = element("h3", "", methodName(method), element("span", "faint", method > 0 ? " inlined" : ""));
  title.title = `${holder}::${name}${descriptor}`;
  const part = element("div", "part");
  fill(part, [title, ...rows]);
  return part;
}

/** @param {string} key @param {HTMLElement} row */
function programRow(key, row) {
  programRows.set(key, row);
  return selecting(key, row);
}

/** @param {number} number */
const numberCell = (number) => element("span", "faint", `${number}`.padStart(3));

/** @param {number} method @param {Set<string>} checked The lines that keep a check. */
function sourceOf(method, checked) {
  const lines = data.sources[method];
  const used = new Set(data.methods[method].bytecode.map((it) => it.line));
  const indent = lines.reduce((least, [, text]) => (text?.trim() ? Math.min(least, text.search(/\S/)) : least), 99);
  const rows = lines.map(([line, text]) => {
    const key = lineKey({ method, line, bci: 0 });
    const mark = element("span", "stays", checked.has(key) ? "◆" : " ");
    const cells = [shareCell(lineShares.get(key)?.share ?? 0), " ", numberCell(line), mark, text?.slice(indent) ?? ""];
    return used.has(line) ? programRow(key, element("div", "row", ...cells)) : element("div", "row faint", ...cells);
  });
  if (lines.length === 0) rows.push(element("p", "note", "No line numbers. javac -g records them."));
  else if (method === 0 && lines.every(([, text]) => text === null)) {
    rows.unshift(element("p", "note", "The source was not found. --source-path says where it is."));
  }
  return partOf(method, rows);
}

/** @param {number} method */
function bytecodeOf(method) {
  const rows = data.methods[method].bytecode.map(({ bci, text }) =>
    programRow(bytecodeKey({ method, bci }), element("div", "row", numberCell(bci), " ", shorten(text))),
  );
  return partOf(method, rows);
}

/** @param {string} heading @param {Map<number | null, number>} blockShares */
function headingOf(heading, blockShares) {
  const look = heading.startsWith(";") ? "faint" : heading.endsWith("loop") ? "heading of-loop" : "heading";
  const [row, block] = [element("div", `row ${look}`, heading), Number(heading.match(/^B(\d+):/)?.[1])];
  if (!emitted?.blocks[block]) return row;
  const heat = `  ${times(emitted.blocks[block].frequency)}  ${percent(blockShares.get(block) ?? 0)}`;
  row.append(element("span", "faint", heat));
  return selecting(`block-${headOf(emitted, block)}`, row);
}

function buildAssembly() {
  const hottest = shares.reduce((most, share) => Math.max(most, share), 0) || 1;
  /** @type {Map<number | null, number>} */
  const blockShares = new Map();
  for (const [index, { block }] of data.assembly.entries()) {
    blockShares.set(block, shares[index] + (blockShares.get(block) ?? 0));
  }
  instructionRows = data.assembly.map(({ text, comment, is_spill }, index) => {
    // Lighting shows where an instruction came from better than its bci does.
    const remark = shorten(comment.replace(/^\S*@\d+(, |$)/, ""));
    const row = element("div", "row", ` ${text}`);
    if (is_spill) row.append(element("span", "spill", text.startsWith("ld") ? "  reload" : "  spill"));
    if (remark) row.append(element("span", "faint", `  ; ${remark}`));
    return selecting(`instruction-${index}`, heated(shares[index] / hottest, row));
  });
  fill(
    find("#assembly .body"),
    data.assembly.flatMap(({ headings }, index) => [
      ...headings.map((heading) => headingOf(heading, blockShares)),
      instructionRows[index],
    ]),
  );
  const spills = data.assembly.filter((it) => it.is_spill).length;
  find("#assembly h2 small").textContent = `${count(data.assembly.length, "instruction")}, ${count(spills, "spill")}`;
}

export function buildListings() {
  programRows.clear();
  const checked = new Set(data.remarks.filter(isKeptCheck).flatMap(({ at }) => framesOf(at).map(lineKey)));
  fill(
    find("#source .body"),
    data.methods.map((_, method) => sourceOf(method, checked)),
  );
  fill(
    find("#bytecode .body"),
    data.methods.map((_, method) => bytecodeOf(method)),
  );
  const hasNoSource = data.sources.flat().every(([, text]) => text === null);
  find("#source").classList.toggle("absent", hasNoSource);
  buildAssembly();
}

/** What was hoisted or peeled comes first, but what runs most often is more likely meant. @param {number[]} instructions */
function revealHottest(instructions) {
  const hottest = hottestOf(instructions);
  if (hottest === undefined) return;
  const header = blockOfInstruction(hottest)?.loops[0];
  let top = hottest;
  while (header !== undefined && top > 0 && blockOfInstruction(top - 1)?.loops.includes(header)) top--;
  reveal(instructionRows[hottest], top < hottest ? instructionRows[top] : undefined);
}

/** The rows that belong to a selection. Each pane scrolls to them, unless the selection was made there.
 * @param {Selection} selection @param {string} from */
export function listedRows({ kind, frames, nodes, instructions }, from) {
  const [own] = frames;
  const onLine = kind === "line" ? data.methods[own.method].bytecode.filter((it) => it.line === own.line) : [];
  const places = frames.concat(
    onLine.map(({ bci }) => placeOf(own.method, bci)),
    nodes.flatMap((node) => framesOf(node.at)),
  );
  const [source, bytecode] = [places.filter((it) => it.line !== undefined).map(lineKey), places.map(bytecodeKey)].map(
    (keys) => [...new Set(keys)].flatMap((key) => programRows.get(key) ?? []),
  );
  if (from !== "source") reveal(source[0]);
  if (from !== "bytecode") reveal(bytecode[0]);
  if (from !== "assembly") revealHottest(instructions);
  return [...source, ...bytecode, ...instructions.map((index) => instructionRows[index])];
}
