// Reads what `Gate.save` gives, into the form of `Renderer.surfaces`.
import { inOneSpelling } from "./renderers.js";

/** The data is a flat list: each value, then what has changed within it, one deeper. */
function dataOf(entries) {
  const open = [{}];
  for (const { depth, key, json, base, length, deleted } of entries) {
    const holder = open[depth];
    if (deleted) {
      delete holder[key];
      continue;
    }
    const text = json ?? base ?? (length === undefined ? "{}" : "[]");
    const value = JSON.parse(text);
    if (length !== undefined) value.length = length;
    holder[key] = value;
    open[depth + 1] = value;
  }
  return open[0][""];
}

/** The core of 1.0 takes a component's catalog and metadata out of it. */
function asHeld(component, dialect) {
  if (dialect === "v0.8" || dialect === "v0.9") return component;
  const members = Object.entries(component).filter(([key]) => !/^@?(catalogId|metadata)$/.test(key));
  return inOneSpelling(Object.fromEntries(members));
}

export function savedSurfaces(saved) {
  const { dialect, surfaces: all } = JSON.parse(saved).state;
  const live = all.filter(({ status }) => status === "live");
  const surfaces = live.map(({ id, root, nodes, data }) => {
    const components = nodes.filter(({ json }) => json !== null).map((node) => [node.id, asHeld(JSON.parse(node.json), dialect)]);
    return [id, { root, components: Object.fromEntries(components), data: dataOf(data) }];
  });
  return Object.fromEntries(surfaces);
}
