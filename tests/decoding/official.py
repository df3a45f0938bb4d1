"""The official schemas, as validators."""

import json

from common import CORPUS
from jsonschema import Draft202012Validator
from referencing import Registry, Resource


def read(path):
    # Python's regular expressions have no Unicode properties. On ASCII these mean the same.
    text = path.read_text("utf-8").replace(r"\\p{XID_Start}", "a-zA-Z").replace(r"\\p{XID_Continue}", r"\\w")
    return json.loads(text)


def add_unions(catalog):
    """The envelope refers to these, and other authors leave them out."""
    definitions = catalog.setdefault("$defs", {})
    definitions.setdefault("theme", {})
    for union, key in [("anyComponent", "components"), ("anyFunction", "functions")]:
        branches = [{"$ref": f"#/{key}/{name}"} for name in catalog.get(key, {})]
        definitions.setdefault(union, {"anyOf": [*branches, False]})


def validator(folder, catalog=None):
    """For one message, with the basic catalog or with another in its place."""
    folder = CORPUS / "spec" / folder
    envelope = read(
        next(path for name in ["server_to_client", "agent_to_renderer"] for path in folder.glob(f"{name}.json"))
    )
    base = envelope["$id"].rsplit("/", 1)[0]
    documents = {
        "catalog": read(catalog or folder / "catalog.json"),
        "common_types": read(folder / "common_types.json"),
    }
    add_unions(documents["catalog"])
    registry = Registry()
    for name, document in documents.items():
        document["$id"] = f"{base}/{name}.json"
        registry = registry.with_resource(document["$id"], Resource.from_contents(document))
    return Draft202012Validator(envelope, registry=registry, format_checker=Draft202012Validator.FORMAT_CHECKER)


def validator_of(schema):
    return Draft202012Validator(json.loads(schema), format_checker=Draft202012Validator.FORMAT_CHECKER)
