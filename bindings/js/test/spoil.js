// Makes a faulty conversation of a clean stream: its structure is spoilt, then its bytes, and an answer may be cut.
import { bodyOf } from "./examples.js";
import { AGAIN, slips } from "./slips.js";

const KEYS = ["path", "@path", "call", "@call", "id", "child", "value", "checks", "@checks", "weight", "accessibility", "@x", "__proto__", "constructor", "theme", "type", "text", "label"];
const VALUES = [null, true, 0, -1, 2.5, "", "root", "a-b", "/", "/a/0/b", "/a~", "/a/-", "a b", "${", [], [{}], {}, { path: "/a" }, { "@path": "a" }, { path: "~" }];
const SEGMENTS = ["/a", "/0", "/3", "/-", "/01", "/10001", "/", "/length"];
/** The list has a key of its own, since the official processors differ on a later entry that writes into one. */
const ENTRIES = [{ valueString: "" }, { key: "list", valueString: "[1,2]" }, { valueNumber: 2.5 }, { valueBoolean: true }, { valueMap: [] }];

/** Every member and item at any depth, as its holder and its key. */
function placesIn(holder) {
  return Object.entries(holder).flatMap(([key, value]) => [[holder, key], ...(value instanceof Object ? placesIn(value) : [])]);
}

/** An assignment would not do for `__proto__`. */
function put(holder, key, value) {
  Object.defineProperty(holder, key, { value: structuredClone(value), enumerable: true, configurable: true, writable: true });
}

function take(holder, key) {
  const value = holder[key];
  if (Array.isArray(holder)) holder.splice(key, 1);
  else delete holder[key];
  return value;
}

function write(messages, random) {
  const [{ version }] = messages;
  const { surfaceId } = bodyOf(messages[0]);
  const path = Array.from({ length: random.below(4) }, () => random.pick(SEGMENTS)).join("");
  if (version) {
    const value = random.oneIn(4) ? undefined : structuredClone(random.pick(VALUES));
    return { version, updateDataModel: { surfaceId, path, value } };
  }
  const entry = () => ({ key: random.pick(["a", "0", ".", "a.b", "a[0]"]), ...structuredClone(random.pick(ENTRIES)) });
  return { dataModelUpdate: { surfaceId, path, contents: Array.from({ length: random.below(3) }, entry) } };
}

function slipInComponent(messages, random) {
  const { components } = random.pick(messages.map(bodyOf).filter((body) => body.components?.length)) ?? {};
  if (!components) return;
  const at = random.below(components.length);
  const made = random.pick(Object.values(slips))(components[at], { root: "root", ids: [] });
  if (made.length > 0) components.splice(at, 1, ...random.pick(made).components.map((it) => structuredClone(it)));
}

/** Each is given any two places in the messages. */
const EDITS = [
  (random, [holder, key]) => take(holder, key),
  (random, [holder, key]) => put(holder, key, random.pick(VALUES)),
  (random, [holder, key], [other, from]) => put(holder, key, other[from]),
  (random, [holder, key]) => put(holder, key, JSON.stringify(holder[key] ?? null)),
  (random, [holder]) => Array.isArray(holder) || put(holder, random.pick(KEYS), random.pick(VALUES)),
  (random, [holder, key]) => Array.isArray(holder) || put(holder, random.pick(KEYS), take(holder, key)),
  function unwrap(random, [holder, key]) {
    if (holder[key] instanceof Object) put(holder, key, random.pick(Object.values(holder[key])) ?? null);
  },
  function moveOut(random, [holder, key]) {
    const inner = holder[key] instanceof Object && !Array.isArray(holder) && random.pick(Object.keys(holder[key]));
    if (inner) put(holder, inner, take(holder[key], inner));
  },
];

/** Each is given the messages and the place of one. */
const REORDERINGS = [
  (messages, at) => messages.splice(at, 1),
  (messages, at) => messages.push(structuredClone(messages[at])),
  (messages, at) => messages.push(...messages.splice(at, 1)),
  (messages, at) => messages.splice(at, 2, { ...messages[at], ...messages[at + 1] }),
  (messages, at) => delete messages[at].version,
  (messages, at) => (messages[at] = withKeysReversed(messages[at])),
];

function withKeysReversed(value) {
  if (Array.isArray(value)) return value.map(withKeysReversed);
  if (!(value instanceof Object)) return value;
  return Object.fromEntries(Object.entries(value).reverse().map(([key, member]) => [key, withKeysReversed(member)]));
}

function spoilStructure(clean, random) {
  const messages = structuredClone(clean);
  if (random.oneIn(2)) slipInComponent(messages, random);
  while (random.oneIn(3)) messages.push(write(messages, random));
  while (random.oneIn(4) && messages.length > 1) random.pick(REORDERINGS)(messages, random.below(messages.length));
  while (random.oneIn(2) && messages.length > 0) {
    const places = placesIn(messages);
    random.pick(EDITS)(random, random.pick(places), random.pick(places));
  }
  return messages;
}

const LAYOUTS = [
  (messages) => messages.map((message) => `${JSON.stringify(message)}\n`).join(""),
  (messages) => `<a2ui-json>${JSON.stringify(messages)}</a2ui-json>`,
  (messages) => `Here it is:\n\`\`\`json\n${JSON.stringify(messages, null, 2)}\n\`\`\`\nAnything else?`,
];

/** A pattern, and what one of its matches becomes. */
const TYPOS = [
  [/[}\]]/g, () => ""],
  [/[{[,:"]/g, () => ""],
  [/[}\]]/g, (closer) => closer + closer],
  [/[}\]]/g, (closer) => (closer === "}" ? "]" : "}")],
  [/[}\]]/g, (closer) => `,${closer}`],
  [/,/g, () => ", /* next */"],
  [/"\w+"/g, (word) => word.replaceAll('"', "'")],
  [/\w/g, (letter) => letter + letter],
  [/./gu, () => "\n"],
];

function withTypo(text, random) {
  const [pattern, change] = random.pick(TYPOS);
  const match = random.pick([...text.matchAll(pattern)]);
  return match ? text.slice(0, match.index) + change(match[0]) + text.slice(match.index + match[0].length) : text;
}

function answer(messages, random) {
  let text = random.pick(LAYOUTS)(messages).replaceAll(AGAIN, "");
  while (random.oneIn(4)) text = withTypo(text, random);
  const bytes = Buffer.from(text);
  if (!random.oneIn(8)) return { bytes };
  return { bytes: bytes.subarray(0, random.below(bytes.length)), stop: random.pick([undefined, { stop: "cut", reason: "length" }]) };
}

/** The answers of a conversation, each with its `bytes` and perhaps a `stop`. The model may send it all twice. */
export function spoil(clean, random) {
  const attempts = Array.from({ length: random.oneIn(3) ? 2 : 1 }, () => spoilStructure(clean, random));
  const turns = attempts.flatMap((messages) => (random.oneIn(4) ? random.split(messages, 3) : [messages]));
  return turns.map((messages) => answer(messages, random));
}
