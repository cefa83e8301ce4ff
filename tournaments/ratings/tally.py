"""Adds games up into what ratings need. Memory grows with blocks, not with games."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tournaments.ratings.arrays import Floats, Ints, total
from tournaments.ratings.score_totals import ScoreTally


@dataclass(frozen=True)
class Pairs:
    """One row for each pair that met in each block, sorted by block. `first < second`."""

    block: Ints
    first: Ints
    second: Ints
    wins: Floats
    """How often `first` beat `second`. A tie is half a win."""
    games: Floats
    ties: Floats

    def among(self, bots: Sequence[int]) -> "Pairs":
        kept = np.isin(self.first, bots) & np.isin(self.second, bots)
        return self._rows(kept)

    def _rows(self, which: slice | NDArray[np.bool_]) -> "Pairs":
        return Pairs(*(getattr(self, field.name)[which] for field in fields(self)))

    def parts(self) -> Iterator["Pairs"]:
        """Yield whole blocks, some at a time.

        The rows are kept narrow, and are widened for sums.
        """
        start = 0
        while start < len(self.block):
            last = self.block[min(start + _AT_ONCE, len(self.block) - 1)]
            end = int(np.searchsorted(self.block, last, "right"))
            block, first, second, *amounts = vars(self._rows(slice(start, end))).values()
            first, second = first.astype(np.int64), second.astype(np.int64)
            yield Pairs(block, first, second, *(each.astype(float) for each in amounts))
            start = end


_SHIFT = 1 << 15  # More than the most bots.
_AT_ONCE = 200_000
_BY_BOT = ("games", "games_in_matches", "places", "firsts", "faults", "turns", "thinking")


class Tally:
    """Where matches rank, it is given each whole match as if that were one game."""

    def __init__(self, bots: int, by_scores: bool = False, by_matches: bool = False) -> None:
        self.by_matches = by_matches
        self.scores = ScoreTally() if by_scores else None
        self.places_as_scores = False
        self.is_adaptive = False
        """Whether who met whom followed from the results, as in a Swiss."""
        self.raw_scores = ScoreTally()
        """The scores as the cards fell. They are kept only if `scores` has the luck taken out."""
        self.seat_places, self.seat_wins, self.seat_scores = (ScoreTally() for _ in range(3))
        """Their members are the seats."""
        self.bots = 0
        self.games, self.games_in_matches, self.places, self.firsts = np.zeros((4, 0))
        self.faults, self.turns, self.thinking = np.zeros((3, 0))
        self.grow(bots)
        self._parts: list[Pairs] = []

    @property
    def games_played(self) -> int:
        """A game counts once for each bot that played in it."""
        return int((self.games_in_matches if self.by_matches else self.games).sum())

    def grow(self, bots: int) -> None:
        for name in _BY_BOT:
            setattr(self, name, np.pad(getattr(self, name), (0, bots - self.bots)))
        self.bots = bots

    def add_seats(self, block: Ints, places: Ints, scores: Floats | None, sides: int) -> None:
        """Add results by seat, from a row for each game and a column for each seat.

        Partners each have their side's win.
        """
        best = places == places.min(axis=1, keepdims=True)
        seats = np.indices(places.shape)[1]
        shares = best / best.sum(axis=1, keepdims=True) * places.shape[1] / sides
        self.seat_places.add(block, seats, places.astype(float))
        self.seat_wins.add(block, seats, shares)
        if scores is not None:
            self.seat_scores.add(block, seats, scores)

    def add(
        self, block: Ints, bots: Ints, places: Ints | Floats, scores: Floats | None = None
    ) -> None:
        """Add games that have one number of sides, from a row for each game and a column for each
        side.
        """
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
        if len(pair):
            rows = np.repeat(block, len(left)), pair, wins, np.ones(len(wins)), 1.0 * (wins == 0.5)
            self._parts.append(_by_block(*rows))

    def add_scores(self, block: Ints, bots: Ints, scores: Floats) -> None:
        """Work like `add`, where the places follow from the scores."""
        self.add(block, bots, 1 + (scores[:, None, :] > scores[:, :, None]).sum(axis=2), scores)

    def pairs(self) -> Pairs:
        """Return every pair's results, by block.

        Parts that are in order of block, as from a store, are merged only where they touch.
        """
        if len(self._parts) != 1:
            done: list[Pairs] = []
            parts, self._parts = self._parts[::-1], []
            while parts:
                part = parts.pop()
                if done and done[-1].block[0] > part.block[0]:
                    done, parts = [_merged_parts([*done, part, *parts])], []
                elif done and done[-1].block[-1] >= part.block[0]:
                    cut = int(np.searchsorted(done[-1].block, part.block[0]))
                    head, tail = done[-1]._rows(slice(cut)), done.pop()._rows(slice(cut, None))
                    done += [*[head] * bool(cut), _merged_parts([tail, part])]
                else:
                    done.append(part)
            self._parts = [_joined(done)]
        found = self._parts[0]
        self._parts = self._parts if len(found.block) else []
        return found


def _joined(parts: list[Pairs]) -> Pairs:
    """It empties the list, a column at a time, so that the rows are never held twice."""
    none = np.zeros(0, np.int64)
    rows = [list(vars(p).values()) for p in parts or [_by_block(none, none, *np.zeros((3, 0)))]]
    parts.clear()
    return Pairs(*(np.concatenate([row.pop(0) for row in rows]) for _ in fields(Pairs)))


def _merged_parts(parts: list[Pairs]) -> Pairs:
    rows = _joined(parts)
    pair = rows.first.astype(np.int64) * _SHIFT + rows.second
    return _by_block(rows.block, pair, rows.wins, rows.games, rows.ties)


def _by_block(block: Ints, pair: Ints, *amounts: Floats) -> Pairs:
    """Add up the rows of each pair in each block.

    Halves are exact in single precision, far beyond the games that a block can have.
    """
    kinds, kind = np.unique(pair, return_inverse=True)
    width = max(len(kinds), 1)
    keys, index = np.unique(block.astype(np.int64) * width + kind, return_inverse=True)
    first, second = np.divmod(kinds[keys % width], _SHIFT)
    narrow: list[Any] = [first.astype(np.int16), second.astype(np.int16)]
    narrow += (total(index, each, len(keys)).astype(np.float32) for each in amounts)
    return Pairs(keys // width, *narrow)
