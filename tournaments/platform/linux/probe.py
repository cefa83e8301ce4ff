"""Measures what the processes in a sandbox are using, through the sandbox's own /proc."""

import os
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from tournaments.platform.supervisor import listdir, read

_FILE_COST = 1024  # An empty file takes kernel memory too.
_SHARED_MEMORY_SECONDS = 0.02
"""The machine's total is read at most this often, however many sandboxes there are."""


@dataclass(frozen=True)
class Reading:
    """The sandbox's processes at one moment."""

    folders: list[str]
    """Each one's folder under /proc."""
    stats: list[list[bytes]]
    """The fields of each one's `stat` file that follow its name."""

    @property
    def threads(self) -> int:
        return sum(int(stat[17]) for stat in self.stats)

    @property
    def cpu_seconds(self) -> float:
        ticks = sum(int(count) for stat in self.stats for count in stat[11:15])
        return ticks / os.sysconf("SC_CLK_TCK")

    def uses_more_memory_than(self, limit: int) -> bool:
        """Say whether they use more than `limit` bytes.

        A cheap bound comes first: all that is resident, and all the machine's shared memory.
        """
        page = os.sysconf("SC_PAGE_SIZE")
        resident = page * sum(int(stat[21]) for stat in self.stats)
        shared = _shared_memory(int(time.monotonic() / _SHARED_MEMORY_SECONDS))
        if shared is not None and resident + shared <= limit:
            return False
        in_files = _in_memory_files(self.folders)
        if resident + in_files <= limit:
            return False
        # Count once the pages that processes share, and those of a memfd that are mapped too.
        private = mapped = 0
        for folder, stat in zip(self.folders, self.stats, strict=False):
            table = read(f"{folder}/smaps_rollup")
            of_files = _bytes_in(table, b"Pss_Shmem:") or 0
            private += (_bytes_in(table, b"Pss:") or page * int(stat[21])) - of_files
            mapped += of_files
        return private + max(mapped, in_files) > limit


class Probe:
    """It holds the sandbox's /proc and scratch folders open, so that they outlast the bot."""

    def __init__(self, list_processes: Callable[[], list[int]], scratch: Sequence[str]) -> None:
        """`list_processes` gives those inside the sandbox, with its init first."""
        self._list_processes, self._scratch = list_processes, scratch
        self._handles: list[int] = []
        self.group = 0
        """The process group of the sandbox's init, which its processes begin in."""

    @property
    def is_attached(self) -> bool:
        return bool(self._handles)

    def read(self) -> Reading:
        folders = self._process_folders()
        stats = (read(f"{folder}/stat").rpartition(b")")[2].split() for folder in folders)
        return Reading(folders, list(filter(None, stats)))

    def can_run(self) -> bool:
        """Say whether any thread is running, or is in a sleep that another process could end."""
        return any(
            read(f"{folder}/task/{thread}/stat").rpartition(b")")[2][1:2] in (b"R", b"S")
            for folder in self._process_folders()
            for thread in listdir(f"{folder}/task")
        )

    def scratch_used(self) -> int:
        return sum(
            (each.f_blocks - each.f_bfree) * each.f_frsize
            + (each.f_files - each.f_ffree - 1) * _FILE_COST
            for each in map(os.fstatvfs, self._handles[1:])
        )

    def _process_folders(self) -> list[str]:
        """Return each process's folder.

        Through the sandbox's /proc, one listing gives the whole tree.
        """
        if not self._handles:
            inside = self._list_processes()
            if len(inside) < 2 or not self._attach(inside[0]):
                return [f"/proc/{pid}" for pid in inside]
        proc = f"/proc/self/fd/{self._handles[0]}"
        return [f"{proc}/{name}" for name in listdir(proc) if name.isdigit()]

    def _attach(self, init: int) -> bool:
        self.group = init
        try:
            for folder in ("/proc", *self._scratch):
                self._handles.append(os.open(f"/proc/{init}/root{folder}", os.O_RDONLY))
        except OSError:
            self.close()
        return bool(self._handles)

    def close(self) -> None:
        while self._handles:
            os.close(self._handles.pop())


def _bytes_in(table: bytes, name: bytes) -> int | None:
    words = table.split()
    return 1024 * int(words[words.index(name) + 1]) if name in words else None


@lru_cache(maxsize=1)
def _shared_memory(_moment: int) -> int | None:
    return _bytes_in(read("/proc/meminfo"), b"Shmem:")


def _in_memory_files(folders: list[str]) -> int:
    """Return what the processes' open memfds hold. No process's resident size includes that."""
    sizes = {}
    for folder in folders:
        for handle in listdir(f"{folder}/fd"):
            with suppress(OSError):
                if os.readlink(path := f"{folder}/fd/{handle}").startswith("/memfd:"):
                    status = os.stat(path)
                    sizes[status.st_ino] = 512 * status.st_blocks
    return sum(sizes.values())
