"""Ledge (beggar-my-neighbour): flip cards, and pay for pictures. It has no decisions."""

import re
from collections import deque
from collections.abc import Sequence
from itertools import islice
from typing import Self

from referee.cards import DECK, Cards, Hands
from referee.game import (
    NOBODY,
    Counter,
    Encoding,
    Event,
    Game,
    Move,
    Pile,
    RandomSource,
    Rules,
    Seen,
    State,
    View,
)
from referee.games.sampling import mixed

TRIES = {"J": 1, "Q": 2, "K": 3, "A": 4}
FLIP = (Move("flip", (), "flip"),)

_SYMBOL = {card: card[0] if card[0] in TRIES else "-" for card in DECK}
_FLIPS = [{c: Event("flip", seat, (c,), public=True) for c in DECK} for seat in range(10)]
_STACKS = [[Pile("stack", seat, size) for size in range(53)] for seat in range(10)]

GUIDE = """\
The whole deck is dealt into face-down stacks that nobody may look at. Players flip their top \
card onto the pile in turn until a picture appears.

The next player then has 1, 2, 3 or 4 tries, for a J, Q, K or A, to flip a picture of their own \
and pass the demand on. If none comes, the player of the last picture puts the pile under their \
stack and flips next.

A player with no cards is out, and the last one in wins. If a position repeats, the game is \
drawn among those still in."""


class Ledge(Game):
    name = plays_like = "ledge"
    summary = "beggar-my-neighbour: no decisions, so no bot can be better than another"
    seats = range(2, 11)
    guide = GUIDE
    has_decisions = False

    def deal(self, deck: Cards, seats: int) -> Hands:
        return tuple(deck[seat::seats] for seat in range(seats))

    def start(self, hands: Hands, rules: Rules, previous: State | None) -> State:
        return LedgeState(hands)

    def imagine(self, rules: Rules, seen: Seen, rng: RandomSource) -> tuple[State, Sequence[Move]]:
        """Return a deal that agrees with the flips so far.

        A seat's first flips are its stack as it was dealt.
        """
        flips = [event for event in seen.events if event.kind == "flip"]
        unseen = iter(mixed(sorted(set(DECK) - {flip.cards[0] for flip in flips}), rng))
        hands = []
        for deal in seen.events[: seen.seats]:
            known = [flip.cards[0] for flip in flips if flip.seat == deal.seat][: len(deal.cards)]
            hands.append((*known, *islice(unseen, len(deal.cards) - len(known))))
        return LedgeState(tuple(hands)), FLIP * len(flips)

    def encoding(self, rules: Rules, seats: int) -> Encoding:
        return Encoding(["flip"], [("pile", None)], {"tries": 4})

    def describe(self, event: Event) -> str:
        match event.kind:
            case "flip":
                return f"seat {event.seat} flips {event.cards_text}"
            case "claim":
                return f"seat {event.seat} claims {event.value} cards"
            case "out":
                return f"seat {event.seat} is out, in place {event.value}"
            case "draw":
                return "the position repeats: a draw"
        return super().describe(event)

    def parse_deal(self, hands: Sequence[str]) -> Hands:
        """Read a deal, or a pattern such as `--J-Q`, whose suits and plain cards are filled in in
        deck order.
        """
        # Word processors turn two hyphens into a dash.
        patterns = [re.sub("[–—]", "--", "".join(hand.split())).upper() for hand in hands]
        if not all(re.fullmatch("[-JQKA]+", pattern) for pattern in patterns):
            return super().parse_deal(hands)
        supply = {symbol: [c for c in DECK if _SYMBOL[c] == symbol] for symbol in "-JQKA"}
        for symbol, cards in supply.items():
            count = "".join(patterns).count(symbol)
            if count != len(cards):
                raise ValueError(f"the pattern has {count} of {symbol!r}; a deck has {len(cards)}")
        return tuple(tuple(supply[symbol].pop(0) for symbol in pattern) for pattern in patterns)


class LedgeState(State):
    def __init__(self, hands: Hands) -> None:
        self._stacks = [deque(hand) for hand in hands]
        self._pile: Cards = ()
        self._claimant = NOBODY
        self._tries = 0
        self._places = [1] * len(hands)
        self._still_in = len(hands)
        self.to_move = 0
        self._seen = {self._position()}
        self.opening = [Event("deal", seat, hand) for seat, hand in enumerate(hands)]

    def clone(self) -> Self:
        twin = self.copy_with("_places", "_seen")
        twin._stacks = [stack.copy() for stack in self._stacks]
        return twin

    def moves(self) -> Sequence[Move]:
        return FLIP

    def play(self, move: Move) -> Sequence[Event]:
        seat, claimant = self.to_move, self._claimant
        card = self._stacks[seat].popleft()
        self._pile += (card,)
        events = [_FLIPS[seat][card]]
        if card[0] in TRIES:
            if claimant != NOBODY and not self._stacks[claimant]:
                events.append(self._go_out(claimant))
            self._claimant, self._tries = seat, TRIES[card[0]]
            self.to_move = self._next_with_cards(seat)
        else:
            if not self._stacks[seat]:
                events.append(self._go_out(seat))
            if claimant == NOBODY:
                self.to_move = self._next_with_cards(seat)
            elif self._tries > 1 and self._stacks[seat]:
                self._tries -= 1
            else:
                events += self._claim()
        if self._still_in == 1:
            self.to_move = NOBODY
        return events

    def _claim(self) -> list[Event]:
        seat = self.to_move = self._claimant
        events = [Event("claim", seat, value=len(self._pile))]
        self._stacks[seat].extend(self._pile)
        self._pile, self._claimant, self._tries = (), NOBODY, 0
        position = self._position()
        if position in self._seen:
            events.append(Event("draw"))
            self.to_move = NOBODY
        self._seen.add(position)
        return events

    def _position(self) -> str:
        patterns = ["".join(map(_SYMBOL.__getitem__, stack)) for stack in self._stacks]
        return f"{self.to_move}{'/'.join(patterns)}"

    def _go_out(self, seat: int) -> Event:
        self._places[seat] = self._still_in
        self._still_in -= 1
        return Event("out", seat, value=self._places[seat])

    def _next_with_cards(self, seat: int) -> int:
        seats = len(self._stacks)
        for step in range(1, seats):
            if self._stacks[(seat + step) % seats]:
                return (seat + step) % seats
        return NOBODY

    def view(self, seat: int) -> View:
        piles = [_STACKS[owner][len(stack)] for owner, stack in enumerate(self._stacks)]
        piles.append(Pile("pile", self._claimant, len(self._pile), self._pile))
        return View(piles, [Counter("tries", self.to_move, self._tries)] if self._tries else ())

    def places(self) -> Sequence[int]:
        return self._places
