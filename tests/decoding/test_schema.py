"""The JSON Schema, in the real llguidance and xgrammar."""

import json

import pytest
import xgrammar
from common import CORPUS, END, TOKENS, compact, emitgate, examples, matcher_of, takes
from llguidance import LLMatcher

SCHEMA = emitgate("catalog", "export", "basic", "--for=json-schema")
MESSAGES = [message for messages in examples("v0.9").values() for message in messages]
CASES = [json.loads(path.read_text("utf-8")) for path in sorted((CORPUS / "spec/v0.9/cases").glob("*.json"))]
INVALID = [test["data"] for case in CASES for test in case["tests"] if not test["valid"]]


def in_llguidance(schema):
    matcher = matcher_of(LLMatcher.grammar_from_json_schema(schema))
    return lambda text: takes(matcher, text)


def in_xgrammar(schema):
    compiler = xgrammar.GrammarCompiler(xgrammar.TokenizerInfo(TOKENS, stop_token_ids=[END]))
    grammar = compiler.compile_json_schema(schema)

    def accepts(text):
        matcher = xgrammar.GrammarMatcher(grammar)
        return matcher.accept_string(text) and matcher.accept_token(END)

    return accepts


@pytest.mark.parametrize("engine", [in_llguidance, in_xgrammar])
def test_an_engine_takes_most_official_messages_as_written_and_no_invalid_one(engine):
    accepts = engine(SCHEMA)
    taken = sum(accepts(compact(message)) for message in MESSAGES)
    print(f"{engine.__name__}: {taken} of {len(MESSAGES)}, with {len(INVALID)} invalid cases")
    assert taken >= 105
    assert INVALID and [case for case in INVALID if accepts(compact(case))] == []


@pytest.mark.parametrize("engine", [in_llguidance, in_xgrammar])
@pytest.mark.parametrize(
    "catalog",
    [
        ["basic", "--protocol=1.0"],
        ["basic", "--protocol=v0.8"],
        ["ops"],
        [CORPUS / "auri/forms/catalog.json"],
        [CORPUS / "../findings/zod/web-core-0.18-inline.json"],
    ],
)
def test_an_engine_compiles_other_catalogs(engine, catalog):
    accepts = engine(emitgate("catalog", "export", *catalog, "--for=json-schema"))
    versions = [{"version": version} for version in ["v0.9", "v1.0", "1.0"]]
    deletions = [{**version, "deleteSurface": {"surfaceId": "s"}} for version in [{}, *versions]]
    assert sum(accepts(compact(message)) for message in deletions) == 1
