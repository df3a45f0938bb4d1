"""Written from the Rust type Options by src/gate/declarations.rs. Do not edit it."""

from collections.abc import Mapping
from typing import Literal, TypedDict


class Options(TypedDict, total=False):
    """The keyword arguments of a Gate. None means the default."""

    continued: bool | None
    """The input starts in mid-conversation: a surface that it never creates exists, with contents unknown."""

    fail_fast: bool | None
    """Read and forward nothing more of a turn after its first error."""

    faults_only: bool | None
    """Build no events for accepted messages or prose. The summary still counts the messages."""

    framing: Literal["auto", "jsonl"] | None
    """How messages are told from the text around them."""

    from_: Literal["openai", "openai-responses", "anthropic", "gemini", "ollama", "a2a", "adk", "ag-ui", "ai-sdk"] | None
    """The input is this vendor's or framework's events or whole reply, not plain model text."""

    limits: Mapping[str, int] | None
    """The bounds on what the stream may cost."""

    on_error: Literal["salvage", "reject", "hold"] | None
    """What is forwarded after an error: all that is sound (the default), every other message, or nothing of the turn."""

    progressive: bool | None
    """Forward each valid component in a message of its own as soon as it closes."""

    protocol: Literal["v0.8", "v0.9", "v1.0-draft", "v1.0-sdk", "1.0"] | None
    """The dialect to hold the stream to. By default it is read from the stream."""

    repair: bool | None
    """Mend punctuation, quotes, and the names and places of keys, where exactly one reading gives a valid message. The faults of a message then come when it ends."""

    require_messages: bool | None
    """A turn with no message, and no empty list of them, is the fault `no-messages`."""

    rules: Mapping[str, Literal["allow", "warn", "deny"]] | None
    """The rules whose level is not the default."""

    stateless: bool | None
    """Judge each message alone, by syntax and schema only."""

    tool: str | None
    """Another name for the tool `render_a2ui`, whose arguments are a surface's id, components and data."""

    tool_catalog: str | None
    """The id of the catalog that its surfaces have. By default that is the first that was given, or else the basic one."""
