// Parsed messages, SDKs' objects, tool calls, a client's catalogs and A2A parts.
import assert from "node:assert/strict";
import test from "node:test";
import { Catalogs, Gate, a2aPart, guard } from "emitgate";
import { answer, codes, collect, forwarded, lines } from "./scripted.js";

const meant = answer("create screen data");
const parsed = meant.split("\n").map((line) => JSON.parse(line));
const drawing = { surfaceId: "s", components: [{ id: "root", component: "Divider" }] };
const OPS = "urn:emitgate:catalog:ops:1";

const guarded = (chunks, options) => collect(ReadableStream.from(chunks).pipeThrough(guard(options)));

test("a parsed message, or a list of them, is read as its text", async () => {
  const gate = new Gate();
  assert.equal(forwarded(parsed.flatMap((message) => gate.push(message))), meant);
  assert.equal(forwarded(await guarded([parsed])), meant);
});

test("an SDK's object needs its vendor's name", () => {
  const reply = { choices: [{ message: { content: meant }, finish_reason: "stop" }] };
  assert.equal(forwarded(new Gate({ from: "openai" }).push(reply)), meant);
  assert.throws(() => new Gate().push(reply), /name its vendor/);
  assert.throws(() => new Gate().push(Promise.resolve(meant)), TypeError);
});

test("an error among the AI SDK's parts keeps its words", async () => {
  const [fault] = await guarded([{ type: "error", error: new Error("Overloaded") }], { from: "ai-sdk" });
  assert.match(fault.message, /Overloaded/);
});

test("a tool call is read by its name and arguments", () => {
  const gate = new Gate({ catalogs: ["ops"], tool: "draw", toolCatalog: parsed[0].createSurface.catalogId });
  assert.deepEqual(gate.pushCall("weather", { city: "Skagen" }), []);
  assert.deepEqual(gate.pushCall("draw", drawing).map(({ kind }) => kind), ["createSurface", "updateComponents"]);
  assert.equal(gate.surface("s").catalog, parsed[0].createSurface.catalogId);
  assert.deepEqual(codes(gate.pushCall("draw", JSON.stringify(drawing).replace("Divider", "Rule"))), ["unknown-component"]);
});

test("only the catalogs that a client names are allowed", () => {
  const all = new Catalogs(["ops"]);
  const catalogs = all.forClient({ "v0.9": { supportedCatalogIds: [OPS] } });
  assert.deepEqual(codes(new Gate({ catalogs }).push(lines.create)), ["unknown-catalog"]);
  assert.throws(() => all.forClient({ supportedCatalogIds: ["other"] }), /names no catalog/);
});

test("a message can be had as an A2A part", () => {
  const [message] = new Gate().push(lines.create);
  assert.deepEqual(a2aPart(message), { kind: "data", data: parsed[0], metadata: { mimeType: "application/json+a2ui" } });
  assert.deepEqual(a2aPart(message, "1.0").data, [parsed[0]]);
});
