// A scripted upstream, and the proxy in front of it. Both are on loopback.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";

export const COMMAND = process.env.EMITGATE ?? join(import.meta.dirname, "../../target/debug/emitgate");
export const USAGE = { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110, prompt_tokens_details: { cached_tokens: 3 } };
const IDENTITY = { id: "answer", created: 1, model: "scripted", of_the_vendor: "kept" };

export const event = (data) => `data: ${JSON.stringify(data)}\n\n`;
export const chunk = (delta, finish_reason = null) =>
  event({ ...IDENTITY, object: "chat.completion.chunk", choices: [{ index: 0, delta, finish_reason }] });

const tokens = (text) => text.match(/.{1,5}/gsu) ?? [];

/** The chunks of an answer, without its end. */
export function opening({ text = "", calls = [] }) {
  const ofCall = ({ function: { name, arguments: written }, ...call }, index) => [
    chunk({ tool_calls: [{ ...call, index, function: { name, arguments: "" } }] }),
    ...tokens(written).map((piece) => chunk({ tool_calls: [{ index, function: { arguments: piece } }] })),
  ];
  return [chunk({ role: "assistant" }), ...tokens(text).map((content) => chunk({ content })), ...calls.flatMap(ofCall)].join("");
}

function answer(response, { stream }, said) {
  const { text = null, calls, reason = calls ? "tool_calls" : "stop" } = said;
  if (stream) {
    response.writeHead(200, { "content-type": "text/event-stream", "x-request-id": "first" });
    const usage = event({ ...IDENTITY, object: "chat.completion.chunk", choices: [], usage: USAGE });
    return response.end(`${opening(said)}${chunk({}, reason)}${usage}data: [DONE]\n\n`);
  }
  const choice = { index: 0, message: { role: "assistant", content: text, tool_calls: calls }, finish_reason: reason };
  response.writeHead(200, { "content-type": "application/json", "x-request-id": "first" });
  response.end(JSON.stringify({ ...IDENTITY, object: "chat.completion", choices: [choice], usage: USAGE }));
}

/** Each request gets the next of the script: `{ text, calls, reason }`, or a function that writes the response. */
export async function upstream(context, script) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = request.method === "POST" ? await json(request) : {};
    const next = script[requests.push({ url: request.url, headers: request.headers, body }) - 1];
    if (typeof next === "function") next(response, body);
    else if (next) answer(response, body, next);
    else response.writeHead(500).end("the script has ended");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  context.after(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, requests, server };
}

export async function proxyTo(context, address, options = [], env = {}) {
  const child = spawn(COMMAND, ["serve", "--upstream", address, "--listen", "127.0.0.1:0", ...options], { env: { ...process.env, ...env } });
  context.after(() => child.kill("SIGKILL"));
  let log = "";
  child.stderr.on("data", (bytes) => (log += bytes));
  /** Waits for the log to match, and gives all of it. */
  async function logged(pattern) {
    while (!pattern.test(log)) await once(child.stderr, "data", { signal: AbortSignal.timeout(30_000) });
    return log;
  }
  const [, url] = (await logged(/listening on .*\n/)).match(/listening on (\S+)/);
  const metrics = async () => (await fetch(new URL("/metrics", url))).text();
  const post = (body, init) => fetch(`${url}/chat/completions`, { method: "POST", body: JSON.stringify(body), ...init });
  return { url, child, logged, metrics, post };
}

export async function start(context, script, options) {
  const { url, requests } = await upstream(context, script);
  return { ...(await proxyTo(context, url, options)), requests };
}
