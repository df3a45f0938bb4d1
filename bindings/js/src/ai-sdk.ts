// A language-model middleware for the Vercel AI SDK.
import type { LanguageModelMiddleware } from "ai";
import "#emitgate";
import * as native from "../wasm/emitgate.js";
import { Relay, wellFormed, type AdapterOptions } from "./relay.js";
import type { Outcome, Request } from "./types.js";

type Wrapping = Parameters<NonNullable<LanguageModelMiddleware["wrapStream"]>>[0];
type Params = Wrapping["params"];
type Streamed = Awaited<ReturnType<Wrapping["doStream"]>>;
type Generated = Awaited<ReturnType<Wrapping["doGenerate"]>>;
type Part = Streamed["stream"] extends ReadableStream<infer P> ? P : never;
type Parts = AsyncIterable<Part> | Iterable<Part>;

export interface MiddlewareOptions extends AdapterOptions {
  /** Called when the last answer to a call of the model has ended. */
  onOutcome?: (outcome: Outcome) => void;
}

/** The parts that the guard reads. Any other goes on as it is, unless it is a retry's. */
const GUARDED = /^(text-|tool-input-|tool-call$|finish$)/;

/**
 * Lets only checked UI out of a model, and asks it again while it owes something:
 * `wrapLanguageModel({ model, middleware: emitgateMiddleware() })`.
 */
export function emitgateMiddleware({ onOutcome, ...options }: MiddlewareOptions = {}): LanguageModelMiddleware {
  const relay = new Relay(options);
  // A mistake in the options throws now, and not in the first call.
  newGuard(relay, []).free();
  return {
    specificationVersion: "v4",
    async wrapStream({ model, params }) {
      const stop = new AbortController();
      const abortSignal = params.abortSignal ? AbortSignal.any([params.abortSignal, stop.signal]) : stop.signal;
      const first = await model.doStream({ ...params, abortSignal });
      const ask = async (again: Params) => (await model.doStream({ ...again, abortSignal })).stream;
      const parts = new Answers(relay, params, onOutcome).run(first.stream, ask);
      const stream = new ReadableStream<Part>({
        async pull(controller) {
          const { done, value } = await parts.next();
          if (done) controller.close();
          else controller.enqueue(value);
        },
        async cancel(reason) {
          stop.abort(reason);
          await parts.return();
        },
      });
      return { ...first, stream };
    },
    async wrapGenerate({ doGenerate, model, params }) {
      const first = await doGenerate();
      const ask = async (again: Params) => partsOf(await model.doGenerate(again));
      const result: Generated = { ...first, content: [] };
      for await (const part of new Answers(relay, params, onOutcome).run(partsOf(first), ask)) add(result, part);
      return result;
    },
  };
}

function newGuard({ catalogs, settings, retries }: Relay, prompt: Params["prompt"]): native.AiSdkGuard {
  const said = prompt.flatMap(({ role, content }) =>
    role === "assistant" ? { role, content: content.filter(({ type }) => type === "text" || type === "tool-call") } : [],
  );
  return new native.AiSdkGuard(catalogs, settings, retries, wellFormed(said));
}

class Answers {
  readonly #guard: native.AiSdkGuard;

  constructor(
    private readonly relay: Relay,
    private readonly params: Params,
    private readonly onOutcome?: (outcome: Outcome) => void,
  ) {
    this.#guard = newGuard(relay, params.prompt);
  }

  async *run(first: Parts, ask: (params: Params) => Promise<Parts>): AsyncGenerator<Part, void> {
    try {
      yield* this.#read(async () => first, true);
      while (!this.#guard.outcome()) yield* this.#read(() => ask(this.#again()), false);
    } finally {
      this.#guard.free();
    }
  }

  #again(): Params {
    const { messages }: Request = JSON.parse(this.#guard.request());
    const added = messages.map(({ role, content }) => ({ role, content: [{ type: "text" as const, text: content }] }));
    return { ...this.params, prompt: [...this.params.prompt, ...added] };
  }

  /** A retry that fails costs only what it would have mended. */
  async *#read(answer: () => Promise<Parts>, isFirst: boolean): AsyncGenerator<Part, void> {
    try {
      for await (const part of wholeCharacters(await answer())) {
        if (part.type === "error") this.#fail(part.error);
        if (GUARDED.test(part.type)) yield* this.relay.push(this.#guard, part);
        else if (isFirst) yield part;
        if (this.#guard.has_stopped()) break;
      }
    } catch (error) {
      if (this.params.abortSignal?.aborted) throw error;
      this.#fail(error);
      if (isFirst) {
        yield* this.#end();
        throw error;
      }
    }
    yield* this.#end();
  }

  #fail(error: unknown): void {
    this.#guard.push(wellFormed({ type: "error", error: error instanceof Error ? error.message : error }));
  }

  #end(): Part[] {
    const parts = this.relay.read<Part>(this.#guard.end());
    const outcome = this.#guard.outcome();
    if (outcome) this.onOutcome?.({ event: "outcome", ...JSON.parse(outcome) });
    return parts;
  }
}

/** Moves the first half of a surrogate pair to the delta that has the second. */
async function* wholeCharacters(parts: Parts): AsyncGenerator<Part, void> {
  let half = "";
  for await (const part of parts) {
    if (part.type !== "text-delta") {
      yield part;
      continue;
    }
    const text = half + part.delta;
    half = /[\ud800-\udbff]$/.test(text) ? text.slice(-1) : "";
    yield { ...part, delta: half ? text.slice(0, -1) : text };
  }
}

/** A whole answer as the parts of a stream. Its reasoning and the like are left as they are, for `add` to take back. */
function* partsOf({ content, finishReason, usage }: Generated): Generator<Part, void> {
  for (const [at, item] of content.entries()) {
    if (item.type !== "text") {
      yield item as Part;
      continue;
    }
    const id = String(at);
    yield { type: "text-start", id, providerMetadata: item.providerMetadata };
    yield { type: "text-delta", id, delta: item.text };
    yield { type: "text-end", id, citations: item.citations };
  }
  yield { type: "finish", finishReason, usage };
}

function add(result: Generated, part: Part): void {
  const block = result.content.findLast((item) => item.type === "text");
  if (part.type === "text-start") {
    result.content.push({ type: "text", text: "", providerMetadata: part.providerMetadata });
  } else if (part.type === "text-delta") {
    if (block) block.text += part.delta;
  } else if (part.type === "text-end") {
    if (block && part.citations) block.citations = part.citations;
  } else if (part.type === "finish") {
    result.finishReason = part.finishReason;
    result.usage = part.usage;
  } else {
    result.content.push(part as Generated["content"][number]);
  }
}
