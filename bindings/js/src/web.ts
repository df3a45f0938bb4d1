import init from "../wasm/emitgate.js";

await init({ module_or_path: new URL("../wasm/emitgate_bg.wasm", import.meta.url) });

export * from "./index.js";
