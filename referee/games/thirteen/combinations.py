"""Thirteen's combinations, and what beats what.

A set of cards is a bit mask. Bit 0 is the lowest card, `3s`, and each rank takes four bits.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations as choose
from operator import attrgetter

from referee.cards import SUITS, Cards
from referee.game import Move
from referee.memo import Memo

RANKS = "3456789TJQKA2"
ORDER: Cards = tuple(rank + suit for rank in RANKS for suit in SUITS)
BIT = {card: 1 << index for index, card in enumerate(ORDER)}
TWOS = RANKS.index("2")
CHOP = 0
"""The shape of every chop."""

# By number of cards: three pairs, four of a kind, then four, five and six pairs.
CHOP_STRENGTH = {6: 1, 4: 2, 8: 3, 10: 4, 12: 5}
CHOP_LEVEL = {6: 1, 4: 1, 8: 2, 10: 3, 12: 4}


@dataclass(frozen=True, slots=True)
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


def _spelled_out(mask: int) -> Cards:
    return tuple(card for card in ORDER if BIT[card] & mask)


_PART = Memo(_spelled_out, 40_000)


def cards_of(mask: int) -> Cards:
    """The cards in ascending order."""
    return (
        _PART[mask & 0x1FFF]
        + _PART[mask & 0x1FFF << 13]
        + _PART[mask & 0x1FFF << 26]
        + _PART[mask & 0x1FFF << 39]
    )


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
NAMED = Memo[str, Combination](lambda text: COMBINATION[mask_of(text.split())], 30_000)
"""By the text of its move."""

# For each pattern of suits held in a rank: its subsets, by number of cards.
_SUBSETS = [
    [
        [sum(bits) for bits in choose([bit for bit in (1, 2, 4, 8) if held & bit], size)]
        for size in range(5)
    ]
    for held in range(16)
]


def _masks(hand: int) -> Iterator[int]:
    # Ascending sequences that end at the previous rank, of single cards and of pairs.
    runs: list[int] = []
    pair_runs: list[int] = []
    for rank in range(len(RANKS)):
        shift = 4 * rank
        _, singles, pairs, triples, fours = _SUBSETS[hand >> shift & 15]
        yield from [suits << shift for suits in singles + pairs + triples + fours]
        if rank != TWOS:
            runs = [run | suit << shift for suit in singles for run in (0, *runs)]
            pair_runs = [run | suits << shift for suits in pairs for run in (0, *pair_runs)]
            yield from [run for run in runs if run.bit_count() >= 3]
            yield from [run for run in pair_runs if 6 <= run.bit_count() <= 12]


class Repertoire:
    """Every combination in a dealt hand, worked out once. Each list has the weakest first."""

    def __init__(self, hand: int) -> None:
        self._all = sorted(map(COMBINATION.__getitem__, _masks(hand)), key=attrgetter("order"))
        self._by_shape: dict[int, list[Combination]] = {}
        for each in self._all:
            self._by_shape.setdefault(each.shape, []).append(each)

    def leads(self, hand: int) -> list[Move]:
        """`hand` is what is left of the dealt hand."""
        return [each.move for each in self._all if each.mask & hand == each.mask]

    def replies(self, hand: int, pile: Combination, twos_only: bool) -> list[Move]:
        alike, power = self._by_shape.get(pile.shape, ()), pile.power
        found = [
            each.move for each in alike if each.power > power and each.mask & hand == each.mask
        ]
        if pile.shape != CHOP:
            for chop in self._by_shape.get(CHOP, ()):
                if chop.mask & hand == chop.mask and chops(chop, pile, twos_only):
                    found.append(chop.move)
        return found


REPERTOIRE = Memo(Repertoire, 2_000)
"""By hand. Rotations that are played close together deal the same hands."""


def chops(chop: Combination, pile: Combination, twos_only: bool) -> bool:
    """Whether a chop plays on a pile that is not a chop."""
    level = CHOP_LEVEL[chop.size]
    if twos_only and not pile.is_twos:
        return False
    return pile.size <= (level + 2 if pile.kind == "run" else level)
