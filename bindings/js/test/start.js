// The time to import the package and to check a first answer, each as the best of many fresh processes.
import { execFileSync } from "node:child_process";
import { fixture } from "./data.js";

const RUNS = 40;
const OPTIONS = { "the basic catalog": {}, "a catalog to load": { catalogs: ["ops"] } };

/** Milliseconds on the clock, and of the main thread's CPU. */
function now() {
  const { user, system } = process.threadCpuUsage();
  return { wall: performance.now(), cpu: (user + system) / 1000 };
}

async function measure(options) {
  const text = fixture("good/harbour.jsonl");
  const start = now();
  const { check } = await import("emitgate");
  const imported = now();
  check(text, options);
  return { start, imported, checked: now() };
}

function report(title) {
  const runs = Array.from({ length: RUNS }, () => JSON.parse(execFileSync(process.execPath, [import.meta.filename, title])));
  for (const clock of ["wall", "cpu"]) {
    const best = (from, to) => Math.min(...runs.map((run) => run[to][clock] - run[from][clock])).toFixed(0);
    console.log(`${title}, ${clock}: import ${best("start", "imported")} ms, check ${best("imported", "checked")} ms, both ${best("start", "checked")} ms`);
  }
}

const [title] = process.argv.slice(2);
if (title) console.log(JSON.stringify(await measure(OPTIONS[title])));
else Object.keys(OPTIONS).forEach(report);
