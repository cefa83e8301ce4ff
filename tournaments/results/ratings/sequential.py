"""A sequential probability ratio test on block scores, in its normal approximation."""

import math
from dataclasses import dataclass

from tournaments.model.errors import InputError, check_range

MIN_BLOCKS = 20
MIN_SQUARES = 1.0
"""A floor under the sum of squared deviations.

Bots that nearly always play alike show no spread for a while. The floor keeps the test from
stopping before a rare but large difference has had its chance to appear.
"""


def score_of(elo: float) -> float:
    return float(1 / (1 + 10 ** (-elo / 400)))


def elo_of(score: float) -> float:
    return 400 * math.log10(score / (1 - score))


@dataclass
class SequentialTest:
    """Is the difference `elo1`, or only `elo0`?"""

    elo0: float = 0
    elo1: float = 20
    alpha: float = 0.05
    """The chance of "better" when the difference is `elo0`."""
    beta: float = 0.05
    """The chance of "not better" when the difference is `elo1`."""
    blocks: int = 0
    mean: float = 0.0
    squares: float = 0.0

    def __post_init__(self) -> None:
        for name in ("elo0", "elo1"):
            check_range(name, getattr(self, name), -1000.0, 1000)
        for name in ("alpha", "beta"):
            check_range(name, getattr(self, name), 1e-6, 0.49)
        if self.elo0 >= self.elo1:
            raise InputError(f"elo0 ({self.elo0:g}) must be less than elo1 ({self.elo1:g})")

    def add(self, score: float) -> None:
        """One block's score, from 0 to 1."""
        self.blocks += 1
        before = score - self.mean
        self.mean += before / self.blocks
        self.squares += before * (score - self.mean)

    @property
    def bounds(self) -> tuple[float, float]:
        return math.log(self.beta / (1 - self.alpha)), math.log((1 - self.beta) / self.alpha)

    @property
    def evidence(self) -> float:
        """The log of the likelihood ratio."""
        low, high = score_of(self.elo0), score_of(self.elo1)
        variance = max(self.squares, MIN_SQUARES) / max(self.blocks - 1, 1)
        return self.blocks * (high - low) * (self.mean - (low + high) / 2) / variance

    @property
    def verdict(self) -> bool | None:
        """True for better, False for not better, and None while undecided."""
        lower, upper = self.bounds
        if self.blocks < MIN_BLOCKS or lower < self.evidence < upper:
            return None
        return self.evidence >= upper
