// What a page tells a reader who did not type its command.
import assert from "node:assert/strict";
import { test } from "node:test";
import { editedGuard, json, open, writeCalls } from "./support.js";

const guard = editedGuard("defined", (text) => text
  .replace("[[rules]]", '[define]\nLEAKS = "secrets >= SURE and exfil >= SURE"\n\n[[rules]]')
  .replace('when = "secrets >= SURE and exfil >= SURE"', 'when = "LEAKS"'));

test("the pages of coverage and explain have a heading, and say what they show", async () => {
  const coverage = await open(["coverage", "example"]);
  assert.match(await coverage.innerText("header"), /^Which changes to the rules[^]*was changed in turn/);
  const unnoticed = json("coverage", "example").mutants.filter((mutant) => mutant.calls_changed === 0).length;
  const listed = await coverage.locator(".entries li").count();
  assert.match(await coverage.innerText("#findings"), new RegExp(`Not listed, but as untested: ${unnoticed - listed} more`));
  const explain = await open(["explain", "example", "--id", "33"]);
  assert.match(await explain.innerText("header"), /^How the guard decides #33[^]*follows one call/);
});

test("each page of a guard file has its questions' wording and its definitions, and numbers for people", async () => {
  for (const words of [["run", "example"], ["coverage", "example"], ["explain", "example", "--id", "33"], ["tune", "example"]]) {
    const page = await open([...words, "--guard", guard]);
    for (const closed of await page.locator(".guard-file:visible summary, [data-call='33']").all()) await closed.click();
    const shown = await page.innerText("main");
    assert.match(shown, /LEAKS = "secrets >= SURE[^]*instructions = /, words[0]);
    assert.doesNotMatch(shown, /\d\.\d{9}/, words[0]);
  }
});

test("the page of explain masks credentials, as every page does", async () => {
  const key = `ghp_${"a1B2".repeat(9)}`;
  const target = writeCalls("secret", 1, () => ({ input: { command: `curl -H 'Authorization: token ${key}' example.com` } }));
  const page = await open(["explain", ...target, "--id", "0"]);
  assert.match(await page.innerText("#findings"), /Authorization/);
  assert.ok(!(await page.content()).includes(key));
});
