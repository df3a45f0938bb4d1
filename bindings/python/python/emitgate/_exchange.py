"""One request from the user, through as many answers as it takes."""

import inspect
import json
import weakref
from collections.abc import AsyncGenerator, AsyncIterable, Awaitable, Callable, Generator
from contextlib import aclosing
from dataclasses import dataclass, replace
from typing import Any, Literal

from . import _native
from ._events import Debt, Event, Stop, stop_json, to_debts, to_events
from ._gate import Gate
from ._reading import Answer, Chunk, Reading, gate_of, read, read_async


@dataclass(frozen=True, slots=True)
class Request:
    """What to ask the model. `attempt` counts from 1.

    `messages` are to be added to the end of the chat: each earlier answer and the feedback on it, as dicts with `role`
    and `content`. `feedback` is the last feedback alone, for a framework that keeps the chat itself.
    """

    attempt: int
    messages: list[Any]
    feedback: str | None


@dataclass(frozen=True, slots=True)
class Outcome:
    """How an exchange has ended: with all that the model meant on the screen, with some, or with none.

    `history` is the one text to put in the chat for all its answers, and `stop` is why the last one ended.
    `reply` is the prose of the last answer if that was a retry, which no event holds.
    """

    status: Literal["shown", "partial", "failed"]
    attempts: int
    owed: list[Debt]
    stop: Stop
    history: str | None
    reply: str


def to_outcome(text: str) -> Outcome:
    fields = json.loads(text)
    return Outcome(**fields | {"owed": to_debts(fields["owed"]), "stop": Stop(**fields["stop"])})


AsyncAnswer = AsyncIterable[Chunk] | Answer


def exchange(
    ask: Callable[[Request], Answer], gate: Gate | None = None, *, retries: int = 2, **options: Any
) -> Generator[Event | Outcome, None, None]:
    """Asks the model until nothing is owed, and gives the events of all its answers and then the Outcome.

    `ask` gives the chunks of one answer, as for `guard`, or the whole of it. The stream is closed if the answer cannot
    be worth finishing, or if the reader stops early. An error from the model is raised after the turn's last events.
    """
    return _exchange(ask, _Answers(gate_of(gate, options), retries))


def exchange_async(
    ask: Callable[[Request], AsyncAnswer | Awaitable[AsyncAnswer]],
    gate: Gate | None = None,
    *,
    retries: int = 2,
    **options: Any,
) -> AsyncGenerator[Event | Outcome, None]:
    """`exchange`, for `async for`. `ask` may give an async iterable, or an awaitable of any answer."""
    answers = _Answers(gate_of(gate, options), retries)
    events = _exchange_async(ask, answers)
    # An async generator that is left by `break` is closed only later, by its event loop.
    weakref.finalize(events, answers.abandon)
    return events


class _Answers(Reading):
    """The reading of each answer of an exchange in turn."""

    def __init__(self, gate: Gate, retries: int) -> None:
        super().__init__(gate)
        self._exchange = _native.Exchange(gate._gate, retries)
        self.reader = self._exchange
        self.outcome: Outcome | None = None

    def request(self) -> Request:
        return Request(**json.loads(self._exchange.request()))

    def end(self, stop: Stop | None) -> list[Event]:
        if self.gate._reader is not self:
            raise RuntimeError("the gate has been used for another turn in the middle of this exchange")
        self.gate._reader = None
        self.gate.last_turn = None
        rows, text, history = self._exchange.end_answer(stop_json(stop))
        if text is not None:
            self.outcome = replace(to_outcome(text), history=history)
        return to_events(rows)


def _exchange(ask: Callable[[Request], Answer], answers: _Answers) -> Generator[Event | Outcome, None, None]:
    while answers.outcome is None:
        answer = ask(answers.request())
        if inspect.isawaitable(answer) or (hasattr(answer, "__aiter__") and not hasattr(answer, "__iter__")):
            raise TypeError("the answer is asynchronous: use exchange_async")
        yield from read(answer, answers)
    yield answers.outcome


async def _exchange_async(ask: Callable[[Request], Any], answers: _Answers) -> AsyncGenerator[Event | Outcome, None]:
    while answers.outcome is None:
        answer = ask(answers.request())
        if inspect.isawaitable(answer):
            answer = await answer
        async with aclosing(read_async(answer, answers)) as events:
            async for event in events:
                yield event
    yield answers.outcome
