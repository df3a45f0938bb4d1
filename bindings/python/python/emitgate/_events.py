"""What comes out of the gate."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from . import _native


@dataclass(frozen=True, slots=True)
class Message:
    """A message that a renderer can safely apply: the model's own JSON text, on one line.

    `kind` is the key that says what it does, and `surface` the id that it names. Under a plain schema both are None.
    """

    json: str
    kind: str | None = field(default=None, compare=False)
    surface: str | None = field(default=None, compare=False)


@dataclass(frozen=True, slots=True)
class Text:
    """Prose, in whole characters."""

    text: str


@dataclass(frozen=True, slots=True)
class Fault:
    """Something wrong with the model's text. Offsets count its UTF-8 bytes from the start of the turn."""

    code: str
    severity: Literal["error", "warning"]
    message: str
    class_: str
    line: int
    column: int
    start: int
    end: int
    known_at: int
    surface: str | None = None
    component: str | None = None
    pointer: str | None = None
    hint: str | None = None
    repaired: bool = False
    component_type: str | None = None
    property: str | None = None

    def validation_failed(self, protocol: str | None = None) -> Any:
        """The protocol's own VALIDATION_FAILED message, in v0.9 by default."""
        return json.loads(
            _native.validation_failed(json.dumps({"class": self.class_, **asdict(self)}), protocol or "v0.9")
        )


Event = Message | Fault | Text


@dataclass(frozen=True, slots=True)
class Summary:
    """The counts of one turn."""

    messages: int
    accepted: int
    rejected: int
    errors: int
    warnings: int
    blank_surfaces: list[str]


@dataclass(frozen=True, slots=True)
class Stop:
    """Why an answer ended, with the vendor's own word or message."""

    stop: Literal["finished", "cut", "refused", "failed"]
    reason: str = ""


@dataclass(frozen=True, slots=True)
class Turn:
    """The end of one answer. `feedback` is what to tell the model for a retry, or None if it made no error."""

    events: list[Event]
    summary: Summary
    stop: Stop
    feedback: str | None


@dataclass(frozen=True, slots=True)
class Report:
    """The verdict on one whole answer."""

    faults: list[Fault]
    summary: Summary

    @property
    def ok(self) -> bool:
        return self.summary.errors == 0

    def __bool__(self) -> bool:
        return self.ok


def _fault(text: str) -> Fault:
    fields = json.loads(text)
    return Fault(class_=fields.pop("class"), **fields)


def to_events(rows: list[tuple[int, str, str | None, str | None]]) -> list[Event]:
    return [
        Message(text, kind, surface) if sort == 0 else Text(text) if sort == 1 else _fault(text)
        for sort, text, kind, surface in rows
    ]
