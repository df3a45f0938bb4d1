// Runs answers through a gate.
import { Gate } from "emitgate";

/** One turn, with all its events in `events`, and those of each sort apart. */
export function readTurn(gate, chunks, stop) {
  const early = chunks.flatMap((chunk) => gate.push(chunk));
  const turn = gate.endTurn(stop);
  const events = early.concat(turn.events);
  const messages = events.filter(({ event }) => event === "message");
  const faults = events.filter(({ event }) => event === "fault");
  const errors = faults.filter(({ severity }) => severity === "error");
  return { ...turn, events, messages, faults, errors, forwarded: messages.map(({ json }) => JSON.parse(json)) };
}

/** The only turn of a new gate. */
export function readAnswer(text, options) {
  const gate = new Gate(options);
  try {
    return readTurn(gate, [text]);
  } finally {
    gate.free();
  }
}
