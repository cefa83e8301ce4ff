"""Adds up the games of some whole rounds, for a schedule that pairs by them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from math import fsum
from typing import TYPE_CHECKING

from referee.engine.records import Record
from tournaments.model.match_results import MatchResults
from tournaments.model.setup import Setup

if TYPE_CHECKING:
    from tournaments.ratings.standings import Ratings


class RoundResults:
    def __init__(self, setup: Setup, is_adaptive: bool = False) -> None:
        self._is_adaptive = is_adaptive
        self._setup, self._matches = setup, MatchResults(setup)
        self._ids = {bot: number for number, bot in enumerate(setup.bots)}
        self._sides, self._by_scores = setup.first_seats, setup.ranking.rank_by == "scores"
        self._games: list[tuple[int, int, int, list[int], list[int], list[float]]] = []
        """Each has its match, number and block, and then its bots, places and scores by side."""
        self.forfeits = Counter[str]()

    def add(self, record: Record) -> None:
        self.forfeits.update(record.bots[fault.seat] for fault in record.faults)
        if game := self._matches.ranked(record):
            sides, none = self._sides, (0,) * len(game.bots)
            scores = [(game.scores or none)[seat] - (game.luck or none)[seat] for seat in sides]
            bots, places = [self._ids[game.bots[s]] for s in sides], [game.places[s] for s in sides]
            self._games.append((game.match, game.number, game.block, bots, places, scores))

    def points(self) -> dict[str, float]:
        """Return each bot's total score, or else how often it placed above a rival.

        Placing level with one counts as a half.
        """
        parts = defaultdict[int, list[float]](list)
        for *_, bots, places, scores in self._games:
            for bot, place, score in zip(bots, places, scores, strict=True):
                beaten = sum(other > place for other in places) + (places.count(place) - 1) / 2
                parts[bot].append(score if self._by_scores else beaten)
        return {name: round(fsum(parts[bot]), 6) for name, bot in self._ids.items()}

    def by_points(self, seeds: Sequence[str]) -> list[str]:
        """Return these bots in the order of their points a game, so that a bye costs nothing."""
        points, games = self.points(), Counter(bot for game in self._games for bot in game[3])
        return sorted(seeds, key=lambda bot: -points[bot] / (games[self._ids[bot]] or 1))

    def ranking(self, seeds: Sequence[str]) -> list[str]:
        """Return these bots in the order of their ratings. Where those are level, seeds decide."""
        if not self._games:
            return list(seeds)
        figures = {row.bot: row.figure[0] for row in self.ratings().standings(self._setup.bots)}
        return sorted(seeds, key=lambda bot: -figures[bot])

    def chances(self) -> Callable[[str, str], float | None]:
        """Return a function that gives the chance that one bot is really better than another."""
        ratings = self.ratings()
        return lambda one, other: ratings.chance_better(self._ids[one], self._ids[other])

    def ratings(self) -> "Ratings":
        import numpy as np  # Other schedules play without waiting for it.

        from tournaments.ratings.standings import ratings_of
        from tournaments.ratings.tally import Tally

        self._games.sort()
        _, _, blocks, bots, places, scores = map(np.array, zip(*self._games, strict=True))
        tally = Tally(len(self._ids), self._by_scores)
        tally.is_adaptive = self._is_adaptive
        tally.add(blocks, bots, places, scores.astype(float))
        return ratings_of(tally)
