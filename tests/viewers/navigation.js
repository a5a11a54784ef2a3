// The address, Find and the keyboard.

import assert from "node:assert/strict";

/** @import { User } from "./user.js" */

/** All that tells one state of the page from another. @param {User} user */
async function appearance(user) {
  const parts = ["#stages [aria-pressed=true]", "#canvas", ".lit", "#remarks .row", "h2"];
  return { ticked: await user.ticked(), texts: await Promise.all(parts.map((part) => user.text(part))) };
}

/** @type {Record<string, (user: User) => Promise<void>>} */
export const navigationScenarios = {
  async "a reload, a shared link and Back show the same"(user) {
    await user.open("dice.html");
    const steps = [
      () => user.click("[data-pass=dominated]"),
      () => user.click("#graph .node", "else range-check"),
      () => user.toggle("states"),
      () => user.toggle("difference"),
      () => user.toggle("bytecode"),
      () => user.page.select("[name=subject]", "check"),
    ];
    const seen = [];
    for (const step of steps) {
      seen.push(await appearance(user));
      await step();
      assert.notDeepEqual(await appearance(user), seen.at(-1));
    }
    const [last, fragment] = [await appearance(user), await user.fragment()];
    await user.page.reload();
    await user.settle();
    assert.deepEqual(await appearance(user), last);
    for (const earlier of seen.reverse()) {
      await user.back();
      assert.deepEqual(await appearance(user), earlier);
    }
    await user.open(`dice.html${fragment}`);
    assert.deepEqual(await appearance(user), last);

    // Back from another page, which is when a browser restores the boxes by itself.
    await user.page.goto(`${user.folder}/hostile.html`);
    await user.backToEarlierPage();
    await user.page.waitForFunction(() => document.title.startsWith("roll") && document.body.ariaBusy === "false");
    assert.deepEqual(await appearance(user), last);
  },

  async "an address of nonsense shows the usual page"(user) {
    await user.open("dice.html");
    const usual = await appearance(user);
    for (const select of ["line-9-9", "line-0", "node-99999", "remark-999", "instruction-99999", "trap-0", '"]<b>']) {
      const fragment = `#${new URLSearchParams({ select, pass: "none", subject: "x", radius: "x" })}`;
      await user.navigate(() => user.page.evaluate((it) => location.assign(it), fragment));
      assert.deepEqual(await appearance(user), usual);
    }
  },

  async "find counts and reaches the text of every pane"(user) {
    await user.open("dice.html");
    for (const [text, pane] of [
      ["int -5..=5", "graph"],
      ["after g", "graph"],
      ["loop at line 8", "graph"],
      ["msub w", "assembly"],
      ["static int next", "source"],
      ["newarray", "bytecode"],
      ["an intrinsic", "remarks"],
    ]) {
      await user.search(text);
      const found = await user.count(".found");
      assert.equal(await user.text("#matches"), `${found} found`);
      await user.press("Enter");
      assert.equal(await user.text("#matches"), `1 of ${found}`);
      assert((await user.inSight(`#${pane} .current`)).replace(/ +/g, " ").includes(text), text);
    }
    await user.search("nonsense");
    assert.equal(await user.text("#matches"), "0 found");
  },

  async "the keyboard goes on after a search"(user) {
    await user.open("dice.html");
    await user.search("1103515245");
    await user.press("Enter", "Enter");
    assert.match(await user.text("#matches"), /^2 of /);
    await user.page.keyboard.down("Shift");
    await user.press("Enter", "Enter");
    await user.page.keyboard.up("Shift");
    assert.match(await user.text("#matches"), /^(\d+) of \1$/);
    await user.press("]");
    assert.match(await user.text("#purpose"), /^lower/);

    await user.search("nonsense");
    await user.press("Enter", "Escape", "[");
    assert.match(await user.text("#purpose"), /^ir/);
    await user.press("Escape", "1", "ArrowDown", "ArrowDown");
    assert.match(await user.text("#source .chosen"), /for \(int i/);
  },

  async "Tab reaches every link"(user) {
    await user.open("dice.html#select=line-0-10");
    const links = await user.texts(".link");
    const reached = await user.page.evaluateHandle(() => {
      const all = new Set();
      addEventListener("focusin", ({ target }) => all.add(target));
      return all;
    });
    for (let presses = 0; !(await user.hasFocus("#assembly .body")); presses++) {
      assert(presses < links.length + 60, "Tab comes to the last pane");
      await user.press("Tab");
    }
    assert(links.length > 20);
    assert(await reached.evaluate((all) => [...document.querySelectorAll(".link")].every((it) => all.has(it))));

    await user.press("5", "Tab", "Enter");
    assert.match(await user.text("#selection"), /inputs/);
    assert(await user.hasFocus("#selection .body"), "the link is gone, and its pane has the keyboard");
  },
};
