"""Cuts a set of blocks into chunks, which are played one after another. This changes no game.

A chunk is played rotation by rotation. So a large one puts many tables before few processes, which
fills their messages. A small one keeps every rotation's process at work, which suits slow bots.
"""

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from referee.engine.records import Fixture
from tournaments.schedules.schedule import Block, BlockSet


@dataclass(frozen=True)
class ChunkLimits:
    """The fewest and the most blocks in a chunk, and the time that one should take."""

    least: int = 16
    most: int = 1024
    seconds: float = 30


class Pacer:
    """Learns how many blocks make a chunk of the wanted length."""

    def __init__(self, limits: ChunkLimits, first: int | None = None) -> None:
        self._limits, self.size = limits, first or limits.least

    def learn(self, blocks: int, seconds: float) -> None:
        limits = self._limits
        affordable = int(blocks * limits.seconds / max(seconds, 1e-3))
        if seconds < limits.seconds:  # A small chunk is slower for each block than a large one.
            affordable = max(affordable, self.size)
        self.size = max(limits.least, min(affordable, 32 * self.size, limits.most))


def in_order_of_play(fixtures: Iterable[Fixture]) -> list[Fixture]:
    """Return the matches by rotation, with those that need the same processes together."""
    return sorted(fixtures, key=lambda each: (each.rotation, each.pool, sorted(each.bots)))


def paced_chunks(blocks: Iterable[Block], limits: ChunkLimits) -> Iterator[list[Fixture]]:
    """Yield each chunk's matches, by rotation. The time that one takes sizes the next."""
    remaining, pacer = iter(blocks), Pacer(limits)
    while chunk := [fixture for block in islice(remaining, pacer.size) for fixture in block]:
        began = time.monotonic()
        yield in_order_of_play(chunk)
        pacer.learn(pacer.size, time.monotonic() - began)


class ChunkQueue:
    """Shares blocks out among several referees, a chunk at a time."""

    MOST_BLOCKS = 4096

    def __init__(self, referees: int, seconds: float) -> None:
        self.referees = referees
        self._pacer = Pacer(ChunkLimits(1, self.MOST_BLOCKS, seconds), first=4)
        self._lost: list[list[Block]] = []
        self._blocks: Iterator[Block] = iter(())
        self._count = self._left = 0

    def begin(self, blocks: BlockSet) -> None:
        """Start on a new set. What has been learnt of the pace carries over."""
        self._blocks, self._count, self._left = iter(blocks.blocks), blocks.count, blocks.count

    def take(self) -> list[Block]:
        """Return the next chunk, which is empty once all have been given out."""
        if self._lost:
            return self._lost.pop(0)
        # The last chunks of a large set are smaller, so that the referees finish together.
        size, equal_share = self._pacer.size, -(-self._count // self.referees)
        last_share = max(1, size // 8, self._left // self.referees)
        fair_share = equal_share if equal_share <= size else last_share
        taken = list(islice(self._blocks, min(size, fair_share)))
        self._left -= len(taken)
        return taken

    def give_back(self, chunk: list[Block]) -> None:
        """Queue a chunk again, because it was lost with its referee."""
        if chunk:
            self._lost.append(chunk)

    def note_time(self, chunk: list[Block], seconds: float) -> None:
        self._pacer.learn(len(chunk), seconds)
