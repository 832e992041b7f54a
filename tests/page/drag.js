// Times each step of a drag, layout included. Usage: node drag.js PAGE.html
import { pathToFileURL } from "node:url";
import { launch } from "./browser.js";

const STEPS = 200;

const browser = await launch();
const page = await browser.newPage();
await page.goto(pathToFileURL(process.argv[2]).href);
const times = await page.evaluate((steps) => {
  const slider = document.getElementById("slider");
  const times = [];
  for (let step = 0; step < steps; step++) {
    const start = performance.now();
    slider.value = Number(slider.min) + (step / steps) * (slider.max - slider.min);
    slider.dispatchEvent(new Event("input"));
    // Asking for a size makes the browser lay the page out.
    document.body.getBoundingClientRect();
    times.push(performance.now() - start);
  }
  return times;
}, STEPS);
times.sort((a, b) => a - b);
console.log(`p50 ${times[STEPS * 0.5 - 1].toFixed(1)} ms, p95 ${times[STEPS * 0.95 - 1].toFixed(1)} ms`);
await browser.close();
