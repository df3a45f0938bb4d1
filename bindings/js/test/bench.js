// Against JSON.parse with Ajv dispatched by component, on the official schemas. It needs EMITGATE_CORPUS.
// With a file as its argument, it is that peer as a command, for timing start-up.
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv/dist/2020.js";
import addFormats from "ajv-formats";

const spec = join(process.env.EMITGATE_CORPUS, "spec/v0.9");
const json = (name) => JSON.parse(readFileSync(join(spec, name), "utf8"));
const [catalog, envelope] = [json("catalog.json"), json("server_to_client.json")];
const ajv = addFormats(new Ajv({ strict: false, validateSchema: false }));
catalog.$id = new URL("catalog.json", envelope.$id).href;
envelope.$defs.UpdateComponentsMessage.properties.updateComponents.properties.components.items = { type: "object" };
const isMessage = ajv.addSchema([catalog, json("common_types.json")]).compile(envelope);
const byName = {};
const isComponent = (component) => (byName[component.component] ??= ajv.getSchema(`${catalog.$id}#/components/${component.component}`))(component);
const isValid = (message) => isMessage(message) && (message.updateComponents?.components ?? []).every(isComponent);
const peer = (text) => text.trim().split("\n").filter((line) => isValid(JSON.parse(line))).length;

if (process.argv[2]) {
  console.log(peer(readFileSync(process.argv[2], "utf8")));
} else {
  const { Gate, check, exchange, guard: guardStream } = await import("emitgate");
  const text = readdirSync(join(spec, "examples")).flatMap((name) => json(`examples/${name}`).messages).map((message) => `${JSON.stringify(message)}\n`).join("");
  const tokens = text.match(/.{1,4}/gsu);
  const guard = (chunks, gate = new Gate()) => {
    const count = chunks.reduce((count, chunk) => count + gate.push(chunk).length, 0);
    gate.free();
    return count;
  };
  const runs = {
    peer: () => peer(text),
    "check, stateless": () => check(text, { stateless: true }).summary.accepted,
    check: () => check(text).summary.accepted,
    "push, whole": () => guard([text]),
    "push, 4 characters": () => guard(tokens),
  };
  const [best, messages] = [{}, text.split("\n").length - 1];
  for (let round = 0; round < 100; round++) {
    // Each runs a few times in a row, so that none is timed only in the cold caches that another leaves.
    for (const [name, run] of Object.entries(runs).flatMap((entry) => Array(4).fill(entry))) {
      const start = performance.now();
      if (run() !== messages) throw new Error(`${name} refused a message`);
      best[name] = Math.min(best[name] ?? Infinity, performance.now() - start);
    }
  }
  for (const [name, ms] of Object.entries(best)) console.log(`${name}: ${(text.length / ms / 1e3).toFixed(0)} MB/s, ${(best.peer / ms).toFixed(2)} times the peer`);

  const streamed = (chunks) => ({
    guard: () => ReadableStream.from(chunks).pipeThrough(guardStream()),
    exchange: () => exchange(() => ReadableStream.from(chunks)),
  });
  for (const [title, chunks] of Object.entries({ whole: [text], "4 characters": tokens })) {
    const least = { guard: Infinity, exchange: Infinity };
    for (let round = 0; round < 100; round++) {
      for (const [name, start] of Object.entries(streamed(chunks))) {
        const started = performance.now();
        let count = 0;
        for await (const { event } of start()) count += event === "message";
        if (count !== messages) throw new Error(`${name} refused a message`);
        least[name] = Math.min(least[name], performance.now() - started);
      }
    }
    console.log(`exchange, ${title}: ${least.exchange.toFixed(2)} ms, ${(least.exchange / least.guard).toFixed(2)} times the time of guard`);
  }
}
