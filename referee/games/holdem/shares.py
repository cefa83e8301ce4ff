"""Each seat's share of many pots, over many boards, all at once with NumPy.

As in `strength`, a hand is the sum of its cards. Here a card is two 64-bit numbers, which index two
tables. The tables only keep what `strength` has said, so the rules are not written again.
"""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from referee.games.holdem.strength import NUMBERS, RANK_COUNTS, rank_of

Numbers: TypeAlias = NDArray[np.int64]
Ranks: TypeAlias = NDArray[np.int32]

WHOLE = 2520
"""The parts into which a pot is cut. Any number of seats divides it."""
RANK_KEYS = (0, 1, 5, 22, 98, 453, 2031, 8698, 22854, 83661, 262349, 636345, 1479181)
"""No two different choices of seven ranks add up to the same. Kenneth Shackleton found them."""

_KEY_SHIFT = RANK_COUNTS.bit_length()
_DECK = [(rank, suit) for rank in range(13) for suit in range(4)]
_RANK_NUMBERS = np.array([RANK_KEYS[rank] << _KEY_SHIFT | 1 << 3 * rank for rank, _ in _DECK])
"""Each has a card's rank twice: as its key, and as `strength` counts it."""
_SUIT_NUMBERS = np.array([1 << 16 * suit + rank for rank, suit in _DECK])
"""Each has 16 bits for every suit, and one of them is set."""

_WITHOUT_FLUSH = np.zeros(4 * RANK_KEYS[-1] + 3 * RANK_KEYS[-2] + 1, np.int32)
"""Each hand's rank by the sum of its keys. It is 0 until it is first needed."""


def _flushes() -> Ranks:
    """Return the rank of the cards of one suit, by their bits. Too few for a flush have 0."""
    table = np.zeros(1 << 13, np.int32)
    spades = [NUMBERS[4 * rank] << 13 | 1 << rank for rank in range(13)]
    for total in (sum(cards) for size in (5, 6, 7) for cards in combinations(spades, size)):
        table[total & 0x1FFF] = rank_of(total >> 13)
    return table


_FLUSHES = _flushes()


class Question(NamedTuple):
    """How some pots of one hand would be shared, over the boards that could come."""

    cards: Sequence[int]
    """The places in the deck of every seat's hole cards, and then of the board so far."""
    lots: Sequence[bytes]
    """Each gives a shuffle of the other cards, which is cut into boards.

    With fewer than two cards to come there are none, since every board is then counted.
    """
    pots: Sequence[Sequence[int]]
    """The seats that can win each."""


def shares_of(questions: Sequence[Question], seats: int) -> tuple[list[list[int]], int]:
    """Return each seat's parts of each pot, added up over its boards, and the boards to a shuffle.

    The questions must all have the same number of cards.
    """
    shuffles = np.array([len(question.lots) or 1 for question in questions])
    known = np.array([question.cards for question in questions])
    to_come = _cards_to_come(questions, known, shuffles, 2 * seats + 5 - known.shape[1])
    ranks = _ranks(known.repeat(shuffles, 0), to_come, seats)

    # Each pot gets its own copy of its question's shuffles.
    asker = np.repeat(np.arange(len(questions)), [len(question.pots) for question in questions])
    sizes = shuffles[asker]
    starts = sizes.cumsum() - sizes
    rows = ((shuffles.cumsum() - shuffles)[asker] - starts).repeat(sizes) + np.arange(sizes.sum())
    is_in = np.array([[s in pot for each in questions for pot in each.pots] for s in range(seats)])
    contending = ranks.take(rows, 1) * is_in.repeat(sizes, 1)[:, :, None]  # Any hand beats 0.
    wins = contending == contending.min(0)
    parts = (wins * (WHOLE / wins.sum(0, np.int8))).sum(2)  # These floats are whole, and exact.
    return np.add.reduceat(parts, starts, 1).T.astype(int).tolist(), ranks.shape[2]


def _cards_to_come(
    questions: Sequence[Question], known: Numbers, shuffles: Numbers, wanted: int
) -> Numbers:
    """Return the rest of each board: by its card, then by shuffle, and then by board."""
    if not wanted:
        return np.zeros((0, len(known), 1), int)
    is_left = np.ones((len(known), len(_DECK)), bool)
    np.put_along_axis(is_left, known, False, 1)
    left = is_left.nonzero()[1].reshape(len(known), -1)
    if wanted == 1:
        return left[None]
    lots = np.frombuffer(b"".join([lot for question in questions for lot in question.lots]), ">u8")
    size = left.shape[1]
    orders = lots.astype(np.uint64).reshape(-1, size).argsort()[:, : size - size % wanted]
    shuffled = left.take(orders + np.arange(0, left.size, size).repeat(shuffles)[:, None])
    return np.ascontiguousarray(shuffled.reshape(len(orders), -1, wanted).transpose(2, 0, 1))


def _ranks(known: Numbers, to_come: Numbers, seats: int) -> Ranks:
    """Return the rank of every hand: by seat, then by shuffle, and then by board."""

    def totals(numbers: Numbers) -> Numbers:
        mine = numbers.take(known.T)
        held = mine[0 : 2 * seats : 2] + mine[1 : 2 * seats : 2] + mine[2 * seats :].sum(0)
        hands: Numbers = held[:, :, None] + numbers.take(to_come).sum(0)
        return hands

    by_rank = totals(_RANK_NUMBERS)
    keys = by_rank >> _KEY_SHIFT
    ranks = _WITHOUT_FLUSH.take(keys)
    if not ranks.all():
        new = np.unique(by_rank[ranks == 0])
        _WITHOUT_FLUSH[new >> _KEY_SHIFT] = list(map(rank_of, (new & RANK_COUNTS).tolist()))
        ranks = _WITHOUT_FLUSH.take(keys)
    by_suit = totals(_SUIT_NUMBERS).view(np.uint16)
    for suit in range(4):
        np.minimum(ranks, _FLUSHES.take(by_suit[:, :, suit::4]), out=ranks)
    return ranks
