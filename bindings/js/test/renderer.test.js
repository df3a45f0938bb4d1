// The official renderer's cores take what is forwarded of clean streams and of the labelled cases.
import assert from "node:assert/strict";
import test from "node:test";
import { cases } from "./data.js";
import { examples } from "./examples.js";
import { Renderer, rules } from "./renderers.js";
import { readAnswer } from "./turns.js";

const modes = [{}, { repair: true }, { progressive: true }, { onError: "hold" }, { onError: "reject" }];

// One of the draft's examples has ids that the core refuses.
test("on clean streams the guarded and the bare renderer end in the same state", () => {
  for (const example of examples.filter((it) => it.family !== "v1.0-draft")) {
    const { name, family, messages, catalogs } = example;
    const bare = new Renderer(example).apply(messages).surfaces();
    for (const mode of modes) {
      const { forwarded } = readAnswer(JSON.stringify(messages), { catalogs, rules, ...mode });
      assert.deepEqual(new Renderer(example).apply(forwarded).surfaces(), bare, `${family} ${name}`);
    }
  }
});

test("nothing that is forwarded from the cases makes the renderer throw", () => {
  for (const { name, text, options } of cases().filter(({ options }) => !options.catalogs && !options.continued)) {
    for (const mode of modes) {
      const turn = readAnswer(text, { rules, ...options, ...mode });
      assert.doesNotThrow(() => new Renderer().takes(turn, mode), `${name} under ${JSON.stringify(mode)}`);
    }
  }
});
