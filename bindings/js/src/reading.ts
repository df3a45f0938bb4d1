// What the chunks of one answer may be, and why it may end.
import { toText } from "./crossing.js";
import { insides, type Gate } from "./gate.js";
import type { Chunk, Stop } from "./types.js";

export const STOPPED: Stop = { stop: "cut", reason: "stopped at the first error" };
export const BROKEN: Stop = { stop: "cut", reason: "the connection failed" };
export const CANCELLED: Stop = { stop: "cut", reason: "the stream was cancelled" };

function isStop(chunk: object): chunk is Stop {
  return "stop" in chunk && typeof chunk.stop === "string";
}

export class Reading {
  /** Why the model stopped, once a chunk has said so. */
  stop?: Stop;
  readonly #knowsVendor: boolean;

  constructor(gate: Gate) {
    this.#knowsVendor = insides.get(gate)?.knowsVendor ?? false;
  }

  /** What the gate is to read of a chunk. */
  textOf(chunk: Chunk): string | ArrayBufferView {
    if (chunk === null || chunk === undefined) return "";
    if (typeof chunk !== "object" || !isStop(chunk)) return toText(chunk, this.#knowsVendor);
    this.stop = chunk;
    return "";
  }
}
