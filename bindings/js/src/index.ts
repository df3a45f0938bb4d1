import * as native from "../wasm/emitgate.js";
import type { Catalog, CatalogOptions, Event, Fault, Message, Protocol, Settings, Stop, Summary, Turn } from "./types.js";

export type * from "./types.js";

export interface Options extends Settings, CatalogOptions {
  /** Your own catalogs. Pass a `Catalogs` to compile them once for many gates. */
  catalogs?: Catalogs | readonly Catalog[];
  /** What `Gate.save` gave, to take up that conversation. */
  state?: string;
}

/** From this length on, the encoder is quicker than passing text a character at a time. */
const LONG = 512;
const encoder = new TextEncoder();
const compiled = new WeakMap<Catalogs, native.Catalogs>();

function file(catalog: Catalog | boolean, name: string): unknown {
  if (catalog === "ops") return JSON.parse(native.Catalogs.ops());
  if (typeof catalog === "string") throw new TypeError(`${name} is text: parse it first`);
  return { name, documents: {}, ...(typeof catalog === "object" && "json" in catalog ? catalog : { json: catalog }) };
}

function compile(catalogs: readonly Catalog[], { schema, childProperties = {}, standIns }: CatalogOptions): native.Catalogs {
  if (!Array.isArray(catalogs)) throw new TypeError("catalogs is an array of catalogs, or a Catalogs");
  const files = catalogs.map((catalog, at) => file(catalog, `catalogs[${at}]`));
  const plain = schema === undefined ? null : file(schema, "schema");
  return new native.Catalogs(JSON.stringify({ files, schema: plain, child_properties: childProperties, stand_ins: standIns }));
}

/** The built-in catalogs and your own, compiled once. It throws if one is not valid. */
export class Catalogs {
  declare private readonly brand: never;

  constructor(catalogs: readonly Catalog[] = [], options: CatalogOptions = {}) {
    compiled.set(this, compile(catalogs, options));
  }
}

/** A gate or catalogs in the place of the options would read as no options at all. */
function plain<T>(options: T): T {
  if (options instanceof Catalogs) throw new TypeError("give it as an option: { catalogs }");
  if (options instanceof Gate) throw new TypeError("give it as an option of guard: { gate }");
  return options;
}

function snakeCase(object: object): object {
  const rename = (key: string) => key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [rename(key), value]));
}

function toMessage(body: string): Message {
  const tab = body.indexOf("\t");
  const [kind, surface, verbatim] = JSON.parse(body.slice(0, tab));
  const message: Message = { event: "message", json: body.slice(tab + 1), verbatim };
  if (kind !== null) message.kind = kind;
  if (surface !== null) message.surface = surface;
  return message;
}

function toEvents(lines: string[]): Event[] {
  return lines.slice(1).map((line) => {
    const body = line.slice(1);
    if (line[0] === "m") return toMessage(body);
    return line[0] === "f" ? { event: "fault", ...JSON.parse(body) } : { event: "text", text: JSON.parse(body) };
  });
}

/** Checks one conversation, as its text arrives. Its memory is given back when it is collected. */
export class Gate {
  readonly #gate: native.Gate;
  /** The first half of a surrogate pair whose second has not come. */
  #half = "";

  constructor(options: Options = {}) {
    const { catalogs = [], schema, childProperties, standIns, state, limits = {}, ...settings } = plain(options);
    const shared = catalogs instanceof Catalogs ? compiled.get(catalogs) : undefined;
    if (shared && (schema !== undefined || childProperties || standIns)) {
      throw new Error("give schema, childProperties and standIns to Catalogs");
    }
    const inUse = shared ?? compile(catalogs as readonly Catalog[], { schema, childProperties, standIns });
    try {
      this.#gate = new native.Gate(inUse, JSON.stringify({ ...snakeCase(settings), limits: snakeCase(limits) }), state);
    } finally {
      if (!shared) inUse.free();
    }
  }

  /** Reads the next piece of the model's answer, and gives what it makes certain. */
  push(chunk: string | ArrayBufferView): Event[] {
    let lines;
    if (typeof chunk === "string") {
      const text = this.#half + chunk;
      const isSplit = (text.charCodeAt(text.length - 1) & 0xfc00) === 0xd800;
      this.#half = isSplit ? text.slice(-1) : "";
      const whole = isSplit ? text.slice(0, -1) : text;
      lines = whole.length < LONG ? this.#gate.push_text(whole) : this.#gate.push_bytes(encoder.encode(whole));
    } else if (ArrayBuffer.isView(chunk)) {
      lines = this.#gate.push_bytes(new Uint8Array(chunk.buffer, chunk.byteOffset, chunk.byteLength));
    } else {
      throw new TypeError("a chunk is a string or a view of bytes, such as a Uint8Array");
    }
    return lines === undefined ? [] : toEvents(lines.split("\n"));
  }

  /** Closes one answer, and keeps the surfaces for the next. Pass `stop` if you know that it was cut, refused or failed. */
  endTurn(stop?: Stop): Turn {
    const held = this.#half ? this.push(" ") : [];
    const lines = this.#gate.end_turn(stop && JSON.stringify(stop)).split("\n");
    return { ...JSON.parse(lines[0]), events: held.concat(toEvents(lines)) };
  }

  /** Whether `failFast` has stopped this turn. */
  get stopped(): boolean {
    return this.#gate.has_stopped();
  }

  /** The version of the protocol that was set, or that the stream has shown. */
  get protocol(): Protocol | undefined {
    return this.#gate.protocol() as Protocol | undefined;
  }

  /** The conversation so far, for the `state` option. Call it between turns. */
  save(): string {
    return this.#gate.save();
  }

  /** Gives its memory back now. That helps only in a long loop that never yields. */
  free(): void {
    this.#gate.free();
  }
}

/** Checks one whole answer, as `emitgate check` does. It only judges, so `onError` is `reject` by default. */
export function check(text: string | ArrayBufferView, options: Options = {}): { faults: Fault[]; summary: Summary } {
  const gate = new Gate({ requireMessages: true, ...plain(options), onError: options.onError ?? "reject", faultsOnly: true });
  try {
    const [early, { events, summary }] = [gate.push(text), gate.endTurn()];
    return { faults: early.concat(events) as Fault[], summary };
  } finally {
    gate.free();
  }
}

export interface GuardOptions extends Options {
  /** A gate to use in place of a new one, for a later turn of its conversation. The other options are then its own. */
  gate?: Gate;
  /** Called when the turn has ended, however it ends. */
  onTurn?: (turn: Turn, gate: Gate) => void;
}

/** One turn as a stream: `response.body.pipeThrough(guard({ catalogs }))`. */
export function guard(guardOptions: GuardOptions = {}): TransformStream<string | ArrayBufferView, Event> {
  const { gate: given, onTurn, ...options } = plain(guardOptions);
  const gate = given ?? new Gate(options);
  let turn: Turn | undefined;
  const end = (stop?: Stop, controller?: TransformStreamDefaultController<Event>) => {
    if (turn) return;
    turn = gate.endTurn(stop);
    turn.events.forEach((event) => controller?.enqueue(event));
    onTurn?.(turn, gate);
  };
  const transformer: Transformer<string | ArrayBufferView, Event> & { cancel(): void } = {
    transform(chunk, controller) {
      gate.push(chunk).forEach((event) => controller.enqueue(event));
      if (gate.stopped) {
        end({ stop: "cut", reason: "stopped at the first error" }, controller);
        controller.terminate();
      }
    },
    flush: (controller) => end(undefined, controller),
    cancel: () => end({ stop: "cut", reason: "the stream was cancelled" }),
  };
  return new TransformStream(transformer);
}

/** A fault as the protocol's own `VALIDATION_FAILED` message. */
export function validationFailed(fault: Fault, protocol: Protocol = "v0.9"): object {
  return JSON.parse(native.validation_failed(JSON.stringify(fault), protocol));
}
