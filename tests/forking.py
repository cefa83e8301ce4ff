"""The tests' end of `fork_server.py`."""

import json
import os
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

_this_thread = threading.local()


def _server():
    """Return this thread's server. A test that changes the environment gets a new one."""
    wanted = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST")}
    if getattr(_this_thread, "environment", None) != wanted:
        stop_server()
        _this_thread.environment = wanted
        _this_thread.server = subprocess.Popen(
            [sys.executable, "-P", Path(__file__).with_name("fork_server.py")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
    return _this_thread.server


def stop_server():
    if server := vars(_this_thread).pop("server", None):
        _this_thread.environment = None
        with server:
            server.kill()


def run_forked(words, cwd=None):
    """Do what `subprocess.run` would with the command `croupier` and these words."""
    server = _server()
    with tempfile.NamedTemporaryFile("r") as out, tempfile.NamedTemporaryFile("r") as err:
        request = {"words": words, "cwd": str(cwd or Path.cwd())}
        request |= {"stdout": out.name, "stderr": err.name}
        try:
            print(json.dumps(request), file=server.stdin, flush=True)
            code = int(server.stdout.readline())
        except BaseException:
            stop_server()
            raise
        return subprocess.CompletedProcess(words, code, out.read(), err.read())
