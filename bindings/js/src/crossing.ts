// How chunks cross into the WebAssembly module, and events out of it.
import type { Event, Message } from "./types.js";

/** From this length on, the encoder is quicker than passing text a character at a time. */
const LONG = 512;
const encoder = new TextEncoder();

function toMessage(body: string): Message {
  const tab = body.indexOf("\t");
  const [kind, surface, verbatim] = JSON.parse(body.slice(0, tab));
  const message: Message = { event: "message", json: body.slice(tab + 1), verbatim };
  if (kind !== null) message.kind = kind;
  if (surface !== null) message.surface = surface;
  return message;
}

export function toEvents(lines: string): Event[] {
  return lines.split("\n").slice(1).map((line) => {
    const body = line.slice(1);
    if (line[0] === "m") return toMessage(body);
    return line[0] === "f" ? { event: "fault", ...JSON.parse(body) } : { event: "text", text: JSON.parse(body) };
  });
}

/** The keys that show an object to be a vendor's or a framework's, and no message. */
const EVENT_KEYS = ["choices", "candidates", "type", "jsonrpc", "model"];

/** An `Error` has no keys that JSON would show. */
function keepErrors(_: string, value: unknown): unknown {
  return value instanceof Error ? { message: value.message } : value;
}

/** What the gate is to read of a chunk that is no stop. */
export function toText(chunk: unknown, knowsVendor: boolean): string | ArrayBufferView {
  if (typeof chunk === "string" || ArrayBuffer.isView(chunk)) return chunk;
  if (chunk instanceof ArrayBuffer) return new Uint8Array(chunk);
  if (typeof chunk !== "object" || chunk === null || "then" in chunk || "bodyUsed" in chunk || Symbol.asyncIterator in chunk) {
    throw new TypeError("a chunk is a string, bytes, a message or a vendor's event");
  }
  const isEvent = !("version" in chunk) && EVENT_KEYS.some((key) => key in chunk);
  if (isEvent && !knowsVendor) throw new TypeError('to read an object, name its vendor, as in from: "openai"');
  return `${JSON.stringify(chunk, "error" in chunk ? keepErrors : undefined)}\n`;
}

interface Sink {
  push_text(text: string): string | undefined;
  push_bytes(bytes: Uint8Array): string | undefined;
}

/** Hands chunks to a gate or an exchange, in whole characters. */
export class Feeder {
  readonly #sink: Sink;
  /** The first half of a surrogate pair whose second has not come. */
  #half = "";

  constructor(sink: Sink) {
    this.#sink = sink;
  }

  /** Most chunks give nothing, which means that there is no event and that the gate reads on. */
  push(chunk: string | ArrayBufferView): Event[] | undefined {
    let lines;
    if (typeof chunk === "string") {
      const text = this.#half + chunk;
      const isSplit = (text.charCodeAt(text.length - 1) & 0xfc00) === 0xd800;
      this.#half = isSplit ? text.slice(-1) : "";
      const whole = isSplit ? text.slice(0, -1) : text;
      lines = whole.length < LONG ? this.#sink.push_text(whole) : this.#sink.push_bytes(encoder.encode(whole));
    } else {
      lines = this.#sink.push_bytes(new Uint8Array(chunk.buffer, chunk.byteOffset, chunk.byteLength));
    }
    return lines === undefined ? undefined : toEvents(lines);
  }

  /** Lets go of half a pair at the end of an answer. */
  flush(): Event[] {
    return this.#half ? (this.push(" ") ?? []) : [];
  }
}
