// The npm package in a page, as Vite builds it for production.
import assert from "node:assert/strict";
import { mkdirSync, mkdtempDisposableSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import test, { after } from "node:test";
import { build, preview } from "../../bindings/js/node_modules/vite/dist/node/index.js";
import { newPage } from "./chromium.js";

const PAGE = `<script type="module">
  import * as emitgate from "emitgate";
  Object.assign(window, { emitgate, loadTools: () => import("emitgate/tools") });
</script>`;
const catalogs = [{ catalogId: "berths", components: { Berth: { properties: { code: { pattern: "^B[0-9]+$" } } } } }];
const messages = [
  { version: "v0.9", createSurface: { surfaceId: "s", catalogId: "berths" } },
  { version: "v0.9", updateComponents: { surfaceId: "s", components: [{ id: "root", component: "Berth", code: "7" }] } },
];

const folder = mkdtempDisposableSync(join(tmpdir(), "emitgate-"));
const root = folder.path;
mkdirSync(join(root, "node_modules"));
symlinkSync(join(import.meta.dirname, "../../bindings/js"), join(root, "node_modules/emitgate"));
writeFileSync(join(root, "index.html"), PAGE);
await build({ root, logLevel: "error" });
const server = await preview({ root, logLevel: "error", preview: { host: "127.0.0.1", port: 0 } });
after(() => server.close().finally(folder.remove));

/** The page, and each module that it has asked for so far, with the way it asked. */
async function open(context) {
  const page = await newPage(context);
  const loads = [];
  page.on("request", (request) => {
    const [, name] = request.url().match(/(\w+)_bg.*\.wasm$/) ?? [];
    if (name) loads.push(`${name} by ${request.resourceType()}`);
  });
  await page.goto(server.resolvedUrls.local[0]);
  await page.waitForFunction("window.emitgate");
  return { page, loads };
}

const firstCode = (page, options) => page.evaluate((given) => window.emitgate.check(...given).faults[0].code, [messages, options]);

test("a page loads each module only when it needs it", async (context) => {
  const { page, loads } = await open(context);
  assert.equal(await firstCode(page, {}), "unknown-catalog");
  assert.deepEqual(loads, ["emitgate by fetch"]);
  assert.equal(await firstCode(page, { catalogs }), "constraint");
  assert.deepEqual(loads, ["emitgate by fetch", "engine by xhr"]);
  const pack = await page.evaluate(async (catalogs) => new (await window.loadTools()).Contract({ catalogs }).pack(), catalogs);
  assert.match(pack, /### Berth/);
  assert.deepEqual(loads, ["emitgate by fetch", "engine by xhr", "tools by fetch"]);
});

test("after preload, a catalog of one's own does not block", async (context) => {
  const { page, loads } = await open(context);
  await page.evaluate("emitgate.preload()");
  assert.equal(await firstCode(page, { catalogs }), "constraint");
  assert.deepEqual(loads, ["emitgate by fetch", "engine by fetch"]);
});

test("a catalog throws while the engine cannot be had, and works once it can", async (context) => {
  const { page } = await open(context);
  await page.route(/engine_bg/, (route) => route.fulfill({ status: 503 }));
  await assert.rejects(firstCode(page, { catalogs }), /cannot load .*engine_bg.*status 503/);
  await page.unrouteAll();
  assert.equal(await firstCode(page, { catalogs }), "constraint");
});
