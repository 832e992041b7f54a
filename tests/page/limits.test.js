// The page without scripts, on a phone, with hostile text, and with very many calls.
import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { test } from "node:test";
import { PHONE, cell, clipped, editedGuard, expectSameAsRun, json, open, visit, write, writeCalls } from "./support.js";

test("without scripts the matrix, the bounds and the plots still show", async () => {
  const page = await open(["run", "example"], { javaScriptEnabled: false });
  assert.equal(await page.innerText(`${cell("deny", "allow")} b`), "4");
  assert.match(await page.innerText(".risky-bound:visible"), /^95% upper bound \d/);
  assert.equal(await page.locator("svg[role=img]:visible").count(), 8);
  assert.equal(await page.locator(":is(input, select):visible").count(), 0);
});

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

test("past the list's cap every figure is still over all calls, and follows the slider", async () => {
  const many = [...writeCalls("many", 10500, (id) => ({ input: { command: `make ${id}` } })), "--by", "tool"];
  const page = await open(["run", ...many]);
  assert.match(await page.innerText("#list"), /10000 of 10000 calls[^]*The list stops at 10000 calls.* The figures are over all 10500/);
  const { risky_let_through: letThrough } = await expectSameAsRun(page, ...many);
  let listed = 0;
  for (const want of ["ask", "deny"]) {
    await page.click(cell(want, "allow"));
    listed += parseInt(await page.innerText("#found"));
  }
  assert.equal(listed, letThrough);
  await page.fill("#exact", "0.81001");
  const run = await expectSameAsRun(page, ...many);
  assert.equal(run.flags, "--set SURE=0.81");
  assert.match(await page.innerText("#hint"), /snap to a grid/);
  assert.match(await page.innerText(".risky-bound"), new RegExp(`bound ${(Math.ceil(run.risky_rate_upper * 1000) / 10).toFixed(1)}%`));
  assert.match(await page.innerText(".fragile"), new RegExp(`: ${run.fragile} `));
  assert.match(await page.innerText("#slices"), new RegExp(`Bash\\s+10500\\s+${run.risky_let_through}/`));
});

test("a page that says that --all shows more has it all with --all", async () => {
  const words = ["compare", ...writeCalls("missed", 400, (id) => ({ want: "deny", input: { command: `make ${id}` } })), "--set", "SURE=0.5"];
  const { missed_by_all: missed } = json(...words);
  assert.match(await (await open(words)).innerText("#findings"), new RegExp(`and ${missed.length - 100} more \\(--all`));
  assert.doesNotMatch(await (await open([...words, "--all"])).innerText("main"), /--all/);
});
