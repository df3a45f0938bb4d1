"""Packs, exports, lint, diff and emitgate.toml."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal

from . import _native
from ._catalogs import BUILT_IN, AnyCatalogs, Catalogs, catalogs_of
from ._events import Fault, to_fault
from ._gate import options_json
from ._options import Options

if TYPE_CHECKING:
    from typing_extensions import Unpack


@dataclass(frozen=True, slots=True)
class Change:
    """One difference between two catalogs. It is breaking if a stream that was valid no longer is."""

    impact: Literal["breaking", "cannot-tell", "safe"]
    place: str
    what: str


@dataclass(frozen=True, slots=True)
class Export:
    """A schema or a grammar, with a sentence for each thing that the catalog allows and it cannot express."""

    text: str
    notes: list[str]


class Contract:
    """One catalog as a contract that models must follow. It takes the arguments of a Gate, so one dict serves both.

    `id` says which catalog it is. By default that is the first that was given, or else the basic one.
    """

    def __init__(self, catalogs: AnyCatalogs = BUILT_IN, *, id: str | None = None, **options: Unpack[Options]) -> None:
        self._contract = _native.Contract(catalogs_of(catalogs)._compiled, id, options_json(options))

    @property
    def id(self) -> str:
        """The id that streams use for it."""
        return self._contract.id()

    @property
    def sha256(self) -> str:
        """Its hash, which emitgate.toml can pin."""
        return self._contract.sha256()

    def pack(
        self,
        *,
        rules: Sequence[str] = (),
        examples: Sequence[str] = (),
        only: Sequence[str] = (),
        tool: str | None = None,
        for_grammar: bool = False,
    ) -> str:
        """The system prompt that teaches it, as Markdown. It raises ValueError if an example has an error.

        `rules` are Markdown to add, `examples` are answers to add, and `only` names the components to teach.
        With `tool`, the model is to call the render tool of that name, and not to write messages.
        With `for_grammar`, it teaches the ids and paths that the export for llguidance has.
        """
        options = {"rules": rules, "examples": examples, "only": only, "tool": tool, "for_grammar": for_grammar}
        return self._contract.pack(json.dumps(options))

    def tool_definition(self, *, only: Sequence[str] = (), tool: str | None = None) -> dict[str, Any]:
        """The render tool that goes with that pack, with `name`, `description` and `parameters`."""
        text = self._contract.tool_definition(json.dumps({"only": only, "tool": tool}))
        definition: dict[str, Any] = json.loads(text)
        return definition

    def check_pack(self, pack: str, *, tool: str | None = None) -> list[Fault]:
        """The faults of the examples in any Markdown, the components that it never shows, and a stale hash."""
        return [to_fault(fault) for fault in self._contract.check_pack(pack, tool)]

    def export(
        self,
        target: Literal["json-schema", "llguidance"],
        *,
        only: Sequence[str] = (),
        max_components: int | None = None,
        surface: str | None = None,
    ) -> Export:
        """A schema for one message, or a grammar for a whole answer, that a model's decoding can be held to."""
        options = {"only": only, "max_components": max_components, "surface": surface}
        given = {name: value for name, value in options.items() if value is not None}
        return Export(*self._contract.export(target, json.dumps(given)))

    def lint(self) -> list[Fault]:
        """What makes it hard for models to follow. Each fault's `pointer` leads into the catalog's JSON."""
        return [to_fault(fault) for fault in self._contract.lint()]

    def diff(self, new: Contract) -> list[Change]:
        """The changes from this catalog to a newer one, the breaking ones first."""
        if not isinstance(new, Contract):
            raise TypeError("give it another Contract")
        return [Change(**change) for change in json.loads(self._contract.diff(new._contract))]


def read_settings(path: str | PathLike[str] | None = None) -> dict[str, Any]:
    """The keyword arguments that this emitgate.toml gives, or else the nearest from the working folder upward."""
    settings = json.loads(_native.read_settings(path))
    catalogs = Catalogs.__new__(Catalogs)
    catalogs.__setstate__(json.dumps(settings["recipe"]))
    options = settings["options"]
    limits = {name.replace("-", "_"): limit for name, limit in options["limits"].items()}
    return {**options, "catalogs": catalogs, "limits": limits}
