"""Adds the games of a match up into the match's own result."""

from collections.abc import Sequence
from typing import NamedTuple


class MatchResult(NamedTuple):
    """How a whole match ended, by seat."""

    places: tuple[int, ...]
    scores: tuple[float, ...] | None


class Scoreboard:
    """The running totals of one match, by seat. They include any penalty for a forfeit.

    The highest total score wins. In a game with no scores, the lowest sum of places wins.
    """

    def __init__(self, sides: Sequence[int]) -> None:
        self._sides = sides
        self.games = 0
        self.wins = [0] * len(sides)
        """The games in which the seat was first, and some other seat was not."""
        self.place_sums = [0] * len(sides)
        self.totals: list[float] | None = None

    def add(self, places: Sequence[int], scores: Sequence[float] | None) -> None:
        """Count one more game."""
        self.games += 1
        best, worst = min(places), max(places)
        for seat, place in enumerate(places):
            self.place_sums[seat] += place
            self.wins[seat] += place == best < worst
        if scores is not None:
            totals = zip(self.totals or [0] * len(scores), scores, strict=True)
            self.totals = [round(total + score, 9) for total, score in totals]

    def result(self) -> MatchResult:
        """Return the result that the match would have if it ended now."""
        merits = self.totals or [-total for total in self.place_sums]
        by_side = dict(zip(self._sides, merits, strict=True)).values()
        places = tuple(1 + sum(other > merit for other in by_side) for merit in merits)
        return MatchResult(places, None if self.totals is None else tuple(self.totals))
