// What the frameworks' tests share: screens, a server on loopback, and the lines that the manual adds to an app.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

export const SCRIPT = "javascript:alert(1)";
export const PICTURE = "https://example.com/a.png";

export const picture = (url) => ({ id: "picture", component: "Image", url });

/** The arguments of `render_a2ui`. */
export const drawing = (url) => ({
  surfaceId: "s",
  components: [
    { id: "root", component: "Column", children: ["title", "picture"] },
    { id: "title", component: "Text", text: { path: "/title" } },
    picture(url),
  ],
  data: { title: "Tide" },
});

export const byId = (components) => Object.fromEntries(components.map((component) => [component.id, component]));

/** Answers each request with the next of `replies`, through `respond`, and keeps the requests. */
export async function serve(context, replies, respond) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = await json(request);
    const reply = replies[requests.push(body) - 1];
    if (!reply) return response.writeHead(400).end("{}");
    const answer = respond(reply, body, requests.length);
    if (!Array.isArray(answer)) return response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(answer));
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of answer) response.write(`data: ${JSON.stringify(event)}\n\n`);
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  context.after(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}

/** Runs the manual's block that imports `entry`, with the app's own names, and gives the value of `result`. */
export async function fromManual(entry, names, result) {
  const page = readFileSync(new URL("../../../../docs/frameworks.md", import.meta.url), "utf8");
  const block = page.split("```js\n").map((rest) => rest.split("```")[0]).slice(1).find((code) => code.includes(`"${entry}"`));
  assert.ok(block.split("\n").filter(Boolean).length <= 5);
  const code = block.replace(/^import (\{.*\}) from (".*");/gm, "const $1 = await load($2);");
  const AsyncFunction = fromManual.constructor;
  return new AsyncFunction("load", ...Object.keys(names), `${code}\nreturn ${result};`)((name) => import(name), ...Object.values(names));
}
