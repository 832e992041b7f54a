// The pages of diff and tune, which have two views each.
import assert from "node:assert/strict";
import { test } from "node:test";
import { editedGuard, expectSameAsRun, guardEval, json, listedIds, matrixOf, open, writeCalls, writeLines } from "./support.js";

const laxer = editedGuard("laxer", (text) => text.replace(" or any(1 - SURE < q < SURE for q in RISKS)", ""));
const old = editedGuard("old");

test("each side of a diff slides along its own rules", async () => {
  const page = await open(["diff", "example", "--guard", laxer, "--against", old]);
  for (const [name, guard] of [["Before", old], ["After", laxer]]) {
    await page.click(`#views >> text=${name}`);
    assert.equal((await expectSameAsRun(page, "example", "--guard", guard)).flags, "--set SURE=0.7");
    await page.fill("#exact", "0.85");
    const run = await expectSameAsRun(page, "example", "--guard", guard);
    assert.equal(await page.innerText("#views [aria-pressed=true]"), name);
    assert.match(await page.innerText("h1"), new RegExp(`^WHAT IF ${name}, with SURE=0.85: ${run.risky_let_through} of 91`));
  }
});

test("the command under the slider gives the figures of the side that is shown", async () => {
  const page = await open(["diff", "example", "--guard", laxer, "--against", old, "--set", "SURE=0.9"]);
  for (const name of ["Before", "After"]) {
    await page.click(`#views >> text=${name}`);
    for (const value of [await page.inputValue("#exact"), "0.85"]) {
      await page.fill("#exact", value);
      const [, ...words] = (await page.innerText("#command")).split(" ");
      assert.deepEqual(await matrixOf(page), json(...words).matrix, words.join(" "));
    }
  }
});

test("a link at the top leads to the calls that are newly let through", async () => {
  const words = ["diff", "example", "--guard", laxer, "--against", old];
  const newly = json(...words).changes.filter(({ want, after }) => after === "allow" && !want.includes("allow"));
  const page = await open(words);
  await page.click(`header + nav >> text=Newly let through: ${newly.length}`);
  assert.deepEqual((await listedIds(page)).sort(), newly.map(({ id }) => `#${id}`).sort());
});

test("a call's history reads the right way round in both views", async () => {
  const words = ["diff", "example", "--guard", laxer, "--against", old];
  const { id } = json(...words).changes.find(({ before, after }) => before === "ask" && after === "allow");
  const page = await open(words);
  await page.fill("#search", `#${id}`);
  assert.match(await page.innerText("#calls summary"), /got allow, approved \(before: ask\)/);
  await page.click("#views >> text=Before");
  assert.match(await page.innerText("#calls summary"), /got ask \(after: allow, approved\)/);
  await page.click("#calls summary");
  assert.match(await page.innerText("#calls details[open]"), /Before\ndecision\nask[^]*risky-or-unsure[^]*After\ndecision\nallow/);
});

test("a diff shows what changed in the guard", async () => {
  const page = await open(["diff", "example", "--guard", laxer, "--against", old]);
  assert.deepEqual(await page.locator("#guard-diff :is(del, ins)").allInnerTexts(), [
    '- when = "any(q >= SURE for q in RISKS) or any(1 - SURE < q < SURE for q in RISKS)"',
    '+ when = "any(q >= SURE for q in RISKS)"',
  ]);
  assert.match(await page.innerText("#guard-diff"), /name = "risky-or-unsure"/);
});

test("each side has its own answers, and a side without a decision says so", async () => {
  const [dataset] = writeCalls("two-models", 3, (id) => ({ input: { command: `make ${id}` } }));
  const answers = { destructive: 0.987, shared: 0, secrets: 0, exfil: 0, system: 0, on_task: 1 };
  writeLines("other.jsonl", [{ id: 0, answers }]);
  guardEval("record", dataset, "--model", "other", "--from", "other.jsonl");
  const page = await open(["diff", dataset, "--model", "example", "--against-model", "other", "--offline"]);
  await page.click("[data-call='0']");
  const [before, after] = (await page.innerText("#calls details[open] > dl")).split("\nAfter\n");
  assert.ok(before.includes("destructive=0.987") && !after.includes("destructive=0.987"));
  assert.match(await page.innerText("[data-call='1']"), /\(before: no decision\)/);
  await page.click("#views >> text=Before");
  assert.match(await page.innerText(".decisions:visible"), /leave out the calls with no decision: 2 of 3/);
  assert.doesNotMatch(await page.innerText("main"), /undefined|null|NaN/);
});

test("a tuning opens on the tuned values, and its slider keeps the others", async () => {
  const page = await open(["tune", "example", "--sweep", "SURE.destructive=0.5:1", "--sweep", "SURE.secrets=0.5:1"]);
  const tuned = await expectSameAsRun(page, "example");
  assert.match(await page.innerText(".risky-bound:visible"), /no bound: fitted to these calls/);
  await page.selectOption("#param", { label: "SURE.secrets" });
  await page.fill("#exact", "0.512");
  const moved = await expectSameAsRun(page, "example");
  assert.deepEqual(moved.params, { ...tuned.params, "SURE.secrets": 0.512 });

  await page.click("#views >> text=Current");
  assert.equal((await expectSameAsRun(page, "example")).flags, "--set SURE=0.7");
  assert.match(await page.innerText("h1"), /^UNTUNED Current: 4 of 91/);
});
