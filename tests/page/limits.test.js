// The page without scripts, on a phone, with hostile text, and with very many calls.
import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { test } from "node:test";
import { PHONE, editedGuard, expectSameAsRun, open, visit, write, writeCalls } from "./support.js";

test("without scripts the matrix, the bounds and the plots still show", async () => {
  const page = await open(["run", "example"], { javaScriptEnabled: false });
  assert.equal(await page.innerText("[data-want=deny][data-got=allow] b"), "4");
  assert.match(await page.innerText("#risky-bound"), /^95% upper bound \d/);
  assert.equal(await page.locator("svg[role=img]:visible").count(), 8);
  assert.equal(await page.locator(":is(input, select):visible").count(), 0);
});

/** What sticks out of the window or is cut off by its own box. A call's one-line preview may be. */
const clipped = (page) => page.$$eval("main *:not(summary code)", (all) => all
  .filter((part) => part.checkVisibility() && !part.closest("thead, svg svg, select"))
  .filter((part) => {
    const { left, right } = part.getBoundingClientRect();
    const isCut = getComputedStyle(part).overflowX !== "visible" && part.scrollWidth > part.clientWidth + 1;
    return left < 0 || right > innerWidth || (isCut && part.id !== "search");
  })
  .map((part) => part.outerHTML.slice(0, 120)));

test("on a phone no figure is cut off or out of sight", async () => {
  const old = editedGuard("old");
  for (const words of [
    ["run", "example", "--by", "tool", "--by", "question", "--max-risky", "0"],
    ["diff", "example", "--against", old, "--set", "SURE=0.815"],
    ["tune", "example", "--sweep", "SURE.destructive=0.5:1", "--sweep", "SURE.secrets=0.5:1"],
    ["compare", "example", "--guard", old, "--model", "example", "--by", "tool"],
  ]) {
    const page = await open(words, PHONE);
    await page.click("#calls summary");
    assert.deepEqual(await clipped(page), [], words[0]);
    if (words[0] === "compare") continue;
    await page.fill("#exact", "0.7200000000000001");
    assert.deepEqual(await clipped(page), [], words[0]);
  }
});

test("dataset text stays text, and fits a phone", async () => {
  const attack = '</script><!--<script><img src=x onerror="window.hacked=1">' + "W".repeat(200);
  const call = (id) => ({ id: `${id}"${attack}`, tool: attack, task: attack, tags: [attack], input: { command: attack + id } });
  const old = editedGuard("commented", (text) => `# ${attack}\n${text}`);
  const target = writeCalls("hostile", 6, call);
  for (const words of [["run", ...target, "--by", "tag"], ["diff", ...target, "--against", old, "--set", "SURE=0.95"]]) {
    const page = await open(words, PHONE);
    await page.click("#calls summary");
    await page.reload();
    assert.ok((await page.innerText("#calls details[open] pre")).startsWith(attack));
    assert.deepEqual(await page.evaluate(() => [window.hacked, document.images.length, document.documentElement.scrollWidth]), [undefined, 0, 360]);
  }
});

test("10,000 long calls fit in 5 MB, with one slider or many", async () => {
  const long = writeCalls("long", 10000, (id) => ({ task: `${id} ${"<task> ".repeat(50)}`, input: { command: `${id} ${"注文 ".repeat(300)}` } }));
  const sweeps = ["", ".destructive", ".shared", ".secrets", ".exfil", ".system"].flatMap((question) => ["--sweep", `SURE${question}=0.5,0.95`]);
  for (const words of [["run", ...long], ["diff", ...long, "--against", editedGuard("large"), "--set", "SURE=0.8"], ["run", ...long, ...sweeps]]) {
    const address = write(words);
    assert.ok(statSync(new URL(address)).size < 5e6, `${words}: ${statSync(new URL(address)).size}`);
    const page = await visit(address);
    assert.match(await page.innerText("#found"), /10000 of 10000/);
    await page.fill("#exact", "0.61234");
    await expectSameAsRun(page, ...long);
  }
});

test("past 20,000 calls the counts stay exact, and what can't follow the slider is not shown", async () => {
  const many = writeCalls("many", 20001, (id) => ({ input: { command: `make ${id}` } }));
  const page = await open(["run", ...many, "--by", "tool"]);
  assert.match(await page.innerText("#list"), /lists only the misses and changes/);
  assert.match(await page.innerText("#risky-bound"), /^95% upper bound \d/);
  await page.fill("#exact", "0.81234");
  assert.equal((await expectSameAsRun(page, ...many)).flags, "--set SURE=0.81234");
  for (const figure of ["#risky-bound", "#harmless-bound", ".fragile b:visible", "#slices"]) {
    assert.match(await page.innerText(figure), /^\D*not worked out along the slider\D*$/);
  }
});
