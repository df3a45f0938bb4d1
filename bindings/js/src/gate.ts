// The gate, and the catalogs that it checks against.
/// <reference lib="esnext.disposable" preserve="true" />
import * as native from "../wasm/emitgate.js";
import { Feeder, toEvents, toText } from "./crossing.js";
import type { Catalog, CatalogOptions, Debt, Event, Fault, Message, Protocol, Settings, Snapshot, Stop, Summary, Turn } from "./types.js";

export interface Options extends Settings, CatalogOptions {
  /** Your own catalogs. Pass a `Catalogs` to compile them once for many gates. */
  catalogs?: Catalogs | readonly Catalog[];
  /** What `Gate.save` gave, to take up that conversation. */
  state?: string;
}

/** What catalogs are compiled from, with the capabilities that have narrowed them. */
interface Recipe {
  json: string;
  clients: string[];
}

const natives = new WeakMap<Catalogs, native.Catalogs>();
const recipes = new WeakMap<Catalogs, Recipe>();

export function compiled(catalogs: Catalogs): native.Catalogs {
  return natives.get(catalogs) as native.Catalogs;
}

/** What the streams need of a gate, and its users do not. */
export const insides = new WeakMap<Gate, { gate: native.Gate; knowsVendor: boolean }>();

function file(catalog: Catalog | boolean, name: string): unknown {
  if (catalog === "ops") return JSON.parse(native.Catalogs.ops());
  if (typeof catalog === "string") throw new TypeError(`${name} is text: parse it first`);
  const source = typeof catalog === "object" && "json" in catalog ? catalog : { json: catalog };
  return { name, documents: {}, ...source, json: exported(source.json, name) };
}

/** A live catalog keeps its components in a map of Zod schemas, which JSON would lose. */
function exported(catalog: unknown, name: string): unknown {
  const { components, catalogSchema } = (catalog ?? {}) as { components?: unknown; catalogSchema?: unknown };
  if (!(components instanceof Map)) return catalog;
  if (catalogSchema) return catalogSchema;
  throw new TypeError(
    `${name} is a live catalog that cannot export itself: give getClientCapabilities({ includeInlineCatalogs: true }), ` +
      "or CopilotKit's extractCatalogComponentSchemas(catalog)",
  );
}

export function recipeOf(catalogs: Catalogs | readonly Catalog[], { schema, childProperties, standIns }: CatalogOptions): Recipe {
  if (catalogs instanceof Catalogs) {
    if (schema !== undefined || childProperties || standIns) throw new Error("give schema, childProperties and standIns to Catalogs");
    return recipes.get(catalogs) as Recipe;
  }
  if (!Array.isArray(catalogs)) throw new TypeError("catalogs is an array of catalogs, or a Catalogs");
  const files = catalogs.map((catalog, at) => file(catalog, `catalogs[${at}]`));
  const plain = schema === undefined ? null : file(schema, "schema");
  return { json: JSON.stringify({ files, schema: plain, child_properties: childProperties ?? {}, stand_ins: standIns }), clients: [] };
}

/** The built-in catalogs and your own, compiled once. It throws if one is not valid. */
export class Catalogs {
  declare private readonly brand: never;

  constructor(catalogs: readonly Catalog[] = [], options: CatalogOptions = {}) {
    if (catalogs instanceof Catalogs) throw new TypeError("these are compiled already");
    const recipe = recipeOf(catalogs, options);
    natives.set(this, new native.Catalogs(recipe.json));
    recipes.set(this, recipe);
  }

  /** The catalogs that a client can draw: those of these that it names, and those that it holds inline. It throws if there are none. */
  forClient(capabilities: object): Catalogs {
    const narrowed: Catalogs = Object.create(Catalogs.prototype);
    const client = JSON.stringify(capabilities ?? null);
    const { json, clients } = recipeOf(this, {});
    natives.set(narrowed, compiled(this).for_client(client));
    recipes.set(narrowed, { json, clients: [...clients, client] });
    return narrowed;
  }
}

/** A gate or catalogs in the place of the options would read as no options at all. */
export function plain<T>(options: T): T {
  if (options instanceof Catalogs) throw new TypeError("give it as an option: { catalogs }");
  if (options instanceof Gate) throw new TypeError("give it as an option of guard or exchange: { gate }");
  return options;
}

export function snakeCase(object: object): object {
  const rename = (key: string) => key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [rename(key), value]));
}

export function settingsOf({ limits = {}, ...settings }: Settings): string {
  return JSON.stringify({ ...snakeCase(settings), limits: snakeCase(limits) });
}

/** Checks one conversation, as its text arrives. Its memory is given back when it is collected. */
export class Gate {
  readonly #gate: native.Gate;
  readonly #feeder: Feeder;
  readonly #knowsVendor: boolean;

  constructor(options: Options = {}) {
    const { catalogs = [], schema, childProperties, standIns, state, ...settings } = plain(options);
    const recipe = recipeOf(catalogs, { schema, childProperties, standIns });
    const shared = catalogs instanceof Catalogs ? compiled(catalogs) : undefined;
    const inUse = shared ?? new native.Catalogs(recipe.json);
    try {
      this.#gate = new native.Gate(inUse, settingsOf(settings), state);
    } finally {
      if (!shared) inUse.free();
    }
    this.#feeder = new Feeder(this.#gate);
    this.#knowsVendor = Boolean(settings.from);
    insides.set(this, { gate: this.#gate, knowsVendor: this.#knowsVendor });
  }

  /**
   * Reads the next piece of the model's answer, and gives what it makes certain. An object is a parsed message or a list
   * of them, or under `from` an event or a reply of that SDK.
   */
  push(chunk: string | object): Event[] {
    return this.#feeder.push(toText(chunk, this.#knowsVendor)) ?? [];
  }

  /** Reads a whole tool call, with its arguments parsed or as JSON text. A call that holds no UI gives nothing. */
  pushCall(name: string, args: string | object): Event[] {
    return toEvents(this.#gate.push_call(name, typeof args === "string" ? args : JSON.stringify(args)));
  }

  /** Closes one answer, and keeps the surfaces for the next. Pass `stop` if you know that it was cut, refused or failed. */
  endTurn(stop?: Stop): Turn {
    const held = this.#feeder.flush();
    const [lines, turn, history = null] = this.#gate.end_turn(stop && JSON.stringify(stop));
    return { ...JSON.parse(turn), history, events: held.concat(toEvents(lines)) };
  }

  /** Takes note of a client's `action`, `error` or data model. A message that it has refused is now owed. */
  observe(message: object | string): void {
    this.#gate.observe(typeof message === "string" ? message : JSON.stringify(message ?? null));
  }

  /** Takes note of a value that you have written to a surface's data yourself. Nothing is forwarded. */
  setData(surface: string, path: string, value: unknown): void {
    this.#gate.set_data(surface, path, JSON.stringify(value) ?? "null");
  }

  /** A copy of a surface's components and data, if there is such a surface. */
  surface(id: string): Snapshot | undefined {
    return JSON.parse(this.#gate.surface(id)) ?? undefined;
  }

  /** The ids of the surfaces, sorted. */
  get surfaces(): string[] {
    return this.#gate.surfaces();
  }

  /** What the model must still send for the screen to be the one that it meant. */
  get owed(): Debt[] {
    return JSON.parse(this.#gate.owed());
  }

  /** A prompt that asks for what is owed now, or null if nothing is. */
  get feedback(): string | null {
    return this.#gate.feedback() ?? null;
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

  /** The same, at the end of a block with `using`. */
  [Symbol.dispose](): void {
    this.free();
  }
}

/** Checks one whole answer, as `emitgate check` does. It only judges, so `onError` is `reject` by default. */
export function check(text: string | object, options: Options = {}): { faults: Fault[]; summary: Summary } {
  const gate = new Gate({ requireMessages: true, ...plain(options), onError: options.onError ?? "reject", faultsOnly: true });
  try {
    const [early, { events, summary }] = [gate.push(text), gate.endTurn()];
    return { faults: early.concat(events) as Fault[], summary };
  } finally {
    gate.free();
  }
}

/** What a vendor's own word for why an answer ended means, such as `length` or `end_turn`. With no word there is no stop. */
export function stopOf(reason: string | null | undefined): Stop | undefined {
  return reason ? (JSON.parse(native.stop_of(reason)) ?? undefined) : undefined;
}

/** A message as a part of an A2A message or artifact, in that version of A2A. */
export function a2aPart(message: Message, version: "0.3" | "1.0" = "0.3"): object {
  return JSON.parse(native.a2a_part(message.json, version));
}

/** A fault as the protocol's own `VALIDATION_FAILED` message. */
export function validationFailed(fault: Fault, protocol: Protocol = "v0.9"): object {
  return JSON.parse(native.validation_failed(JSON.stringify(fault), protocol));
}
