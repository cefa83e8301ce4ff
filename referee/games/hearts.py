"""Hearts for four: avoid taking hearts and the queen of spades."""

from collections.abc import Sequence

from referee.cards import DECK, Card, Cards, Hands
from referee.game import (
    NOBODY,
    Counter,
    Event,
    Features,
    Game,
    Move,
    NumberOption,
    Option,
    Rules,
    Scoring,
    State,
    View,
)
from referee.games import tricks
from referee.games.tricks import SEATS

PASSED = 3
MOON = 26
DIRECTIONS = (1, 3, 2, 0)
"""Seats to the left that cards are passed, game by game: left, right, across, and no pass."""
POINTS = {card: 13 if card == "Qs" else int(card[1] == "h") for card in DECK}

GUIDE = """\
Each of four players is dealt 13 cards. With passing on, each first passes three of them: to the \
left, to the right and across in turn, with no pass in every fourth game.

The 2 of clubs leads the first trick. Players must follow suit if they can, and the highest card \
of the suit that was led takes the trick and leads next. Aces are high. Hearts cannot be led until \
one has been played, and no points can go on the first trick, unless a hand holds nothing else.

Each heart costs 1 point and the queen of spades 13. A player who takes all 26 shoots the moon: \
it costs them nothing, and everyone else 26. A score is minus the points."""


class Hearts(Game):
    name = "hearts"
    summary = "follow suit, and avoid taking hearts and the queen of spades"
    seats = range(4, 5)
    games = 4
    max_moves = 64
    guide = GUIDE
    options = (
        Option("passing", (True, False), "each seat passes three cards before play"),
        NumberOption(
            "target", 0, 0, 1000, "a match ends once a seat has this many points; 0: never"
        ),
    )

    def features(self, rules: Rules, seats: int) -> Features:
        return Features(scoring=Scoring(worst=-MOON, lead=0.5), ends_matches=bool(rules["target"]))

    def deal(self, deck: Cards, seats: int) -> Hands:
        return tricks.deal(deck)

    def start(self, hands: Hands, rules: Rules, previous: State | None) -> State:
        assert previous is None or isinstance(previous, HeartsState)
        return HeartsState(hands, rules, previous)

    def describe(self, event: Event) -> str:
        who, cards = f"seat {event.seat}", event.cards_text
        match event.kind:
            case "choose":
                return f"{who} chooses {cards} to pass"
            case "give":
                return f"{who} passes {cards} to seat {event.target}"
            case "trick":
                return f"{who} takes the trick, with {event.value} point{'s' * (event.value != 1)}"
        return super().describe(event)

    def describe_counter(self, counter: Counter) -> str:
        if counter.name == "direction":
            return f"passing {('left', 'across', 'right')[counter.value - 1]}"
        return super().describe_counter(counter)


class HeartsState(tricks.TrickState):
    def __init__(self, hands: Hands, rules: Rules, previous: "HeartsState | None") -> None:
        super().__init__(hands)
        self.number: int = previous.number + 1 if previous else 0
        self.earlier: Sequence[int] = previous.totals() if previous else (0,) * 4
        self.target = int(rules["target"])
        self.direction = DIRECTIONS[self.number % 4] if rules["passing"] else 0
        self.passing: list[Cards] = [() for _ in SEATS]
        self.points = [0 for _ in SEATS]
        self.to_move = 0 if self.direction else self._holder("2c")

    def _holder(self, card: Card) -> int:
        return next(seat for seat in SEATS if card in self.hands[seat])

    def moves(self) -> Sequence[Move]:
        hand, first_trick = self.hands[self.to_move], not any(self.taken)
        if self.direction:
            return [Move(f"pass {card}", (card,), "pass") for card in hand]
        if self.trick:
            allowed = self.following()
            if first_trick and not allowed:
                allowed = [card for card in hand if not POINTS[card]]
        elif first_trick:
            allowed = ["2c"]
        else:
            broken = self.has_been_taken("h")
            allowed = [card for card in hand if broken or card[1] != "h"]
        return tricks.plays(allowed or hand)

    def play(self, move: Move) -> Sequence[Event]:
        return self._pass(move.cards[0]) if self.direction else self.play_card(move.cards[0])

    def take(self, winner: int, trick: Cards) -> int:
        points = sum(map(POINTS.__getitem__, trick))
        self.points[winner] += points
        return points

    def _pass(self, card: Card) -> list[Event]:
        """Nobody sees what they are given until everyone has chosen."""
        seat = self.to_move
        self.give_up(seat, card)
        self.passing[seat] += (card,)
        events = [Event("choose", seat, (card,), seen_by=(seat,))]
        self.to_move += len(self.passing[seat]) == PASSED
        if self.to_move in SEATS:
            return events
        for giver, cards in enumerate(self.passing):
            taker = (giver + self.direction) % 4
            self.hands[taker] = tricks.in_order(self.hands[taker] + cards)
            events.append(Event("give", giver, cards, taker, seen_by=(giver, taker)))
        self.passing = [() for _ in SEATS]
        self.direction, self.to_move = 0, self._holder("2c")
        return events

    def view(self, seat: int) -> View:
        counters = [Counter("points", s, points) for s, points in enumerate(self.points)]
        if self.number:
            counters += [Counter("total", s, points) for s, points in enumerate(self.earlier)]
        if self.direction:
            counters.append(Counter("direction", NOBODY, self.direction))
        return View(self.piles(seat, ("passing", self.passing)), counters)

    def scores(self) -> Sequence[int]:
        return [points - MOON if MOON in self.points else -points for points in self.points]

    def totals(self) -> Sequence[int]:
        return [before - score for before, score in zip(self.earlier, self.scores(), strict=True)]

    def ends_match(self) -> bool:
        totals = sorted(self.totals())
        return totals[-1] >= self.target and totals[0] < totals[1]
