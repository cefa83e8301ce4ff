"""Ranks hundreds of seven-card hands at once, with NumPy.

As in `strength`, a hand is the sum of its cards. Here a card is two 64-bit numbers, which index two
tables. The tables only keep what `strength` has said, so the rules are not written again.
"""

from itertools import combinations
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from referee.games.holdem.strength import NUMBERS, RANK_COUNTS, rank_of

Numbers: TypeAlias = NDArray[np.int64]

RANK_KEYS = (0, 1, 5, 22, 98, 453, 2031, 8698, 22854, 83661, 262349, 636345, 1479181)
"""No two different choices of seven ranks add up to the same. Kenneth Shackleton found them."""
_KEY_SHIFT = RANK_COUNTS.bit_length()

CARDS: Numbers = np.array(
    [
        (RANK_KEYS[rank] << _KEY_SHIFT | 1 << 3 * rank, 1 << 16 * suit + rank)
        for rank in range(13)
        for suit in range(4)
    ]
)
"""They are in the order of the deck. The first number has a card's rank, as its key and then as
`strength` counts it. The second has 16 bits for each suit, of which one is set."""

_WITHOUT_FLUSH = np.zeros(4 * RANK_KEYS[-1] + 3 * RANK_KEYS[-2] + 1, np.int32)
"""By the sum of the keys. Each is 0 until it is first needed."""


def _flushes() -> NDArray[np.int32]:
    """Return the rank of the cards of one suit, by their bits. Too few for a flush have 0."""
    table = np.zeros(1 << 13, np.int32)
    spades = [NUMBERS[4 * rank] << 13 | 1 << rank for rank in range(13)]
    for total in (sum(cards) for size in (5, 6, 7) for cards in combinations(spades, size)):
        table[total & 0x1FFF] = rank_of(total >> 13)
    return table


_FLUSHES = _flushes()


def ranks_of(hands: Numbers) -> NDArray[np.int32]:
    """Return the rank of each row, which is a sum of seven of `CARDS`. Lower is better."""
    keys = hands[:, 0] >> _KEY_SHIFT
    ranks = _WITHOUT_FLUSH.take(keys)
    if len(new := (ranks == 0).nonzero()[0]):
        ranks[new] = [rank_of(number & RANK_COUNTS) for number in hands[new, 0].tolist()]
        _WITHOUT_FLUSH[keys] = ranks
    by_suit = hands[:, 1:].view(np.uint16).T
    best: NDArray[np.int32] = np.minimum(ranks, _FLUSHES.take(by_suit).min(axis=0))
    return best
