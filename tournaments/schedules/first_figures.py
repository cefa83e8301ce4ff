"""The figures by which release 2.0 chose who went on from a stage.

After a Swiss it pulled them towards their mean, by as much as the field's own spread called for.
The pairings of the tournaments that it began rest on this, so it can never change. No new
tournament uses it.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from tournaments.ratings.elo import ELO, MEAN, PRIOR, fit_strengths, wins_by_pair
from tournaments.ratings.intervals import Design
from tournaments.ratings.scores import even_field
from tournaments.ratings.tally import Floats, Ints, Scores, Tally, total


class _Trial(NamedTuple):
    effects: Floats
    inverse: Floats
    noise: float


def first_figures(tally: Tally, group: Ints) -> list[float]:
    """Return each bot's figure. `group` says which bots have met, even through others."""
    if not tally.by_scores:
        strengths = _effects(tally, PRIOR, partial(_fit_places, tally))
        return [round(MEAN + ELO * float(each), 2) for each in strengths]
    table, size = Scores.joined(tally.scores), round(tally.sides)
    mean, level = table.sums.sum() / tally.games.sum(), np.full((size, size), 1 / size)
    scores, mixes = np.full(tally.bots, mean), even_field(group, tally.games, size)
    for mix, part in zip(mixes, (np.eye(size) - level, level), strict=True):
        fit = partial(_fit_scores, table, tally.bots, mean, part)
        scores += mix @ _effects(tally, 1e-10 * table.games.sum(), fit)
    return [round(float(each), 6) for each in np.where(tally.games > 0, scores, 0)]


def _effects(tally: Tally, weakest: float, fit_with: Callable[[float], _Trial]) -> Floats:
    """After a Swiss, the prior is the one at which the effects are as spread as it says."""

    def excess(log_prior: float) -> float:
        effects, inverse, noise = fit_with(prior := math.exp(log_prior))
        freedom = len(effects) - prior * np.trace(inverse)
        return float(prior * (effects @ effects) - noise * (freedom - 3))

    low, high = math.log(weakest), math.log(weakest * 1e13)
    if not tally.has_swiss or excess(low) >= 0 or excess(high) <= 0:
        return fit_with(weakest).effects
    return fit_with(math.exp(brentq(excess, low, high, xtol=1e-4))).effects


def _fit_places(tally: Tally, prior: float) -> _Trial:
    pairs, bots = tally.pairs(), tally.bots
    strength, curvature = fit_strengths(wins_by_pair(pairs, bots), prior)
    inverse, (one, other), units = np.linalg.inv(curvature), pairs.bots.T, pairs.unit.max() + 1
    chance = expit(strength[one] - strength[other])
    reach = inverse[one, one] + inverse[other, other] - 2 * inverse[one, other]
    pull = total(pairs.unit, pairs.games * chance * (1 - chance) * reach, units)
    free = 1 - np.minimum(pull / (tally.sides - 1), 0.95)
    surplus = (pairs.wins - pairs.games * chance) / np.sqrt(free[pairs.unit])
    by_unit = Design.of_pairs(bots, pairs.unit, pairs.bots).by_unit(surplus, units).data
    noise = by_unit @ by_unit / max(np.trace(curvature) - bots * prior, 1e-9)
    return _Trial(strength, inverse, noise)


def _fit_scores(table: Scores, bots: int, mean: float, part: Floats, prior: float) -> _Trial:
    cells, games = (table.bots[:, :, None], table.bots[:, None, :]), table.games[:, None]
    curvature = np.eye(bots) * prior
    np.add.at(curvature, cells, games[:, :, None] * part)
    inverse = np.linalg.inv(curvature)
    effects = inverse @ total(table.bots, (table.sums - mean * games) @ part, bots)
    surplus = (table.sums - (mean + effects[table.bots]) * games) @ part
    pull = table.games * (inverse[cells] * part).sum(axis=(1, 2)) / max(np.trace(part), 1)
    expected = table.games @ np.maximum(1 - pull, 0.05) * np.trace(part)
    return _Trial(effects, inverse, float((surplus**2).sum() / (expected or 1)))
