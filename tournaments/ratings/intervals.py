"""The one method for every interval: the blocks' own spread about the fit, with Student's t.

The games of a block share their deals, so the block is the observation. Each block's surplus over
the fit would move the figures a little, and the squares of those moves add up to their variance.
Statisticians call that a cluster-robust estimate.

A fit bends towards each block, and so hides a share of its variance. That share is the block's
leverage, and it is put back at the usual variance of a result. So few blocks give a wide interval
even if they agree, and so does a link between two groups that rests on one block.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg import block_diag
from scipy.special import stdtr, stdtrit

from tournaments.ratings.tally import Floats, Ints


def critical(blocks: Any) -> Any:
    """Return how many standard errors reach each end of a 95% interval."""
    return stdtrit(np.maximum(blocks, 1), 0.975)


@dataclass(frozen=True)
class Design:
    """The rows of a linear model. Each depends on a signed sum of a few bots' effects."""

    size: int
    """How many bots there are."""
    unit: Ints
    bots: Ints
    signs: Floats
    """It has the shape of `bots`."""

    @classmethod
    def of_pairs(cls, size: int, unit: Ints, pairs: Ints) -> "Design":
        return cls(size, unit, pairs, np.broadcast_to([1.0, -1.0], pairs.shape))

    @cached_property
    def matrix(self) -> Any:
        rows, width = self.bots.shape
        entries = self.signs.ravel(), self.bots.ravel(), np.arange(rows + 1) * width
        return sparse.csr_array(entries, shape=(rows, self.size), copy=True)

    def curvature(self, weights: Floats) -> Floats:
        return np.asarray((self.matrix.T @ (self.matrix * weights[:, None])).toarray())

    def by_unit(self, values: Floats, units: int) -> Any:
        """Return a sparse matrix with each unit's signed sum of these values, for each bot."""
        places = self.unit.repeat(self.bots.shape[1]), self.bots.ravel()
        signed = (self.signs * values[:, None]).ravel()
        return sparse.csr_array((signed, places), shape=(units, self.size))

    def units_of_each_bot(self) -> Ints:
        seen = self.by_unit(np.ones(len(self.unit)), int(self.unit.max(initial=0)) + 1)
        return np.bincount(seen.indices, minlength=self.size)


@dataclass(frozen=True)
class Fit:
    """A linear model that has been fitted by weighted least squares."""

    design: Design
    weights: Floats
    surplus: Floats
    """How far each row's total was above the fit."""
    inverse: Floats
    """The matrix that turns the bots' sums of surplus into changes of their effects."""
    usual_variance: float
    """The variance of a row's total for each unit of weight, if no two games were correlated."""
    overlap: float = 1
    """How many rows say the same thing. The six pairs of four bots hold only three differences."""

    @cached_property
    def leverage(self) -> Floats:
        bots, signs = self.design.bots.T, self.design.signs.T
        reach = sum(
            signs[a] * signs[b] * self.inverse[bots[a], bots[b]]
            for a, b in np.ndindex(len(bots), len(bots))
        )
        return np.asarray(np.clip(self.weights * reach * self.overlap, 0, 1))

    def observed_variance(self, by_unit: Any) -> float:
        """Return the variance for each unit of weight, as the blocks' surpluses show it."""
        expected = (self.weights * (1 - self.leverage)) @ (self.design.signs**2).sum(axis=1)
        return float(by_unit.data @ by_unit.data / max(expected, 1e-6))


def covariance(*parts: tuple[Floats, Fit]) -> tuple[Floats, Floats]:
    """Return the covariance of figures that add up some fits' effects, each through a matrix.

    Second comes a smoother one, which takes every block to be as noisy as every other.
    """
    units = 1 + max(int(fit.design.unit.max(initial=0)) for _, fit in parts)
    by_unit, hidden, smooth = [], [], []
    for mix, fit in parts:
        by_unit.append(fit.design.by_unit(fit.surplus, units))
        usual, observed = fit.usual_variance * fit.overlap, fit.observed_variance(by_unit[-1])
        hidden.append(fit.design.curvature(max(usual, observed) * fit.leverage * fit.weights))
        smooth.append(max(usual / 100, observed) * mix @ fit.inverse @ mix.T)
    surplus = sparse.hstack(by_unit, format="csr")
    reach = np.hstack([mix @ fit.inverse for mix, fit in parts])
    spread = (surplus.T @ surplus).toarray() + block_diag(*hidden)
    return reach @ spread @ reach.T, np.sum(smooth, axis=0)


def variance_of_mean(squares: Any, games: Any, blocks: Any, usual_variance: Any) -> Any:
    """Return the same for a plain mean, in which each block's leverage is one over their number.

    `squares` is the sum of the squares of the blocks' surpluses.
    """
    return (squares + np.maximum(usual_variance * games, squares) / blocks) / games**2


def share_interval(
    share: float, games: float, blocks: float, squares: float
) -> tuple[float, float]:
    """Return Wilson's 95% interval, for as many independent games as the blocks are worth."""
    spread = share * (1 - share)
    worth = spread / variance_of_mean(squares, games, blocks, spread) if spread else blocks
    reach = float(critical(blocks) ** 2 / worth)
    centre, half = share + reach / 2, (reach * spread + reach**2 / 4) ** 0.5
    return max(0, (centre - half) / (1 + reach)), min(1, (centre + half) / (1 + reach))


@dataclass(frozen=True)
class Estimates:
    """A figure for each bot, and how sure it is."""

    values: Floats
    covariance: Floats
    blocks: Ints
    group: Ints
    """Bots with the same label have met, even through others. No others can be compared."""

    def degrees(self, bot: int, other: int) -> float:
        """Return the degrees of freedom of a comparison."""
        return float(min(self.blocks[bot], self.blocks[other]))

    def margin(self, bot: int, other: int | None = None) -> float:
        """Return half of the 95% interval of a bot's figure, or of its lead over another."""
        cells, variance = self.covariance, self.covariance[bot, bot]
        if other is not None:
            variance += cells[other, other] - 2 * cells[bot, other]
        degrees = self.degrees(bot, bot if other is None else other)
        return float(critical(degrees) * max(variance, 0) ** 0.5)

    def contrast(self, weights: Floats) -> tuple[float, float]:
        """Return a weighted sum of all the figures, and half of its 95% interval."""
        error = max(float(weights @ self.covariance @ weights), 0) ** 0.5
        return float(weights @ self.values), float(critical(self.blocks.min()) * error)

    def chance_better(self, bot: int, other: int) -> float | None:
        if not self.blocks[[bot, other]].all() or self.group[bot] != self.group[other]:
            return None
        lead = round(float(self.values[bot] - self.values[other]), 6)
        degrees = self.degrees(bot, other)
        return float(stdtr(degrees, lead / max(self.margin(bot, other), 1e-9) * critical(degrees)))
