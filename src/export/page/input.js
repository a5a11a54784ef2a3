// Turns clicks and keys into changes of the state.

import { go, state } from "./address.js";
import { bodyAround, find, findAll } from "./dom.js";
import { hottestKey } from "./hotspots.js";
import { stepPass } from "./passes.js";
import { bringIntoSight, searchField, startSearch, stepSearch } from "./search.js";

/** @param {Element} inner */
const paneName = (inner) => inner.closest("section")?.id ?? "";

/** Selects the row below or above the selected one. @param {HTMLElement} pane @param {1 | -1} step */
function stepRow(pane, step) {
  const rows = findAll("[data-select]:not(.link, [hidden])", pane);
  const chosen = rows.findIndex((row) => row.dataset.select === state.select);
  const next = chosen < 0 ? (rows.find((row) => row.matches(".lit")) ?? rows[0]) : rows[chosen + step];
  if (!next?.dataset.select) return;
  go({ select: next.dataset.select }, paneName(pane), chosen >= 0);
  if (next.isConnected) bringIntoSight(next);
}

/** What a key does in a field, where most are text. @param {KeyboardEvent} event @param {HTMLElement} field */
function actionInField({ key, shiftKey }, field) {
  if (field === searchField && key === "Enter") return () => stepSearch(shiftKey ? -1 : 1);
  if (key !== "Escape" && key !== "Enter") return undefined;
  return () => {
    if (field === searchField) startSearch("");
    field.blur();
    bodyAround(field)?.focus({ preventScroll: true });
  };
}

/** @param {KeyboardEvent} event @param {HTMLElement} target @returns {(() => void) | undefined} */
function actionOf(event, target) {
  if (target.matches("input[type=search]")) return actionInField(event, target);
  if (document.body.matches(".at-index")) return event.key === "/" ? () => find("[name=methods]").focus() : undefined;
  const takesItsOwn = target.matches("select");
  const pane = takesItsOwn ? undefined : bodyAround(target);
  if (/^[1-7]$/.test(event.key) && !takesItsOwn) return () => findAll(".column .body")[Number(event.key) - 1].focus();
  switch (event.key) {
    case "[":
    case "]":
      return () => stepPass(event.key === "[" ? -1 : 1);
    case "/":
      return () => {
        searchField.focus();
        searchField.select();
      };
    case "h":
      return () => go({ select: hottestKey() });
    case "Enter":
      return target.matches(".body") ? () => stepSearch(event.shiftKey ? -1 : 1) : undefined;
    case "ArrowDown":
    case "ArrowUp":
      return pane && pane !== find("#selection .body")
        ? () => stepRow(pane, event.key === "ArrowUp" ? -1 : 1)
        : undefined;
    case "Escape":
      return () => {
        startSearch("");
        go({ select: "" });
      };
    default:
      return undefined;
  }
}

export function listenToInput() {
  document.addEventListener("click", ({ target }) => {
    const chosen = target instanceof Element ? target.closest("[data-select], [data-pass]") : null;
    if (!(chosen instanceof HTMLElement)) return;
    const { pass, select = "" } = chosen.dataset;
    // A link leads elsewhere, even within its own pane.
    go(pass ? { pass } : { select }, chosen.matches(".link") ? "" : paneName(chosen));
  });
  document.addEventListener("keydown", (event) => {
    // Some keyboards need AltGr, which counts as Ctrl and Alt, for a bracket.
    const isForBrowser =
      event.metaKey || (event.ctrlKey && !event.altKey) || (event.altKey && !/[[\]]/.test(event.key));
    const action = event.target instanceof HTMLElement && !isForBrowser && actionOf(event, event.target);
    if (!action) return;
    event.preventDefault();
    action();
  });
}
