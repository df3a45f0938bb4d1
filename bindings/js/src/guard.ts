// One turn as a stream.
import { Gate, plain, type Options } from "./gate.js";
import { CANCELLED, Reading, STOPPED } from "./reading.js";
import type { Chunk, Event, Stop, Turn } from "./types.js";

export interface GuardOptions extends Options {
  /** A gate to use in place of a new one, for a later turn of its conversation. The other options are then its own. */
  gate?: Gate;
  /** Called when the turn has ended, however it ends. */
  onTurn?: (turn: Turn, gate: Gate) => void;
}

/** One turn as a stream: `response.body.pipeThrough(guard({ catalogs }))`. A chunk may be a stop, which says why it ended. */
export function guard(guardOptions: GuardOptions = {}): TransformStream<Chunk, Event> {
  const { gate: given, onTurn, ...options } = plain(guardOptions);
  const gate = given ?? new Gate(options);
  const reading = new Reading(gate);
  let turn: Turn | undefined;
  const end = (stop?: Stop, controller?: TransformStreamDefaultController<Event>) => {
    if (turn) return;
    turn = gate.endTurn(stop);
    turn.events.forEach((event) => controller?.enqueue(event));
    onTurn?.(turn, gate);
    // One that the caller has seen may be kept for the next turn.
    if (!given && !onTurn) gate.free();
  };
  const transformer: Transformer<Chunk, Event> & { cancel(): void } = {
    transform(chunk, controller) {
      gate.push(reading.textOf(chunk)).forEach((event) => controller.enqueue(event));
      if (gate.stopped) {
        end(STOPPED, controller);
        controller.terminate();
      }
    },
    flush: (controller) => end(reading.stop, controller),
    cancel: () => end(CANCELLED),
  };
  return new TransformStream(transformer);
}
