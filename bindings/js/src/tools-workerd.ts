import { initSync } from "../wasm/tools.js";
import module from "../wasm/tools_bg.wasm";

initSync({ module });
