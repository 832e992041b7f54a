// Usage: node screenshot.js PAGE.html OUT.png [WIDTH HEIGHT light|dark]
import { pathToFileURL } from "node:url";
import { launch } from "./browser.js";

const [file, path, width = 1200, height = 900, colorScheme = "light"] = process.argv.slice(2);
const browser = await launch();
const page = await browser.newPage({ viewport: { width: Number(width), height: Number(height) }, colorScheme });
await page.goto(pathToFileURL(file).href);
await page.screenshot({ path });
await browser.close();
