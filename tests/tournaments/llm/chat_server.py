"""A chat server on loopback, which answers as a test tells it to."""

import json
import re
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

TOKENS = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}


class Raw(NamedTuple):
    body: object
    status: int = 200
    retry_after: str = "0.01"


def completion(content, finish="stop", usage=TOKENS, **more):
    choice = {"message": {"role": "assistant", "content": content}, "finish_reason": finish}
    return Raw({"choices": [choice | more], "usage": usage})


def error(status, message, retry_after="", **more):
    return Raw({"error": {"message": message, **more}}, status, retry_after)


# The shapes in which each provider differs from OpenAI.
XAI_USAGE = TOKENS | {"total_tokens": 5110, "completion_tokens_details": {"reasoning_tokens": 5000}}
GEMINI_USAGE = TOKENS | {"total_tokens": 5110}
GEMINI_QUOTA = Raw([{"error": {"code": 429, "status": "RESOURCE_EXHAUSTED"}}], 429, "")
MISTRAL_PARTS = [
    {"type": "thinking", "thinking": [{"type": "text", "text": "MOVE: fold?"}]},
    {"type": "text", "text": "MOVE: call"},
]
OPENROUTER_IN_CHOICE = completion("", "error", error={"code": 502, "message": "Provider is down"})
OPENROUTER_AT_TOP = error(200, "Provider is down", code=502)
OPENAI_NO_CREDIT = error(429, "Check your plan", code="insufficient_quota")
AZURE_OLD_LIMIT = error(
    400, "Use 'max_completion_tokens' instead.", param="max_tokens", code="unsupported_parameter"
)


def last_move(request):
    """Return a reply that reasons, and then gives the last legal move."""
    listed = request["messages"][0]["content"].rpartition("# Your legal moves")[2]
    move = re.findall(r"(?m)^- (.*)", listed)[-1]
    return "I <b>feel</b> lucky.\nMOVE: " + re.sub(r"N, where .* from (\d+) to .*", r"\1", move)


class Handler(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        request["authorization"] = self.headers["authorization"]
        request["headers"] = dict(self.headers)
        reply = self.server.script(request)
        if reply is None:
            self.close_connection = True
            return
        if isinstance(reply, int):
            reply = Raw({"error": {"message": f"no, {request['authorization']}"}}, reply)
        elif not isinstance(reply, Raw):
            reply = completion(*([reply] if isinstance(reply, str) else reply))
            self.server.answered.append(request)
        data = json.dumps(reply.body).encode()
        with suppress(OSError):
            self.send_response(reply.status)
            self.send_header("content-type", "application/json")
            self.send_header("content-length", len(data))
            if reply.retry_after:
                self.send_header("retry-after", reply.retry_after)
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, *_):
        """A run that is killed leaves its connections broken."""


@contextmanager
def chat_server(script=last_move):
    """The script returns text, text with its finish reason, an HTTP status, or a `Raw`.

    If it returns None, the server hangs up.
    """
    with Server(("127.0.0.1", 0), Handler) as server:
        server.script, server.answered = script, []
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()
