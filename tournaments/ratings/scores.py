"""Each bot's mean score a game, adjusted for whom it met.

A score is the table's mean, its *level*, plus the seat's *lead* over that mean. Each bot has an
effect on both, and each part is fitted by least squares. Where the scores sum to a constant, only
the leads remain. In a whole round-robin, the result is the plain mean.
"""

from collections.abc import Sequence

import numpy as np

from tournaments.ratings.intervals import Design, Estimates, Fit, covariance
from tournaments.ratings.swiss_luck import without_swiss_luck
from tournaments.ratings.tally import Floats, Ints, Scores, Tally


def _solved(curvature: Floats) -> Floats:
    """Where the games leave the effects open, as a gauntlet can, this takes the smallest."""
    return np.asarray(np.linalg.pinv(curvature, 1e-10, hermitian=True))


def fit_leads(
    tables: Sequence[Scores], bots: int, variance: float, sides: float
) -> tuple[Floats, Fit]:
    """Return each bot's effect on its own lead, from the gaps between each two at a table."""
    pairs = Scores.joined([each.pairs() for each in tables])
    design, gaps = Design.of_pairs(bots, pairs.unit, pairs.bots), pairs.sums @ [1, -1]
    inverse = _solved(design.curvature(pairs.games))
    effects = inverse @ (design.matrix.T @ gaps)
    surplus = gaps - pairs.games * (design.matrix @ effects)
    return effects, Fit(design, pairs.games, surplus, inverse, 2 * variance, overlap=sides / 2)


def _fit_levels(tables: Sequence[Scores], bots: int, variance: float) -> tuple[Floats, Fit]:
    """Return each bot's effect on its table's level. A level is the mean of its bots' effects."""
    widest = max(each.bots.shape[1] for each in tables)
    members, shares = [], []
    for each in tables:  # A smaller table repeats its last bot, with no share.
        padding = (0, 0), (0, widest - each.bots.shape[1])
        members.append(np.pad(each.bots, padding, mode="edge"))
        shares.append(np.pad(np.full(each.bots.shape, 1 / each.bots.shape[1]), padding))
    unit, games = (np.concatenate([getattr(t, name) for t in tables]) for name in ("unit", "games"))
    levels = np.concatenate([each.sums.mean(axis=1) for each in tables])
    design = Design(bots, unit, np.concatenate(members), np.concatenate(shares))
    curvature = design.curvature(games)
    # The effects are fitted about the mean of all the levels, which is an estimate too.
    inverse = _solved(curvature)
    inverse += (1 - inverse @ curvature.sum(axis=1))[:, None] / games.sum()
    effects = inverse @ (design.matrix.T @ levels)
    return effects, Fit(
        design, games, levels - games * (design.matrix @ effects), inverse, variance
    )


def even_field(group: Ints, games: Floats, sides: float) -> tuple[Floats, Floats]:
    """Return the matrices that turn effects on leads, and on levels, into scores.

    A bot's score is against rivals that are drawn evenly from all that it is linked to.
    """
    own = np.eye(len(group))
    rivals = (group[:, None] == group) & (games > 0) & (own == 0)
    field = rivals / np.maximum(rivals.sum(axis=1, keepdims=True), 1) * (sides - 1) / sides
    return own * (sides - 1) / sides - field, own / sides + field


def mean_scores(tables: Sequence[Scores], group: Ints, tally: Tally) -> Estimates:
    """`tables` has one entry for each number of bots at a table."""
    bots, games, sides = tally.bots, tally.games, tally.sides
    if not tables:
        return Estimates(np.zeros(bots), np.zeros((bots, bots)), np.zeros(bots, np.int64), group)
    mean = sum(t.sums.sum() for t in tables) / games.sum()
    variance = max(sum(t.squares.sum() for t in tables) / games.sum() - mean**2, 0)
    to_leads, to_levels = even_field(group, games, sides)
    leads, lead_fit = fit_leads(tables, bots, variance, sides)
    levels, level_fit = _fit_levels(tables, bots, variance / sides)
    is_constant_sum = all(
        np.allclose(t.sums.mean(axis=1) / t.games, mean, atol=1e-4 * variance**0.5) for t in tables
    )
    parts = [(to_leads, lead_fit)] + [(to_levels, level_fit)] * (sides == 1 or not is_constant_sum)
    scores: Floats = to_leads @ leads + to_levels @ levels
    spread, smooth = covariance(*parts)
    if tally.has_swiss:
        scores, spread = without_swiss_luck(scores, spread, smooth, group)
    played, blocks = games > 0, level_fit.design.units_of_each_bot()
    return Estimates(scores * played, spread * np.outer(played, played), blocks, group)
