"""Deals whole rounds for as long as a tournament's `duration` allows."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice

from tournaments.model.schedule.groups import groups_in_a_round, total_blocks
from tournaments.model.schedule.matches import blocks
from tournaments.model.schedule.order import Stage
from tournaments.model.setup import Tournament
from tournaments.store.editor import Editor
from tournaments.store.writer import Timed, Writer

SPELL = 150
"""Seconds. The field is level again about this often, unless its bots are slow to start."""


def next_spell(first: float, rounds: int, seconds: float, left: float) -> int:
    """How many rounds to play, after one took `first` seconds and the latest `rounds` `seconds`.

    Starting the bots takes much the same time for any number of rounds.
    """
    each = max((seconds - first) / max(rounds - 1, 1), seconds / rounds / 8, 1e-3)
    start = max(min(first, seconds) - each, 0)
    if rounds == 1:
        each, start = seconds, 0  # It is not known yet how much of that was starting.
    wanted = min(left, max(SPELL, 4 * first))
    return max(0, min(int((wanted - start) / each), 16 * rounds))


class Timer:
    def __init__(
        self,
        tournament: Tournament,
        writer: Writer[Editor],
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        store = writer.store
        self._writer, self._clock, self._duration = writer, clock, tournament.duration
        self._rounds, self._most = store.setup.rounds, tournament.setup.rounds
        self._began = clock() - (store.fact("seconds") or 0)
        self._groups = groups_in_a_round(store.setup)
        setup, (*earlier, last) = replace(store.setup, rounds=self._most), store.stretches()
        stretches = [*earlier, replace(last, last_block=total_blocks(setup))]
        self._to_come = islice(blocks(setup, stretches), total_blocks(store.setup), None)

    @property
    def left(self) -> float:
        return self._duration - (self._clock() - self._began)

    def note(self) -> None:
        self._writer.add(Timed(self._rounds, self._clock() - self._began))

    def spells(self, begun: Stage) -> Iterator[Stage]:
        """Each must be played before the next is asked for. `begun` has been dealt already."""
        first = self._clock()
        yield begun
        first = self._clock() - first if begun.size == self._groups else 0
        rounds = next_spell(first, 1, first, self.left) if first else int(self.left > 0)
        while rounds := min(rounds, self._most - self._rounds):
            self._rounds, began = self._rounds + rounds, self._clock()
            self.note()
            yield Stage(islice(self._to_come, rounds * self._groups), rounds * self._groups)
            first = first or self._clock() - began
            rounds = next_spell(first, rounds, self._clock() - began, self.left)
        self.note()
