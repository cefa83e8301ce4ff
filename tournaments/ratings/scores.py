"""Each bot's mean score a game, adjusted for whom it met, with errors by block.

A score is the table's mean, its *level*, plus the seat's *lead* over that mean. Each bot has an
effect on both, and each part is fitted by least squares. Where the scores sum to a constant, only
the leads remain. In a whole round-robin, the result is the plain mean.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from tournaments.ratings.arrays import Floats, Ints, outer_sums, total
from tournaments.ratings.score_totals import ScoreTotals
from tournaments.ratings.shrinkage import Trial, fitted_prior
from tournaments.ratings.t_distribution import critical
from tournaments.ratings.uncertainty import padded

_RIDGE = 1e-10
"""A slight pull towards zero, as a share of all the games. It settles what they leave open."""


def _level(values: Floats) -> Floats:
    return np.broadcast_to(values.mean(axis=1, keepdims=True), values.shape)


def _lead(values: Floats) -> Floats:
    return values - _level(values)


@dataclass(frozen=True)
class _Part:
    """The fit of the levels or of the leads."""

    effects: Floats
    inverse: Floats
    surplus: Floats
    """How far each member of each block scored above the fit."""
    pull: Floats
    """Each block's leverage: the share of its own surplus that the fit has taken up."""
    noise: float
    """The variance of a game's result, as the blocks show it."""


def _weakest_ridge(totals: Sequence[ScoreTotals]) -> float:
    return _RIDGE * float(sum(each.games.sum() for each in totals))


def _fitted_ridge(
    totals: Sequence[ScoreTotals], bots: int, centre: float, part: Callable[[Floats], Floats]
) -> float:
    def fit_with(ridge: float) -> Trial:
        fitted = _fit(totals, bots, centre, part, ridge)
        return Trial(fitted.effects, fitted.inverse, fitted.noise)

    return fitted_prior(_weakest_ridge(totals), fit_with)


def _fit(
    totals: Sequence[ScoreTotals],
    bots: int,
    centre: float,
    part: Callable[[Floats], Floats],
    ridge: float,
) -> _Part:
    curvature, sums = np.eye(bots) * ridge, np.zeros(bots)
    for each in totals:
        cells = each.members[:, :, None], each.members[:, None, :]
        np.add.at(curvature, cells, each.games[:, None, None] * part(np.eye(each.members.shape[1])))
        sums += total(each.members, part(each.sums - centre * each.games[:, None]), bots)
    inverse = np.asarray(np.linalg.inv(curvature), float)
    effects, surplus, pull, expected = inverse @ sums, [], [], 0.0
    for each in totals:
        fitted = (centre + effects[each.members]) * each.games[:, None]
        surplus.append(part(each.sums - fitted).ravel())
        shape = part(np.eye(each.members.shape[1]))
        among = inverse[each.members[:, :, None], each.members[:, None, :]]
        pull.append(each.games * (among * shape).sum(axis=(1, 2)) / max(np.trace(shape), 1))
        expected += float(each.games @ np.maximum(1 - pull[-1], 0.05) * np.trace(shape))
    every = np.concatenate(surplus)
    noise = float(every @ every) / (expected or 1)
    return _Part(effects, inverse, every, np.concatenate(pull), noise)


def lead_surplus(totals: ScoreTotals, bots: int) -> Floats:
    """Return how far each member's lead over its table was above what the bots' effects explain."""
    return _fit([totals], bots, 0, _lead, _weakest_ridge([totals])).surplus.reshape(
        totals.sums.shape
    )


class ScoreFit:
    """Bots with one `label` have met, even through others. At least one game has been played."""

    def __init__(
        self, totals: Sequence[ScoreTotals], bots: int, label: Ints, is_adaptive: bool = False
    ) -> None:
        def flat(column: Callable[[ScoreTotals], Floats | Ints]) -> Floats:
            """Return a value for each member of each block."""
            values = [column(each).reshape(len(each.block), -1) for each in totals]
            pairs = zip(values, totals, strict=True)
            return np.concatenate([np.broadcast_to(v, e.members.shape).ravel() for v, e in pairs])

        bot, games = flat(lambda e: e.members).astype(np.int64), flat(lambda e: e.games)
        sums, widths = (
            flat(lambda e: e.sums),
            flat(lambda e: np.full(len(e.block), e.sums.shape[1])),
        )
        self._games, centre = total(bot, games, bots), sums.sum() / games.sum()
        squares = flat(lambda e: e.squares).sum() - centre * sums.sum()
        self._spread = max(float(squares) / max(games.sum() - 1, 1), 0)
        block = np.unique(flat(lambda e: e.block), return_inverse=True)[1]
        self._all_blocks = int(block.max()) + 1
        entries, entry = np.unique(block * bots + bot, return_inverse=True)
        entry_block, entry_bot = np.divmod(entries, bots)
        members = total(entry_block, None, self._all_blocks)
        self._blocks = total(entry_bot, None, bots)

        # What a bot would score against rivals drawn evenly from all that it is linked to.
        size = games.sum() / (games / widths).sum()
        rivals = (label[:, None] == label) & (self._games > 0) & ~np.eye(bots, dtype=bool)
        field = rivals / np.maximum(rivals.sum(axis=1, keepdims=True), 1) * (size - 1) / size
        mixes = {
            _lead: np.eye(bots) * (size - 1) / size - field,
            _level: np.eye(bots) / size + field,
        }

        self.scores = np.full(bots, centre)
        self._df, influences = self._blocks, []
        self._observed, weakest = np.zeros((bots, bots)), _weakest_ridge(totals)
        rows = np.concatenate([np.full(len(e.block), e.members.shape[1]) for e in totals])
        for part, mix in mixes.items():
            ridge = _fitted_ridge(totals, bots, centre, part) if is_adaptive else weakest
            fitted = _fit(totals, bots, centre, part, ridge)
            self.scores += mix @ fitted.effects
            if ridge > weakest:  # The pull towards the mean is an error too.
                reach = mix @ fitted.inverse
                self._observed += fitted.noise * ridge * reach @ reach.T
            if np.abs(fitted.surplus).max() > 1e-6 * self._spread**0.5:
                pull = total(block, np.repeat(fitted.pull / rows, rows), self._all_blocks)
                free = 1 - np.minimum(pull, 0.95)[entry_block]
                surplus = total(entry, fitted.surplus, len(entries)) / np.sqrt(free)
                influences.append((mix @ fitted.inverse, surplus))
                self._df = np.minimum(self._df, total(entry_bot, free, bots))
        for one, left in influences:
            for other, right in influences:
                self._observed += one @ outer_sums(entry_bot, left, right, members, bots) @ other.T

    def figure(self, bot: int) -> tuple[float, float, float]:
        """Its score and the 95% interval."""
        error, df = self.error(bot)
        score, margin = float(self.scores[bot]), error * critical(df)
        return round(score, 6) + 0, round(score - margin, 6), round(score + margin, 6)

    def error(self, one: int, other: int | None = None) -> tuple[float, float]:
        """Return the standard error of a score or of a difference, and its df."""
        both = [one] if other is None else [one, other]
        signs = np.array([1, -1][: len(both)])
        observed = float(signs @ self._observed[np.ix_(both, both)] @ signs)
        independent = self._spread * float((1 / self._games[both]).sum())
        worst = self._spread * float((1 / self._blocks[both]).sum())
        # The tournament's blocks, but a newcomer with only a few of its own is still padded.
        blocks = min(self._all_blocks, max(1.0, float(self._blocks[both].min()) ** 2 / 2))
        variance = padded(observed, independent, worst, blocks)
        return max(variance, 0) ** 0.5, float(self._df[both].min())
