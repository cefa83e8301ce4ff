"""Cuts one stage of a tournament into portions for referees."""

from collections.abc import Iterable, Sequence
from itertools import islice

from referee.records import Fixture
from tournaments.model.schedule.order import playing_order

SECONDS = 8.0
"""How long a portion should take: enough for full batches, and little to lose or to wait for."""
MAX_BLOCKS = 4096


class Portions:
    def __init__(self, referees: int, shifts: range) -> None:
        self.referees, self._shifts = referees, shifts
        self._size = 4
        self._lost: list[list[Fixture]] = []
        self.begin((), 0)

    def begin(self, blocks: Iterable[Sequence[Fixture]], count: int) -> None:
        """A new stage. What has been learnt of the pace carries over."""
        self._blocks, self._count, self._left = iter(blocks), count, count

    def take(self) -> list[Fixture]:
        """What the stage holds of some blocks, or nothing when all are given out."""
        if self._lost:
            return self._lost.pop(0)
        # The last portions of a long stage are smaller, so that the referees finish together.
        even = -(-self._count // self.referees)
        fair_share = even if even <= self._size else max(1, self._left // self.referees)
        taken = list(islice(self._blocks, min(self._size, fair_share)))
        self._left -= len(taken)
        return list(playing_order(taken, self._shifts))

    def give_back(self, portion: list[Fixture]) -> None:
        """It was lost with its referee."""
        self._lost.append(portion)

    def timed(self, portion: Sequence[Fixture], seconds: float) -> None:
        """Learn the pace from a finished portion."""
        blocks = len({fixture.block for fixture in portion})
        affordable = int(blocks * SECONDS / max(seconds, 1e-3))
        self._size = max(1, min(affordable, 8 * self._size, MAX_BLOCKS))
