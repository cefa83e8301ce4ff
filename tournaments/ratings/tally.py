"""Adds games up into what a ranking needs. Memory grows with blocks, not with games.

A *unit* is what the intervals treat as one observation. It is usually a block.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

Ints: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.floating[Any]]


def total(index: Ints, weights: Floats | Ints | None, size: int) -> Floats:
    """Return the sums of the weights, by index."""
    flat = None if weights is None else weights.ravel()
    return np.bincount(index.ravel(), flat, size).astype(float)


@dataclass(frozen=True)
class _Table:
    """Columns of one length, with a row for each set of bots in each unit."""

    unit: Ints
    bots: Ints
    """It has a column for each bot of the set, in ascending order."""
    games: Floats

    def rows(self, which: Any) -> Self:
        return type(self)(*(getattr(self, field.name)[which] for field in fields(self)))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))

    def merged(self) -> Self:
        """Add up the rows that have the same unit and the same bots."""
        keys = np.column_stack([self.unit, self.bots])
        order = np.lexsort(keys.T[::-1])
        starts = np.flatnonzero(np.diff(keys[order], axis=0, prepend=-1).any(axis=1))
        amounts = (getattr(self, field.name)[order] for field in fields(self)[2:])
        sums = (np.add.reduceat(each, starts) for each in amounts)
        return type(self)(self.unit[order[starts]], self.bots[order[starts]], *sums)


@dataclass(frozen=True)
class Pairs(_Table):
    """How two bots placed against each other."""

    wins: Floats
    """How often the first placed above the second. A tie is half a win."""
    ties: Floats

    @classmethod
    def of(cls, unit: Ints, bots: Ints, places: Ints | Floats) -> "Pairs":
        order = np.argsort(bots, axis=1)
        columns = np.column_stack(np.triu_indices(bots.shape[1], 1))
        pairs = np.take_along_axis(bots, order, 1)[:, columns].reshape(-1, 2)
        first, second = np.take_along_axis(places, order, 1)[:, columns].reshape(-1, 2).T
        wins, ties = (1 + np.sign(second - first)) / 2, 1.0 * (first == second)
        return cls(unit.repeat(len(columns)), pairs, np.ones(len(pairs)), wins, ties).merged()


@dataclass(frozen=True)
class Scores(_Table):
    """What each bot at one table scored."""

    sums: Floats
    squares: Floats

    @classmethod
    def of(cls, unit: Ints, bots: Ints, scores: Floats) -> "Scores":
        order = np.argsort(bots, axis=1)
        bots, scores = np.take_along_axis(bots, order, 1), np.take_along_axis(scores, order, 1)
        return cls(unit, bots, np.ones(len(unit)), scores, scores**2).merged()

    def pairs(self) -> "Scores":
        """Return the same scores, with a row for each two bots at each table."""
        columns = np.column_stack(np.triu_indices(self.bots.shape[1], 1))
        unit, games = self.unit.repeat(len(columns)), self.games.repeat(len(columns))
        sums, squares = (each[:, columns].reshape(-1, 2) for each in (self.sums, self.squares))
        return Scores(unit, self.bots[:, columns].reshape(-1, 2), games, sums, squares)


def by_size(parts: Sequence[Scores]) -> list[Scores]:
    """Join some scores into one table for each number of bots at a table."""
    sizes = sorted({part.bots.shape[1] for part in parts})
    return [Scores.joined([p for p in parts if p.bots.shape[1] == size]) for size in sizes]


_BY_BOT = ("games", "games_in_matches", "places", "firsts", "faults", "turns", "thinking")


class Tally:
    """Where matches rank, it is given each whole match as if that were one game."""

    def __init__(self, bots: int, by_scores: bool = False, by_matches: bool = False) -> None:
        self.by_scores, self.by_matches = by_scores, by_matches
        self.has_swiss = False
        """Whether some of the games were paired by a Swiss."""
        self.scores: list[Scores] = []
        self.raw_scores: list[Scores] = []
        """The scores as the cards fell. They are kept only if `scores` has the luck taken out."""
        self.seat_places, self.seat_wins, self.seat_scores = (list[Scores]() for _ in range(3))
        """In these, the seats stand in place of bots."""
        self.bots = 0
        self.games, self.games_in_matches, self.places, self.firsts = np.zeros((4, 0))
        self.faults, self.turns, self.thinking = np.zeros((3, 0))
        self.grow(bots)
        self.results = 0
        """How many games it has been given."""
        self._pairs = [Pairs(np.zeros(0, np.int64), np.zeros((0, 2), np.int64), *np.zeros((3, 0)))]

    def grow(self, bots: int) -> None:
        for name in _BY_BOT:
            setattr(self, name, np.pad(getattr(self, name), (0, bots - self.bots)))
        self.bots = bots

    @property
    def sides(self) -> float:
        """The mean number of bots at a table."""
        return float(self.games.sum() / self.results) if self.results else 2

    def add(
        self, unit: Ints, bots: Ints, places: Ints | Floats, scores: Floats | None = None
    ) -> None:
        """Add games of one size, from a row for each game and a column for each side."""
        best = places == places.min(axis=1, keepdims=True)
        self.results += len(unit)
        self.games += total(bots, None, self.bots)
        self.places += total(bots, places, self.bots)
        self.firsts += total(bots, best / best.sum(axis=1, keepdims=True), self.bots)
        if self.by_scores and scores is not None:
            self.scores.append(Scores.of(unit, bots, scores))
        if bots.shape[1] > 1:
            self._pairs.append(Pairs.of(unit, bots, places))

    def add_scores(self, unit: Ints, bots: Ints, scores: Floats) -> None:
        """Work like `add`, where the places follow from the scores."""
        self.add(unit, bots, 1 + (scores[:, None, :] > scores[:, :, None]).sum(axis=2), scores)

    def add_seats(self, unit: Ints, places: Ints, scores: Floats | None, sides: int) -> None:
        """Add results from a column for each seat. Partners each have their side's win."""
        best, seats = places == places.min(axis=1, keepdims=True), np.indices(places.shape)[1]
        shares = best / best.sum(axis=1, keepdims=True) * places.shape[1] / sides
        self.seat_places.append(Scores.of(unit, seats, places.astype(float)))
        self.seat_wins.append(Scores.of(unit, seats, shares))
        if scores is not None:
            self.seat_scores.append(Scores.of(unit, seats, scores))

    def pairs(self) -> Pairs:
        self._pairs = [Pairs.joined(self._pairs)]
        return self._pairs[0]
