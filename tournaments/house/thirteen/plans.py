"""Splits a Thirteen hand into the combinations that are easiest to get rid of.

Suits hardly matter to a plan, so it works on counts: four bits for each rank, holding how many
cards of that rank there are. Hands share most of their sub-plans, which makes the cache pay.
"""

import math
from collections.abc import Iterator

from referee.games.thirteen.combinations import TWOS
from referee.memo import Memo

ONES = sum(1 << 4 * rank for rank in range(13))


def counts_of(mask: int) -> int:
    pairs = mask - (mask >> 1 & 5 * ONES)
    return (pairs & 3 * ONES) + (pairs >> 2 & 3 * ONES)


def _piece_cost(piece: int) -> int:
    """In thousandths of a lead that the piece needs. 2s and chops win leads back."""
    top = (piece.bit_length() - 1) // 4
    each = piece >> 4 * top
    several_ranks = piece != each << 4 * top
    if each == 4 or (each == 2 and several_ranks):
        return -300
    if top == TWOS:
        return round(-300 * math.sqrt(each))
    base = 700 if several_ranks or each == 3 else 900 if each == 2 else 1000
    return round(base - 600 * ((top + 0.5) / TWOS) ** 3)


PIECE_COST = Memo(_piece_cost)


def _lowest_pieces(counts: int) -> Iterator[int]:
    """Yield every piece that uses the lowest rank."""
    low = (counts & -counts).bit_length() - 1 & ~3
    yield from (each << low for each in range(1, (counts >> low & 15) + 1))
    for each in (1, 2):
        piece = 0
        for shift in range(low, 4 * TWOS, 4):
            if counts >> shift & 15 < each:
                break
            piece += each << shift
            if shift - low >= 8:
                yield piece


def _cost(counts: int) -> int:
    return min([PIECE_COST[p] + COST[counts - p] for p in _lowest_pieces(counts)]) if counts else 0


def _pieces(counts: int) -> tuple[int, ...]:
    if not counts:
        return ()
    best = COST[counts]
    first = next(p for p in _lowest_pieces(counts) if PIECE_COST[p] + COST[counts - p] == best)
    return tuple(sorted((first, *PIECES[counts - first]), key=lambda p: (PIECE_COST[p] < 0, p)))


COST: Memo[int, int] = Memo(_cost, 600_000)
"""The cost of the cheapest way to split a hand."""
PIECES: Memo[int, tuple[int, ...]] = Memo(_pieces, 150_000)
"""The cheapest split, weakest first."""
