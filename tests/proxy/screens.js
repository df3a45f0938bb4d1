// Screens, the forms that models write them in, and the official renderer's core as the judge.
import assert from "node:assert/strict";
import { MessageProcessor } from "@a2ui/web_core/v0_9";
import { basicCatalog } from "@a2ui/web_core/v0_9/basic_catalog";

export const SCRIPT = "javascript:alert(1)";
export const PICTURE = "https://example.com/tide.png";

const message = (kind, body) => ({ version: "v0.9", [kind]: { surfaceId: "s", ...body } });
export const create = (catalogId = basicCatalog.id) => message("createSurface", { catalogId });
export const show = (...components) => message("updateComponents", { components });
export const fill = (title) => message("updateDataModel", { path: "/title", value: title });

export const root = { id: "root", component: "Column", children: ["title", "picture"] };
export const title = { id: "title", component: "Text", text: { path: "/title" } };
export const picture = (url) => ({ id: "picture", component: "Image", url });
export const screen = (url) => [create(), show(root, title, picture(url)), fill("Tide ⚓")];

/** What the renderer holds after these messages. It throws what the renderer throws. */
export function drawn(messages) {
  const processor = new MessageProcessor([basicCatalog]);
  processor.processMessages(structuredClone(messages));
  const { componentsModel, dataModel } = processor.model.getSurface("s");
  const components = [...componentsModel.entries].map(([id, { type, properties }]) => [id, { type, ...properties }]);
  return { components: Object.fromEntries(components), data: dataModel.get("/") };
}

export const lines = (messages) => messages.map((each) => JSON.stringify(each)).join("\n");
export const fromLines = (text) => text.split("\n").filter((line) => line.startsWith("{")).map((line) => JSON.parse(line));
export const call = (name, given) => ({ id: `${name}-1`, type: "function", function: { name, arguments: JSON.stringify(given) }, signature: "kept" });
const argumentsOf = ({ tool_calls }) => JSON.parse(tool_calls[0].function.arguments);

function unwrapped(text) {
  const { messages, ...others } = JSON.parse(text);
  assert.deepEqual(others, { title: "Tide" });
  return messages;
}

/** How a model writes messages in each form, and how a plain client reads them. That reads only the first block. */
export const forms = {
  lines: {
    write: (messages) => ({ text: `Here it is.\n${lines(messages)}\nAnything else?` }),
    read: ({ content }) => fromLines(content),
  },
  tags: {
    write: (messages) => ({ text: `Here it is.\n<a2ui-json>\n${JSON.stringify(messages, null, 2)}\n</a2ui-json>\nAnything else?` }),
    read: ({ content }) => JSON.parse(content.match(/<a2ui-json>(.*?)<\/a2ui-json>/s)[1]),
  },
  "a fence": {
    write: (messages) => ({ text: `Here it is.\n\`\`\`json\n${lines(messages)}\n\`\`\`\nAnything else?` }),
    read: ({ content }) => fromLines(content.match(/```json\n(.*?)```/s)[1]),
  },
  "an array": {
    write: (messages) => ({ text: `${JSON.stringify(messages)}\n` }),
    read: ({ content }) => JSON.parse(content),
  },
  "a wrapper": {
    write: (messages) => ({ text: JSON.stringify({ title: "Tide", messages }) }),
    read: ({ content }) => unwrapped(content),
  },
  "a wrapper with words after its list": {
    write: (messages) => ({ text: `Here it is.\n\`\`\`json\n${JSON.stringify({ messages, title: "Tide" }, null, 2)}\n\`\`\`\nAnything else?` }),
    read: ({ content }) => unwrapped(content.match(/^Here it is.\n```json\n(.*)```\nAnything else\?$/s)[1]),
  },
  "a wrapper's string": {
    write: (messages) => ({ text: JSON.stringify({ messages: JSON.stringify(messages), title: "Tide" }) }),
    read: ({ content }) => JSON.parse(unwrapped(content)),
  },
  "the render tool": {
    write(messages) {
      const body = (kind) => messages.find((each) => kind in each)?.[kind];
      const data = body("updateDataModel") && { title: body("updateDataModel").value };
      return { calls: [call("render_a2ui", { surfaceId: "s", components: body("updateComponents").components, data })] };
    },
    read: (said) => [create(), show(...argumentsOf(said).components), fill(argumentsOf(said).data.title)],
  },
  "a tool for messages": {
    write: (messages) => ({ calls: [call("send_a2ui_json_to_client", { a2ui_json: JSON.stringify(messages) })] }),
    read: (said) => JSON.parse(argumentsOf(said).a2ui_json),
  },
  "a tool of the app's own": {
    write: (messages) => ({ calls: [call("paint", { messages })] }),
    read: (said) => argumentsOf(said).messages,
  },
};
