// Clean streams of every dialect: the project's own, and the official ones and auri's if the corpus is at hand.
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { Catalogs } from "emitgate";
import { fixture } from "./data.js";

const corpus = process.env.EMITGATE_CORPUS;
const read = (...path) => readFileSync(join(corpus, ...path), "utf8");
const builtIn = new Catalogs();

export const parseLines = (text) => text.trim().split("\n").map((line) => JSON.parse(line));
export const toLines = (messages) => messages.map((message) => `${JSON.stringify(message)}\n`).join("");
export const bodyOf = (message) => Object.values(message).find((value) => value instanceof Object);

function own(family, name) {
  return { family, name, messages: parseLines(fixture(`good/${name}`)), catalogs: builtIn };
}

function official(family) {
  return readdirSync(join(corpus, "spec", family, "examples")).map((name) => {
    const json = JSON.parse(read("spec", family, "examples", name));
    return { family, name, messages: json.messages ?? json, catalogs: builtIn };
  });
}

function auri(folder) {
  const catalog = JSON.parse(read("auri", folder, "catalog.json"));
  const catalogs = new Catalogs([catalog]);
  return readdirSync(join(corpus, "auri", folder, "examples")).map((name) => {
    return { family: "auri", name, messages: parseLines(read("auri", folder, "examples", name)), catalogs, catalog };
  });
}

/** The agent SDK writes 1.0 under the draft's version. */
function asAgentSdk(example) {
  const messages = example.messages.map((message) => ({ ...message, version: "v1.0" }));
  return { ...example, family: "v1.0-sdk", messages };
}

function load() {
  const all = [own("v0.8", "harbour-v0.8.jsonl"), own("v0.9", "harbour.jsonl"), own("1.0", "harbour-1.0.jsonl")];
  if (corpus) {
    all.push(...["v0.8", "v0.9", "1.0", "v1.0-draft"].flatMap(official), ...["ops", "forms"].flatMap(auri));
  }
  return all.concat(all.filter(({ family }) => family === "1.0").map(asAgentSdk));
}

/** Each has `messages`, the gate's `catalogs`, and the JSON of its `catalog` if that is not built in. */
export const examples = load();
