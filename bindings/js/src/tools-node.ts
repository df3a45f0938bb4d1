import bytes from "../wasm/tools.bytes.cjs";
import { initSync } from "../wasm/tools.js";

initSync({ module: bytes() });
