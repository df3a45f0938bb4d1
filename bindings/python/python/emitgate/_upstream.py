"""Closing a model's stream, so that the server stops generating.

Closing a generator expression only makes it let go of what it reads. An SDK's stream that is still in a variable, or in
a cycle, then keeps its connection open. So what the expression reads is closed as well.
"""

import inspect
from types import AsyncGeneratorType, GeneratorType
from typing import Any

# The generators that only pass on another's items, and the variable that holds that other. Any other generator is the
# caller's own code, and what it holds is not ours to close.
_WRAPPERS = {"<genexpr>": ".0", "__iter__": "self", "__aiter__": "self"}


def layers(stream: Any) -> list[Any]:
    """A stream and those that it wraps, from the outside in. Ask before reading it: an ended generator forgets them."""
    frame = None
    if isinstance(stream, GeneratorType):
        frame = stream.gi_frame
    elif isinstance(stream, AsyncGeneratorType):
        frame = stream.ag_frame
    if frame is None or frame.f_code.co_name not in _WRAPPERS:
        return [stream]
    return [stream, *layers(frame.f_locals.get(_WRAPPERS[frame.f_code.co_name]))]


def close(streams: list[Any]) -> None:
    for stream in streams:
        if hasattr(stream, "close"):
            stream.close()


async def close_async(streams: list[Any]) -> None:
    for stream in streams:
        method = getattr(stream, "aclose", None) or getattr(stream, "close", None)
        closing = method() if method else None
        if inspect.isawaitable(closing):
            await closing
