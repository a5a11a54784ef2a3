// Does to a page what a person would, with real clicks and keys, and tells what that person would see.

import assert from "node:assert/strict";
import axe from "axe-core";

/** @import { KeyInput, Page } from "puppeteer-core" */

export class User {
  /** @param {Page} page @param {string} folder The URL of the directory of pages. */
  constructor(page, folder) {
    this.page = page;
    this.folder = folder;
  }

  /** @param {string} address A page's name, and perhaps a fragment. */
  async open(address) {
    // Or an address that differs only in its fragment would not load the page anew.
    if (this.page.url() !== "about:blank") await this.page.goto("about:blank");
    await this.page.goto(`${this.folder}/${address}`);
    await this.settle();
  }

  async settle() {
    await this.page.waitForSelector("body[aria-busy=false]");
  }

  /** Does something that changes the address later, and waits for the page to follow. @param {() => Promise<unknown>} action */
  async navigate(action) {
    const watch = await this.page.evaluateHandle(() => ({
      moved: new Promise((resolve) => addEventListener("popstate", () => resolve(true), { once: true })),
    }));
    await action();
    await watch.evaluate((it) => it.moved);
    await this.settle();
  }

  back() {
    return this.navigate(() => this.page.evaluate(() => history.back()));
  }

  /** Chromium may end a page before its script has answered. In Firefox, Puppeteer's `goBack` never returns. */
  async backToEarlierPage() {
    const isFirefox = /firefox/i.test(await this.page.browser().version());
    await (isFirefox ? this.page.evaluate(() => history.back()) : this.page.goBack());
  }

  fragment() {
    return this.page.evaluate(() => location.hash);
  }

  /**
   * Runs a function in the page. Puppeteer's own `$$eval` would make a round trip for each element.
   * @template T
   * @param {string} selector @param {(all: HTMLElement[], text: string) => T} read @returns {Promise<T>}
   */
  all(selector, read, text = "") {
    const [all, argument] = [`[...document.querySelectorAll(${JSON.stringify(selector)})]`, JSON.stringify(text)];
    return /** @type {Promise<T>} */ (this.page.evaluate(`(${read})(${all}, ${argument})`));
  }

  /** Clicks the first such element that has the text. @param {string} selector */
  async click(selector, text = "") {
    const point = await this.all(
      selector,
      (all, text) => {
        const found = all.find((it) => it.checkVisibility() && it.textContent.includes(text));
        if (!found) return undefined;
        for (const block of /** @type {const} */ (["nearest", "center"])) {
          found.scrollIntoView({ block, inline: "nearest" });
          const { left, top } = found.getClientRects()[0];
          const x = Math.max(left, found.closest(".body")?.getBoundingClientRect().left ?? 0) + 6;
          if (found.contains(document.elementFromPoint(x, top + 7))) return { x, y: top + 7 };
        }
        return undefined;
      },
      text,
    );
    assert(point, `no ${selector} with "${text}" can be clicked`);
    await this.page.mouse.click(point.x, point.y);
  }

  /** @param {string} name */
  toggle(name) {
    return this.click(`[name=${name}]`);
  }

  /** @param {KeyInput[]} keys */
  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  /** @param {string} text */
  async search(text) {
    await this.press("/");
    await this.page.keyboard.type(text);
  }

  /** The texts of those that are not hidden. @param {string} selector */
  texts(selector) {
    return this.all(selector, (all) => all.filter((it) => it.checkVisibility()).map((it) => it.textContent));
  }

  /** @param {string} selector */
  async text(selector) {
    return (await this.texts(selector)).join("\n");
  }

  /** @param {string} selector */
  async count(selector) {
    return (await this.texts(selector)).length;
  }

  /** The text of those that need no scrolling. @param {string} selector */
  inSight(selector) {
    return this.all(selector, (all) => {
      const seen = all.filter((it) => {
        const [box, pane] = [it, it.closest(".body") ?? document.body].map((it) => it.getBoundingClientRect());
        const isAcross = box.right > pane.left && box.left < pane.right;
        return it.checkVisibility() && isAcross && box.top >= pane.top - 1 && box.bottom <= pane.bottom + 1;
      });
      return seen.map((it) => it.textContent).join("\n");
    });
  }

  /** @param {string} selector */
  box(selector) {
    return this.all(selector, ([it]) => /** @type {DOMRect} */ (it.getBoundingClientRect().toJSON()));
  }

  /** @param {string} selector @param {string} property */
  style(selector, property) {
    return this.all(selector, ([it], property) => getComputedStyle(it).getPropertyValue(property), property);
  }

  /** @param {string} selector */
  hasFocus(selector) {
    return this.page.evaluate((selector) => Boolean(document.activeElement?.matches(selector)), selector);
  }

  /** The names of the boxes that are ticked. */
  ticked() {
    return this.all("input:checked", (all) => all.map((it) => it.getAttribute("name")));
  }

  /** Wants no violation of any of axe's rules, and a page that fits its window. */
  async audit() {
    if (await this.page.evaluate(() => !("axe" in window))) await this.page.evaluate(axe.source);
    const violations = await this.page.evaluate(async () => {
      const found = await /** @type {typeof axe} */ (Reflect.get(window, "axe")).run({ resultTypes: ["violations"] });
      return found.violations.flatMap(({ id, nodes }) => nodes.map((it) => `${id}: ${it.html} ${it.failureSummary}`));
    });
    assert.deepEqual(violations, []);
    const size = await this.all("html", ([it]) => [it.scrollWidth, it.scrollHeight]);
    assert.deepEqual(size, [1280, 720]);
  }
}
