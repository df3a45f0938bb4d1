"""Asks with the official Python client. Each line in is a request, and each line out is what came of it."""

import json
import sys

import openai


def ask(url, request):
    client = openai.OpenAI(base_url=url, api_key="secret-key", max_retries=0)
    text = ""
    try:
        if not request.pop("stream", False):
            model, messages = request.pop("model"), request.pop("messages")
            reply = client.chat.completions.create(model=model, messages=messages, extra_body=request)
            return {"reply": reply.model_dump(exclude_unset=True)}
        model, messages = request.pop("model"), request.pop("messages")
        report = None
        with client.chat.completions.stream(model=model, messages=messages, extra_body=request) as stream:
            for event in stream:
                if event.type == "chunk":
                    text += "".join(choice.delta.content or "" for choice in event.chunk.choices)
                    report = getattr(event.chunk, "emitgate", report)
            return {"reply": {**stream.current_completion_snapshot.model_dump(), "emitgate": report}}
    except openai.APIStatusError as error:
        return {"status": error.status_code, "error": error.body, "wait": error.response.headers.get("retry-after")}
    except openai.APIError as error:
        return {"error": error.body, "text": text}


for line in sys.stdin:
    print(json.dumps(ask(*json.loads(line))), flush=True)
