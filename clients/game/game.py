"""A small card game. Change it, and run `croupier check FILE_NAME` to test it."""

from collections.abc import Sequence

from referee.cards import RANKS, Cards, Hands
from referee.game import (
    NOBODY,
    Counter,
    Event,
    Features,
    Game,
    Move,
    Pile,
    Rules,
    Scoring,
    State,
    View,
)

HAND = 5


class MyGame(Game):
    name = "GAME_NAME"
    summary = "play a card each, and the highest takes the trick"
    guide = (
        f"Each player is dealt {HAND} cards, and plays any one of them in turn. The first card of "
        "the highest rank takes the trick, for 1 point, and its player leads next. Aces are high."
    )
    seats = range(2, 5)
    stocks = 1  # The cards that are not dealt.

    def features(self, rules: Rules, seats: int) -> Features:
        return Features(scoring=Scoring(worst=0))

    def deal(self, deck: Cards, seats: int) -> Hands:
        dealt = seats * HAND
        return (*(deck[seat:dealt:seats] for seat in range(seats)), deck[dealt:])

    def start(self, hands: Hands, rules: Rules, previous: State | None) -> State:
        return MyState(hands)


def rank(card: str) -> int:
    return RANKS.index(card[0])


class MyState(State):
    """One game in progress."""

    def __init__(self, hands: Hands) -> None:
        *self.hands, self.stock = (sorted(hand, key=lambda c: (rank(c), c)) for hand in hands)
        self.trick: list[str] = []
        self.played: list[str] = []
        self.tricks = [0] * len(self.hands)
        self.to_move = 0
        # An event's cards are hidden, unless it is public or names the seats that see them.
        self.opening = [Event("deal", s, tuple(h), seen_by=(s,)) for s, h in enumerate(self.hands)]

    def moves(self) -> Sequence[Move]:
        return [Move(card, (card,), "play") for card in self.hands[self.to_move]]

    def play(self, move: Move) -> Sequence[Event]:
        seat, seats = self.to_move, len(self.hands)
        self.hands[seat].remove(move.cards[0])
        self.trick += move.cards
        self.to_move = (seat + 1) % seats
        events = [Event("play", seat, move.cards, public=True)]
        if len(self.trick) == seats:
            winner = (self.to_move + self.trick.index(max(self.trick, key=rank))) % seats
            self.tricks[winner] += 1
            self.played, self.trick = self.played + self.trick, []
            self.to_move = winner if self.hands[winner] else NOBODY
            events.append(Event("takes the trick", winner))
        return events

    def view(self, seat: int) -> View:
        """Build up only what this seat may know. Every card is counted in one pile."""
        piles = [
            Pile("hand", owner, len(hand), tuple(hand) if owner == seat else ())
            for owner, hand in enumerate(self.hands)
        ]
        piles.append(Pile("pile", NOBODY, len(self.trick), tuple(self.trick)))
        piles.append(Pile("played", NOBODY, len(self.played), tuple(self.played)))
        piles.append(Pile("stock", NOBODY, len(self.stock)))
        return View(piles, [Counter("tricks", s, taken) for s, taken in enumerate(self.tricks)])

    def scores(self) -> Sequence[int]:
        return self.tricks
