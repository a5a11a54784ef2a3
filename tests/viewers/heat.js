// Where does the time go?

import assert from "node:assert/strict";

/** @import { User } from "./user.js" */

const HOT_CALL = /bl +; Weather::report/;

/** @type {Record<string, (user: User) => Promise<void>>} */
export const heatScenarios = {
  async "the page leads to the hottest loop"(user) {
    await user.open("mix.html");
    const [hottest] = await user.texts("#hot-spots .row");
    assert.match(hottest, /^[6-9]\d% loop at line 12 B\d+ \d+ spills$/);
    assert.match(await user.inSight("#assembly .row"), HOT_CALL);
    assert.match(await user.inSight("#graph .loop-name"), /line 12/);
    const shareOf = async (/** @type {string} */ text) =>
      Number((await user.texts("#source .row")).find((row) => row.includes(text))?.match(/^<?(\d+)%/)?.[1]);
    assert((await shareOf("total * 31")) > 5 * (await shareOf("/ limit")));

    await user.click("#source .row", "/ limit");
    assert.doesNotMatch(await user.inSight("#assembly .row"), HOT_CALL);
    await user.press("h");
    assert.match(await user.inSight("#assembly .lit"), HOT_CALL);
    assert.match(await user.inSight("#remarks .lit"), /range-check kept/);
    assert.doesNotMatch(await user.text("#assembly .lit"), /sdiv/);
    const heat = async (/** @type {string} */ selector) => Number(await user.style(selector, "--heat"));
    assert((await heat("#assembly .lit[data-select^=instruction]")) > 0.8);
    assert((await heat("#graph .block:has(.node.lit)")) > 0.8 && (await heat("#graph .block")) < 0.2);
    await user.audit();
  },

  async "a loop's line shows the loop's code"(user) {
    await user.open("mix.html#select=line-0-17");
    await user.click("#source .row", "for (int day = 0; day < limit");
    assert.match(await user.inSight("#assembly .row"), HOT_CALL);
    assert.match(await user.inSight("#assembly .lit"), /cmp/);
  },

  async "blocks are found and selected"(user) {
    await user.open("mix.html");
    await user.click("#hot-spots .link", "loop at line 12");
    const header = (await user.text("#selection")).match(/loop (B\d+)/)?.[1] ?? "";
    await user.press("Escape");
    await user.search("B1");
    await user.press("Enter");
    assert.match(await user.inSight("#graph .title.chosen"), /^B1 /);
    assert.match(await user.text("#selection"), /B1 ×[\d.]+: \d+ instruction/);

    await user.click("#assembly .heading", `${header}:`);
    assert.match(await user.inSight("#graph .title.chosen"), new RegExp(`^${header} `));
    assert.match(await user.text("#graph .node.lit"), /phi/);
    assert.doesNotMatch(await user.text("#assembly .lit"), HOT_CALL);
    await user.click("[data-pass=parse]");
    assert.match(await user.text("#source .lit"), /day < limit/);
    const next = (await user.text("#graph .title.chosen")).match(/→ (B\d+)/)?.[1] ?? "";
    await user.click("#graph .title.chosen .link:nth-last-of-type(2)", next);
    assert.match(await user.text("#graph .node.lit"), /Weather::report/);
  },

  async "spills are marked, and belong to no node"(user) {
    await user.open("mix.html");
    const spills = await user.texts("#assembly .row:has(.spill)");
    assert(spills.length > 2 && spills.every((row) => /str .*\[sp.*spill$|ldr .*\[sp.*reload$/.test(row)), `${spills}`);
    assert.match(await user.text("#assembly h2"), new RegExp(` ${spills.length} spills`));
    for (const text of ["total * 31", "report(total)"]) {
      await user.click("#source .row", text);
      assert.notEqual(await user.count("#assembly .lit"), 0);
      assert.equal(await user.count("#assembly .lit .spill"), 0);
    }
    await user.click("#assembly .spill", "reload");
    assert.equal(await user.count("#graph .lit"), 0);
    const slots = (await user.texts("#assembly .lit")).map((row) => row.match(/\[sp.*\]/)?.[0]);
    assert.equal(new Set(slots).size, 1);
    assert.match(await user.text("#assembly .lit"), /^(?=.*spill)(?=.*reload)/s);
  },
};
