"""Thirteen from its first lead to its end, on integers alone, so that it can be compiled.

It is a second copy of `state.py`, with no events and no tribute. A test plays both under every
rule. A move is the mask of its cards, and a pass is 0. A *piece* is a combination without its
suits: four bits for each rank, which hold how many cards of that rank it has.
"""

from referee.games.thirteen.combinations import CHOP_LEVEL, TWOS, at_least
from referee.integers import Ints

# A game is an array. Each of the first five places begins a number for each seat.
HANDS, PLAYED, PLACES, FOULED, DEALT = range(0, 20, 4)
TO_MOVE, PILE, LAST, PASSED, SKIPPED, MUST_LEAD, GONE_OUT, FOULS = range(20, 28)
SEATS, LOCKOUT, CHOP_AFTER_PASS, CHOPS, FINISH_ON_TWO = range(28, 33)
FOR_POINTS, BLACK_TWO, RED_TWO, FROZEN, SIZE = range(33, 38)

MOST_MOVES = 4096
"""Room for the legal moves of any hand, and for the work of listing them."""
ONES = sum(1 << 4 * rank for rank in range(13))
NO_TWOS = (1 << 4 * TWOS) - 1
_CHOP_SIZES = (6, 4, 8, 10, 12)
"""The weakest first."""
_LEVELS = tuple(CHOP_LEVEL.get(size, 0) for size in range(13))


def counts_of(mask: int) -> int:
    """Return the piece that some cards make."""
    pairs = mask - (mask >> 1 & 5 * ONES)
    return (pairs & 3 * ONES) + (pairs >> 2 & 3 * ONES)


def sequence(lowest: int, length: int, each: int) -> int:
    return each * (ONES & (1 << 4 * length) - 1) << 4 * lowest


def fits(piece: int, counts: int) -> bool:
    return (counts + 8 * ONES - piece) & 8 * ONES == 8 * ONES


def is_run(mask: int) -> bool:
    return mask.bit_count() > 1 and not at_least(mask, 2)


def is_chop(mask: int) -> bool:
    return mask.bit_count() > 3 and not is_run(mask)


def is_twos(mask: int) -> bool:
    return mask > NO_TWOS and not is_chop(mask)


def _may_chop(size: int, pile: int, chops: int) -> bool:
    """`chops` is twice the rule `quad_level`, plus 1 if a chop plays only on 2s."""
    level = chops >> 1 if size == 4 else _LEVELS[size]
    return (is_twos(pile) or not chops & 1) and pile.bit_count() <= level + 2 * is_run(pile)


def _higher_pieces(hand: int, pile: int, found: Ints, count: int) -> int:
    """Add the pieces of the pile's own shape that beat it."""
    counts, piece, top = counts_of(hand), counts_of(pile), pile.bit_length() - 1
    highest = counts if at_least(pile, 1).bit_count() == 1 else min(counts, NO_TWOS)
    if not (hand >> top + 1) & (15 >> (top & 3) + 1):
        piece <<= 4  # The hand has no higher suit of the top card's own rank.
    while piece <= highest:
        if fits(piece, counts):
            found[count] = piece
            count += 1
        piece <<= 4
    return count


def _chops_of(counts: int, size: int, found: Ints, count: int) -> int:
    for lowest in range(13 if size == 4 else 13 - size // 2):
        piece = 4 << 4 * lowest if size == 4 else sequence(lowest, size // 2, 2)
        if fits(piece, counts):
            found[count] = piece
            count += 1
    return count


def pieces_that_beat(hand: int, pile: int, chops: int, found: Ints) -> int:
    """List the pieces that beat a pile, weakest first, and return how many there are."""
    count, pairs = _higher_pieces(hand, pile, found, 0), at_least(hand, 2) & NO_TWOS
    if at_least(hand, 4) or pairs & pairs >> 4 & pairs >> 8:
        is_stronger = False
        for size in _CHOP_SIZES:
            if is_stronger if is_chop(pile) else _may_chop(size, pile, chops):
                count = _chops_of(counts_of(hand), size, found, count)
            is_stronger = is_stronger or size == pile.bit_count()
    return count


def _pieces_to_lead(hand: int, found: Ints) -> int:
    count = 0
    for each in range(1, 5):
        ranks = at_least(hand, each)
        while ranks:
            found[count] = piece = each * (ranks & -ranks)
            count, following = count + 1, (ranks & -ranks) << 4
            while each < 3 and following & ranks & NO_TWOS:
                piece, following = piece + each * following, following << 4
                if piece.bit_count() > 2:
                    found[count] = piece
                    count += 1
            ranks &= ranks - 1
    return count


def _in_every_suit(hand: int, piece: int, moves: Ints, start: int) -> int:
    """Add each way to make a piece to the moves, and return how many moves there then are."""
    moves[start], ways = 0, 1
    while piece:
        shift = (piece & -piece).bit_length() - 1 & ~3
        each, held, more = piece >> shift & 15, hand >> shift & 15, 0
        piece, suits, first = piece - (each << shift), held, 0
        while suits:
            if suits.bit_count() == each and first:
                more += ways
                for way in range(ways):
                    moves[start + more + way] = moves[start + way] | suits << shift
            elif suits.bit_count() == each:
                first = suits
            suits = (suits - 1) & held
        for way in range(ways):
            moves[start + way] |= first << shift
        ways += more
    return start + ways


def legal_moves(game: Ints, moves: Ints, pieces: Ints) -> int:
    """List the legal moves, and return how many there are. Any pass is the first."""
    seat, pile = game[TO_MOVE], game[PILE]
    hand, count, moves[0] = game[HANDS + seat], 1 if pile else 0, 0
    least = 8 if game[PASSED] >> seat & 1 else 0  # It is asked only in case it has a long chop.
    many = (
        pieces_that_beat(hand, pile, game[CHOPS], pieces) if pile else _pieces_to_lead(hand, pieces)
    )
    for number in range(many):
        above = pile.bit_length() if pieces[number] == counts_of(pile) else 0
        for place in range(count, _in_every_suit(hand, pieces[number], moves, count)):
            move = moves[place]
            is_allowed = not least or (move.bit_count() >= least and is_chop(move))
            if is_allowed and move >> above and move & game[MUST_LEAD] == game[MUST_LEAD]:
                moves[count] = move
                count += 1
    return count


def _next_with_cards(game: Ints, seat: int, but: int) -> int:
    """Return the first seat on the left that has cards and is not in the mask `but`, or else -1."""
    other = seat
    for _ in range(game[SEATS] - 1):
        other = other + 1 if other + 1 < game[SEATS] else 0
        if game[HANDS + other] and not but >> other & 1:
            return other
    return -1


def _go_out(game: Ints, seat: int, move: int) -> bool:
    """Give a seat its place, and say whether that ends the game."""
    if is_twos(move) and not game[FINISH_ON_TWO]:
        game[PLACES + seat], game[FOULED + seat] = game[SEATS] - game[FOULS], move
        game[FOULS] += 1
    else:
        game[GONE_OUT] += 1
        game[PLACES + seat] = game[GONE_OUT]
    is_won = game[FOR_POINTS] > 0 and game[GONE_OUT] > 0
    return is_won or game[GONE_OUT] + game[FOULS] == game[SEATS] - 1


def play(game: Ints, move: int) -> None:
    """Play a legal move. The seat to move is -1 once the game is over."""
    seat = game[TO_MOVE]
    if not move:
        game[PASSED] |= 1 << seat
        game[SKIPPED] |= 1 << seat
    else:
        game[PILE], game[LAST], game[MUST_LEAD] = move, seat, 0
        game[HANDS + seat] ^= move
        game[PLAYED + seat] |= move
        if not game[LOCKOUT]:
            game[PASSED] = game[SKIPPED] = 0
        elif game[CHOP_AFTER_PASS]:
            game[PASSED] &= ~(1 << seat)
            game[SKIPPED] = 0 if move > NO_TWOS or is_chop(move) else game[PASSED]
        if not game[HANDS + seat] and _go_out(game, seat, move):
            game[TO_MOVE] = -1
            return
    last = game[LAST]
    game[TO_MOVE] = _next_with_cards(game, seat, game[SKIPPED] | 1 << last)
    if game[TO_MOVE] < 0:
        game[TO_MOVE] = last if game[HANDS + last] else _next_with_cards(game, last, 0)
        game[PILE] = game[PASSED] = game[SKIPPED] = 0


def place_of(game: Ints, seat: int) -> int:
    return game[PLACES + seat] or game[GONE_OUT] + 1


def _cost(game: Ints, seat: int) -> int:
    left = game[FOULED + seat] or game[HANDS + seat]
    twos = left >> 4 * TWOS
    cost = left.bit_count() + (twos & 3).bit_count() * game[BLACK_TWO]
    cost += (twos >> 2).bit_count() * game[RED_TWO]
    return cost * game[FROZEN] if game[HANDS + seat].bit_count() == game[DEALT + seat] else cost


def worth(game: Ints, seat: int) -> int:
    """Return a seat's score in a finished game, or else minus its place."""
    if not game[FOR_POINTS]:
        return -place_of(game, seat)
    if place_of(game, seat) > 1:
        return -_cost(game, seat)
    won = 0
    for other in range(game[SEATS]):
        won += _cost(game, other) if other != seat else 0
    return won
