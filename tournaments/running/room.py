"""How many bots' processes, and how many tables, one referee keeps at once."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from referee.floor.terms import Capacity
from tournaments.model.setup import MB, Setup
from tournaments.processes.keeper import descendants, read
from tournaments.processes.sandbox.watch import kilobytes

GUESS = 128 * MB
"""For a process that has not been measured."""
MOST_PROCESSES = 640
_TABLES_FOR_A_PROCESS = 100
"""With fewer, a message carries too few turns to pay for its trip."""
_CGROUP = Path("/sys/fs/cgroup")
_CGROUP_FILES = (
    ("memory.max", "memory.current"),
    ("memory/memory.limit_in_bytes", "memory/memory.usage_in_bytes"),
)


def _memory() -> tuple[int, int]:
    """All that this machine or container has, and what is free. That is 0 if it is not known."""
    total = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    free = kilobytes(read("/proc/meminfo"), b"MemAvailable:") or 0
    for names in _CGROUP_FILES:
        with suppress(OSError, ValueError):
            limit, used = (int((_CGROUP / name).read_text()) for name in names)
            total, free = min(total, limit), min(free, limit - used)
    return total, free


def process_budget() -> int:
    """How many processes may be alive before anything is known of their size."""
    return max(20, min(_memory()[0] // GUESS, 160))


def in_a_rotation(setup: Setup) -> int:
    """The processes that must be alive together, so that none is started again for each match."""
    return min(len(setup.bots), setup.pool or len(setup.bots)) * setup.seats // setup.group_size


def room_for_more(alive: int) -> int:
    """By the size of those that are alive. A quarter of the memory is left for bots that grow."""
    tables = (read(f"/proc/{pid}/smaps_rollup") for pid in descendants(os.getpid()))
    used = sum(kilobytes(table, b"Pss:") or 0 for table in tables)
    total, free = _memory()
    return max(0, (free - total // 4) * alive // used) if used else 0


def widened(capacity: Capacity, setup: Setup, more: int) -> Capacity:
    """For a large field, given room for `more` processes."""
    wanted = min(in_a_rotation(setup), MOST_PROCESSES)
    processes = max(capacity.processes, min(capacity.processes + more, wanted))
    tables = _TABLES_FOR_A_PROCESS * min(processes, wanted)
    is_large = tables > Capacity.tables
    return replace(capacity, processes=processes, tables=tables if is_large else capacity.tables)
