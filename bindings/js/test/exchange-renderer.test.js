// What an exchange forwards, in the official renderer's core.
import assert from "node:assert/strict";
import test from "node:test";
import { Gate, exchange } from "emitgate";
import { Renderer } from "./renderers.js";
import { answer, chunksOf, lines, scripts } from "./scripted.js";

const parse = (names) => names.split(" ").map((name) => JSON.parse(lines[name]));

for (const script of scripts) {
  test(`the renderer has the screen that was meant after ${script.name}`, async () => {
    const renderer = new Renderer();
    const gate = new Gate();
    for await (const { event, json } of exchange(({ attempt }) => chunksOf(script, attempt), { gate })) {
      if (event === "message") renderer.apply([JSON.parse(json)]);
    }
    const shown = renderer.surfaces();
    assert.deepEqual(Object.keys(shown), gate.surfaces);
    for (const id of gate.surfaces) {
      assert.deepEqual(Object.keys(shown[id].components).sort(), Object.keys(gate.surface(id).components).sort());
      assert.deepEqual([...renderer.reached(id)].filter((child) => !(child in shown[id].components)), []);
    }
    if (script.meant) assert.deepEqual(shown, new Renderer().apply(parse(script.meant)).surfaces());
  });
}

const typing = (version) => ({ version, updateDataModel: { surfaceId: "s", path: "/form/name", value: "Ada" } });
const resends = [
  { first: "create spoilt data title", again: "create screen data title", typed: typing("v0.9"), changed: ["save"] },
  { first: "create spoilt data", again: "create screen-reformatted data-reformatted", typed: typing("v0.9"), changed: ["save"] },
  { first: "1.0-spoilt", again: "1.0-screen", typed: typing("1.0"), changed: ["save"] },
  {
    first: "v0.8-spoilt v0.8-data v0.8-begin",
    again: "v0.8-screen v0.8-data v0.8-begin",
    typed: { dataModelUpdate: { surfaceId: "s", contents: [{ key: "name", valueString: "Ada" }] } },
    // This core wants a parent and its children in one message.
    changed: ["label", "name", "root", "save"],
  },
];

for (const { first, again, typed, changed } of resends) {
  test(`what the user has typed outlasts a resend of ${again}`, async () => {
    const renderer = new Renderer();
    let resent;
    const ask = ({ attempt }) => {
      if (attempt === 1) return answer(first);
      // The gate is not told, as it is not of a keystroke.
      renderer.apply([typed]);
      resent = [];
      return answer(again);
    };
    for await (const { event, kind, json } of exchange(ask)) {
      if (event !== "message") continue;
      renderer.apply([JSON.parse(json)]);
      resent?.push(JSON.parse(json)[kind].components?.map(({ id }) => id).sort());
    }
    assert.deepEqual(resent, [changed]);
    assert.deepEqual(renderer.surfaces(), new Renderer().apply([...parse(again), typed]).surfaces());
    assert.match(JSON.stringify(renderer.surfaces().s.data), /"name":"Ada"/);
  });
}
