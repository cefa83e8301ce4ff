"""The clock, which limits a bot's silence and does not count delays that are not the bot's."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

MARGIN = 0.1
"""Seconds allowed on top of the move time."""

STEP = 0.05
"""Time is counted in steps. However long the referee itself stalls, it costs a bot one step."""

PATIENCE = 30.0
"""The most seconds of waiting for a processor that are given back in one silence."""

_INSTANT = 0.001


class Usage(NamedTuple):
    """The system's accounts of a process. The times are totals since it started, in seconds."""

    running: float = 0.0
    waiting: Mapping[int, float] = MappingProxyType({})
    """How long each thread has waited for a processor. A wait is entered only when it ends."""
    is_ready: bool = False
    """Whether a thread is running, or is waiting for a processor, at this moment."""


class Clock:
    """Times one stretch in which a process owes an answer and sends nothing.

    It runs out only at the tick after the one that found the time used up. So a message that had
    arrived by then is always taken first, and a busy referee times nobody out.
    """

    def __init__(self, limit: float, now: float, is_shared: bool = False) -> None:
        """`is_shared` says that the process works on other turns at the same time."""
        self._limit = self._allowed = limit
        self._is_shared = is_shared
        self._counted, self._ticked = 0.0, now
        self._before: Usage | None = None
        self._last_look = 0.0, 0.0
        """The time counted, and the process's running time, when it was last measured."""
        self.ran_out = False

    def tick(self, now: float) -> bool:
        """Count the time since the last tick, and say whether the process's usage is needed."""
        self.ran_out = self._is_used_up()
        self._counted += min(now - self._ticked, STEP)
        self._ticked = now
        if self._before is None:
            return self._counted > STEP - _INSTANT  # Not at once: most answers come sooner.
        return self._is_used_up() and not self.ran_out

    def measure(self, usage: Usage) -> None:
        """Note the usage at the start. When the time is up, give back any wait for a processor."""
        if self._before is None:
            self._before = usage
        elif not self._is_used_up():
            return
        # A process that has had its time on a processor was not starved, whatever it waited.
        elif usage.running - self._before.running < self._limit:
            allowed = self._limit + self._waited(self._before, usage)
            if self._is_waiting_now(usage):
                allowed = max(allowed, self._counted + STEP)
            self._allowed = min(allowed, self._limit + PATIENCE)
        self._last_look = self._counted, usage.running

    def _waited(self, before: Usage, usage: Usage) -> float:
        """Return the seconds for which the turn was held up.

        Threads that work on different turns wait side by side, so their waits do not add up.
        """
        waits = [total - before.waiting.get(thread, 0) for thread, total in usage.waiting.items()]
        return max(waits, default=0) if self._is_shared else sum(waits)

    def _is_waiting_now(self, usage: Usage) -> bool:
        """Say whether the process is in a wait that the accounts do not show yet."""
        counted, running = self._last_look
        return usage.is_ready and usage.running - running < (self._counted - counted) / 2

    def left(self, now: float) -> float:
        """Return the seconds that remain."""
        return self._allowed - self._counted - min(now - self._ticked, STEP)

    def extend(self, seconds: float) -> None:
        self._limit += seconds
        self._allowed += seconds

    def next_tick(self) -> float:
        """In how many seconds it is due."""
        return max(_INSTANT, min(self._allowed - self._counted, STEP))

    def _is_used_up(self) -> bool:
        return self._counted > self._allowed - _INSTANT
