"""A gate around an iterable."""

import weakref
from collections.abc import AsyncGenerator, AsyncIterable, Generator, Iterable
from typing import Any, overload

from ._events import Event, Stop
from ._gate import Gate

_STOPPED = Stop("cut", "stopped at the first error")
_BROKEN = Stop("cut", "the connection failed")
_ABANDONED = Stop("cut", "the reader stopped")


@overload
def guard(
    chunks: AsyncIterable[str | bytes], gate: Gate | None = None, **options: Any
) -> AsyncGenerator[Event, None]: ...
@overload
def guard(chunks: Iterable[str | bytes], gate: Gate | None = None, **options: Any) -> Generator[Event, None, None]: ...
def guard(
    chunks: Iterable[str | bytes] | AsyncIterable[str | bytes], gate: Gate | None = None, **options: Any
) -> Generator[Event, None, None] | AsyncGenerator[Event, None]:
    """The events of one turn, from a gate of yours or from a new one with these options.

    However it ends, the turn is settled and is `gate.last_turn`. An error in `chunks` is raised after the last faults.
    Under `fail_fast`, `chunks` is closed at the first error.
    """
    if gate is not None and options:
        raise TypeError("give a gate or options, not both")
    gate = gate or Gate(**options)
    reading = _Reading(gate)
    events = _guard_async(chunks, reading) if isinstance(chunks, AsyncIterable) else _guard(chunks, reading)
    # An async generator that is left by `break` is closed only later, by its event loop.
    weakref.finalize(events, reading.end, _ABANDONED)
    return events


class _Reading:
    """One guard's turn, which ends once and never in the place of a later one."""

    def __init__(self, gate: Gate) -> None:
        self.gate = gate

    def begin(self) -> Gate:
        if self.gate._reader is not None:
            self.gate.end_turn(_ABANDONED)
        self.gate._reader = self
        return self.gate

    def end(self, stop: Stop | None) -> list[Event]:
        return self.gate.end_turn(stop).events if self.gate._reader is self else []


def _guard(chunks: Iterable[str | bytes], reading: _Reading) -> Generator[Event, None, None]:
    gate = reading.begin()
    try:
        for chunk in chunks:
            yield from gate.push(chunk)
            if gate.stopped:
                getattr(chunks, "close", tuple)()
                break
    except Exception:
        yield from reading.end(_BROKEN)
        raise
    except BaseException:
        reading.end(_ABANDONED)
        raise
    yield from reading.end(_STOPPED if gate.stopped else None)


async def _guard_async(chunks: AsyncIterable[str | bytes], reading: _Reading) -> AsyncGenerator[Event, None]:
    gate = reading.begin()
    try:
        async for chunk in chunks:
            for event in gate.push(chunk):
                yield event
            if gate.stopped:
                if hasattr(chunks, "aclose"):
                    await chunks.aclose()
                break
    except Exception:
        for event in reading.end(_BROKEN):
            yield event
        raise
    except BaseException:
        reading.end(_ABANDONED)
        raise
    for event in reading.end(_STOPPED if gate.stopped else None):
        yield event
