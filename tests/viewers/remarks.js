// Why was this check kept?

import assert from "node:assert/strict";

/** @import { User } from "./user.js" */

const KEPT = /range-check kept: the index may be -5/;

/** @type {Record<string, (user: User) => Promise<void>>} */
export const remarkScenarios = {
  async "a line, a node and an instruction light their remarks"(user) {
    await user.open("dice.html");
    assert.match(await user.text("#profile"), /without a profile/);
    const marked = (await user.texts("#source .row")).filter((row) => row.includes("◆"));
    assert.match(marked.join("\n"), /^[^\n]*counts\[face\]\+\+;$/);
    assert.doesNotMatch(await user.inSight("#remarks .row"), KEPT);
    await user.audit();

    await user.click("#source .row", "counts[face]++");
    assert.match(await user.inSight("#remarks .lit"), KEPT);
    assert.doesNotMatch(await user.text("#remarks .lit"), /Dice::next/);
    assert.match(await user.inSight("#graph .lit"), /guard .* else range-check/);
    assert.match(await user.text("#assembly .lit"), /str .*trap range-check/s);
    assert.match(await user.inSight("#bytecode .lit"), /store/);
    assert.doesNotMatch(await user.text("#graph .lit"), /1103515245/);
    await user.audit();

    for (const [rows, text] of [
      ["#graph .node", "else range-check"],
      ["#assembly .row", "b.hs"],
      ["#assembly .row", "trap range-check"],
    ]) {
      await user.press("Escape");
      assert.equal(await user.count(".lit"), 0);
      await user.click(rows, text);
      assert.match(await user.inSight("#remarks .lit"), KEPT);
      assert.doesNotMatch(await user.text("#remarks .lit"), /the tests above it/);
      assert.match(await user.text("#source .lit"), /counts\[face\]/);
    }
  },

  async "remarks are filtered, and have room"(user) {
    await user.open("dice.html");
    const [pane, all] = [await user.box("#remarks .body"), await user.count("#remarks .row")];
    assert(pane.height > 280 && pane.width > 480);
    await user.page.select("[name=subject]", "check");
    assert.doesNotMatch(await user.text("#remarks .row"), /^(call|load|loop) /m);
    await user.page.select("[name=outcome]", "stays");
    assert.match(await user.text("#remarks .row"), /^range-check kept[^\n]*$/);
    assert.equal(await user.text("#remarks h2 small"), `1 of ${all}`);
    assert.match(await user.text("#remarks h3"), /^line 11 [^\n]*$/);

    await user.open("dice.html#select=line-0-10");
    await user.toggle("selected");
    assert.deepEqual(await user.texts("#remarks .row"), await user.texts("#remarks .lit"));
    await user.page.type("[name=filter]", "abs intrinsic");
    assert.match(await user.text("#remarks .row"), /^call Math::abs expanded[^\n]*$/);
    await user.page.type("[name=filter]", " nonsense");
    assert.match(await user.text("#remarks .note"), /No remark passes/);
  },

  async "a link to a line selects all of it"(user) {
    await user.open("dice.html");
    await user.click("#source .row", "counts[face]++");
    const whole = await user.text(".lit");
    await user.click("#remarks .row", "the tests above it");
    assert.notEqual(await user.text(".lit"), whole);
    await user.click("#selection .link", "line 11");
    assert.equal(await user.text(".lit"), whole);

    // The call has no node left, but its line has.
    await user.click("#remarks .link", "line 9");
    assert.doesNotMatch(await user.text("#selection"), /No node/);
    assert.match(await user.text("#graph .lit"), /1103515245/);
    await user.click("#remarks .row", "Dice::next inlined");
    assert.match(await user.text("#graph .lit"), /1103515245/);
  },

  async "what has no node says so of itself, and leads to a pass that had one"(user) {
    await user.open("mix.html");
    await user.click("#remarks .row", "it never escapes");
    assert.match(await user.text("#selection .note"), /No node after ir comes from this bytecode/);
    await user.click("#selection .link", "the last pass with one");
    assert.match(await user.text("#graph .lit"), /new<int\[\]>/);
  },
};
