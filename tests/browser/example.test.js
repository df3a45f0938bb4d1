// With SCREENSHOT set to a path, this also takes the picture that is in docs/example.png.
import assert from "node:assert/strict";
import { join } from "node:path";
import test from "node:test";
import { createServer } from "../../bindings/js/node_modules/vite/dist/node/index.js";
import { newPage } from "./chromium.js";

async function assertPlayed(page) {
  await page.waitForSelector("#replay:enabled");
  const shows = async (id, text) => page.locator(`#${id} > .screen`).getByText(text).count();
  const texts = ["Skagen harbour", "14:05", "Fulmar", "Book a berth", "Something is missing here."];
  assert.deepEqual(await Promise.all(texts.map((text) => shows("bare", text))), [1, 0, 0, 0, 0]);
  assert.deepEqual(await Promise.all(texts.map((text) => shows("guarded", text))), [1, 1, 1, 1, 1]);
  assert.equal(await page.locator("#bare > ul > li").count(), 1);
  const remedies = await page.locator("#guarded > ul b").allTextContents();
  assert.deepEqual(remedies, ["A stand-in takes its place", "The key is left out", "The update is kept back"]);
}

test("a spoilt answer breaks the bare screen and not the guarded one, each time it is played", async (t) => {
  const server = await (await createServer({ root: join(import.meta.dirname, "../../bindings/js/example"), logLevel: "error" })).listen();
  t.after(() => server.close());
  const page = await newPage(t, { viewport: { width: 948, height: 480 }, deviceScaleFactor: 1.5 });
  const errors = [];
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  page.on("pageerror", (error) => errors.push(error.message));

  await page.goto(server.resolvedUrls.local[0]);
  await assertPlayed(page);
  if (process.env.SCREENSHOT) await page.screenshot({ path: process.env.SCREENSHOT, fullPage: true });

  const first = await page.locator("#guarded a2ui-surface").elementHandle();
  await page.getByRole("button", { name: "Replay" }).click();
  assert.equal(await first.evaluate((surface) => surface.isConnected), false, "the screen starts afresh");
  await assertPlayed(page);
  assert.deepEqual(errors, []);
});
