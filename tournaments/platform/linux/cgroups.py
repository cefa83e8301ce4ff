"""Has the kernel enforce limits, where this process has been delegated a cgroup (version 2)."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from tournaments.platform.supervisor import read

MAX_THREADS = 2048

_MOUNT = Path("/sys/fs/cgroup")
_RUNNER = "croupier-runner"


@cache
def delegated() -> Path | None:
    """Return the cgroup under which each bot gets its own. Call it before starting any process."""
    lines = read("/proc/self/cgroup").decode().splitlines()
    mine = next((_MOUNT / line[4:] for line in lines if line.startswith("0::/")), _MOUNT)
    if mine.name == _RUNNER:
        return mine.parent
    try:
        available = set((mine / "cgroup.controllers").read_text().split())
        alone = (mine / "cgroup.procs").read_text().split() == [str(os.getpid())]
        if not (alone and {"memory", "pids"} <= available and _was_handed_over(mine)):
            return None
        # A cgroup that limits its children can hold no process itself.
        (mine / _RUNNER).mkdir(exist_ok=True)
        (mine / _RUNNER / "cgroup.procs").write_text(str(os.getpid()))
        wanted = sorted(available & {"cpu", "memory", "pids"})
        (mine / "cgroup.subtree_control").write_text(" ".join(f"+{name}" for name in wanted))
    except OSError:
        return None
    return mine


def _was_handed_over(cgroup: Path) -> bool:
    """Say whether this cgroup was delegated.

    Root can write to any cgroup, so for root only systemd's mark counts.
    """
    if os.geteuid():
        return os.access(cgroup / "cgroup.subtree_control", os.W_OK)
    return bool({"user.delegate", "trusted.delegate"} & set(os.listxattr(cgroup)))


@contextmanager
def limited(memory: int) -> Iterator[Path | None]:
    """Yield a new cgroup for one process tree, or None if there can be none."""
    parent = delegated()
    if parent is None:
        yield None
        return
    cgroup = parent / f"bot-{secrets.token_hex(6)}"
    cgroup.mkdir()
    try:
        (cgroup / "memory.max").write_text(str(memory))
        (cgroup / "memory.oom.group").write_text("1")
        (cgroup / "pids.max").write_text(str(MAX_THREADS))
        if (cgroup / "memory.swap.max").exists():
            (cgroup / "memory.swap.max").write_text("0")
        yield cgroup
    finally:
        with suppress(OSError):
            cgroup.rmdir()


def was_killed_for_memory(cgroup: Path) -> bool:
    """Say whether it was ended for want of memory, by its own limit or by the machine's."""
    return _count(cgroup, "memory.events", "oom_kill") > 0


def hit_memory_max(cgroup: Path) -> bool:
    """`oom` counts only the times that this cgroup's own limit was the cause."""
    return was_killed_for_memory(cgroup) and _count(cgroup, "memory.events", "oom") > 0


def hit_pids_max(cgroup: Path) -> bool:
    """Say whether it reached its own limit on threads.

    A fork that a limit higher up refused can be counted here too, so the peak must agree.
    """
    if not _count(cgroup, "pids.events", "max"):
        return False
    return int(read(str(cgroup / "pids.peak")) or 0) >= MAX_THREADS


def _count(cgroup: Path, file: str, event: str) -> int:
    words = read(str(cgroup / file)).decode().split()
    return int(dict(zip(words[::2], words[1::2], strict=True)).get(event, 0))
