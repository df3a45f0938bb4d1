// What the official clients get through the proxy, for each form of answer and each way that it can go.
import assert from "node:assert/strict";
import test, { describe } from "node:test";
import { KEY, ways } from "./clients.js";
import { PICTURE, SCRIPT, call, create, drawn, fill, forms, fromLines, lines, picture, root, screen, show, title } from "./screens.js";
import { USAGE, chunk, event, opening, proxyTo, start, upstream } from "./servers.js";

const MEANT = drawn(screen(PICTURE));
const saidIn = (reply) => reply.choices[0].message;
const callsIn = ({ tool_calls }) => tool_calls?.map(({ id, function: { name, arguments: given }, signature }) => [id, name, given, signature]);
const spoilt = { text: lines(screen(SCRIPT)) };
const mend = { text: lines([show(picture(PICTURE))]) };

function assertSalvaged(text) {
  const { components, data } = drawn(fromLines(text));
  assert.deepEqual([components.title, data, components.picture.type], [MEANT.components.title, MEANT.data, "Text"]);
}

for (const { name, stream, ask } of ways) {
  describe(name, () => {
    for (const [form, { write, read }] of Object.entries(forms)) {
      test(`a clean answer in ${form} is unchanged`, async (context) => {
        const clean = write(screen(PICTURE));
        const { reply } = await ask(await start(context, [clean]));
        assert.equal(saidIn(reply).content ?? undefined, clean.text);
        assert.deepEqual(callsIn(saidIn(reply)), callsIn({ tool_calls: clean.calls }));
        assert.deepEqual(reply.emitgate, { outcome: "shown", attempts: 1, owed: 0, faults: [] });
      });

      const faults = { "a script URL": screen(SCRIPT), "a missing child": [create(), show(root, title), fill("Tide ⚓")] };
      const retries = { "the component": [show(picture(PICTURE))], "the whole answer": screen(PICTURE) };
      test(`a faulty answer in ${form} is mended in that form`, async (context) => {
        const cases = Object.entries(faults).flatMap((fault) => Object.entries(retries).map((retry) => [fault, retry]));
        const proxy = await start(context, cases.flatMap((pair) => pair.map(([, messages]) => write(messages))));
        for (const [[fault], [retry]] of cases) {
          const { reply } = await ask(proxy);
          const about = `${fault}, then ${retry}: ${JSON.stringify(reply)}`;
          assert.deepEqual(drawn(read(saidIn(reply))), MEANT, about);
          assert.ok(!about.includes(SCRIPT), about);
          assert.equal(about.split("Anything else?").length, about.split("Here it is.").length, about);
          assert.deepEqual([reply.emitgate.outcome, reply.emitgate.attempts], ["shown", 2], about);
          assert.equal(reply.choices[0].finish_reason, form.includes("tool") ? "tool_calls" : "stop");
          assert.deepEqual([reply.usage.total_tokens, reply.usage.prompt_tokens_details.cached_tokens], [220, 6]);
        }
      });

      if (form.includes("tool")) continue;

      test(`broken JSON in ${form} is mended in that form, whatever form the retry has`, async (context) => {
        const { text } = write(screen(PICTURE));
        const broken = [text.replace(/(Column\\?"),/, "$1"), text.replace(/(v0\.9\\?"),/, "$1")];
        const proxy = await start(context, broken.flatMap((text) => [{ text }, { text: lines(screen(PICTURE)) }]));
        for (const text of broken) {
          const { reply } = await ask(proxy);
          assert.doesNotThrow(() => assert.deepEqual(drawn(read(saidIn(reply))), MEANT), `${text}\n${saidIn(reply).content}`);
        }
      });
    }

    test("what we do not know passes both ways, and a retry is the same request with feedback", async (context) => {
      const proxy = await start(context, [spoilt, mend]);
      const { reply } = await ask(proxy, { of_the_app: { seed: 7 } });
      const [first, second] = proxy.requests;
      assert.equal(reply.of_the_vendor, "kept");
      assert.deepEqual([first.url, first.body.of_the_app, first.headers.authorization], ["/v1/chat/completions", { seed: 7 }, `Bearer ${KEY}`]);
      assert.deepEqual({ ...second.body, messages: second.body.messages.slice(0, 1) }, first.body);
      assert.deepEqual(second.body.messages.map(({ role }) => role), ["user", "assistant", "user"]);
      assert.deepEqual(reply.emitgate.faults.map(({ attempt, code, component }) => [attempt, code, component]), [[1, "unsafe-url", "picture"]]);
    });

    test("another tool's call keeps its place beside a mended one", async (context) => {
      const search = call("search", { for: "tides" });
      const { write } = forms["the render tool"];
      const proxy = await start(context, [{ calls: [...write(screen(SCRIPT)).calls, search] }, write([show(picture(PICTURE))])]);
      const said = saidIn((await ask(proxy)).reply);
      assert.deepEqual(drawn(forms["the render tool"].read(said)), MEANT);
      assert.deepEqual(callsIn(said).slice(1), callsIn({ tool_calls: [search] }));
    });

    test("plain words are not asked for again, even if they were cut", async (context) => {
      const { reply } = await ask(await start(context, [{ text: "High water is at", reason: "length" }]));
      assert.deepEqual([saidIn(reply).content, reply.choices[0].finish_reason], ["High water is at", "length"]);
      assert.deepEqual([reply.emitgate.outcome, reply.usage.total_tokens], ["no-ui", USAGE.total_tokens]);
    });

    test("an answer with no UI is unchanged, though it is JSON or speaks of the tag", async (context) => {
      const texts = ['{"city":"Oslo"}', 'Here:\n[{"a":1},{"a":2}]\nDone.', 'Hello\n```json\n{"v":[1,2', "UI goes in `<a2ui-json>` tags."];
      const proxy = await start(context, texts.map((text) => ({ text })));
      for (const text of texts) {
        const { reply } = await ask(proxy);
        assert.deepEqual([saidIn(reply).content, reply.emitgate], [text, { outcome: "no-ui", attempts: 1, owed: 0, faults: [] }]);
      }
    });

    test("no spelling of the surface's id lets a script URL by", async (context) => {
      const written = JSON.stringify({ messages: screen(SCRIPT) });
      const calling = (given) => ({ calls: [{ id: "1", type: "function", function: { name: "paint", arguments: given } }] });
      const spelt = ["surface_id", "surface\\u0049d"].map((key) => written.replaceAll("surfaceId", key));
      const script = spelt.flatMap((text) => [{ text }, calling(text)]);
      const proxy = await start(context, script, ["--retries=0"]);
      for (const said of script) assert.ok(!JSON.stringify(await ask(proxy)).includes(SCRIPT), JSON.stringify(said));
    });

    test("the other members of a wrapper and of a call stay where they are", async (context) => {
      const holder = { note: "The surfaceId is s", messages: screen(SCRIPT) };
      const proxy = await start(context, [{ text: JSON.stringify(holder) }, mend, { text: "Here.", calls: [call("paint", holder)] }, mend]);
      const [inText, inCall] = [saidIn((await ask(proxy)).reply), saidIn((await ask(proxy)).reply)];
      assert.equal(inCall.content, "Here.");
      for (const { note, messages } of [inText.content, inCall.tool_calls[0].function.arguments].map((text) => JSON.parse(text))) {
        assert.deepEqual([note, drawn(messages)], [holder.note, MEANT]);
      }
    });

    test("each block of tags can still be parsed, and a list of nothing is a list", async (context) => {
      const blocks = screen(SCRIPT).map((message) => `<a2ui-json>${JSON.stringify(message)}</a2ui-json>`).join("\n");
      const proxy = await start(context, [{ text: blocks }, mend, { text: JSON.stringify([fill("Ebb")]) }]);
      const found = saidIn((await ask(proxy)).reply).content.matchAll(/<a2ui-json>(.*?)<\/a2ui-json>/gs);
      assert.deepEqual(drawn([...found].map(([, text]) => JSON.parse(text))), MEANT);
      assert.equal(saidIn((await ask(proxy)).reply).content, "[]");
    });

    test("an answer that was cut in prose or in another tool's call is still said to be cut", async (context) => {
      const text = lines(screen(PICTURE));
      const half = { id: "1", type: "function", function: { name: "pay", arguments: '{"sum":' } };
      const cuts = [{ text: `${text}\nAnd so` }, { text, calls: [half] }];
      const proxy = await start(context, cuts.flatMap((cut) => [{ ...cut, reason: "length" }, { text }]));
      for (const cut of cuts) assert.equal((await ask(proxy)).reply.choices[0].finish_reason, "length", JSON.stringify(cut));
    });

    test("a cut screen is finished by a retry", async (context) => {
      const cut = { text: lines(screen(PICTURE)).slice(0, -30), reason: "length" };
      const { reply } = await ask(await start(context, [cut, { text: lines([fill("Tide ⚓")]) }]));
      assert.deepEqual([drawn(fromLines(saidIn(reply).content)), reply.choices[0].finish_reason], [MEANT, "stop"]);
    });

    test("earlier answers give their surfaces, and keep their faults", async (context) => {
      const earlier = [spoilt.text, [{ type: "text", text: spoilt.text }]].map((content) => ({ content }));
      earlier.push({ content: null, tool_calls: forms["the render tool"].write(screen(PICTURE)).calls });
      const update = { text: lines([fill("Ebb")]) };
      const proxy = await start(context, [update, update, update, update]);
      for (const said of earlier) {
        const { reply } = await ask(proxy, { messages: [{ role: "assistant", ...said }, { role: "user", content: "And now?" }] });
        assert.deepEqual([saidIn(reply).content, reply.emitgate.attempts, reply.emitgate.outcome], [update.text, 1, "shown"]);
        assert.deepEqual(reply.emitgate.faults, []);
      }
      const { reply } = await ask(proxy, { messages: [{ role: "user", content: spoilt.text }] });
      assert.equal(reply.emitgate.faults[0].code, "unknown-surface");
    });

    test("a retry that fails leaves the salvaged answer", async (context) => {
      const failures = [(response) => response.writeHead(429).end("{}"), (response) => response.destroy(), () => {}, spoilt];
      const proxy = await start(context, failures.flatMap((failure) => [spoilt, failure]), ["--idle-timeout=2"]);
      for (let left = failures.length; left > 0; left--) {
        const { reply } = await ask(proxy);
        assertSalvaged(saidIn(reply).content);
        assert.deepEqual([reply.emitgate.outcome, reply.emitgate.owed > 0, reply.choices[0].finish_reason], ["partial", true, "stop"]);
      }
    });

    test("the upstream's error keeps its status, body and wait", async (context) => {
      const error = { message: "Slow down.", code: "rate_limit" };
      const refuse = (response) => response.writeHead(429, { "retry-after": "7", "content-type": "application/json" }).end(JSON.stringify({ error }));
      const result = await ask(await start(context, [refuse]));
      assert.deepEqual([result.status, result.error, result.wait], [429, error, "7"]);
    });

    test("what cannot be guarded is refused with the cause", async (context) => {
      const proxy = await start(context, [], ["--max-request-bytes=1000"]);
      const cases = [
        [{ n: 2 }, 400, /"n" must be 1/],
        [{ functions: [{ name: "render_a2ui" }] }, 400, /"tools"/],
        [{ messages: [] }, 400, /"messages"/],
        [{ user: "x".repeat(1000) }, 413, /--max-request-bytes/],
      ];
      for (const [request, status, cause] of cases) {
        const result = await ask(proxy, request);
        assert.equal(result.status, status);
        assert.match(result.error.message, cause);
      }
      assert.deepEqual(proxy.requests, []);
    });

    test("a redirect is followed by no one", async (context) => {
      const elsewhere = await upstream(context, []);
      const result = await ask(await start(context, [(response) => response.writeHead(307, { location: elsewhere.url }).end()]));
      assert.deepEqual([result.status, result.error.code, elsewhere.requests], [502, "upstream_redirected", []]);
    });

    test("an upstream that is down, silent or no model is named", async (context) => {
      const down = await upstream(context, []);
      down.server.close();
      assert.equal((await ask(await proxyTo(context, down.url))).error.code, "upstream_unreachable");
      const proxy = await start(context, [() => {}, (response) => response.end("<html>Sign in</html>")], ["--idle-timeout=1"]);
      assert.equal((await ask(proxy)).status, 504);
      assert.equal((await ask(proxy)).error.code, "upstream_failed");
    });

    if (!stream) return;

    test("the reply ends with the last event, and parallel calls with no index stay apart", async (context) => {
      const calls = ["{}", '{"a":1}'].map((given) => ({ id: "", type: "function", function: { name: "search", arguments: given } }));
      const open = (response) => response.write(`${chunk({ role: "assistant", tool_calls: calls }, "tool_calls")}data: [DONE]\n\ndata: junk\n\n`);
      const { reply } = await ask(await start(context, [open]));
      assert.deepEqual(saidIn(reply).tool_calls.map((each) => each.function.arguments), ["{}", '{"a":1}']);
    });

    test("an error in mid-stream comes after what was salvaged", async (context) => {
      const error = { message: "Overloaded.", type: "server_error" };
      const result = await ask(await start(context, [(response) => response.end(opening(spoilt) + event({ error }))]));
      assertSalvaged(result.text);
      assert.deepEqual(result.error, error);
    });

    test("a stream that breaks off is finished by a retry, or else is an error", async (context) => {
      const broken = (response) => response.write(opening({ text: lines(screen(PICTURE)).slice(0, -30) }), () => response.destroy());
      const proxy = await start(context, [broken, { text: lines([fill("Tide ⚓")]) }, broken]);
      assert.deepEqual(drawn(fromLines(saidIn((await ask(proxy)).reply).content)), MEANT);
      assert.equal((await ask(proxy)).error.code, "upstream_failed");
    });

    test("an answer that cannot be worth finishing is cancelled", async (context) => {
      const closed = Promise.withResolvers();
      const endless = (response) => response.on("close", closed.resolve).write(opening({ text: `${lines([create("maps")])}\n` }));
      const { reply } = await ask(await start(context, [endless, { text: lines(screen(PICTURE)) }]));
      assert.deepEqual([drawn(fromLines(saidIn(reply).content)), reply.choices[0].finish_reason], [MEANT, "stop"]);
      await closed.promise;
    });
  });
}
