// A middleware for AG-UI agents.
import { Middleware, defaultApplyEvents, transformChunks, type AbstractAgent, type BaseEvent, type RunAgentInput } from "@ag-ui/client";
import { EMPTY, Observable, catchError, concat, concatMap, defer, finalize, from, map, reduce, tap, throwError } from "rxjs";
import "#emitgate";
import * as native from "../wasm/emitgate.js";
import { Relay, wellFormed, type AdapterOptions } from "./relay.js";

export type { AdapterOptions };

/**
 * Lets only checked UI reach the official A2UI middleware, and runs the agent again while it owes something.
 *
 * The last middleware that an agent is given is the first to see its events:
 * `agent.use(new A2UIMiddleware(), new EmitgateMiddleware())`.
 */
export class EmitgateMiddleware extends Middleware {
  readonly #relay: Relay;

  constructor(options: AdapterOptions = {}) {
    super();
    this.#relay = new Relay(options);
    // A mistake in the options throws now, and not in the first run.
    this.#guard({}).free();
  }

  #guard({ context, messages }: Partial<RunAgentInput>): native.AgUiGuard {
    const { catalogs, settings, retries } = this.#relay;
    return new native.AgUiGuard(catalogs, settings, retries, wellFormed({ context, messages }));
  }

  run(input: RunAgentInput, next: AbstractAgent): Observable<BaseEvent> {
    return defer(() => {
      // The client leaves activities out of the input, and a run may update or patch one.
      const activities = next.messages.filter(({ role }) => role === "activity");
      const guard = this.#guard({ ...input, messages: [...activities, ...input.messages] });
      return this.#attempt(guard, input, next).pipe(finalize(() => guard.free()));
    });
  }

  #attempt(guard: native.AgUiGuard, input: RunAgentInput, next: AbstractAgent): Observable<BaseEvent> {
    const passed: BaseEvent[] = [];
    const end = () => this.#relay.read<BaseEvent>(guard.end());
    const events = concat(
      defer(() => next.run(input)).pipe(concatMap((event) => this.#relay.push(guard, event))),
      defer(end),
    ).pipe(
      catchError((error) => {
        const last = end();
        const isFinished = last.some(({ type }) => type === "RUN_FINISHED");
        return concat(last, isFinished ? EMPTY : throwError(() => error));
      }),
      tap((event) => passed.push(event)),
    );
    const retry = () => {
      const feedback = guard.retry();
      if (feedback === undefined) return EMPTY;
      return inputAfter(input, passed, feedback, next).pipe(concatMap((again) => this.#attempt(guard, again, next)));
    };
    return concat(events, defer(retry));
  }
}

/** The input of a retry: the thread as the events have left it, ending in the feedback. */
function inputAfter(input: RunAgentInput, events: BaseEvent[], feedback: string, agent: AbstractAgent): Observable<RunAgentInput> {
  const thread = { messages: input.messages, state: input.state };
  const holder = Object.create(agent, { messages: { value: thread.messages }, state: { value: thread.state } });
  return defaultApplyEvents(input, from(events).pipe(transformChunks()), holder, []).pipe(
    reduce((old, { messages, state }) => ({ messages: messages ?? old.messages, state: state ?? old.state }), thread),
    map(({ messages, state }) => {
      const runId = crypto.randomUUID();
      const said = messages.filter(({ role }) => role !== "activity");
      if (said.at(-1)?.content !== feedback) said.push({ id: runId, role: "user", content: feedback });
      return { ...input, runId, state, messages: said, resume: undefined };
    }),
  );
}
