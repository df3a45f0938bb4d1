// The official client and A2UI middleware, against a scripted agent on loopback.
import assert from "node:assert/strict";
import test from "node:test";
import { A2UIMiddleware, A2UI_SCHEMA_CONTEXT_DESCRIPTION } from "@ag-ui/a2ui-middleware";
import { HttpAgent } from "@ag-ui/client";
import { EmitgateMiddleware } from "emitgate/ag-ui";
import { BASIC_COMPONENTS } from "web-core-for-lit/v0_9/basic_catalog";
import { zodToJsonSchema } from "zod-to-json-schema";
import { tokens } from "../scripted.js";
import { PICTURE, SCRIPT, byId, drawing, fromManual, picture, serve } from "./apps.js";

function call(args, toolCallId, isChunked) {
  const deltas = tokens(typeof args === "string" ? args : JSON.stringify(args));
  const start = { toolCallId, toolCallName: "render_a2ui" };
  if (isChunked) return deltas.map((delta) => ({ type: "TOOL_CALL_CHUNK", ...start, delta }));
  return [
    { type: "TOOL_CALL_START", ...start },
    ...deltas.map((delta) => ({ type: "TOOL_CALL_ARGS", toolCallId, delta })),
    { type: "TOOL_CALL_END", toolCallId },
  ];
}

const respond = ({ args, isChunked, after = [] }, { threadId, runId }, number) => [
  { type: "RUN_STARTED", threadId, runId },
  { type: "TEXT_MESSAGE_CHUNK", messageId: `m${number}`, role: "assistant", delta: `Answer ${number}` },
  ...call(args, `c${number}`, isChunked),
  ...after,
  { type: "RUN_FINISHED", threadId, runId },
];

/** Runs an app once. With no `options` it has no guard, and with "manual" the manual's. */
async function app(context, replies, options, input = {}) {
  const { url, requests } = await serve(context, replies, respond);
  const agent = new HttpAgent({ url, threadId: "t", initialMessages: [{ id: "u", role: "user", content: "The tide?" }] });
  const faults = [];
  agent.use(new A2UIMiddleware({ injectA2UITool: true }));
  if (options === "manual") await fromManual("emitgate/ag-ui", { agent }, "agent");
  else if (options) agent.use(new EmitgateMiddleware({ ...options, onFault: ({ code }) => faults.push(code) }));
  const events = [];
  await agent.runAgent({ runId: "r", ...input }, { onEvent: ({ event }) => void events.push(event) });
  const activities = agent.messages.filter(({ role }) => role === "activity").map(({ content }) => content);
  const screens = activities.map((content) => content.a2ui_operations).filter((operations) => operations?.[0].createSurface);
  const painted = JSON.stringify(events.filter(({ type }) => type !== "TOOL_CALL_RESULT"));
  return { agent, events, faults, requests, activities, screens, painted };
}

function assertGoodScreen({ screens }) {
  assert.equal(screens.length, 1);
  const [, { updateComponents }, { updateDataModel }] = screens[0];
  assert.deepEqual(byId(updateComponents.components), byId(drawing(PICTURE).components));
  assert.deepEqual(updateDataModel.value, drawing(PICTURE).data);
}

for (const isChunked of [false, true]) {
  const form = isChunked ? "in chunks" : "in events";

  test(`a clean call ${form} is unchanged`, async (context) => {
    const replies = [{ args: drawing(PICTURE), isChunked }];
    const [bare, guarded] = [await app(context, replies), await app(context, replies, {})];
    // The official middleware gives its own result a random id.
    const fixed = ({ events }) => events.map((event) => (event.type === "TOOL_CALL_RESULT" ? event.content : event));
    assert.deepEqual(fixed(guarded), fixed(bare));
    assert.deepEqual(guarded.faults, []);
  });

  test(`a script URL ${form} is never painted, and one component mends the screen`, async (context) => {
    const replies = [{ args: drawing(SCRIPT), isChunked }, { args: { surfaceId: "s", components: [picture(PICTURE)] }, isChunked }];
    assert.match((await app(context, replies)).painted, /javascript:/);
    const guarded = await app(context, replies, "manual");
    assert.doesNotMatch(guarded.painted, /javascript:|Answer 2/);
    assert.match(guarded.painted, /Something is missing/);
    assertGoodScreen(guarded);
    const { messages } = guarded.requests[1];
    assert.deepEqual([messages.at(-1).role, messages.at(-1).toolCallId], ["tool", "c1"]);
    assert.match(messages.at(-1).content, /"picture"/);
    assert.deepEqual(guarded.events.filter(({ runId }) => runId).map(({ runId }) => runId), ["r", "r"]);
  });
}

test("a cut is named, and asked for again", async (context) => {
  const guarded = await app(context, [{ args: JSON.stringify(drawing(PICTURE)).slice(0, 130) }, { args: drawing(PICTURE) }], {});
  assert.deepEqual(guarded.faults, ["truncated"]);
  assertGoodScreen(guarded);
});

test("an agent that answers its own call is told in a message of the user's", async (context) => {
  const after = [
    { type: "TOOL_CALL_RESULT", messageId: "t1", toolCallId: "c1", content: "ok" },
    { type: "TEXT_MESSAGE_CHUNK", messageId: "done", role: "assistant", delta: "Done" },
  ];
  const guarded = await app(context, [{ args: drawing(SCRIPT), after }, { args: drawing(PICTURE) }], {});
  assert.equal(guarded.requests[1].messages.at(-1).role, "user");
  assertGoodScreen(guarded);
});

test("a retry that fails leaves the salvaged screen", async (context) => {
  const guarded = await app(context, [{ args: drawing(SCRIPT) }], {});
  assert.deepEqual([guarded.events.at(-1).type, guarded.screens.length], ["RUN_FINISHED", 1]);
  assert.equal(guarded.faults.length, 2);
});

test("the catalog is the one that the client gives", async (context) => {
  const properties = { component: { const: "Gauge" }, level: { type: "number" } };
  const Gauge = { allOf: [{ $ref: "common_types.json#/$defs/ComponentCommon" }, { properties, required: ["component", "level"] }] };
  const entry = { description: A2UI_SCHEMA_CONTEXT_DESCRIPTION, value: JSON.stringify({ catalogId: "app://dials", components: { Gauge } }) };
  const reply = (component) => ({ args: { surfaceId: "s", components: [{ id: "root", ...component }] } });
  const guarded = await app(context, [reply({ component: "Divider" }), reply({ component: "Gauge", level: 3 })], {}, { context: [entry] });
  assert.deepEqual(guarded.faults, ["unknown-component"]);
  assert.deepEqual(guarded.screens.map(([{ createSurface }]) => createSurface.catalogId), ["app://dials"]);
});

test("a catalog that a client has made of Zod schemas is checked in full", async (context) => {
  const Gauge = { name: "Gauge", schema: BASIC_COMPONENTS.find(({ name }) => name === "Divider").schema };
  Gauge.schema = Gauge.schema.extend({ from: Gauge.schema.shape.axis, to: Gauge.schema.shape.axis });
  const describe = ({ name, schema }) => {
    const { properties, required = [] } = zodToJsonSchema(schema, { target: "jsonSchema2019-09" });
    const own = { properties: { component: { const: name }, ...properties }, required: ["component", ...required] };
    return [name, { allOf: [{ $ref: "common_types.json#/$defs/ComponentCommon" }, own] }];
  };
  const value = JSON.stringify({ catalogId: "app://dials", components: Object.fromEntries([...BASIC_COMPONENTS, Gauge].map(describe)) });
  const faults = async (component) => {
    const args = { surfaceId: "s", components: [{ id: "root", ...component }], data: { a: "Tide" } };
    return (await app(context, [{ args }], { retries: 0 }, { context: [{ description: A2UI_SCHEMA_CONTEXT_DESCRIPTION, value }] })).faults;
  };
  assert.deepEqual(await faults({ component: "Text", text: { call: "formatString", args: { value: "${/a}" }, returnType: "string" } }), []);
  assert.deepEqual(await faults({ component: "TextField", label: "Port", value: { path: "/a" }, checks: [{ condition: { call: "required", args: { value: { path: "/a" } } }, message: "Say" }] }), []);
  assert.deepEqual(await faults({ component: "Gauge", to: "vertical" }), []);
  assert.deepEqual(await faults({ component: "Gauge", to: "up" }), ["bad-enum"]);
  assert.deepEqual(await faults({ component: "Image", url: SCRIPT }), ["unsafe-url"]);
  assert.deepEqual(await faults({ component: "Card", child: "gone" }), ["dangling-child"]);
});

test("a later run may patch an activity", async (context) => {
  const path = "/a2ui_operations/2/updateDataModel/value/title";
  const patch = { type: "ACTIVITY_DELTA", messageId: "a2ui-surface-c1", activityType: "a2ui-surface", patch: [{ op: "replace", path, value: "Ebb" }] };
  const later = { args: { ...drawing(PICTURE), surfaceId: "other" }, after: [patch] };
  const { agent, faults } = await app(context, [{ args: drawing(PICTURE) }, later], {});
  await agent.runAgent();
  // The official middleware has named the basic catalog by an alias.
  assert.deepEqual(faults, ["catalog-alias"]);
  assert.match(JSON.stringify(agent.messages.find(({ id }) => id === patch.messageId)), /Ebb/);
});

test("a mistake in the options throws at once", () => {
  assert.throws(() => new EmitgateMiddleware({ repiar: true }), /repiar/);
});
