// A view can be sent and kept: the address holds all of the page's state.
import assert from "node:assert/strict";
import { test } from "node:test";
import { cell, editedGuard, focused, listedIds, open, visit, write } from "./support.js";

const everything = async (page) => ({
  text: await page.innerText("main"),
  controls: await page.$$eval("input, select", (all) => all.map((control) => control.value)),
  pressed: await page.locator("[aria-pressed=true]").allInnerTexts(),
});

test("the address brings back the view, threshold, filters and open call", async () => {
  const page = await open(["diff", "example", "--against", editedGuard("old"), "--set", "SURE=0.9"]);
  await page.click("#views >> text=Before");
  await page.fill("#exact", "0.62");
  await page.click(cell("deny", "allow"));
  await page.selectOption("#tool", "Bash");
  await page.fill("#search", "git c");
  await page.click("#calls summary");
  assert.equal(new URL(page.url()).hash, "#view=before&param=SURE&value=0.62&want=deny&got=allow&tool=Bash&search=git+c&call=33");
  const sent = await visit(page.url());
  assert.deepEqual(await everything(sent), await everything(page));
  assert.equal(await focused(sent), "33");
});

test("Back and Forward undo and redo each step, and a drag is one step", async () => {
  const page = await open(["run", "example"]);
  const steps = [await everything(page)];
  const box = await page.locator("#slider").boundingBox();
  await page.mouse.move(box.x + box.width * 0.44, box.y + box.height / 2);
  await page.mouse.down();
  await page.mouse.move(box.x + box.width * 0.9, box.y + box.height / 2, { steps: 12 });
  await page.mouse.up();
  steps.push(await everything(page));
  await page.selectOption("#tool", "Bash");
  steps.push(await everything(page));
  await page.locator("#search").pressSequentially("git");
  const last = await everything(page);
  for (const step of steps.toReversed()) {
    await page.goBack();
    assert.deepEqual(await everything(page), step);
  }
  for (const step of [...steps.slice(1), last]) {
    await page.goForward();
    assert.deepEqual(await everything(page), step);
  }
});

test("after leaving the page and coming back, the filters that look set are applied", async () => {
  const page = await open(["run", "example"]);
  await page.fill("#exact", "0.8");
  await page.selectOption("#tool", "Bash");
  await page.fill("#search", "git");
  const before = await everything(page);
  await page.goto(write(["coverage", "example"]));
  await page.goBack();
  assert.deepEqual(await everything(page), before);
  await page.reload();
  assert.deepEqual(await everything(page), before);
});

test("an address with what the page lacks shows the run as it was, and says so", async () => {
  const address = write(["run", "example"]);
  const plain = await visit(address);
  const odd = await visit(`${address}#view=x&param=SURE&value=7&want=deny&only=changed&tool=None&page=-3&call=%`);
  assert.match(await odd.innerText("#hint"), /asks for SURE=7, which this page does not have/);
  assert.equal(await odd.innerText("h1"), await plain.innerText("h1"));
  assert.deepEqual(await listedIds(odd), await listedIds(plain));
});
