// The official renderer's core is the judge of what is safe to forward.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";
import { basicCatalog as basic09 } from "@a2ui/web_core/v0_9/basic_catalog";
import { MessageProcessor, basicCatalog as basic10 } from "@a2ui/web_core/v1_0";
import { Gate } from "emitgate";
import { cases, fixture } from "./data.js";

const rules = { "catalog-alias": "deny", "bad-id": "deny" };
const parseLines = (text) => text.trim().split("\n").map((line) => JSON.parse(line));

function forwarded(text, options) {
  const gate = new Gate({ rules, ...options });
  const events = gate.push(text).concat(gate.endTurn().events);
  gate.free();
  return events.filter(({ event }) => event === "message").map(({ json }) => JSON.parse(json));
}

function render(messages) {
  const processor = new MessageProcessor([basic09, basic10]);
  for (const message of messages) {
    assert.doesNotThrow(() => processor.processMessages([structuredClone(message)]), JSON.stringify(message));
  }
  return [...processor.model.surfacesMap].map(([id, { componentsModel, dataModel }]) => ({
    id,
    components: Object.fromEntries([...componentsModel.entries].map(([id, { type, properties }]) => [id, [type, properties]])),
    data: dataModel.get("/"),
  }));
}

function cleanStreams() {
  const corpus = process.env.EMITGATE_CORPUS;
  const folders = corpus ? ["v0.9", "1.0"].map((version) => join(corpus, "spec", version, "examples")) : [];
  const official = folders.flatMap((folder) => readdirSync(folder).map((name) => JSON.parse(readFileSync(join(folder, name))).messages));
  return ["good/harbour.jsonl", "good/harbour-1.0.jsonl"].map(fixture).map(parseLines).concat(official);
}

const KEYS = ["path", "@path", "call", "@call", "id", "child", "value", "checks", "@checks", "weight", "accessibility", "@x", "__proto__", "constructor", "theme"];
const VALUES = [null, true, 0, -1, 2.5, "", "root", "a-b", "/", "/a/0/b", "/a~", "/a/-", "a b", "${", [], [{}], {}, { path: "/a" }, { "@path": "a" }, { path: "~" }];

function spoil(messages, seed) {
  const below = (limit) => (seed = (seed * 48271) % 0x7fffffff) % limit;
  const pick = (items) => items[below(items.length)];
  const places = (holder) => Object.entries(holder).flatMap(([key, value]) => [[holder, key], ...(value instanceof Object ? places(value) : [])]);
  const copy = structuredClone(messages);
  const surfaceId = Object.values(copy[0]).find((body) => body.surfaceId).surfaceId;
  for (let writes = below(4); writes > 0; writes--) {
    const path = Array.from({ length: below(4) }, () => pick(["/a", "/0", "/3", "/-", "/01", "/10001", "/", "/length"])).join("");
    copy.push({ version: copy[0].version, updateDataModel: { surfaceId, path, ...(below(4) && { value: structuredClone(pick(VALUES)) }) } });
  }
  for (let edits = below(3); edits > 0; edits--) {
    const [[holder, key], [other, from]] = [pick(places(copy)), pick(places(copy))];
    const value = structuredClone(below(2) ? pick(VALUES) : other[from]);
    if (below(4) === 0) delete holder[key];
    else Object.defineProperty(holder, Array.isArray(holder) || below(2) ? key : pick(KEYS), { value, enumerable: true, configurable: true });
  }
  const text = copy.map((message) => JSON.stringify(message)).join("\n");
  const at = below(8) ? -1 : text.indexOf("}", below(text.length));
  return at < 0 ? text : text.slice(0, at) + text.slice(at + 1);
}

function throwsBare(text) {
  try {
    return !render(parseLines(text));
  } catch {
    return true;
  }
}

const modes = [{}, { repair: true }, { progressive: true }];
const isRendered = (message) => ["v0.9", "v0.9.1", "1.0"].includes(message.version);

test("on clean streams the guarded and the bare renderer end in the same state", () => {
  for (const messages of cleanStreams()) {
    for (const mode of modes) assert.deepEqual(render(forwarded(JSON.stringify(messages), mode)), render(messages));
  }
});

test("nothing that is forwarded from the cases makes the renderer throw", () => {
  for (const { text, options } of cases().filter(({ options }) => !options.catalogs && !options.continued)) {
    for (const mode of modes) render(forwarded(text, { ...options, ...mode }).filter(isRendered));
  }
});

test("nothing that is forwarded from faulty streams makes the renderer throw", () => {
  const streams = cleanStreams();
  let thrown = 0;
  for (let seed = 1; seed <= (process.env.ROUNDS ?? 6000); seed++) {
    const text = spoil(streams[seed % streams.length], seed * 7919);
    render(forwarded(text, modes[Math.floor(seed / streams.length) % 3]));
    if (seed % 10 === 0) thrown += throwsBare(text);
  }
  assert.ok(thrown > 100, "the same streams do make it throw without the guard");
});
