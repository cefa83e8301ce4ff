"""A chat server on loopback, which answers as a test tells it to."""

import json
import re
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TOKENS = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}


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
        reply = self.server.script(request)
        if reply is None:
            self.close_connection = True
            return
        status, body = 200, {"error": {"message": f"no, {request['authorization']}"}}
        if isinstance(reply, int):
            status = reply
        else:
            text, finish = (reply, "stop") if isinstance(reply, str) else reply
            message = {"role": "assistant", "content": text}
            body = {"choices": [{"message": message, "finish_reason": finish}], "usage": TOKENS}
            self.server.answered.append(request)
        data = json.dumps(body).encode()
        with suppress(OSError):
            self.send_response(status)
            self.send_header("content-type", "application/json")
            self.send_header("content-length", len(data))
            self.send_header("retry-after", "0.01")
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
    """The script returns text, text with its finish reason, an HTTP status, or None to hang up."""
    with Server(("127.0.0.1", 0), Handler) as server:
        server.script, server.answered = script, []
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()
