"""Takes out the luck that a Swiss adds to its own ratings.

A Swiss pairs the lucky with the lucky. A plain fit credits each of them for meeting strong rivals,
and so spreads the field too widely. Here a bot's rivals are pulled towards the mean, by as much as
the field's own spread calls for (empirical Bayes). The bot itself is not pulled, so its interval
holds even if it stands far from all the others.
"""

import numpy as np
from scipy.linalg import orth

from tournaments.ratings.tally import Floats, Ints

_FAR = 2.5
"""A bot that is so many standard deviations from the field does not count towards its spread."""
_PASSES = 3


def without_swiss_luck(
    values: Floats, covariance: Floats, smooth: Floats, group: Ints
) -> tuple[Floats, Floats]:
    """Return new figures and their covariance. A bot that is alone in its group keeps its own."""
    together = group[:, None] == group
    centring = np.eye(len(group)) - together / together.sum(axis=1)
    basis, apart = orth(centring), np.zeros(len(group))
    if not (basis.size and smooth.any()):
        return values, covariance
    for _ in range(_PASSES):
        own_spread = apart
        noises, turn = np.linalg.eigh(basis.T @ (smooth + np.diag(own_spread)) @ basis)
        spread = _likeliest_spread(noises, (directions := basis @ turn).T @ values)
        precision = directions / (noises + spread) @ directions.T
        # Each bot's lead over the others, given what their figures say of its error.
        variances = np.diag(centring) / np.maximum(np.diag(precision), 1e-300)
        leads = variances * (precision @ values)
        apart = np.where(leads**2 > _FAR**2 * (variances - own_spread), leads**2, 0)
    change = centring @ (variances[:, None] * precision) - centring
    whole, pull = np.eye(len(group)) + change, change * (spread + own_spread) @ change.T
    return whole @ values, whole @ covariance @ whole.T + pull


def _likeliest_spread(noises: Floats, seen: Floats) -> float:
    """Return the variance of the true figures, from independent readings and their noise."""
    from scipy.optimize import minimize_scalar  # It is slow to load, and only a Swiss needs it.

    def misfit(spread: float) -> float:
        return float((np.log(noises + spread) + seen**2 / (noises + spread)).sum())

    most = float((seen**2).max() + noises.max())
    return float(minimize_scalar(misfit, bounds=(0, most), options={"xatol": 1e-9 * most}).x)
