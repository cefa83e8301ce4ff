"""Ratings from places, by a Bradley-Terry fit. A difference of two strengths is a log-odds."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.special import expit

from tournaments.ratings.intervals import Design, Estimates, Fit, covariance
from tournaments.ratings.swiss_luck import without_swiss_luck
from tournaments.ratings.tally import Floats, Ints, Pairs, Tally, total

MEAN = 1500
ELO = 400 / math.log(10)
"""Elo points in one unit of strength."""
PRIOR_ELO = 2500
"""The standard deviation of the normal prior that keeps a perfect score finite."""
PRIOR = (ELO / PRIOR_ELO) ** 2
_WIDEST = 1.96 * PRIOR_ELO / ELO


def wins_by_pair(pairs: Pairs, bots: int) -> Floats:
    """Return how often the bot of each row placed above the bot of each column."""
    first, second = pairs.bots.T
    won = total(first * bots + second, pairs.wins, bots**2)
    won += total(second * bots + first, pairs.games - pairs.wins, bots**2)
    return won.reshape(bots, bots)


def fit_strengths(wins: Floats, prior: float = PRIOR) -> tuple[Floats, Floats]:
    """Return the likeliest strengths, by Newton's method, and the curvature there."""
    winner, loser = np.nonzero(wins)
    count, bots = wins[winner, loser], len(wins)
    design = Design.of_pairs(bots, winner, np.column_stack([winner, loser]))

    def loss(strength: Floats) -> float:
        misfit = count @ np.logaddexp(0, -(design.matrix @ strength))
        return float(misfit + prior * (strength @ strength) / 2)

    strength, step = np.zeros(bots), np.ones(bots)
    while True:
        upset = expit(-(design.matrix @ strength))
        curvature = design.curvature(count * upset * (1 - upset)) + prior * np.eye(bots)
        if np.abs(step).max(initial=0) < 1e-5:
            return strength, curvature
        step = np.linalg.solve(curvature, design.matrix.T @ (count * upset) - prior * strength)
        while loss(strength + step) > loss(strength) * (1 + 1e-12):
            step /= 2
        strength += step


@dataclass(frozen=True)
class Strengths(Estimates):
    circle: Ints
    """Bots with the same label have each scored against the other, even through others."""
    one_sided: Mapping[int, tuple[float, str | None]]
    """For each bot outside its group's main circle, a margin and the end that is known."""

    @classmethod
    def of(cls, tally: Tally) -> "Strengths":
        pairs, bots = tally.pairs(), tally.bots
        wins = wins_by_pair(pairs, bots)
        links = sparse.csr_array(wins)
        group, circle = (connected_components(links, True, way)[1] for way in ("weak", "strong"))
        strength, curvature = fit_strengths(wins)
        design = Design.of_pairs(bots, pairs.unit, pairs.bots)
        chance = expit(design.matrix @ strength)
        weights, surplus = pairs.games * chance * (1 - chance), pairs.wins - pairs.games * chance
        fit = Fit(design, weights, surplus, np.linalg.inv(curvature), 1, overlap=tally.sides / 2)

        # A bot that never lost has no finite rating, so it must not move the others' mean.
        is_main, blocks = _in_main_circle(group, circle), design.units_of_each_bot()
        has_main = np.isin(group, group[is_main])
        counted = (group[:, None] == group) & (is_main | ~has_main)
        centring = np.eye(bots) - counted / counted.sum(axis=1, keepdims=True)
        one_sided = {}
        for bot in map(int, np.flatnonzero(~is_main & (blocks > 0))):
            margin, end = _reach_of_a_sweep(bot, wins, strength, circle, blocks[bot])
            one_sided[bot] = max(margin * float(centring[bot, bot]), 0.01), end
        values, (spread, smooth) = centring @ strength, covariance((centring, fit))
        if tally.has_swiss:
            values, spread = without_swiss_luck(values, spread, smooth, circle)
        return cls(values, spread, blocks, group, circle, one_sided)

    def degrees(self, bot: int, other: int) -> float:
        """The margin of a sweep is exact, so it needs no allowance for being estimated."""
        return super().degrees(bot, other) if self.circle[bot] == self.circle[other] else math.inf

    def margin(self, bot: int, other: int | None = None) -> float:
        if other is not None and self.circle[bot] != self.circle[other]:
            return self.margin(bot) + self.margin(other)
        if other is None and bot in self.one_sided:
            return self.one_sided[bot][0]
        return min(super().margin(bot, other), _WIDEST) if self.blocks[bot] else _WIDEST


def _in_main_circle(group: Ints, circle: Ints) -> NDArray[np.bool_]:
    """Say of each bot whether it is in its group's largest circle, of two bots or more."""
    size = np.bincount(circle, minlength=1)[circle]
    main = {group[bot]: circle[bot] for bot in np.argsort(size, kind="stable") if size[bot] > 1}
    return np.isin(circle, list(main.values()))


def _reach_of_a_sweep(
    bot: int, wins: Floats, strength: Floats, circle: Ints, blocks: int
) -> tuple[float, str | None]:
    """Return a margin for a bot whose results against other circles all go one way.

    It reaches the strength at which so clean a sweep, block after block, has a 2.5% chance.
    """
    from scipy.optimize import brentq  # It is slow to load, and most tournaments do without it.

    def reach(games: Floats, leads: Floats) -> float:
        def excess(shift: float) -> float:
            return float(games @ expit(leads - shift) / games.sum() - 0.025 ** (1 / blocks))

        return float(brentq(excess, 0, 1000)) if excess(0) > 0 else 0

    outside, leads = circle != circle[bot], strength[bot] - strength
    ends = {"lower": (wins[bot] * outside, leads), "upper": (wins[:, bot] * outside, -leads)}
    margins = {end: reach(*swept) for end, swept in ends.items() if swept[0].any()}
    return max(margins.values(), default=_WIDEST), next(iter(margins)) if len(
        margins
    ) == 1 else None
