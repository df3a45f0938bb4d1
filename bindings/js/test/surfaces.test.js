// What the gate is told of the other writers, and what it tells of the screen.
import assert from "node:assert/strict";
import test from "node:test";
import { Gate } from "emitgate";
import { answer, forwarded, lines } from "./scripted.js";

function withForm() {
  const gate = new Gate();
  gate.push(answer("create screen data"));
  gate.endTurn();
  return gate;
}

test("a surface can be read", () => {
  const gate = withForm();
  const { id, root, components, data } = gate.surface("s");
  assert.deepEqual([gate.surfaces, id, root, components.label.text], [["s"], "s", "root", "Save"]);
  assert.deepEqual(data, { title: "Berths", form: { name: "" } });
  assert.deepEqual([gate.surface("t"), gate.owed, gate.feedback], [undefined, [], null]);
});

test("the host and the user write data", () => {
  const gate = withForm();
  gate.setData("s", "/rows", [{ free: true }]);
  gate.observe({ version: "v0.9", action: { name: "save", surfaceId: "s", sourceComponentId: "save", context: { name: "Ada" } } });
  assert.deepEqual(gate.surface("s").data, { title: "Berths", form: { name: "Ada" }, rows: [{ free: true }] });
  gate.observe(JSON.stringify({ surfaces: { s: { title: "Quays" } } }));
  assert.deepEqual(gate.surface("s").data, { title: "Quays" });
});

test("what the renderer refuses is owed", () => {
  const gate = withForm();
  gate.observe({ version: "v0.9", error: { code: "VALIDATION_FAILED", surfaceId: "s", path: "/components/1/text", message: "Too long" } });
  assert.deepEqual(gate.owed.map(({ kind, reasons }) => [kind, reasons[0].code]), [["updateComponents", null]]);
  assert.match(gate.feedback, /Too long/);
});

test("a write that cannot be is an error", () => {
  const gate = withForm();
  assert.throws(() => gate.setData("t", "/a", 1), /no surface/);
  assert.throws(() => gate.setData("s", "a", 1), /nothing can be written/);
  assert.throws(() => gate.observe({ hello: 1 }), /not a client's/);
});

test("the history has what was forwarded", () => {
  const gate = new Gate();
  const events = gate.push(answer("hello create spoilt data"));
  assert.equal(gate.endTurn().history, `${lines.hello}\n${forwarded(events)}`);
  assert.equal(new Gate({ faultsOnly: true }).endTurn().history, null);
});
