// The official renderer's two cores, behind one face. They are the judges of what is safe to forward.
import { Catalog } from "@a2ui/web_core/catalog";
import { A2uiMessageProcessor } from "@a2ui/web_core/v0_8";
import { basicCatalog as basic09 } from "@a2ui/web_core/v0_9/basic_catalog";
import { MessageProcessor, basicCatalog as basic10 } from "@a2ui/web_core/v1_0";
import { fixture } from "./data.js";

/** Warnings of what only some renderers refuse. This one does. */
export const rules = { "catalog-alias": "deny", "bad-id": "deny" };

const mapValues = (entries, change) => Object.fromEntries([...entries].map(([key, value]) => [key, change(value)]));

/** The core of 1.0 reads two of the common keys with or without an `@`. */
export function inOneSpelling(component) {
  return Object.fromEntries(Object.entries(component).map(([key, value]) => [key.replace(/^@(checks|accessibility)$/, "$1"), value]));
}

class Unified {
  #processor;

  constructor(catalogs) {
    this.#processor = new MessageProcessor(catalogs);
  }

  /** The drafts of 1.0 differ from it in ways that this core lets pass, but for the name of the version. */
  apply(message) {
    this.#processor.processMessages([message.version === "v1.0" ? { ...message, version: "1.0" } : message]);
  }

  surfaces() {
    return mapValues(this.#processor.model.surfacesMap, ({ componentsModel, dataModel }) => ({
      root: "root",
      components: mapValues(componentsModel.entries, ({ id, type, properties }) => inOneSpelling({ ...properties, id, component: type })),
      data: dataModel.get("/"),
    }));
  }

  reached(surface) {
    const { componentsModel } = this.#processor.model.surfacesMap.get(surface);
    const ids = new Set(["root"]);
    for (const id of ids) {
      for (const child of componentsModel.getChildIds(id)) ids.add(child);
    }
    return ids;
  }
}

const withoutMaps = (value) => {
  if (Array.isArray(value)) return value.map(withoutMaps);
  return value instanceof Map ? mapValues(value, withoutMaps) : value;
};

class Legacy {
  #processor = new A2uiMessageProcessor();

  apply(message) {
    this.#processor.processMessages([message]);
  }

  surfaces() {
    return mapValues(this.#processor.surfaces, ({ rootComponentId, components, dataModel }) => ({
      root: rootComponentId,
      components: Object.fromEntries(components),
      data: withoutMaps(dataModel),
    }));
  }

  /** This core throws on a child that is missing, so only the root can be. */
  reached(surface) {
    const { rootComponentId, componentTree } = this.#processor.surfaces.get(surface);
    const ids = new Set([rootComponentId]);
    const visit = (value) => {
      if (!(value instanceof Object)) return;
      // In a list, the row follows the id.
      if ("dataContextPath" in value) ids.add(value.dataContextPath === "/" ? value.id : value.id.split(":")[0]);
      Object.values(value).forEach(visit);
    };
    visit(componentTree);
    return ids;
  }
}

const basicDraft = JSON.parse(fixture("../catalogs/v1.0-draft/basic.json"));
const loaded = new WeakMap();

function load(json) {
  if (!loaded.has(json)) loaded.set(json, Catalog.fromJson({ ...json, protocolVersion: "1.0" }, "1.0"));
  return loaded.get(json);
}

function hasAsPlainText(json, id) {
  const members = [...json.matchAll(/"(\w+)": *"([^"]*)"/g)];
  return members.some(([, key, value]) => value === id && !/^(id|root|componentId)$|child$/i.test(key));
}

/**
 * Whether a core has thrown on a message for one of the reasons that the gate leaves open:
 * - The v0.8 core wants a parent and its child in one message. The protocol does not, so where the model itself has
 *   parted them, or replaces the parent before the turn ends, its bytes go out as they are.
 * - Under `reject` a v0.8 parent goes out at once, and nothing is added to it.
 * - The v0.8 core takes any string that is a component's id for that component, so it finds a cycle in a Text "title"
 *   that says "title". The protocol has no such rule.
 * - No core is for the drafts of 1.0. The one that stands in for it wants ids to be identifiers, and they do not.
 */
function isForeseen(error, { json, verbatim }, { faults, messages }, { onError }) {
  if (error.message.includes("UAX #31")) return JSON.parse(json).version === "v1.0";
  const circular = /^Circular dependency for component "([^:"]+)/.exec(error.message)?.[1];
  if (circular) return messages.some((message) => hasAsPlainText(message.json, circular));
  if (!error.message.includes("references non-existent component")) return false;
  const has = (code) => faults.some((fault) => fault.code === code);
  return onError === "reject" || (verbatim && (has("split-reference") || !has("dangling-child")));
}

export class Renderer {
  #core;
  #catalogs;

  /** For an example, with the catalogs that it needs. */
  constructor({ family, catalog } = {}) {
    const basic = family === "v1.0-draft" || family === "auri" ? load(basicDraft) : basic10;
    this.#catalogs = [basic09, basic, ...(catalog ? [load(catalog)] : [])];
  }

  /** The first message chooses the core. It throws what the core throws. */
  apply(messages) {
    for (const message of messages) {
      this.#core ??= "version" in message ? new Unified(this.#catalogs) : new Legacy();
      this.#core.apply(structuredClone(message));
    }
    return this;
  }

  /** Applies what a gate in this mode has forwarded. It gives false at a refusal that is foreseen, and throws any other. */
  takes(turn, mode) {
    for (const message of turn.messages) {
      try {
        this.apply([JSON.parse(message.json)]);
      } catch (error) {
        if (isForeseen(error, message, turn, mode)) return false;
        throw error;
      }
    }
    return true;
  }

  /** Each surface by its id, as `{ root, components, data }`. */
  surfaces() {
    return this.#core?.surfaces() ?? {};
  }

  /** The ids that a surface's root leads to, whether or not they have come. */
  reached(surface) {
    return this.#core.reached(surface);
  }
}
