"""Pairs one round of a Swiss: bots of like rating meet, and no group meets twice if it need not.

Stored tournaments are verified against these pairings, so they can never change.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, count, islice
from math import comb

_STEPS = 20_000
"""How many groups are tried, before one more repeat is allowed."""
_BYES_TRIED = 50


class Swiss:
    def __init__(self, size: int) -> None:
        self._size = size
        self._met = Counter[frozenset[str]]()
        self._byes = Counter[str]()

    def next_round(self, ranking: Sequence[str]) -> list[tuple[str, ...]]:
        """Return the tables, given the bots best first. Those that are left over have a bye."""
        size, tables = self._size, len(ranking) // self._size
        if not self._met:  # The seeds are spread over the tables.
            groups = [tuple(ranking[first : tables * size : tables]) for first in range(tables)]
        else:
            searches = (
                self._search(seated, repeats)
                for repeats in count()
                for seated in self._choices_of_bye(ranking)
            )
            groups = next(filter(None, searches))
        self._met.update(map(frozenset, groups))
        self._byes.update(set(ranking).difference(*groups))
        return groups

    def _choices_of_bye(self, ranking: Sequence[str]) -> Iterator[list[str]]:
        """Yield who would play. A bye goes to the lowest bots of those that have had the fewest."""
        spare = len(ranking) % self._size
        due = sorted(ranking[::-1], key=self._byes.__getitem__)
        fewest = sum(self._byes[bot] for bot in due[:spare])
        for resting in islice(combinations(due, spare), _BYES_TRIED):
            if sum(self._byes[bot] for bot in resting) == fewest:
                yield [bot for bot in ranking if bot not in resting]

    def _search(self, bots: list[str], repeats: int) -> list[tuple[str, ...]]:
        """Seat the best bot with its nearest rivals, and so on down, going back when that fails."""
        # Once every group could have met, a second meeting is no repeat.
        allowed = self._met.total() // comb(len({*bots, *self._byes}), self._size)
        chosen: list[tuple[str, ...]] = []
        stack = [(bots, repeats, combinations(bots[1:], self._size - 1))]
        for _ in range(_STEPS):
            left, spare, rivals = stack[-1]
            if (others := next(rivals, None)) is None:
                if not chosen:
                    break
                del stack[-1], chosen[-1]
                continue
            group = left[0], *others
            spare -= max(self._met[frozenset(group)] - allowed, 0)
            if spare >= 0:
                chosen.append(group)
                if not (rest := [bot for bot in left if bot not in group]):
                    return chosen
                stack.append((rest, spare, combinations(rest[1:], self._size - 1)))
        return []
