"""`planner`'s choices, on bit masks. Searches also use them to play samples out."""

from collections.abc import Sequence

from referee.games.thirteen.combinations import (
    COMBINATION,
    TWOS,
    ChopRules,
    Combination,
    Repertoire,
    mask_of,
)
from referee.memo import Memo
from tournaments.house.thirteen.plans import COST, ONES, PIECE_COST, PIECES, counts_of

NEARLY_OUT = 3
TWOS_AT_RISK = 6
"""In a game for points, a rival with so few cards may go out before a 2 can be played."""

_KING = 40
_NO_TWOS = (1 << 4 * TWOS) - 1
_SIZE = Memo[int, int](lambda piece: sum(map(int, f"{piece:x}")))


def _cards(hand: int, piece: int, above: int = -1) -> int:
    """Return the lowest cards that make a piece whose top card is above `above`, or else 0."""
    taken, top = 0, piece.bit_length() - 1 & ~3
    while piece:
        shift = (piece & -piece).bit_length() - 1 & ~3
        held, wanted = hand & 15 << shift, piece >> shift & 15
        piece -= wanted << shift
        for left in range(wanted, 0, -1):
            if left == 1 and shift == top:
                held = held >> above + 1 << above + 1
            if not held:
                return 0
            taken |= held & -held
            held &= held - 1
    return taken


def lead(hand: int, nearest: int) -> int:
    """Return the cards to lead, when the rival nearest to going out has `nearest` cards."""
    if not hand & _NO_TWOS:
        return hand
    pieces = PIECES[counts_of(hand)]
    if len(pieces) == 2 and PIECE_COST[pieces[1]] < 0:
        return _cards(hand, pieces[1])  # It wins the lead back for the last piece.
    if nearest <= 2:
        return _cards(hand, next((p for p in pieces if _SIZE[p] != nearest), pieces[-1]))
    return _cards(hand, pieces[0])


def _pieces_that_beat(hand: int, counts: int, pile: Combination, chops: ChopRules) -> list[int]:
    """Return the pieces that beat the pile, weakest first."""
    two_or_more = (counts + 6 * ONES) >> 3 & ONES & _NO_TWOS
    if counts & 4 * ONES or two_or_more & two_or_more >> 4 & two_or_more >> 8:  # It has a chop.
        return [counts_of(mask_of(m.cards)) for m in Repertoire(hand).replies(hand, pile, chops)]
    if not pile.shape:
        return []
    piece, found = counts_of(pile.mask), []
    highest = min(counts, _NO_TWOS) if pile.kind == "run" else counts
    if not (hand >> pile.top + 1) & (15 >> (pile.top & 3) + 1):
        piece <<= 4  # No higher suit of the top card's own rank.
    while piece <= highest:
        if (counts + 8 * ONES - piece) & 8 * ONES == 8 * ONES:  # Every count is enough.
            found.append(piece)
        piece <<= 4
    return found


def reply(hand: int, pile: Combination, nearest: int, chops: ChopRules, eager: bool = False) -> int:
    """Return the cards to play on a pile, or 0 to pass.

    An `eager` player passes only when it must.
    """
    counts = counts_of(hand)
    options = _pieces_that_beat(hand, counts, pile, chops)
    if not options:
        return 0
    if options[-1] == counts:
        return hand
    if nearest == 1 and pile.size == 1:
        best = options[-1]
    else:
        costs = [COST[counts - piece] for piece in options]
        best = options[costs.index(min(costs))]
        if not (eager or nearest <= NEARLY_OUT):
            worth_it = pile.top >= _KING if PIECE_COST[best] < 0 else min(costs) <= COST[counts]
            if not worth_it and len(PIECES[counts]) > NEARLY_OUT:
                return 0
    return _cards(hand, best, pile.top if best == counts_of(pile.mask) else -1)


def choose(hand: int, pile: int, nearest: int, chops: ChopRules, eager: bool = False) -> int:
    """`pile` is 0 for a lead."""
    return reply(hand, COMBINATION[pile], nearest, chops, eager) if pile else lead(hand, nearest)


def harm(hand: int, move: int) -> int:
    """Return how much worse the hand's plan gets if these cards have to go together."""
    piece = counts_of(move)
    return PIECE_COST[piece] + COST[counts_of(hand) - piece] - COST[counts_of(hand)]


def with_twos_early(wanted: int, hand: int, legal: Sequence[int], to_finish: bool) -> int:
    """Mend a choice for rules under which 2s must not be kept to the end.

    `to_finish` says that going out on 2s is allowed, and they only cost points if they are left.
    """
    left = hand ^ wanted
    if to_finish:
        # A pass that keeps a 2 risks its penalty.
        return wanted or next((mask for mask in legal if mask and not mask & _NO_TWOS), 0)
    if left & _NO_TWOS or not hand & _NO_TWOS or not left:
        return wanted
    safe = [mask for mask in legal if (hand ^ mask) & _NO_TWOS]
    return max(safe, key=lambda mask: (mask & ~_NO_TWOS).bit_count(), default=wanted)


CHOICES = Memo[tuple[int, int, int, ChopRules, bool], int](lambda key: choose(*key), 50_000)
"""A search keeps meeting the same choices."""
