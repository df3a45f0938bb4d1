"""ADK served with the SDK of A2A 1.0. That cannot be installed beside A2UI's own packages, so this file is run apart."""

import asyncio

import emitgate.adk
import httpx
import pytest
from a2a.client import ClientConfig, ClientFactory
from a2a.types import AgentCard, Message, Part, Role, SendMessageRequest
from emitgate import Fault, guard
from google.adk.a2a.executor.a2a_agent_executor import A2aAgentExecutor
from google.adk.a2a.executor.config import A2aAgentExecutorConfig
from google.adk.a2a.utils.agent_to_a2a import to_a2a
from google.adk.agents import LlmAgent
from google.adk.agents.run_config import StreamingMode
from google.adk.models import Gemini
from google.protobuf.json_format import ParseDict
from scripted import answer, forwarded, screen
from vendors import Reply

MEANT = answer("create screen data")


@pytest.fixture
def agent(model, monkeypatch):
    monkeypatch.setenv("GOOGLE_API_KEY", "unused")
    return LlmAgent(name="forms", model=Gemini(model="gemini-scripted", base_url=model.url))


def convert_request(*arguments):
    request = emitgate.adk.convert_request(*arguments)
    request.run_config.streaming_mode = StreamingMode.SSE
    return request


async def ask(agent, is_streamed=True, is_new=False, metadata=None):
    config = A2aAgentExecutorConfig(request_converter=convert_request)

    def executor(runner):
        return A2aAgentExecutor(runner=runner, config=config, force_new_version=is_new)

    app = to_a2a(agent, host="127.0.0.1", agent_executor_factory=executor)
    interface = {"url": "http://127.0.0.1/", "protocol_binding": "JSONRPC", "protocol_version": "1.0"}
    card = AgentCard(supported_interfaces=[interface], capabilities={"streaming": True})
    async with app.router.lifespan_context(app), httpx.AsyncClient(transport=httpx.ASGITransport(app)) as http:
        client = ClientFactory(ClientConfig(httpx_client=http, streaming=is_streamed)).create(card)
        message = Message(message_id="m", role=Role.ROLE_USER, parts=[Part(text="A form")], metadata=metadata)
        return [response async for response in client.send_message(SendMessageRequest(message=message))]


def codes(events):
    return [event.code for event in events if isinstance(event, Fault)]


@pytest.mark.parametrize("is_new", [False, True])
@pytest.mark.parametrize("is_streamed", [False, True])
def test_the_clients_objects_are_read_once(model, agent, is_streamed, is_new):
    model.replies = [Reply(answer("hello create screen data"))]
    events = list(guard(asyncio.run(ask(agent, is_streamed, is_new)), from_="a2a"))
    assert (forwarded(events), codes(events)) == (MEANT, [])


def test_a_guarded_agent_keeps_to_the_clients_catalogs(model, agent):
    ops = "urn:emitgate:catalog:ops:1"
    model.replies = [Reply(MEANT), Reply("I cannot.")]
    faults = []
    emitgate.adk.guard(agent, "ops", on_fault=faults.append)
    metadata = {"a2uiClientCapabilities": {"v0.9": {"supportedCatalogIds": [ops]}}}
    responses = asyncio.run(ask(agent, metadata=metadata))
    assert codes(faults) == ["unknown-catalog"]
    assert forwarded(guard(responses, from_="a2a")) == ""


def test_a_message_as_a_part_is_one_that_the_sdk_takes():
    parts = [ParseDict(message.to_a2a_part("1.0"), Part()) for message in guard(MEANT)]
    assert screen(forwarded(guard(Message(role=Role.ROLE_AGENT, parts=parts), from_="a2a"))) == screen(MEANT)
