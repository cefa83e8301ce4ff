"""Adds up each bot's scores in each block."""

from dataclasses import dataclass

import numpy as np

from tournaments.ratings.arrays import Floats, Ints


@dataclass(frozen=True)
class ScoreTotals:
    """A row for each. They all have the same number of columns."""

    block: Ints
    members: Ints
    """The bots of each block, in ascending order."""
    sums: Floats
    """The sum of each member's scores."""
    squares: Floats
    games: Floats

    @classmethod
    def of(cls, block: Ints, members: Ints, scores: Floats) -> "ScoreTotals":
        """Add up the scores, from a row for each game."""
        order = np.argsort(members, axis=1)
        members, scores = (
            np.take_along_axis(members, order, 1),
            np.take_along_axis(scores, order, 1),
        )
        return cls(block, members, scores, scores**2, np.ones(len(block)))._merged()

    @classmethod
    def joined(cls, parts: list["ScoreTotals"]) -> "ScoreTotals":
        columns = zip(*(vars(part).values() for part in parts), strict=True)
        return cls(*map(np.concatenate, columns))._merged()

    def _merged(self) -> "ScoreTotals":
        keys = np.column_stack([self.block, self.members])
        order = np.lexsort(keys.T[::-1])
        starts = np.flatnonzero(np.append(True, np.diff(keys[order], axis=0).any(axis=1)))
        amounts = (self.sums, self.squares, self.games)
        sums, squares, games = (np.add.reduceat(each[order], starts) for each in amounts)
        first = order[starts]
        return ScoreTotals(self.block[first], self.members[first], sums, squares, games)


class ScoreTally:
    def __init__(self) -> None:
        self._parts: dict[int, list[ScoreTotals]] = {}

    def add(self, block: Ints, members: Ints, scores: Floats) -> None:
        self._parts.setdefault(members.shape[1], []).append(ScoreTotals.of(block, members, scores))

    def totals(self) -> list[ScoreTotals]:
        """Return the totals, with one set for each size of group."""
        for parts in self._parts.values():
            parts[:] = parts if len(parts) == 1 else [ScoreTotals.joined(parts)]
        return [parts[0] for parts in self._parts.values()]
