"""What a gate can be given besides text: an SDK's objects, plain dicts, and tool calls."""

import json
from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from enum import Enum
from importlib import import_module
from typing import Any, Protocol

# The keys of vendors' and agents' events that hold their content. No A2UI message has one.
_EVENT_KEYS = {"choices", "candidates", "content", "delta", "output", "message", "parts", "result"}


@dataclass(frozen=True, slots=True)
class Call:
    """A whole tool call. `arguments` are JSON text, or what that says."""

    name: str
    arguments: str | Mapping[str, Any] | Sequence[Any]

    @property
    def text(self) -> str:
        return self.arguments if isinstance(self.arguments, str) else _write(self.arguments)


class PydanticEvent(Protocol):
    """An event or a whole reply, as most SDKs give it."""

    def model_dump_json(self, *, by_alias: bool, exclude_unset: bool) -> str: ...


class ProtobufEvent(Protocol):
    """An event or a whole reply, as the SDK of A2A 1.0 gives it."""

    def ListFields(self) -> Any: ...


Parsed = PydanticEvent | ProtobufEvent | Mapping[str, Any] | list[Any] | tuple[Any, ...]


def is_object(value: Any) -> bool:
    """Whether it is one event or message, even if it can be iterated."""
    return isinstance(value, Mapping) or hasattr(value, "model_dump_json") or hasattr(value, "ListFields")


def event_text(event: Any) -> str:
    """A vendor's or an agent's event, or a list of them, as JSON."""
    _require_parsed(event)
    if isinstance(event, tuple) and len(event) == 2 and hasattr(event[0], "history"):
        # The client of A2A 0.3 gives each update with the task that it has been added to.
        task, update = event
        event = task if update is None else update
    if isinstance(event, list | tuple):
        return "".join(map(event_text, event))
    if hasattr(event, "__pydantic_serializer__"):
        # The SDKs build their objects without checking them, so Pydantic would warn of every compatible server.
        return f"{event.model_dump_json(by_alias=True, exclude_unset=True, warnings=False)}\n"
    return f"{_write(event)}\n"


def message_text(message: Any, is_a2ui: bool) -> str:
    """A parsed message, or a list of them, as JSON. An event is refused, since the gate would take it for prose."""
    _require_parsed(message)
    text = _write(message)
    if is_a2ui:
        first = message[0] if isinstance(message, list | tuple) and message else message
        keys = first.keys() if isinstance(first, Mapping) else json.loads(_write(first))
        speaks_of_ui = "version" in keys or '"surfaceId"' in text or not first
        if not speaks_of_ui or not _EVENT_KEYS.isdisjoint(keys):
            name = type(message).__name__
            raise TypeError(f'this {name} is no A2UI message: if it is an event, name its vendor, as in from_="openai"')
    return f"{text}\n"


def _require_parsed(value: Any) -> None:
    items = value if isinstance(value, list) else [value]
    for item in items:
        if not (is_object(item) or isinstance(item, tuple)):
            raise TypeError(f"a chunk is str, bytes, a Call, a message or an SDK's event, not {type(item).__name__}")


def _write(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=plain)


def plain(value: Any) -> Any:
    """What `json` is to write for a value that it does not know."""
    if hasattr(value, "model_dump_json"):
        return json.loads(value.model_dump_json(by_alias=True, exclude_unset=True))
    if hasattr(value, "ListFields"):
        return import_module("google.protobuf.json_format").MessageToDict(value)
    if isinstance(value, Mapping):
        return dict(value)
    # Pydantic's `model_dump` leaves these as they are.
    if isinstance(value, bytes):
        return b64encode(value).decode()
    if isinstance(value, set):
        return list(value)
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Enum):
        return value.value
    raise TypeError(f"a {type(value).__name__} cannot be written as JSON")
