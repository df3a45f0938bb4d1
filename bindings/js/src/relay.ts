// What the adapters for frameworks share.
import type * as native from "../wasm/emitgate.js";
import { Catalogs, compiled, plain, settingsOf, type Options } from "./gate.js";
import type { Fault } from "./types.js";

export interface AdapterOptions extends Omit<Options, "from" | "state" | "progressive" | "faultsOnly"> {
  /** The most times that the model is asked again. It is 2 by default. */
  retries?: number;
  /** Called with each error and warning. */
  onFault?: (fault: Fault) => void;
}

/** An adapter's options, with its catalogs compiled once. */
export class Relay {
  readonly catalogs: native.Catalogs;
  readonly settings: string;
  readonly retries: string;
  readonly #onFault?: (fault: Fault) => void;

  constructor(options: AdapterOptions) {
    const { retries = 2, onFault, catalogs = [], schema, childProperties, standIns, ...settings } = plain(options);
    this.catalogs = compiled(catalogs instanceof Catalogs ? catalogs : new Catalogs(catalogs, { schema, childProperties, standIns }));
    this.settings = settingsOf(settings);
    this.retries = String(retries);
    this.#onFault = onFault;
  }

  /** Gives an event to a guard, and gives the events to pass on. If it is among them, it is the same object. */
  push<T>(guard: { push(json: string): string[] }, event: T): T[] {
    const json = JSON.stringify(event);
    return this.read(guard.push(json), (text) => (text === json ? event : JSON.parse(text)));
  }

  /** Reports the faults among what a guard has given, and gives the events. */
  read<T>(relayed: string[], parse: (json: string) => T = JSON.parse): T[] {
    const events = [];
    for (const text of relayed) {
      if (text[0] === "f") this.#onFault?.({ event: "fault", ...JSON.parse(text.slice(1)) });
      else events.push(parse(text));
    }
    return events;
  }
}

/** JSON for the module to read whole, which takes no half of a surrogate pair. */
export function wellFormed(value: unknown): string {
  return JSON.stringify(value, (_, it) => (typeof it === "string" ? it.toWellFormed() : it));
}
