// The official clients, behind one face. Each gives `{ reply }`, or `{ error }` with what else it has got.
import { spawn } from "node:child_process";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";
import OpenAI from "openai";

export const KEY = "secret-key";

export const clientFor = (baseURL) => new OpenAI({ baseURL, apiKey: KEY, maxRetries: 0 });

async function inJavaScript(url, request) {
  const { completions } = clientFor(url).chat;
  let text = "";
  try {
    if (!request.stream) return { reply: await completions.create(request) };
    const stream = completions.stream(request).on("content", (delta) => (text += delta));
    return { reply: await stream.finalChatCompletion() };
  } catch (thrown) {
    if (!(thrown instanceof OpenAI.APIError)) throw thrown;
    return { status: thrown.status, error: thrown.error, wait: thrown.headers?.get("retry-after"), text };
  }
}

const python = spawn("python3", [join(import.meta.dirname, "client.py")], {
  stdio: ["pipe", "pipe", "inherit"],
  env: { ...process.env, no_proxy: "127.0.0.1" },
});
const lines = createInterface(python.stdout)[Symbol.asyncIterator]();
after(() => python.stdin.end());

async function inPython(url, request) {
  python.stdin.write(`${JSON.stringify([url, request])}\n`);
  return JSON.parse((await lines.next()).value);
}

/** Each client, streamed and not, as a name and a function from a proxy and a request to its result. */
export const ways = Object.entries({ JavaScript: inJavaScript, Python: inPython }).flatMap(([language, ask]) =>
  [true, false].map((stream) => ({
    name: `${language}, ${stream ? "streamed" : "whole"}`,
    stream,
    ask: ({ url }, request) => ask(url, { model: "scripted", messages: [{ role: "user", content: "The tide?" }], ...request, stream }),
  })),
);
