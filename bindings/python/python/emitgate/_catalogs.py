"""What messages are checked against."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property, lru_cache
from os import PathLike
from typing import Any

from . import _native
from ._chunks import plain

Source = str | PathLike[str] | Mapping[str, Any]


@dataclass(frozen=True)
class Catalog:
    """A catalog under another id, one that extends another, or a dict with the documents that it refers to."""

    source: Source
    id: str | None = None
    extends: str | None = None
    documents: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class StandIns:
    """What takes the place of a broken component, where the gate's own choice will not do.

    `words` are what that choice says. `text` is a component without its id, and `container` the same for one that holds
    others, with "$children" where they go. Each is used on the surfaces whose catalog allows it.
    """

    words: str | None = None
    text: Mapping[str, Any] | None = None
    container: Mapping[str, Any] | None = None


def _file(given: Source | Catalog, name: str) -> dict[str, Any]:
    catalog = given if isinstance(given, Catalog) else Catalog(given)
    source = catalog.source
    file: dict[str, Any] = {"name": name, "json": source}
    if isinstance(source, str) and source.lstrip().startswith("{"):
        file["json"] = json.loads(source)
    elif isinstance(source, str | PathLike):
        file = json.loads(_native.read(source))
    elif isinstance(source, list):
        raise TypeError("give each catalog as an argument of its own")
    return {
        **file,
        "id": catalog.id,
        "extends": catalog.extends,
        "documents": {**file.get("documents", {}), **catalog.documents},
    }


# A worker that unpickles the same catalogs for every task compiles them once.
_compile = lru_cache(maxsize=16)(_native.Catalogs)


class Catalogs:
    """The built-in catalogs and your own, compiled once and safe to share between threads.

    Each is a path, a dict, a Catalog, or "ops" for the built-in one for dashboards. `schema` replaces A2UI with a plain
    JSON Schema. `child_properties` names, for each component type, plain strings that refer to children.
    """

    _recipe: str
    # The capabilities that have narrowed what the recipe gives.
    _clients: list[str]
    _compiled: _native.Catalogs

    def __init__(
        self,
        *catalogs: Source | Catalog,
        schema: Source | Catalog | None = None,
        child_properties: Mapping[str, Sequence[str]] | None = None,
        stand_ins: StandIns | None = None,
    ) -> None:
        files = [_file(catalog, f"catalogs[{at}]") for at, catalog in enumerate(catalogs)]
        plain = None if schema is None else _file(schema, "schema")
        recipe = {
            "files": files,
            "schema": plain,
            "child_properties": child_properties or {},
            "stand_ins": asdict(stand_ins or StandIns()),
        }
        self.__setstate__(json.dumps(recipe))

    def for_client(self, capabilities: Mapping[str, Any] | str) -> "Catalogs":
        """The catalogs that a client can draw: those of these that it names, and those that it holds inline.

        `capabilities` may also be the A2A metadata that holds them. The latest results are kept, so call it for each
        request. It raises ValueError if no catalog is left, or if an inline one cannot be used.
        """
        text = capabilities if isinstance(capabilities, str) else json.dumps(capabilities, default=plain)
        catalogs = Catalogs.__new__(Catalogs)
        catalogs._recipe = self._recipe
        catalogs._clients = [*self._clients, text]
        catalogs._compiled = self._compiled.for_client(text)
        return catalogs

    @cached_property
    def _is_a2ui(self) -> bool:
        return json.loads(self._recipe)["schema"] is None

    def __getstate__(self) -> str | list[str]:
        return [self._recipe, *self._clients] if self._clients else self._recipe

    def __setstate__(self, saved: str | list[str]) -> None:
        self._recipe, *self._clients = [saved] if isinstance(saved, str) else saved
        self._compiled = _compile(self._recipe)
        for capabilities in self._clients:
            self._compiled = self._compiled.for_client(capabilities)


AnyCatalogs = Catalogs | Sequence[Source | Catalog] | Source | Catalog
BUILT_IN = Catalogs()


def catalogs_of(given: AnyCatalogs) -> Catalogs:
    if isinstance(given, Catalogs):
        return given
    if isinstance(given, str) or not isinstance(given, Sequence):
        return Catalogs(given)
    return Catalogs(*given)
