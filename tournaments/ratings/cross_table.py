"""How each pair of bots did against each other, and how each seat did."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass
from typing import Any, NamedTuple

import numpy as np

from tournaments.ratings.intervals import critical, share_interval, variance_of_mean
from tournaments.ratings.rows import HeadToHead, ScoredHeadToHead, ScoredSeat, SeatResult
from tournaments.ratings.tally import Floats, Ints, Pairs, Scores, Tally, total


class Placings(NamedTuple):
    """How often one bot placed above a rival, level with it, and below it."""

    above: int
    tied: int
    below: int


class _Means(NamedTuple):
    """Each field has a value for each key."""

    key: Any
    mean: Any
    games: Any
    blocks: Any
    squares: Any
    """The sum of the squares of the blocks' surpluses over the mean."""

    @classmethod
    def of(cls, key: Ints, unit: Ints, games: Floats, sums: Floats) -> "_Means":
        keys, row = np.unique(key, return_inverse=True)
        count = total(row, games, len(keys))
        mean = total(row, sums, len(keys)) / count
        # A pair can sit at several tables of one unit.
        cells, cell = np.unique(unit * len(keys) + row, return_inverse=True)
        surplus, owner = (
            total(cell, sums - mean[row] * games, len(cells)),
            cells % max(len(keys), 1),
        )
        blocks, squares = (total(owner, each, len(keys)) for each in (None, surplus**2))
        return cls(keys, mean, count, blocks, squares)

    def with_intervals(self, usual_variance: Floats) -> list[tuple[float, float, float]]:
        variance = variance_of_mean(self.squares, self.games, self.blocks, usual_variance)
        margin = critical(self.blocks) * np.sqrt(variance)
        figures = np.column_stack([self.mean, self.mean - margin, self.mean + margin])
        return list(map(tuple, (figures.round(6) + 0).tolist()))

    def as_shares(self) -> Iterator[tuple[float, float, float]]:
        for _, share, *counts in zip(*(column.tolist() for column in self), strict=True):
            yield share, *share_interval(min(share, 1), *counts)


@dataclass(frozen=True)
class CrossTable:
    pairs: Pairs
    scores: Sequence[Scores]
    """There are none unless scores rank."""

    @property
    def is_empty(self) -> bool:
        return not len(self.pairs.unit)

    def cells(self, names: Sequence[str], among: Sequence[int] | None = None) -> list[HeadToHead]:
        """Return each pair that met, from both sides. `among` keeps to some of the bots."""
        bots, wanted = len(names), range(len(names)) if among is None else among
        pairs = self.pairs.rows(np.isin(self.pairs.bots, wanted).all(axis=1))
        met = _Means.of(
            pairs.bots[:, 0] * bots + pairs.bots[:, 1], pairs.unit, pairs.games, pairs.wins
        )
        leads, cells = self._leads(bots, wanted), list[HeadToHead]()
        for index, (share, low, high) in enumerate(met.as_shares()):
            one, other = (names[bot] for bot in divmod(met.key[index], bots))
            games = int(met.games[index])
            ours = HeadToHead(one, other, games, *(round(x, 4) for x in (share, low, high)))
            theirs = HeadToHead(other, one, games, *(round(1 - x, 4) for x in (share, high, low)))
            if leads:
                lead, low, high = leads[index]
                ours = ScoredHeadToHead(*astuple(ours) + leads[index])
                reverse = 0 - lead, -high, -low
                theirs = ScoredHeadToHead(*astuple(theirs) + reverse)
            cells += ours, theirs
        return cells

    def _leads(self, bots: int, wanted: Sequence[int]) -> list[tuple[float, float, float]]:
        if not self.scores:
            return []
        pairs = Scores.joined([each.pairs() for each in self.scores])
        pairs = pairs.rows(np.isin(pairs.bots, wanted).all(axis=1))
        keys = pairs.bots[:, 0] * bots + pairs.bots[:, 1]
        gaps, both, squares = (
            _Means.of(keys, pairs.unit, pairs.games, sums)
            for sums in (pairs.sums @ [1, -1], pairs.sums.sum(axis=1), pairs.squares.sum(axis=1))
        )
        # The variance of one game's gap is at its largest if what one bot wins the other loses.
        return gaps.with_intervals(np.maximum(2 * squares.mean - both.mean**2, 0))

    def placings(self, bot: int, rival: int) -> Placings:
        pairs = self.pairs.rows(np.isin(self.pairs.bots, [bot, rival]).all(axis=1))
        wins, games, ties = pairs.wins.sum(), pairs.games.sum(), pairs.ties.sum()
        counts = round(wins - ties / 2), round(ties), round(games - wins - ties / 2)
        return Placings(*counts[:: 1 if bot < rival else -1])


def _seat_means(parts: Sequence[Scores]) -> tuple[_Means, Floats]:
    """Return each seat's mean, and the variance of one game's result."""
    scores = Scores.joined(parts).merged()
    blocks, seats = scores.bots.shape
    games = scores.games.sum()
    mean = scores.sums.sum(axis=0) / games
    squares = ((scores.sums - np.outer(scores.games, mean)) ** 2).sum(axis=0)
    means = _Means(np.arange(seats), mean, np.full(seats, games), np.full(seats, blocks), squares)
    return means, np.maximum(scores.squares.sum(axis=0) / games - mean.mean() ** 2, 0)


def by_seat(tally: Tally) -> list[SeatResult]:
    """The intervals count a deal once, however often it was rotated."""
    if not tally.seat_places:
        return []
    (places, variance), wins = _seat_means(tally.seat_places), _seat_means(tally.seat_wins)[0]
    rows: list[SeatResult] = []
    both = zip(places.with_intervals(variance), wins.as_shares(), strict=True)
    for seat, ((place, low, high), (rate, *span)) in enumerate(both):
        figures = place, rate, max(low, 1), min(high, len(places.key)), *span
        rows.append(SeatResult(seat, int(places.games[0]), *(round(x, 4) for x in figures)))
    if tally.seat_scores:
        scores = _Means.with_intervals(*_seat_means(tally.seat_scores))
        return [ScoredSeat(*astuple(row) + each) for row, each in zip(rows, scores, strict=True)]
    return rows


def margin_of_lead(one: Sequence[float], other: Sequence[float]) -> float:
    """Return half of the 95% interval of one bot's lead, given both bots' scores by block."""
    gaps, blocks = np.subtract(one, other), len(one)
    squares, usual = gaps.var() * blocks, 4 * np.var([*one, *other])
    return float(critical(blocks) * variance_of_mean(squares, blocks, blocks, usual) ** 0.5)
