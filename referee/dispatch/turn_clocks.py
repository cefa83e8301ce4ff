"""The clocks of a process that works on several turns at once. Each turn has its own."""

from collections.abc import Iterator

from referee.dispatch.clock import STEP, Clock, Usage

_WINDOW = 0.25
"""The seconds over which a process's use of a processor is judged."""
_MOST_OVERDUE = 4096


class TurnClocks:
    def __init__(self) -> None:
        self._started: dict[int, float] = {}
        self._clocks: dict[int, Clock] = {}
        self.overdue: dict[int, None] = {}
        """The turns that have run out of time, and that the process may still be working on."""
        self.is_computing = False
        """Whether the process has lately been using a processor, and not only waiting."""
        self._measured: tuple[float, Usage] | None = None

    def start(self, turn: int, limit: float, now: float) -> None:
        """A limit of 0 is no clock."""
        self._started[turn] = now
        if limit:
            self._clocks[turn] = Clock(limit, now, is_shared=True)

    def clock_of(self, turn: int) -> Clock | None:
        return self._clocks.get(turn)

    def stop(self, turn: int, now: float) -> float:
        """Return the seconds that the turn has taken."""
        self._clocks.pop(turn, None)
        return max(now - self._started.pop(turn, now), 0)

    def tick(self, now: float) -> bool:
        """Count the time since the last tick, and say whether the process's usage is needed."""
        wanted = [clock.tick(now) for clock in self._clocks.values()]
        return any(wanted) or not self._measured or now - self._measured[0] >= _WINDOW

    def measure(self, usage: Usage, now: float) -> None:
        for clock in self._clocks.values():
            clock.measure(usage)
        then, before = self._measured or (now, usage)
        if now - then >= _WINDOW:
            self.is_computing = usage.running - before.running > (now - then) / 2
        if now - then >= _WINDOW or not self._measured:
            self._measured = now, usage

    def take_expired(self) -> Iterator[int]:
        """Yield each turn whose time has run out. It is overdue from then on."""
        for turn in [turn for turn, clock in self._clocks.items() if clock.ran_out]:
            self.overdue[turn] = None
            if len(self.overdue) > _MOST_OVERDUE:
                del self.overdue[next(iter(self.overdue))]
            yield turn

    def next_tick(self) -> float:
        return min((clock.next_tick() for clock in self._clocks.values()), default=STEP)
