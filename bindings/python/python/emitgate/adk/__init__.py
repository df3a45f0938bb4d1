"""Guards the agents of Google's Agent Development Kit.

The guard stands around an agent's model, so its callbacks, its tools, the session and any A2A server all see only what
has been checked. It keeps no state: each call takes up the surfaces from the session's events.
"""

import logging
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

from google.adk.agents import BaseAgent, LlmAgent
from google.adk.agents.callback_context import CallbackContext
from google.adk.models.base_llm import BaseLlm
from google.adk.models.llm_request import LlmRequest
from google.adk.models.llm_response import LlmResponse

from .. import _native
from .._catalogs import BUILT_IN, AnyCatalogs
from .._events import Fault
from .._exchange import Outcome
from .._gate import Gate
from ._relay import Relay
from ._session import capabilities_of, convert_request, earlier_answers

__all__ = ["convert_request", "guard"]

Agent = TypeVar("Agent", bound=BaseAgent)

# Only a callback is told the session, and only the model can be asked again. The one leaves the relay here for the other.
_next: ContextVar[tuple[LlmRequest, Relay] | None] = ContextVar("emitgate.adk", default=None)


def _log(fault: Fault) -> None:
    level = logging.WARNING if fault.severity == "error" else logging.INFO
    logging.getLogger("emitgate").log(level, "%s: %s", fault.code, fault.message)


def _ignore(_: Outcome) -> None:
    pass


@dataclass(frozen=True)
class _Settings:
    # It reads nothing, and only holds the catalogs and options.
    gate: Gate
    retries: int
    on_fault: Callable[[Fault], object]
    on_outcome: Callable[[Outcome], object]

    def prepare(self, callback_context: CallbackContext, llm_request: LlmRequest) -> None:
        catalogs = self.gate._catalogs
        if capabilities := capabilities_of(callback_context):
            catalogs = catalogs.for_client(capabilities)
        earlier = earlier_answers(callback_context.session)
        model_guard = _native.ModelGuard(catalogs._compiled, self.gate._options, self.retries, earlier)
        _next.set((llm_request, Relay(model_guard, self.on_fault, self.on_outcome)))


def guard(
    agent: Agent,
    catalogs: AnyCatalogs = BUILT_IN,
    *,
    retries: int = 2,
    on_fault: Callable[[Fault], object] = _log,
    on_outcome: Callable[[Outcome], object] = _ignore,
    **options: Any,
) -> Agent:
    """Guards each LlmAgent among `agent` and its sub-agents, in place, and gives `agent` back.

    A2UI in the model's text and in its calls of `send_a2ui_json_to_client` is checked, salvaged, and asked for again up
    to `retries` times. If a request has a client's capabilities, only the catalogs that they name or hold are allowed.
    The options are those of Gate. `on_outcome` is called once for each call of the model, with its retries.
    """
    if retries < 0:
        raise ValueError("retries is a count from 0")
    settings = _Settings(Gate(catalogs, **options), retries, on_fault, on_outcome)
    agents = _llm_agents(agent)
    if not agents:
        raise ValueError(f"{agent.name} has no LlmAgent to guard")
    for each in agents:
        each.model = _guarded(each.canonical_model)
        each.before_model_callback = [*each.canonical_before_model_callbacks, settings.prepare]
    return agent


def _llm_agents(agent: BaseAgent) -> list[LlmAgent]:
    below = [each for sub_agent in agent.sub_agents for each in _llm_agents(sub_agent)]
    return [agent, *below] if isinstance(agent, LlmAgent) else below


class _Guarded(BaseLlm):
    async def generate_content_async(
        self, llm_request: LlmRequest, stream: bool = False
    ) -> AsyncGenerator[LlmResponse, None]:
        ask = super().generate_content_async
        prepared = _next.get()
        if prepared is not None and prepared[0] is llm_request:
            _next.set(None)
            responses = prepared[1].run(ask, llm_request, stream)
        elif name := (llm_request.config.labels or {}).get("adk_agent_name"):
            raise RuntimeError(
                f"{name} has a guarded model but not its callback: call guard once the agent is complete"
            )
        else:
            # ADK also uses an agent's model for work of its own, such as summing up a session.
            responses = ask(llm_request, stream)
        async with aclosing(responses):
            async for response in responses:
                yield response


@cache
def _guarded_type(model_type: type[BaseLlm]) -> type[BaseLlm]:
    return type(model_type.__name__, (_Guarded, model_type), {"__module__": __name__})


def _guarded(model: BaseLlm) -> BaseLlm:
    """A copy of a model, in a subclass of its own class, since ADK words a request by that class."""
    if isinstance(model, _Guarded):
        return model
    copy = model.model_copy()
    object.__setattr__(copy, "__class__", _guarded_type(type(model)))
    return copy
