// The installed package in each host that people run it in, with no setting of its own. See .ci/extended.
import assert from "node:assert/strict";
import { execSync, spawn } from "node:child_process";
import { once } from "node:events";
import { globSync, mkdirSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import test from "node:test";

Object.assign(process.env, { NEXT_TELEMETRY_DISABLED: "1", WRANGLER_SEND_METRICS: "false", WRANGLER_HIDE_BANNER: "true" });

const IMPORT = 'import { check } from "emitgate"; import { Contract } from "emitgate/tools";';
const REQUIRE = 'const { check } = require("emitgate"); const { Contract } = require("emitgate/tools");';

/** Uses each module: the gate's, the engine's for a pattern, and the tools'. Its text goes into every host's program. */
function verdicts(check, Contract) {
  const catalogs = [{ catalogId: "berths", components: { Berth: { properties: { code: { pattern: "^B[0-9]+$" } } } } }];
  const messages = [
    { version: "v0.9", createSurface: { surfaceId: "s", catalogId: "berths" } },
    { version: "v0.9", updateComponents: { surfaceId: "s", components: [{ id: "root", component: "Berth", code: "7" }] } },
  ];
  const builtIn = check(messages).faults[0].code;
  const own = check(messages, { catalogs }).faults[0].code;
  const isTaught = new Contract({ catalogs }).pack().includes("### Berth");
  return `${builtIn} ${own} ${isTaught}`;
}

const VERDICT = `(${verdicts})(check, Contract)`;
const EXPECTED = "unknown-catalog constraint true";

function write(file, ...lines) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, lines.join("\n"));
}

const run = (command, cwd) => execSync(command, { cwd, encoding: "utf8" }).trim();

test("require", () => {
  write("plain.cjs", REQUIRE, `console.log(${VERDICT});`);
  assert.equal(run("node --no-experimental-require-module plain.cjs"), EXPECTED);
});

for (const [format, ending] of [["esm", "mjs"], ["cjs", "cjs"]]) {
  test(`esbuild for Node, as ${format}`, () => {
    write("bundled.mjs", IMPORT, `console.log(${VERDICT});`);
    const bundle = join(tmpdir(), `emitgate-${process.pid}.${ending}`);
    run(`npx esbuild bundled.mjs --bundle --platform=node --format=${format} --log-level=warning --outfile=${bundle}`);
    assert.equal(run(`node ${bundle} && rm ${bundle}`), EXPECTED);
  });
}

test("Jest", () => {
  write("spec/gate.test.js", REQUIRE, `test("it checks", () => expect(${VERDICT}).toBe("${EXPECTED}"));`);
  assert.equal(JSON.parse(run("npx jest --json spec/gate.test.js")).numPassedTests, 1);
});

test("workerd, as Wrangler bundles for it", () => {
  write("worker/index.js", IMPORT, `export default { test() { console.log(${VERDICT}); } };`);
  run("npx wrangler deploy index.js --dry-run --outdir out --name worker --compatibility-date 2025-01-01", "worker");
  const modules = globSync("*.wasm", { cwd: "worker/out" }).map((name) => `(name = "${name}", wasm = embed "${name}")`);
  write(
    "worker/out/config.capnp",
    'using Workerd = import "/workerd/workerd.capnp";',
    'const config :Workerd.Config = (services = [(name = "worker", worker = (compatibilityDate = "2025-01-01", modules = [',
    `(name = "index.js", esModule = embed "index.js"), ${modules.join(", ")}]))]);`,
  );
  assert.match(run("npx workerd test config.capnp 2>&1", "worker/out"), new RegExp(EXPECTED));
});

test("a Next.js route", async (context) => {
  write("app/verdict/route.js", IMPORT, `export const POST = () => new Response(${VERDICT});`);
  run("npx next build");
  const server = spawn("node", ["node_modules/next/dist/bin/next", "start", "--hostname", "127.0.0.1", "--port", "0"]);
  context.after(() => server.kill());
  let printed = "";
  while (!/Ready/.test(printed)) printed += await once(server.stdout, "data", { signal: AbortSignal.timeout(120_000) });
  const [address] = printed.match(/http:\/\/127\.0\.0\.1:\d+/);
  const response = await fetch(`${address}/verdict`, { method: "POST" });
  assert.equal(await response.text(), EXPECTED);
});
