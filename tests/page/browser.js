import { chromium } from "playwright-core";

/** Debian's Chromium, or the one that CHROMIUM names, with its own network traffic off. */
export const launch = () => chromium.launch({
  executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium",
  args: ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync"],
});
