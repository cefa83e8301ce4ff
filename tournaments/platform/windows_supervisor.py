"""Runs one command on Windows, and ends all of its descendants when it ends or the runner does.

    python -I -S windows_supervisor.py STDIN STDOUT COMMAND [ARGUMENT ...]

STDIN and STDOUT are handles for the command, or else are empty.

This process puts itself in a Job Object, which all that it starts must stay in. It holds the job's
only handle, so Windows ends them all however it ends. It ends when its stdin closes, which the
runner holds.
"""

import ctypes
import msvcrt
import os
import subprocess
import sys
import threading
from ctypes import c_int64, c_size_t, c_uint32, c_void_p

assert sys.platform == "win32"

_EXTENDED_LIMITS = 9
_KILL_ON_CLOSE, _DIE_ON_UNHANDLED_EXCEPTION = 0x2000, 0x400
"""Without the second, a bot that crashes would wait behind a dialog."""


class _BasicLimits(ctypes.Structure):
    _fields_ = (
        ("time_limits", c_int64 * 2),
        ("flags", c_uint32),
        ("working_set", c_size_t * 2),
        ("processes", c_uint32),
        ("affinity", c_size_t),
        ("classes", c_uint32 * 2),
    )


class _Limits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION."""

    _fields_ = (("basic", _BasicLimits), ("io", c_int64 * 6), ("memory", c_size_t * 4))


def _enter_job() -> None:
    kernel = ctypes.WinDLL("kernel32", use_last_error=True)
    kernel.CreateJobObjectW.restype = kernel.GetCurrentProcess.restype = c_void_p
    job, limits = c_void_p(kernel.CreateJobObjectW(None, None)), _Limits()
    limits.basic.flags = _KILL_ON_CLOSE | _DIE_ON_UNHANDLED_EXCEPTION
    size = ctypes.sizeof(limits)
    if not (
        kernel.SetInformationJobObject(job, _EXTENDED_LIMITS, ctypes.byref(limits), size)
        and kernel.AssignProcessToJobObject(job, c_void_p(kernel.GetCurrentProcess()))
    ):
        raise ctypes.WinError(ctypes.get_last_error())


def _follow_runner() -> None:
    os.read(0, 1)
    os._exit(1)


def main(stdin: str, stdout: str, *command: str) -> int:
    try:
        _enter_job()
        reads, writes = (
            msvcrt.open_osfhandle(int(each), 0) if each else None for each in (stdin, stdout)
        )
        child = subprocess.Popen(
            command, stdin=reads or subprocess.DEVNULL, stdout=writes, stderr=2
        )
        for descriptor in filter(None, (reads, writes)):
            os.close(descriptor)
    except OSError as error:
        print(f"cannot start {command[0]}: {error.strerror}", file=sys.stderr, flush=True)
        return 127
    threading.Thread(target=_follow_runner, daemon=True).start()
    return ctypes.c_int32(child.wait()).value  # `_exit` takes a signed number.


if __name__ == "__main__":
    os._exit(main(*sys.argv[1:]))
