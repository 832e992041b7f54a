// The script's modules are joined into one, where ESLint and tsc, which read them apart, can't see a clash.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { test } from "node:test";
import globals from "globals";

test("no module declares a name that another module or the browser has", () => {
  const folder = new URL("../../src/report/html/script/", import.meta.url);
  const taken = new Set(Object.keys(globals.browser));
  for (const file of readdirSync(folder)) {
    const declared = [...readFileSync(new URL(file, folder), "utf8").matchAll(/^(?:export )?(?:function|const|let) (\w+)/gm)];
    assert.ok(declared.length > 0, file);
    for (const [, name] of declared) {
      assert.ok(!taken.has(name), `${file} declares ${name}`);
      taken.add(name);
    }
  }
});
