// Finds what a forwarded message holds that the model did not write.
//
// Besides the model's own keys, strings and numbers, the gate may write only:
// - a stand-in: a text with WORDS, or a Column, under an id that the model wrote or under "root"
// - the keys of an envelope and its body, and the version of the stream
// - under repair, a key that the catalog has, and the path of a top-level key of the model's data
import { fixture } from "./data.js";

const WORDS = "Something is missing here.";
const ENVELOPE_KEYS = ["version", "surfaceId", "components", "root", "updateComponents", "surfaceUpdate", "deleteSurface", "beginRendering"];
const CONTAINER_KEYS = ["id", "component", "Column", "children", "explicitList", "catalogId", "@catalogId"];

const SCHEMAS = ["v0.8/standard", "v0.8/envelope"].concat(
  ["v0.9", "v1.0-draft", "1.0"].flatMap((dialect) => ["basic", "common_types", "envelope"].map((name) => `${dialect}/${name}`)),
);
const builtIn = SCHEMAS.map((name) => fixture(`../catalogs/${name}.json`)).join("");

/** Repair may change a string's quotes, or take it out of a string of JSON, so neither quotes nor escapes count. */
const plain = (text) => text.replaceAll("\\", "").replaceAll("'", '"');

export class Sources {
  #written = "";
  #numbers = new Set();
  #version;
  #schemas;

  /** `catalog` is the JSON of one that is not built in. */
  constructor({ version, catalog, repair }) {
    this.#version = version;
    this.#schemas = repair ? builtIn + JSON.stringify(catalog ?? {}) : undefined;
  }

  /** The model has written this too. */
  add(text) {
    this.#written += plain(text);
    for (const [number] of text.matchAll(/-?\d+(\.\d+)?(e[+-]?\d+)?/gi)) this.#numbers.add(Number(number));
  }

  /** The keys, strings and numbers of a message that have no source. */
  inventedIn({ version, ...rest }) {
    const invented = this.#search(rest, ENVELOPE_KEYS);
    return version === undefined || version === this.#version ? invented : invented.concat(this.#search(version));
  }

  #isWritten(text) {
    return this.#written.includes(plain(JSON.stringify(text)));
  }

  #isRepairedPath(path) {
    const key = /^\/([^/]*)$/.exec(path)?.[1].replaceAll("~1", "/").replaceAll("~0", "~");
    return this.#schemas !== undefined && key !== undefined && this.#isWritten(key);
  }

  #search(value, ownKeys = []) {
    if (typeof value === "string") return this.#isWritten(value) ? [] : [value];
    if (typeof value === "number") return this.#numbers.has(value) ? [] : [value];
    if (Array.isArray(value)) return value.flatMap((item) => this.#search(item));
    return Object.entries(value ?? {}).flatMap(([key, member]) => {
      const isKnown = ownKeys.includes(key) || this.#isWritten(key) || this.#schemas?.includes(`"${key}":`);
      return (isKnown ? [] : [key]).concat(this.#searchMember(key, member, ownKeys));
    });
  }

  #searchMember(key, member, ownKeys) {
    if (ownKeys === ENVELOPE_KEYS) {
      if (key === "components") return member.flatMap((component) => this.#searchComponent(component));
      if (key === "path" && this.#isRepairedPath(member)) return [];
      if (key === "root" && member === "root") return [];
      if (key === "value" || key === "dataModel") return this.#search(member);
    }
    return this.#search(member, ownKeys);
  }

  #searchComponent(component) {
    const { id, component: type, ...properties } = component;
    const inId = id === "root" ? [] : this.#search(id);
    if (JSON.stringify(component).includes(WORDS)) return inId;
    if (type === "Column") return inId.concat(this.#search(properties, CONTAINER_KEYS));
    if (type.Column) return inId.concat(this.#search({ ...properties, component: type }, CONTAINER_KEYS));
    return this.#search(component);
  }
}
