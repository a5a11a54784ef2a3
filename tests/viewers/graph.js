// The graph and its controls.

import assert from "node:assert/strict";

/** @import { User } from "./user.js" */

/** @param {User} user */
async function assertNoOverlap(user) {
  const overlaps = await user.all(".block", (blocks) => {
    const boxes = blocks.map((it) => it.getBoundingClientRect());
    /** @param {DOMRect} a @param {DOMRect} b */
    const meet = (a, b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    return boxes.filter((a) => boxes.some((b) => meet(a, b))).length;
  });
  assert.equal(overlaps, 0);
}

/** @type {Record<string, (user: User) => Promise<void>>} */
export const graphScenarios = {
  async "a selection holds across passes and inlined frames"(user) {
    await user.open("dice.html#select=line-0-11");
    await user.click("[data-pass=parse]");
    assert.match(await user.text("#purpose"), /^parse/);
    assert.equal((await user.text("#graph .lit")).match(/range-check/g)?.length, 2);

    await user.click("#source .row", "seed = next(seed)");
    assert.match(await user.text("#source .lit"), /return seed \* 1103515245/);
    await user.click("#graph .node", "1103515245");
    assert.match(await user.text("#selection"), /Dice::next line 17 line 9/);
    assert.equal(await user.count("#source .lit"), 2);

    assert.equal(await user.count("#graph .node.state"), 0);
    await user.toggle("states");
    assert.notEqual(await user.count("#graph .node.state"), 0);
    assert.notEqual(await user.count("#canvas .memory"), 0);
    await user.toggle("memory");
    assert.equal(await user.count("#canvas .memory"), 0);
    await assertNoOverlap(user);

    assert.equal(await user.count("[data-pass=locks]"), 0);
    await user.toggle("idle");
    assert.equal(await user.count("[data-pass=locks]"), 1);
  },

  async "a selection does not hide the difference"(user) {
    await user.open("dice.html#pass=unroll&difference=1");
    const background = await user.style(".node.added", "background-color");
    await user.click("#source .row", "counts[face]++");
    assert.equal(await user.style(".node.added.lit", "background-color"), background);
    assert.notEqual(await user.style(".node.added.lit", "box-shadow"), "none");

    await user.click("[data-pass=dominated]");
    assert.match(await user.inSight("#canvas .removed.lit"), /range-check/);
    await user.audit();
    await user.toggle("neighbourhood");
    assert.match(await user.inSight(".alone .removed"), /range-check/);

    // The selection is far from the change.
    await user.open("dice.html#pass=dominated&select=line-0-7&states=1");
    await user.toggle("difference");
    assert.match(await user.inSight("#canvas .removed"), /range-check/);
    await user.press("[");
    assert.doesNotMatch(await user.text("#canvas .removed"), /range-check/);
  },

  async "a neighbourhood can be read"(user) {
    await user.open("dice.html");
    await user.click("#graph .node", "1103515245");
    const natural = (await user.box("#graph .chosen")).height;
    await user.click("#fit");
    assert((await user.box("#canvas")).height <= (await user.box("#graph .body")).height + 1);
    await user.toggle("neighbourhood");
    assert((await user.box("#graph .chosen")).height >= natural);
    assert.equal(await user.style("#canvas", "--zoom"), "1");
    assert.match(await user.inSight("#graph .alone"), /1103515245.*12345/s);
    assert.doesNotMatch(await user.text("#canvas"), /range-check/);
    await user.audit();
  },

  async "thousands of nodes work"(user) {
    await user.open("large.html#states=1");
    assert(3000 < (await user.all("#graph .node", (all) => all.length)));
    await assertNoOverlap(user);
    await user.click('[data-select="instruction-2000"]');
    await user.page.$eval("#find", (it) => Object.assign(it, { value: "return x." }).dispatchEvent(new Event("input")));
    await user.press("/", "Enter");
    assert.match(await user.inSight("#graph .chosen"), /return/);

    await user.click("#fit");
    assert.equal(await user.count("#graph .chosen"), 0, "from afar there is no text");
    await user.page.click("#graph .body");
    assert.equal(await user.style("#canvas", "--zoom"), "1", "a click zooms in");
  },
};
