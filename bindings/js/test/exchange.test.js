// Retries, with a scripted model.
import assert from "node:assert/strict";
import test from "node:test";
import { Gate, exchange, guard, stopOf } from "emitgate";
import { answer, chunksOf, codes, collect, forwarded, lines, scripts, tokens } from "./scripted.js";

const surfaces = (gate) => gate.surfaces.map((id) => gate.surface(id));

function screen(text) {
  const gate = new Gate({ onError: "reject" });
  gate.push(text);
  assert.equal(gate.endTurn().summary.errors, 0, text);
  return surfaces(gate);
}

for (const script of scripts) {
  test(`the model answers with ${script.name}`, async () => {
    const gate = new Gate();
    const events = [];
    const requests = [];
    const ask = (request) => {
      requests.push({ ...request, start: events.length });
      return chunksOf(script, request.attempt);
    };
    const outcome = (await collect(exchange(ask, { gate }), events)).pop();
    assert.deepEqual([outcome.event, outcome.status, outcome.attempts], ["outcome", script.status, script.answers.length]);
    assert.equal(outcome.owed.length === 0, script.status === "shown");
    assert.equal(events.map(({ text }) => text ?? "").join("").trim(), lines.hello);
    assert.equal(requests.some(({ signal }) => signal.aborted), script.is_cancelled ?? false);
    const later = events.slice(requests[1]?.start ?? events.length);
    assert.equal(later.filter(({ event }) => event === "message").length, script.retries_forward);
    const shown = screen(forwarded(events));
    assert.deepEqual(surfaces(gate), shown);
    assert.deepEqual(screen(outcome.history), shown);
    if (script.meant) assert.deepEqual(screen(answer(script.meant)), shown);
  });
}

test("an answer may come in any form", async () => {
  const text = answer("create screen data").replace("Berths", "⚓🛥");
  const forms = [
    () => text,
    async () => new TextEncoder().encode(text),
    () => text.split(""),
    async () => ReadableStream.from(tokens(text)),
    () => new Response(text),
    async function* () {
      yield* tokens(text);
    },
  ];
  for (const ask of forms) assert.equal(forwarded(await collect(exchange(ask))), text);
});

test("a vendor's events are read as objects, with their reason for stopping", async () => {
  const event = (content, finish_reason) => ({ choices: [{ index: 0, delta: { content }, finish_reason }] });
  const answers = [
    [event(answer("create screen"), null), event("", "length")],
    { object: "chat.completion", choices: [{ message: { content: answer("data") }, finish_reason: "stop" }] },
  ];
  const events = await collect(exchange(() => answers.shift(), { from: "openai" }));
  assert.deepEqual(codes(events), ["truncated"]);
  assert.equal(forwarded(events), answer("create screen data"));
});

test("a retry is asked with the answer and its feedback", async () => {
  const answers = [answer("hello create spoilt data"), lines.cannot];
  const requests = [];
  const outcome = (await collect(exchange((request) => answers[requests.push(request) - 1]))).pop();
  const [first, second] = requests;
  assert.deepEqual([first.attempt, first.messages, first.feedback], [1, [], null]);
  assert.deepEqual(second.messages, [{ role: "assistant", content: answers[0] }, { role: "user", content: second.feedback }]);
  assert.match(second.feedback, /"save"/);
  assert.deepEqual([outcome.reply, outcome.owed[0].id], [lines.cannot, "save"]);
});

test("retries and options are heeded", async () => {
  const events = await collect(exchange(() => answer("create spoilt data"), { retries: 0, onError: "hold" }));
  assert.deepEqual([events.at(-1).status, events.at(-1).attempts, forwarded(events)], ["failed", 1, ""]);
});

test("an error from the model comes after the stand-ins", async () => {
  async function* ask() {
    yield answer("create cut");
    throw new Error("reset");
  }
  const gate = new Gate();
  const events = [];
  await assert.rejects(collect(exchange(ask, { gate }), events), /reset/);
  assert.match(events.at(-1).json, /Something is missing/);
  assert.ok(codes(events).includes("truncated"));
  assert.deepEqual(new Gate({ state: gate.save() }).owed, gate.owed);
});

test("a reader that stops early leaves the gate ready", async () => {
  const gate = new Gate();
  const events = exchange(() => tokens(answer("create screen data")), { gate });
  await events.next();
  await events.return();
  const next = await collect(exchange(() => answer("screen data"), { gate: new Gate({ state: gate.save() }) }));
  assert.equal(next.at(-1).status, "shown");
});

test("a guard is told why the model stopped", async () => {
  let turn;
  const chunks = ReadableStream.from([answer("create screen data"), stopOf("length"), stopOf(null)]);
  assert.deepEqual(codes(await collect(chunks.pipeThrough(guard({ onTurn: (ended) => (turn = ended) })))), ["truncated"]);
  assert.deepEqual([turn.stop, turn.owed[0].owed], [{ stop: "cut", reason: "length" }, "rest"]);
  assert.deepEqual(stopOf("end_turn"), { stop: "finished", reason: "end_turn" });
});

test("a mistake is an error that names it", async () => {
  for (const retries of [-1, 0.5]) assert.throws(() => exchange(String, { retries }), /retries/);
  assert.throws(() => exchange(String, new Gate()), /\{ gate \}/);
  await assert.rejects(collect(exchange(() => [{ choices: [] }])), /from: "openai"/);
  await assert.rejects(collect(exchange(() => [7])), TypeError);
});
