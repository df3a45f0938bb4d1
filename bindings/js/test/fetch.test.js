// `fetch`, against a scripted server on loopback.
import assert from "node:assert/strict";
import test from "node:test";
import { exchange, guard } from "emitgate";
import { fixture } from "./data.js";
import { answer, codes, collect, forwarded, lines, serve } from "./scripted.js";

const meant = answer("create screen data");
const hopeless = { text: answer("unknown-catalog screen data"), reason: null };
const from = "openai";
// Only a test that fails waits this long.
const patience = { timeout: 20_000 };
const post = (url, signal) => fetch(url, { method: "POST", body: "{}", signal });

async function* passedOn(url) {
  for await (const chunk of (await post(url)).body) yield chunk;
}

/** Each way to hand over a response. Only a tee needs the signal. */
const ways = {
  "a response": (url) => post(url),
  "a body": async (url) => (await post(url)).body,
  "a decoded body": async (url) => (await post(url)).body.pipeThrough(new TextDecoderStream()),
  "a generator": passedOn,
  "half of a tee": async (url, signal) => (await post(url, signal)).body.tee()[0],
  async *"a generator over half of a tee"(url, signal) {
    yield* (await post(url, signal)).body.tee()[0];
  },
};

for (const [name, way] of Object.entries(ways)) {
  test(`a hopeless answer is closed, as ${name}`, patience, async (context) => {
    const { url, closed } = await serve(context, [hopeless, { text: meant }]);
    assert.equal(forwarded(await collect(exchange(({ signal }) => way(url, signal), { from }))), meant);
    await closed;
  });

  test(`a reader that stops early closes ${name}`, patience, async (context) => {
    const { url, closed } = await serve(context, [{ text: meant, reason: null }]);
    const events = exchange(({ signal }) => way(url, signal), { from });
    assert.equal((await events.next()).value.kind, "createSurface");
    await events.return();
    await closed;
  });
}

test("failFast closes the connection", patience, async (context) => {
  for (const bodyOf of [ways["a body"], ways["a decoded body"], (url) => ReadableStream.from(passedOn(url))]) {
    const { url, closed } = await serve(context, [hopeless]);
    const body = await bodyOf(url);
    assert.equal(codes(await collect(body.pipeThrough(guard({ from, failFast: true }))))[0], "unknown-catalog");
    await closed;
  }
});

test("a response that is not ok throws", async (context) => {
  const { url } = await serve(context, [{ status: 429, text: "Slow down" }]);
  await assert.rejects(collect(exchange(() => post(url))), /429: Slow down/);
});

test("the lines in the docs end in a good screen", async (context) => {
  const { url, chats } = await serve(context, [{ text: answer("hello create spoilt data") }, { text: answer("sorry button") }]);
  const [, source] = /```js\nimport \{ exchange \} from "emitgate";\n(.*?)```/s.exec(fixture("../docs/javascript.md"));
  const messages = [];
  const said = [];
  const chat = [{ role: "user", content: "A form, please." }];
  const processor = { processMessages: (more) => messages.push(...more) };
  const names = { exchange, url, headers: {}, model: "scripted", chat, processor, say: (text) => said.push(text) };
  await new Function(...Object.keys(names), `return (async () => {${source}})()`)(...Object.values(names));
  assert.deepEqual(messages.at(-1), JSON.parse(lines.button));
  assert.equal(said.join("").trim(), lines.hello);
  assert.deepEqual(chats[1].map(({ role }) => role), ["user", "assistant", "user"]);
  assert.ok(chat[1].content.endsWith(lines.button));
});
