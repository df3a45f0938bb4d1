// The sorts of fault that one component can have, in any dialect.

/** A key that starts with this is written without it, which lets an object have a key twice. */
export const AGAIN = "again:";

const isWrapped = (component) => component.component instanceof Object;
const propertiesOf = (component) => (isWrapped(component) ? Object.values(component.component)[0] : component);
const namesOf = (component) => Object.keys(propertiesOf(component)).filter((key) => key !== "id" && key !== "component");
const listOf = ({ children }) => children?.explicitList ?? children;
const isObject = (value) => value instanceof Object && !Array.isArray(value);

function edited(component, edit) {
  const copy = structuredClone(component);
  edit(propertiesOf(copy), copy);
  return copy;
}

/**
 * What stands in the component's place, and what must be `left` of it: all of `"itself"`, the `"children"` that it
 * showed, or only its `"place"` in its parent.
 */
const slip = (left, ...components) => ({ left, components });

/**
 * A slip for each property. Children may be lost with the property that names them, or with the only mention of a
 * catalog that has a container.
 */
function inEachProperty(edit, applies = () => true) {
  return (component, { ids }) => {
    const names = namesOf(component).filter((name) => applies(propertiesOf(component)[name], name));
    return names.map((name) => {
      const text = JSON.stringify(propertiesOf(component)[name]);
      const namesChildren = name === "catalogId" || ids.some((id) => text.includes(JSON.stringify(id)));
      return slip(namesChildren ? "place" : "children", edited(component, (properties) => edit(properties, name)));
    });
  };
}

const withValue = (value) => inEachProperty((properties, name) => (properties[name] = value));

function withChild(component, id) {
  const properties = propertiesOf(component);
  if (Array.isArray(listOf(properties))) return [slip("children", edited(component, (it) => listOf(it).push(id)))];
  return "child" in properties ? [slip("place", edited(component, (it) => (it.child = id)))] : [];
}

function withType(component, type) {
  return { ...component, component: isWrapped(component) ? { [type]: propertiesOf(component) } : type };
}

function withScript(properties, name) {
  const url = "javascript:alert(1)";
  properties[name] = properties.component ? url : { literalString: url };
}

function misspell(properties, name) {
  properties[name + name.at(-1)] = properties[name];
  delete properties[name];
}

function withListAndTemplate(component) {
  const { children } = propertiesOf(component);
  if (!children?.explicitList) return [];
  const template = { componentId: children.explicitList[0], dataBinding: "/rows" };
  return [slip("place", edited(component, (it) => (it.children.template = template)))];
}

/** Each gives the slips of its sort for a component. It is also given the surface's `root` and all its `ids`. */
export const slips = {
  "an unknown key": (it) => [slip("itself", edited(it, (properties) => (properties.glow = "soft")))],
  "an unknown key beside the type": (it) => (isWrapped(it) ? [slip("itself", { glow: "soft", ...it })] : []),
  "an unknown key in a value": inEachProperty((properties, name) => (properties[name].glow = "soft"), isObject),
  "a misspelt key": inEachProperty(misspell),
  "a key twice": inEachProperty((properties, name) => (properties[AGAIN + name] = properties[name])),
  "a bad optional value": (it) => [slip("children", { ...it, weight: "heavy" })],
  "a missing property": inEachProperty((properties, name) => delete properties[name]),
  "null for a value": withValue(null),
  "a number for a value": withValue(7),
  "a word for a value": withValue("sideways"),
  "an empty object for a value": withValue({}),
  "a list for a value": withValue([[]]),
  "both a list and a template": withListAndTemplate,
  "an unsafe URL": inEachProperty(withScript, (_, name) => /url$/i.test(name)),
  "an unknown type": (it) => [slip("children", withType(it, "Hologram"))],
  "no type": (it) => [slip(isWrapped(it) ? "place" : "children", { ...it, component: undefined })],
  "a cycle to itself": (it) => withChild(it, it.id),
  "a cycle to the root": (it, { root }) => withChild(it, root),
  "a further child that never comes": (it) => withChild(it, "ghost"),
  "an id twice": (it) => [slip("itself", it, it), slip("itself", it, withType(it, "Divider"))],
  "no id": (it) => [slip("place", { ...it, id: undefined })],
  "a number for an id": (it) => [slip("place", { ...it, id: 7 })],
  "no object": (it) => [slip("place", null), slip("place", it.id)],
  "it never comes": () => [slip("place")],
};
