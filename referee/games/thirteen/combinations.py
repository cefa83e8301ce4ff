"""Thirteen's combinations, and what beats what.

A set of cards is a bit mask. Bit 0 is the lowest card, `3s`, and each rank takes four bits.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import combinations as choose
from operator import attrgetter
from typing import NamedTuple, TypeVar

from referee.cards import SUITS, Cards
from referee.game import Move
from referee.memo import Memo
from referee.options import Rules

T = TypeVar("T")

RANKS = "3456789TJQKA2"
ORDER: Cards = tuple(rank + suit for rank in RANKS for suit in SUITS)
BIT = {card: 1 << index for index, card in enumerate(ORDER)}
TWOS = RANKS.index("2")
CHOP = 0
"""The shape of every chop."""

# By number of cards: three pairs, four of a kind, then four, five and six pairs.
CHOP_STRENGTH = {6: 1, 4: 2, 8: 3, 10: 4, 12: 5}
CHOP_LEVEL = {6: 1, 8: 2, 10: 3, 12: 4}
SHAPES = (
    *((kind, size, size - 1, 51) for size, kind in enumerate(("single", "pair", "triple"), 1)),
    *(("run", size, 4 * size - 4, 47) for size in range(3, 13)),
    ("chop", 4, 3, 51),
    *(("chop", size, 2 * size - 3, 47) for size in (6, 8, 10, 12)),
)
"""Each kind and size, with the lowest and the highest of its top cards in `ORDER`."""

_RANKS = sum(1 << 4 * rank for rank in range(13))
_BELOW_TWOS = (1 << 4 * TWOS) - 1
_ORDER = attrgetter("order")


class ChopRules(NamedTuple):
    """What a chop may be played on, apart from a weaker chop."""

    twos_only: bool
    quad_level: int

    @classmethod
    def of(cls, rules: Rules) -> "ChopRules":
        return cls(rules["chops"] == "twos", int(rules["quad_level"]))

    @property
    def as_number(self) -> int:
        return 2 * self.quad_level + self.twos_only


@dataclass(slots=True)
class Combination:
    mask: int
    move: Move
    kind: str
    size: int
    top: int
    """The highest card's index in `ORDER`."""
    shape: int
    """Equal for combinations of one kind and size, and for all chops."""
    power: int
    """Among combinations of one shape, the higher power wins."""
    order: int
    """Sorts the weakest first: by power, then by fewest and lowest cards."""

    @property
    def is_twos(self) -> bool:
        return self.kind != "chop" and self.top // 4 == TWOS


def mask_of(cards: Iterable[str]) -> int:
    return sum(map(BIT.__getitem__, cards))


# What each byte of a mask holds. Tables this small stay in the processor's cache.
_CARDS = [
    [tuple(c for bit, c in enumerate(ORDER[at : at + 8]) if byte >> bit & 1) for byte in range(256)]
    for at in range(0, len(ORDER), 8)
]


def _reader(tables: list[list[tuple[T, ...]]]) -> Callable[[int], list[T]]:
    t0, t1, t2, t3, t4, t5, t6 = tables

    def read(mask: int) -> list[T]:
        a, b, c, d, e, f, g = mask.to_bytes(7, "little")
        return [*t0[a], *t1[b], *t2[c], *t3[d], *t4[e], *t5[f], *t6[g]]

    return read


_cards_in = _reader(_CARDS)


def cards_of(mask: int) -> Cards:
    """Return the cards in ascending order."""
    return tuple(_cards_in(mask))


def _describe(mask: int) -> Combination:
    cards = cards_of(mask)
    size, top = len(cards), mask.bit_length() - 1
    ranks = len({card[0] for card in cards})
    if ranks == 1 and size < 4:
        kind, shape, power = ("single", "pair", "triple")[size - 1], size, top
    elif ranks == size:
        kind, shape, power = "run", 1 + size, top
    else:
        kind, shape, power = "chop", CHOP, 52 * CHOP_STRENGTH[size] + top
    move = Move(" ".join(cards), cards, kind)
    return Combination(mask, move, kind, size, top, shape, power, (power << 4 | size) << 52 | mask)


COMBINATION = Memo(_describe, 30_000)
"""The combination that a mask forms. The mask must form one."""

# For each pattern of suits held in a rank: its subsets, by number of cards.
_SUBSETS = [
    [
        [sum(bits) for bits in choose([bit for bit in (1, 2, 4, 8) if held & bit], size)]
        for size in range(5)
    ]
    for held in range(16)
]


def _sequences(hand: int, each: int, least: int, most: int) -> list[int]:
    """Return every sequence of `least` to `most` ranks below the 2s, with `each` cards of every
    rank.
    """
    found: list[int] = []
    held = at_least(hand, each) & _BELOW_TWOS
    starts = held
    for step in range(1, least):
        starts &= held >> 4 * step
    while starts:
        shift = (starts & -starts).bit_length() - 1
        starts &= starts - 1
        partial = [0]
        for length in range(1, most + 1):
            if not held >> shift & 1:
                break
            choices = _SUBSETS[hand >> shift & 15][each]
            partial = [mask | suits << shift for suits in choices for mask in partial]
            if length >= least:
                found += partial
            shift += 4
    return found


def _sets(hand: int, size: int) -> list[int]:
    found: list[int] = []
    ranks = at_least(hand, size)
    while ranks:
        shift = (ranks & -ranks).bit_length() - 1
        ranks &= ranks - 1
        found += [suits << shift for suits in _SUBSETS[hand >> shift & 15][size]]
    return found


def at_least(hand: int, count: int) -> int:
    """Return the lowest bit of each rank of which the hand has so many."""
    pairs = hand - (hand >> 1 & 5 * _RANKS)
    return ((pairs & 3 * _RANKS) + (pairs >> 2 & 3 * _RANKS) + (8 - count) * _RANKS) >> 3 & _RANKS


def _named(text: str) -> Combination | None:
    cards = text.split(" ")
    mask, size = sum(BIT.get(card, 0) for card in set(cards)), len(cards)
    if cards_of(mask) != tuple(cards):
        return None
    formed = (
        (size <= 4 and mask in _sets(mask, size))
        or (size >= 3 and mask in _sequences(mask, 1, size, size))
        or (6 <= size <= 12 and mask in _sequences(mask, 2, size // 2, size // 2))
    )
    return COMBINATION[mask] if formed else None


NAMED = Memo(_named, 30_000)
"""The combination whose move has this text, if there is one."""


def _weakest_first(masks: list[int]) -> list[Combination]:
    return sorted(map(COMBINATION.__getitem__, masks), key=_ORDER) if masks else []


_SINGLE = {card: COMBINATION[BIT[card]].move for card in ORDER}.__getitem__
_singles_in = _reader([[tuple(map(_SINGLE, cards)) for cards in table] for table in _CARDS])


class Repertoire:
    """The combinations in a hand as it was picked up. Each list has the weakest first.

    Every method takes what is left of that hand.
    """

    __slots__ = ("_chops", "_covered", "_leads")

    def __init__(self, hand: int) -> None:
        self._chops = _weakest_first(_sets(hand, 4) + _sequences(hand, 2, 3, 6))
        self._covered, self._leads = 0, self._chops

    def leads(self, hand: int) -> list[Move]:
        if hand & ~self._covered:  # They are worked out at the first lead, when fewer are left.
            masks = [*_sets(hand, 2), *_sets(hand, 3), *_sequences(hand, 1, 3, 12)]
            masks += map(BIT.__getitem__, _cards_in(hand))
            self._covered, self._leads = hand, _weakest_first(masks) + self._chops
        return [each.move for each in self._leads if each.mask & hand == each.mask]

    def replies(self, hand: int, pile: Combination, chops: ChopRules) -> list[Move]:
        if pile.size == 1:
            found = _singles_in(hand & -2 * pile.mask)  # Those above it.
        elif pile.shape == CHOP:
            return [c.move for c in self._chops if c.power > pile.power and c.mask & hand == c.mask]
        else:
            lowest = (pile.mask & -pile.mask).bit_length() - 1 & ~3
            rest, size = hand >> lowest << lowest, pile.size
            masks = _sequences(rest, 1, size, size) if pile.kind == "run" else _sets(rest, size)
            found = [each.move for each in _weakest_first(masks) if each.power > pile.power]
        for chop in self._chops:
            if chop.mask & hand == chop.mask and _chops(chop, pile, chops):
                found.append(chop.move)
        return found


def beats(play: Combination, pile: Combination, chops: ChopRules) -> bool:
    if play.shape == pile.shape:
        return play.power > pile.power
    return play.shape == CHOP and _chops(play, pile, chops)


def _chops(chop: Combination, pile: Combination, chops: ChopRules) -> bool:
    """Say whether a chop plays on a pile that is not a chop."""
    level = chops.quad_level if chop.size == 4 else CHOP_LEVEL[chop.size]
    if chops.twos_only and not pile.is_twos:
        return False
    return pile.size <= (level + 2 if pile.kind == "run" else level)
