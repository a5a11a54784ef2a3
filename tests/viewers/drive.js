// Runs each scenario in each browser and theme, one browser at a time: node drive.js DIRECTORY [PATTERN]
//
// tests/viewers.rs writes the pages into the directory. A pattern picks by name, as "firefox, dark: find".

import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { browsers, PATIENCE } from "./browsers.js";
import { graphScenarios } from "./graph.js";
import { heatScenarios } from "./heat.js";
import { navigationScenarios } from "./navigation.js";
import { pageScenarios } from "./pages.js";
import { remarkScenarios } from "./remarks.js";
import { User } from "./user.js";

/**
 * @import { Browser } from "puppeteer-core"
 * @import { Theme } from "./browsers.js"
 */

const [directory, pattern = ""] = process.argv.slice(2);
const folder = pathToFileURL(directory).href;
const scenarios = { ...remarkScenarios, ...navigationScenarios, ...heatScenarios, ...graphScenarios, ...pageScenarios };

/** Each has a tab of its own, and so a history of its own.
 * @param {Browser} browser @param {Theme} theme @param {(user: User) => Promise<void>} scenario */
async function runInTab(browser, theme, scenario) {
  const page = await browser.newPage();
  page.setDefaultTimeout(PATIENCE);
  /** @type {string[]} */
  const problems = [];
  page.on("console", (message) => problems.push(message.text()));
  page.on("request", (request) => /^(file|data|about):/.test(request.url()) || problems.push(request.url()));
  try {
    // A script that fails would leave the scenario waiting.
    await Promise.race([scenario(new User(page, folder)), new Promise((_, reject) => page.on("pageerror", reject))]);
    assert.equal(await page.evaluate(() => matchMedia("(prefers-color-scheme: dark)").matches), theme === "dark");
    assert.deepEqual(problems, []);
  } finally {
    await page.close();
  }
}

/** @param {keyof typeof browsers} name @param {Theme} theme */
async function runIn(name, theme) {
  const all = Object.entries(scenarios).map(([title, run]) => ({ title: `${name}, ${theme}: ${title}`, run }));
  const chosen = all.filter(({ title }) => new RegExp(pattern).test(title));
  if (chosen.length === 0) return;
  const browser = await browsers[name](theme);
  for (const { title, run } of chosen) {
    try {
      await runInTab(browser, theme, run);
      console.log(`ok ${title}`);
    } catch (error) {
      console.error(`FAILED ${title}\n`, error);
      process.exitCode = 1;
    }
  }
  await browser.close();
}

for (const name of /** @type {const} */ (["chromium", "firefox"])) {
  await runIn(name, "light");
  await runIn(name, "dark");
}
