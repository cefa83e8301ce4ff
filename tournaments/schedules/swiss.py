"""Pairs one round of a Swiss: bots with like points meet, and no group meets twice if it need not.

The best bot is seated with the nearest rivals that are new to it, and so on down. That can leave
the last bots with rivals that they have met, so such a table exchanges bots with the nearest
tables that will do. With two seats, one other table always does until a bot has met half the field.

Stored tournaments are verified against these pairings, so they can never change.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, combinations, islice
from math import comb

Group = tuple[str, ...]

_SEATINGS_TRIED = 10_000
"""How many ways are tried to keep one table from being a repeat."""
_BYES_TRIED = 10


class Swiss:
    def __init__(self, size: int) -> None:
        self._size = size
        self._met = Counter[frozenset[str]]()
        self._byes = Counter[str]()
        self._free_meetings = 0
        """Once every group could have met, a second meeting is no repeat, and so on."""

    def welcome(self, bot: str) -> None:
        """Take in a bot that has missed rounds. It is the last to be due a bye."""
        self._byes[bot] = max(self._byes.values(), default=0) + 1

    def next_round(self, ranking: Sequence[str]) -> list[Group]:
        """Return the tables, given the bots best first. Those that are left over have a bye."""
        size, tables = self._size, len(ranking) // self._size
        self._free_meetings = self._met.total() // comb(len(ranking), size)
        if not self._met:  # The seeds are spread over the tables.
            groups = [tuple(ranking[first : tables * size : tables]) for first in range(tables)]
        else:
            tried = []
            for seated in self._choices_of_bye(ranking):
                tried.append(self._seat(seated))
                if not self._repeats(*tried[-1]):
                    break
            groups = min(tried, key=lambda each: self._repeats(*each))
        self._met.update(map(frozenset, groups))
        self._byes.update(set(ranking).difference(*groups))
        return groups

    def _repeats(self, *groups: Group) -> int:
        return sum(max(self._met[frozenset(each)] - self._free_meetings, 0) for each in groups)

    def _choices_of_bye(self, ranking: Sequence[str]) -> Iterator[list[str]]:
        """Yield who would play. A bye goes to the lowest bots of those that have had the fewest."""
        spare, lowest_first = len(ranking) % self._size, ranking[::-1]
        due = sorted(lowest_first, key=self._byes.__getitem__)
        fewest = sum(self._byes[bot] for bot in due[:spare])
        for resting in islice(combinations(due, spare), _BYES_TRIED):
            if sum(self._byes[bot] for bot in resting) == fewest:
                yield [bot for bot in ranking if bot not in resting]

    def _seat(self, bots: list[str]) -> list[Group]:
        groups: list[Group] = []
        while bots:
            nearest = islice(self._groups_of_first(bots), _SEATINGS_TRIED)
            new = (group for group in nearest if not self._repeats(group))
            groups.append(next(new, tuple(bots[: self._size])))
            bots = [bot for bot in bots if bot not in groups[-1]]
        for table in range(len(groups)):
            if self._repeats(groups[table]):
                self._exchange(groups, table)
        return groups

    def _exchange(self, groups: list[Group], table: int) -> None:
        """Seat a table again, with as few other tables as will make the repeats fewer."""
        others = sorted(set(range(len(groups))) - {table}, key=lambda t: (abs(t - table), t))
        choices = (
            sorted([table, *chosen])
            for count in range(1, len(groups))
            for chosen in combinations(others, count)
        )
        seatings = (
            (tables, seating)
            for tables in choices
            for seating in self._seatings(list(chain(*(groups[t] for t in tables))))
        )
        for tables, seating in islice(seatings, _SEATINGS_TRIED):
            if self._repeats(*seating) < self._repeats(*(groups[t] for t in tables)):
                for changed, group in zip(tables, seating, strict=True):
                    groups[changed] = group
                return

    def _groups_of_first(self, bots: list[str]) -> Iterator[Group]:
        return ((bots[0], *rivals) for rivals in combinations(bots[1:], self._size - 1))

    def _seatings(self, bots: list[str]) -> Iterator[list[Group]]:
        """Yield every way to divide the bots among tables."""
        if not bots:
            yield []
            return
        for group in self._groups_of_first(bots):
            for rest in self._seatings([bot for bot in bots if bot not in group]):
                yield [group, *rest]
