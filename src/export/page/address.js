// Keeps what the page shows in its address, so that a reload, a shared link and Back all show the same.
//
// The state is the only truth: controls and panes are set from it, and change it only through `go`. Anyone may edit an
// address, so whoever reads a value must cope with any text.

import { findAll } from "./dom.js";

/** @typedef {Record<string, string>} State A checkbox is "1" or "0". */

const controls = /** @type {HTMLInputElement[]} */ (findAll("input[name], select[name]"));

/** @param {HTMLInputElement} control */
const settingOf = (control) => (control.type === "checkbox" ? `${Number(control.checked)}` : control.value);

/** @type {State} */
const DEFAULTS = { compilation: "", pass: "", select: "" };
for (const control of controls) {
  const usual = control.type === "checkbox" ? Number(control.defaultChecked) : control.querySelector("option")?.value;
  DEFAULTS[control.name] = `${usual ?? ""}`;
}

/** @type {State} */
export const state = { ...DEFAULTS };
/** @type {(from: string) => void} */
let showState;

/** @param {string} name */
export function isOn(name) {
  return state[name] === "1";
}

/** The address of a state that differs so from the usual one. @param {State} changes */
export function addressOf(changes) {
  return `#${new URLSearchParams(Object.entries(changes).filter(([name, value]) => value !== DEFAULTS[name]))}`;
}

/**
 * @param {State} changes @param {string} from The pane in which they were made, which must not scroll.
 * @param {boolean} isSlight Whether Back should pass over them, as over each letter that is typed.
 */
export function go(changes, from = "", isSlight = false) {
  const before = addressOf(state);
  Object.assign(state, changes);
  if (addressOf(state) !== before) history[isSlight ? "replaceState" : "pushState"](null, "", addressOf(state));
  showState(from);
}

function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  for (const name of Object.keys(DEFAULTS)) state[name] = given.get(name) ?? DEFAULTS[name];
  for (const control of controls) {
    if (control.type === "checkbox") control.checked = isOn(control.name);
    else control.value = state[control.name];
    // A list may have no such option.
    if (control.matches("select:not(:has(:checked))")) state[control.name] = control.value = DEFAULTS[control.name];
  }
  showState("");
}

/** Shows the state now, and whenever it changes. @param {(from: string) => void} show */
export function followAddress(show) {
  showState = show;
  for (const control of controls) {
    control.oninput = () => go({ [control.name]: settingOf(control) }, "", control.type === "search");
  }
  addEventListener("popstate", readAddress);
  readAddress();
}
