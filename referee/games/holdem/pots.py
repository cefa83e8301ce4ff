"""Side pots, and who gets them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Pot(NamedTuple):
    chips: int
    seats: tuple[int, ...]
    """Those that can win it."""


def pots_of(spent: Sequence[int], live: Sequence[int]) -> list[Pot]:
    """Return the pots, with the main pot first.

    A bet that nobody has matched is a pot for its own seat.
    """
    pots, below = [], 0
    levels = sorted({spent[seat] for seat in live})
    if len(levels) == 1:
        return [Pot(sum(spent), tuple(live))]
    for level in levels:
        top = max(spent) if level == levels[-1] else level
        chips = sum([min(each, top) - below for each in spent if each > below])
        pots.append(Pot(chips, tuple([seat for seat in live if spent[seat] >= level])))
        below = level
    return pots


def winnings(spent: Sequence[int], ranks: Mapping[int, int]) -> dict[int, int]:
    """`ranks` is in order from the button's left, and the first winner gets any odd chips.

    Hands that win nothing are thrown away first. That can join two pots, and so their odd chips.
    """

    def best(pot: Pot) -> list[int]:
        top = min([ranks[seat] for seat in pot.seats])
        return [seat for seat in pot.seats if ranks[seat] == top]

    winners = {seat for pot in pots_of(spent, list(ranks)) for seat in best(pot)}
    won = {seat: 0 for seat in ranks if seat in winners}
    for pot in pots_of(spent, list(won)):
        sharing = best(pot)
        share, odd = divmod(pot.chips, len(sharing))
        for seat in sharing:
            won[seat] += share
        won[sharing[0]] += odd
    return won
