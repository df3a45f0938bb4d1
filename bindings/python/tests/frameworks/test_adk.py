"""The real ADK and A2UI's own toolset and converter, in a runner and served over A2A."""

import asyncio
import json
from copy import deepcopy
from types import SimpleNamespace

import emitgate.adk
import httpx
import pytest
from a2a.client import ClientConfig, ClientFactory, minimal_agent_card
from a2a.types import Message as A2aMessage
from a2ui.adk import A2uiPartConverter, SendA2uiToClientToolset
from a2ui.core.basic_catalog import BasicCatalog
from emitgate import Fault, Text, guard
from google.adk.a2a.executor.a2a_agent_executor import A2aAgentExecutor
from google.adk.a2a.executor.config import A2aAgentExecutorConfig
from google.adk.a2a.utils.agent_to_a2a import to_a2a
from google.adk.agents import LlmAgent, ParallelAgent, RunConfig
from google.adk.agents.run_config import StreamingMode
from google.adk.models import BaseLlm, Gemini, LlmResponse
from google.adk.models.lite_llm import LiteLlm
from google.adk.runners import InMemoryRunner
from google.genai.types import Content, Part
from scripted import EXCHANGES, answer, forwarded, screen
from vendors import Reply, lines_of_the_docs

MEANT = answer("create screen data")
SEND = "send_a2ui_json_to_client"
BASIC = BasicCatalog("v0.9")
SCRIPT = answer("screen").replace('"Text","text":{"path":"/title"}', '"Image","url":"javascript:alert(1)"')
LINES = EXCHANGES["lines"] | {"script": SCRIPT}


def listed(names):
    return json.dumps([json.loads(LINES[name]) for name in names.split()], indent=1)


def as_text(names, **rest):
    return Reply(f"Here is the form.\n<a2ui-json>\n{listed(names)}\n</a2ui-json>\nAnything else?", **rest)


def as_call(names, **rest):
    return Reply("Here is the form.", (SEND, {"a2ui_json": listed(names)}), **rest)


@pytest.fixture(params=[as_text, as_call])
def form(request):
    return request.param


def get_weather(city: str) -> str:
    """Gives the weather."""
    return f"Rain in {city}"


def agent_of(model, vendor="gemini"):
    if vendor == "gemini":
        llm = Gemini(model="gemini-scripted", base_url=model.url)
    else:
        llm = LiteLlm("openai/scripted", api_base=model.url, api_key="unused", max_retries=0)
    return LlmAgent(name="forms", model=llm, tools=[SendA2uiToClientToolset(True, [BASIC], ""), get_weather])


@pytest.fixture(autouse=True)
def key(monkeypatch):
    monkeypatch.setenv("GOOGLE_API_KEY", "unused")
    monkeypatch.delenv("GOOGLE_GENAI_USE_VERTEXAI", raising=False)


@pytest.fixture(params=["gemini whole", "gemini streamed", "litellm whole", "litellm streamed"])
def app(request, model):
    vendor, manner = request.param.split()
    mode = StreamingMode.SSE if manner == "streamed" else StreamingMode.NONE
    faults, outcomes = [], []

    def run(*turns, is_guarded=True, **options):
        """The events of each turn, for which the model has a list of replies."""
        agent = agent_of(model, vendor)
        if is_guarded:
            emitgate.adk.guard(agent, on_fault=faults.append, on_outcome=outcomes.append, **options)
        model.replies = [reply for replies in turns for reply in replies]
        events = asyncio.run(converse(agent, len(turns), RunConfig(streaming_mode=mode)))
        assert model.replies == []
        return events

    return SimpleNamespace(run=run, faults=faults, outcomes=outcomes, is_streamed=manner == "streamed")


async def converse(agent, turns, config=None):
    runner = InMemoryRunner(agent)
    session = await runner.session_service.create_session(app_name=runner.app_name, user_id="u")
    message = Content(role="user", parts=[Part(text="A form, please.")])
    request = {"user_id": "u", "session_id": session.id, "new_message": message, "run_config": config}
    return [event for _ in range(turns) async for event in runner.run_async(**request)]


def parts_of(events, is_partial=False):
    return [part for it in events if it.content and bool(it.partial) == is_partial for part in it.content.parts]


def drawn(events):
    """The screen that a client gets through A2UI's own converter."""
    converter = A2uiPartConverter([BASIC], version="v0.9")
    parts = [part.root for it in parts_of(events) for part in converter.convert(it)]
    is_ui = [part for part in parts if "mimeType" in (part.metadata or {})]
    return screen("\n".join(json.dumps(part.data) for part in is_ui))


def codes(events):
    return [event.code for event in events if isinstance(event, Fault) and event.severity == "error"]


def test_a_clean_answer_is_unchanged(app, form):
    def said(events):
        parts = parts_of(events)
        streamed = "".join(part.text or "" for part in parts_of(events, is_partial=True))
        return streamed, [(it.text, it.thought_signature, it.function_call and it.function_call.args) for it in parts]

    plain = app.run([form("create screen data")], is_guarded=False)
    guarded = app.run([form("create screen data")])
    assert said(guarded) == said(plain)
    assert (drawn(guarded), app.faults) == (screen(MEANT), [])


def test_the_events_of_an_agent_with_no_guard_are_read_once(app, form):
    events = app.run([form("create screen data")], is_guarded=False)
    for chunks in events, [event.model_dump() for event in events]:
        read = list(guard(chunks, from_="adk"))
        assert (screen(forwarded(read)), codes(read)) == (screen(MEANT), [])
        assert "".join(it.text for it in read if isinstance(it, Text)).count("Here is the form.") == 1


def test_a_script_url_is_in_no_event(app, form):
    events = app.run([form("create script data")], retries=0)
    assert "unsafe-url" in codes(app.faults)
    assert "javascript:" not in "".join(event.model_dump_json() for event in events)
    assert "missing" in drawn(events)[0].components["title"]["text"]


@pytest.mark.parametrize("again", ["button", "create screen data"])
def test_a_spoilt_answer_ends_as_a_good_screen(app, model, form, again):
    events = app.run([form("create spoilt data"), form(again)])
    assert drawn(events) == screen(MEANT)
    assert [(it.status, it.attempts) for it in app.outcomes] == [("shown", 2)]
    assert "belongs inside" in json.dumps(model.requests[1])
    text = "".join(part.text or "" for part in parts_of(events))
    assert text.count("Here is the form.") == 1
    assert "".join(part.text for part in parts_of(events, is_partial=True)) == (text if app.is_streamed else "")


def test_a_cut_is_named_and_the_rest_is_asked_for(app):
    cut = Reply(f"<a2ui-json>[{answer('create')},{answer('cut')}", is_cut=True)
    events = app.run([cut, as_text("rest data")])
    assert codes(app.faults) == ["truncated"]
    assert (drawn(events), events[-1].error_code) == (screen(MEANT), None)
    events = app.run([cut], retries=0)
    assert events[-1].finish_reason == "MAX_TOKENS"
    assert (app.outcomes[-1].status, app.outcomes[-1].stop.stop) == ("partial", "cut")


def test_a_later_turn_may_update_the_screen(app, form):
    events = app.run([form("create screen data")], [form("title")])
    assert (drawn(events), app.faults) == (screen(answer("create screen data title")), [])


def test_other_tools_run_as_before(app, model):
    events = app.run([Reply(call=("get_weather", {"city": "Oslo"})), as_text("create spoilt data"), as_text("button")])
    assert "Rain in Oslo" in json.dumps(model.requests[2])
    assert drawn(events) == screen(MEANT)


def test_a_retry_that_fails_leaves_the_salvaged_screen(app, form):
    events = app.run([form("create spoilt data"), Reply("No quota", status=400)])
    assert drawn(events)[0].components["name"]["component"] == "TextField"
    assert (app.outcomes[-1].status, app.outcomes[-1].stop.stop) == ("partial", "failed")


def test_an_answer_with_nothing_to_show_is_an_error(app):
    events = app.run([Reply(answer("unknown-catalog"))], retries=0)
    assert events[-1].error_code == "INVALID_A2UI"


def test_hold_sends_only_an_answer_that_owes_nothing(app, form):
    events = app.run([form("create spoilt data"), form("create screen data")], on_error="hold")
    assert drawn(events) == screen(MEANT)
    assert "missing" not in "".join(event.model_dump_json() for event in events)


def test_prose_is_unchanged_even_if_it_is_cut(app):
    prose = "A list [1, 2] and {braces}, then\n```python\nprint(1)"
    events = app.run([Reply(prose, is_cut=True)])
    assert "".join(part.text for part in parts_of(events)) == prose


def test_a_call_that_is_no_json_is_asked_for_again(app):
    events = app.run([Reply(call=(SEND, {"a2ui_json": "a form"})), as_call("create screen data")])
    assert drawn(events) == screen(MEANT)


def test_agents_that_run_side_by_side_have_a_guard_each(model):
    agents = [LlmAgent(name=name, model=agent_of(model).model) for name in "abc"]
    model.replies = [as_text("create script data")] * 3
    outcomes = []
    parallel = emitgate.adk.guard(ParallelAgent(name="all", sub_agents=agents), retries=0, on_outcome=outcomes.append)
    events = asyncio.run(converse(parallel, 1, RunConfig(streaming_mode=StreamingMode.SSE)))
    assert len(outcomes) == 3
    assert "javascript:" not in "".join(event.model_dump_json() for event in events)


def test_a_draft_in_a_thought_is_dropped():
    class Thinking(BaseLlm):
        async def generate_content_async(self, llm_request, stream=False):
            draft = Part(text=as_text("create script data").text, thought=True)
            parts = [Part(text="A form, then.", thought=True), draft, Part(text=as_text("create screen data").text)]
            yield LlmResponse(content=Content(role="model", parts=parts))

    events = asyncio.run(converse(emitgate.adk.guard(LlmAgent(name="forms", model=Thinking(model="own"))), 1))
    assert [part.text for part in parts_of(events)] == ["A form, then.", as_text("create screen data").text]


def test_an_agent_that_has_lost_the_callback_does_not_run_unguarded(model):
    agent = emitgate.adk.guard(agent_of(model))
    agent.before_model_callback = None
    with pytest.raises(RuntimeError, match="call guard"):
        asyncio.run(converse(agent, 1))


def test_a_copy_of_an_agent_is_guarded(model):
    agent = deepcopy(emitgate.adk.guard(LlmAgent(name="forms", model=agent_of(model).model)))
    model.replies = [as_text("create spoilt data"), as_text("button")]
    assert drawn(asyncio.run(converse(agent, 1))) == screen(MEANT)


def test_usage_counts_every_answer(model):
    model.replies = [as_text("create spoilt data"), as_text("button")]
    [event] = asyncio.run(converse(emitgate.adk.guard(agent_of(model, "litellm")), 1))
    assert event.usage_metadata.total_token_count == 20


def test_the_lines_in_the_docs_guard_an_agent_and_those_below_it(model):
    forms = agent_of(model)
    names = {"root_agent": LlmAgent(name="desk", model=forms.model, sub_agents=[forms])}
    exec(lines_of_the_docs("guard(root_agent)\n#"), names)  # noqa: S102
    transfer = Reply(call=("transfer_to_agent", {"agent_name": "forms"}))
    model.replies = [transfer, as_call("create spoilt data"), as_call("button")]
    assert drawn(asyncio.run(converse(names["root_agent"], 1))) == screen(MEANT)


async def ask_over_a2a(app, is_streamed, metadata=None):
    """What A2A's own client gives, and the bytes that it got."""
    bodies = []

    async def keep(response):
        bodies.append(await response.aread())

    http = httpx.AsyncClient(transport=httpx.ASGITransport(app), event_hooks={"response": [keep]})
    async with app.router.lifespan_context(app), http:
        card = minimal_agent_card("http://127.0.0.1/", ["JSONRPC"])
        card.capabilities.streaming = True
        client = ClientFactory(ClientConfig(httpx_client=http, streaming=is_streamed)).create(card)
        message = A2aMessage(message_id="m", role="user", parts=[{"text": "A form, please."}], metadata=metadata)
        # The client adds to one task as it goes.
        updates = [deepcopy(update) async for update in client.send_message(message)]
    return updates, b"".join(bodies)


PARTIALS = {"has_partials": True}
CONVERTED = {"is_converted": True}


def served(agent, *, has_partials=False, is_converted=False, is_new=False):
    def convert_request(*arguments):
        request = emitgate.adk.convert_request(*arguments)
        request.run_config.streaming_mode = StreamingMode.SSE if has_partials else StreamingMode.NONE
        return request

    config = A2aAgentExecutorConfig(request_converter=convert_request)
    if is_converted:
        config.gen_ai_part_converter = A2uiPartConverter([BASIC], version="v0.9").convert

    def executor(runner):
        return A2aAgentExecutor(runner=runner, config=config, force_new_version=is_new)

    return to_a2a(agent, agent_executor_factory=executor)


@pytest.mark.parametrize("is_new", [False, True])
@pytest.mark.parametrize("is_streamed", [False, True])
@pytest.mark.parametrize("manner", [{}, PARTIALS, CONVERTED, PARTIALS | CONVERTED], ids=str)
def test_what_comes_over_a2a_is_read_once(model, form, manner, is_streamed, is_new):
    model.replies = [form("create screen data")]
    for chunks in asyncio.run(ask_over_a2a(served(agent_of(model), is_new=is_new, **manner), is_streamed)):
        events = list(guard(chunks, from_="a2a"))
        assert (screen(forwarded(events)), codes(events)) == (screen(MEANT), [])
        assert len(forwarded(events).splitlines()) == 3
        assert "".join(it.text for it in events if isinstance(it, Text)).count("Here is the form.") == 1


@pytest.mark.parametrize("is_new", [False, True])
def test_a_cut_is_named_over_a2a(model, is_new):
    model.replies = [Reply(answer("create cut"), is_cut=True)]
    _, body = asyncio.run(ask_over_a2a(served(agent_of(model, "litellm"), is_new=is_new), True))
    assert codes(guard(body, from_="a2a")) == ["truncated"]


@pytest.mark.parametrize("manner", [PARTIALS, CONVERTED, PARTIALS | CONVERTED], ids=str)
def test_a_served_agent_sends_a_good_screen_and_no_script_url(model, form, manner):
    model.replies = [form("create script data"), form("screen")]
    _, body = asyncio.run(ask_over_a2a(served(emitgate.adk.guard(agent_of(model)), **manner), True))
    assert b"javascript:" not in body
    events = list(guard(body, from_="a2a"))
    assert (screen(forwarded(events)), codes(events)) == (screen(MEANT), [])


def test_the_lines_in_the_docs_take_catalogs_from_the_client(model):
    names = {"root_agent": agent_of(model), **globals()}
    exec(lines_of_the_docs("request_converter"), names)  # noqa: S102
    properties = {"component": {"const": "Badge"}, "words": {"type": "string"}}
    inline = {"catalogId": "shop", "components": {"Badge": {"type": "object", "properties": properties}}}
    badge = {"surfaceId": "s", "components": [{"id": "root", "component": "Badge", "words": "New"}]}
    own = answer("unknown-catalog") + "\n" + json.dumps({"version": "v0.9", "updateComponents": badge})
    model.replies = [Reply(MEANT), Reply(own)]
    metadata = {"a2uiClientCapabilities": {"v0.9": {"supportedCatalogIds": [], "inlineCatalogs": [inline]}}}
    updates, _ = asyncio.run(ask_over_a2a(names["app"], False, metadata))
    assert "shop" in json.dumps(model.requests[1]["contents"][-1])
    events = list(guard(updates, catalogs=[inline], from_="a2a"))
    assert (forwarded(events), codes(events)) == (own, [])
