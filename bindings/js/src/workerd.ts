// workerd compiles no WebAssembly at run time, but gives an imported file as a compiled module.
import { initSync } from "../wasm/emitgate.js";
import module from "../wasm/emitgate_bg.wasm";
import engine from "../wasm/engine_bg.wasm";
import { setEngineSource } from "./engine.js";

initSync({ module });
setEngineSource({ now: () => engine });

export * from "./index.js";
