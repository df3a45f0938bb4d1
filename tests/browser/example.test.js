import assert from "node:assert/strict";
import { join } from "node:path";
import test from "node:test";
import { createServer } from "../../bindings/js/node_modules/vite/dist/node/index.js";
import { newPage } from "./chromium.js";

test("the bare renderer is wiped, and the guarded one stays painted", async (t) => {
  const server = await (await createServer({ root: join(import.meta.dirname, "../../bindings/js/example"), logLevel: "error" })).listen();
  t.after(() => server.close());
  const page = await newPage(t, { viewport: { width: 960, height: 480 } });
  await page.goto(server.resolvedUrls.local[0]);
  await page.waitForSelector("body[data-done]");
  assert.equal(await page.locator("#bare").getByText("Skagen harbour").count(), 1);
  assert.equal(await page.locator("#bare").getByText("Fulmar").count(), 0);
  assert.equal(await page.locator("#guarded").getByText("Fulmar").count(), 1);
  if (process.env.SCREENSHOT) await page.screenshot({ path: process.env.SCREENSHOT, fullPage: true });
});
