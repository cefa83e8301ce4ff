"""The interface of every schedule."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from referee.engine.records import Fixture, Record

Block: TypeAlias = Sequence[Fixture]
"""One group's matches on one set of deals: a match for each rotation."""


class Position(NamedTuple):
    """Where a block is in its tournament. Both count from 1, and rounds count on across stages."""

    stage: int
    round: int


@dataclass(frozen=True)
class BlockSet:
    """Blocks that can be played in any order, and at the same time."""

    blocks: Iterable[Block]
    """There can be millions, so they may be made as they are read. An executor reads them once."""
    count: int
    """Roughly how many there are. It is 0 only if there are none."""
    isolates_rotations: bool = False
    """Whether every bot process must be ended between a block's rotations."""
    shares_deals: bool = False
    """Whether two blocks can have the same deals, as those of a gauntlet do."""


NOT_YET = BlockSet((), 0)


class Schedule(ABC):
    """It is given the results so far, and says which blocks to play next."""

    sets_at_once = 1
    """How many of its sets may be in play together. With 1, it has every result before it deals."""

    @abstractmethod
    def next_blocks(self) -> BlockSet | None:
        """Return more blocks, or `NOT_YET` to be asked again soon, or None if no more will come."""

    def add_result(self, record: Record) -> None:  # noqa: B027 (most schedules need no results)
        """Take note of a finished game. The games of different matches come in any order."""

    def end_blocks(self, blocks: BlockSet) -> None:  # noqa: B027
        """Take note that every match of one set is over."""

    @property
    def is_decided(self) -> bool:
        """Whether it has what it needs, so that the games in progress can be dropped."""
        return False
