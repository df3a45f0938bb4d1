"""Checks a language model's A2UI output as it streams, and lets through only what a renderer can safely apply."""

from ._catalogs import Catalog, Catalogs, StandIns
from ._chunks import Call
from ._events import Debt, Event, Fault, Message, Reason, Remedy, Report, Snapshot, Stop, Summary, Text, Turn
from ._exchange import Outcome, Request, exchange, exchange_async
from ._gate import Gate, check
from ._guard import guard
from ._options import Options
from ._tools import Change, Contract, Export, read_settings

__all__ = [
    "Call",
    "Catalog",
    "Catalogs",
    "Change",
    "Contract",
    "Debt",
    "Event",
    "Export",
    "Fault",
    "Gate",
    "Message",
    "Options",
    "Outcome",
    "Reason",
    "Remedy",
    "Report",
    "Request",
    "Snapshot",
    "StandIns",
    "Stop",
    "Summary",
    "Text",
    "Turn",
    "check",
    "exchange",
    "exchange_async",
    "guard",
    "read_settings",
]
