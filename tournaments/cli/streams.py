"""Stdout and stderr that a command can rely on, whatever the shell has done with them."""

import errno
import io
import os
import sys
from typing import Any

from tournaments.model.text import harmless
from tournaments.platform.programs import IS_WINDOWS


class _Outlet(io.FileIO):
    """An output stream that outlives its reader, such as `head`, so that the command can finish."""

    gone = False

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            # Windows calls a pipe with no reader an invalid argument.
            if error.errno not in (errno.EPIPE, errno.EINVAL) and self.fileno() != 2:
                raise
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), self.fileno())
        self.gone = True
        return len(data)


def make_safe() -> None:
    # The next file to be opened, perhaps the store, would take the place of a closed one.
    while (spare := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(spare, True)
    os.close(spare)
    for name, number in (("stdout", 1), ("stderr", 2)):
        stream = getattr(sys, name)
        if IS_WINDOWS and stream and stream.isatty():
            continue  # Python writes Unicode to a console, whatever its code page.
        if stream is getattr(sys, f"__{name}__"):
            outlet = _Outlet(number, "w", closefd=False)
            eager = number == 2 or outlet.isatty() or getattr(stream, "write_through", False)
            encoding = stream.encoding if stream and not IS_WINDOWS else "utf-8"
            buffered = io.BufferedWriter(outlet)
            setattr(
                sys, name, io.TextIOWrapper(buffered, encoding, "backslashreplace", "\n", eager)
            )


def has_reader() -> bool:
    """Return False once it is known that nobody reads stdout."""
    return not getattr(getattr(getattr(sys.stdout, "buffer", None), "raw", None), "gone", False)


def say(line: str) -> None:
    """Print progress or a warning. It goes to stderr, so that stdout holds only results."""
    print(harmless(line), file=sys.stderr, flush=True)


def tell(line: object) -> None:
    """Print a result, which may hold users' text."""
    print(harmless(str(line)), flush=True)
