"""Makes up the earlier tricks of a game, so that a chosen hand is to play to a chosen trick."""

from collections import Counter
from collections.abc import Callable, Sequence

from referee.cards import DECK, Card, Hands
from referee.game import Position, RandomSource, State
from referee.games.sampling import mixed
from referee.games.tricks import SEATS, best_of, in_order

_TRIES = 3000
_DISCARDS = 0.08
"""How often a seat is made to lack the suit that was led, which is what breaks a guarded suit."""


def arrange_tricks(
    position: Position,
    rng: RandomSource,
    start: Callable[[Hands], State],
    trump: str = "",
    opener: Card = "",
) -> tuple[Hands, list[Card]] | None:
    """Return a deal and the cards played from it, or None if no legal play was found.

    Seat 0 leads first, with `opener` if there is one. `start` gives a state at that lead.
    """
    if len(position.hand) > 13 or len(position.pile) > 3:
        raise ValueError("a hand has at most 13 cards, and a trick that is open at most 3")
    for _ in range(_TRIES):
        hands, played = _made_up(position, rng, trump, opener)
        if _is_legal(start(hands), played, position):
            return hands, played
    return None


def _made_up(
    position: Position, rng: RandomSource, trump: str, opener: Card
) -> tuple[Hands, list[Card]]:
    """Return a deal and a line of play that may well be legal. The real rules are the judge."""
    pool = mixed((card for card in DECK if card not in (*position.hand, *position.pile)), rng)
    hands: list[list[Card]] = [[] for _ in SEATS]
    lacks: list[set[str]] = [set() for _ in SEATS]
    played, leader = list[Card](), 0

    def take(seat: int, fits: Callable[[Card], bool]) -> Card:
        allowed = [card for card in pool if card[1] not in lacks[seat]] or pool
        pool.remove(card := next(filter(fits, allowed), allowed[0]))
        hands[seat].append(card)
        return card

    for _ in range(13 - len(position.hand)):
        left = Counter(card[1] for card in pool)
        wanted = {opener} if opener in pool else {card for card in pool if left[card[1]] >= 4}
        if len(played) < 16:  # The guarded suits seldom can be led so early.
            wanted = {card for card in wanted if card[1] != (trump or "h")} or wanted
        trick = [take(leader, wanted.__contains__)]
        for seat in ((leader + step) % 4 for step in (1, 2, 3)):
            led, follows = trick[0][1], rng.random() > _DISCARDS
            trick.append(take(seat, {c for c in pool if (c[1] == led) == follows}.__contains__))
            if trick[-1][1] != led:
                lacks[seat].add(led)
        played += trick
        leader = (leader + trick.index(best_of(trick, trump))) % 4
    for step, card in enumerate(position.pile):
        hands[seat := (leader + step) % 4].append(card)
        lacks[seat] |= {position.pile[0][1]} - {card[1]}
    hands[(leader + len(position.pile)) % 4] += position.hand
    for seat in sorted(SEATS, key=lambda seat: -len(lacks[seat])):
        avoided = set().union(*lacks)
        while len(hands[seat]) < 13:
            take(seat, {card for card in pool if card[1] in avoided}.__contains__)
    return tuple(map(in_order, hands)), [*played, *position.pile]


def _is_legal(state: State, played: Sequence[Card], position: Position) -> bool:
    for card in played:
        if not (move := next((each for each in state.moves() if each.text == card), None)):
            return False
        state.play(move)
    seen = (pile.cards for pile in state.view(state.to_move).piles if pile.name == "hand")
    return any(set(cards) == set(position.hand) for cards in seen)
