"""Tells cheaply that nothing in a sandbox has run, so that it need not be inspected again."""

import time
from collections.abc import Callable


def _nanoseconds_run(pid: int) -> int:
    """Count all of a process's threads. The clock's id is what `clock_getcpuclockid` would give."""
    return time.clock_gettime_ns(~pid << 3 | 2)


class IdleDetector:
    """A process that has not run has taken no memory, written nothing and started no other."""

    def __init__(self, list_processes: Callable[[], list[int]]) -> None:
        self._list_processes = list_processes
        self._seen: list[str] = []
        self._pids: list[int] = []
        self._times: list[int] = []
        self._times_when_inspected: list[int] | None = None

    def is_idle(self) -> bool:
        """Say whether no process has run since the last inspection."""
        try:
            self._times = list(map(_nanoseconds_run, self._pids))
        except OSError:
            self._seen, self._times_when_inspected = [], None
        return self._times == self._times_when_inspected

    def note_inspection(self, seen: list[str]) -> None:
        """Note that an inspection since `is_idle` saw these processes.

        It counts only if all are being timed.
        """
        if seen == self._seen and 0 < len(seen) == len(self._pids):
            self._times_when_inspected = self._times
        else:
            self._seen, self._times_when_inspected = seen, None
            self._pids = self._list_processes()
