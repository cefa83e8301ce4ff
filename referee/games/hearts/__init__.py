"""Hearts for four: avoid taking hearts and the queen of spades."""

from collections.abc import Sequence
from functools import partial
from typing import Self

from referee.cards import DECK, Card, Cards, Hands
from referee.game import (
    HIDDEN,
    NOBODY,
    Arrangement,
    Counter,
    Encoding,
    Event,
    Features,
    Game,
    Move,
    NumberOption,
    Option,
    Position,
    RandomSource,
    Rules,
    Scoring,
    Seen,
    State,
    View,
)
from referee.games import tricks
from referee.games.hearts.kernel import MOON_RULES, mask_of
from referee.games.hearts.lessons import Lessons
from referee.games.sampling import deal_out, mixed
from referee.games.trick_positions import arrange_tricks
from referee.games.tricks import SEATS

PASSED = 3
MOON = 26
JACK, JACK_BONUS = "Jd", 10
DIRECTIONS = (1, 3, 2, 0)
"""Seats to the left that cards are passed, game by game: left, right, across, and no pass."""
POINTS = {card: 13 if card == "Qs" else int(card[1] == "h") for card in DECK}
_PASSES = {card: Move(f"pass {card}", (card,), "pass") for card in DECK}


class HeartsState(tricks.TrickState):
    def __init__(self, hands: Hands, rules: Rules, number: int, earlier: Sequence[int]) -> None:
        """`number` counts from 0, and `earlier` is each seat's points so far in the match."""
        super().__init__(hands)
        self.number, self.earlier = number, earlier
        self.target = int(rules["target"])
        self.counts_jack, self.moon = bool(rules["jack_of_diamonds"]), rules["moon"]
        self.queen_breaks = bool(rules["queen_breaks_hearts"])
        self.first_trick_points = bool(rules["first_trick_points"])
        self.direction = DIRECTIONS[self.number % 4] if rules["passing"] else 0
        self.passing: list[Cards] = [() for _ in SEATS]
        self.points = [0 for _ in SEATS]
        self.to_move = 0 if self.direction else self._holder("2c")

    def clone(self) -> Self:
        return self.copy_with("hands", "taken", "passing", "points")

    def as_numbers(self) -> list[int]:
        """Return the game as `kernel.py` holds it. Any passing must be over."""
        best = [tricks.best_of(self.trick)] if self.trick else []
        winner = (self.to_move + self.trick.index(best[0]) - len(self.trick)) % 4 if best else 0
        return [
            *map(mask_of, (*self.hands, *self.taken)),
            *(self.to_move, mask_of(self.trick), mask_of(best), winner, mask_of(self.gone)),
            *(self.counts_jack, MOON_RULES.index(str(self.moon))),
            *(self.queen_breaks, self.first_trick_points),
        ]

    def _holder(self, card: Card) -> int:
        return next(seat for seat in SEATS if card in self.hands[seat])

    def moves(self) -> Sequence[Move]:
        hand, first_trick = self.hands[self.to_move], not any(self.taken)
        if self.direction:
            return [_PASSES[card] for card in hand]
        if self.trick:
            allowed = self.following()
            if first_trick and not (allowed or self.first_trick_points):
                allowed = [card for card in hand if not POINTS[card]]
        elif first_trick:
            allowed = ["2c"]
        else:
            broken = self.has_been_taken("h") or (self.queen_breaks and "Qs" in self.gone)
            allowed = [card for card in hand if broken or card[1] != "h"]
        return tricks.plays(allowed or hand)

    def play(self, move: Move) -> Sequence[Event]:
        return self._pass(move.cards[0]) if self.direction else self.play_card(move.cards[0])

    def take(self, winner: int, trick: Cards) -> int:
        points = sum(map(POINTS.__getitem__, trick))
        self.points[winner] += points
        return points

    def _pass(self, card: Card) -> list[Event]:
        """Set one card aside to pass. Nobody sees what they are given until everyone has chosen."""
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
            totals = self.totals() if self.to_move == NOBODY else self.earlier
            counters += [Counter("total", s, points) for s, points in enumerate(totals)]
        if self.direction:
            counters.append(Counter("direction", NOBODY, self.direction))
        return View(self.piles(seat, ("passing", self.passing)), counters)

    def scores(self) -> Sequence[int]:
        points = self.points
        if MOON in points and self.moon == "add":
            points = [MOON - each for each in points]
        elif MOON in points and self.moon == "subtract":
            points = [-each for each in points]
        bonus = JACK_BONUS if self.counts_jack else 0
        return [bonus * (JACK in self.taken[seat]) - points[seat] for seat in SEATS]

    def totals(self) -> Sequence[int]:
        return [before - score for before, score in zip(self.earlier, self.scores(), strict=True)]

    def ends_match(self) -> bool:
        totals = sorted(self.totals())
        return totals[-1] >= self.target and totals[0] < totals[1]


class Hearts(Game, Lessons):
    name = plays_like = "hearts"
    state_class = HeartsState
    summary = "follow suit, and avoid taking hearts and the queen of spades"
    seats = range(4, 5)
    games = 4
    max_moves = 64
    options = (
        Option("passing", (True, False), "each seat passes three cards before play"),
        NumberOption(
            "target", 0, 0, 1000, "a match ends once a seat has this many points; 0: never"
        ),
        Option("jack_of_diamonds", (False, True), "whoever takes Jd gets 10 points off"),
        Option(
            "moon", ("add", "subtract", "none"), "add 26 to the others, or take 26 off your own"
        ),
        Option("queen_breaks_hearts", (False, True), "hearts may also be led once Qs is gone"),
        Option("first_trick_points", (False, True), "points may go on the first trick"),
    )
    later_options = ("jack_of_diamonds", "moon", "queen_breaks_hearts", "first_trick_points")

    def features(self, rules: Rules, seats: int) -> Features:
        return Features(scoring=Scoring(worst=-MOON, lead=0.5), ends_matches=bool(rules["target"]))

    def deal(self, deck: Cards, seats: int) -> Hands:
        return tricks.deal(deck)

    def start(self, hands: Hands, rules: Rules, previous: State | None) -> State:
        if not isinstance(previous, HeartsState):
            return self.state_class(hands, rules, 0, (0,) * 4)
        return self.state_class(hands, rules, previous.number + 1, previous.totals())

    def imagine(self, rules: Rules, seen: Seen, rng: RandomSource) -> tuple[State, Sequence[Move]]:
        is_passing = seen.counter("direction", NOBODY)
        dealt, passed = _while_passing(seen, rng) if is_passing else _in_play(rules, seen, rng)
        totals = [seen.counter("total", seat) for seat in SEATS]
        state = self.state_class(tuple(map(tricks.in_order, dealt)), rules, seen.number - 1, totals)
        played = (event.cards[0] for event in seen.events if event.kind == "play")
        return state, [
            *(_PASSES[card] for cards in passed for card in cards),
            *tricks.plays(played),
        ]

    def arrange(
        self, rules: Rules, seats: int, position: Position, rng: RandomSource
    ) -> Arrangement:
        """A whole hand with no pile is to pass, if there is passing."""
        if position.after:
            raise ValueError("in Hearts the trick is the only earlier play that can be chosen")
        if len(position.hand) == 13 and not position.pile and rules["passing"]:
            rest = tuple(mixed((card for card in DECK if card not in position.hand), rng))
            hands = (position.hand, rest[:13], rest[13:26], rest[26:])
            return Arrangement(self.start(hands, rules, None), [])
        if len(position.hand) < 13 and "2c" in (*position.hand, *position.pile):
            raise ValueError("2c opens the first trick, so it is gone before any hand is short")

        def start(hands: Hands) -> State:
            return self.state_class(hands, rules, DIRECTIONS.index(0), (0,) * 4)

        if not (found := arrange_tricks(position, rng, start, opener="2c")):
            raise ValueError(
                "no legal play leads to it. The first trick opens with 2c, a seat must follow suit "
                "if it can, and hearts cannot be led until one has been played"
            )
        return Arrangement(start(found[0]), found[1], number=DIRECTIONS.index(0) + 1)

    def encoding(self, rules: Rules, seats: int) -> Encoding:
        actions = [*DECK, *(move.text for move in _PASSES.values())]
        counters = {"points": MOON, "total": 100, "direction": 3}
        return Encoding(actions, [*tricks.PILES, ("passing", 0)], counters)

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
        if counter.name == "points":
            return f"took {counter.value}"
        return super().describe_counter(counter)


def _while_passing(seen: Seen, rng: RandomSource) -> tuple[list[list[Card]], list[Sequence[Card]]]:
    """Return each seat's hand as dealt, and the cards that it has chosen to pass."""
    mine, chosen = seen.events[seen.seat].cards, [e for e in seen.events if e.kind == "choose"]
    holders = {card: 1 << seen.seat if card in mine else 15 & ~(1 << seen.seat) for card in DECK}
    dealt = deal_out(holders, [13] * 4, rng)
    passed: list[Sequence[Card]] = [hand[:PASSED] for hand in dealt[: seen.seat]]
    return dealt, [*passed, [event.cards[0] for event in chosen if event.seat == seen.seat]]


def possible_holders(rules: Rules, seen: Seen) -> dict[Card, int]:
    gifts = (event for event in seen.events if event.kind == "give")
    known = {card: gift.target for gift in gifts for card in gift.cards if card != HIDDEN}
    return tricks.possible_holders(seen, partial(_lacking, rules), known)


def _in_play(
    rules: Rules, seen: Seen, rng: RandomSource
) -> tuple[list[list[Card]], list[Sequence[Card]]]:
    gifts = [event for event in seen.events if event.kind == "give"]
    hands = tricks.imagine_hands(seen, rng, possible_holders(rules, seen))
    passed: list[Sequence[Card]] = [
        mixed(hands[gift.target], rng)[:PASSED] if HIDDEN in gift.cards else gift.cards
        for gift in gifts
    ]
    for gift, cards in zip(gifts, passed, strict=True):
        hands[gift.target] = [card for card in hands[gift.target] if card not in cards]
        hands[gift.seat] += cards
    return hands, passed


def _lacking(rules: Rules, earlier: Sequence[Card], trick: Cards, card: Card) -> list[Card]:
    if not earlier and POINTS[card] and not rules["first_trick_points"]:
        return [each for each in DECK if not POINTS[each]]
    if rules["queen_breaks_hearts"] and "Qs" in earlier:
        return []
    return tricks.led_unbroken("h", earlier, trick, card)
