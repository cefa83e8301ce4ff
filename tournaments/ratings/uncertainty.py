"""Standard errors that treat the block as the unit: a cluster-robust "sandwich" estimate."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tournaments.ratings.arrays import Floats, Ints, outer_sums, total
from tournaments.ratings.fit import PRIOR, Meetings, expected
from tournaments.ratings.shrinkage import Trial
from tournaments.ratings.t_distribution import critical
from tournaments.ratings.tally import Pairs

ENOUGH = 20
"""Blocks from which their own spread is trusted without padding."""


def padded(observed: float, independent: float, worst: float, blocks: float) -> float:
    """Return a variance that errs on the wide side when few blocks stand behind it.

    `independent` is what it would be if no two results were correlated, and `worst` what it would
    be if each block were one result. Few blocks can agree by chance, so up to one block of the
    worst kind is added. And no spread at all, as a game with no decisions gives, is never
    certainty.
    """
    return max(observed + worst * max(0, 1 - blocks / ENOUGH) / blocks, independent / blocks)


class Uncertainty:
    def __init__(self, pairs: Pairs, meetings: Meetings, strength: Floats, label: Ints) -> None:
        bots, prior, curvature = meetings.bots, meetings.prior, meetings.curvature(strength)
        inverse = np.asarray(np.linalg.inv(curvature), float)
        self._blocks, self._products = 0, np.zeros((bots, bots))
        self.df, self.blocks, self._results, self._rivals = np.zeros((4, bots))
        for part in pairs.parts():
            self._add(part, strength, inverse)
        noise = np.trace(self._products) / max(np.trace(curvature) - bots * prior, 1e-9)
        self.trial = Trial(strength, inverse, float(noise))
        # A centred rating does not share the prior's doubt about where its whole group lies.
        together = label[:, None] == label[None, :]
        self._independent = inverse - together / together.sum(axis=1) / prior
        self._observed = inverse @ self._products @ inverse
        if prior > PRIOR:  # The pull towards the mean is an error too.
            self._observed += noise * prior * self._independent @ self._independent
        table = 1 + self._rivals / np.maximum(self.blocks, 1)
        self._results_as_one = self._results / np.maximum(self._rivals, 1) * (table + 1) / 3

    def _add(self, pairs: Pairs, strength: Floats, inverse: NDArray[Any]) -> None:
        bots, first, second = len(strength), pairs.first, pairs.second
        chance = expected(strength[first] - strength[second])
        block = np.unique(pairs.block, return_inverse=True)[1]
        blocks = int(block.max()) + 1

        # Each bot's surplus of wins over the fit's expectation, in each block that it played.
        ends = np.concatenate([block * bots + first, block * bots + second])
        entries, entry = np.unique(ends, return_inverse=True)
        surprise = pairs.wins - pairs.games * chance
        surplus = total(entry, np.concatenate([surprise, -surprise]), len(entries))
        entry_block, entry_bot = np.divmod(entries, bots)
        members = total(entry_block, None, blocks)

        # The fit bends towards each block, which hides some of its surplus. Leverage says how much.
        spread = inverse[first, first] + inverse[second, second] - 2 * inverse[first, second]
        pull = total(block, pairs.games * chance * (1 - chance) * spread, blocks)
        free = 1 - np.minimum(pull / (members - 1), 0.95)
        surplus /= np.sqrt(free[entry_block])

        self._products += outer_sums(entry_bot, surplus, surplus, members, bots)
        self._blocks += blocks
        self.df += total(entry_bot, free[entry_block], bots)
        self.blocks += total(entry_bot, None, bots)
        self._results += total(np.append(first, second), np.tile(pairs.games, 2), bots)
        self._rivals += total(entry_bot, members[entry_block] - 1, bots)

    def error(self, one: int, other: int | None = None) -> tuple[float, float]:
        """Return the standard error of a centred strength or of a difference, and its df."""
        both = [one] if other is None else [one, other]
        signs = np.array([1, -1][: len(both)])
        observed = float(signs @ self._observed[np.ix_(both, both)] @ signs)
        independent = float(signs @ self._independent[np.ix_(both, both)] @ signs)
        df = float(self.df[both].min())
        # The tournament's blocks, but a newcomer with only a few of its own is still padded.
        blocks = min(self._blocks, max(1.0, float(self.blocks[both].min()) ** 2 / 2))
        worst = independent * float(self._results_as_one[both].max())
        variance = max(padded(observed, independent, worst, blocks), 0)
        if blocks >= ENOUGH and variance * critical(df) ** 2 > worst * critical(math.inf) ** 2:
            # The model gives the worst case outright, so it needs no allowance for being estimated.
            return math.sqrt(worst), math.inf
        return variance**0.5, df
