"""A scripted model on loopback that speaks the APIs of OpenAI, Anthropic and Gemini, streamed or whole."""

import json
import re
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from scripted import FIXTURES


@dataclass
class Reply:
    text: str = ""
    # A tool's name and its arguments.
    call: tuple[str, dict] | None = None
    is_cut: bool = False
    status: int = 200

    @property
    def arguments(self):
        return json.dumps(self.call[1]) if self.call else ""


def pieces(text):
    return [text[at : at + 23] for at in range(0, len(text), 23)]


def lines_of_the_docs(sign):
    """The one block of Python on the page about frameworks that has `sign` in it."""
    page = (FIXTURES.parent / "docs/frameworks.md").read_text("utf-8")
    [lines] = [block for block in re.findall(r"```python\n(.*?)```", page, re.DOTALL) if sign in block]
    assert len(lines.strip().splitlines()) <= 5
    return lines


def chat(reply):
    """Like the others, it gives the whole reply and the events of its stream."""
    reason = "length" if reply.is_cut else "tool_calls" if reply.call else "stop"
    message = {"role": "assistant", "content": reply.text}
    deltas = [{"role": "assistant"}] + [{"content": piece} for piece in pieces(reply.text)]
    if reply.call:
        call = {"id": "c", "type": "function", "function": {"name": reply.call[0], "arguments": reply.arguments}}
        message["tool_calls"] = [call]
        deltas.append({"tool_calls": [{**call, "index": 0, "function": {"name": reply.call[0], "arguments": ""}}]})
        deltas += [{"tool_calls": [{"index": 0, "function": {"arguments": it}}]} for it in pieces(reply.arguments)]
    choices = [{"delta": delta} for delta in deltas] + [{"delta": {}, "finish_reason": reason}]
    head = {"id": "r", "created": 1, "model": "scripted"}
    events = [{**head, "object": "chat.completion.chunk", "choices": [{"index": 0, **it}]} for it in choices]
    choice = {"index": 0, "message": message, "finish_reason": reason}
    usage = {"prompt_tokens": 7, "completion_tokens": 3, "total_tokens": 10}
    return {**head, "object": "chat.completion", "choices": [choice], "usage": usage}, events


def responses(reply):
    part = {"type": "output_text", "text": "", "annotations": []}
    item = {"type": "message", "id": "m", "role": "assistant", "status": "completed", "content": []}
    output = [{**item, "content": [{**part, "text": reply.text}]}]
    at = {"item_id": "m", "output_index": 0, "content_index": 0}
    events = [
        {"type": "response.created", "response": {"id": "r", "object": "response", "output": []}},
        {"type": "response.output_item.added", "output_index": 0, "item": item},
        {"type": "response.content_part.added", **at, "part": part},
        *({"type": "response.output_text.delta", **at, "delta": it, "logprobs": []} for it in pieces(reply.text)),
    ]
    if reply.call:
        call = {"type": "function_call", "id": "f", "call_id": "c", "name": reply.call[0], "arguments": ""}
        output.append({**call, "arguments": reply.arguments})
        events.append({"type": "response.output_item.added", "output_index": 1, "item": call})
        delta = {"type": "response.function_call_arguments.delta", "item_id": "f", "output_index": 1}
        events += [{**delta, "delta": piece} for piece in pieces(reply.arguments)]
    status = "incomplete" if reply.is_cut else "completed"
    whole = {"id": "r", "object": "response", "status": status, "output": output}
    events.append({"type": f"response.{status}", "response": whole})
    return whole, [{**event, "sequence_number": number} for number, event in enumerate(events)]


def anthropic(reply):
    reason = "max_tokens" if reply.is_cut else "tool_use" if reply.call else "end_turn"
    usage = {"input_tokens": 7, "output_tokens": 3}
    head = {"type": "message", "id": "m", "role": "assistant", "model": "scripted", "content": [], "usage": usage}
    content = [{"type": "text", "text": reply.text}]
    blocks = [({"type": "text", "text": ""}, [{"type": "text_delta", "text": it} for it in pieces(reply.text)])]
    if reply.call:
        start = {"type": "tool_use", "id": "c", "name": reply.call[0], "input": {}}
        content.append({**start, "input": reply.call[1]})
        blocks.append((start, [{"type": "input_json_delta", "partial_json": it} for it in pieces(reply.arguments)]))
    events = [{"type": "message_start", "message": head}]
    for index, (start, deltas) in enumerate(blocks):
        events.append({"type": "content_block_start", "index": index, "content_block": start})
        events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
        events.append({"type": "content_block_stop", "index": index})
    events += [{"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}, {"type": "message_stop"}]
    return {**head, "content": content, "stop_reason": reason}, events


def gemini(reply):
    def event(parts, **rest):
        return {"candidates": [{"content": {"role": "model", "parts": parts}, **rest}]}

    reason = "MAX_TOKENS" if reply.is_cut else "STOP"
    calls = []
    if reply.call:
        calls = [{"functionCall": {"name": reply.call[0], "args": reply.call[1]}, "thoughtSignature": "c2lnbg=="}]
    *parts, last = [{"text": piece} for piece in pieces(reply.text)] + calls
    whole = event(([{"text": reply.text}] if reply.text else []) + calls, finishReason=reason)
    return whole, [event([part]) for part in parts] + [event([last], finishReason=reason)]


class Model(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.replies = []
        self.requests = []


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        reply = self.server.replies.pop(0)
        if reply.status != 200:
            return self._send(reply.status, "application/json", json.dumps({"error": {"message": reply.text}}))
        apis = {"completions": chat, "responses": responses, "messages": anthropic}
        whole, events = apis.get(self.path.rsplit("/", 1)[1], gemini)(reply)
        if not (request.get("stream") or "streamGenerateContent" in self.path):
            return self._send(200, "application/json", json.dumps(whole, indent=2))
        named = (f"event: {it['type']}\n" if "type" in it else "" for it in events)
        body = "".join(f"{name}data: {json.dumps(it)}\n\n" for name, it in zip(named, events, strict=True))
        self._send(200, "text/event-stream", body)

    def _send(self, status, kind, body):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass
