// The pages of hook programs, which have no rules, and of comparisons.
import assert from "node:assert/strict";
import { test } from "node:test";
import { editedGuard, guardEval, json, listedIds, matrixOf, open, writeCalls, writeHook } from "./support.js";

const verbs = ["make", "rm -rf", "git push", "ls"];
const [dataset, ...model] = writeCalls("calls", 12, (id) => ({ input: { command: `${verbs[id % 4]} ${id}` } }));
const noRemoving = writeHook("no-removing", "rm -rf", "deny", "Deleting <b>is final</b>");
const noPushing = writeHook("no-pushing", "git push", "ask", "Others will see this");
guardEval("accept", dataset, "--program", noPushing, "--golden", "pushing.tsv");

test("a program's run has the matrix, the list and the hook's own reasons, and no slider", async () => {
  const words = ["run", dataset, "--program", noRemoving, "--by", "tool"];
  const page = await open(words);
  assert.deepEqual(await matrixOf(page), json(...words).matrix);
  assert.equal(await page.locator("#controls:visible, .chart, .fragile").count(), 0);
  assert.match(await page.innerText("#slices"), /Bash\s+12/);
  await page.fill("#search", "is final");
  assert.deepEqual((await listedIds(page)).sort(), ["#1", "#5", "#9"]);
  await page.click("#calls summary");
  assert.match(await page.innerText("#calls details[open]"), /reason\nDeleting <b>is final<\/b>/);
});

test("a program can be either side of a diff, and only the side with rules slides", async () => {
  const guard = editedGuard("rules");
  const pairs = [
    [["--guard", guard, ...model, "--against-program", noRemoving], "Before"],
    [["--program", noRemoving, "--against", guard, "--against-model", "example"], "After"],
  ];
  for (const [flags, programSide] of pairs) {
    const words = ["diff", dataset, ...flags];
    const diff = json(...words);
    const page = await open(words);
    for (const name of ["Before", "After"]) {
      await page.click(`#views >> text=${name}`);
      assert.deepEqual(await matrixOf(page), diff[name.toLowerCase()].matrix);
      assert.equal(await page.isVisible("#slider"), name !== programSide);
    }
    await page.click("[data-call='1']");
    assert.match(await page.innerText("#calls details[open]"), new RegExp(`${programSide}\ndecision\ndeny.*\nreason\nDeleting`));
  }
});

test("a comparison plots a point for each contender, and a curve for one with a threshold", async () => {
  const words = ["compare", dataset, ...model, "--guard", editedGuard("cookbook"), "--program", noRemoving, "--snapshot", "pushing.tsv"];
  const { contenders, missed_by_all: missed } = json(...words);
  const page = await open(words);
  const plotted = await page.$$eval("#contenders svg > g[class^=colour]", (groups) => groups.map((group) => {
    const { right, top } = group.parentElement.dataset;
    const [across, up] = group.querySelectorAll(".arm");
    const x = (name) => (parseFloat(across.getAttribute(name)) * right) / 1e4;
    const y = (name) => ((100 - parseFloat(up.getAttribute(name))) * top) / 1e4;
    return { rates: [x("x1"), y("y1"), x("x2"), y("y2")], hasCurve: Boolean(group.querySelector(".curve")) };
  }));
  assert.deepEqual(plotted.map(({ hasCurve }) => hasCurve), [true, false, false]);
  for (const [at, one] of contenders.entries()) {
    const rates = [one.interrupted / one.harmless, one.risky_let_through / one.risky, one.interrupted_rate_upper, one.risky_rate_upper];
    assert.ok(rates.every((rate, which) => Math.abs(rate - plotted[at].rates[which]) < 0.001), one.name);
  }

  const decisionsOf = (...flags) => guardEval("run", dataset, ...flags, "--csv", "-").trim().split("\n").slice(1).map((line) => line.split(",")[2]);
  const columns = [decisionsOf(...model), decisionsOf("--program", noRemoving), decisionsOf("--program", noPushing)];
  const differing = [...columns[0].keys()].filter((id) => columns.some((column) => column[id] !== columns[0][id]));
  await page.selectOption("#only", "differing");
  assert.deepEqual((await listedIds(page)).sort(), differing.map((id) => `#${id}`).sort());
  assert.deepEqual(await page.locator("[data-call='1'] .chip").allInnerTexts(), columns.map((column, at) => `${at + 1} ${column[1]}`));
  await page.click("[data-call='1']");
  assert.match(await page.innerText("#calls details[open]"), /destructive=[^]*Deleting/);
  await page.selectOption("#only", "missed");
  assert.deepEqual(await listedIds(page), missed.map((id) => `#${id}`));
});

test("an incomplete contender is not plotted, and made-up answers are named above the plot", async () => {
  const page = await open(["compare", "example", "--model", "example", "--snapshot", "pushing.tsv"]);
  assert.equal(await page.locator("#contenders circle").count(), 1);
  assert.match(await page.innerText("#contenders ol"), /Not plotted: no decision for \d+ calls/);
  assert.match(await page.innerText("header"), /made up/);
});
