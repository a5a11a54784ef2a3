// Opens what the address names: the page's one compilation, one of many, or their index.

import { followAddress, state } from "./address.js";
import { find } from "./dom.js";
import { listenToInput } from "./input.js";
import { buildPanes, showPanes } from "./panes.js";
import { showHistory, showIndex, unpack } from "./recordings.js";
import { addSplitters } from "./splitters.js";

/**
 * @import { Compilation } from "./model.js"
 * @import { Recorded, RecordedMethod } from "./recordings.js"
 */

/** @type {Compilation | RecordedMethod[]} */
const content = JSON.parse(find("#data").textContent);
/** The recording that the panes are built for. @type {Recorded | undefined} */
let opened;

/** @param {RecordedMethod[]} methods @param {string} from */
async function showRecordings(methods, from) {
  /** @param {Recorded} recorded */
  const isWanted = ({ number, packed }) => packed !== null && `${number}` === state.compilation;
  const method = methods.find((it) => it.compilations.some(isWanted));
  const recorded = method?.compilations.find(isWanted);
  if (method && recorded && recorded !== opened) {
    document.body.ariaBusy = "true";
    const compilation = await unpack(recorded);
    // The address may have moved on meanwhile.
    if (!isWanted(recorded)) return;
    opened = recorded;
    document.body.classList.remove("at-index");
    buildPanes(compilation);
    showHistory(method, recorded);
  }
  document.body.classList.toggle("at-index", !recorded);
  if (recorded) showPanes(from);
  else showIndex(methods);
  document.body.ariaBusy = "false";
}

addSplitters();
listenToInput();
if (Array.isArray(content)) {
  find("#to-index").hidden = false;
  followAddress((from) => showRecordings(content, from));
} else {
  buildPanes(content);
  followAddress(showPanes);
  document.body.ariaBusy = "false";
}
