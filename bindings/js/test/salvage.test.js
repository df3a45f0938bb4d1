// One fault in one component costs that component at most. Every component of every example has each sort in turn.
import assert from "node:assert/strict";
import test from "node:test";
import { bodyOf, examples, toLines } from "./examples.js";
import { Renderer, rules } from "./renderers.js";
import { AGAIN, slips } from "./slips.js";
import { readAnswer } from "./turns.js";

/** Each component that the example writes, with a function that gives its text with others in that place. */
function* placesIn({ messages }) {
  for (const [at, message] of messages.entries()) {
    const { surfaceId, components = [] } = bodyOf(message);
    for (const [index, component] of components.entries()) {
      const textWith = (others) => {
        const spoilt = structuredClone(message);
        bodyOf(spoilt).components.splice(index, 1, ...others);
        return toLines(messages.with(at, spoilt)).replaceAll(AGAIN, "");
      };
      yield { surfaceId, component, textWith };
    }
  }
}

function assertSalvaged(renderer, original, { surfaceId, component }, left) {
  const surfaces = renderer.surfaces();
  for (const [id, meant] of Object.entries(original.surfaces())) {
    const { components, data } = surfaces[id];
    const isSpoilt = (name) => id === surfaceId && name === component.id && left !== "itself";
    for (const name of Object.keys(meant.components).filter((name) => !isSpoilt(name))) {
      assert.deepEqual(components[name], meant.components[name], `"${name}" has changed`);
    }
    assert.deepEqual(data, meant.data, "the data has changed");
    const reached = renderer.reached(id);
    assert.deepEqual([...reached].filter((name) => !(name in components)), [], "a child is missing");
    const shown = left === "place" ? [component.id].filter((name) => original.reached(id).has(name)) : [...original.reached(id)];
    assert.deepEqual(shown.filter((name) => !reached.has(name)), [], "a component is no longer shown");
  }
}

function spoilEachComponent(example, counts) {
  const { name, messages, catalogs } = example;
  const original = new Renderer(example).apply(messages);
  for (const place of placesIn(example)) {
    const { root, components } = original.surfaces()[place.surfaceId];
    for (const [sort, make] of Object.entries(slips)) {
      for (const slip of make(place.component, { root, ids: Object.keys(components) })) {
        const { forwarded, errors } = readAnswer(place.textWith(slip.components), { catalogs, rules });
        try {
          assertSalvaged(new Renderer(example).apply(forwarded), original, place, slip.left);
        } catch (cause) {
          throw new Error(`${name}, with ${sort} in "${place.component.id}": ${JSON.stringify(slip.components)}`, { cause });
        }
        counts.spoilt++;
        counts.faulty += errors.length > 0;
      }
    }
  }
}

for (const family of ["v0.8", "v0.9", "1.0", "auri"]) {
  const chosen = examples.filter((example) => example.family === family);
  test(`one fault in one component of a ${family} example costs no other`, { skip: chosen.length === 0 }, (t) => {
    const counts = { spoilt: 0, faulty: 0 };
    for (const example of chosen) spoilEachComponent(example, counts);
    t.diagnostic(`${chosen.length} examples were spoilt in ${counts.spoilt} ways, of which ${counts.faulty} were errors`);
    assert.ok(counts.faulty > counts.spoilt * 0.8, "few slips are harmless, as the loss of an optional property is");
  });
}
