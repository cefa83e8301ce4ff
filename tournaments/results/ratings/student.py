"""Student's t distribution, by integrating cos(θ)^(df - 1), where t = √df · tan(θ)."""

from functools import lru_cache

import numpy as np

from tournaments.results.ratings.arrays import Floats

_ANGLES = np.linspace(0, np.pi / 2, 4001)


def _rounded(df: float) -> float:
    return float(f"{min(max(df, 1), 1000):.3g}")


@lru_cache(maxsize=256)
def _upper_half(df: float) -> Floats:
    density = np.cos(_ANGLES) ** (df - 1)
    area = np.concatenate([[0], np.cumsum(density[1:] + density[:-1])])
    return np.asarray(0.5 + area / area[-1] / 2)


def critical(df: float) -> float:
    """How many standard errors reach each end of a 95% interval."""
    df = _rounded(df)
    return float(np.sqrt(df) * np.tan(np.interp(0.975, _upper_half(df), _ANGLES)))


def cdf(t: float, df: float) -> float:
    df = _rounded(df)
    upper = float(np.interp(np.arctan(abs(t) / np.sqrt(df)), _ANGLES, _upper_half(df)))
    return upper if t >= 0 else 1 - upper
