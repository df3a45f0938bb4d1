// Packs, lint, diff and `emitgate.toml`. They have a WebAssembly module of their own.
/// <reference lib="esnext.disposable" preserve="true" />
import "#emitgate";
import "#tools";
import * as native from "../wasm/tools.js";
import { Catalogs, plain, recipeOf, settingsOf, snakeCase, type Options } from "./gate.js";
import type { Fault } from "./types.js";

export interface ContractOptions extends Options {
  /** Which catalog it is. By default that is the first that was given, or else the basic one. */
  id?: string;
}

/** What a pack's author adds to it, or cuts it to. */
export interface PackOptions {
  /** Markdown to add to its rules. */
  rules?: readonly string[];
  /** Answers to add as examples. For a tool, each is the arguments of one call. */
  examples?: readonly string[];
  /** The only components to teach. */
  only?: readonly string[];
  /** The name of the render tool, if the model is to call that and not to write messages. */
  tool?: string;
  /** Teach the ids, the paths and the order of keys that the export for llguidance has. */
  forGrammar?: boolean;
}

/** What an export is cut to. */
export interface ExportOptions {
  /** The only components to allow. */
  only?: readonly string[];
  /** The most components in an answer under the grammar. It is 50 by default. */
  maxComponents?: number;
  /** The id of the surface that the grammar creates. It is `main` by default. */
  surface?: string;
}

/** A schema or a grammar. */
export interface Export {
  /** In a schema, the order of keys matters. */
  text: string;
  /** What the catalog allows and it cannot express, a sentence each. */
  notes: string[];
}

export interface ToolDefinition {
  name: string;
  description: string;
  /** A JSON Schema. */
  parameters: Record<string, unknown>;
}

/** One difference between two catalogs. */
export interface Change {
  /** Whether a stream that was valid no longer is. */
  impact: "breaking" | "cannot-tell" | "safe";
  /** Where it is, such as `Button.action.event`. */
  place: string;
  what: string;
}

function toFaults(json: string): Fault[] {
  return JSON.parse(json).map((fault: object) => ({ event: "fault", ...fault }));
}

/** One catalog as a contract that models must follow. It takes the options of a gate, so one object serves both. */
export class Contract {
  readonly #contract: native.Contract;

  constructor(options: ContractOptions = {}) {
    const { id, catalogs, schema, childProperties, standIns, ...settings } = plain(options);
    const { json, clients } = recipeOf(catalogs ?? [], { schema, childProperties, standIns });
    this.#contract = new native.Contract(json, clients, id, settingsOf(settings));
  }

  /** The id that streams use for it. */
  get id(): string {
    return this.#contract.id();
  }

  /** Its hash, which `emitgate.toml` can pin. */
  get sha256(): string {
    return this.#contract.sha256();
  }

  /** The system prompt that teaches it, as Markdown. It throws if an example has an error. */
  pack(options: PackOptions = {}): string {
    return this.#contract.pack(JSON.stringify(snakeCase(options)));
  }

  /** The render tool that goes with that pack. */
  toolDefinition(options: PackOptions = {}): ToolDefinition {
    return JSON.parse(this.#contract.tool_definition(JSON.stringify(snakeCase(options))));
  }

  /** The faults of the examples in any Markdown, the components that it never shows, and a stale hash. */
  checkPack(pack: string, { tool }: Pick<PackOptions, "tool"> = {}): Fault[] {
    return toFaults(this.#contract.check_pack(pack, tool));
  }

  /** A schema for one message, or a grammar for a whole answer, that a model's decoding can be held to. */
  export(target: "json-schema" | "llguidance", options: ExportOptions = {}): Export {
    return JSON.parse(this.#contract.export(target, JSON.stringify(snakeCase(options))));
  }

  /** What makes it hard for models to follow. Each fault's `pointer` leads into the catalog's JSON. */
  lint(): Fault[] {
    return toFaults(this.#contract.lint());
  }

  /** The changes from this catalog to a newer one, the breaking ones first. */
  diff(newer: Contract): Change[] {
    if (!(newer instanceof Contract)) throw new TypeError("give it another Contract");
    return JSON.parse(this.#contract.diff(newer.#contract));
  }

  /** Gives its memory back now, at the end of a block with `using`. */
  [Symbol.dispose](): void {
    this.#contract.free();
  }
}

function nearestSettings(): string | undefined {
  const { existsSync } = process.getBuiltinModule("node:fs");
  const { dirname, join } = process.getBuiltinModule("node:path");
  for (let folder = process.cwd(); ; folder = dirname(folder)) {
    const path = join(folder, "emitgate.toml");
    if (existsSync(path)) return path;
    if (folder === dirname(folder)) return undefined;
  }
}

function camelCase(object: object): object {
  const rename = (key: string) => key.replace(/-(.)/g, (_, letter: string) => letter.toUpperCase());
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [rename(key), value]));
}

/** The options that an `emitgate.toml` gives: this one, or else the nearest from the working folder upward. It needs Node. */
export function readSettings(path: string | undefined = nearestSettings()): Options {
  if (path === undefined) return {};
  const { readFileSync } = process.getBuiltinModule("node:fs");
  const { sep } = process.getBuiltinModule("node:path");
  const { recipe, options } = JSON.parse(native.read_settings(path.replaceAll(sep, "/"), { read: readFileSync }));
  return {
    catalogs: new Catalogs(recipe.files, { childProperties: recipe.child_properties, standIns: recipe.stand_ins }),
    protocol: options.protocol ?? undefined,
    framing: options.framing,
    rules: options.rules,
    limits: camelCase(options.limits),
  };
}
