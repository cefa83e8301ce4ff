"""Thirteen (Tiến lên): be the first to shed all your cards."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType

from referee.cards import Cards, Hands
from referee.game import (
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
    Situation,
    State,
    View,
)
from referee.games.thirteen import kernel
from referee.games.thirteen.combinations import COMBINATION, ORDER, SHAPES, cards_of, mask_of
from referee.games.thirteen.lessons import Lessons
from referee.games.thirteen.sampling import arrange, imagine
from referee.games.thirteen.scoring import Penalties
from referee.games.thirteen.state import CarryOver, ThirteenState
from referee.games.thirteen.tables import step_thirteen
from referee.integers import Ints, ints, zeros
from referee.options import Value

__all__ = ["Thirteen", "ThirteenState"]

# Seat 0 chops a 2 and wins the first game. In the second it is paid, and leads from a hand of runs.
_TRIBUTE_DEALS = (
    "3s 4s 4c 4d 4h 5s 6s 7s 8s 9s Ts Js Qs / 3c 5c 6c 7c 8c 9c Tc Jc Qc Ks Kc As 2h",
    "3s 3c 3d 4s 4c 4d 5s 5c 5d 6s 6c 7s 7c / 8s 8c 9s 9c Ts Tc Js Qs Ks Kc As Ac 2h",
)
_TRIBUTE_OPENING = ("3s", "2h", "4s 4c 4d 4h")
_SOUTHERN: dict[str, Value] = {"lockout": True, "chops": "twos", "tribute": False}
_FOR_POINTS: dict[str, Value] = {
    "scoring": "cards",
    "black_two": 2,
    "red_two": 4,
    "frozen": 2,
    "instant_wins": True,
}


def _action(kind: str, size: int, top: str) -> str:
    return f"{kind} {size} {top}"


class Thirteen(Game, Lessons):
    name = plays_like = "thirteen"
    state_class = ThirteenState
    summary = "Tiến lên: climb with singles, pairs, runs and chops, and shed your cards first"
    seats = range(2, 5)
    games = 4
    max_moves = 250  # 52 plays with three passes after each, and a few cards given back.
    options = (
        Option("lockout", (False, True), "who passes is skipped until the pile is scratched"),
        Option("chops", ("any", "twos"), "whether a chop plays on any small play, or only on 2s"),
        Option("tribute", (True, False), "chopped 2s and a finish on 3s are paid for next game"),
        Option("quad_level", (1, 2), "2: four of a kind also beats what four pairs do"),
        Option("chop_after_pass", (False, True), "with lockout, four pairs may chop after a pass"),
        Option("finish_on_two", (True, False), "false: who goes out on 2s takes the worst place"),
        Option("scoring", ("places", "cards"), "cards: the first out is paid for the cards left"),
        NumberOption("black_two", 0, 0, 100, "further points for each black 2 that is left"),
        NumberOption("red_two", 0, 0, 100, "further points for each red 2 that is left"),
        NumberOption("frozen", 1, 1, 100, "who has played no card pays this many times over"),
        Option("instant_wins", (False, True), "some rare hands win as soon as they are dealt"),
    )
    later_options = (
        *("quad_level", "chop_after_pass", "finish_on_two", "scoring"),
        *("black_two", "red_two", "frozen", "instant_wins"),
    )
    presets = MappingProxyType(
        {
            "house": {"lockout": False, "chops": "any", "tribute": True},
            "southern": _SOUTHERN,
            "scored": _SOUTHERN | _FOR_POINTS,
        }
    )

    def features(self, rules: Rules, seats: int) -> Features:
        if rules["scoring"] == "places":
            return Features()
        return Features(scoring=Scoring(worst=-Penalties.of(rules).most, lead=0.5))

    def deal(self, deck: Cards, seats: int) -> Hands:
        return tuple(cards_of(mask_of(deck[13 * seat : 13 * seat + 13])) for seat in range(seats))

    def start(self, hands: Hands, rules: Rules, previous: State | None) -> State:
        if not isinstance(previous, ThirteenState):
            return self.state_class(hands, rules, None)
        return self.state_class(hands, rules, CarryOver(previous.winner, previous.debts))

    def imagine(
        self, rules: Rules, seen: Seen, rng: RandomSource
    ) -> tuple[State, Sequence[Move]] | None:
        return imagine(self.state_class, rules, seen, rng)

    def arrange(
        self, rules: Rules, seats: int, position: Position, rng: RandomSource
    ) -> Arrangement:
        return arrange(self.state_class, rules, seats, position, rng)

    def encoding(self, rules: Rules, seats: int) -> Encoding:
        actions = [
            _action(kind, size, top)
            for kind, size, lowest, highest in (*SHAPES, ("give", 1, 0, 51))
            for top in ORDER[lowest : highest + 1]
        ]
        piles = ("hand", 0), ("pile", None), ("played", None)
        return Encoding(["pass", *actions], piles, {"passed": 1, "owed": 1})

    def actions(self, view: View, moves: Sequence[Move]) -> Mapping[str, Move]:
        """Return the legal moves by name, with only the weakest of any that differ in the suits
        below their top card.
        """
        return {
            _action(move.kind, len(move.cards), move.cards[-1]) if move.cards else "pass": move
            for move in reversed(moves)
        }

    def table_kernel(self, rules: Rules, seats: int, tables: int) -> tuple[object, list[Ints]]:
        """Return the kernel for `vector_env`, and the arrays that end its arguments."""
        hands = tuple((card,) for card in ORDER[:seats])
        blank = ThirteenState(hands, {**rules, "instant_wins": False}, None).as_numbers()
        room = map(zeros, (kernel.SIZE, kernel.MOST_MOVES, kernel.MOST_MOVES))
        given = zeros(tables * kernel.SIZE), ints([*blank, int(rules["instant_wins"])])
        return step_thirteen, [*given, *room]

    def describe(self, event: Event) -> str:
        who, cards = f"seat {event.seat}", event.cards_text
        match event.kind:
            case "play" if COMBINATION[mask_of(event.cards)].kind == "chop":
                return f"{who} plays a chop: {cards}"
            case "out":
                return f"{who} is out, in place {event.value}"
            case "foul":
                return f"{who} may not finish on a 2, and loses by it"
            case "show":
                return f"{who} wins at once, with {cards}"
            case "scratch":
                return f"the pile is scratched; {who} leads"
            case "tribute":
                return f"{who} pays {cards} to seat {event.target}"
            case "give":
                return f"{who} gives {cards} to seat {event.target}"
        return super().describe(event)

    def describe_counter(self, counter: Counter) -> str:
        return counter.name  # Each is a flag.

    def situations(self, rules: Rules, seats: int) -> Sequence[Situation]:
        is_usual = self.state_class is ThirteenState and not rules.get("instant_wins")
        names = ("a tribute received, and a long list of moves", "a tribute paid")
        return [
            Situation(name, seat, _TRIBUTE_DEALS, _TRIBUTE_OPENING)
            for seat, name in enumerate(names)
            if seats == 2 and rules["tribute"] and is_usual
        ]
