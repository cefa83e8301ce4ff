"""Runs a command that cannot read /proc, but for some files. It is a script, run in the sandbox.

A process's own entries there show which pages and sockets other processes hold, and no mount can
cover them, since each process has its own. Landlock can. It leaves links alone, so the runtimes
that find themselves through /proc/self/exe still start.

Usage: blindfold.py FILE:FILE:... COMMAND...
"""

import ctypes
import os
import struct
import sys

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION = _PATH_BENEATH = 1
_READ_FILE = 1 << 2
_MOVE_BETWEEN_FOLDERS = 1 << 13
"""Landlock forbids this unless it is allowed by name, which its first version cannot do."""


def _call(*arguments: int | bytes) -> int:
    words = [ctypes.c_long(each) if isinstance(each, int) else each for each in arguments]
    result: int = ctypes.CDLL(None, use_errno=True).syscall(*words)
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def is_possible() -> bool:
    """It needs Linux 5.19 or later, with Landlock turned on."""
    try:
        return _call(_CREATE_RULESET, 0, 0, _ASK_VERSION) >= 2
    except OSError:
        return False


def _allow_only(paths: list[str]) -> None:
    for_folders = _READ_FILE | _MOVE_BETWEEN_FOLDERS
    rules = _call(_CREATE_RULESET, struct.pack("=Q", for_folders), 8, 0)
    for path in filter(os.path.exists, paths):
        allowed = for_folders if os.path.isdir(path) else _READ_FILE
        rule = struct.pack("=Qi", allowed, os.open(path, os.O_PATH))
        _call(_ADD_RULE, rules, _PATH_BENEATH, rule, 0)
    _call(_RESTRICT_SELF, rules, 0)


if __name__ == "__main__":
    import signal

    _allow_only([*sys.argv[1].split(":"), *(f"/{n}" for n in os.listdir("/") if n != "proc")])
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    try:
        os.execvp(sys.argv[2], sys.argv[2:])
    except OSError as error:
        sys.exit(f"cannot start {sys.argv[2]}: {error.strerror}")
