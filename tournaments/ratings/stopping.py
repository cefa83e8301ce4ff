"""Corrects a 95% interval for a test that stopped because of what it saw.

The method is the stage-wise ordering of Tsiatis, Rosner and Mehta (1984). Stopping sooner on the
high side is a more extreme result than stopping later, and at the same block a higher total is.
The interval holds each mean under which the result is in neither outer 2.5%.
"""

from functools import cache

import numpy as np

from tournaments.ratings.sequential import ERROR_RATE, MIN_BLOCKS, SequentialTest
from tournaments.ratings.tally import Floats

_PATHS = 20_000
_LOOKS = 64
_OVERSHOOT = 0.583
"""Looking at a random walk only now and then is like moving its bounds out by this many standard
deviations of the step between looks (Siegmund, 1985)."""
_ENDS = (0.025, 0.975)


@cache
def _noise() -> Floats:
    """It is the same every time, so that the same games give the same interval."""
    half = np.random.default_rng(0).standard_normal((_PATHS // 2, _LOOKS))
    return np.concatenate([half, -half])


def corrected(test: SequentialTest, low: float, high: float) -> tuple[float, float]:
    """Return the interval to print, given one that ignores the stopping.

    A verdict rules one of the two leads out, and so the interval must not hold that lead.
    """
    to_low, to_high = _corrections(test)
    low, high = low + to_low, high + to_high
    if test.high is not None and test.verdict is not None:
        # The evidence beyond its bound rules out this much more.
        per_unit = test.variance(test.blocks) / test.blocks / (test.high - test.low)
        if test.verdict and test.alpha <= ERROR_RATE and low <= test.low:
            low = test.low + (test.evidence - test.bounds[1]) * per_unit
        if not test.verdict and test.beta <= ERROR_RATE and high >= test.high:
            high = test.high + (test.evidence - test.bounds[0]) * per_unit
    return low, high


def _corrections(test: SequentialTest) -> tuple[float, float]:
    """Return what to add to each end of an interval that ignores the stopping."""
    if test.high is None or test.blocks <= MIN_BLOCKS:
        return 0, 0
    looks = np.unique(np.linspace(MIN_BLOCKS, test.blocks, _LOOKS).round())
    steps, spread = np.diff(looks, prepend=0), test.variance(test.blocks) ** 0.5
    walks = np.cumsum(_noise()[:, : len(looks)] * np.sqrt(steps) * spread, axis=1)

    # The totals at which the test would have stopped, at each look.
    scale = np.array([test.variance(int(blocks)) for blocks in looks]) / (test.high - test.low)
    inwards = _OVERSHOOT * spread * (np.sqrt(steps) - 1)
    inwards[0] = 0
    middle, (lower, upper) = looks * (test.low + test.high) / 2, test.bounds
    floor, ceiling = middle + lower * scale + inwards, middle + upper * scale - inwards
    ceiling[-1] = test.mean * test.blocks

    # For each walk, the least mean with which it would reach a ceiling before it met a floor.
    to_reach = (ceiling - walks) / looks
    to_stay_up = np.maximum.accumulate((floor - walks) / looks, axis=1)
    needed = np.column_stack([to_reach[:, 0], np.maximum(to_reach[:, 1:], to_stay_up[:, :-1])])
    low, high = np.quantile(needed.min(axis=1), _ENDS) - np.quantile(to_reach[:, -1], _ENDS)
    return float(low), float(high)
