"""Cuts one stage of a tournament into portions for referees."""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from itertools import islice

from referee.records import Fixture
from tournaments.model.schedule.order import playing_order
from tournaments.model.setup import Setup
from tournaments.running.room import in_a_rotation

SECONDS = 8.0
"""How long a portion should take: enough for full batches, and little to lose or to wait for."""
MAX_BLOCKS = 4096


def length(setup: Setup) -> float:
    """A large field needs more tables to fill its batches."""
    return min(max(SECONDS, in_a_rotation(setup)), 15 * SECONDS)


class Portions:
    def __init__(self, referees: int, shifts: range, seconds: float = SECONDS) -> None:
        self.referees, self._shifts, self._seconds = referees, shifts, seconds
        self._size = 4
        self._lost: list[list[Fixture]] = []
        self._set_aside: dict[int, deque[list[Fixture]]] = defaultdict(deque)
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
        return list(playing_order(self._cut(min(self._size, fair_share)), self._shifts))

    def take_rotations(self, referee: int) -> list[Fixture]:
        """As `take`, but each referee has rotations of its own, and so no process is doubled."""
        while not self._set_aside[referee] and (blocks := self._cut(self._size)):
            for each in range(self.referees):
                its = [[f for f in block if f.rotation % self.referees == each] for block in blocks]
                if any(its):
                    self._set_aside[each].append(list(playing_order(its, self._shifts)))
        return self._set_aside[referee].popleft() if self._set_aside[referee] else []

    def _cut(self, blocks: int) -> list[Sequence[Fixture]]:
        taken = list(islice(self._blocks, blocks))
        self._left -= len(taken)
        return taken

    def give_back(self, portion: list[Fixture]) -> None:
        """It was lost with its referee."""
        if portion:
            self._lost.append(portion)

    def timed(self, portion: Sequence[Fixture], seconds: float) -> None:
        """Learn the pace from a finished portion."""
        blocks = len({fixture.block for fixture in portion})
        affordable = int(blocks * self._seconds / max(seconds, 1e-3))
        self._size = max(1, min(affordable, 16 * self._size, MAX_BLOCKS))
