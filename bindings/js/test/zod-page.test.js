// The manual's page on Zod, run as it is written. It needs the command, so .ci/run runs it on the installed packages.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempDisposableSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import test, { after } from "node:test";
import { MessageProcessor } from "@a2ui/web_core/v0_9";
import { fixture } from "./data.js";

const folder = mkdtempDisposableSync(join(import.meta.dirname, "page-"));
after(() => folder.remove());
const at = (name) => join(folder.path, name);
for (const [, name, code] of fixture("../docs/zod.md").matchAll(/```\w+\n(?:\/\/|#) (\S+)\n(.*?)```/gs)) writeFileSync(at(name), code);

const line = (kind, body) => `${JSON.stringify({ version: "v0.9", [kind]: { surfaceId: "s", ...body } })}\n`;
const stars = (count) => ({ id: "stars", component: "Stars", count });
const answer = (count) =>
  line("createSurface", { catalogId: "https://example.com/shop" }) +
  line("updateComponents", { components: [{ id: "root", component: "Stack", children: ["stars"] }, stars(count)] });

test("the route sends the pack, and a broken bound ends as a good screen", async (context) => {
  const replies = [answer(9), line("updateComponents", { components: [stars(5)] })];
  const requests = [];
  const model = createServer(async (request, response) => {
    const content = replies[requests.push(await json(request)) - 1];
    response.end(`data: ${JSON.stringify({ choices: [{ delta: { content }, finish_reason: "stop" }] })}\n\n`);
  });
  await once(model.listen(0, "127.0.0.1"), "listening");
  context.after(() => model.close().closeAllConnections());
  process.env.OPENAI_BASE_URL = `http://127.0.0.1:${model.address().port}`;
  process.env.OPENAI_API_KEY = "none";

  const { POST } = await import(at("route.js"));
  const response = await POST(new Request("http://127.0.0.1/", { method: "POST", body: "Rate it" }));
  const processor = new MessageProcessor([(await import(at("catalog.js"))).catalog]);
  processor.processMessages((await response.text()).trim().split("\n").map(JSON.parse));

  assert.equal(processor.model.getSurface("s").componentsModel.get("stars").properties.count, 5);
  assert.match(requests[0].messages[0].content, /### Stars/);
  assert.equal(requests.length, 2);
});

const isInstalled = import.meta.resolve("emitgate").includes("/node_modules/");

test("the check in CI fails on a faulty answer, and on a breaking change", { skip: !isInstalled }, () => {
  const run = (command) => spawnSync("sh", ["-c", command], { cwd: folder.path, encoding: "utf8" });
  run("node export.js > released.json");
  mkdirSync(at("answers"));
  writeFileSync(at("answers/rating.jsonl"), answer(5));
  const clean = run("sh ci.sh");
  assert.equal(clean.status, 0, clean.stdout + clean.stderr);

  writeFileSync(at("answers/rating.jsonl"), answer(9));
  const faulty = run("sh ci.sh");
  assert.deepEqual([faulty.status, /error\[constraint\]/.test(faulty.stdout)], [1, true]);

  writeFileSync(at("catalog.js"), readFileSync(at("catalog.js"), "utf8").replace("max(5)", "max(4)"));
  const breaking = run("sh ci.sh");
  assert.deepEqual([breaking.status, /breaking +Stars\.count/.test(breaking.stdout)], [1, true]);
});
