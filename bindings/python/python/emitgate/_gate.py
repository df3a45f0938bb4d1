"""The gate."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from . import _native
from ._catalogs import BUILT_IN, AnyCatalogs, Catalogs, catalogs_of
from ._chunks import Call, Parsed, event_text, message_text
from ._events import Debt, Event, Fault, Report, Snapshot, Stop, Turn, stop_json, to_debts, to_events, to_turn
from ._options import Options

if TYPE_CHECKING:
    from typing_extensions import Unpack


def options_json(options: Mapping[str, object]) -> str:
    for name in options:
        if name not in Options.__optional_keys__:
            raise TypeError(f"there is no option {name!r}")
    return json.dumps({name.removesuffix("_"): value for name, value in options.items() if value is not None})


class Gate:
    """Checks one conversation, as its text arrives. It pickles between turns.

    `state` is what `save` gave, to take up that conversation. `Options` describes the rest.
    A mistake in the catalogs, options or state raises ValueError.
    """

    def __init__(
        self, catalogs: AnyCatalogs = BUILT_IN, *, state: str | None = None, **options: Unpack[Options]
    ) -> None:
        self.__setstate__((catalogs_of(catalogs), options_json(options), state))

    def __getstate__(self) -> tuple[Catalogs, str, str]:
        return self._catalogs, self._options, self.save()

    def __setstate__(self, saved: tuple[Catalogs, str, str | None]) -> None:
        self._catalogs, self._options, state = saved
        self._gate = _native.Gate(self._catalogs._compiled, self._options, state)
        self.last_turn: Turn | None = None
        self._reader: object = None

    def push(self, chunk: str | bytes | Call | Parsed) -> list[Event]:
        """Reads the next piece of the model's answer, and gives what it makes certain.

        Under `from_`, an SDK's object or a dict is that vendor's event or whole reply. Otherwise it is a message.
        """
        rows = self._gate.push(chunk) if type(chunk) is str else self._give(chunk, self._gate)
        return to_events(rows) if rows else []

    def push_call(self, name: str, arguments: str | Mapping[str, Any] | Sequence[Any]) -> list[Event]:
        """Reads a whole tool call, whose arguments may be JSON text. A call that holds no UI gives nothing."""
        return self.push(Call(name, arguments))

    def _give(self, chunk: Any, reader: _native.Gate | _native.Exchange) -> list[_native._Row] | None:
        if isinstance(chunk, str | bytes):
            return reader.push(chunk)
        if isinstance(chunk, Call):
            return reader.push_call(chunk.name, chunk.text)
        return reader.push(event_text(chunk) if self._has_vendor else message_text(chunk, self._catalogs._is_a2ui))

    @cached_property
    def _has_vendor(self) -> bool:
        return json.loads(self._options).get("from") is not None

    def end_turn(self, stop: Stop | None = None) -> Turn:
        """Closes one answer, and keeps the surfaces for the next. Pass `stop` if it was cut, refused or failed."""
        self._reader = None
        self.last_turn = to_turn(*self._gate.end_turn(stop_json(stop)))
        return self.last_turn

    def observe(self, message: Mapping[str, Any] | str) -> None:
        """Takes note of a client's `action`, `error` or data model. A message that it has refused is now owed."""
        self._gate.observe(message if isinstance(message, str) else json.dumps(dict(message), allow_nan=False))

    def set_data(self, surface: str, path: str, value: Any) -> None:
        """Takes note of a value that you have written to a surface's data yourself. Nothing is forwarded."""
        self._gate.set_data(surface, path, json.dumps(value, allow_nan=False))

    def surface(self, id: str) -> Snapshot | None:
        """A copy of a surface's components and data, if there is such a surface."""
        fields = json.loads(self._gate.surface(id))
        return Snapshot(**fields) if fields else None

    @property
    def surfaces(self) -> list[str]:
        """The ids of the surfaces, sorted."""
        return self._gate.surfaces()

    @property
    def owed(self) -> list[Debt]:
        """What the model must still send for the screen to be the one that it meant."""
        return to_debts(json.loads(self._gate.owed()))

    @property
    def feedback(self) -> str | None:
        """A prompt that asks for what is owed now, or None if nothing is."""
        return self._gate.feedback()

    @property
    def stopped(self) -> bool:
        """Whether `fail_fast` has stopped this turn."""
        return self._gate.has_stopped()

    @property
    def protocol(self) -> str | None:
        """The version of the protocol that was set, or that the stream has shown."""
        return self._gate.protocol()

    def save(self) -> str:
        """The conversation so far, as versioned JSON. Call it between turns."""
        return self._gate.save()


def check(text: str | bytes | Call | Parsed, catalogs: AnyCatalogs = BUILT_IN, **options: Any) -> Report:
    """Checks one whole answer, as `emitgate check` does. The options are those of Gate, but `on_error` is "reject"."""
    gate = Gate(catalogs, **{"require_messages": True, "faults_only": True, "on_error": "reject", **options})
    early, turn = gate.push(text), gate.end_turn()
    return Report([event for event in early + turn.events if isinstance(event, Fault)], turn.summary)
