// The AI SDK and its OpenAI provider, against a scripted model on loopback. The SDK's telemetry is off unless asked for.
import assert from "node:assert/strict";
import test from "node:test";
import { createOpenAI } from "@ai-sdk/openai";
import { generateText, jsonSchema, streamText, tool, wrapLanguageModel } from "ai";
import { Gate, guard } from "emitgate";
import { emitgateMiddleware } from "emitgate/ai-sdk";
import { answer, codes, collect, forwarded, tokens } from "../scripted.js";
import { PICTURE, SCRIPT, byId, drawing, fromManual, picture, serve } from "./apps.js";

const usage = { prompt_tokens: 10, completion_tokens: 5 };

function respond({ text, name = "render_a2ui", args, reason = args ? "tool_calls" : "stop" }, { stream }, number) {
  const json = typeof args === "string" ? args : JSON.stringify(args);
  const call = (part) => ({ index: 0, id: `c${number}`, type: "function", function: { name, arguments: part } });
  const message = { role: "assistant", content: text, tool_calls: args && [call(json)] };
  if (!stream) return { choices: [{ index: 0, message, finish_reason: reason }], usage };
  const deltas = [...tokens(text ?? "").map((content) => ({ content })), ...tokens(json ?? "").map((part) => ({ tool_calls: [call(part)] }))];
  return [...deltas.map((delta) => ({ choices: [{ index: 0, delta }] })), { choices: [{ index: 0, delta: {}, finish_reason: reason }], usage }];
}

async function scripted(context, replies) {
  const { url, requests } = await serve(context, replies, respond);
  return { openai: createOpenAI({ baseURL: url, apiKey: "none" }).chat, requests };
}

const ways = {
  async streamText(settings) {
    const result = streamText(settings);
    const parts = await collect(result.fullStream);
    return { parts, text: await result.text, finishReason: await result.finishReason, usage: await result.usage };
  },
  async generateText(settings) {
    const { content, text, finishReason, usage } = await generateText(settings);
    return { parts: content, text, finishReason, usage };
  },
};

/** Calls a model once. With no `options` it has no guard, and with "manual" the manual's. */
async function app(context, way, replies, options, messages = [{ role: "user", content: "The tide?" }]) {
  const { openai, requests } = await scripted(context, replies);
  const seen = { requests, faults: [], inputs: [] };
  const watching = { onFault: ({ code }) => seen.faults.push(code), onOutcome: (outcome) => (seen.outcome = outcome) };
  let model = openai("scripted");
  if (options === "manual") model = await fromManual("emitgate/ai-sdk", { openai }, "model");
  else if (options) model = wrapLanguageModel({ model, middleware: emitgateMiddleware({ ...options, ...watching }) });
  const taking = tool({ inputSchema: jsonSchema({ type: "object" }), execute: (input) => seen.inputs.push(input) });
  const tools = { render_a2ui: taking, send_a2ui_json_to_client: taking, weather: taking };
  return Object.assign(seen, await ways[way]({ model, messages, tools, maxRetries: 0 }));
}

const message = (kind, body) => ({ version: "v0.9", [kind]: { surfaceId: "s", ...body } });
const messagesOf = ({ components, data }) => [
  message("createSurface", { catalogId: "https://a2ui.org/specification/v0_9/catalogs/basic/catalog.json" }),
  message("updateComponents", { components }),
  message("updateDataModel", { path: "/", value: data }),
];
const tagged = (messages) => `Here 🌊\n<a2ui-json>\n${JSON.stringify(messages, null, 1)}\n</a2ui-json>`;
const mending = [message("updateComponents", { components: [picture(PICTURE)] })];
const sending = (messages) => ({ name: "send_a2ui_json_to_client", args: { a2ui_json: JSON.stringify(messages) } });

/** Each form of answer: how a screen is written in it, how one component is, and how a gate reads what the app got. */
const forms = {
  text: [(url) => ({ text: tagged(messagesOf(drawing(url))) }), { text: tagged(mending) }, (gate, { text }) => gate.push(text)],
  "a render call": [
    (url) => ({ args: drawing(url) }),
    { args: { surfaceId: "s", components: [picture(PICTURE)] } },
    (gate, { inputs }) => inputs.flatMap((input) => gate.pushCall("render_a2ui", input)),
  ],
  "a call with messages": [
    (url) => sending(messagesOf(drawing(url))),
    sending(mending),
    (gate, { inputs }) => inputs.flatMap((input) => gate.push(input.a2ui_json)),
  ],
};

function assertGoodScreen(read, seen) {
  const gate = new Gate();
  assert.deepEqual(codes([...read(gate, seen), ...gate.endTurn().events]), []);
  assert.deepEqual(gate.surface("s").components, byId(drawing(PICTURE).components));
  assert.deepEqual(gate.surface("s").data, drawing(PICTURE).data);
}

for (const way of Object.keys(ways)) {
  for (const [form, [screen, mended, read]] of Object.entries(forms)) {
    test(`${way}: ${form} that is clean is unchanged`, async (context) => {
      const [bare, guarded] = [await app(context, way, [screen(PICTURE)]), await app(context, way, [screen(PICTURE)], {})];
      for (const key of ["text", "inputs", "finishReason", "usage"]) assert.deepEqual(guarded[key], bare[key]);
      assert.deepEqual([guarded.faults, guarded.outcome.status], [[], "shown"]);
    });

    test(`${way}: a script URL in ${form} never comes out, and one component mends the screen`, async (context) => {
      const guarded = await app(context, way, [screen(SCRIPT), mended], "manual");
      const deltas = guarded.parts.map((part) => part.delta ?? "").join("");
      assert.doesNotMatch(guarded.text + deltas + JSON.stringify(guarded.inputs), /javascript:/);
      assertGoodScreen(read, guarded);
      assert.match(guarded.requests[1].messages.at(-1).content, /"picture"/);
      assert.equal(guarded.usage.outputTokens, 10);
    });

    test(`${way}: a cut in ${form} is named, and asked for again`, async (context) => {
      const { text, name, args } = screen(PICTURE);
      const cut = (whole) => whole && whole.slice(0, whole.indexOf("Image"));
      const guarded = await app(context, way, [{ text: cut(text), name, args: cut(JSON.stringify(args)), reason: "length" }, screen(PICTURE)], {});
      assert.deepEqual([guarded.faults, guarded.outcome.status], [["truncated"], "shown"]);
      assertGoodScreen(read, guarded);
    });
  }

  test(`${way}: prose and other tools' calls are left alone, even if cut`, async (context) => {
    const guarded = await app(context, way, [{ text: "High water is", name: "weather", args: { city: "Skagen" }, reason: "length" }], {});
    assert.deepEqual([guarded.text, guarded.finishReason, guarded.requests.length], ["High water is", "length", 1]);
    assert.deepEqual(guarded.parts.find(({ type }) => type === "tool-call").input, { city: "Skagen" });
  });

  test(`${way}: an answer may update a surface in the prompt`, async (context) => {
    const chat = [{ role: "user", content: "?" }, { role: "assistant", content: tagged(messagesOf(drawing(PICTURE))) }, { role: "user", content: "!" }];
    const guarded = await app(context, way, [{ text: tagged(mending) }], {}, chat);
    assert.deepEqual([guarded.faults, guarded.text], [[], tagged(mending)]);
  });

  test(`${way}: a retry that fails leaves the salvaged screen`, async (context) => {
    const guarded = await app(context, way, [{ args: drawing(SCRIPT) }], {});
    assert.deepEqual([guarded.outcome.status, guarded.finishReason, guarded.inputs.length], ["partial", "tool-calls", 1]);
  });
}

test("fullStream can be guarded as it is, and a length finish is a cut", async (context) => {
  const text = answer("create screen data");
  const { openai } = await scripted(context, [{ text, reason: "length" }]);
  const events = await collect(streamText({ model: openai("scripted"), prompt: "?" }).fullStream.pipeThrough(guard({ from: "ai-sdk" })));
  assert.deepEqual([forwarded(events), codes(events)], [text, ["truncated"]]);
});

test("a whole answer keeps the citations of each text", async () => {
  const citations = [{ source: { type: "source", sourceType: "url", id: "1", url: "https://example.com/tides" }, startIndex: 0, endIndex: 4 }];
  const content = [{ type: "text", text: "High water is at six.", citations }, { type: "text", text: "Low water is at noon." }];
  const doGenerate = async () => ({ content, finishReason: { unified: "stop" }, usage: {}, warnings: [] });
  const guarded = await emitgateMiddleware().wrapGenerate({ doGenerate, params: { prompt: [] } });
  assert.deepEqual(guarded.content.map((block) => block.citations), [citations, undefined]);
});
