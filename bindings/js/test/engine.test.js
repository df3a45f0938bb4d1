// The tests here depend on their order, since the engine is loaded once in a process.
import assert from "node:assert/strict";
import test, { mock } from "node:test";
import { Catalogs, check, preload } from "emitgate";
import { cases } from "./data.js";

const instances = mock.method(WebAssembly, "Instance").mock;

const codes = (messages, options) => check(messages, options).faults.map((fault) => fault.code);
const berths = (code) => [{ catalogId: "berths", components: { Berth: { properties: { code } } } }];
const berth = (code) => [
  { version: "v0.9", createSurface: { surfaceId: "s", catalogId: "berths" } },
  { version: "v0.9", updateComponents: { surfaceId: "s", components: [{ id: "root", component: "Berth", code }] } },
];

test("the basic catalogs do without the engine", () => {
  for (const { text, options } of cases().filter(({ options }) => !options.catalogs)) check(text, options);
  assert.equal(instances.callCount(), 0);
});

test("a catalog of one's own loads it, once", async () => {
  const catalogs = new Catalogs(berths({ pattern: "^B\\p{Nd}+$" }));
  assert.deepEqual(codes(berth("B٧"), { catalogs }), []);
  assert.deepEqual(codes(berth("7"), { catalogs }), ["constraint"]);
  await preload();
  assert.equal(instances.callCount(), 1);
});

test("it judges values that are not strings, and references", () => {
  const schema = { $defs: { seven: { const: 7 } }, contains: { $ref: "#/$defs/seven" }, uniqueItems: true };
  const verdicts = ["[1,7]", "[1,2]", "[7,7]"].map((text) => codes(text, { schema }).length);
  assert.deepEqual(verdicts, [0, 1, 1]);
});

test("it says where a catalog is at fault", () => {
  assert.throws(() => new Catalogs(berths({ minLength: "two" })), /code\/minLength.*not valid JSON Schema/);
  assert.throws(() => new Catalogs(berths({ pattern: "(" })), /not a regular expression/);
});
