"""A gate around an iterable."""

import weakref
from collections.abc import AsyncGenerator, AsyncIterable, Generator
from typing import Any, overload

from ._events import Event
from ._gate import Gate
from ._reading import Answer, Chunk, Reading, gate_of, read, read_async


@overload
def guard(chunks: AsyncIterable[Chunk], gate: Gate | None = None, **options: Any) -> AsyncGenerator[Event, None]: ...
@overload
def guard(chunks: Answer, gate: Gate | None = None, **options: Any) -> Generator[Event, None, None]: ...
def guard(
    chunks: Answer | AsyncIterable[Chunk], gate: Gate | None = None, **options: Any
) -> Generator[Event, None, None] | AsyncGenerator[Event, None]:
    """The events of one turn, from a gate of yours or from a new one with these options.

    A chunk is whatever `Gate.push` takes, or a Stop that says why the model stopped.
    However it ends, the turn is settled and is `gate.last_turn`. An error in `chunks` is raised after the last faults.
    `chunks` is closed if its reader stops early, and under `fail_fast` at the first error.
    """
    reading = Reading(gate_of(gate, options))
    events = read_async(chunks, reading) if isinstance(chunks, AsyncIterable) else read(chunks, reading)
    # An async generator that is left by `break` is closed only later, by its event loop.
    weakref.finalize(events, reading.abandon)
    return events
