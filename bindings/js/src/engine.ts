// The engine is the second WebAssembly module. It checks a user's own schemas, and is loaded when one first comes.
import * as engine from "../wasm/engine.js";

/** How a host gets the engine's module. */
interface Source {
  /** Gets it at once, since catalogs are compiled in a constructor. */
  now(): engine.SyncInitInput;
  /** Gets it without blocking, where that takes another way. */
  soon?(): Promise<engine.SyncInitInput>;
}

let source: Source;
let isLoaded = false;

export function setEngineSource(given: Source): void {
  source = given;
}

function start(module: engine.SyncInitInput): void {
  engine.initSync({ module });
  isLoaded = true;
}

/** The gate's module calls this whenever it needs the engine. */
export function loadedEngine(): object {
  if (!isLoaded) start(source.now());
  return engine;
}

/**
 * Loads now what catalogs and schemas of your own need. It is never required, but without it a browser blocks for the
 * download when the first of them is compiled.
 */
export async function preload(): Promise<void> {
  if (!isLoaded) start(source.soon ? await source.soon() : source.now());
}
