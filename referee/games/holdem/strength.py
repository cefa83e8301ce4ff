"""How good a hand is.

Each card has a number, and the sum of a hand's numbers says all that matters about it. From the
lowest bits up, it holds how many cards there are of each rank, how many of each suit, and the
ranks in each suit. So a board is added up once for every player, and most hands are one look-up.
"""

from collections.abc import Iterable
from enum import IntEnum
from functools import cache
from typing import NamedTuple

from referee.cards import DECK, Card

_RANKS, _SUITS, _ACE = range(13), range(4), 12
_SUIT_COUNTS, _CARDS = 39, 55
"""Where those parts of a number begin. A rank's count has three bits, and a suit's has four."""
RANK_COUNTS = (1 << _SUIT_COUNTS) - 1
_ONE_OF_EACH_RANK = 0o1111111111111
_THREE_OF_EACH_SUIT, _EIGHT_OF_ANY_SUIT = 0x3333 << _SUIT_COUNTS, 0x8888 << _SUIT_COUNTS

NUMBERS = [
    1 << 3 * rank | 1 << _SUIT_COUNTS + 4 * suit | 1 << _CARDS + 39 * suit + 3 * rank
    for rank in _RANKS
    for suit in _SUITS
]
"""They are in the order of the deck."""
_NUMBER = dict(zip(DECK, NUMBERS, strict=True))


class Kind(IntEnum):
    HIGH_CARD = 0
    PAIR = 1
    TWO_PAIR = 2
    THREE = 3
    STRAIGHT = 4
    FLUSH = 5
    FULL_HOUSE = 6
    FOUR = 7
    STRAIGHT_FLUSH = 8


class Hand(NamedTuple):
    kind: Kind
    ranks: list[int]
    """The ranks that decide between hands of its kind, in their order. A two is 0."""


def numbers(cards: Iterable[Card]) -> list[int]:
    return [_NUMBER[card] for card in cards]


def total_of(cards: Iterable[Card]) -> int:
    return sum(map(_NUMBER.__getitem__, cards))


def rank_of(total: int) -> int:
    """Return the rank of the best five cards, given the sum of up to seven. Lower is better."""
    if (total + _THREE_OF_EACH_SUIT) & _EIGHT_OF_ANY_SUIT:
        return _rank(best_hand(total))
    return _rank_without_flush(total & RANK_COUNTS)


@cache
def _rank_without_flush(rank_counts: int) -> int:
    return _rank(best_hand(rank_counts))


def _rank(hand: Hand) -> int:
    rank = hand.kind + 1  # So that none is 0.
    for each in hand.ranks:
        rank = rank << 4 | each
    return -(rank << 4 * (5 - len(hand.ranks)))


def best_hand(total: int) -> Hand:
    """Seven cards that hold a flush can hold no full house, and no four of a kind."""
    if flush := (total + _THREE_OF_EACH_SUIT) & _EIGHT_OF_ANY_SUIT:
        suit = (flush.bit_length() - _SUIT_COUNTS) // 4 - 1
        suited = total >> _CARDS + 39 * suit & RANK_COUNTS
        if top := _top_of_straight(suited):
            return Hand(Kind.STRAIGHT_FLUSH, [top])
        return Hand(Kind.FLUSH, _highest(suited, 5))
    # Each of these is a set of ranks, with the lowest of a rank's three bits set if it is in.
    odd, paired, fours = (total >> bit & _ONE_OF_EACH_RANK for bit in range(3))
    held, threes = odd | paired | fours, odd & paired
    if fours:
        return Hand(Kind.FOUR, _highest(fours, 1) + _highest(held ^ fours, 1))
    if threes and paired.bit_count() > 1:
        (three,) = _highest(threes, 1)
        return Hand(Kind.FULL_HOUSE, [three, *_highest(paired ^ 1 << 3 * three, 1)])
    if top := _top_of_straight(held):
        return Hand(Kind.STRAIGHT, [top])
    if threes:
        return Hand(Kind.THREE, _highest(threes, 1) + _highest(held ^ threes, 2))
    if paired.bit_count() > 1:
        high, low = _highest(paired, 2)
        return Hand(Kind.TWO_PAIR, [high, low, *_highest(held ^ 1 << 3 * high ^ 1 << 3 * low, 1)])
    if paired:
        return Hand(Kind.PAIR, _highest(paired, 1) + _highest(held ^ paired, 3))
    return Hand(Kind.HIGH_CARD, _highest(held, 5))


def _highest(ranks: int, most: int) -> list[int]:
    """Return the highest few of a set of ranks, in falling order."""
    found: list[int] = []
    while ranks and len(found) < most:
        found.append(rank := ranks.bit_length() // 3)
        ranks ^= 1 << 3 * rank
    return found


def _top_of_straight(ranks: int) -> int:
    """Return 0 if there is none, since no straight ends in a two."""
    held = ranks << 3 | ranks >> 3 * _ACE  # An ace is also low.
    starts = held & held >> 3 & held >> 6 & held >> 9 & held >> 12
    return starts.bit_length() // 3 + 3 if starts else 0
