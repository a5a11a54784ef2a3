// Finds text in the panes. It reads the rows themselves, so that whatever can be read can be found.

import { go } from "./address.js";
import { bodyAround, find, findAll, reveal, searchable } from "./dom.js";
import { panTo } from "./viewport.js";

export const searchField = /** @type {HTMLInputElement} */ (find("#find"));

/** @type {HTMLElement[]} */
let matches = [];
let matchIndex = -1;

/** Scrolls whichever pane has a row to it. @param {HTMLElement} row */
export function bringIntoSight(row) {
  if (row.closest("#graph")) panTo(row);
  else reveal(row);
}

/** Looks again, as the text or the panes have changed. */
export function refreshSearch() {
  for (const row of matches) row.classList.remove("found", "current");
  const wanted = searchable(searchField.value);
  const rows = wanted ? findAll(".column :is(.row, h3, .node, .title, .loop-name)") : [];
  const found = rows.filter((row) => searchable(row.textContent).includes(wanted) && !row.closest("[hidden]"));
  // A block comes before the many rows that mention it.
  const named = found.filter((row) => row.matches(".title") && searchable(row.textContent).startsWith(`${wanted} `));
  matches = [...new Set(named.concat(found))];
  if (matchIndex >= matches.length) matchIndex = -1;
  for (const row of matches) row.classList.add("found");
  matches[matchIndex]?.classList.add("current");
  const position = matchIndex < 0 ? `${matches.length} found` : `${matchIndex + 1} of ${matches.length}`;
  find("#matches").textContent = wanted ? position : "";
}

/** Selects the next or the previous match, and hands the keyboard to its pane. @param {1 | -1} step */
export function stepSearch(step) {
  if (matches.length === 0) return;
  matchIndex = (Math.max(matchIndex, -Math.max(0, step)) + step + matches.length) % matches.length;
  const row = matches[matchIndex];
  const pane = bodyAround(row);
  if (row.dataset.select) go({ select: row.dataset.select });
  else refreshSearch();
  // A neighbourhood is drawn anew around what was found.
  if (row.isConnected) bringIntoSight(row);
  pane?.focus({ preventScroll: true });
}

/** @param {string} text */
export function startSearch(text) {
  if (searchField.value !== text) searchField.value = text;
  matchIndex = -1;
  refreshSearch();
}

searchField.oninput = () => startSearch(searchField.value);
