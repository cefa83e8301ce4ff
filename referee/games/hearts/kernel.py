"""Hearts from its first trick to its end, on integers alone, so that it can be compiled.

It is a second copy of `HeartsState`, with no events and no passing. A test plays both under every
rule. Each card is a bit of a mask, in the order of the deck, and a move is its card's bit.
"""

from collections.abc import Iterable

from referee.cards import DECK, Card
from referee.integers import Ints

# A game is an array. Each of the first two places begins a number for each seat.
HANDS, TAKEN = 0, 4
TO_MOVE, TRICK, BEST, WINNER, GONE = range(8, 13)
COUNTS_JACK, MOON_RULE, QUEEN_BREAKS, FIRST_TRICK_POINTS, SIZE = range(13, 18)
MOON_RULES = ("add", "subtract", "none")

_BIT = {card: 1 << place for place, card in enumerate(DECK)}


def mask_of(cards: Iterable[Card]) -> int:
    return sum(map(_BIT.__getitem__, cards))


SPADES, HEARTS = (mask_of(card for card in DECK if card[1] == suit) for suit in "sh")
QUEEN, JACK, _OPENER = (_BIT[card] for card in ("Qs", "Jd", "2c"))


def suit_of(card: int) -> int:
    """Return the mask of all the cards of its suit."""
    return SPADES << (card.bit_length() - 1 & 3)


def legal_cards(game: Ints) -> int:
    hand, gone = game[HANDS + game[TO_MOVE]], game[GONE]
    if game[TRICK]:
        allowed = hand & suit_of(game[BEST])
        if not (allowed or gone or game[FIRST_TRICK_POINTS]):
            allowed = hand & ~(HEARTS | QUEEN)
    elif not gone:
        allowed = _OPENER
    else:
        allowed = hand if gone & (HEARTS | QUEEN * game[QUEEN_BREAKS]) else hand & ~HEARTS
    return allowed or hand


def play(game: Ints, card: int) -> None:
    """Play a legal card. The seat to move is -1 once the game is over."""
    seat = game[TO_MOVE]
    if not game[TRICK] or (card > game[BEST] and card & suit_of(game[BEST])):
        game[BEST], game[WINNER] = card, seat
    game[HANDS + seat] ^= card
    game[TRICK] |= card
    game[TO_MOVE] = seat + 1 & 3
    if game[TRICK].bit_count() == 4:
        winner = game[WINNER]
        game[TAKEN + winner] |= game[TRICK]
        game[GONE] |= game[TRICK]
        game[TRICK], game[TO_MOVE] = 0, winner if game[HANDS + winner] else -1


def _points(taken: int) -> int:
    return (taken & HEARTS).bit_count() + (13 if taken & QUEEN else 0)


def worth(game: Ints, seat: int) -> int:
    """Return a seat's score in a finished game."""
    points = _points(game[TAKEN + seat])
    for each in range(4):
        if _points(game[TAKEN + each]) == 26 and game[MOON_RULE] < 2:
            points = -points if game[MOON_RULE] else 26 - points
    return (10 if game[COUNTS_JACK] and game[TAKEN + seat] & JACK else 0) - points
