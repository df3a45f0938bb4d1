"""One call of a model: its responses go to the guard as the AI SDK's parts, and what that passes on comes back as one."""

import json
import logging
import re
from collections.abc import AsyncGenerator, Callable, Iterator
from contextlib import aclosing
from dataclasses import dataclass, field
from typing import Any

from google.adk.models.llm_request import LlmRequest
from google.adk.models.llm_response import LlmResponse
from google.genai.types import Content, FunctionCall, GenerateContentResponseUsageMetadata, Part

from .. import _native
from .._chunks import plain
from .._events import Fault, to_fault
from .._exchange import Outcome, to_outcome

Ask = Callable[[LlmRequest, bool], AsyncGenerator[LlmResponse, None]]

# A2UI's converter reads each part that has this tag, partial or not. So the tag goes alone, as a model's token would.
_OPENING_TAG = re.compile(r"(<a2ui-json[^<>]*>)", re.IGNORECASE)


def _parts(response: LlmResponse) -> list[Part]:
    return (response.content and response.content.parts) or []


def _is_text(part: Part) -> bool:
    return bool(part.text) and not part.thought


def _is_draft(part: Part) -> bool:
    """Whether it is a thought that A2UI's converter would draw, though no guard reads thoughts."""
    return bool(part.thought and _OPENING_TAG.search(part.text or ""))


def _text(parts: list[Part]) -> str:
    return "".join(part.text or "" for part in parts if _is_text(part))


def _call_part(call_id: str, call: FunctionCall) -> dict[str, Any]:
    arguments = json.dumps(call.args or {}, ensure_ascii=False, default=plain)
    return {"type": "tool-call", "toolCallId": call_id, "toolName": call.name, "input": arguments}


@dataclass
class _Answer:
    """One answer of the model's."""

    # The responses that are not partial.
    responses: list[LlmResponse] = field(default_factory=list)
    # The text since the last of those, and the tools whose calls have begun.
    streamed: str = ""
    begun: set[str] = field(default_factory=set)
    # The parts with calls, by the ids that the guard knows them by.
    calls: dict[str, Part] = field(default_factory=dict)

    @property
    def parts(self) -> list[Part]:
        return [part for response in self.responses for part in _parts(response)]

    def read(self, response: LlmResponse) -> Iterator[dict[str, Any]]:
        """The parts for the guard. A response that is not partial says again what the partial ones have."""
        text = _text(_parts(response))
        if response.partial:
            self.streamed += text
            self.begun.update(call.name for call in response.get_function_calls() if call.name)
        else:
            self.responses.append(response)
        if text and not response.partial:
            text = text[len(self.streamed) :] if text.startswith(self.streamed) else ""
            self.streamed = ""
        if text:
            yield {"type": "text-delta", "delta": text}
        for part in _parts(response):
            if part.function_call and not response.partial:
                call_id = str(len(self.calls))
                self.calls[call_id] = part
                self.begun.discard(part.function_call.name or "")
                yield _call_part(call_id, part.function_call)

    def end(self) -> Iterator[dict[str, Any]]:
        # ADK gives nothing more of a call that was cut.
        for name in sorted(self.begun):
            yield {"type": "tool-input-start", "id": name, "toolName": name}
        reasons = [it.finish_reason.value for it in self.responses if it.finish_reason]
        last = self.responses[-1] if self.responses else None
        if last and last.error_code and last.error_code not in reasons:
            yield {"type": "error", "error": f"{last.error_code}: {last.error_message}"}
        elif last:
            yield {"type": "finish", "finishReason": {"unified": "other", "raw": reasons[-1] if reasons else "stop"}}


class Relay:
    """Takes a request through as many answers as the guard asks for."""

    def __init__(
        self, guard: _native.ModelGuard, on_fault: Callable[[Fault], object], on_outcome: Callable[[Outcome], object]
    ) -> None:
        self._guard = guard
        self._on_fault = on_fault
        self._on_outcome = on_outcome
        self._answers: list[_Answer] = []
        # What the guard has passed on.
        self._texts: list[str] = []
        self._calls: list[dict[str, Any]] = []

    async def run(self, ask: Ask, request: LlmRequest, stream: bool) -> AsyncGenerator[LlmResponse, None]:
        # A model may change the request that it is given.
        original = _with_messages(request, [])
        while (outcome := self._guard.outcome()) is None:
            if self._answers:
                request = _with_messages(original, json.loads(self._guard.request())["messages"])
            async with aclosing(self._read(ask(request, stream))) as pieces:
                async for parts in pieces:
                    if stream and parts:
                        yield LlmResponse(content=Content(role="model", parts=parts), partial=True)
        ending = to_outcome(outcome)
        self._on_outcome(ending)
        for response in self._answers[0].responses if self._is_unchanged() else [self._mended(ending)]:
            yield response

    async def _read(self, responses: AsyncGenerator[LlmResponse, None]) -> AsyncGenerator[list[Part], None]:
        """Reads one answer, and gives the parts that can be shown already."""
        is_first = not self._answers
        answer = _Answer()
        self._answers.append(answer)
        try:
            async with aclosing(responses):
                async for response in responses:
                    shown = [part for it in answer.read(response) for part in self._push(it)]
                    thoughts = [part for part in _parts(response) if part.thought and part.text and not _is_draft(part)]
                    yield thoughts + shown if is_first and response.partial else shown
                    if self._guard.has_stopped():
                        break
        except Exception as error:
            if is_first:
                raise
            # The salvaged screen is worth more than the error.
            logging.getLogger("emitgate").exception("a retry failed")
            self._push({"type": "error", "error": str(error)})
        for part in answer.end():
            self._push(part)
        yield self._take(self._guard.end())

    def _push(self, part: dict[str, Any]) -> list[Part]:
        return self._take(self._guard.push(json.dumps(part)))

    def _take(self, rows: list[tuple[bool, str]]) -> list[Part]:
        """Notes what the guard passes on, and gives its text."""
        shown = []
        for is_fault, text in rows:
            if is_fault:
                self._on_fault(to_fault(text))
                continue
            part = json.loads(text)
            if part["type"] == "text-delta":
                self._texts.append(part["delta"])
                shown += [Part(text=piece) for piece in _OPENING_TAG.split(part["delta"]) if piece]
            elif part["type"] == "tool-call":
                self._calls.append(part)
        return shown

    def _is_unchanged(self) -> bool:
        first, *retries = self._answers
        calls = [_call_part(call_id, part.function_call) for call_id, part in first.calls.items() if part.function_call]
        has_calls = len(calls) == len(self._calls) and all(call in self._calls for call in calls)
        has_text = "".join(self._texts) == _text(first.parts)
        return has_calls and has_text and not retries and not any(map(_is_draft, first.parts))

    def _mended(self, outcome: Outcome) -> LlmResponse:
        """One response for all the answers: the first one's parts with what was passed on, and the last one's ending."""
        first = self._answers[0].parts
        parts = [part for part in first if not (_is_text(part) or part.function_call or _is_draft(part))]
        if self._texts:
            # A part may carry a signature that the vendor wants back.
            written = next(filter(_is_text, first), Part())
            parts.append(written.model_copy(update={"text": "".join(self._texts)}))
        parts += [self._mended_call(call) for call in sorted(self._calls, key=self._place)]
        responses = [response for answer in self._answers for response in answer.responses]
        response = responses[-1].model_copy() if responses else LlmResponse()
        response.content = Content(role="model", parts=parts) if parts else None
        response.partial = False
        response.usage_metadata = self._usage()
        if not parts and not response.error_code and outcome.status == "failed":
            response.error_code = "INVALID_A2UI"
            response.error_message = "The model wrote no UI that can be shown."
        return response

    def _place(self, call: dict[str, Any]) -> int:
        """The guard gives calls for UI last, but they are to run in the model's order."""
        is_numbered = call["toolCallId"] in self._answers[0].calls
        return int(call["toolCallId"]) if is_numbered else len(self._answers[0].calls)

    def _mended_call(self, call: dict[str, Any]) -> Part:
        written = self._answers[0].calls.get(call["toolCallId"], Part())
        function_call = written.function_call or FunctionCall(name=call["toolName"])
        function_call = function_call.model_copy(update={"args": json.loads(call["input"])})
        return written.model_copy(update={"function_call": function_call})

    def _usage(self) -> GenerateContentResponseUsageMetadata | None:
        """The last answer's, with the counts of all."""
        each = [[it.usage_metadata for it in answer.responses if it.usage_metadata] for answer in self._answers]
        usages = [usages[-1] for usages in each if usages]
        if not usages:
            return None
        names = {name for usage in usages for name, count in usage if isinstance(count, int)}
        return usages[-1].model_copy(update={name: sum(getattr(it, name) or 0 for it in usages) for name in names})


def _with_messages(request: LlmRequest, messages: list[dict[str, str]]) -> LlmRequest:
    roles = {"assistant": "model", "user": "user"}
    added = [Content(role=roles[it["role"]], parts=[Part(text=it["content"])]) for it in messages]
    return request.model_copy(update={"contents": [*request.contents, *added], "config": request.config.model_copy()})
