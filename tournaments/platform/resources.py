"""What this machine has, and what this process may use of it."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from tournaments.platform.supervisor import IS_LINUX

if sys.platform != "win32":
    import resource

_MACOS_OPEN_MAX = 10_240
"""macOS says that open files have no hard limit, but can refuse more than this."""

_CGROUP = Path("/sys/fs/cgroup")
_CGROUP_FILES = (
    ("memory.max", "memory.current"),
    ("memory/memory.limit_in_bytes", "memory/memory.usage_in_bytes"),
)


def processors() -> int:
    """Return how many cores this process may run on."""
    return len(os.sched_getaffinity(0)) if IS_LINUX else os.cpu_count() or 1


def memory() -> tuple[int, int]:
    """Return the bytes that this machine or container has, and how many of them are free."""
    import psutil

    found = psutil.virtual_memory()
    total, free = found.total, found.available
    for names in _CGROUP_FILES:
        with suppress(OSError, ValueError):
            limit, used = (int((_CGROUP / name).read_text()) for name in names)
            total, free = min(total, limit), min(free, limit - used)
    return total, free


def memory_of_descendants() -> int:
    """Return the bytes that all the processes below this one use.

    Only on Linux does a shared page count once.
    """
    import psutil

    used = 0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            used += process.memory_full_info().pss if IS_LINUX else process.memory_info().rss
    return used


def allow_open_files(count: int) -> None:
    """Raise this process's limit on open files towards `count`, as far as it is allowed to."""
    if sys.platform == "win32":
        return
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = min(count, _MACOS_OPEN_MAX if hard == resource.RLIM_INFINITY else hard)
    if soft != resource.RLIM_INFINITY and soft < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def allowed_threads(wanted: int) -> int:
    """Return `wanted`, or the most threads that this user may ever have if that is fewer."""
    hard = resource.getrlimit(resource.RLIMIT_NPROC)[1]
    return wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)


def limit_own_memory(most: int) -> None:
    """Limit this process's memory, and keep it from leaving a core file if it aborts."""
    if sys.platform == "win32":
        return
    for limit, value in ((resource.RLIMIT_CORE, 0), (resource.RLIMIT_DATA, most)):
        with suppress(ValueError, OSError):
            resource.setrlimit(limit, (value, value))


def is_root() -> bool:
    return os.geteuid() == 0
