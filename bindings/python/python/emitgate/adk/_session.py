"""What the guard must know of a request: what the client can draw, and what it has been sent."""

import json
from typing import TYPE_CHECKING, Any

from google.adk.agents.callback_context import CallbackContext
from google.adk.sessions import Session
from google.genai.types import Part

from .._chunks import plain

if TYPE_CHECKING:
    from a2a.server.agent_execution import RequestContext
    from google.adk.a2a.converters.request_converter import AgentRunRequest

SEND_TOOL = "send_a2ui_json_to_client"
_CAPABILITIES = ("a2uiClientCapabilities", "a2uiRendererCapabilities")


def convert_request(request: "RequestContext", *rest: Any) -> "AgentRunRequest":
    """A `request_converter` for ADK's A2A executor. ADK's own drops the capabilities in a message's metadata."""
    from google.adk.a2a.converters.request_converter import convert_a2a_request_to_agent_run_request

    converted = convert_a2a_request_to_agent_run_request(request, *rest)
    metadata = plain(request.message.metadata or {}) if request.message else {}
    if converted.run_config is not None:
        capabilities = {key: metadata[key] for key in _CAPABILITIES if key in metadata}
        converted.run_config.custom_metadata = (converted.run_config.custom_metadata or {}) | capabilities
    return converted


def capabilities_of(context: CallbackContext) -> Any:
    """They are in the run's custom metadata, or there in the metadata of an A2A request."""
    metadata = (context.run_config and context.run_config.custom_metadata) or {}
    holders = (metadata, metadata.get("a2a_metadata") or {})
    return next((holder[key] for holder in holders for key in _CAPABILITIES if holder.get(key)), None)


def earlier_answers(session: Session) -> str:
    """What the agents have sent in a session, as the JSON of an AI SDK prompt."""
    contents = [event.content for event in session.events if event.content and event.author != "user"]
    sent = [[it for part in content.parts or [] if (it := _sent(part))] for content in contents]
    return json.dumps([{"role": "assistant", "content": parts} for parts in sent if parts], default=plain)


def _sent(part: Part) -> dict[str, Any] | None:
    if part.text and not part.thought:
        return {"type": "text", "text": part.text}
    if part.function_call and part.function_call.name != SEND_TOOL:
        return {"type": "tool-call", "toolName": part.function_call.name, "input": part.function_call.args}
    # The client gets what the sending tool answers, and nothing of a call that it has refused.
    messages = part.function_response and (part.function_response.response or {}).get("validated_a2ui_json")
    return {"type": "tool-call", "toolName": SEND_TOOL, "input": {"a2ui_json": messages}} if messages else None
