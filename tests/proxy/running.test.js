// The proxy as a server: its flow, its limits, what it tells of itself, and how it stops.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempDisposableSync, readFileSync, readdirSync } from "node:fs";
import { request } from "node:http";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import test from "node:test";
import { KEY, clientFor } from "./clients.js";
import { PICTURE, SCRIPT, fill, forms, lines, picture, screen, show } from "./screens.js";
import { COMMAND, chunk, opening, proxyTo, start, upstream } from "./servers.js";

const ASKED = { model: "scripted", messages: [{ role: "user", content: "Private words" }] };
const STREAMED = { ...ASKED, stream: true };
const END = `${chunk({}, "stop")}data: [DONE]\n\n`;

/** An answer that has begun, and stays open for the test to go on with. */
function held() {
  const { promise, resolve } = Promise.withResolvers();
  function begin(response, { stream }) {
    if (stream) response.write(opening({ text: "High" }));
    resolve(response);
  }
  return { begin, response: promise };
}

test("prose flows as it arrives", async (context) => {
  const { begin, response } = held();
  const { url } = await start(context, [begin]);
  let text = "";
  for await (const { choices } of await clientFor(url).chat.completions.create(STREAMED)) {
    text += choices[0].delta.content ?? "";
    if (text === "High") (await response).end(chunk({ content: " water" }) + END);
  }
  assert.equal(text, "High water");
});

for (const stream of [true, false]) {
  test(`a client that leaves a ${stream ? "stream" : "whole reply"} cancels the upstream`, async (context) => {
    const { begin, response } = held();
    const proxy = await start(context, [begin]);
    const leave = new AbortController();
    proxy.post({ ...ASKED, stream }, { signal: leave.signal }).catch(() => {});
    const closed = once(await response, "close");
    leave.abort();
    await closed;
    await proxy.logged(/outcome="abandoned"/);
  });
}

test("a client that does not read holds back the upstream, and is then given up", async (context) => {
  const { begin, response } = held();
  const proxy = await start(context, [begin], ["--idle-timeout=2"]);
  const asked = request(`${proxy.url}/chat/completions`, { method: "POST" }, (reply) => reply.pause().on("error", () => {}));
  context.after(() => asked.destroy());
  asked.end(JSON.stringify(STREAMED));
  const open = await response;
  const piece = chunk({ content: "tide ".repeat(10_000) });
  let written = 0;
  const write = () => {
    do written += piece.length;
    while (open.write(piece));
  };
  open.on("drain", write);
  write();
  await proxy.logged(/outcome="abandoned"/);
  assert.ok(written < 64 << 20, `${written} bytes were taken`);
});

test("past the limit on requests in flight, a request is told to wait", async (context) => {
  const { begin, response } = held();
  const proxy = await start(context, [begin, { text: "Low" }], ["--max-requests=1"]);
  const first = await proxy.post(STREAMED);
  const refused = await proxy.post(ASKED);
  assert.deepEqual([refused.status, refused.headers.get("retry-after"), (await refused.json()).error.code], [503, "1", "too_many_requests"]);
  (await response).end(END);
  await first.text();
  await proxy.logged(/answered/);
  assert.equal((await proxy.post(ASKED)).status, 200);
});

test("a silent connection is closed, and half a request is refused", async (context) => {
  const { port } = new URL((await start(context, [], ["--idle-timeout=1"])).url);
  const silent = once(connect(port, "127.0.0.1").resume(), "close");
  const half = connect(port, "127.0.0.1");
  half.write("POST /v1/chat/completions HTTP/1.1\r\nhost: proxy\r\ncontent-length: 9\r\n\r\n{");
  assert.match(String(await once(half, "data")), /^HTTP\/1.1 408/);
  half.destroy();
  await silent;
});

test("SIGTERM lets a running reply finish", async (context) => {
  const { begin, response } = held();
  const proxy = await start(context, [begin]);
  const reply = await proxy.post(STREAMED);
  const exited = once(proxy.child, "exit");
  proxy.child.kill("SIGTERM");
  await proxy.logged(/stopping/);
  await assert.rejects(proxy.post(ASKED));
  (await response).end(END);
  assert.match(await reply.text(), /\[DONE\]\n\n$/);
  assert.deepEqual(await exited, [0, null]);
});

test("models are relayed, and other routes are not", async (context) => {
  const list = (response) => response.writeHead(200, { "content-type": "application/json" }).end('{"data":[{"id":"a/b"}]}');
  const { url, requests } = await upstream(context, [list, list]);
  const proxy = await proxyTo(context, `${url}/openai/v1/?api-version=2`);
  const client = clientFor(proxy.url);
  assert.deepEqual((await client.models.list()).data, [{ id: "a/b" }]);
  await client.models.retrieve("a/../../files");
  await assert.rejects(client.responses.create({ model: "scripted", input: "Tide" }), /POST \/v1\/responses is not guarded/);
  await assert.rejects(client.completions.create({ model: "scripted", prompt: "Tide" }), /not guarded/);
  await assert.rejects(client.chat.completions.list(), /not guarded/);
  assert.deepEqual(requests.map((each) => each.url), ["/openai/v1/models?api-version=2", "/openai/v1/models/a%2F..%2F..%2Ffiles?api-version=2"]);
  assert.equal(await (await fetch(new URL("/healthz", proxy.url))).text(), "ok\n");
});

test("a key that is not encrypted goes through no proxy of the environment", async (context) => {
  const [model, between] = [await upstream(context, [{ text: "High" }]), await upstream(context, [])];
  const proxy = await proxyTo(context, model.url, [], { http_proxy: between.url, no_proxy: "", NO_PROXY: "" });
  const reply = await proxy.post(ASKED);
  assert.deepEqual([reply.status, reply.headers.get("x-request-id"), between.requests], [200, "first", []]);
});

test("metrics and logs count what happened, and hold no key or content", async (context) => {
  const proxy = await start(context, [{ text: lines(screen(SCRIPT)) }, { text: lines([show(picture(PICTURE))]) }, { text: "Private words" }]);
  const { completions } = clientFor(proxy.url).chat;
  await completions.stream(ASKED).done();
  await completions.create(ASKED);
  await fetch(`${proxy.url}/Private`);
  const [metrics, log] = [await proxy.metrics(), await proxy.logged(/refused/)];
  const counted = [
    'answers_total{outcome="shown"} 1',
    'answers_total{outcome="no-ui"} 1',
    'faults_total{code="unsafe-url",severity="error"} 1',
    'refusals_total{cause="unguarded_route"} 1',
    "retries_total 1",
    "first_paint_seconds_count 1",
  ];
  for (const line of counted) assert.ok(metrics.includes(`\nemitgate_${line}\n`), `${line} in ${metrics}`);
  assert.match(log, /outcome="shown" attempts=2 errors=1/);
  assert.doesNotMatch(metrics + log, new RegExp(`${KEY}|Private|picture|scripted`));
});

test("a recording holds the earlier turns and each answer, and no key", async (context) => {
  using folder = mkdtempDisposableSync(join(tmpdir(), "emitgate-"));
  const script = [{ text: lines([fill("Ebb"), show(picture(SCRIPT))]) }, { text: lines([show(picture(PICTURE))]) }];
  const proxy = await start(context, script, ["--record", folder.path]);
  const earlier = { role: "assistant", tool_calls: forms["the render tool"].write(screen(PICTURE)).calls };
  await clientFor(proxy.url).chat.completions.stream({ ...ASKED, messages: [earlier, ...ASKED.messages] }).done();
  await proxy.logged(/answered/);
  const { stdout } = spawnSync(COMMAND, ["replay", "--format=json", folder.path], { encoding: "utf8" });
  const faults = stdout.trim().split("\n").map((line) => JSON.parse(line)).filter((each) => each.event === "fault");
  assert.deepEqual(faults.map(({ code, turn }) => [code, turn]), [["unsafe-url", 2]]);
  assert.doesNotMatch(readFileSync(join(folder.path, readdirSync(folder.path)[0]), "utf8"), new RegExp(`${KEY}|Private`));
});
