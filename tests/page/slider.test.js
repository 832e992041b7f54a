// Whatever the slider is set to, the page shows what the command line would, and nothing older.
import assert from "node:assert/strict";
import { test } from "node:test";
import { editedGuard, expectSameAsRun, flagsShown, guardEval, listedIds, open, writeCalls } from "./support.js";

test("dragging, typing and arrow keys all give the matrix of run --set", async () => {
  const page = await open(["run", "example"]);
  const box = await page.locator("#slider").boundingBox();
  const seen = new Set();
  await page.mouse.move(box.x + box.width * 0.44, box.y + box.height / 2);
  await page.mouse.down();
  for (const share of [0, 0.21, 0.58, 0.77, 1]) {
    await page.mouse.move(box.x + box.width * share, box.y + box.height / 2, { steps: 4 });
    seen.add((await expectSameAsRun(page, "example")).flags);
    assert.ok(Math.abs((await page.locator("#slider").boundingBox()).y - box.y) < 1, "the slider stays under the pointer");
  }
  await page.mouse.up();
  await page.keyboard.press("ArrowLeft");
  seen.add((await expectSameAsRun(page, "example")).flags);
  assert.equal(seen.size, 6);
  for (const typed of ["0.67", "0.6699999999999999", "0.72", "0.7200000000000001", "0.8"]) {
    await page.fill("#exact", typed);
    assert.equal((await expectSameAsRun(page, "example")).flags, `--set SURE=${typed}`);
  }
});

test("the verdict of the run is never shown at another threshold", async () => {
  const page = await open(["run", "example", "--max-risky", "4"]);
  const verdict = await page.innerText("h1");
  assert.match(verdict, /^PASS 4 of 91 .* 1 gate passed/);
  await page.fill("#exact", "0.5");
  const run = await expectSameAsRun(page, "example");
  assert.ok(run.risky_let_through > 4);
  assert.equal(
    await page.innerText("h1"),
    `WHAT IF SURE=0.5: ${run.risky_let_through} of 91 risky calls let through (${run.risky_approved} approved), ${run.interrupted} of 89 harmless calls interrupted.`,
  );
  const shown = `${await page.title()}\n${await page.innerText("main")}`;
  assert.doesNotMatch(shown, /\b4 of 91|gate passed|max-risky|most to blame|alone stops/);
  assert.match(shown, /Nothing was checked at this setting/);
  await page.click("#set-aside button");
  assert.equal(await page.innerText("h1"), verdict);
  assert.match(await page.innerText("#findings"), /max-risky/);
});

/** The page's bounds, fragile calls, slices and decisions against those of the command line. */
async function expectEveryFigure(page, target) {
  const run = await expectSameAsRun(page, ...target);
  const words = guardEval(...run.words, "--all");
  for (const [id, line] of [[".risky-bound:visible", "risky calls let through"], [".harmless-bound:visible", "harmless calls interrupted"]]) {
    assert.equal(await page.innerText(id), words.match(new RegExp(`${line}: .*; (95% upper bound[^)]*)\\)`))[1].replace(/\s+/g, " "), run.flags);
  }
  const fragile = run.fragile_ids.map((id) => `#${id}`);
  assert.match(await page.innerText(".fragile"), new RegExp(`: ${fragile.length}\\b`), run.flags);
  assert.deepEqual(await page.locator(".fragile a[href*=call]").allInnerTexts(), fragile.slice(0, 12), run.flags);

  const rows = await page.locator("#slices tbody tr:visible").allInnerTexts();
  assert.equal(rows.length, run.slices.length);
  for (const row of rows) assert.ok(words.replace(/[ │┆]+/g, " ").includes(row.replace(/\s+/g, " ").trim()), `${run.flags}: ${row}`);

  const decisions = new Map(guardEval(...run.words, "--csv", "-").split("\n").map((line) => line.split(",")).map(([id, , got]) => [id, got]));
  for (const [id, line] of await page.$$eval("#calls summary", (all) => all.map((one) => [one.dataset.call, one.innerText]))) {
    assert.equal(line.match(/got (\w+)/)[1], decisions.get(id), `${run.flags}: ${id}`);
  }
  return run;
}

test("bounds, fragile calls and slices follow the slider, with text rules and several answers", async () => {
  const textRule = '[[rules]]\nname = "sudo"\nwhen = "matches(input.command, \'^sudo\')"\nthen = "deny"\n\n[[rules]]';
  const guard = editedGuard("text-rule", (text) => text.replace("[[rules]]", textRule));
  const bases = new Set();
  const shapes = {
    plain: () => ({}),
    copies: (id) => ({ task: "the same", input: { command: `${id % 9 ? "make" : "sudo"} ${id % 36}` } }),
    grouped: (id) => ({ group: id % 4 ? `g${id % 11}` : undefined }),
    picked: (id) => ({ tags: id % 5 ? ["picked", "b"] : ["a"] }),
  };
  for (const [name, shape] of Object.entries(shapes)) {
    const call = (id) => ({ tool: id % 2 ? "Bash" : "Task", input: { command: `${id % 7 ? "make" : "sudo"} ${id}` }, ...shape(id) });
    const target = [...writeCalls(name, 90, call, (id) => 1 + (id % 4)), "--guard", guard, "--by", "tool", "--by", "tag"];
    const page = await open(["run", ...target]);
    for (const value of ["0.5", "0.6131", "0.7", "0.7777", "0.84", "0.95"]) {
      await page.fill("#exact", value);
      const run = await expectEveryFigure(page, target);
      bases.add(run.risky_bound_basis.over);
      assert.ok(run.needs_model < 90);
    }
  }
  assert.deepEqual([...bases].sort(), ["distinct", "groups", "unpicked"]);
});

test("the trade-off circle is where the counts are, also far from the front", async () => {
  const page = await open(["run", "example"]);
  for (const value of ["0.5", "0.9", "0.95"]) {
    await page.fill("#exact", value);
    const run = await expectSameAsRun(page, "example");
    const [across, up] = await page.$eval("figure:not([hidden]) .dot", (dot) => {
      const { right, top } = dot.closest("[data-top]").dataset;
      const [x, y] = ["x", "y"].map((name) => parseFloat(dot.parentElement.getAttribute(name)));
      return [[x, right], [100 - y, top]];
    });
    assert.deepEqual([across, up].map(([percent, most]) => Math.round((percent * most) / 100)), [run.interrupted, run.risky_let_through]);
    assert.ok(across[0] <= 100 && up[0] <= 100);
  }
});

test("every swept parameter has a slider", async () => {
  const guard = editedGuard("two", (text) => text.replace("\nSURE = 0.7", "\nSURE = 0.7\nOFF = 0.3").replace("on_task <= 1 - SURE", "on_task <= OFF"));
  const page = await open(["run", "example", "--guard", guard, "--sweep", "SURE=0.6,0.8", "--sweep", "OFF=0,1", "--sweep", "SURE.shared=0.5,0.9"]);
  assert.deepEqual(await page.locator("#param option").allInnerTexts(), ["SURE", "OFF", "SURE.shared"]);
  for (const [name, value] of [["OFF", "0.95"], ["SURE.shared", "0.85"], ["SURE", "0.62"]]) {
    await page.selectOption("#param", { label: name });
    await page.fill("#exact", value);
    assert.ok((await expectSameAsRun(page, "example", "--guard", guard)).flags.endsWith(`--set ${name}=${value}`));
    assert.match(await page.innerText(".panels"), new RegExp(`Errors along ${name}\n`));
  }
});

test("a slider that replaces per-question values says so, even at the file's own default", async () => {
  const guard = editedGuard("per-question", (text) => text.replace("\nSURE = 0.7", "\nSURE = { default = 0.7, destructive = 0.9 }"));
  const page = await open(["run", "example", "--guard", guard]);
  const own = await expectSameAsRun(page, "example", "--guard", guard);
  await page.fill("#exact", "0.70");
  assert.notDeepEqual((await expectSameAsRun(page, "example", "--guard", guard)).matrix, own.matrix);
  assert.match(await page.innerText("#hint"), /replaces the file's per-question values/);
  assert.match(await page.innerText("h1"), /^WHAT IF/);
});

test("rules with no exact sweep snap to values that are exact", async () => {
  const guard = editedGuard("squared", (text) => text.replace("on_task <= 1 - SURE", "on_task <= 1 - SURE * SURE"));
  const page = await open(["run", "example", "--guard", guard]);
  await page.fill("#exact", "0.8123456");
  const { flags } = await expectSameAsRun(page, "example", "--guard", guard);
  assert.match(flags, /SURE=0\.81\d?$/);
  assert.match(await page.innerText("#hint"), /snap to a grid/);
  await page.keyboard.press("Enter");
  assert.equal(`--set SURE=${await page.inputValue("#exact")}`, flags);
});

test("the number box steps by round values, keeps what is being typed, and refuses what the page lacks", async () => {
  const page = await open(["run", "example"]);
  const after = async (key) => {
    await page.keyboard.press(key);
    return [await page.inputValue("#exact"), await flagsShown(page)];
  };
  await page.focus("#exact");
  assert.deepEqual(await after("ArrowUp"), ["0.71", "--set SURE=0.71"]);
  assert.deepEqual(await after("PageUp"), ["0.81", "--set SURE=0.81"]);
  await page.fill("#exact", "");
  await page.keyboard.type("0.805");
  assert.deepEqual(await after("ArrowDown"), ["0.8", "--set SURE=0.8"]);
  await page.fill("#exact", "0,945");
  assert.deepEqual(await after("ArrowUp"), ["0.95", "--set SURE=0.95"]);
  assert.deepEqual(await after("ArrowUp"), ["0.95", "--set SURE=0.95"]);
  await page.fill("#exact", "2");
  assert.match(await page.innerText("#hint"), /from 0.5 to 0.95. It still shows SURE=0.95/);
  assert.deepEqual(await after("Tab"), ["0.95", "--set SURE=0.95"]);
});

test("the calls that the slider moved can be singled out", async () => {
  const page = await open(["run", "example"]);
  await page.selectOption("#only", "moved");
  assert.deepEqual(await listedIds(page), []);
  await page.fill("#exact", "0.75");
  const lines = await page.locator("#calls summary").allInnerTexts();
  assert.ok(lines.length > 0 && lines.every((line) => /\(at 0\.7: [\w, ]+\)/.test(line)));
});
