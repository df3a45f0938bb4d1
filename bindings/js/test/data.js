import { readFileSync } from "node:fs";
import { join } from "node:path";

const fixtures = process.env.EMITGATE_FIXTURES ?? join(import.meta.dirname, "../../../fixtures");
export const fixture = (name) => readFileSync(join(fixtures, name), "utf8");

/** The labelled cases: those beside the corpus if it is at hand, and else the project's own. */
export function cases() {
  const folder = process.env.EMITGATE_CORPUS ? join(process.env.EMITGATE_CORPUS, "../cases") : join(fixtures, "cases");
  const json = (name) => JSON.parse(readFileSync(join(folder, name), "utf8"));
  return Object.entries(json("expected.json")).map(([name, label]) => {
    const [options, args] = [{}, [...(label.args ?? [])]];
    while (args.length) {
      const flag = args.shift().slice(2);
      if (flag === "catalog") options.catalogs = [json(`../${args.shift()}`)];
      else options[flag] = ["continued", "stateless"].includes(flag) || args.shift();
    }
    return { name, text: readFileSync(join(folder, name)), options, ...label };
  });
}
