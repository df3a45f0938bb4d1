"""Against the official agent SDK's streaming parser, and against json.loads with jsonschema-rs.

It needs EMITGATE_CORPUS, and: pip install a2ui-agent-sdk jsonschema-rs
"""

import json
import os
import timeit
from pathlib import Path

import emitgate
import jsonschema_rs
from a2ui.core.basic_catalog.v0_9 import BasicCatalog
from a2ui.inference_formats.direct_json import DirectJsonParser

SPEC = Path(os.environ["EMITGATE_CORPUS"], "spec/v0.9")


def load(name):
    return json.loads((SPEC / name).read_text("utf-8"))


def compare(title, count, unit, runs):
    best = {name: min(timeit.repeat(run, number=1, repeat=repeat)) for name, (run, repeat) in runs.items()}
    for name, seconds in best.items():
        print(f"{title}, {name}: {seconds / count * 1e9:.1f} ns a {unit}, {best['peer'] / seconds:.1f} times the peer")


def feed(push, tokens):
    assert sum(len(push(token)) for token in tokens) > 0


examples = [load(path)["messages"] for path in sorted((SPEC / "examples").iterdir())]
answer = min(
    (json.dumps(messages, separators=(",", ":")) for messages in examples), key=lambda text: abs(len(text) - 2000)
)
tagged = f"<a2ui-json>{answer}</a2ui-json>"
tokens, basic = [tagged[at : at + 4] for at in range(0, len(tagged), 4)], BasicCatalog()
runs = {
    "peer": (lambda: feed(DirectJsonParser([basic]).parse_chunk, tokens), 5),
    "push": (lambda: feed(emitgate.Gate().push, tokens), 300),
}
compare("4 characters", len(tokens), "chunk", runs)

envelope = load("server_to_client.json")
base = envelope["$id"].removesuffix("server_to_client.json")
registry = jsonschema_rs.Registry(
    [(base + name, {**load(name), "$id": base + name}) for name in ("catalog.json", "common_types.json")]
)
validator = jsonschema_rs.validator_for(envelope, registry=registry, validate_formats=True)
text = "".join(json.dumps(message, separators=(",", ":")) + "\n" for messages in examples for message in messages)
assert all(validator.is_valid(json.loads(line)) for line in text.splitlines()) and emitgate.check(text).ok
runs = {
    "peer": (lambda: [validator.is_valid(json.loads(line)) for line in text.splitlines()], 200),
    "stateless": (lambda: emitgate.check(text, stateless=True), 200),
    "every rule": (lambda: emitgate.check(text), 200),
}
compare("whole text", len(text), "byte", runs)

for title, chunks in {
    "whole text": [text],
    "4 characters": [text[at : at + 4] for at in range(0, len(text), 4)],
}.items():
    assert list(emitgate.exchange(lambda _, chunks=chunks: chunks))[-1].attempts == 1
    runs = {
        "peer": (lambda chunks=chunks: list(emitgate.guard(chunks)), 200),
        "exchange": (lambda chunks=chunks: list(emitgate.exchange(lambda _: chunks)), 200),
    }
    compare(f"{title}, with guard as the peer", len(text), "byte", runs)
