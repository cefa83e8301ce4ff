"""Passes open files to a child process, or to a library that wants a path."""

import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from typing import IO, Any

if sys.platform == "win32":
    APART: dict[str, Any] = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
else:
    APART: dict[str, Any] = {"start_new_session": True}
    """The options with which a child does not get the terminal's Ctrl-C."""


def start_with_pipes(
    module: str, environment: Mapping[str, str] | None
) -> tuple["subprocess.Popen[bytes]", IO[bytes], IO[bytes]]:
    """Call a module's `main` in a new Python, and return the process and a pipe each way.

    `main` must begin with `open_parents_pipes`. Ctrl-C does not reach the child.
    """
    command = [sys.executable, "-P", "-c", f"from {module} import main; main()"]
    pipe = subprocess.PIPE
    process = subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment, **APART)
    assert process.stdin and process.stdout
    return process, process.stdin, process.stdout


def open_parents_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Take over stdin and stdout, which `start_with_pipes` gave.

    Anything printed later goes to stderr, and no process that this one starts inherits the pipes.
    """
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    return pipes


def run_with_descriptor(
    argv: Sequence[str], environment: Mapping[str, str], descriptor: int
) -> "subprocess.CompletedProcess[str]":
    """Run a command that inherits one more open file, and capture what it prints."""
    return subprocess.run(
        argv, capture_output=True, text=True, env=environment, pass_fds=[descriptor]
    )


def path_of_open_file(file: IO[bytes]) -> str:
    """Return a path that opens the file again, even if it has no name."""
    return f"/proc/self/fd/{file.fileno()}"
