// Makes the package's scripts from its source and the module in wasm/: ES modules in lib/, and the same for `require` in cjs/.
import { execSync } from "node:child_process";
import { copyFileSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { buildSync } from "esbuild";

for (const folder of ["lib", "cjs"]) rmSync(folder, { recursive: true, force: true });

writeFileSync("wasm/base64.cjs", `module.exports = "${readFileSync("wasm/emitgate_bg.wasm", "base64")}";\n`);
writeFileSync("wasm/base64.d.cts", "declare const base64: string;\nexport = base64;\n");
writeFileSync("wasm/emitgate_bg.d.wasm.ts", "declare const module: WebAssembly.Module;\nexport default module;\n");
execSync("npx tsc", { stdio: "inherit" });

const isForNode = (file) => !/^(web|workerd)\./.test(file);
const files = readdirSync("lib").filter(isForNode).map((file) => `lib/${file}`);
files.push("wasm/emitgate.js", "wasm/emitgate.d.ts");
const scripts = files.filter((file) => file.endsWith(".js"));
buildSync({ entryPoints: scripts, format: "cjs", platform: "node", outbase: ".", outdir: "cjs" });
for (const file of files.filter((file) => file.endsWith(".d.ts"))) copyFileSync(file, `cjs/${file}`);
writeFileSync("cjs/wasm/base64.cjs", 'module.exports = require("../../wasm/base64.cjs");\n');
writeFileSync("cjs/package.json", JSON.stringify({ type: "commonjs", imports: { "#emitgate": "./lib/node.js" } }));
