// One spoilt answer streams into the official renderer twice. It has an unknown component, an unknown key, and an
// update with no `path`.
import { basicCatalog } from "@a2ui/lit/v0_9";
import { MessageProcessor } from "web-core-for-lit/v0_9";
import { Catalogs, guard } from "emitgate";
import "material-symbols/outlined.css";
import answer from "./answer.jsonl?raw";

const standIns = { text: { component: "Text", text: "Something is missing here.", variant: "caption" } };
const catalogs = new Catalogs([], { standIns });
const REMEDIES = { "stand-in": "A stand-in takes its place", dropped: "The key is left out", rejected: "The update is kept back" };

const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

/** One half of the page: a new renderer, and a list of what has gone wrong. */
function panel(id) {
  const screen = document.querySelector(`#${id} > .screen`);
  const notes = document.querySelector(`#${id} > ul`);
  screen.replaceChildren();
  notes.replaceChildren();
  const processor = new MessageProcessor([basicCatalog]);
  processor.onSurfaceCreated((surface) => screen.append(element("a2ui-surface", { surface })));
  return {
    render: (json) => processor.processMessages([JSON.parse(json)]),
    note: (title, text) => notes.appendChild(element("li")).append(element("b", { textContent: title }), text),
  };
}

async function bare(tokens, { render, note }) {
  let pending = "";
  for await (const token of tokens) {
    const lines = (pending + token).split("\n");
    pending = lines.pop();
    for (const line of lines) {
      try {
        render(line);
      } catch (error) {
        note("The renderer refuses a whole message", error.message);
      }
    }
  }
}

async function guarded(tokens, { render, note }) {
  for await (const event of tokens.pipeThrough(guard({ catalogs }))) {
    if (event.event === "message") render(event.json);
    if (event.event === "fault") note(REMEDIES[event.remedy] ?? event.code, event.message);
  }
}

/** The answer a few characters at a time, as a model would write it. */
function model() {
  const tokens = answer.match(/.{1,6}/gsu);
  const progress = document.querySelector("progress");
  return new ReadableStream({
    async start(controller) {
      for (const [at, token] of tokens.entries()) {
        await new Promise((resolve) => setTimeout(resolve, 10));
        controller.enqueue(token);
        progress.value = (at + 1) / tokens.length;
      }
      controller.close();
    },
  });
}

const replay = document.getElementById("replay");

async function play() {
  replay.disabled = true;
  const [left, right] = model().tee();
  await Promise.all([bare(left, panel("bare")), guarded(right, panel("guarded"))]);
  replay.disabled = false;
}

replay.addEventListener("click", play);
await play();
