// A live catalog of the official core, which is also the judge of what it allows.
import assert from "node:assert/strict";
import test from "node:test";
import { Catalog, CommonSchemas, MessageProcessor } from "@a2ui/web_core/v0_9";
import { BASIC_FUNCTIONS } from "@a2ui/web_core/v0_9/basic_catalog";
import { check } from "emitgate";
import { z } from "zod";

const schema = z
  .object({
    depth: z.number().positive().optional(),
    at: z.tuple([z.number(), z.number()]).optional(),
    total: CommonSchemas.DynamicNumber.optional(),
    action: CommonSchemas.Action.describe("What a tap does").optional(),
  })
  .strict();
const catalog = new Catalog("sea", "v0.9", [{ name: "Buoy", schema }], BASIC_FUNCTIONS);
const capabilities = new MessageProcessor([catalog]).getClientCapabilities({ includeInlineCatalogs: true });

const roots = [
  { depth: 1 },
  { depth: 0 },
  { at: [1, 2] },
  { at: [1, "N"] },
  { colour: "red" },
  { accessibility: { label: "A buoy" } },
  { total: { call: "add", args: { a: { path: "/n" }, b: 1 } } },
  { action: { event: { name: "tap" } } },
  { action: { event: { name: "tap" }, context: {} } },
];

function isDrawn(messages) {
  try {
    new MessageProcessor([catalog]).processMessages(messages);
    return true;
  } catch {
    return false;
  }
}

for (const [name, given] of Object.entries({ "a live catalog": catalog, "a client's capabilities": capabilities })) {
  test(`${name} gives the renderer's verdicts`, () => {
    const verdicts = roots.map((root) => {
      const messages = [
        { version: "v0.9", createSurface: { surfaceId: "s", catalogId: "sea" } },
        { version: "v0.9", updateComponents: { surfaceId: "s", components: [{ id: "root", component: "Buoy", ...root }] } },
      ];
      const { faults } = check(JSON.stringify(messages), { catalogs: [given] });
      const passes = faults.every((fault) => fault.severity !== "error");
      assert.equal(passes, isDrawn(messages), JSON.stringify(root));
      return passes;
    });
    assert.equal(verdicts.filter(Boolean).length, 5);
  });
}

test("a live catalog that cannot export itself is refused with what to give", () => {
  const old = { id: "sea", components: catalog.components };
  assert.throws(() => check("", { catalogs: [old] }), /getClientCapabilities/);
});
