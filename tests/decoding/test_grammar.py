"""The grammar, in the real llguidance."""

import json
import os
import re
from itertools import pairwise

import pytest
from common import CORPUS, ROOT, compact, emitgate, matcher_of, takes
from official import validator, validator_of
from walks import walk

WALKS = int(os.environ.get("WALKS", "1000"))
# Each catalog, its protocol, and the folder of the official schemas that judge it. They cannot read a Zod export.
CATALOGS = {
    "basic": ("basic", "v0.9", "v0.9"),
    "basic for 1.0": ("basic", "1.0", "1.0"),
    "ops": (ROOT / "catalogs/ops.json", "v0.9", "v0.9"),
    "auri's ops": (CORPUS / "auri/ops/catalog.json", "v1.0-draft", "v1.0-draft"),
    "auri's forms": (CORPUS / "auri/forms/catalog.json", "v1.0-draft", "v1.0-draft"),
    "a Zod export": (CORPUS / "../findings/zod/web-core-0.18-inline.json", "v0.9", None),
}


def grammar(catalog, *options):
    return matcher_of(emitgate("catalog", "export", catalog, "--for=llguidance", *options))


def errors_in(answers, folder, *options):
    for number, answer in enumerate(answers):
        (folder / f"{number}.jsonl").write_text(answer, "utf-8")
    lines = emitgate("check", "--format=json", "--deny=orphan", folder, *options, check=False).splitlines()
    events = [json.loads(line) for line in lines]
    assert sum(event["event"] == "summary" for event in events) == len(answers)
    return [event for event in events if event.get("severity") == "error"]


def messages_in(answer):
    return [json.loads(line) for line in answer.split("\n") if line]


def components_in(answer):
    bodies = [message["updateComponents"] for message in messages_in(answer) if "updateComponents" in message]
    return [component for body in bodies for component in body["components"]]


@pytest.mark.parametrize("name", CATALOGS)
def test_every_walk_is_a_valid_screen_and_together_they_use_every_component(name, tmp_path):
    catalog, protocol, official = CATALOGS[name]
    options = ["--protocol", protocol]
    matcher = grammar(catalog, *options, "--max-components=12")
    answers = [walk(matcher, seed) for seed in range(WALKS)]
    loading = [] if catalog == "basic" else ["--catalog", catalog]
    assert errors_in(answers, tmp_path, *options, *loading) == []

    schema = emitgate("catalog", "show", catalog, *options, "--schema")
    judge = validator(official, None if catalog == "basic" else catalog) if official else validator_of(schema)
    assert [message for answer in answers for message in messages_in(answer) if not judge.is_valid(message)] == []

    screens = [components_in(answer) for answer in answers]
    listed = re.findall(r"^### (\w+)", emitgate("pack", "build", catalog, *options), re.MULTILINE)
    assert {component["component"] for screen in screens for component in screen} == set(listed)
    assert max(map(len, screens)) <= 12
    assert any('"componentId"' in answer for answer in answers) or "auri" in name


@pytest.mark.parametrize("name", CATALOGS)
def test_the_pack_for_the_grammar_ends_with_a_sentence(name):
    catalog, protocol, _ = CATALOGS[name]
    pack = emitgate("pack", "build", catalog, "--protocol", protocol, "--for=llguidance")
    [answer] = re.findall(r"```jsonl\n(.*?)```", pack, re.DOTALL)
    assert takes(grammar(catalog, "--protocol", protocol), answer), answer


def test_awkward_keywords_are_narrowed_or_left_out(tmp_path):
    catalog = ROOT / "fixtures/awkward-catalog.json"
    matcher = grammar(catalog, "--max-components=6")
    answers = [walk(matcher, seed) for seed in range(WALKS // 2)]
    assert errors_in(answers, tmp_path, "--catalog", catalog) == []
    assert {component["component"] for answer in answers for component in components_in(answer)} == {
        "Desk",
        "Dial",
        "Pair",
        "Tag",
    }


def chain(length):
    ids = ["root", *(f"c{number}" for number in range(1, length))]
    components = [{"id": id, "component": "Card", "child": child} for id, child in pairwise(ids)]
    components.append({"id": ids[-1], "component": "Divider"})
    catalog = "https://a2ui.org/specification/v0_9/catalogs/basic/catalog.json"
    bodies = {"createSurface": {"catalogId": catalog}, "updateComponents": {"components": components}}
    return "\n".join(compact({"version": "v0.9", kind: {"surfaceId": "main", **body}}) for kind, body in bodies.items())


def test_a_tree_may_be_as_deep_as_the_gate_allows_and_no_deeper(tmp_path):
    matcher = grammar("basic", "--max-components=200")
    assert [takes(matcher, chain(length)) for length in (51, 52)] == [True, False]
    assert [error["source"][-7:] for error in errors_in([chain(51), chain(52)], tmp_path)] == ["1.jsonl"]


def test_an_answer_has_at_most_its_components():
    matcher = grammar("basic", "--max-components=3")
    assert [takes(matcher, chain(length)) for length in (1, 3, 4)] == [True, True, False]
