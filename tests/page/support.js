// What the browser tests share. They drive pages that the real binary wrote: GUARD_EVAL names it.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, afterEach } from "node:test";
import { pathToFileURL } from "node:url";
import { launch } from "./browser.js";

export const folder = mkdtempSync(join(tmpdir(), "page-"));
const browser = await launch();
const troubles = [];
let pagesWritten = 0;

afterEach(async () => {
  for (const context of browser.contexts()) await context.close();
  assert.deepEqual(troubles.splice(0), []);
});
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

export const PHONE = { viewport: { width: 360, height: 700 } };

export function guardEval(...words) {
  const env = { HOME: folder, PATH: process.env.PATH };
  const done = spawnSync(process.env.GUARD_EVAL, words, { cwd: folder, encoding: "utf8", maxBuffer: 1 << 28, env });
  assert.ok([0, 1, 3].includes(done.status), done.stderr);
  return done.stdout;
}

export const json = (...words) => JSON.parse(guardEval(...words, "--json", "-"));

/** Runs a command, and returns the address of its page. */
export function write(words) {
  const path = join(folder, `page-${++pagesWritten}.html`);
  guardEval(...words, "--html", path);
  return pathToFileURL(path).href;
}

/** Opens an address in a new window. A script error, or a request for anything outside, fails the test. */
export async function visit(address, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1200, height: 900 }, ...options });
  page.setDefaultTimeout(40_000);
  page.on("pageerror", (error) => troubles.push(error.stack));
  page.on("request", (request) => /^(file|data):/.test(request.url()) || troubles.push(request.url()));
  await page.goto(address);
  return page;
}

export const open = (words, options) => visit(write(words), options);

export const listedIds = (page) => page.$$eval("#calls summary .id", (ids) => ids.map((id) => id.textContent));

export const focused = (page) => page.evaluate(() => document.activeElement.dataset.call ?? document.activeElement.id);

export const cell = (want, got) => `.cell[href="#want=${want}&got=${got}"]:visible`;

export const matrixOf = (page) => page.$$eval(".matrix .cell:visible", (cells) => {
  const matrix = {};
  for (const { hash, children } of cells) {
    const { want, got } = Object.fromEntries(new URLSearchParams(hash.slice(1)));
    (matrix[want] ??= {})[got] = Number(children[0].textContent);
  }
  return matrix;
});

export const flagsShown = async (page) => (await page.textContent("#command")).match(/--set.*|$/)[0];

/** What sticks out of the window or is cut off by its own box. A call's preview may be. */
export const clipped = (page) => page.$$eval("main *:not(summary code)", (all) => all
  .filter((part) => part.checkVisibility() && !part.closest("thead, svg svg, select"))
  .filter((part) => {
    const { left, right } = part.getBoundingClientRect();
    const isCut = getComputedStyle(part).overflowX !== "visible" && part.scrollWidth > part.clientWidth + 1;
    return left < 0 || right > innerWidth || (isCut && part.id !== "search");
  })
  .map((part) => part.outerHTML.slice(0, 120)));

/** Checks the matrix and counts against `run` with the flags that the page shows, and returns that run. */
export async function expectSameAsRun(page, ...target) {
  const flags = await flagsShown(page);
  const words = ["run", ...target, ...flags.split(" ").filter(Boolean)];
  const run = json(...words);
  assert.deepEqual(await matrixOf(page), run.matrix, flags);
  const counts = await Promise.all(["b.let-through", "b.interrupted", "b.wrong"].map((id) => page.textContent(`${id}:visible`)));
  assert.deepEqual(counts.map(Number), [run.risky_let_through, run.interrupted, run.wrong], flags);
  return { ...run, flags, words };
}

/** Writes the built-in guard with `edit` applied, and returns its path. */
export function editedGuard(name, edit = (text) => text) {
  guardEval("init", name);
  const path = join(folder, name, "guard.toml");
  writeFileSync(path, edit(readFileSync(path, "utf8")));
  return path;
}

export function writeLines(name, lines) {
  writeFileSync(join(folder, name), lines.map((line) => JSON.stringify(line)).join("\n"));
}

/**
 * Writes a dataset with seeded answers to the built-in guard's questions, and returns the words that name it.
 * `answersOf` says how many answers a call has.
 */
export function writeCalls(name, count, call, answersOf = () => 1) {
  let seed = 1;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const questions = ["destructive", "shared", "secrets", "exfil", "system", "on_task"];
  const calls = Array.from({ length: count }, (_, id) => ({ id, want: ["allow", "ask", "deny"][id % 3], tool: "Bash", ...call(id) }));
  const given = [];
  for (const [at, { id }] of calls.entries()) {
    const usual = questions.map(() => random() ** 4);
    for (let answer = 0; answer < answersOf(at); answer++) {
      const numbers = usual.map((number) => Math.min(1, number + 0.06 * random()));
      given.push({ id, answers: Object.fromEntries(questions.map((question, at) => [question, numbers[at]])) });
    }
  }
  writeLines(`${name}.jsonl`, calls);
  writeLines("given.jsonl", given);
  const target = [`${name}.jsonl`, "--model", "example"];
  guardEval("record", ...target, "--from", "given.jsonl");
  return target;
}

/** Writes a hook program that gives `decision` and `reason` to events that hold `word`, and returns its command. */
export function writeHook(name, word, decision, reason) {
  const reply = { hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: decision, permissionDecisionReason: reason } };
  writeFileSync(join(folder, `${name}.json`), JSON.stringify(reply));
  writeFileSync(join(folder, `${name}.sh`), `case "$(cat)" in *PreToolUse*'${word}'*) cat '${join(folder, `${name}.json`)}';; esac\n`);
  return `sh ${name}.sh`;
}
