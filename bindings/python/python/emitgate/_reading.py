"""Reading one answer into a gate, which `guard` does once and an exchange for each attempt.

However the reading ends, the turn is settled, and a stream that has not come to its end is closed. That is done before
the events are given, since their reader may be slow or may never come back.
"""

from collections.abc import AsyncGenerator, AsyncIterable, Generator, Iterable
from typing import Any

from . import _native, _upstream
from ._chunks import Call, Parsed, is_object
from ._events import Event, Stop, to_events
from ._gate import Gate

_STOPPED = Stop("cut", "stopped at the first error")
_BROKEN = Stop("cut", "the connection failed")
_ABANDONED = Stop("cut", "the reader stopped")


Chunk = str | bytes | Stop | Call | Parsed | None
Answer = Iterable[Chunk] | Chunk


class Reading:
    """A gate's turn, which ends once and never in the place of a later one."""

    def __init__(self, gate: Gate) -> None:
        self.gate = gate
        self.reader: _native.Gate | _native.Exchange = gate._gate
        self.stop: Stop | None = None

    def begin(self) -> None:
        if self.gate._reader is not None:
            self.gate.end_turn(_ABANDONED)
        self.gate._reader = self
        self.stop = None

    def end(self, stop: Stop | None) -> list[Event]:
        return self.gate.end_turn(stop).events if self.gate._reader is self else []

    def abandon(self) -> None:
        if self.gate._reader is self:
            self.gate.end_turn(_ABANDONED)

    def give(self, chunk: Chunk) -> "list[_native._Row] | None":
        if chunk is None or isinstance(chunk, Stop):
            self.stop = chunk or self.stop
            return None
        return self.gate._give(chunk, self.reader)


def gate_of(gate: Gate | None, options: dict[str, Any]) -> Gate:
    if gate is not None and options:
        raise TypeError("give a gate or options, not both")
    return gate or Gate(**options)


def _chunks_of(answer: Any) -> Any:
    is_whole = answer is None or isinstance(answer, str | bytes | Stop | Call) or is_object(answer)
    return [answer] if is_whole else answer


def read(answer: Answer, reading: Reading) -> Generator[Event, None, None]:
    chunks = _chunks_of(answer)
    streams = _upstream.layers(chunks)
    push = reading.reader.push
    reading.begin()
    try:
        for chunk in chunks:
            rows = push(chunk) if type(chunk) is str else reading.give(chunk)
            if rows is None:
                continue
            has_stopped = reading.gate.stopped
            if has_stopped:
                _upstream.close(streams)
            yield from to_events(rows)
            if has_stopped:
                reading.stop = _STOPPED
                break
    except Exception:
        events = reading.end(_BROKEN)
        _upstream.close(streams)
        yield from events
        raise
    except BaseException:
        reading.abandon()
        _upstream.close(streams)
        raise
    yield from reading.end(reading.stop)


async def _each(chunks: Iterable[Chunk]) -> AsyncGenerator[Chunk, None]:
    for chunk in chunks:
        yield chunk


async def read_async(answer: AsyncIterable[Chunk] | Answer, reading: Reading) -> AsyncGenerator[Event, None]:
    chunks = _chunks_of(answer)
    streams = _upstream.layers(chunks)
    push = reading.reader.push
    reading.begin()
    try:
        async for chunk in chunks if isinstance(chunks, AsyncIterable) else _each(chunks):
            rows = push(chunk) if type(chunk) is str else reading.give(chunk)
            if rows is None:
                continue
            has_stopped = reading.gate.stopped
            if has_stopped:
                await _upstream.close_async(streams)
            for event in to_events(rows):
                yield event
            if has_stopped:
                reading.stop = _STOPPED
                break
    except Exception:
        events = reading.end(_BROKEN)
        await _upstream.close_async(streams)
        for event in events:
            yield event
        raise
    except BaseException:
        reading.abandon()
        await _upstream.close_async(streams)
        raise
    for event in reading.end(reading.stop):
        yield event
