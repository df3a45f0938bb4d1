"""A scripted model: as chunks, and behind a server on loopback that speaks OpenAI's chat completions."""

import json
import os
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from emitgate import Gate, Message

FIXTURES = Path(os.environ.get("EMITGATE_FIXTURES") or Path(__file__).parents[3] / "fixtures")
EXCHANGES = json.loads((FIXTURES / "exchanges.json").read_text("utf-8"))
# Only a test that fails waits this long.
PATIENCE = 10


def answer(names):
    return "\n".join(EXCHANGES["lines"][name] for name in names.split())


def tokens(text):
    return [text[at : at + 4] for at in range(0, len(text), 4)]


def forwarded(events):
    return "\n".join(event.json for event in events if isinstance(event, Message))


def screen(text):
    """The surfaces that a text gives, which must have no error."""
    gate = Gate(on_error="reject")
    gate.push(text)
    assert gate.end_turn().summary.errors == 0, text
    return [gate.surface(id) for id in gate.surfaces]


@dataclass
class Reply:
    text: str
    # With no reason the stream never ends, and the server waits for the client to close it.
    reason: str | None = "stop"


class Server(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.replies = []
        self.chats = []
        self._closed = threading.Event()

    def sees_a_close(self):
        return self._closed.wait(PATIENCE / 2)


class _Handler(BaseHTTPRequestHandler):
    timeout = PATIENCE

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.chats.append(request["messages"])
        reply = self.server.replies.pop(0)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if request.get("stream") else "application/json")
        self.end_headers()
        if not request.get("stream"):
            choice = {"message": {"role": "assistant", "content": reply.text}, "finish_reason": reply.reason}
            self.wfile.write(json.dumps({"object": "chat.completion", "choices": [choice]}).encode())
            return
        try:
            self._stream(reply)
        except ConnectionError:
            self.server._closed.set()

    def _stream(self, reply):
        self._send({"role": "assistant"})
        for token in tokens(reply.text):
            self._send({"content": token})
        if reply.reason:
            self._send({}, reply.reason)
            self.wfile.write(b"data: [DONE]\n\n")
        elif self.rfile.read(1) == b"":
            self.server._closed.set()

    def _send(self, delta, reason=None):
        chunk = {"object": "chat.completion.chunk", "choices": [{"index": 0, "delta": delta, "finish_reason": reason}]}
        self.wfile.write(f"data: {json.dumps(chunk)}\n\n".encode())

    def log_message(self, *_):
        pass
