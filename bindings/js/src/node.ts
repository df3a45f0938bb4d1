import gateBytes from "../wasm/emitgate.bytes.cjs";
import { initSync } from "../wasm/emitgate.js";
import engineBytes from "../wasm/engine.bytes.cjs";
import { setEngineSource } from "./engine.js";

initSync({ module: gateBytes() });
setEngineSource({ now: engineBytes });

export * from "./index.js";
