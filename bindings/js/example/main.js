// One recorded answer streams into the official renderer twice. Its last message has no `path`.
import { basicCatalog } from "@a2ui/lit/v0_9";
import { MessageProcessor } from "web-core-for-lit/v0_9";
import { guard } from "emitgate";
import "material-symbols/outlined.css";
import answer from "../../../fixtures/faulty/pathless-update.jsonl?raw";

function renderer(id) {
  const processor = new MessageProcessor([basicCatalog]);
  processor.onSurfaceCreated((surface) => document.getElementById(id).append(Object.assign(document.createElement("a2ui-surface"), { surface })));
  return (json) => processor.processMessages([JSON.parse(json)]);
}

async function bare(tokens, render) {
  let pending = "";
  for await (const token of tokens) {
    const lines = (pending + token).split("\n");
    pending = lines.pop();
    lines.forEach(render);
  }
}

async function guarded(tokens, render) {
  for await (const event of tokens.pipeThrough(guard())) {
    if (event.event === "message") render(event.json);
    if (event.event === "fault") {
      const textContent = `${event.code}: ${event.message}`;
      document.getElementById("faults").append(Object.assign(document.createElement("li"), { textContent }));
    }
  }
}

const model = new ReadableStream({
  async start(controller) {
    for (const token of answer.match(/.{1,4}/gsu)) {
      await new Promise((resolve) => setTimeout(resolve, 8));
      controller.enqueue(token);
    }
    controller.close();
  },
});
const [left, right] = model.tee();
await Promise.all([bare(left, renderer("bare")), guarded(right, renderer("guarded"))]);
document.body.dataset.done = "";
