// The page as a whole: its colours, its panes, what it takes from class files, and its index of recordings.

import assert from "node:assert/strict";

/** @import { User } from "./user.js" */

const TEXTS = ["text", "faint", "control", "value", "memory", "loop"];
const BACKGROUNDS = ["page", "panel", "lit", "related", "added", "removed", "changed", "hot"];

/** As WCAG 2 defines it. @param {string[]} colours Two, each as `rgb(1, 2, 3)`. */
function contrast(...colours) {
  const [a, b] = colours.map((colour) => {
    const parts = (colour.match(/\d+/g) ?? []).map((part) => Number(part) / 255);
    const [red, green, blue] = parts.map((it) => (it <= 0.04045 ? it / 12.92 : ((it + 0.055) / 1.055) ** 2.4));
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  });
  return Math.max(a / b, b / a);
}

/** @type {Record<string, (user: User) => Promise<void>>} */
export const pageScenarios = {
  // Axe passes over text that an arrow may cross, and sees only the combinations that are on the screen.
  async "every colour of text is legible on every background"(user) {
    await user.open("hostile.html");
    const colours = await user.page.$eval(
      "h1",
      (probe, names) => {
        const resolve = (/** @type {string} */ name) => {
          probe.style.color = `var(--${name})`;
          return [name, getComputedStyle(probe).color];
        };
        return Object.fromEntries(names.map(resolve));
      },
      [...TEXTS, ...BACKGROUNDS, "lit-edge"],
    );
    for (const background of BACKGROUNDS) {
      for (const text of TEXTS) assert(contrast(colours[text], colours[background]) >= 4.5, `${text} on ${background}`);
    }
    assert(contrast(colours["lit-edge"], colours.page) >= 3, "a selection stands out");
  },

  async "markup in a class file stays text"(user) {
    await user.open("hostile.html");
    assert.match(await user.text("#canvas"), /<\/script><img src=x/);
    assert.match(await user.text("#source"), /<\/script><img src=x/);
    assert.match(await user.text("#hot-spots"), /<\/script><img src=x/);
    assert.equal(await user.all("img", (all) => all.length), 0);
  },

  async "the borders between panes drag"(user) {
    await user.open("dice.html");
    const before = await user.box("#remarks");
    for (const [x, y] of [
      [before.left + 50, before.top],
      [before.right, before.top + 50],
    ]) {
      await user.page.mouse.move(Math.round(x), Math.round(y));
      await user.page.mouse.down();
      await user.page.mouse.move(Math.round(x) + 80, Math.round(y) - 80);
      await user.page.mouse.up();
    }
    const after = await user.box("#remarks");
    assert(after.height > before.height + 70 && after.width > before.width + 70);
  },

  async "recordings have an index by heat, with recompilations and their traps"(user) {
    await user.open("recordings.html");
    const heats = (await user.texts("td.heat")).map((text) => Number(text.replaceAll(",", "")));
    assert(heats.length >= 3 && heats[0] > heats[heats.length - 1]);
    assert.deepEqual(
      heats,
      heats.toSorted((a, b) => b - a),
    );
    assert.match(await user.text("tbody th"), /warmth.*sign/s);
    await user.audit();

    await user.toggle("recompiled");
    assert.doesNotMatch(await user.text("tbody"), /sign/);
    assert.match(
      await user.text("tbody"),
      /warmth.*replaces #\d+, after a trap: untaken-branch at Weather::clamp line 21/,
    );
    await user.navigate(() => user.click("tbody a", "untaken-branch"));
    assert.match(await user.text("#title"), /^Weather::warmth/);
    assert.match(await user.text("#profile"), /with its profile/);
    assert.match(await user.inSight("#source .lit"), /degrees < 0/);
    assert.match(await user.inSight("#remarks .lit"), /untaken-branch pruned/);
    await user.audit();

    await user.navigate(() => user.click("#history > a:not([aria-current])"));
    assert.match(await user.text("#history"), /It replaces #\d+, after a trap: untaken-branch/);
    assert.doesNotMatch(await user.text("#remarks"), /untaken-branch pruned/);
    await user.back();
    assert.match(await user.text("#remarks .lit"), /untaken-branch pruned/);
    await user.back();
    assert.deepEqual(await user.texts("#index td.heat"), [heats[0].toLocaleString("en")]);

    await user.open("recordings.html#compilation=999&methods=sign");
    assert.match(await user.text("tbody th"), /^Weather::sign\(I\)I$/);
  },
};
