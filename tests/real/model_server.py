"""A scripted model on loopback, in the four wire formats that the agent CLIs speak.

The step that is served is the number of tool results in the request. A step is text to say, a
`(tool, arguments)` pair, an HTTP status to refuse with, or HANG. Every reply reports 1,000 tokens
in, 200 of them cached, and 50 out.
"""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HANG = object()
REFUSALS = {
    401: ("authentication_error", "UNAUTHENTICATED"),
    429: ("rate_limit_error", "RESOURCE_EXHAUSTED"),
}


def results_in(node):
    if isinstance(node, list):
        return sum(map(results_in, node))
    if not isinstance(node, dict):
        return 0
    kinds = ("tool_result", "function_call_output", "custom_tool_call_output")
    if node.get("type") in kinds or node.get("role") == "tool" or "functionResponse" in node:
        return 1
    return results_in([node.get(k) for k in ("messages", "input", "contents", "content", "parts")])


def messages(step, model, key):
    if isinstance(step, str):
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}
    else:
        block = {"type": "tool_use", "id": f"toolu_{key}", "name": step[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step[1])}
    usage = {"input_tokens": 800, "cache_read_input_tokens": 200, "output_tokens": 1}
    message = {"id": key, "type": "message", "role": "assistant", "model": model, "content": []}
    stop = {"stop_reason": "end_turn" if isinstance(step, str) else "tool_use"}
    yield {"type": "message_start", "message": message | {"usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": stop, "usage": {"output_tokens": 50}}
    yield {"type": "message_stop"}


def responses(step, model, key):
    if isinstance(step, str):
        content = [{"type": "output_text", "text": step}]
        item = {"type": "message", "id": key, "role": "assistant", "content": content}
    else:
        item = {"type": "custom_tool_call", "call_id": key, "name": step[0], "input": step[1]}
    usage = {
        "input_tokens": 1000,
        "input_tokens_details": {"cached_tokens": 200},
        "output_tokens": 50,
        "output_tokens_details": {"reasoning_tokens": 10},
        "total_tokens": 1050,
    }
    yield {"type": "response.created", "response": {"id": key, "model": model}}
    yield {"type": "response.output_item.done", "output_index": 0, "item": item}
    yield {"type": "response.completed", "response": {"id": key, "model": model, "usage": usage}}


def completions(step, model, key):
    delta, finish = {"content": step}, "stop"
    if not isinstance(step, str):
        function = {"name": step[0], "arguments": json.dumps(step[1])}
        call = {"index": 0, "id": key, "type": "function", "function": function}
        delta, finish = {"tool_calls": [call]}, "tool_calls"
    chunk = {"id": key, "object": "chat.completion.chunk", "created": 1, "model": model}
    usage = {
        "prompt_tokens": 1000,
        "prompt_tokens_details": {"cached_tokens": 200},
        "completion_tokens": 50,
        "completion_tokens_details": {"reasoning_tokens": 10},
        "total_tokens": 1050,
    }
    yield chunk | {"choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]}
    yield chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": finish}], "usage": usage}
    yield "[DONE]"


def content(step, model, key):
    part = {"text": step}
    if not isinstance(step, str):
        part = {"functionCall": {"name": step[0], "args": step[1]}}
    yield {
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "modelVersion": model,
        "usageMetadata": {
            "promptTokenCount": 1000,
            "cachedContentTokenCount": 200,
            "candidatesTokenCount": 40,
            "thoughtsTokenCount": 10,
            "totalTokenCount": 1050,
        },
    }


FORMATS = {
    "/messages": messages,
    "/responses": responses,
    "/chat/completions": completions,
    "enerateContent": content,
}


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def send(self, status, text, kind="application/json"):
        self.send_response(status)
        self.send_header("content-type", kind)
        self.send_header("content-length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def do_GET(self):
        self.send(404, "{}")

    do_CONNECT = do_GET

    def do_POST(self):
        text = self.rfile.read(int(self.headers.get("content-length", 0))).decode()
        body, path, server = json.loads(text or "{}"), self.path.partition("?")[0], self.server
        speak = next((speak for end, speak in FORMATS.items() if path.endswith(end)), None)
        if not speak:
            return self.send(404, "{}")
        server.requests.append(text)
        script = server.script() if callable(server.script) else server.script
        step = script[min(results_in(body), len(script) - 1)]
        if step is HANG:
            return server.over.wait()
        if isinstance(step, int):
            kind, status = REFUSALS[step]
            code = step if speak is content else kind
            error = {"type": kind, "status": status, "code": code, "message": f"scripted {step}"}
            return self.send(step, json.dumps({"type": "error", "error": error}))
        model = body.get("model") or path.rpartition("/")[2].partition(":")[0]
        events = list(speak(step, model, f"id{len(server.requests)}"))
        if path.endswith(":generateContent"):
            return self.send(200, json.dumps(events[0]))
        return self.send(200, "".join(map(_event, events)), "text/event-stream")


def _event(event):
    if isinstance(event, str):
        return f"data: {event}\n\n"
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


class ModelServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script, self.requests, self.over = ["ready"], [], threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def stop(self):
        self.over.set()
        self.shutdown()
        self.server_close()
