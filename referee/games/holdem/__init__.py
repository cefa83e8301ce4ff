"""Texas hold'em, no-limit and limit, with stacks that are reset for every hand."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from types import MappingProxyType

from referee.cards import DECK, Cards, Hands
from referee.game import (
    NOBODY,
    Arrangement,
    Counter,
    Encoding,
    Event,
    Features,
    Finished,
    Game,
    Move,
    NumberOption,
    Option,
    Position,
    RandomSource,
    RangedMove,
    Rules,
    Scoring,
    Seen,
    State,
    TextOption,
    View,
)
from referee.games.holdem import histories
from referee.games.holdem.betting import BOARD, move_of
from referee.games.holdem.lessons import Lessons, raise_by_share
from referee.games.holdem.lines import line_from
from referee.games.holdem.stakes import LIMIT_RAISES, MOST_CHIPS, listed_stacks, stakes_of
from referee.games.holdem.state import HoldemState
from referee.games.sampling import mixed

_RAISES = {"least raise": 0, "half pot": 0.5, "pot": 1, "two pots": 2, "all in": MOST_CHIPS}


class Holdem(Game, Lessons):
    name = plays_like = "holdem"
    state_class = HoldemState
    summary = "Texas hold'em poker, no-limit or limit"
    seats = range(2, 10)
    usual_seats = 2
    games = 20
    stocks = 1
    formats = ("phh", "acpc")
    options = (
        Option("betting", ("no-limit", "limit"), "whether a raise's size is free or fixed"),
        NumberOption("stack", 20_000, 1, MOST_CHIPS, "each seat's chips at the start of a hand"),
        TextOption("stacks", "", "one for each seat, in place of `stack`"),
        NumberOption("small_blind", 50, 1, MOST_CHIPS, "the forced bet on the button's left"),
        NumberOption("big_blind", 100, 1, MOST_CHIPS, "the next seat's, and the least raise"),
        NumberOption("ante", 0, 0, MOST_CHIPS, "what every seat pays before the blinds"),
        NumberOption("preflop_raises", 4, 1, LIMIT_RAISES, "in limit, the cap in the first round"),
    )
    presets = MappingProxyType(
        {
            "acpc": {"betting": "no-limit", "stack": 20_000, "small_blind": 50, "big_blind": 100},
            "acpc-limit": {
                "betting": "limit",
                "small_blind": 5,
                "big_blind": 10,
                "preflop_raises": 3,
            },
            "six-max": {
                "betting": "no-limit",
                "stack": 10_000,
                "small_blind": 50,
                "big_blind": 100,
            },
        }
    )
    preset_seats = MappingProxyType({"six-max": 6})

    def seats_under(self, rules: Rules) -> range:
        listed = len(listed_stacks(rules))
        return range(listed, listed + 1) if listed in self.seats else self.seats

    def features(self, rules: Rules, seats: int) -> Features:
        stakes = stakes_of(rules, seats)
        scoring = Scoring(
            worst=[-stakes.at_risk(seat) for seat in range(seats)],
            unit="chips",
            lead=stakes.big_blind / (10 if stakes.limit else 4),
            rate=("bb/100", 100 / stakes.big_blind),
            luck=True,
        )
        return Features(scoring=scoring)

    def deal(self, deck: Cards, seats: int) -> Hands:
        held = 2 * seats
        return (*zip(deck[0:held:2], deck[1:held:2], strict=False), deck[held : held + 5])

    def start(self, hands: Hands, rules: Rules, previous: State | None) -> State:
        number = previous.number + 1 if isinstance(previous, HoldemState) else 1
        return self.start_numbered(hands, rules, number)

    def start_numbered(self, hands: Hands, rules: Rules, number: int) -> State:
        return self.state_class(hands, stakes_of(rules, len(hands) - 1), number)

    def imagine(self, rules: Rules, seen: Seen, rng: RandomSource) -> tuple[State, Sequence[Move]]:
        mine = seen.events[seen.seat].cards
        board = [card for event in seen.events if event.kind == "board" for card in event.cards]
        left = mixed([card for card in DECK if card not in mine and card not in board], rng)
        holes = [mine if s == seen.seat else (left.pop(), left.pop()) for s in range(seen.seats)]
        state = self.state_class(
            (*holes, (*board, *left)[:5]), stakes_of(rules, seen.seats), seen.number
        )
        acts = (e for e in seen.events if e.kind in ("fold", "check", "call", "raise"))
        return state, [move_of(event.kind, event.value) for event in acts]

    def arrange(
        self, rules: Rules, seats: int, position: Position, rng: RandomSource
    ) -> Arrangement:
        """The given moves are the last ones, and may go back through any number of rounds.

        Before them, everyone checks or calls.
        """
        hand, board, bets = position
        if len(hand) != 2 or len(board) not in BOARD:
            raise ValueError("a hand has 2 cards, and the board, which is the pile, 0, 3, 4 or 5")
        deck = mixed([card for card in DECK if card not in hand + board], rng)
        *holes, rest = self.deal(tuple(deck), seats)
        stock, stakes = (board + rest)[:5], stakes_of(rules, seats)
        # Betting does not depend on the cards, so a trial finds the seat that is to get the hand.
        trial, street = self.state_class((*holes, stock), stakes, 1), BOARD.index(len(board))
        lines = [line_from(self, trial, first, bets) for first in range(street, -1, -1)]
        line = max(lines, key=lambda line: line.fit(street))
        if not line.unplayed and line.to_move != NOBODY and line.street != street:
            raise ValueError(
                f"those moves lead to a round with {BOARD[line.street]} cards on the board, so "
                "give that many as the pile"
            )
        holes[line.to_move] = hand
        moves = [*line.moves, *line.unplayed]  # The caller says what is wrong with any of those.
        return Arrangement(self.state_class((*holes, stock), stakes, 1), moves)

    def encoding(self, rules: Rules, seats: int) -> Encoding:
        chips = dict.fromkeys(("pot", "stack", "bet"), 100.0 * int(rules["big_blind"]))
        piles = ("hand", 0), ("pile", None)
        return Encoding(
            ["fold", "check", "call", *_RAISES], piles, chips | {"button": 1, "folded": 1}
        )

    def actions(self, view: View, moves: Sequence[Move]) -> Mapping[str, Move]:
        """A raise comes in a few sizes. Of those that are the same, only the first is offered."""
        found = {move.text: move for move in moves if not isinstance(move, RangedMove)}
        if isinstance(last := moves[-1], RangedMove):
            seat = next(pile.owner for pile in view.piles if pile.name == "hand" and pile.cards)
            for name, share in _RAISES.items():
                if (move := last.at(raise_by_share(view, seat, last, share))) not in found.values():
                    found[name] = move
        return found

    def describe(self, event: Event) -> str:
        who, chips = f"seat {event.seat}", f"{event.value:,}"
        captions = {
            "ante": f"{who} antes {chips}",
            "blind": f"{who} posts a blind of {chips}",
            "fold": f"{who} folds",
            "check": f"{who} checks",
            "call": f"{who} calls {chips}",
            "raise": f"{who} raises to {chips}",
            "board": f"the board gets {event.cards_text}",
            "show": f"{who} shows {event.cards_text}",
            "win": f"{who} wins {chips}",
        }
        return captions.get(event.kind) or super().describe(event)

    def describe_counter(self, counter: Counter) -> str:
        is_flag = counter.name in ("button", "folded")
        return counter.name if is_flag else f"{counter.name} {counter.value:,}"

    def write(self, form: str, rules: Rules, games: Iterable[Finished]) -> Iterator[str]:
        return (histories.phh if form == "phh" else histories.acpc)(rules, games)
