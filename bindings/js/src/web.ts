import init from "../wasm/emitgate.js";
import { preload, setEngineSource } from "./engine.js";

const engine = new URL("../wasm/engine_bg.wasm", import.meta.url);

function failure(status: number): Error {
  return new Error(`cannot load ${engine}: status ${status}`);
}

/** A page may block only for text. In this character set, the low byte of each character is the byte that was sent. */
function now(): BufferSource {
  const request = new XMLHttpRequest();
  request.open("GET", engine, false);
  request.overrideMimeType("text/plain; charset=x-user-defined");
  request.send();
  if (request.status !== 200) throw failure(request.status);
  const text = request.responseText;
  return new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
}

async function soon(): Promise<WebAssembly.Module> {
  const response = await fetch(engine);
  if (!response.ok) throw failure(response.status);
  return WebAssembly.compile(await response.arrayBuffer());
}

setEngineSource({ now, soon });

// A host that cannot block, such as a service worker, must have the engine from the start.
const canBlock = typeof XMLHttpRequest === "function";
await Promise.all([init({ module_or_path: new URL("../wasm/emitgate_bg.wasm", import.meta.url) }), canBlock || preload()]);

export * from "./index.js";
