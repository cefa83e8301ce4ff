"""Tells cheaply that nothing in a sandbox has run, so that it need not be looked at again."""

import time

from tournaments.processes.process import Process


def _nanoseconds_run(pid: int) -> int:
    """By all of a process's threads. The clock's id is what `clock_getcpuclockid` would give."""
    return time.clock_gettime_ns(~pid << 3 | 2)


class Stillness:
    """A process that has not run has taken no memory, written nothing and started no other."""

    def __init__(self, process: Process) -> None:
        self._process = process
        self._seen: list[str] = []
        self._pids: list[int] = []
        self._latest: list[int] = []
        self._vouched: list[int] | None = None

    def holds(self) -> bool:
        try:
            self._latest = list(map(_nanoseconds_run, self._pids))
        except OSError:
            self._seen, self._vouched = [], None
        return self._latest == self._vouched

    def vouch(self, seen: list[str]) -> None:
        """A look since `holds` has seen these processes. It stands only if all are being timed."""
        if seen == self._seen and 0 < len(seen) == len(self._pids):
            self._vouched = self._latest
        else:
            self._seen, self._vouched = seen, None
            self._pids = self._process.tree()[1:]  # The first is bubblewrap, outside.
