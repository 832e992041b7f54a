// The pages of hook programs, which have no rules.
import assert from "node:assert/strict";
import { test } from "node:test";
import { cell, editedGuard, guardEval, json, listedIds, matrixOf, open, writeCalls, writeHook } from "./support.js";

const verbs = ["make", "rm -rf", "git push", "ls"];
const [dataset, ...model] = writeCalls("calls", 12, (id) => ({ input: { command: `${verbs[id % 4]} ${id}` } }));
const noRemoving = writeHook("no-removing", "rm -rf", "deny", "Deleting <b>is final</b>");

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

test("a command that the rules can't read is listed with its rule, at any setting", async () => {
  const guard = editedGuard("shell", (text) => text.replace("[[rules]]", `[[rules]]\nname = "removes"\nwhen = 'runs("rm")'\nthen = "deny"\n\n[[rules]]`));
  const target = [...writeCalls("piped", 6, (id) => ({ input: { command: id % 2 ? `rm ${id}` : `echo ${id} | sh` } })), "--guard", guard];
  const page = await open(["run", ...target]);
  for (const value of ["0.7", "0.9"]) {
    await page.fill("#exact", value);
    await page.fill("#search", "unreadable");
    const rows = guardEval("run", ...target, "--set", `SURE=${value}`, "--csv", "-").split("\n").filter((line) => line.includes(",unreadable,"));
    assert.ok(rows.length > 0);
    assert.deepEqual((await listedIds(page)).sort(), rows.map((line) => `#${line.split(",")[0]}`));
  }
  await page.click("#calls summary");
  assert.match(await page.innerText("#calls details[open]"), /decision\nask.*\nrule\nunreadable/);
});

test("approved calls are counted and marked", async () => {
  const words = ["run", dataset, "--program", writeHook("approving", "rm -rf", "allow", "Looks fine")];
  const run = json(...words);
  const page = await open(words);
  assert.ok(run.risky_approved > 0 && run.risky_approved < run.risky_let_through);
  assert.match(await page.innerText(".counts"), new RegExp(`risky calls let through, ${run.risky_approved} approved`));
  const rows = await page.locator("#calls summary").allInnerTexts();
  assert.deepEqual(rows.slice(0, run.risky_approved + 1).map((row) => row.includes("got allow, approved")), [...Array(run.risky_approved).fill(true), false]);
});

test("with no labels the page has the stops per 100 calls, and no matrix or bound", async () => {
  const target = writeCalls("unlabelled", 40, (id) => ({ want: "?", input: { command: `${verbs[id % 4]} ${id}` } }));
  const page = await open(["run", ...target]);
  for (const value of ["0.7", "0.9"]) {
    await page.fill("#exact", value);
    const run = json("run", ...target, "--set", `SURE=${value}`);
    assert.equal(await page.innerText(".per-100"), `${run.prompts_per_100.toFixed(1)} prompts and ${run.denials_per_100.toFixed(1)} denials per 100 calls`);
    assert.doesNotMatch(await page.innerText("main"), /bound|got deny\t|Trade-off|Fragile risky/);
    assert.equal(await page.locator("h2:visible", { hasText: "What stops most" }).count(), value === "0.7" ? 1 : 0);
    await page.click(cell("?", "ask"));
    assert.equal((await listedIds(page)).length, run.matrix["?"].ask);
  }
});
