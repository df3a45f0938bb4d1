"""The objects of the real openai, anthropic and google-genai packages."""

import json
from types import SimpleNamespace

import pytest
from anthropic import Anthropic
from emitgate import Fault, Gate, exchange, guard
from google import genai
from openai import OpenAI
from scripted import answer, forwarded, screen
from vendors import Reply, lines_of_the_docs

MEANT = answer("create screen data")
SEND = "send_a2ui_json_to_client"
CHAT = {"model": "scripted", "messages": [{"role": "user", "content": "A form"}]}
PROMPT = {"model": "scripted", "input": "A form"}
CONTENTS = {"model": "scripted", "contents": "A form"}


def entered(manager):
    with manager as stream:
        yield from stream


def final(manager):
    with manager as stream:
        return stream.get_final_message()


WAYS = {
    "openai stream": lambda it: it.openai.chat.completions.create(**CHAT, stream=True),
    "openai whole": lambda it: it.openai.chat.completions.create(**CHAT),
    "openai helper": lambda it: entered(it.openai.chat.completions.stream(**CHAT)),
    "openai dict": lambda it: it.openai.chat.completions.create(**CHAT).model_dump(),
    "openai-responses stream": lambda it: it.openai.responses.create(**PROMPT, stream=True),
    "openai-responses whole": lambda it: it.openai.responses.create(**PROMPT),
    "openai-responses helper": lambda it: entered(it.openai.responses.stream(**PROMPT)),
    "anthropic stream": lambda it: it.anthropic.messages.create(**CHAT, max_tokens=9, stream=True),
    "anthropic whole": lambda it: it.anthropic.messages.create(**CHAT, max_tokens=9),
    "anthropic helper": lambda it: entered(it.anthropic.messages.stream(**CHAT, max_tokens=9)),
    "anthropic final": lambda it: final(it.anthropic.messages.stream(**CHAT, max_tokens=9)),
    "gemini stream": lambda it: it.gemini.models.generate_content_stream(**CONTENTS),
    "gemini whole": lambda it: it.gemini.models.generate_content(**CONTENTS),
    "gemini dict": lambda it: it.gemini.models.generate_content(**CONTENTS).model_dump(),
}


@pytest.fixture
def clients(model):
    return SimpleNamespace(
        openai=OpenAI(base_url=model.url, api_key="unused"),
        anthropic=Anthropic(base_url=model.url, api_key="unused"),
        gemini=genai.Client(api_key="unused", vertexai=False, http_options={"base_url": model.url}),
    )


def codes(events):
    return [event.code for event in events if isinstance(event, Fault)]


@pytest.mark.parametrize("way", WAYS)
def test_text_calls_and_cuts_are_read(model, clients, way):
    vendor = way.split()[0]

    def ask(_=None):
        return WAYS[way](clients)

    model.replies = [Reply(answer("hello create"), (SEND, {"a2ui_json": answer("screen data")}))]
    events = list(guard(ask(), from_=vendor))
    assert (forwarded(events), codes(events)) == (MEANT, [])

    model.replies = [Reply(answer("create spoilt"), is_cut=True), Reply(answer("button data"))]
    *events, outcome = exchange(ask, from_=vendor)
    assert codes(events) == ["misplaced-property", "truncated"]
    assert (outcome.status, screen(forwarded(events))) == ("shown", screen(MEANT))


def test_push_takes_each_event_and_the_render_tool(model, clients):
    components = json.loads(answer("screen"))["updateComponents"]["components"]
    data = json.loads(answer("data"))["updateDataModel"]["value"]
    model.replies = [Reply(call=("render_a2ui", {"components": components, "data": data, "surfaceId": "s"}))]
    gate = Gate(from_="anthropic")
    events = [event for chunk in WAYS["anthropic stream"](clients) for event in gate.push(chunk)]
    assert screen(forwarded(events + gate.end_turn().events)) == screen(MEANT)


def test_the_lines_in_the_docs(model, clients):
    model.replies = [Reply(answer("hello create screen data"))]
    sent = []
    names = {"stream": WAYS["anthropic stream"](clients), "renderer": SimpleNamespace(send=sent.append)}
    exec(lines_of_the_docs('from_="anthropic"'), names)  # noqa: S102
    assert "\n".join(sent) == MEANT
