// The page of a comparison.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { PHONE, clipped, editedGuard, folder, guardEval, json, listedIds, open, visit, write, writeCalls, writeHook } from "./support.js";

const verbs = ["make", "rm -rf", "git push", "ls"];
const [dataset, ...model] = writeCalls("calls", 12, (id) => ({ input: { command: `${verbs[id % 4]} ${id}` } }));
const noRemoving = writeHook("no-removing", "rm -rf", "deny", "Deleting <b>is final</b>");
const noPushing = writeHook("no-pushing", "git push", "ask", "Others will see this");
guardEval("accept", dataset, "--program", noPushing, "--golden", "pushing.tsv");

/** Ten guards with long names that differ in the middle. Each asks about one more word than the last. */
const ten = ["compare", "example", "--by", "tool", "--by", "tag"];
const alarming = ["rm -rf", "sudo", "prod", "--force", "curl", ".env", "git", "npm", "cat", "e"];
for (const at of alarming.keys()) {
  const name = `a-long-name-for-guard-${at}-which-goes-on-and-on.toml`;
  const when = `any(word in input.command for word in ${JSON.stringify(alarming.slice(0, at + 1))})`;
  writeFileSync(join(folder, name), `otherwise = "allow"\n[[rules]]\nname = "word"\nwhen = '${when}'\nthen = "ask"\n`);
  ten.push("--guard", name);
}
const guardAt = (at) => ten[7 + 2 * at];

function differingIds(...pair) {
  return json("diff", "example", "--guard", guardAt(pair[0]), "--against", guardAt(pair[1])).changes.map(({ id }) => `#${id}`).sort();
}

test("a comparison plots a point for each contender, and a curve for one with a threshold", async () => {
  const words = ["compare", dataset, ...model, "--guard", editedGuard("cookbook"), "--program", noRemoving, "--snapshot", "pushing.tsv"];
  const { contenders } = json(...words);
  const page = await open(words);
  const plotted = await page.$$eval("#contenders g.contender", (groups) => groups.map((group) => {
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
  const differing = [...columns[0].keys()].filter((id) => columns.some((column) => column[id] !== columns[0][id] || (id % 3 > 0 && column[id] === "allow")));
  await page.selectOption("#only", "differing");
  assert.deepEqual((await listedIds(page)).sort(), differing.map((id) => `#${id}`).sort());
  assert.deepEqual(await page.locator("[data-call='1'] .chip").allInnerTexts(), columns.map((column, at) => `${at + 1} ${at === 0 ? column[1].replace("allow", "approve") : column[1]}`));
  await page.click("[data-call='1']");
  assert.match(await page.innerText("#calls details[open]"), /destructive=[^]*Deleting/);
});

test("an incomplete contender is not plotted, and made-up answers are named above the plot", async () => {
  const page = await open(["compare", "example", "--model", "example", "--snapshot", "pushing.tsv"]);
  assert.equal(await page.locator("#contenders circle").count(), 1);
  assert.match(await page.innerText("#contenders ol"), /Not plotted: no decision for \d+ calls/);
  assert.match(await page.innerText("header"), /made up/);
});

test("a pair is picked in the table or by its sentence, and the address keeps it", async () => {
  const page = await open(ten);
  const table = page.locator("#findings table").first();
  await table.getByLabel("guard-1-").check();
  await table.getByLabel("guard-3-").check();
  assert.equal(new URL(page.url()).hash, "#pair=2,4&only=differing");
  assert.deepEqual((await listedIds(page)).sort(), differingIds(1, 3));
  assert.equal(await page.locator("#calls summary").first().locator(".chip").count(), 2);
  assert.deepEqual(await listedIds(await visit(page.url())), await listedIds(page));

  await page.locator(".entries li:visible", { hasText: /guard-9-/ }).filter({ hasText: /guard-8-/ }).getByRole("link").click();
  assert.equal(new URL(page.url()).hash, "#pair=9,10&only=differing");
  assert.equal(parseInt(await page.innerText("#found")), differingIds(8, 9).length);
});

test("a broken contender hides none of the calls that all the others get wrong", async () => {
  const two = ["compare", "example", "--guard", guardAt(5), "--guard", guardAt(6)];
  const whole = json(...two);
  const page = await open([...two, "--program", "exit 1"]);
  for (const [link, ids] of [["Let through by all", whole.missed_by_all], ["Interrupted by all", whole.interrupted_by_all]]) {
    await page.click(`#shortcuts >> text=${link}`);
    assert.ok(ids.length > 0);
    assert.equal(parseInt(await page.innerText("#found")), ids.length);
  }
});

test("ten contenders fit a desktop and a phone, each with its own colour and a clear number", async () => {
  const address = write(ten);
  const unbeaten = json(...ten).contenders.map((one) => one.unbeaten);
  for (const options of [{}, PHONE]) {
    const page = await visit(address, options);
    assert.deepEqual(await clipped(page), []);
    const points = await page.$$eval("#contenders g.contender", (groups) => groups.map((group) => {
      const { fill, stroke } = getComputedStyle(group.querySelector("circle"));
      return { stroke, isFilled: fill === stroke, box: group.querySelector("text").getBoundingClientRect().toJSON() };
    }));
    assert.equal(new Set(points.map(({ stroke }) => stroke)).size, 10);
    assert.deepEqual(points.map(({ isFilled }) => isFilled), unbeaten);
    for (const [at, { box }] of points.entries()) {
      const overlaps = ({ box: other }) => box.left < other.right && other.left < box.right && box.top < other.bottom && other.top < box.bottom;
      assert.deepEqual(points.slice(0, at).filter(overlaps), [], `number ${at + 1}`);
    }
  }
});
