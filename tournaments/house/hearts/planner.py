"""`planner` at Hearts: ducks every trick that it can, and sheds its dangers when it is void."""

from collections.abc import Collection, Sequence

from croupier_bot import Turn
from referee.cards import DECK, Card
from referee.games.hearts.kernel import mask_of
from referee.games.tricks import RANK, best_of
from tournaments.house.hearts.tactics import to_play

QUEEN = "Qs"


def planner(turn: Turn) -> int:
    legal = [move.cards[0] for move in turn.moves]
    if turn.moves[0].kind == "pass":
        return legal.index(to_pass(legal))
    gone = {card for pile in turn.piles if pile.name == "taken" for card in pile.cards}
    wants_jack = turn.welcome.rules["jack_of_diamonds"] == "true"
    return legal.index(card_to_play(legal, turn.hand, turn.pile, gone, wants_jack))


def _length(hand: Sequence[Card], suit: str) -> int:
    return "".join(hand).count(suit)


def to_pass(hand: Sequence[Card]) -> Card:
    """Choose a high card of a short suit. Low spades are kept, as they guard against the queen."""

    def danger(card: Card) -> float:
        length = _length(hand, card[1])
        if card[1] == "s":
            return 30 * (RANK[card] >= RANK[QUEEN] and length < 5) - 10
        return RANK[card] - 1.5 * length + (card[1] == "h")

    return max(hand, key=danger)


def card_to_play(
    legal: Sequence[Card],
    hand: Sequence[Card],
    trick: Sequence[Card],
    gone: Collection[Card],
    wants_jack: bool,
) -> Card:
    best = mask_of([best_of(trick)]) if trick else 0
    card = to_play(mask_of(legal), mask_of(hand), mask_of(trick), best, mask_of(gone), wants_jack)
    return DECK[card.bit_length() - 1]
