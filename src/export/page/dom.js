// Makes elements. Whatever comes from a class file goes in as text, and never as markup.

/** What a sticky heading may cover at the top of a pane. */
const HEADING = 24;

/** @param {string} tag @param {string} className @param {(Node | string)[]} children */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** @param {string} tag @param {Record<string, string | number>} attributes */
export function shape(tag, attributes = {}) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  return made;
}

/** Makes a click on an element select something. @param {string} key @param {HTMLElement} made */
export function selecting(key, made) {
  made.dataset.select = key;
  return made;
}

/** @param {string} key @param {string} text */
export function link(key, text) {
  return selecting(key, element("button", "link", text));
}

/** @param {number} heat From 0 to 1. @param {HTMLElement} made */
export function heated(heat, made) {
  // A square root keeps the lukewarm apart from the cold.
  made.style.setProperty("--heat", Math.sqrt(heat).toFixed(2));
  return made;
}

/** @param {string} selector */
export function find(selector) {
  return /** @type {HTMLElement} */ (document.querySelector(selector));
}

/** @param {string} selector @param {ParentNode} within */
export function findAll(selector, within = document) {
  return /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);
}

/** The part that scrolls of the pane that holds an element. @param {Element} inner */
export function bodyAround(inner) {
  return /** @type {HTMLElement | undefined} */ (inner.closest("section")?.querySelector(".body") ?? undefined);
}

/** There may be too many children to pass as arguments. @param {HTMLElement} parent @param {Node[]} children */
export function fill(parent, children) {
  parent.replaceChildren();
  for (const child of children) parent.append(child);
}

/**
 * Scrolls a pane so that a row is in sight, unless it is.
 * @param {HTMLElement | undefined} row @param {HTMLElement} [context] A row above it, to show too if there is room.
 */
export function reveal(row, context) {
  const pane = row && bodyAround(row);
  if (!row || !pane) return;
  const bottom = row.offsetTop + row.offsetHeight;
  const hasRoom = context && bottom - context.offsetTop < pane.clientHeight - HEADING;
  const top = (hasRoom ? context : row).offsetTop;
  if (top >= pane.scrollTop + HEADING && bottom <= pane.scrollTop + pane.clientHeight) return;
  const spare = pane.clientHeight - (bottom - top);
  pane.scrollTop = top - (hasRoom ? HEADING : spare / 3);
}

/** @param {number} number @param {string} thing */
export function count(number, thing) {
  return `${number.toLocaleString("en")} ${thing}${number === 1 ? "" : "s"}`;
}

/** Text as it is compared with what was typed. @param {string} text */
export function searchable(text) {
  return text.toLowerCase().replace(/\s+/g, " ").trim();
}
