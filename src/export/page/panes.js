// The panes of text: source, bytecode, assembly and remarks. Each is built once, and then only lit.

import { element, find, reveal } from "./dom.js";
import { covers, data, framesOf, methodName, placeName, shorten } from "./model.js";

/**
 * @import { At, Choice, Place, Remark } from "./model.js"
 * @typedef {(choice: Choice, from: string) => void} Choose
 */

const MIN_PANE = 60;
const MAX_REMARKS = 300;
const GOOD_OUTCOMES = /^(removed|inlined|expanded|hoisted|merged|moved|selected|vectori[sz]ed|unrolled|counted)/;

/** @type {Map<string, HTMLElement>} */
const lineRows = new Map();
/** @type {Map<string, HTMLElement>} */
const bytecodeRows = new Map();
/** @type {HTMLElement[]} */
const instructionRows = [];

/** @param {Place} place */
const lineRow = (place) => lineRows.get(`${place.method} ${place.line}`);
/** @param {Place} place */
const bytecodeRow = (place) => bytecodeRows.get(`${place.method} ${place.bci}`);

/** @param {string} pane @param {number} method */
function addPart(pane, method) {
  const { class: holder, name, descriptor } = data.methods[method];
  const title = element("h3", "", methodName(method), element("span", "faint", method > 0 ? " inlined" : ""));
  title.title = `${holder}::${name}${descriptor}`;
  const part = element("div", "part", title);
  find(`#${pane} .body`).append(part);
  return part;
}

/** @param {HTMLElement} row @param {() => void} action */
function makeLive(row, action) {
  row.classList.add("live");
  row.onclick = action;
}

/** @param {number} method @param {Choose} choose */
function buildSource(method, choose) {
  const [part, lines] = [addPart("source", method), data.sources[method]];
  const used = new Set(data.methods[method].bytecode.map((it) => it.line));
  const indent = lines.reduce((least, [, text]) => (text?.trim() ? Math.min(least, text.search(/\S/)) : least), 99);
  if (lines.length === 0) part.append(element("p", "note", "No line numbers. javac -g records them."));
  else if (method === 0 && lines.every(([, text]) => text === null)) {
    part.append(element("p", "note", "The source was not found. --source-path says where it is."));
  }
  for (const [line, text] of lines) {
    const content = text?.slice(indent) ?? "";
    const row = element("div", used.has(line) ? "row" : "row faint", element("span", "number", `${line}`), content);
    if (used.has(line)) makeLive(row, () => choose({ place: { method, line } }, "source"));
    lineRows.set(`${method} ${line}`, row);
    part.append(row);
  }
}

/** @param {number} method @param {Choose} choose */
function buildBytecode(method, choose) {
  const part = addPart("bytecode", method);
  for (const { bci, line, text } of data.methods[method].bytecode) {
    const row = element("div", "row", element("span", "number", `${bci}`), shorten(text));
    makeLive(row, () => choose({ place: { method, bci, line: line ?? undefined } }, "bytecode"));
    bytecodeRows.set(`${method} ${bci}`, row);
    part.append(row);
  }
}

/** @param {Choose} choose */
export function buildPanes(choose) {
  for (const method of data.methods.keys()) {
    buildSource(method, choose);
    buildBytecode(method, choose);
  }
  find("#source").classList.toggle(
    "absent",
    data.sources.flat().every(([, text]) => text === null),
  );
  const pane = find("#assembly .body");
  for (const { headings, text, comment, node, at } of data.assembly) {
    for (const heading of headings) {
      const look = heading.startsWith(";") ? "faint" : heading.endsWith("loop") ? "heading of-loop" : "heading";
      pane.append(element("div", `row ${look}`, heading));
    }
    // Lighting shows where an instruction came from better than its bci does.
    const note = shorten(comment.replace(/^\S*@\d+(, |$)/, ""));
    const row = element("div", "row", `  ${text}`, element("span", "faint", note && `  ; ${note}`));
    if (at && node !== null) makeLive(row, () => choose({ node, at }, "assembly"));
    instructionRows.push(row);
    pane.append(row);
  }
}

/**
 * The rows that belong to a choice. The first of each pane is scrolled into sight, unless the choice was made there.
 * @param {Choice} choice @param {At[]} origins Of the nodes that are lit. @param {string} from
 * @param {boolean} isFinal Whether the nodes are those that were emitted, and not ones that later passes have copied.
 */
export function rowsFor(choice, origins, from, isFinal) {
  const { place, at, node } = choice;
  const isOwn = isFinal && node !== undefined && data.assembly.some((it) => it.node === node);
  const instructions = instructionRows.filter((_, index) => {
    const it = data.assembly[index];
    return isOwn ? it.node === node : it.at !== null && covers(choice, it.at);
  });
  const own = place ? [place] : at ? framesOf(at) : [];
  if (place && place.bci === undefined) {
    const onLine = data.methods[place.method].bytecode.filter((it) => it.line === place.line);
    own.push(...onLine.map(({ bci }) => ({ ...place, bci })));
  }
  const places = own.concat(origins.flatMap(framesOf));
  const panes = { source: places.map(lineRow), bytecode: places.map(bytecodeRow), assembly: instructions };
  for (const [name, rows] of Object.entries(panes)) if (name !== from) reveal(rows.find((row) => row));
  return Object.values(panes).flatMap((rows) => rows.flatMap((row) => row ?? []));
}

/** The remarks in the order of the source, with those of an inlined method after its call. */
const sortedRemarks = data.remarks
  .map((remark) => ({ remark, path: framesOf(remark.at).map((it) => `${it.bci}`.padStart(5, "0")) }))
  .map(({ remark, path }) => ({ remark, key: path.reverse().join("") }))
  .sort((a, b) => Number(a.key > b.key) - Number(a.key < b.key))
  .map((it) => it.remark);

/** @param {Choice | null} choice @param {Choose} choose */
export function showRemarks(choice, choose) {
  const meant = sortedRemarks.filter((remark) => !choice || covers(choice, remark.at));
  const shown = meant.slice(0, MAX_REMARKS);
  /** @type {((remark: Remark) => string)[]} */
  const columns = [
    (it) => placeName(framesOf(it.at)[0]),
    (it) => shorten(`${it.subject} ${it.detail}`),
    (it) => it.outcome,
  ];
  const widths = columns.map((text) => Math.min(36, Math.max(0, ...shown.map((it) => text(it).length))));
  const rows = shown.map((remark) => {
    const looks = ["faint", "", GOOD_OUTCOMES.test(remark.outcome) ? "gone" : "stays"];
    const cells = columns.map((text, index) => {
      const cell = element("span", `column ${looks[index]}`, text(remark));
      cell.style.width = `${widths[index] + 0.2}ch`;
      return cell;
    });
    const stage = element("span", "faint", remark.stage ? ` [${remark.stage}]` : "");
    const row = element("div", "row remark", ...cells, element("span", "", shorten(remark.reason), stage));
    makeLive(row, () => choose({ at: remark.at }, "remarks"));
    return row;
  });
  const more = meant.length - shown.length;
  if (more > 0) rows.push(element("p", "note", `And ${more} more. Select a line to see its own.`));
  find("#remark-count").textContent = choice ? `${meant.length} on the selection` : `${meant.length}`;
  find("#remarks .body").replaceChildren(...rows);
  find("#remarks .body").scrollTop = 0;
}

/** Lets the borders between the main panes be dragged. */
export function addSplitters() {
  const panes = ["source", "bytecode", "graph", "assembly"].map((id) => find(`#${id}`));
  for (const [index, pane] of panes.slice(0, -1).entries()) {
    const splitter = pane.appendChild(element("div", "splitter"));
    splitter.onpointerdown = (event) => {
      event.preventDefault();
      splitter.setPointerCapture(event.pointerId);
    };
    splitter.onpointermove = (event) => {
      const next = panes.findIndex((it, at) => at > index && !it.hidden);
      if (!splitter.hasPointerCapture(event.pointerId) || next < 0) return;
      const widths = panes.map((it) => it.getBoundingClientRect().width);
      const wish = event.clientX - pane.getBoundingClientRect().right;
      const shift = Math.max(MIN_PANE - widths[index], Math.min(widths[next] - MIN_PANE, wish));
      widths[index] += shift;
      widths[next] -= shift;
      for (const [at, it] of panes.entries()) if (!it.hidden) it.style.flex = `${widths[at] / 16}`;
    };
  }
}
