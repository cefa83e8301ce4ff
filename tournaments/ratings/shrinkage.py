"""Fits how far ratings are pulled towards their mean, where pairings follow from results.

A Swiss pairs the lucky with the lucky, so a plain fit spreads the field too widely and is too sure
of it. An estimate whose prior is the field's own spread does not depend on how the pairings were
chosen. Statisticians call that empirical Bayes.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tournaments.ratings.arrays import Floats

_SPARED = 3
"""This many degrees of freedom are not pulled, so a small field is left as it is."""
_WIDEST_RANGE = 1e13


class Trial(NamedTuple):
    """A fit under one prior."""

    effects: Floats
    inverse: Floats
    """The inverse of its curvature."""
    noise: float
    """The variance of the blocks' results, over what the fit's model expects."""


def fitted_prior(weakest: float, fit_with: Callable[[float], Trial]) -> float:
    """Return the prior's precision, at which the fitted effects are as spread as it says."""
    from scipy.optimize import brentq  # It is slow to load, and most tournaments do without it.

    def excess(log_prior: float) -> float:
        effects, inverse, noise = fit_with(prior := math.exp(log_prior))
        freedom = len(effects) - prior * np.trace(inverse)
        return float(prior * (effects @ effects) - noise * (freedom - _SPARED))

    low, high = math.log(weakest), math.log(weakest * _WIDEST_RANGE)
    if excess(low) >= 0 or excess(high) <= 0:
        return weakest
    return math.exp(brentq(excess, low, high, xtol=1e-4))
