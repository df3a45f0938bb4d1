import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";

/** A page in the Chromium that CHROMIUM names, or the one on the PATH. It closes when the test ends. */
export async function newPage(test, options = {}) {
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath, args: ["--disable-background-networking"] });
  test.after(() => browser.close());
  return browser.newPage(options);
}
