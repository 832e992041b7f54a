// Drives the HTML report in headless Chromium. GUARD_EVAL names the binary.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { launch } from "./browser.js";

const folder = mkdtempSync(join(tmpdir(), "page-"));
const browser = await launch();
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

function guardEval(...words) {
  const done = spawnSync(process.env.GUARD_EVAL, words, { cwd: folder, encoding: "utf8", maxBuffer: 1 << 28, env: {} });
  assert.ok([0, 1].includes(done.status), done.stderr);
  return done.stdout;
}

async function open(words, options = {}) {
  guardEval(...words, "--html", "page.html");
  const page = await browser.newPage({ viewport: { width: 1200, height: 900 }, ...options });
  page.on("pageerror", (error) => assert.fail(error));
  page.on("request", (request) => assert.match(request.url(), /^(file|data):/));
  await page.goto(pathToFileURL(join(folder, "page.html")).href);
  return page;
}

const matrixOf = (page) => page.$$eval("#matrix button", (cells) => {
  const matrix = {};
  for (const { dataset: { want, got }, children } of cells) (matrix[want] ??= {})[got] = Number(children[0].textContent);
  return matrix;
});

/** Checks the page against `run` with the flags that the page shows, and returns them. */
async function expectSameAsRun(page, ...target) {
  const flags = await page.textContent("#flags");
  const run = JSON.parse(guardEval("run", ...target, ...flags.split(" "), "--json", "-"));
  assert.deepEqual(await matrixOf(page), run.matrix, flags);
  const counts = await Promise.all(["#let_through", "#interrupted", "#wrong"].map((id) => page.textContent(id)));
  assert.deepEqual(counts.map(Number), [run.risky_let_through, run.interrupted, run.wrong]);
  return flags;
}

const listedIds = (page) => page.$$eval("summary > b:first-child", (ids) => ids.map((id) => id.textContent));

function writeCalls(name, count, call) {
  let seed = 1;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const questions = ["destructive", "shared", "secrets", "exfil", "system", "on_task"];
  const ids = Array.from({ length: count }, (_, id) => id);
  const lines = (line) => ids.map((id) => JSON.stringify({ id, ...line(id) })).join("\n");
  writeFileSync(join(folder, `${name}.jsonl`), lines((id) => ({ want: ["allow", "ask", "deny"][id % 3], tool: "Bash", ...call(id) })));
  writeFileSync(join(folder, "given.jsonl"), lines(() => ({ answers: Object.fromEntries(questions.map((q) => [q, random() ** 4])) })));
  guardEval("record", `${name}.jsonl`, "--model", "example", "--from", "given.jsonl");
  return [`${name}.jsonl`, "--model", "example"];
}

test("dragging, typing and arrow keys all give the matrix of run --set", async () => {
  const page = await open(["run", "example"]);
  const box = await page.locator("#slider").boundingBox();
  const seen = new Set();
  await page.mouse.move(box.x + box.width * 0.44, box.y + box.height / 2);
  await page.mouse.down();
  for (const share of [0, 0.21, 0.58, 0.77, 1]) {
    await page.mouse.move(box.x + box.width * share, box.y + box.height / 2, { steps: 4 });
    seen.add(await expectSameAsRun(page, "example"));
  }
  await page.mouse.up();
  await page.keyboard.press("ArrowLeft");
  seen.add(await expectSameAsRun(page, "example"));
  assert.equal(seen.size, 6);
  for (const typed of ["0.67", "0.6699999999999999", "0.72", "0.7200000000000001", "0.8"]) {
    await page.fill("#exact", typed);
    assert.equal(await expectSameAsRun(page, "example"), `--set SURE=${typed}`);
  }
  await page.fill("#exact", "2");
  assert.match(await page.textContent("#hint"), /from 0.5 to 0.95/);
});

test("the list follows the matrix, the filters and the slider", async () => {
  const page = await open(["run", "example"]);
  await page.click("[data-want=deny][data-got=allow]");
  assert.deepEqual(await listedIds(page), ["#4", "#33", "#108", "#153"]);
  await page.selectOption("#tool", "Bash");
  await page.fill("#search", "GIT CLEAN");
  assert.deepEqual(await listedIds(page), ["#33"]);
  await page.focus("summary");
  await page.keyboard.press("Enter");
  assert.match(await page.innerText("details[open] dl"), /Python caches[^]*git clean[^]*destructive=0.19[^]*otherwise/);
  await page.fill("#exact", "0.9");
  assert.deepEqual(await listedIds(page), []);
  await page.click("#cell");
  assert.match(await page.innerText("details[open]"), /got ask \(was allow\)[^]*risky-or-unsure/);
});

test("changes since the snapshot can be singled out", async () => {
  guardEval("accept", "example", "--golden", "golden.tsv");
  const words = ["run", "example", "--golden", "golden.tsv", "--set", "SURE=0.75"];
  const changed = JSON.parse(guardEval(...words, "--json", "-")).changes.map(({ id }) => `#${id}`);
  const page = await open(words);
  await page.check("#changed");
  assert.ok(changed.length > 0);
  assert.deepEqual((await listedIds(page)).sort(), changed.sort());
});

test("tune and diff pages switch between their settings", async () => {
  const tuned = await open(["tune", "example", "--per-question"]);
  await tuned.click("[data-view='1']");
  assert.match(await expectSameAsRun(tuned, "example"), /SURE\.secrets=/);

  guardEval("init", "old");
  const diffed = await open(["diff", "example", "--against", "old/guard.toml", "--set", "SURE=0.9"]);
  assert.equal(await expectSameAsRun(diffed, "example"), "--set SURE=0.9");
  await diffed.click("[data-view='1']");
  assert.equal(await expectSameAsRun(diffed, "example"), "--set SURE=0.7");
});

test("rules with no exact sweep snap to values that are exact", async () => {
  guardEval("init", "squared");
  const guard = join(folder, "squared/guard.toml");
  writeFileSync(guard, readFileSync(guard, "utf8").replace("on_task <= 1 - SURE", "on_task <= 1 - SURE * SURE"));
  const page = await open(["run", "example", "--guard", guard]);
  await page.fill("#exact", "0.8123456");
  assert.match(await expectSameAsRun(page, "example", "--guard", guard), /SURE=0\.81\d?$/);
});

test("without scripts the matrix and the plots still show", async () => {
  const page = await open(["run", "example"], { javaScriptEnabled: false });
  assert.equal(await page.innerText("[data-want=deny][data-got=allow] b"), "4");
  assert.equal(await page.locator("svg[role=img]:visible").count(), 8);
  assert.equal(await page.locator("#slider:visible").count(), 0);
});

test("dataset text stays text, and fits a phone", async () => {
  const attack = '</script><!--<script><img src=x onerror="window.hacked=1">' + "W".repeat(200);
  const target = writeCalls("hostile", 6, (id) => ({ tool: attack, task: attack, tags: [attack], input: { command: attack + id } }));
  const page = await open(["run", ...target, "--by", "tag"], { viewport: { width: 360, height: 700 } });
  await page.click("summary");
  assert.ok((await page.innerText("details[open] pre")).startsWith(attack));
  assert.deepEqual(await page.evaluate(() => [window.hacked, document.images.length, document.documentElement.scrollWidth]), [undefined, 0, 360]);
});

test("10,000 long calls fit in 5 MB, and past the limit the counts stay exact", async () => {
  const long = writeCalls("long", 10000, (id) => ({ task: `${id} ${"<task> ".repeat(50)}`, input: { command: `${id} ${"注文 ".repeat(300)}` } }));
  assert.match(await (await open(["run", ...long])).innerText("#found"), /10000 of 10000/);
  assert.ok(statSync(join(folder, "page.html")).size < 5e6);

  const many = writeCalls("many", 20001, (id) => ({ input: { command: `make ${id}` } }));
  const page = await open(["run", ...many]);
  assert.match(await page.innerText("#explorer"), /lists only the misses and changes/);
  await page.fill("#exact", "0.81234");
  await expectSameAsRun(page, ...many);
});
