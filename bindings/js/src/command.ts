#!/usr/bin/env node
// Starts the `emitgate` command, which is in the package for this platform.
import { spawnSync } from "node:child_process";
import { createRequire } from "node:module";

const platform = `@emitgate/${process.platform}-${process.arch}`;
const isWindows = process.platform === "win32";

function findProgram(): string {
  try {
    return createRequire(import.meta.url).resolve(`${platform}/emitgate${isWindows ? ".exe" : ""}`);
  } catch {
    console.error(`error: the emitgate command is in ${platform}, which is not installed. Install without --omit=optional, or build it with cargo.`);
    process.exit(2);
  }
}

const program = findProgram();
const args = process.argv.slice(2);
// The program takes this process's place, so that signals and pipes are its own. Windows cannot do that.
if (!isWindows) process.execve?.(program, [program, ...args], process.env);
const { status, error } = spawnSync(program, args, { stdio: "inherit" });
if (error) console.error(`error: ${error.message}`);
process.exit(status ?? 2);
