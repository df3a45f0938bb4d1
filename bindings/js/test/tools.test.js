import assert from "node:assert/strict";
import { mkdirSync, mkdtempDisposableSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import test from "node:test";
import { Catalogs, check } from "emitgate";
import { Contract, readSettings } from "emitgate/tools";
import { fixture } from "./data.js";

const gauges = (properties) => ({ catalogId: "gauges", components: { Gauge: { properties } } });
const codes = (faults) => faults.map((fault) => fault.code);

test("a pack is the one that the command builds", () => {
  using contract = new Contract({ catalogs: ["ops"] });
  const pack = contract.pack({ examples: [fixture("../prompt-packs/examples/ops.jsonl")] });
  assert.equal(pack, fixture("../prompt-packs/ops.md"));
  assert.ok(pack.includes(contract.sha256) && pack.includes(contract.id));
  assert.deepEqual(contract.checkPack(pack), []);
  assert.ok(codes(new Contract().checkPack(pack)).includes("stale-pack"));
});

test("a pack for the tool has its definition, and a mistake throws", () => {
  const contract = new Contract();
  const { name, parameters } = contract.toolDefinition({ only: ["Text"] });
  assert.deepEqual([name, parameters.properties.components.items.properties.component.enum], ["render_a2ui", ["Text"]]);
  assert.match(contract.pack({ tool: "draw" }), /`draw`/);
  assert.throws(() => contract.pack({ only: ["Txet"] }), /no component "Txet"/);
  assert.throws(() => contract.pack({ example: [] }), /unknown field/);
  assert.throws(() => contract.pack({ examples: [fixture("faulty/pathless-update.jsonl")] }), /pathless-update/);
  assert.throws(() => new Contract({ id: "maps" }), /"maps" is not a catalog/);
});

test("a client's inline catalog is the one that is taught", () => {
  const catalogs = new Catalogs().forClient({ supportedCatalogIds: [], inlineCatalogs: [gauges({})] });
  assert.match(new Contract({ catalogs }).pack(), /### Gauge/);
});

test("lint points into the catalog, and follows the rules", () => {
  const catalogs = [gauges({ onTap: { type: "string" } })];
  const found = new Contract({ catalogs }).lint().find((fault) => fault.code === "handler-property");
  assert.equal(found.pointer, "/components/Gauge/properties/onTap");
  assert.ok(!codes(new Contract({ catalogs, rules: { "handler-property": "allow" } }).lint()).includes("handler-property"));
});

test("an export and its pack name ids alike", () => {
  const contract = new Contract({ catalogs: [gauges({ marks: { type: "array", uniqueItems: true } })] });
  const { text, notes } = contract.export("llguidance", { maxComponents: 2 });
  assert.deepEqual([text.includes('\\"c1\\"'), text.includes('\\"c2\\"'), notes.length], [true, false, 1]);
  assert.match(contract.pack({ forGrammar: true }), /\{"id":"c1","component":"Gauge"/);
  assert.ok(JSON.parse(contract.export("json-schema").text).anyOf);
});

test("diff tells what breaks", () => {
  const [wide, narrow] = [9, 5].map((maximum) => new Contract({ catalogs: [gauges({ end: { type: "number", maximum } })] }));
  assert.deepEqual(wide.diff(narrow).map(({ impact, place }) => [impact, place]), [["breaking", "Gauge.end"]]);
  assert.deepEqual(narrow.diff(wide).map(({ impact }) => impact), ["safe"]);
});

test("settings are found from a folder below, and give a gate its options", (context) => {
  using folder = mkdtempDisposableSync(join(tmpdir(), "emitgate-"));
  const settings = '[[catalogs]]\r\npath = "gauges.json"\r\nextends = "basic"\r\n[rules]\r\norphan = "deny"\r\n[limits]\r\ntree-depth = 7';
  writeFileSync(join(folder.path, "emitgate.toml"), `\ufeff${settings}`);
  assert.throws(() => readSettings(join(folder.path, "emitgate.toml")), /cannot read .*gauges\.json/);
  writeFileSync(join(folder.path, "gauges.json"), JSON.stringify(gauges({})));
  mkdirSync(join(folder.path, "src"));
  const home = process.cwd();
  context.after(() => process.chdir(home));
  process.chdir(join(folder.path, "src"));

  const options = readSettings();
  const components = [{ id: "root", component: "Gauge" }, { id: "lost", component: "Divider" }];
  const messages = [{ createSurface: { surfaceId: "s", catalogId: "gauges" } }, { updateComponents: { surfaceId: "s", components } }];
  const { faults } = check(messages.map((message) => ({ version: "v0.9", ...message })), options);
  assert.deepEqual(faults.map(({ code, severity }) => [code, severity]), [["orphan", "error"]]);
  assert.equal(options.limits.treeDepth, 7);
  assert.equal(new Contract(options).id, "gauges");
});
