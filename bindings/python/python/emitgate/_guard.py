"""A gate around an iterable."""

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
    return _guard_async(chunks, gate) if isinstance(chunks, AsyncIterable) else _guard(chunks, gate)


def _guard(chunks: Iterable[str | bytes], gate: Gate) -> Generator[Event, None, None]:
    try:
        for chunk in chunks:
            yield from gate.push(chunk)
            if gate.stopped:
                getattr(chunks, "close", tuple)()
                break
    except Exception:
        yield from gate.end_turn(_BROKEN).events
        raise
    except BaseException:
        gate.end_turn(_ABANDONED)
        raise
    yield from gate.end_turn(_STOPPED if gate.stopped else None).events


async def _guard_async(chunks: AsyncIterable[str | bytes], gate: Gate) -> AsyncGenerator[Event, None]:
    try:
        async for chunk in chunks:
            for event in gate.push(chunk):
                yield event
            if gate.stopped:
                if hasattr(chunks, "aclose"):
                    await chunks.aclose()
                break
    except Exception:
        for event in gate.end_turn(_BROKEN).events:
            yield event
        raise
    except BaseException:
        gate.end_turn(_ABANDONED)
        raise
    for event in gate.end_turn(_STOPPED if gate.stopped else None).events:
        yield event
