import init from "../wasm/tools.js";

await init({ module_or_path: new URL("../wasm/tools_bg.wasm", import.meta.url) });
