// The module comes as text in a script, which a bundler takes along, and not as a file, which it leaves behind.
import base64 from "../wasm/base64.cjs";
import { initSync } from "../wasm/emitgate.js";

initSync({ module: Buffer.from(base64, "base64") });

export * from "./index.js";
