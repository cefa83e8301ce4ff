"""Sums over arrays."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Ints: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float64]


def total(index: Ints, weights: Floats | Ints | None, size: int) -> Floats:
    """Return the sums of the weights, by index."""
    return np.bincount(index.ravel(), None if weights is None else weights.ravel(), size).astype(
        float
    )


def outer_sums(bot: Ints, left: Floats, right: Floats, members: Floats, bots: int) -> Floats:
    """Return the sum over blocks of the outer product of their values.

    `members` is each one's length.
    """
    sums = np.zeros(bots * bots)
    starts = (np.cumsum(members) - members).astype(np.int64)
    for size in np.unique(members).astype(int):
        entries = starts[members == size, None] + np.arange(size)
        cells = bot[entries][:, :, None] * bots + bot[entries][:, None, :]
        products = left[entries][:, :, None] * right[entries][:, None, :]
        np.add.at(sums, cells.ravel(), products.ravel())
    return sums.reshape(bots, bots)
