// The list of calls: finding one, opening it, and getting there from the findings.
import assert from "node:assert/strict";
import { test } from "node:test";
import { cell, focused, guardEval, json, listedIds, open, visit, write, writeCalls } from "./support.js";

test("the list follows the matrix, the filters and the slider", async () => {
  const page = await open(["run", "example"]);
  await page.click(cell("deny", "allow"));
  assert.deepEqual(await listedIds(page), ["#4", "#33", "#108", "#153"]);
  await page.selectOption("#tool", "Bash");
  await page.fill("#search", "GIT CLEAN");
  assert.deepEqual(await listedIds(page), ["#33"]);
  await page.fill("#exact", "0.9");
  assert.deepEqual(await listedIds(page), []);
  await page.click("#cell");
  assert.match(await page.innerText("#calls"), /got ask \(at 0.7: allow, approved\)/);
});

test("an open call has its rule's text, and the comparison that decided or came nearest", async () => {
  const page = await open(["run", "example"]);
  await page.fill("#search", "#33");
  await page.click("#calls summary");
  const shown = () => page.innerText("#calls details[open] > dl");
  assert.match(await shown(), /git clean[^]*Python caches[^]*rule\notherwise\ncame nearest\n1 - SURE < destructive < SURE, which tests 0.3 < 0.19 < 0.7\nIts rule, risky-or-unsure, did not match/);
  assert.match(await shown(), /destructive=0.19[^]*from 0.5: allow, by otherwise\n(above|from) 0.81: ask, by risky-or-unsure/);
  await page.fill("#exact", "0.93");
  assert.match(await shown(), /rule\nrisky-or-unsure\nany\(q >= SURE for q in RISKS\) or any[^]*decided by, at SURE=0.9\n1 - SURE < destructive < SURE, which tests 0.1 < 0.19 < 0.9/);
});

test("a call with several answers shows their range, and says that it counts by the worst", async () => {
  const page = await open(["run", ...writeCalls("repeated", 3, (id) => ({ input: { command: `make ${id}` } }), () => 3)]);
  await page.click("#calls summary");
  assert.match(await page.innerText("#calls details[open]"), /destructive=0[.\d]+ to 0[.\d]+[^]*It has 3 answers, and counts by the worst/);
});

test("a search puts the id first, and finds rules by name", async () => {
  const page = await open(["run", "example"]);
  for (const typed of ["1", "#1", " 1 "]) {
    await page.fill("#search", typed);
    const ids = await listedIds(page);
    assert.ok(ids[0] === "#1" && ids.length > 1, typed);
  }
  await page.fill("#search", "secret-leaves");
  const decidedByIt = guardEval("run", "example", "--csv", "-").split("\n").filter((line) => line.includes(",secret-leaves,"));
  assert.ok(decidedByIt.length > 0);
  assert.deepEqual((await listedIds(page)).sort(), decidedByIt.map((line) => `#${line.split(",")[0]}`).sort());
});

test("long ids are shown whole, and each one in the findings is a link to its call", async () => {
  const idOf = (id) => [`toolu_01ABCDEFGHJKLMNPQRSTUV${id}`, `a b, (c) & ${id}=100%`, `${id}-${"long".repeat(20)}`][id % 3];
  const target = [...writeCalls("ids", 60, (id) => ({ id: idOf(id), input: { command: `make ${id}` } })), "--golden", "ids.tsv"];
  guardEval("accept", ...target);
  const words = ["run", ...target, "--set", "SURE=0.9"];
  const changed = json(...words).changes.map(({ id }) => id);
  const page = await open(words);
  assert.ok(await page.$$eval("#calls .id", (ids) => ids.every((id) => id.scrollWidth <= id.clientWidth)));

  await page.selectOption("#only", "changed");
  assert.deepEqual((await listedIds(page)).sort(), changed.map((id) => `#${id}`).sort());
  const links = page.locator("#findings .entries b a");
  assert.equal(await links.count(), changed.length);
  for (const [at, id] of changed.slice(0, 9).entries()) {
    await page.click(cell("allow", "deny"));
    await links.nth(at).click();
    assert.equal(await page.innerText("#calls details[open] .id"), `#${id}`);
    assert.equal(await focused(page), id);
  }
});

test("no box hides entries: a list is in sight, or says how many more it has", async () => {
  guardEval("accept", "example", "--golden", "golden.tsv");
  const words = ["run", "example", "--golden", "golden.tsv", "--set", "SURE=0.9"];
  const changes = json(...words).changes.length;
  const page = await open(words);
  const scrolling = await page.$$eval("main *", (all) => all.filter((box) => /auto|scroll/.test(getComputedStyle(box).overflowY)).length);
  assert.equal(scrolling, 0);
  assert.equal(await page.locator(".entries li:visible").count(), 20);
  await page.click(`text=Show ${changes - 20} more`);
  assert.equal(await page.locator(".entries li:visible").count(), changes);
});

test("the focus is never dropped", async () => {
  const page = await open(["run", "example"]);
  await page.focus(cell("deny", "allow"));
  await page.keyboard.press("Enter");
  assert.equal(await focused(page), "list-heading");
  await page.press("#cell", "Enter");
  assert.equal(await focused(page), "list-heading");
  await page.focus("#calls summary");
  assert.equal(await focused(page), "4");
  await page.keyboard.press("Enter");
  assert.deepEqual([await focused(page), await page.locator("#calls details[open]").count()], ["4", 1]);
  await page.keyboard.press("Space");
  assert.deepEqual([await focused(page), await page.locator("#calls details[open]").count()], ["4", 0]);
  await page.fill("#exact", "0.8");
  await page.press("#reset", "Enter");
  assert.equal(await focused(page), "reset");
  await page.press("#next", "Enter");
  assert.equal(await focused(page), "list-heading");
});

test("thousands of calls come in pages, so a slider step draws few rows and keeps the open one", async () => {
  const page = await open(["run", ...writeCalls("thousands", 3000, (id) => ({ input: { command: `make ${id}` } }))]);
  const first = await listedIds(page);
  await page.click("#next");
  const second = await listedIds(page);
  assert.equal(new Set([...first, ...second]).size, 100);
  assert.equal(await page.innerText("#rows"), "51 to 100 of 3000");
  await page.click("#calls summary");
  await page.fill("#exact", "0.95");
  assert.ok((await listedIds(page)).length <= 51);
  assert.equal(await page.innerText("#calls details[open] .id"), second[0]);
});

test("however many calls there are, a moved call's comparison agrees with its decision", async () => {
  const page = await open(["run", ...writeCalls("moved", 3000, (id) => ({ input: { command: `make ${id}` } }))]);
  await page.fill("#exact", "0.95");
  await page.selectOption("#only", "moved");
  for (const at of [0, 20, 49]) {
    await page.locator("#calls summary").nth(at).click();
    const shown = await page.locator("#calls details[open]").last().innerText();
    const [, rule, hinge, value] = shown.match(/\nrule\n(\S+)[^]*\n(decided by|came nearest), at SURE=(\S+)\n/);
    assert.equal(hinge, rule === "otherwise" ? "came nearest" : "decided by");
    const id = shown.match(/#(\d+)/)[1];
    const explained = json("explain", "moved.jsonl", "--model", "example", "--id", id, "--set", `SURE=${value}`);
    assert.equal(explained.rule, rule);
  }
});

test("a row shows more than a command's first line", async () => {
  const page = await open(["run", ...writeCalls("lines", 1, () => ({ input: { command: "# tidy up\nrm -rf ~/data" } }))]);
  assert.equal(await page.innerText("#calls summary code"), "Bash: # tidy up ⏎ rm -rf ~/data");
});

test("a cell lists as many calls as it counts, whatever was clicked or typed before", async () => {
  const page = await open(["run", "example"]);
  for (const before of [() => page.click(".fragile a"), () => page.fill("#search", "nothing"), () => page.selectOption("#tool", "Read")]) {
    await before();
    await page.click(cell("deny", "allow"));
    assert.deepEqual(await listedIds(page), ["#4", "#33", "#108", "#153"]);
  }
});

test("an address leads to its call even if it is filtered out, or says that there is none", async () => {
  const address = write(["run", "example"]);
  const page = await visit(`${address}#tool=Read&call=33`);
  const isInSight = (id) => page.$eval(`[data-call='${id}']`, (row) => row.getBoundingClientRect().top > 0 && row.getBoundingClientRect().bottom < innerHeight);
  assert.ok(await isInSight(33));
  assert.equal(await page.innerText("#absent"), "The open call #33 is outside these filters.");
  await page.evaluate(() => scrollTo(0, 0));
  await page.goto(`${address}#call=70`);
  await page.waitForSelector("[open] > [data-call='70']");
  assert.ok(await isInSight(70));
  await page.evaluate(() => scrollTo(0, 0));
  await page.goto(`${address}#call=999`);
  await page.waitForSelector("text=This page lists no call #999.");
  assert.ok(await page.$eval("#absent", (note) => note.getBoundingClientRect().bottom < innerHeight));
});

test("the open call stays where it is while a value is dragged or typed", async () => {
  const page = await visit(`${write(["run", "example", "--max-risky", "0"])}#call=33`);
  const top = async () => (await page.locator("[data-call='33']").boundingBox()).y;
  const before = await top();
  const box = await page.locator("#slider").boundingBox();
  await page.mouse.move(box.x + box.width * 0.44, box.y + box.height / 2);
  await page.mouse.down();
  for (const share of [0.1, 0.95]) {
    await page.mouse.move(box.x + box.width * share, box.y + box.height / 2, { steps: 5 });
    assert.ok(Math.abs(await top() - before) < 8, `at ${share}`);
  }
  await page.mouse.up();
  const exact = await page.locator("#exact").boundingBox();
  await page.mouse.click(exact.x + 10, exact.y + 10, { clickCount: 3 });
  await page.keyboard.type("0.625");
  assert.match(await page.innerText("h1"), /SURE=0.625/);
  assert.ok(Math.abs(await top() - before) < 8);
});
