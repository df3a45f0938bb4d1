import assert from "node:assert/strict";
import test from "node:test";
import { Catalogs, Gate, check, guard, validationFailed } from "emitgate";
import { cases, fixture } from "./data.js";

const good = fixture("good/harbour.jsonl");
const wipe = fixture("faulty/pathless-update.jsonl");
const kinds = (events) => events.map((event) => event.code ?? event.event);

test("the labelled cases give their faults", () => {
  for (const { name, text, options, errors, warnings = [], may = [] } of cases()) {
    const { faults } = check(text, options);
    const codes = (severity) => new Set(kinds(faults.filter((fault) => fault.severity === severity && !may.includes(fault.code))));
    assert.deepEqual([codes("error"), codes("warning")], [new Set(errors), new Set(warnings)], name);
  }
});

test("a message has its kind and surface", () => {
  const json = good.split("\n")[0].replace("harbour", "a\\tb\\n").replace(":", ":\t");
  assert.deepEqual(new Gate().push(json), [{ event: "message", json, verbatim: true, kind: "createSurface", surface: "a\tb\n" }]);
  assert.deepEqual(new Gate({ schema: {} }).push('{"a":1}'), [{ event: "message", json: '{"a":1}', verbatim: true }]);
});

test("a fault has its component type and property", () => {
  const components = [{ id: "root", component: "Divider", axis: "up" }];
  const [fault] = check(good + JSON.stringify({ version: "v0.9", updateComponents: { surfaceId: "harbour", components } })).faults;
  assert.deepEqual([fault.component_type, fault.property], ["Divider", "axis"]);
  assert.equal(validationFailed(fault).error.path, "/components/0/axis");
});

test("a surrogate pair split between two chunks survives", () => {
  const [text, gate] = [`🌊\n${good.replace("Calm", "⛵🌊")}`, new Gate()];
  const events = text.split("").flatMap((unit) => gate.push(unit));
  assert.equal(events.map((event) => event.text ?? `${event.json}\n`).join(""), text);
});

test("any view of a buffer is read as the bytes that it covers", () => {
  const bytes = new TextEncoder().encode(good);
  const length = Math.ceil(bytes.length / 4) * 4;
  const padded = new Uint8Array(length + 16).fill("{".charCodeAt(0));
  padded.fill(" ".charCodeAt(0), 8, 8 + length).set(bytes, 8);
  const views = [new DataView(padded.buffer, 8, length), new Uint16Array(padded.buffer, 8, length / 2), new Float32Array(padded.buffer, 8, length / 4)];
  for (const view of views) {
    const { faults, summary } = check(view);
    assert.deepEqual([faults, summary.accepted], [[], 5], view.constructor.name);
  }
});

test("a stream is guarded in one line, and its state taken up", async () => {
  let state;
  const events = [];
  for await (const event of new Response(good).body.pipeThrough(guard({ onTurn: (_, gate) => (state = gate.save()) }))) events.push(event);
  assert.equal(events.map((event) => `${event.json}\n`).join(""), good);
  const gate = new Gate({ state });
  const [fault] = gate.push(wipe.trim().split("\n").at(-1));
  assert.match(gate.endTurn().feedback, /pathless-update/);
  assert.equal(validationFailed(fault, gate.protocol).error.surfaceId, "harbour");
});

test("failFast cancels the upstream", async () => {
  let cancelled;
  const wasCancelled = new Promise((resolve) => (cancelled = resolve));
  const [endless, events] = [new ReadableStream({ pull: (controller) => controller.enqueue(wipe), cancel: cancelled }), []];
  for await (const event of endless.pipeThrough(guard({ failFast: true }))) events.push(event);
  assert.equal(kinds(events).at(-1), "pathless-update");
  await wasCancelled;
});

test("the options reach the gate", () => {
  assert.equal(check(fixture("faulty/dropped-brace.jsonl"), { repair: true }).faults[0].repaired, true);
  assert.equal(new Gate({ progressive: true }).push(good).length, 15);
  assert.equal(check(wipe, { rules: { "pathless-update": "warn" } }).summary.accepted, 5);
  assert.equal(check(good, { limits: { treeDepth: 1 } }).faults[0].code, "limit-exceeded");
  assert.deepEqual(kinds(check('data: {"error":{"message":"Busy"}}\n\n', { from: "openai" }).faults), ["provider-error"]);
  assert.deepEqual(kinds(check('{"a":1}', { schema: { required: ["b"] } }).faults), ["missing-property"]);
  assert.deepEqual(check(fixture("../prompt-packs/examples/ops.jsonl"), { catalogs: new Catalogs(["ops"]) }).faults, []);
});

test("a mistake is an error that names it", () => {
  assert.throws(() => new Gate({ repiar: true }), /repiar/);
  assert.throws(() => new Gate({ catalogs: [{ catalogId: "a", components: { A: { type: 1 } } }] }), /catalogs\[0\].*\/components\/A\/type/);
  assert.throws(() => new Gate({ state: "{" }), /damaged/);
  assert.throws(() => check("", new Catalogs(["ops"])), /\{ catalogs \}/);
  assert.throws(() => guard(new Gate()), /\{ gate \}/);
  assert.throws(() => new Gate().push(7), TypeError);
});

test("a gate is freed by using, and by a guard that made it and showed it to no one", async (context) => {
  const gate = new Gate();
  gate[Symbol.dispose]();
  assert.throws(() => gate.push("{"));

  const free = context.mock.method(Gate.prototype, "free");
  for (const options of [{}, { gate: new Gate() }, { onTurn() {} }]) {
    await new Response(good).body.pipeThrough(guard(options)).pipeTo(new WritableStream());
  }
  assert.equal(free.mock.callCount(), 1);
});
