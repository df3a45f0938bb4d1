// A scripted model: as chunks, and behind a server on loopback that speaks OpenAI's chat completions.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { stopOf } from "emitgate";
import { fixture } from "./data.js";

export const { lines, scripts } = JSON.parse(fixture("exchanges.json"));
export const answer = (names) => names.split(" ").map((name) => lines[name]).join("\n");
export const tokens = (text) => text.match(/.{1,4}/gs) ?? [];
export const forwarded = (events) => events.filter(({ event }) => event === "message").map((message) => message.json).join("\n");
export const codes = (events) => events.filter(({ event }) => event === "fault").map(({ code }) => code);

/** The chunks of one of a script's answers. */
export const chunksOf = ({ answers, stops = [] }, attempt) => [...tokens(`${answer(answers[attempt - 1])}\n`), stopOf(stops[attempt - 1])];

export async function collect(stream, events = []) {
  for await (const event of stream) events.push(event);
  return events;
}

/**
 * Serves each reply in turn, until the test ends. One whose `reason` is null never ends, and `closed` resolves when the
 * client has closed it. One with a `status` is an error.
 */
export async function serve(context, replies) {
  const chats = [];
  let onClose;
  const closed = new Promise((resolve) => (onClose = resolve));
  const server = createServer(async (request, response) => {
    const { text, reason = "stop", status } = replies[chats.length];
    chats.push((await json(request)).messages);
    if (status) return response.writeHead(status).end(text);
    const send = (delta, finish_reason) => response.write(`data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason }] })}\n\n`);
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const content of tokens(text)) send({ content }, null);
    if (reason === null) return response.on("close", onClose);
    send({}, reason);
    response.end("data: [DONE]\n\n");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  context.after(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}/v1`, chats, closed };
}
