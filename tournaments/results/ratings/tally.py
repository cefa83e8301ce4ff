"""Adds games up into what ratings need. Memory grows with blocks, not with games."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from tournaments.results.ratings.arrays import Floats, Ints, total
from tournaments.results.ratings.sittings import ScoreTally


@dataclass(frozen=True)
class Pairs:
    """One row for each pair that met in each block, sorted by block. `first < second`."""

    block: Ints
    first: Ints
    second: Ints
    wins: Floats
    """Of `first`. A tie is half a win."""
    games: Floats

    def among(self, bots: Sequence[int]) -> "Pairs":
        kept = np.isin(self.first, bots) & np.isin(self.second, bots)
        return Pairs(*(getattr(self, field.name)[kept] for field in fields(self)))


_SHIFT = 1 << 20  # More than the most bots.


def _merged(keys: Ints, wins: Floats, games: Floats) -> tuple[Ints, Floats, Floats]:
    unique, index = np.unique(keys, return_inverse=True)
    return unique, total(index, wins, len(unique)), total(index, games, len(unique))


class Tally:
    def __init__(self, bots: int, seats: int = 0, by_scores: bool = False) -> None:
        self.scores = ScoreTally() if by_scores else None
        self.places_as_scores = False
        self.raw_scores = ScoreTally()
        """Only where `scores` have had the luck taken out."""
        self.seat_scores = ScoreTally()
        """Its members are the seats."""
        self.bots = 0
        self.games, self.places, self.firsts, self.faults, self.turns, self.thinking = np.zeros(
            (6, 0)
        )
        self.grow(bots)
        self.seat_games, self.seat_places, self.seat_firsts = np.zeros((3, seats))
        self._parts: list[tuple[Ints, Ints, Floats, Floats]] = []

    def grow(self, bots: int) -> None:
        for name in ("games", "places", "firsts", "faults", "turns", "thinking"):
            setattr(self, name, np.pad(getattr(self, name), (0, bots - self.bots)))
        self.bots = bots

    def add_seats(self, block: Ints, places: Ints, scores: Floats | None, sides: int) -> None:
        """A row for each game, and a column for each seat. Partners each have their side's win."""
        best = places == places.min(axis=1, keepdims=True)
        self.seat_games += len(places)
        self.seat_places += places.sum(axis=0)
        shares = best / best.sum(axis=1, keepdims=True) * places.shape[1] / sides
        self.seat_firsts += shares.sum(axis=0)
        if scores is not None:
            self.seat_scores.add(block, np.indices(places.shape)[1], scores)

    def add(
        self, block: Ints, bots: Ints, places: Ints | Floats, scores: Floats | None = None
    ) -> None:
        """Games with one number of sides: a row for each game, and a column for each side."""
        best = places == places.min(axis=1, keepdims=True)
        self.games += total(bots, None, self.bots)
        self.places += total(bots, places, self.bots)
        self.firsts += total(bots, best / best.sum(axis=1, keepdims=True), self.bots)
        scores = -places.astype(float) if self.places_as_scores else scores
        if self.scores and scores is not None:
            self.scores.add(block, bots, scores)

        left, right = np.triu_indices(bots.shape[1], 1)
        one, other = bots[:, left], bots[:, right]
        score = (1 + np.sign(places[:, right] - places[:, left])) / 2
        wins = np.where(one < other, score, 1 - score).ravel()
        pair = (np.minimum(one, other) * _SHIFT + np.maximum(one, other)).ravel()
        self._parts.append(_by_block(np.repeat(block, len(left)), pair, wins, np.ones(len(wins))))

    def add_scores(self, block: Ints, bots: Ints, scores: Floats) -> None:
        """As `add`, where the places follow from the scores."""
        self.add(block, bots, 1 + (scores[:, None, :] > scores[:, :, None]).sum(axis=2), scores)

    def pairs(self) -> Pairs:
        if len(self._parts) != 1:
            none = np.zeros(0, np.int64)
            parts = self._parts or [(none, none, np.zeros(0), np.zeros(0))]
            block, pair, wins, games = map(np.concatenate, zip(*parts, strict=True))
            self._parts = [_by_block(block, pair, wins, games)]
        block, pair, wins, games = self._parts[0]
        return Pairs(block, pair // _SHIFT, pair % _SHIFT, wins, games)


def _by_block(
    block: Ints, pair: Ints, wins: Floats, games: Floats
) -> tuple[Ints, Ints, Floats, Floats]:
    kinds, kind = np.unique(pair, return_inverse=True)
    width = max(len(kinds), 1)
    keys, wins, games = _merged(block * width + kind, wins, games)
    return keys // width, kinds[keys % width], wins, games
