// Makes the package's scripts from its source and the modules in wasm/: ES modules in lib/, and the same for `require` in cjs/.
import { exec, execSync } from "node:child_process";
import { copyFileSync, globSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { promisify } from "node:util";
import { buildSync } from "esbuild";

const run = promisify(exec);

const MODULES = ["emitgate", "engine", "tools"];

/** Functions with like names have like code, which compresses best side by side. Further inlining would undo that gain. */
async function shrink(name) {
  const file = `wasm/${name}_bg.wasm`;
  await run(`npx wasm-opt ${file} -Oz --one-caller-inline-max-function-size 0 --reorder-functions-by-name --strip-debug -o ${file}`);
}

/**
 * Gives Node each module as text that is required, which a bundler takes along, and not as a file, which it leaves
 * behind. Each has a script of its own, so that it is read only when it is needed.
 */
function embed(name) {
  const base64 = readFileSync(`wasm/${name}_bg.wasm`, "base64");
  writeFileSync(`wasm/${name}.base64.json`, JSON.stringify(base64));
  writeFileSync(`wasm/${name}.bytes.cjs`, `module.exports = () => Buffer.from(require("./${name}.base64.json"), "base64");\n`);
  writeFileSync(`wasm/${name}.bytes.d.cts`, "declare function bytes(): BufferSource;\nexport = bytes;\n");
}

/** Tells TypeScript what workerd gives for an import of the file. */
function declare(name) {
  writeFileSync(`wasm/${name}_bg.d.wasm.ts`, "declare const module: WebAssembly.Module;\nexport default module;\n");
}

function buildForRequire() {
  const exclude = ["lib/*web.*", "lib/*workerd.*", "lib/command.*", "wasm/*_bg.*"];
  const entryPoints = globSync("{lib,wasm}/*.js", { exclude });
  buildSync({ entryPoints, format: "cjs", platform: "node", outbase: ".", outdir: "cjs" });
  for (const file of globSync("{lib,wasm}/*.d.ts", { exclude })) copyFileSync(file, `cjs/${file}`);
  for (const name of MODULES) writeFileSync(`cjs/wasm/${name}.bytes.cjs`, `module.exports = require("../../wasm/${name}.bytes.cjs");\n`);
  const imports = { "#emitgate": "./lib/node.js", "#tools": "./lib/tools-node.js" };
  writeFileSync("cjs/package.json", JSON.stringify({ type: "commonjs", imports }));
}

for (const folder of ["lib", "cjs"]) rmSync(folder, { recursive: true, force: true });
await Promise.all(MODULES.map(shrink));
for (const name of MODULES) {
  embed(name);
  declare(name);
}
execSync("npx tsc", { stdio: "inherit" });
buildForRequire();
