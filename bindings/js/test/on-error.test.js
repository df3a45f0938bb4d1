// What the package tells of an error: the choice of what is forwarded, stand-ins, remedies and debts.
import assert from "node:assert/strict";
import test from "node:test";
import { Catalogs, Gate, check } from "emitgate";
import { fixture } from "./data.js";
import { readAnswer, readTurn } from "./turns.js";

const create = fixture("good/harbour.jsonl").split("\n")[0];
const update = (...components) => JSON.stringify({ version: "v0.9", updateComponents: { surfaceId: "harbour", components } });
const gauge = { id: "tide", component: "Gauge" };
const answer = `${create}\n${update({ id: "root", component: "Card", child: "tide" }, gauge)}\n`;

const lastComponent = ({ forwarded }) => forwarded.at(-1).updateComponents.components.at(-1);

test("an error is salvaged by default, and the component is owed until it comes", () => {
  const gate = new Gate();
  const { messages, faults, summary, owed } = readTurn(gate, [answer]);
  const [{ code, hint, remedy }] = faults;
  assert.deepEqual(messages.map(({ verbatim }) => verbatim), [true, false]);
  assert.deepEqual([remedy, summary.salvaged], ["stand-in", 1]);
  const reasons = [{ code, message: 'The catalog has no component "Gauge".', hint }];
  assert.deepEqual(owed, [{ owed: "component", id: "tide", surface: "harbour", written: JSON.stringify(gauge), reasons }]);

  const retry = readAnswer(update({ id: "tide", component: "Text", text: "High" }), { state: gate.save() });
  assert.deepEqual([retry.owed, retry.feedback], [[], null]);
});

test("onError chooses what is forwarded", () => {
  for (const [onError, count, remedy] of [["reject", 1, "rejected"], ["hold", 0, "held"]]) {
    const { messages, faults } = readAnswer(answer, { onError });
    assert.deepEqual([messages.length, faults[0].remedy], [count, remedy]);
  }
  assert.throws(() => new Gate({ onError: "ignore" }), /salvage/);
});

test("check rejects unless it is told otherwise", () => {
  assert.equal(check(answer).summary.rejected, 1);
  assert.equal(check(answer, { onError: "salvage" }).summary.salvaged, 1);
});

test("the stand-ins can be set", () => {
  const text = { component: "Text", text: "…", variant: "caption" };
  assert.equal(lastComponent(readAnswer(answer, { standIns: { words: "Kommt gleich" } })).text, "Kommt gleich");
  assert.deepEqual(lastComponent(readAnswer(answer, { catalogs: new Catalogs([], { standIns: { text } }) })), { id: "tide", ...text });
  assert.throws(() => new Gate({ standIns: { text: { component: "Gauge" } } }), /stand/);
  assert.throws(() => new Gate({ catalogs: new Catalogs(), standIns: { text } }), /standIns to Catalogs/);
});
