"""Spades: two pairs of partners bid for tricks, and spades are trumps."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple, Self

from referee.cards import DECK, Cards, Hands
from referee.game import (
    NOBODY,
    Arrangement,
    Counter,
    Encoding,
    Event,
    Features,
    Game,
    Move,
    NumberOption,
    Position,
    RandomSource,
    Rules,
    Scoring,
    Seen,
    State,
    View,
)
from referee.games import tricks
from referee.games.sampling import mixed
from referee.games.spades.lessons import BAGS, Lessons
from referee.games.trick_positions import arrange_tricks
from referee.games.tricks import SEATS

NIL = Move("bid 0", (), "nil")
BIDS = [Move(f"bid {count}", (), "bid") for count in range(1, 14)]


class Sheet(NamedTuple):
    """A side's standing in the match."""

    total: int = 0
    bags: int = 0


class SpadesState(tricks.TrickState):
    trump = "s"

    def __init__(self, hands: Hands, rules: Rules, first: int, earlier: Sequence[Sheet]) -> None:
        super().__init__(hands)
        self.rules, self.first, self.earlier = rules, first, earlier
        self.bids: dict[int, int] = {}
        self.to_move = self.first

    def clone(self) -> Self:
        return self.copy_with("hands", "taken")

    def moves(self) -> Sequence[Move]:
        hand = self.hands[self.to_move]
        if len(self.bids) < 4:
            return [*BIDS[: 13 - self.bids.get((self.to_move + 2) % 4, 0)], NIL]
        if self.trick:
            return tricks.plays(self.following() or hand)
        broken = self.has_been_taken("s")
        return tricks.plays([card for card in hand if broken or card[1] != "s"] or hand)

    def play(self, move: Move) -> Sequence[Event]:
        if move.cards:
            return self.play_card(move.cards[0])
        seat, count = self.to_move, int(move.text.removeprefix("bid "))
        self.bids = self.bids | {seat: count}
        self.to_move = (seat + 1) % 4
        return [Event("bid", seat, value=count)]

    def won(self, seat: int) -> int:
        return len(self.taken[seat]) // 4

    def take(self, winner: int, trick: Cards) -> int:
        return self.won(winner)

    def view(self, seat: int) -> View:
        counters = [Counter("bid", bidder, count) for bidder, count in self.bids.items()]
        if len(self.bids) == 4:
            counters += [Counter("tricks", each, self.won(each)) for each in SEATS]
        sheets = self.sheets() if self.to_move == NOBODY else self.earlier
        for each in SEATS if sheets != (Sheet(), Sheet()) else ():
            sheet = sheets[each % 2]
            counters += Counter("total", each, sheet.total), Counter("bags", each, sheet.bags)
        return View(self.piles(seat), counters)

    def sheets(self) -> Sequence[Sheet]:
        """Return each side's total and bags after this game."""
        return self._sheet(0), self._sheet(1)

    def _sheet(self, side: int) -> Sheet:
        (total, bags), seats = self.earlier[side], (side, side + 2)
        contract = sum(self.bids[seat] for seat in seats)
        over = sum(map(self.won, seats)) - contract
        if over < 0:
            total -= 10 * contract
        else:
            penalties, bags = divmod(bags + over, BAGS)
            total += 10 * contract + over - penalties * int(self.rules["bag_penalty"])
        nils = [-1 if self.won(seat) else 1 for seat in seats if not self.bids[seat]]
        return Sheet(total + sum(nils) * int(self.rules["nil"]), bags)

    def scores(self) -> Sequence[int]:
        sheets = self.sheets()
        return [sheets[seat % 2].total - self.earlier[seat % 2].total for seat in SEATS]

    def ends_match(self) -> bool:
        low, high = sorted(sheet.total for sheet in self.sheets())
        return low < high and max(high, -low) >= int(self.rules["target"])


class Spades(Game, Lessons):
    name = plays_like = "spades"
    state_class = SpadesState
    summary = "bid with a partner for the tricks that you will take; spades are trumps"
    seats = range(4, 5)
    games = 4
    max_moves = 56
    options = (
        NumberOption("target", 0, 0, 5000, "a match ends at this score, or at minus it; 0: never"),
        NumberOption("nil", 100, 0, 1000, "what a nil bid wins or loses"),
        NumberOption("bag_penalty", 100, 0, 1000, "what every tenth bag costs"),
    )

    def features(self, rules: Rules, seats: int) -> Features:
        nil, penalty = int(rules["nil"]), int(rules["bag_penalty"])
        # A contract of 13 and a nil both fail; or two nils fail, and bring two penalties.
        worst = -max(130 + nil, 2 * nil + 2 * penalty)
        scoring = Scoring(worst, lead=5)
        return Features(sides=(0, 1, 0, 1), scoring=scoring, ends_matches=bool(rules["target"]))

    def deal(self, deck: Cards, seats: int) -> Hands:
        return tricks.deal(deck)

    def start(self, hands: Hands, rules: Rules, previous: State | None) -> State:
        if not isinstance(previous, SpadesState):
            return self.state_class(hands, rules, 0, (Sheet(), Sheet()))
        return self.state_class(hands, rules, (previous.first + 1) % 4, previous.sheets())

    def imagine(self, rules: Rules, seen: Seen, rng: RandomSource) -> tuple[State, Sequence[Move]]:
        holders = tricks.possible_holders(seen, partial(tricks.led_unbroken, "s"), {})
        hands = tricks.imagine_hands(seen, rng, holders)
        sheets = tuple(Sheet(seen.counter("total", s), seen.counter("bags", s)) for s in (0, 1))
        state = self.state_class(
            tuple(map(tricks.in_order, hands)), rules, (seen.number - 1) % 4, sheets
        )
        bids = [[NIL, *BIDS][event.value] for event in seen.events if event.kind == "bid"]
        return state, bids + tricks.plays(e.cards[0] for e in seen.events if e.kind == "play")

    def arrange(
        self, rules: Rules, seats: int, position: Position, rng: RandomSource
    ) -> Arrangement:
        """A whole hand with no pile is to bid, after any given bids. In play, all have bid 3."""
        hand, pile, bids = position
        if len(hand) == 13 and not pile and len(bids) < 4:
            rest = mixed((card for card in DECK if card not in hand), rng)
            hands = [tricks.in_order(rest[start::3]) for start in range(3)]
            hands.insert(len(bids), tricks.in_order(hand))
            return Arrangement(self.start(tuple(hands), rules, None), bids)
        if bids:
            raise ValueError("up to three bids can come before a hand of 13 cards with no pile")

        def start(hands: Hands) -> State:
            state = self.start(hands, rules, None)
            for _ in SEATS:
                state.play(BIDS[2])
            return state

        if not (found := arrange_tricks(position, rng, start, trump="s")):
            raise ValueError(
                "no legal play leads to it. A seat must follow suit if it can, and spades cannot "
                "be led until one has been played"
            )
        return Arrangement(self.start(found[0], rules, None), [BIDS[2].text] * 4 + found[1])

    def encoding(self, rules: Rules, seats: int) -> Encoding:
        actions = [*DECK, *(move.text for move in (NIL, *BIDS))]
        return Encoding(
            actions, tricks.PILES, {"bid": 13, "tricks": 13, "total": 500, "bags": BAGS}
        )

    def describe(self, event: Event) -> str:
        match event.kind:
            case "bid":
                return f"seat {event.seat} bids {event.value or 'nil'}"
            case "trick":
                return f"seat {event.seat} takes the trick, and has {event.value}"
        return super().describe(event)

    def describe_counter(self, counter: Counter) -> str:
        return "nil" if counter[::2] == ("bid", 0) else super().describe_counter(counter)
