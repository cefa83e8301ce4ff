"""Splits a Thirteen hand into the combinations that are easiest to get rid of. It is a kernel.

Suits hardly matter to a plan, so it works on counts: four bits for each rank, holding how many
cards of that rank there are. Hands share most of their sub-plans, so those are kept in a `memo`.
"""

import math
from functools import cache

from referee.games.thirteen.combinations import TWOS
from referee.games.thirteen.kernel import fits, sequence
from referee.integers import Ints, zeros

# A memo has room for a list of pieces, then for plans, and then for `tactics.choose`. A new entry
# takes the place of whichever one had its slot.
SLOTS = 131_071
_PLANS = 128
CHOICES = _PLANS + 2 * SLOTS


@cache
def own_memo() -> Ints:
    return zeros(CHOICES + 3 * SLOTS)


def _worked_out_cost(several_ranks: bool, each: int, top: int) -> int:
    if each == 4 or (each == 2 and several_ranks):
        return -300
    if top == TWOS:
        return round(-300 * math.sqrt(each))
    base = 700 if several_ranks or each == 3 else 900 if each == 2 else 1000
    return round(base - 600 * ((top + 0.5) / TWOS) ** 3)


_COSTS = tuple(
    _worked_out_cost(several, each, top)
    for several in (False, True)
    for each in range(1, 5)
    for top in range(13)
)


def piece_cost(piece: int) -> int:
    """In thousandths of a lead that the piece needs. 2s and chops win leads back."""
    top = (piece.bit_length() - 1) >> 2
    each = piece >> 4 * top
    return _COSTS[52 * (piece != each << 4 * top) + 13 * (each - 1) + top]


def _best_split(counts: int, memo: Ints) -> int:
    """Return 256 times the least cost, plus the length and width of that split's first piece."""
    if not counts:
        return 0
    slot = _PLANS + 2 * (counts % SLOTS)
    if memo[slot] == counts:
        return memo[slot + 1]
    lowest, best = ((counts & -counts).bit_length() - 1) >> 2, 1 << 40
    each, length = 1, 1
    while each < 3 or length == 1:  # Sets of 1 to 4, and then runs, and then sequences of pairs.
        piece = sequence(lowest, length, each)
        does_fit = fits(piece, counts) and (length == 1 or lowest + length <= TWOS)
        if does_fit:
            total = piece_cost(piece) + (_best_split(counts - piece, memo) >> 8)
            best = total << 8 | length << 4 | each if total < best >> 8 else best
        if length == 1:
            each, length = (each + 1, 1) if does_fit and each < 4 else (1, 3)
        else:
            each, length = (each, length + 1) if does_fit else (each + 1, 3)
    memo[slot], memo[slot + 1] = counts, best
    return best


def cost(counts: int, memo: Ints) -> int:
    """Return the cost of the cheapest way to split a hand."""
    return _best_split(counts, memo) >> 8


def lowest_piece(counts: int, memo: Ints) -> int:
    """Return the piece of that split which holds the lowest rank."""
    best = _best_split(counts, memo)
    return sequence(((counts & -counts).bit_length() - 1) >> 2, best >> 4 & 15, best & 15)


def pieces_in(counts: int, memo: Ints) -> int:
    pieces = 0
    while counts:
        counts, pieces = counts - lowest_piece(counts, memo), pieces + 1
    return pieces
