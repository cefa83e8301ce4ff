"""The clock, which limits a bot's silence and does not count delays that are not the bot's."""

from typing import NamedTuple

MARGIN = 0.1
"""Seconds allowed on top of the move time."""

STEP = 0.05
"""Time is counted in steps. However long the referee itself stalls, it costs a bot one step."""

PATIENCE = 30.0
"""The most seconds of waiting for a processor that are given back in one silence."""

_INSTANT = 0.001


class Usage(NamedTuple):
    """Running totals, in seconds, of a process's time on a processor and of its waiting for one."""

    running: float = 0.0
    waiting: float = 0.0


class Clock:
    """Times one stretch in which a process owes an answer and sends nothing.

    It runs out only at the tick after the one that found the time used up. So a message that had
    arrived by then is always taken first, and a busy referee times nobody out.
    """

    def __init__(self, limit: float, now: float) -> None:
        self._limit = self._allowed = limit
        self._counted, self._ticked = 0.0, now
        self._before: Usage | None = None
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
        if self._before is None:
            self._before = usage
        # A process that has had its time on a processor was not starved, whatever it waited.
        elif usage.running - self._before.running < self._limit:
            self._allowed = self._limit + min(usage.waiting - self._before.waiting, PATIENCE)

    def extend(self, seconds: float) -> None:
        self._limit += seconds
        self._allowed += seconds

    def next_tick(self) -> float:
        """In how many seconds it is due."""
        return max(_INSTANT, min(self._allowed - self._counted, STEP))

    def _is_used_up(self) -> bool:
        return self._counted > self._allowed - _INSTANT
