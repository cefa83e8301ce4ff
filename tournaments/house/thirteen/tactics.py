"""`planner`'s choices, on bit masks. They are kernels, since searches play samples out by them."""

from referee.games.thirteen.kernel import NO_TWOS, counts_of, pieces_that_beat
from referee.integers import Ints
from tournaments.house.thirteen.plans import (
    CHOICES,
    SLOTS,
    cost,
    lowest_piece,
    piece_cost,
    pieces_in,
)

NEARLY_OUT = 3
TWOS_AT_RISK = 6
"""In a game for points, a rival with so few cards may go out before a 2 can be played."""

_KING = 40
_KEPT_BACK = 1 << 56
"""It sorts a piece that wins the lead after all the others."""


def _cards(hand: int, piece: int, above: int) -> int:
    """Return the lowest cards that make a piece, with a top card that is not among the `above`
    lowest of the deck.
    """
    taken, top = 0, piece.bit_length() - 1 & ~3
    while piece:
        shift = (piece & -piece).bit_length() - 1 & ~3
        held, wanted = hand & 15 << shift, piece >> shift & 15
        piece -= wanted << shift
        for left in range(wanted, 0, -1):
            if left == 1 and shift == top:
                held = held >> above << above
            taken |= held & -held
            held &= held - 1
    return taken


def _lead(hand: int, nearest: int, memo: Ints) -> int:
    if not hand & NO_TWOS:
        return hand
    counts, pieces, weakest, strongest = counts_of(hand), 0, 2 * _KEPT_BACK, 0
    while counts:
        piece = lowest_piece(counts, memo)
        counts, pieces = counts - piece, pieces + 1
        order = piece + _KEPT_BACK * (piece_cost(piece) < 0)
        strongest = max(strongest, order)
        if nearest > 2 or piece % 15 != nearest:  # That remainder is its number of cards.
            weakest = min(weakest, order)
    wins_back = pieces == 2 and strongest > _KEPT_BACK  # It then leads the last piece.
    chosen = strongest if wins_back or weakest == 2 * _KEPT_BACK else weakest
    return _cards(hand, chosen & _KEPT_BACK - 1, 0)


def _reply(hand: int, pile: int, nearest: int, chops: int, eager: int, memo: Ints) -> int:
    counts, options = counts_of(hand), pieces_that_beat(hand, pile, chops, memo)
    if not options:
        return 0
    best = memo[options - 1]
    if best == counts:
        return hand
    if nearest != 1 or pile.bit_count() != 1:
        least = 1 << 30
        for option in range(options):
            left = cost(counts - memo[option], memo)
            if left < least:
                best, least = memo[option], left
        if not (eager or nearest <= NEARLY_OUT):
            worth_it = pile >> _KING > 0 if piece_cost(best) < 0 else least <= cost(counts, memo)
            if not worth_it and pieces_in(counts, memo) > NEARLY_OUT:
                return 0
    return _cards(hand, best, pile.bit_length() if best == counts_of(pile) else 0)


def choose(hand: int, pile: int, nearest: int, chops: int, eager: int, memo: Ints) -> int:
    """Return the cards to play, or 0 to pass. `pile` is 0 for a lead.

    The rival nearest to going out has `nearest` cards. An `eager` player passes only when it must.
    """
    question = pile | min(nearest, NEARLY_OUT + 1) << 52 | chops << 55 | eager << 58
    slot = CHOICES + 3 * ((hand + 7 * question) % SLOTS)
    if memo[slot] != hand or memo[slot + 1] != question:
        move = (
            _reply(hand, pile, nearest, chops, eager, memo) if pile else _lead(hand, nearest, memo)
        )
        memo[slot], memo[slot + 1], memo[slot + 2] = hand, question, move
    return memo[slot + 2]


def harm(hand: int, move: int, memo: Ints) -> int:
    """Return how much worse the hand's plan gets if these cards have to go together."""
    piece, counts = counts_of(move), counts_of(hand)
    return piece_cost(piece) + cost(counts - piece, memo) - cost(counts, memo)


def would_finish_on_twos(wanted: int, hand: int) -> bool:
    return hand != wanted and hand & NO_TWOS > 0 and not (hand ^ wanted) & NO_TWOS


def with_twos_early(wanted: int, hand: int, legal: Ints, count: int) -> int:
    """Return the legal move that sheds the most 2s and keeps another card, if any does."""
    most = -1
    for index in range(count):
        twos = (legal[index] & ~NO_TWOS).bit_count()
        if (hand ^ legal[index]) & NO_TWOS and twos > most:
            wanted, most = legal[index], twos
    return wanted
