// Makes elements. Whatever comes from a class file goes in as text, and never as markup.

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

/** @param {string} selector */
export function find(selector) {
  return /** @type {HTMLElement} */ (document.querySelector(selector));
}

/** @param {string} id */
export function field(id) {
  return /** @type {HTMLInputElement} */ (document.getElementById(id));
}

/** Scrolls a pane so that a row is in sight, unless it is. @param {HTMLElement | undefined} row */
export function reveal(row) {
  const pane = row?.closest(".body");
  if (!row || !pane) return;
  const top = row.offsetTop - pane.scrollTop;
  if (top < 26 || top > pane.clientHeight - 34) pane.scrollTop = row.offsetTop - pane.clientHeight / 3;
}
