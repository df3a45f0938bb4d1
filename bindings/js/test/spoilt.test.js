// What holds of any conversation, however it is spoilt and whatever the gate is told to do about errors.
// ROUNDS sets how many are tried, and SEED the first.
import assert from "node:assert/strict";
import test from "node:test";
import { Gate } from "emitgate";
import { examples, parseLines, toLines } from "./examples.js";
import { Sources } from "./invented.js";
import { Random } from "./random.js";
import { Renderer, rules } from "./renderers.js";
import { savedSurfaces } from "./saved.js";
import { spoil } from "./spoil.js";
import { readTurn } from "./turns.js";

const ROUNDS = Number(process.env.ROUNDS ?? 6000);
const FIRST_SEED = Number(process.env.SEED ?? 0);
const FAMILIES = [...new Set(examples.map(({ family }) => family))];
const MODES = ["salvage", "reject", "hold"].flatMap((onError) =>
  [false, true].flatMap((repair) => [false, true].map((progressive) => ({ onError, repair, progressive }))),
);

/** Prose comes in the pieces that it was pushed in, so it is joined. */
function told({ events, summary, owed, feedback }) {
  const prose = events.map(({ text = "" }) => text).join("");
  return { events: events.filter(({ event }) => event !== "text"), prose, summary, owed, feedback };
}

/**
 * No message may be refused, and nothing may be missing when the turn ends. But `reject` sends no stand-ins, and salvage
 * has none for a surface with no components if it does not know the catalog, or in v0.8 the root.
 * Data of the wrong type for a binding is also known only then, when both have gone out, so that error stands.
 */
function assertPasses(fresh, turn, { onError }) {
  const { errors } = readTurn(fresh, [toLines(turn.forwarded)]);
  const isEmpty = (surface) => Object.keys(savedSurfaces(fresh.save())[surface].components).length === 0;
  const mayStand = ({ code, surface }) => {
    if (code === "binding-type") return onError !== "hold";
    if (onError === "reject") return code === "dangling-child" || code === "missing-root";
    return onError === "salvage" && code === "missing-root" && turn.summary.blank_surfaces.includes(surface) && isEmpty(surface);
  };
  const unexpected = errors.filter((error) => !mayStand(error));
  assert.deepEqual(unexpected.map(({ code, message }) => `${code}: ${message}`), [], "a fresh gate refuses it");
}

/**
 * An item that was deleted reads as one that was never written. At an index in a path the v0.8 core makes a map, where
 * the later core and the gate make an array.
 */
function comparable(value, keepsArrays) {
  if (!(value instanceof Object)) return value;
  if (keepsArrays && Array.isArray(value)) return Array.from(value, (item) => comparable(item, keepsArrays));
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, comparable(member, keepsArrays)]));
}

function assertSameState(gate, renderer) {
  const states = [savedSurfaces(gate.save()), renderer.surfaces()];
  const [saved, held] = states.map((state) => comparable(state, gate.protocol !== "v0.8"));
  assert.deepEqual(saved, held, "the gate's state is not the renderer's");
}

/** Whether a bare renderer throws on an answer that is JSON lines, as a check that the spoiling does harm. */
function throwsBare(example, text) {
  try {
    new Renderer(example).apply(parseLines(text));
    return false;
  } catch (error) {
    return !(error instanceof SyntaxError);
  }
}

function converse(example, mode, random, counts) {
  const { messages, catalog, catalogs } = example;
  const gate = new Gate({ catalogs, rules, ...mode });
  const chunked = new Gate({ catalogs, rules, ...mode });
  const fresh = new Gate({ catalogs, rules, onError: "reject" });
  const renderer = new Renderer(example);
  const sources = new Sources({ version: messages[0].version, catalog, repair: mode.repair });
  for (const { bytes, stop } of spoil(messages, random)) {
    const turn = readTurn(gate, [bytes], stop);
    const chunks = random.split(bytes, random.pick([2, 16, 400]));
    assert.deepEqual(told(readTurn(chunked, chunks, stop)), told(turn), "chunking matters");
    assertPasses(fresh, turn, mode);
    sources.add(bytes.toString());
    assert.deepEqual(turn.forwarded.flatMap((message) => sources.inventedIn(message)), [], "something is made up");
    if (!renderer.takes(turn, mode)) {
      counts.foreseen++;
      break;
    }
    assertSameState(gate, renderer);
    counts.bare += counts.turns % 10 === 0 && throwsBare(example, bytes.toString());
    counts.turns++;
    counts.faulty += turn.errors.length > 0;
    counts.edited += turn.messages.some(({ verbatim }) => !verbatim);
  }
  for (const each of [gate, chunked, fresh]) each.free();
}

test("a spoilt conversation is forwarded safely, in any chunks, and with nothing made up", (t) => {
  const counts = { turns: 0, faulty: 0, edited: 0, foreseen: 0, bare: 0 };
  for (let seed = FIRST_SEED; seed < FIRST_SEED + ROUNDS; seed++) {
    const random = new Random(seed);
    const family = random.pick(FAMILIES);
    const example = random.pick(examples.filter((it) => it.family === family));
    const mode = MODES[seed % MODES.length];
    try {
      converse(example, mode, random, counts);
    } catch (cause) {
      throw new Error(`SEED=${seed}: ${family} ${example.name} under ${JSON.stringify(mode)}`, { cause });
    }
  }
  t.diagnostic(`${ROUNDS} conversations had ${counts.turns} turns: ${counts.faulty} with errors, ${counts.edited} with edits or pieces`);
  t.diagnostic(`${counts.foreseen} conversations ended at a refusal that is foreseen`);
  if (ROUNDS < 1000) return;
  assert.ok(counts.foreseen < ROUNDS / 50, "few conversations escape the renderer's verdict");
  assert.ok(counts.bare > ROUNDS / 100, "the same answers do make it throw without the guard");
});

test("a key, string or number that the model did not write is noticed", () => {
  const update = (component) => ({ version: "v0.9", updateComponents: { surfaceId: "s", components: [component] } });
  const sources = new Sources({ version: "v0.9" });
  sources.add(JSON.stringify(update({ id: "a", component: "Slider", label: "High tide", max: 10 })));
  const edited = update({ id: "a", component: "Slider", label: "High", max: 1, min: "10" });
  assert.deepEqual(sources.inventedIn(edited), ["High", 1, "min", "10"]);
  assert.deepEqual(sources.inventedIn(update({ id: "a", component: "Column", children: ["a", "b"] })), ["b"]);
});
