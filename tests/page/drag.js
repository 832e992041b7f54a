// Times each step of a drag, layout included. Usage: node drag.js PAGE.html
import { pathToFileURL } from "node:url";
import { launch } from "./browser.js";

const browser = await launch();
const page = await browser.newPage();
await page.goto(pathToFileURL(process.argv[2]).href);
const times = await page.evaluate(() => Array.from({ length: 200 }, (_, step) => {
  const [slider, start] = [document.getElementById("slider"), performance.now()];
  slider.value = Number(slider.min) + (step / 200) * (slider.max - slider.min);
  slider.dispatchEvent(new Event("input"));
  document.body.getBoundingClientRect();
  return performance.now() - start;
}));
times.sort((a, b) => a - b);
console.log(`p50 ${times[99].toFixed(1)} ms, p95 ${times[189].toFixed(1)} ms`);
await browser.close();
