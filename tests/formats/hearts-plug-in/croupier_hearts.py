"""Hearts for four: avoid taking hearts and the queen of spades. The fewest points win a game."""

from collections.abc import Sequence

from referee.cards import DECK, RANKS, Card, Cards, Hands
from referee.game import NOBODY, Counter, Event, Game, Move, Option, Pile, Rules, State, View

SEATS = range(4)
PASSED = 3
DIRECTIONS = (1, 3, 2, 0)
"""Seats to the left that cards are passed, game by game: left, right, across, and no pass."""


def points(card: Card) -> int:
    return 13 if card == "Qs" else card[1] == "h"


class Hearts(Game):
    name = "hearts"
    summary = "follow suit, and avoid taking hearts and the queen of spades"
    seats = range(4, 5)
    games = 4
    options = (Option("passing", (True, False), "each seat passes three cards before play"),)

    def deal(self, deck: Cards, seats: int) -> Hands:
        return tuple(tuple(sorted(deck[seat::seats], key=DECK.index)) for seat in SEATS)

    def start(self, hands: Hands, rules: Rules, previous: State | None) -> State:
        number = previous.number + 1 if isinstance(previous, HeartsState) else 0
        return HeartsState(hands, number, DIRECTIONS[number % 4] if rules["passing"] else 0)


class HeartsState(State):
    def __init__(self, hands: Hands, number: int, direction: int) -> None:
        self.number = number
        self._direction = direction
        self._hands = [sorted(hand, key=DECK.index) for hand in hands]
        self._passing: list[list[Card]] = [[] for _ in SEATS]
        self._trick: list[Card] = []
        self._taken: list[list[Card]] = [[] for _ in SEATS]
        self.opening = [Event("deal", seat, hands[seat], seen_by=(seat,)) for seat in SEATS]
        self.to_move = 0 if direction else self._holder("2c")

    def _holder(self, card: Card) -> int:
        return next(seat for seat in SEATS if card in self._hands[seat])

    def moves(self) -> Sequence[Move]:
        hand = self._hands[self.to_move]
        if self._direction:
            return [Move(f"pass {card}", (card,), "pass") for card in hand]
        harmless = [card for card in hand if not points(card)]
        first_trick = not any(self._taken)
        if self._trick:
            following = [card for card in hand if card[1] == self._trick[0][1]]
            allowed = following or (harmless if first_trick else hand)
        elif first_trick:
            allowed = ["2c"]
        else:
            broken = any(card[1] == "h" for cards in self._taken for card in cards)
            allowed = [card for card in hand if broken or card[1] != "h"]
        return [Move(card, (card,), "play") for card in allowed or hand]

    def play(self, move: Move) -> Sequence[Event]:
        seat, card = self.to_move, move.cards[0]
        self._hands[seat].remove(card)
        if self._direction:
            return self._pass(seat, card)
        self._trick.append(card)
        self.to_move = (seat + 1) % 4
        events = [Event("play", seat, (card,), public=True)]
        if len(self._trick) == 4:
            following = [each for each in self._trick if each[1] == self._trick[0][1]]
            best = max(following, key=lambda each: RANKS.index(each[0]))
            winner = (self.to_move + self._trick.index(best)) % 4
            events.append(Event("trick", winner, value=sum(map(points, self._trick))))
            self._taken[winner] += self._trick
            self._trick = []
            self.to_move = winner if self._hands[winner] else NOBODY
        return events

    def _pass(self, seat: int, card: Card) -> list[Event]:
        """Nobody sees what they are given until everyone has chosen."""
        self._passing[seat].append(card)
        events = [Event("choose", seat, (card,), seen_by=(seat,))]
        self.to_move += len(self._passing[seat]) == PASSED
        if self.to_move in SEATS:
            return events
        for giver, cards in enumerate(self._passing):
            taker = (giver + self._direction) % 4
            self._hands[taker] = sorted(self._hands[taker] + cards, key=DECK.index)
            events.append(Event("give", giver, tuple(cards), taker, seen_by=(giver, taker)))
            cards.clear()
        self._direction, self.to_move = 0, self._holder("2c")
        return events

    def view(self, seat: int) -> View:
        piles = [Pile("pile", NOBODY, len(self._trick), tuple(self._trick))]
        for name, private in (("hand", self._hands), ("passing", self._passing)):
            for owner, cards in enumerate(private):
                piles.append(Pile(name, owner, len(cards), tuple(cards) if owner == seat else ()))
        piles += [Pile("taken", s, len(cards), tuple(cards)) for s, cards in enumerate(self._taken)]
        return View(piles, [Counter("points", s, score) for s, score in enumerate(self._points())])

    def _points(self) -> list[int]:
        return [sum(map(points, cards)) for cards in self._taken]

    def places(self) -> Sequence[int]:
        scores = self._points()
        if 26 in scores:  # Shooting the moon: everyone else takes the points.
            scores = [26 - score for score in scores]
        return [1 + sum(other < score for other in scores) for score in scores]
