"""Ratings and their intervals, as the rows of a table."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, pairwise

import numpy as np

from tournaments.model.errors import InputError, check_range, suggest
from tournaments.ratings import graph, t_distribution
from tournaments.ratings.arrays import Floats
from tournaments.ratings.fit import ELO, PRIOR, PRIOR_ELO, Meetings, expected, fit
from tournaments.ratings.rows import CorrectedStanding, MatchStanding, ScoredStanding, Standing
from tournaments.ratings.score_totals import ScoreTotals
from tournaments.ratings.scores import ScoreFit
from tournaments.ratings.shrinkage import fitted_prior
from tournaments.ratings.tally import Tally
from tournaments.ratings.uncertainty import Uncertainty

MEAN = 1500


class Ratings:
    def __init__(self, tally: Tally) -> None:
        self._tally, pairs = tally, tally.pairs()
        self._meetings = meetings = Meetings.of(pairs, tally.bots)
        self._label, self._circle = graph.comparable(meetings), graph.circles(meetings)

        def fit_with(prior: float) -> Uncertainty:
            pulled = replace(meetings, prior=prior)
            return Uncertainty(pairs, pulled, fit(pulled), self._label)

        self._uncertainty = fit_with(
            fitted_prior(PRIOR, lambda prior: fit_with(prior).trial) if tally.is_adaptive else PRIOR
        )
        self.strength = self._uncertainty.trial.effects
        self._one_sided = {bot: self._limits(bot) for bot in self._outside_main_circle()}

    def _outside_main_circle(self) -> list[int]:
        sizes = np.bincount(self._circle, minlength=1)[self._circle]
        main: dict[int, int] = {}
        for bot in np.argsort(-sizes, kind="stable"):
            main.setdefault(self._label[bot], self._circle[bot] if sizes[bot] > 1 else -1)
        played = map(int, np.flatnonzero(self._uncertainty.blocks))
        return [bot for bot in played if self._circle[bot] != main[self._label[bot]]]

    def _limits(self, bot: int) -> tuple[float, str | None]:
        """Return a half-width for a bot whose results against other circles all go one way.

        It reaches the strength at which so clean a sweep, block after block, has a 2.5% chance.
        """
        met = self._meetings
        rows = np.flatnonzero((met.first == bot) | (met.second == bot))
        rival = met.first[rows] + met.second[rows] - bot
        won = (met.wins[rows] > 0) == (met.first[rows] == bot)
        outside = self._circle[rival] != self._circle[bot]
        sweep = 0.025 ** (1 / self._uncertainty.blocks[bot])
        widths = {}
        for bound, sign, chosen in (("lower", 1, outside & won), ("upper", -1, outside & ~won)):
            if chosen.any():
                gaps = sign * (self.strength[bot] - self.strength[rival[chosen]])
                widths[bound] = _shift_to(gaps, met.games[rows][chosen], sweep)
        centring = 1 - 1 / np.count_nonzero(self._label == self._label[bot])
        width = max(max(widths.values(), default=PRIOR_ELO / ELO) * centring, 0.01)
        return float(width), next(iter(widths)) if len(widths) == 1 else None

    def margin(self, bot: int, other: int | None = None) -> tuple[float, float]:
        """Return half of the 95% interval of a strength or of a difference, and its degrees of
        freedom.
        """
        if not self._uncertainty.blocks[bot]:
            return 1.96 * PRIOR_ELO / ELO, 1000
        if other is not None and self._circle[bot] != self._circle[other]:
            return self.margin(bot)[0] + self.margin(other)[0], 1000
        if other is None and bot in self._one_sided:
            return self._one_sided[bot][0], 1000
        error, df = self._uncertainty.error(bot, other)
        return min(error * t_distribution.critical(df), 1.96 * PRIOR_ELO / ELO), df

    def chance_better(self, bot: int, other: int) -> float | None:
        if self._label[bot] != self._label[other]:
            return None
        margin, df = self.margin(bot, other)
        gap = float(self.strength[bot] - self.strength[other])
        return t_distribution.cdf(gap / margin * t_distribution.critical(df), df)

    def standings(
        self,
        names: Sequence[str],
        anchor: tuple[int, float] | None = None,
    ) -> list[Standing]:
        """Return the rows, best first.

        With an anchor, its group's intervals are of the difference from it.
        """
        tally = self._tally
        sizes = np.bincount(self._label, minlength=1)
        shown = {bot: self._row(bot, name, anchor) for bot, name in enumerate(names)}
        order = sorted(shown, key=lambda p: (not tally.games[p], -shown[p].figure[0], names[p]))
        labels = dict.fromkeys(self._label[order])
        groups = {label: n for n, label in enumerate(sorted(labels, key=lambda x: -sizes[x]), 1)}
        chances = {}
        for one, following in pairwise(sorted(order, key=lambda p: self._label[p])):
            chance = self.chance_better(one, following)
            chances[one] = None if chance is None else round(chance, 4)
        return [
            replace(shown[p], group=groups[self._label[p]], better_than_next=chances.get(p))
            for p in order
        ]

    def compared(self, rows: Sequence[Standing], names: Sequence[str]) -> list[Standing]:
        """Return these rows, each compared with the next of them."""
        ids = {name: bot for bot, name in enumerate(names)}
        chances = [self.chance_better(ids[a.bot], ids[b.bot]) for a, b in pairwise(rows)]
        return [
            replace(r, better_than_next=c) for r, c in zip(rows, [*chances, None], strict=False)
        ]

    def _row(self, bot: int, name: str, anchor: tuple[int, float] | None) -> Standing:
        tally = self._tally
        if anchor and self._label[anchor[0]] == self._label[bot]:
            elo = anchor[1] + ELO * float(self.strength[bot] - self.strength[anchor[0]])
            margin = 0 if bot == anchor[0] else ELO * self.margin(bot, anchor[0])[0]
        else:
            elo, margin = MEAN + ELO * float(self.strength[bot]), ELO * self.margin(bot)[0]

        def mean(amount: Floats, count: Floats, scale: int = 1) -> float | None:
            return round(scale * float(amount[bot] / count[bot]), 4) if count[bot] else None

        row = Standing(
            bot=name,
            elo=round(elo, 2),
            low=round(elo - margin, 2),
            high=round(elo + margin, 2),
            games=int((tally.games_in_matches if tally.by_matches else tally.games)[bot]),
            faults=int(tally.faults[bot]),
            bound=self._one_sided.get(bot, (0, None))[1],
            group=0,
            better_than_next=None,
            mean_place=mean(tally.places, tally.games),
            win_rate=mean(tally.firsts, tally.games),
            move_ms=mean(tally.thinking, tally.turns, 1000),
        )
        return (
            MatchStanding(**vars(row), matches=int(tally.games[bot])) if tally.by_matches else row
        )


class ScoreRatings(Ratings):
    """Ranked by score. The Elo, from the places, stands beside it."""

    def __init__(self, tally: Tally, totals: Sequence[ScoreTotals]) -> None:
        super().__init__(tally)
        if all(each.members.shape[1] == 1 for each in totals):
            self._label = np.zeros_like(self._label)  # They never meet, and need not.
        self._fit = ScoreFit(totals, tally.bots, self._label, tally.is_adaptive) if totals else None
        raw = tally.raw_scores.totals()
        self._raw = ScoreFit(raw, tally.bots, self._label, tally.is_adaptive) if raw else None

    def chance_better(self, bot: int, other: int) -> float | None:
        played = self._tally.games[[bot, other]].all()
        if not (self._fit and played and self._label[bot] == self._label[other]):
            return None
        error, df = self._fit.error(bot, other)
        gap = round(float(self._fit.scores[bot] - self._fit.scores[other]), 6)
        return t_distribution.cdf(gap / max(error, 1e-9), df)

    def _row(self, bot: int, name: str, anchor: tuple[int, float] | None) -> Standing:
        row = super()._row(bot, name, anchor).to_json().values()
        fits = [self._fit, *([self._raw] if self._raw else [])]
        figures = [fit.figure(bot) if fit and self._tally.games[bot] else (0, 0, 0) for fit in fits]
        return (CorrectedStanding if self._raw else ScoredStanding)(*row, *chain(*figures))


def ratings_of(tally: Tally) -> Ratings:
    return ScoreRatings(tally, tally.scores.totals()) if tally.scores else Ratings(tally)


def _shift_to(gaps: Floats, games: Floats, score: float) -> float:
    """Return how far the gaps must shrink for the expected score to fall to `score`."""
    low, high = 0.0, 64.0
    for _ in range(24):
        middle = (low + high) / 2
        above = games @ expected(gaps - middle) > score * games.sum()
        low, high = (middle, high) if above else (low, middle)
    return low


def anchored(anchor: tuple[str, float] | None, names: Sequence[str]) -> tuple[int, float] | None:
    """Return a bot's name and rating, as `Ratings.standings` takes them."""
    if anchor is None:
        return None
    name, elo = anchor
    check_range("the anchor's rating", elo, -1e6, 1e6)
    if name not in names:
        raise InputError(f"there is no bot {name!r} to anchor. {suggest(name, names)}")
    return names.index(name), elo
