"""Adds up the games of some whole rounds, for a schedule that pairs by them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from fractions import Fraction
from statistics import fmean
from typing import TYPE_CHECKING

from referee.engine.records import Record
from tournaments.model.match_results import MatchResults
from tournaments.model.setup import Setup

if TYPE_CHECKING:
    from tournaments.ratings.ranking import Ranking
    from tournaments.ratings.tally import Tally


class RoundResults:
    def __init__(self, setup: Setup, bots: Sequence[str], is_swiss: bool = False) -> None:
        self._bots, self._is_swiss = bots, is_swiss
        self._setup, self._matches = setup, MatchResults(setup)
        self._ids = {bot: number for number, bot in enumerate(bots)}
        self._sides, self._by_scores = setup.first_seats, setup.ranking.rank_by == "scores"
        self._games: list[tuple[int, int, int, list[int], list[int], list[float]]] = []
        """Each has its match, number and block, and then its bots, places and scores by side."""
        self._points = defaultdict[str, Fraction](Fraction)  # Exact, whatever the order of play.
        self._played = Counter[str]()
        self.forfeits = Counter[str]()

    def add(self, record: Record) -> None:
        self.forfeits.update(record.bots[fault.seat] for fault in record.faults)
        if not (game := self._matches.ranked(record)):
            return
        sides, none = self._sides, (0,) * len(game.bots)
        scores = [(game.scores or none)[seat] - (game.luck or none)[seat] for seat in sides]
        bots, places = [game.bots[seat] for seat in sides], [game.places[seat] for seat in sides]
        ids = [self._ids[bot] for bot in bots]
        self._games.append((game.match, game.number, game.block, ids, places, scores))
        for bot, place, score in zip(bots, places, scores, strict=True):
            beaten = sum(other > place for other in places) + (places.count(place) - 1) / 2
            self._points[bot] += Fraction(score if self._by_scores else beaten)
            self._played[bot] += 1

    def __bool__(self) -> bool:
        return bool(self._games)

    def points(self, bot: str) -> float:
        """Return a bot's total score, or else how often it placed above a rival.

        Placing level with one counts as a half.
        """
        return round(float(self._points[bot]), 6)

    def by_points(self, seeds: Sequence[str]) -> list[str]:
        """Return these bots in the order of their points a game, so that a bye costs nothing.

        A bot that has just joined, or has had only byes, stands at the mean.
        """
        rates = {bot: self.points(bot) / games for bot, games in self._played.items()}
        mean = fmean(rates.values()) if rates and self._setup.format.seeding else 0
        return sorted(seeds, key=lambda bot: -rates.get(bot, mean))

    def tally(self) -> "Tally":
        import numpy as np  # Other schedules play without waiting for it.

        from tournaments.ratings.tally import Tally

        _, _, blocks, bots, places, scores = map(np.array, zip(*sorted(self._games), strict=True))
        tally = Tally(len(self._ids), self._by_scores)
        tally.has_swiss = self._is_swiss
        tally.add(blocks, bots, places, scores.astype(float))
        return tally

    def ranking(self) -> "Ranking":
        from tournaments.ratings.ranking import Ranking

        return Ranking.of(self.tally(), self._bots)
