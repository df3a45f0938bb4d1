// Makes a tarball in dist/: `node pack.js` the npm package, and `node pack.js PROGRAM` this platform's package of the command.
import { execSync } from "node:child_process";
import { cpSync, mkdtempDisposableSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import manifest from "./package.json" with { type: "json" };

/** Those that the release workflow builds. */
const PLATFORMS = ["darwin-arm64", "darwin-x64", "linux-arm64", "linux-x64", "win32-x64"];

const root = join(import.meta.dirname, "../..");
const { version, license } = manifest;

/** `files` gives each name in the package the path of what goes there. */
function pack(fields, files) {
  using folder = mkdtempDisposableSync(join(tmpdir(), "emitgate-"));
  for (const name of ["LICENSE-APACHE", "LICENSE-MIT"]) cpSync(join(root, name), join(folder.path, name));
  for (const [name, path] of Object.entries(files)) cpSync(path, join(folder.path, name), { recursive: true });
  writeFileSync(join(folder.path, "package.json"), JSON.stringify(fields, null, 2));
  execSync(`npm pack --silent "${folder.path}"`, { cwd: join(root, "dist"), stdio: "inherit" });
}

/** The platform packages are added only here, so that a checkout installs without them. */
function packLibrary() {
  const optionalDependencies = Object.fromEntries(PLATFORMS.map((platform) => [`@emitgate/${platform}`, version]));
  const files = { "README.md": join(root, "docs/javascript.md") };
  for (const name of ["cjs", "lib", "wasm"]) files[name] = join(import.meta.dirname, name);
  pack({ ...manifest, optionalDependencies, scripts: undefined, devDependencies: undefined }, files);
}

function packCommand(program) {
  const { platform, arch } = process;
  const fields = {
    name: `@emitgate/${platform}-${arch}`,
    version,
    description: `The emitgate command for ${platform} on ${arch}`,
    license,
    os: [platform],
    cpu: [arch],
    libc: platform === "linux" ? ["glibc"] : undefined,
    preferUnplugged: true,
  };
  pack(fields, { [basename(program)]: program });
}

const [program] = process.argv.slice(2);
if (program) packCommand(program);
else packLibrary();
