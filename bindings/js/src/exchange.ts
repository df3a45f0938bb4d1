// One request from the user, through as many answers as it takes.
import * as native from "../wasm/emitgate.js";
import { Feeder, toEvents } from "./crossing.js";
import { Gate, insides, plain, type Options } from "./gate.js";
import { BROKEN, CANCELLED, Reading, STOPPED } from "./reading.js";
import type { Chunk, Event, Outcome, Request, Stop } from "./types.js";

/** One answer of the model: its chunks, a response whose body they are, or the whole of it. */
export type Answer = Iterable<Chunk> | AsyncIterable<Chunk> | ReadableStream<Chunk> | Response | Chunk;

type Ask = (request: Request) => Answer | PromiseLike<Answer>;

export interface ExchangeOptions extends Options {
  /** A gate to use in place of a new one, for a later request of its conversation. The other options are then its own. */
  gate?: Gate;
  /** The most times that the model is asked again. It is 2 by default. */
  retries?: number;
}

/**
 * Asks the model until nothing is owed, and gives the events of all its answers and then the outcome.
 *
 * The stream is cancelled if the answer cannot be worth finishing, or if the reader stops early.
 * An error from the model is thrown after the turn's last events.
 */
export function exchange(ask: Ask, exchangeOptions: ExchangeOptions = {}): AsyncGenerator<Event | Outcome, void> {
  const { gate, retries = 2, ...options } = plain(exchangeOptions);
  return new Answers(gate ?? new Gate(options), retries).run(ask, !gate);
}

/** The least of an iterator, sync or async. */
interface Chunks {
  next(): IteratorResult<Chunk> | Promise<{ done?: boolean; value?: Chunk }>;
  return?(): unknown;
}

async function chunksOf(answer: Answer): Promise<Chunks> {
  if (typeof answer !== "object" || answer === null || ArrayBuffer.isView(answer)) return [answer].values();
  if ("getReader" in answer) {
    // Not every browser can iterate a stream.
    const reader = answer.getReader();
    return { next: () => reader.read(), return: () => reader.cancel() };
  }
  if (Symbol.asyncIterator in answer) return answer[Symbol.asyncIterator]();
  if (Symbol.iterator in answer) return answer[Symbol.iterator]();
  if (!("bodyUsed" in answer)) return [answer].values();
  if (!answer.ok) throw new Error(`the model's server answered ${answer.status}: ${await answer.text()}`);
  return chunksOf(answer.body);
}

/** This is not waited for, since half of a tee is cancelled only once the other is too. Its failure changes nothing. */
function cancel(chunks: Chunks, controller: AbortController): void {
  if (controller.signal.aborted) return;
  new Promise((resolve) => resolve(chunks.return?.())).catch(() => {});
  controller.abort();
}

class Answers {
  readonly #gate: Gate;
  readonly #inside: native.Gate;
  readonly #exchange: native.Exchange;
  readonly #feeder: Feeder;
  #isReading = false;
  #outcome?: Outcome;

  constructor(gate: Gate, retries: number) {
    const inside = insides.get(gate)?.gate;
    if (!inside) throw new TypeError("gate is a Gate");
    const exchange = new native.Exchange(String(retries));
    this.#gate = gate;
    this.#inside = inside;
    this.#exchange = exchange;
    this.#feeder = new Feeder({
      push_text: (text) => exchange.push_text(inside, text),
      push_bytes: (bytes) => exchange.push_bytes(inside, bytes),
    });
  }

  async *run(ask: Ask, ownsGate: boolean): AsyncGenerator<Event | Outcome, void> {
    try {
      while (!this.#outcome) {
        const controller = new AbortController();
        const answer = await ask({ ...JSON.parse(this.#exchange.request()), signal: controller.signal });
        yield* this.#read(await chunksOf(answer), controller);
      }
      yield this.#outcome;
    } finally {
      this.#exchange.free();
      if (ownsGate) this.#gate.free();
    }
  }

  /** A stream that is given up is cancelled before the last events are given, since their reader may be slow. */
  async *#read(chunks: Chunks, controller: AbortController): AsyncGenerator<Event, void> {
    const reading = new Reading(this.#gate);
    this.#isReading = true;
    try {
      for (let next = await chunks.next(); !next.done; next = await chunks.next()) {
        const events = this.#feeder.push(reading.textOf(next.value));
        if (!events) continue;
        const hasStopped = this.#gate.stopped;
        if (hasStopped) cancel(chunks, controller);
        for (const event of events) yield event;
        if (hasStopped) {
          reading.stop = STOPPED;
          break;
        }
      }
      yield* this.#end(reading.stop);
    } catch (error) {
      cancel(chunks, controller);
      if (this.#isReading) yield* this.#end(BROKEN);
      throw error;
    } finally {
      // Only a reader that has stopped early leaves the answer open.
      if (this.#isReading) {
        cancel(chunks, controller);
        this.#gate.endTurn(CANCELLED);
      }
    }
  }

  #end(stop?: Stop): Event[] {
    const held = this.#feeder.flush();
    const [lines, outcome, history = null] = this.#exchange.end_answer(this.#inside, stop && JSON.stringify(stop));
    this.#isReading = false;
    if (outcome) this.#outcome = { event: "outcome", ...JSON.parse(outcome), history };
    return held.concat(toEvents(lines));
  }
}
