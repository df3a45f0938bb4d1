// workerd compiles no WebAssembly at run time, but gives an imported file as a compiled module.
import { initSync } from "../wasm/emitgate.js";
import module from "../wasm/emitgate_bg.wasm";

initSync({ module });

export * from "./index.js";
