// Uses a page in headless Chromium as a person would: node drive.js SCENARIO PAGE

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** @import { Page } from "playwright-core" */

function findChromium() {
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const paths = (process.env.PATH ?? "").split(delimiter).flatMap((it) => names.map((name) => join(it, name)));
  const found = process.env.CHROMIUM ?? paths.find(existsSync);
  assert(found, "Chromium is not on PATH; install it, or name it in CHROMIUM");
  return found;
}

/** @param {Page} page @param {string} selector */
async function textOf(page, selector) {
  return (await page.locator(selector).allTextContents()).join("\n");
}

/** @param {Page} page @param {string} text */
function clickLine(page, text) {
  return page.locator("#source .row", { hasText: text }).click();
}

/** @param {Page} page */
async function assertNoOverlap(page) {
  const overlaps = await page.evaluate(() => {
    const boxes = [...document.querySelectorAll(".block")].map((it) => it.getBoundingClientRect());
    /** @param {DOMRect} a @param {DOMRect} b */
    const meet = (a, b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    return boxes.filter((a) => boxes.some((b) => meet(a, b))).length;
  });
  assert.equal(overlaps, 0);
}

/** @type {Record<string, (page: Page) => Promise<void>>} */
const scenarios = {
  async dice(page) {
    assert.match(await textOf(page, "#profile"), /without a profile/);
    assert.match(await textOf(page, "#canvas text"), /loop, line 8/);

    await clickLine(page, "counts[face]++");
    assert.match(await textOf(page, "#graph .lit"), /guard .* else range-check/);
    assert.match(await textOf(page, "#assembly .lit"), /str .*trap range-check/s);
    assert.match(await textOf(page, "#bytecode .lit"), /store-element/);
    assert.match(await textOf(page, "#remarks .body"), /range-check\s*kept\s*the index may be -5/);
    assert.doesNotMatch(await textOf(page, "#graph .lit"), /1103515245/);

    await page.click("[data-stage=parse]");
    assert.match(await textOf(page, "#purpose"), /^parse/);
    assert.equal(await page.locator("#graph .lit", { hasText: "range-check" }).count(), 2);

    // Through an inlined frame, in both directions.
    await clickLine(page, "seed = next(seed)");
    assert.match(await textOf(page, "#source .lit"), /return seed \* 1103515245/);
    await page.locator("#graph .node", { hasText: "1103515245" }).click();
    assert.match(await textOf(page, "#selection"), /Dice::next line 17Dice::roll line 9/);
    assert.equal(await page.locator("#source .lit").count(), 2);

    const [before, splitter] = [await page.locator("#source").boundingBox(), page.locator("#source .splitter")];
    await splitter.dragTo(page.locator("#bytecode h2"));
    assert(before && before.width + 50 < ((await page.locator("#source").boundingBox())?.width ?? 0));

    await page.check("#neighbourhood");
    assert.match(await textOf(page, "#graph .alone"), /12345/);
    assert.doesNotMatch(await textOf(page, "#canvas"), /range-check/);
    await page.uncheck("#neighbourhood");

    assert.equal(await page.locator("#graph .node.state").count(), 0);
    await page.check("#states");
    assert.notEqual(await page.locator("#graph .node.state").count(), 0);
    assert.notEqual(await page.locator("#canvas .memory").count(), 0);
    await page.uncheck("#memory");
    assert.equal(await page.locator("#canvas .memory").count(), 0);

    await page.click("[data-stage=dominated]");
    await page.check("#difference");
    assert.match(await textOf(page, "#canvas .removed"), /range-check/);
    await page.keyboard.press("[");
    assert.doesNotMatch(await textOf(page, "#canvas .removed"), /range-check/);

    await page.locator("#assembly .row", { hasText: "trap range-check" }).first().click();
    assert.match(await textOf(page, "#source .lit"), /counts\[face\]/);
    await assertNoOverlap(page);
  },

  async large(page) {
    await page.check("#states");
    assert(3000 < (await page.locator("#graph .node").count()));
    await assertNoOverlap(page);
    await page.locator("#assembly .row.live").nth(2000).click();
    await page.click("[data-stage=parse]");
    await page.click("[data-stage=ir]");
    await page.fill("#find", "return");
    await page.press("#find", "Enter");
    const [pane, row] = [await page.locator("#graph").boundingBox(), await page.locator(".chosen").boundingBox()];
    assert(pane && row && pane.y < row.y && row.y < pane.y + pane.height, "the node that was found is in sight");

    await page.click("#fit");
    assert(!(await page.locator(".chosen").isVisible()), "from afar there is no text");
    await page.locator("#graph .body").click();
    assert(await page.locator(".chosen").isVisible(), "a click zooms in");
  },

  async hostile(page) {
    assert.match(await textOf(page, "#canvas"), /<\/script><img src=x/);
    assert.match(await textOf(page, "#source"), /<\/script><img src=x/);
    assert.equal(await page.locator("img").count(), 0);
  },
};

const [scenario, file] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath: findChromium(), args: ["--disable-gpu", "--disable-quic"] });
try {
  const page = await browser.newPage({ viewport: { width: 1600, height: 1000 } });
  page.setDefaultTimeout(120_000);
  const url = pathToFileURL(file).href;
  /** @type {string[]} */
  const problems = [];
  page.on("console", (message) => problems.push(message.text()));
  page.on("pageerror", (error) => problems.push(String(error)));
  page.on("request", (request) => request.url() === url || problems.push(`it asked for ${request.url()}`));
  await page.goto(url);
  assert.deepEqual(problems, []);
  await scenarios[scenario](page);
  assert.deepEqual(problems, []);
} finally {
  await browser.close();
}
