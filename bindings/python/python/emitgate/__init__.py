"""Checks a language model's A2UI output as it streams, and lets through only what a renderer can safely apply."""

from ._catalogs import Catalog, Catalogs
from ._events import Event, Fault, Message, Report, Stop, Summary, Text, Turn
from ._gate import Gate, check
from ._guard import guard

__all__ = [
    "Catalog",
    "Catalogs",
    "Event",
    "Fault",
    "Gate",
    "Message",
    "Report",
    "Stop",
    "Summary",
    "Text",
    "Turn",
    "check",
    "guard",
]
