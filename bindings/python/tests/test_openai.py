"""The real `openai` package, against a scripted server on loopback."""

import asyncio
import re
import threading
from types import SimpleNamespace

import pytest
from emitgate import Fault, Stop, exchange, exchange_async, guard
from openai import AsyncOpenAI, OpenAI
from scripted import FIXTURES, Reply, Server, answer, forwarded, screen

ROOT = FIXTURES.parent
MEANT = answer("create screen data")
HOPELESS = Reply(answer("unknown-catalog screen data"), reason=None)


@pytest.fixture
def server(monkeypatch):
    with Server() as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", "unused")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server
        server.shutdown()


def create(client, stream=True):
    return client.chat.completions.create(model="scripted", messages=[], stream=stream)


def by_with(stream):
    with stream:
        for chunk in stream:
            yield chunk.choices[0].delta.content
            yield Stop.of(chunk.choices[0].finish_reason)


async def by_async_with(stream):
    async with stream:
        async for chunk in stream:
            yield chunk.choices[0].delta.content


# Each way to hand over a stream, for both clients, with the vendor that it needs.
WAYS = {
    "itself": (lambda stream: stream, lambda stream: stream, "openai"),
    "expression": (
        lambda stream: (chunk.choices[0].delta.content or "" for chunk in stream),
        lambda stream: (chunk.choices[0].delta.content or "" async for chunk in stream),
        None,
    ),
    "two expressions": (
        lambda stream: (choice.delta.content for choice in (chunk.choices[0] for chunk in stream)),
        lambda stream: (choice.delta.content async for choice in (chunk.choices[0] async for chunk in stream)),
        None,
    ),
    "with": (by_with, by_async_with, None),
}


@pytest.fixture(params=WAYS)
def way(request):
    wrap, wrap_async, vendor = WAYS[request.param]
    # The streams stay in a variable, as a caller's do, so that it is never their collection that closes them.
    streams = []

    def ask(_=None):
        streams.append(create(OpenAI()))
        return wrap(streams[-1])

    async def ask_async(_=None):
        streams.append(await create(AsyncOpenAI()))
        return wrap_async(streams[-1])

    return SimpleNamespace(ask=ask, ask_async=ask_async, vendor=vendor)


def test_fail_fast_has_closed_the_connection_when_it_gives_the_error(server, way):
    server.replies = [HOPELESS]
    events = guard(way.ask(), fail_fast=True, from_=way.vendor)
    assert isinstance(next(events), Fault)
    assert server.sees_a_close()


def test_fail_fast_closes_an_async_connection(server, way):
    async def read():
        events = guard(await way.ask_async(), fail_fast=True, from_=way.vendor)
        assert isinstance(await anext(events), Fault)
        assert await asyncio.to_thread(server.sees_a_close)

    server.replies = [HOPELESS]
    asyncio.run(read())


def test_an_exchange_closes_a_hopeless_answer(server, way):
    server.replies = [HOPELESS, Reply(MEANT)]
    assert forwarded(exchange(way.ask, from_=way.vendor)) == MEANT
    assert server.sees_a_close()


def test_an_async_exchange_closes_a_hopeless_answer(server, way):
    async def read():
        assert forwarded([event async for event in exchange_async(way.ask_async, from_=way.vendor)]) == MEANT
        assert await asyncio.to_thread(server.sees_a_close)

    server.replies = [HOPELESS, Reply(MEANT)]
    asyncio.run(read())


def test_a_reader_that_stops_early_closes_the_connection(server, way):
    server.replies = [Reply(MEANT, reason=None)]
    for _ in exchange(way.ask, from_=way.vendor):
        break
    assert server.sees_a_close()


@pytest.mark.parametrize("is_cancelled", [False, True])
def test_an_async_reader_that_breaks_or_is_cancelled_closes_the_connection(server, way, is_cancelled):
    async def read():
        async for _ in exchange_async(way.ask_async, from_=way.vendor):
            if not is_cancelled:
                break
            asyncio.current_task().cancel()

    async def watch():
        await asyncio.wait([asyncio.create_task(read())])
        assert await asyncio.to_thread(server.sees_a_close)

    server.replies = [Reply(answer("create"), reason=None)]
    asyncio.run(watch())


@pytest.mark.parametrize(
    ("ask", "vendor"),
    [
        (lambda _: create(OpenAI()), "openai"),
        (lambda _: create(OpenAI(), stream=False), "openai"),
        (lambda _: by_with(create(OpenAI())), None),
    ],
)
def test_a_cut_between_messages_is_retried(server, ask, vendor):
    server.replies = [Reply(answer("create screen"), "length"), Reply(answer("data"))]
    *events, outcome = exchange(ask, from_=vendor)
    assert [event.code for event in events if isinstance(event, Fault)] == ["truncated"]
    assert (outcome.status, outcome.attempts, forwarded(events)) == ("shown", 2, MEANT)


@pytest.mark.parametrize("page", ["docs/python.md", "README.md"])
def test_the_lines_in_the_docs_end_in_a_good_screen(server, page, monkeypatch, capsys):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    [lines] = [block for block in blocks if "from openai import OpenAI" in block]
    server.replies = [Reply(answer("hello create spoilt data")), Reply(answer("sorry button"))]
    sent = []
    names = {"renderer": SimpleNamespace(send=sent.append)}
    monkeypatch.chdir(ROOT)
    exec(lines, names)  # noqa: S102
    assert screen("\n".join(sent)) == screen(MEANT)
    assert capsys.readouterr().out.strip() == answer("hello")
    assert [message["role"] for message in server.chats[1]] == ["system", "user", "assistant", "user"]
    assert screen(names["chat"][-1]["content"]) == screen(MEANT)
