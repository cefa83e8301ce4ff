"""Passes open files to a child process, or to a library that wants a path."""

import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from typing import IO, BinaryIO


def start_with_pipes(
    module: str, environment: Mapping[str, str] | None
) -> tuple["subprocess.Popen[bytes]", BinaryIO, BinaryIO]:
    """Call a module's `main` in a new Python, and return the process and a pipe each way.

    `main` is given two numbers for `open_parents_pipes`. Ctrl-C does not reach the child.
    """
    (childs_input, to_child), (from_child, childs_output) = os.pipe(), os.pipe()
    call = f"from {module} import main; main({childs_input}, {childs_output})"
    process = subprocess.Popen(
        [sys.executable, "-P", "-c", call],
        stdin=subprocess.DEVNULL,
        pass_fds=(childs_input, childs_output),
        env=environment,
        start_new_session=True,
    )
    os.close(childs_input)
    os.close(childs_output)
    return process, os.fdopen(to_child, "wb"), os.fdopen(from_child, "rb")


def open_parents_pipes(to_read: int, to_write: int) -> tuple[BinaryIO, BinaryIO]:
    """Open the two pipes that `start_with_pipes` passed.

    No process that this one starts will inherit them.
    """
    for end in (to_read, to_write):
        os.set_inheritable(end, False)
    return os.fdopen(to_read, "rb"), os.fdopen(to_write, "wb")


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
