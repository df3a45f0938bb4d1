import { readFileSync } from "node:fs";
import { initSync } from "../wasm/emitgate.js";

initSync({ module: readFileSync(new URL("../wasm/emitgate_bg.wasm", import.meta.url)) });

export * from "./index.js";
