"""How good a hand is.

Each card has a number, and the sum of a hand's numbers says all that matters about it. From the
lowest bits up, it holds how many cards there are of each rank, how many of each suit, and which
they are. So a board is added up once for every player, and most hands are one look-up.
"""

from collections.abc import Collection, Iterable
from enum import IntEnum
from functools import cache
from typing import NamedTuple

from referee.cards import DECK, Card

_RANKS, _SUITS, _ACE = range(13), range(4), 12
_SUIT_COUNTS, _CARDS = 39, 55
"""Where those parts of a number begin. A rank's count has three bits, and a suit's has four."""
_RANK_COUNTS = (1 << _SUIT_COUNTS) - 1
_THREE_OF_EACH_SUIT, _EIGHT_OF_ANY_SUIT = 0x3333 << _SUIT_COUNTS, 0x8888 << _SUIT_COUNTS

NUMBERS = [
    1 << 3 * rank | 1 << _SUIT_COUNTS + 4 * suit | 1 << _CARDS + 4 * rank + suit
    for rank in _RANKS
    for suit in _SUITS
]
"""They are in the order of the deck, and they rise."""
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


def rank_of(total: int) -> int:
    """Return the rank of the best five cards, given the sum of up to seven. Lower is better."""
    if (total + _THREE_OF_EACH_SUIT) & _EIGHT_OF_ANY_SUIT:
        return _rank(best_hand(total))
    return _rank_without_flush(total & _RANK_COUNTS)


@cache
def _rank_without_flush(rank_counts: int) -> int:
    return _rank(best_hand(rank_counts))


def _rank(hand: Hand) -> int:
    return -int.from_bytes(bytes([hand.kind, *hand.ranks]).ljust(6, b"\0"))


def best_hand(total: int) -> Hand:
    """Seven cards that hold a flush can hold no full house, and no four of a kind."""
    for suit in _SUITS:
        if total >> _SUIT_COUNTS + 4 * suit & 15 >= 5:
            suited = [rank for rank in _RANKS[::-1] if total >> _CARDS + 4 * rank + suit & 1]
            if top := _top_of_straight(suited):
                return Hand(Kind.STRAIGHT_FLUSH, [top])
            return Hand(Kind.FLUSH, suited[:5])
    counts = {rank: count for rank in _RANKS[::-1] if (count := total >> 3 * rank & 7)}
    first = max(counts, key=counts.__getitem__)
    others = [rank for rank in counts if rank != first]
    second = next((rank for rank in others if counts[rank] > 1), None)
    if counts[first] == 4:
        return Hand(Kind.FOUR, [first, *others[:1]])
    if counts[first] == 3 and second is not None:
        return Hand(Kind.FULL_HOUSE, [first, second])
    if top := _top_of_straight(counts):
        return Hand(Kind.STRAIGHT, [top])
    if counts[first] == 3:
        return Hand(Kind.THREE, [first, *others[:2]])
    if second is not None:
        return Hand(Kind.TWO_PAIR, [first, second, *[r for r in others if r != second][:1]])
    if counts[first] == 2:
        return Hand(Kind.PAIR, [first, *others[:3]])
    return Hand(Kind.HIGH_CARD, [first, *others[:4]])


def _top_of_straight(ranks: Collection[int]) -> int:
    """Return 0 if there is none, since no straight ends in a two."""
    held = sum(2 << rank for rank in ranks) | (_ACE in ranks)  # An ace is also low.
    starts = held & held >> 1 & held >> 2 & held >> 3 & held >> 4
    return starts.bit_length() + 2 if starts else 0
