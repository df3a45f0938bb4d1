"""The official examples, written as the grammar has them."""

import json

from common import compact, emitgate, examples, matcher_of, takes

SCHEMA = json.loads(emitgate("catalog", "export", "basic", "--for=json-schema"))
CHILD_KEYS = ["child", "children", "componentId", "content", "trigger"]

NO_TREES = ["24_recipe-card", "29_movie-card"]
CALLS_IN_A_TEMPLATE = [
    "05_product-card",
    "17_event-detail",
    "19_software-purchase",
    "23_step-counter",
    "32_advanced-form-validator",
]
KEYS_WITH_ONE_INITIAL = ["03_calendar-day", "12_chat-message", "18_track-list"]
INDEX_IN_A_PATH = ["30_live-invitation-builder"]


def orders_in(schema):
    if isinstance(schema, dict):
        if "additionalProperties" in schema and "properties" in schema:
            yield schema["properties"]
        yield from orders_in(list(schema.values()))
    elif isinstance(schema, list):
        for inner in schema:
            yield from orders_in(inner)


ORDERS = list(orders_in(SCHEMA))


def ordered_keys(value):
    def fits(order):
        types = order.get("component", {}).get("enum", [None])
        return value.keys() <= order.keys() and value.get("component") in types

    order = min(filter(fits, ORDERS), key=len, default=value)
    return [key for key in order if key in value]


def flat(path):
    return path[:1] + path[1:].replace("/", "_")


def rewritten(value, ids, key=None):
    """With its keys in order, its children numbered, and its paths of one name."""
    if isinstance(value, list):
        return [rewritten(item, ids, key) for item in value]
    if isinstance(value, dict):
        return {key: rewritten(value[key], ids, key) for key in ordered_keys(value)}
    if key in CHILD_KEYS:
        ids.append(value)
        return f"c{len(ids) - 1}"
    return flat(value) if key == "path" else value


def updates(path, value):
    if not isinstance(value, dict):
        return [{"path": flat(path), "value": value}]
    return [update for key, inner in value.items() for update in updates(f"{path.rstrip('/')}/{key}", inner)]


def bodies(messages, kind):
    return [message[kind] for message in messages if kind in message]


def lines_of(messages):
    """The screen that the messages end with, unless it is no tree."""
    by_id = {each["id"]: each for body in bodies(messages, "updateComponents") for each in body["components"]}
    ids = ["root"]
    components = []
    for number, id in enumerate(ids):
        if ids.count(id) > 1:
            return None
        components.append({**rewritten(by_id[id], ids), "id": f"c{number}" if number else "root"})
    [created] = bodies(messages, "createSurface")
    answer = [("createSurface", {"catalogId": created["catalogId"]}), ("updateComponents", {"components": components})]
    for body in bodies(messages, "updateDataModel"):
        answer += [("updateDataModel", update) for update in updates(body.get("path", "/"), body.get("value"))]
    return [compact({"version": "v0.9", kind: {"surfaceId": "main", **body}}) for kind, body in answer]


def test_each_is_a_sentence_but_for_those_that_the_manual_lists():
    matcher = matcher_of(emitgate("catalog", "export", "basic", "--for=llguidance", "--max-components=100"))
    answers = {name: lines_of(messages) for name, messages in examples("v0.9").items()}
    refused = [name for name, lines in answers.items() if lines and not takes(matcher, "\n".join(lines))]
    assert [name for name, lines in answers.items() if not lines] == NO_TREES
    assert refused == sorted(CALLS_IN_A_TEMPLATE + KEYS_WITH_ONE_INITIAL + INDEX_IN_A_PATH)
