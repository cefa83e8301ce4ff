"""`planner` at Hearts: ducks every trick that it can, and sheds its dangers when it is void."""

from collections.abc import Collection, Sequence

from croupier_bot import Turn
from referee.cards import Card
from referee.games.hearts import JACK
from referee.games.tricks import OF_SUIT, RANK, best_of

QUEEN = "Qs"
_rank = RANK.__getitem__


def planner(turn: Turn) -> int:
    legal = [move.cards[0] for move in turn.moves]
    if turn.moves[0].kind == "pass":
        return legal.index(to_pass(legal))
    gone = {card for pile in turn.piles if pile.name == "taken" for card in pile.cards}
    wants_jack = turn.welcome.rules["jack_of_diamonds"] == "true"
    return legal.index(to_play(legal, turn.hand, turn.pile, gone, wants_jack))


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


def to_play(
    legal: Sequence[Card],
    hand: Sequence[Card],
    trick: Sequence[Card],
    gone: Collection[Card],
    wants_jack: bool,
) -> Card:
    if wants_jack:
        if trick and QUEEN not in trick and (len(trick) == 3 or JACK in trick):
            for card in reversed(legal):
                if JACK in (*trick, card) and best_of((*trick, card)) == card != QUEEN:
                    return card
        legal = [card for card in legal if card != JACK] or legal
    queen_out = QUEEN not in gone and QUEEN not in hand
    if not trick:
        return min(legal, key=lambda card: _risk_of_leading(card, hand, gone, queen_out))
    if legal[0][1] != trick[0][1]:
        return max(legal, key=lambda card: _urge_to_shed(card, hand, queen_out))
    best = RANK[best_of(trick)]
    under = [card for card in legal if RANK[card] < best]
    if QUEEN in under:
        return QUEEN
    others = [card for card in legal if card != QUEEN] or legal
    harmless = not any(card[1] == "h" or card == QUEEN for card in trick)
    if harmless and (len(trick) == 3 or not gone):
        return max(others, key=_rank)  # A trick that costs nothing takes a high card with it.
    if under:
        return max(under, key=_rank)
    return max(others, key=_rank) if len(trick) == 3 else min(others, key=_rank)


def _risk_of_leading(
    card: Card, hand: Sequence[Card], gone: Collection[Card], queen_out: bool
) -> float:
    out = [each for each in OF_SUIT[card[1]] if each not in gone and each not in hand]
    below = sum(RANK[each] < RANK[card] for each in out)
    risk = (below + 0.5) / (len(out) + 0.5) + 0.02 * _length(hand, card[1])
    if card[1] != "s":
        return risk
    if RANK[card] >= RANK[QUEEN]:
        return risk + 2 * (queen_out or card == QUEEN)
    exposed = any(each[1] == "s" and RANK[each] >= RANK[QUEEN] for each in hand)
    return risk + (0.3 if exposed else -0.5 * queen_out)  # Low spades draw the queen out.


def _urge_to_shed(card: Card, hand: Sequence[Card], queen_out: bool) -> float:
    if card == QUEEN or (queen_out and card[1] == "s" and RANK[card] > RANK[QUEEN]):
        return 100 + (card == QUEEN)
    return RANK[card] + 2 * (card[1] == "h") - 0.7 * _length(hand, card[1])
