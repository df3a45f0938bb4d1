"""What comes out of the gate."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from . import _native

Remedy = Literal[
    "repaired", "dropped", "dropped-or-stand-in", "stand-in", "trimmed", "restarted", "rejected", "held", "standing"
]


@dataclass(frozen=True, slots=True)
class Message:
    """A message that a renderer can safely apply: JSON text, on one line.

    `kind` is the key that says what it does, and `surface` the id that it names. Under a plain schema both are None.
    It is `verbatim`, the model's own bytes, unless it was repaired or salvaged, is a piece, or carries stand-ins.
    """

    json: str
    kind: str | None = field(default=None, compare=False)
    surface: str | None = field(default=None, compare=False)
    verbatim: bool = field(default=True, compare=False)

    def to_a2a_part(self, version: Literal["0.3", "1.0"] = "0.3") -> dict[str, Any]:
        """The message as a data part for that version of A2A, with the MIME type that its own version calls for."""
        part: dict[str, Any] = json.loads(_native.a2a_part(self.json, version))
        return part


@dataclass(frozen=True, slots=True)
class Text:
    """Prose, in whole characters."""

    text: str


@dataclass(frozen=True, slots=True)
class Fault:
    """Something wrong with the model's text. Offsets count its UTF-8 bytes from the start of the turn.

    `remedy` is what the gate does about it. A later fault in the same component or message may cost more.
    """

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
    remedy: Remedy | None = None

    def validation_failed(self, protocol: str | None = None) -> Any:
        """The protocol's own VALIDATION_FAILED message, in v0.9 by default."""
        return json.loads(
            _native.validation_failed(json.dumps({"class": self.class_, **asdict(self)}), protocol or "v0.9")
        )


Event = Message | Fault | Text


@dataclass(frozen=True, slots=True)
class Summary:
    """The counts of one turn. A `salvaged` message had an error, and was forwarded as far as it was sound."""

    messages: int
    accepted: int
    rejected: int
    errors: int
    warnings: int
    blank_surfaces: list[str]
    salvaged: int = 0


@dataclass(frozen=True, slots=True)
class Stop:
    """Why an answer ended, with the vendor's own word or message."""

    stop: Literal["finished", "cut", "refused", "failed"]
    reason: str = ""

    @staticmethod
    def of(reason: str | None) -> "Stop | None":
        """What a vendor's own word means, such as "length" or "end_turn". With no word there is no Stop."""
        fields = json.loads(_native.stop_of(reason)) if reason else None
        return Stop(**fields) if fields else None


@dataclass(frozen=True, slots=True)
class Reason:
    """A fault without its place, since the text that it was in may be gone from the model's history.

    It has no `code` if it is an error that the renderer has reported.
    """

    code: str | None
    message: str
    hint: str | None


@dataclass(frozen=True, slots=True)
class Debt:
    """One thing that the model must still send. It lasts across turns and through saved state.

    A component has an `id`, data a `path`, and a message a `kind` if that is known. "rest" is the rest of an answer
    that broke off, and "answer" the whole of one that was held back. `written` is what the model wrote for it.
    """

    owed: Literal["component", "data", "message", "rest", "answer"]
    surface: str | None
    written: str | None
    reasons: list[Reason]
    id: str | None = None
    path: str | None = None
    kind: str | None = None


@dataclass(frozen=True, slots=True)
class Turn:
    """The end of one answer. `feedback` asks the model for what is `owed`, and is None if nothing is.

    `history` is the text to put in the chat: the prose, and the messages as they were forwarded.
    """

    events: list[Event]
    summary: Summary
    stop: Stop
    feedback: str | None
    owed: list[Debt] = field(default_factory=list)
    history: str | None = None


@dataclass(frozen=True, slots=True)
class Snapshot:
    """What the renderer holds for one surface, as far as the gate knows. `components` are by id."""

    id: str
    catalog: str | None
    root: str | None
    components: dict[str, Any]
    data: Any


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


def to_fault(text: str) -> Fault:
    fields = json.loads(text)
    return Fault(class_=fields.pop("class"), **fields)


def _debt(fields: dict[str, Any]) -> Debt:
    reasons = [Reason(**reason) for reason in fields.pop("reasons")]
    return Debt(reasons=reasons, **fields)


def to_debts(debts: list[dict[str, Any]]) -> list[Debt]:
    return [_debt(debt) for debt in debts]


def stop_json(stop: Stop | None) -> str | None:
    return json.dumps(asdict(stop)) if stop else None


def to_events(rows: list["_native._Row"]) -> list[Event]:
    return [
        Message(text, kind, surface, verbatim) if sort == 0 else Text(text) if sort == 1 else to_fault(text)
        for sort, text, kind, surface, verbatim in rows
    ]


def to_turn(rows: list["_native._Row"], text: str, history: str | None) -> Turn:
    turn = json.loads(text)
    summary = Summary(**turn["summary"])
    return Turn(to_events(rows), summary, Stop(**turn["stop"]), turn["feedback"], to_debts(turn["owed"]), history)
