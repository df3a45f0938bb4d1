import init from "../wasm/emitgate.js";

await init();

export * from "./index.js";
