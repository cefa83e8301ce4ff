"""A sequential probability ratio test on a value for each block, in its normal approximation."""

import math
from dataclasses import dataclass
from typing import Self

from tournaments.model.errors import InputError, check_range

MIN_BLOCKS = 20
ERROR_RATE = 0.025
"""The default chance of each wrong verdict. It is that of each end of a 95% interval, so that the
verdict and the interval beside it agree."""


def score_of(elo: float) -> float:
    return float(1 / (1 + 10 ** (-elo / 400)))


def elo_of(score: float) -> float:
    return 400 * math.log10(score / (1 - score))


@dataclass
class SequentialTest:
    """Is the mean of the blocks' values `high`, or only `low`?"""

    low: float
    high: float | None
    """If it is not given, it is to be set when the first blocks are in."""
    alpha: float = ERROR_RATE
    """The chance of "better" when the mean is `low`."""
    beta: float = ERROR_RATE
    """The chance of "not better" when the mean is `high`."""
    swing: float = 0
    """How far one rare block could lie from the rest.

    Bots that nearly always play alike show no spread for a while. This keeps the test from
    stopping before a rare but large difference has had its chance to appear.
    """
    unbounded: bool = False
    """Whether the values are scores, which may have heavy and uneven tails."""
    blocks: int = 0
    mean: float = 0.0
    squares: float = 0.0
    cubes: float = 0.0

    def __post_init__(self) -> None:
        for name in ("alpha", "beta"):
            check_range(name, getattr(self, name), 1e-6, 0.49)

    @classmethod
    def of_elo(
        cls, elo0: float = 0, elo1: float = 20, alpha: float = ERROR_RATE, beta: float = ERROR_RATE
    ) -> Self:
        """Make a test between two leads in Elo.

        A block's value is the share of its games in which the bot placed above its rival.
        """
        check_leads("elo", elo0, elo1, 1000)
        return cls(score_of(elo0), score_of(elo1), alpha, beta, swing=1)

    def add(self, value: float) -> None:
        self.blocks += 1
        step = (before := value - self.mean) / self.blocks
        self.mean += step
        square = before * (value - self.mean)
        self.cubes += square * step * (self.blocks - 2) - 3 * step * self.squares
        self.squares += square

    @property
    def bounds(self) -> tuple[float, float]:
        return math.log(self.beta / (1 - self.alpha)), math.log((1 - self.beta) / self.alpha)

    @property
    def evidence(self) -> float:
        """The log of the likelihood ratio."""
        return 0 if self.high is None else self._against(self.low) - self._against(self.high)

    def variance(self, blocks: int) -> float:
        """Return the variance of a block's value, as the test would take it after so many blocks
        like these.
        """
        plain, of_a_swing = (
            self.squares / max(self.blocks - 1, 1),
            self.swing**2 / max(blocks - 1, 1),
        )
        return plain + of_a_swing if self.unbounded else max(plain, of_a_swing)

    def _against(self, mean: float) -> float:
        """Return the variance to test a mean with.

        With a long tail on that mean's side, a sample that lacks the tail says less.
        """
        gap, df = self.mean - mean, max(self.blocks - 1, 1)
        if not self.unbounded:
            return self.blocks * gap**2 / (2 * self.variance(self.blocks))
        squares = self.squares + self.swing**2 or 1e-18
        lean = max(0, -gap * self.cubes / squares)
        return self.blocks * gap**2 / (2 * (squares / df + lean))

    @property
    def verdict(self) -> bool | None:
        """Its value is True for better, False for not better, and None while undecided."""
        lower, upper = self.bounds
        if self.blocks < MIN_BLOCKS or lower < self.evidence < upper:
            return None
        return self.evidence >= upper


def check_leads(name: str, low: float, high: float | None, most: float) -> None:
    check_range(f"{name}0", low, -float(most), most)
    if high is not None:
        check_range(f"{name}1", high, -float(most), most)
        if low >= high:
            raise InputError(f"{name}0 ({low:g}) must be less than {name}1 ({high:g})")
