"""OpenSpiel's games, played in words. Every chance outcome comes from the referee."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Self

from referee.cards import Cards, Hands
from referee.errors import GameError
from referee.game import (
    CHANCE,
    NOBODY,
    Chance,
    Event,
    Features,
    Game,
    Move,
    NumberOption,
    Option,
    Rules,
    Scoring,
    State,
    TextOption,
    View,
)

MAX_SEATS = 10
_PLAYERS = ("players", "numPlayers")
_PARTNERS = ("bridge", "cribbage", "euchre", "spades", "tiny_bridge_4p")
"""With four seats, these are played by two pairs."""
_NOT_FROM_THE_SECRET = {"random_start_player": "the first seat"}
_SIZE = 10**9


def _pyspiel() -> Any:
    try:
        import pyspiel
    except ImportError:
        raise GameError(
            "OpenSpiel's games need its extra. In Croupier's folder: pip install '.[openspiel]'"
        ) from None
    return pyspiel


def _objection(kind: Any) -> str:
    """Why a type of game cannot be run fairly, if it cannot."""
    if kind.dynamics.name != "SEQUENTIAL":
        return "its players do not move in turn"
    if kind.chance_mode.name == "SAMPLED_STOCHASTIC":
        return "it rolls its own dice, so its chance could not be committed to or verified"
    if not (kind.provides_information_state_string or kind.provides_observation_string):
        return "it has no text for what a player knows"
    if getattr(kind, "action_structs_only", False):
        return "it does not list its legal actions"
    if not kind.default_loadable or any(
        isinstance(value, dict) for value in kind.parameter_specification.values()
    ):
        return "it is not a game by itself, but is built from another game or from a file"
    return ""


class OpenSpiel:
    @cached_property
    def _kinds(self) -> dict[str, Any]:
        return {kind.short_name: kind for kind in _pyspiel().registered_games()}

    def names(self) -> list[str]:
        return sorted(self._kinds)

    def load(self, name: str) -> Game:
        if not (kind := self._kinds.get(name)):
            raise GameError(f"OpenSpiel has no game {name!r:.60}; `croupier games` lists its games")
        if objection := _objection(kind):
            raise GameError(f"openspiel:{name} cannot be run fairly: {objection}")
        return SpielGame(kind)


def _option(name: str, default: bool | float | str, most_seats: int) -> Option:
    if name in _PLAYERS:
        return NumberOption(name, 0, 0, most_seats, "0: as many as there are seats")
    if isinstance(default, bool):
        return Option(name, (default, not default), "")
    if isinstance(default, str):
        return TextOption(name, default, "")
    return NumberOption(name, default, min(default, -_SIZE), max(default, _SIZE), "")


class SpielGame(Game):
    fragile = True
    guide = (
        "This is one of OpenSpiel's games, whose documentation has its rules. A turn has what "
        "the seat knows as text, and the legal actions by name."
    )

    def __init__(self, kind: Any) -> None:
        self._kind, self._defaults = kind, dict(kind.parameter_specification)
        self.name, self.summary = f"openspiel:{kind.short_name}", kind.long_name
        self._players = next((name for name in _PLAYERS if name in self._defaults), None)
        most = min(kind.max_num_players, MAX_SEATS)
        self.seats = range(max(kind.min_num_players, 1), most + 1)
        self.usual_seats = self._defaults.get(self._players) or self.seats[0]
        self.options = [_option(name, value, most) for name, value in self._defaults.items()]
        self._loaded: dict[tuple[object, ...], Any] = {}

    def seats_under(self, rules: Rules) -> range:
        if not self._players:
            seats = self.seats[0] if len(self.seats) == 1 else self._load(rules, 0).num_players()
        elif not (seats := int(rules[self._players])):
            return self.seats
        return range(seats, seats + 1)

    def _load(self, rules: Rules, seats: int) -> Any:
        """Some defaults only stand for "not given", so they are not passed on."""
        given = {name: value for name, value in rules.items() if value != self._defaults[name]}
        given |= {self._players: seats} if self._players else {}
        if (key := tuple(sorted(given.items()))) not in self._loaded:
            self._loaded[key] = _pyspiel().load_game(self._kind.short_name, given)
        return self._loaded[key]

    def features(self, rules: Rules, seats: int) -> Features:
        for name, what in _NOT_FROM_THE_SECRET.items():
            if rules.get(name):
                raise ValueError(f"with `{name}` it draws {what} itself, and not from the secret")
        try:
            game = self._load(rules, seats)
        except _pyspiel().SpielError as error:
            raise ValueError(" ".join(str(error).split())[:300]) from None
        if objection := _objection(game.get_type()):
            raise ValueError(objection)
        if game.num_players() != seats:
            raise ValueError(f"it has {game.num_players()} players, and not {seats}")
        sides: Sequence[int] = ()
        if game.get_type().utility.name == "IDENTICAL":
            sides = (0,) * seats
        elif self._kind.short_name in _PARTNERS and seats == 4:
            sides = (0, 1, 0, 1)
        # Its bound on a loss is often far beyond any real one, so `compare` does not wait for it.
        scoring = Scoring(round(game.min_utility(), 9), swing=0)
        return Features(deck=(), sides=sides, scoring=scoring, text=True)

    def deal(self, deck: Cards, seats: int) -> Hands:
        return ((),) * seats

    def start(self, hands: Hands, rules: Rules, previous: State | None) -> State:
        return SpielState(self._load(rules, len(hands)))


class SpielState(State):
    """It has no events: an action, or even the fact that a seat acted, can be hidden."""

    def __init__(self, game: Any) -> None:
        self._remembers = game.get_type().provides_information_state_string
        self._state = game.new_initial_state()
        self._look()

    def clone(self) -> Self:
        twin = self.copy_with()
        twin._state = self._state.clone()
        return twin

    def _look(self) -> None:
        state = self._state
        self._moves: list[Move] = []
        if state.is_terminal():
            self.to_move = NOBODY
        else:
            self.to_move = CHANCE if state.is_chance_node() else state.current_player()

    def moves(self) -> Sequence[Move]:
        """A move's kind is OpenSpiel's number for the action."""
        if not self._moves:
            state = self._state
            names = {
                a: _plain(state.action_to_string(self.to_move, a)) for a in state.legal_actions()
            }
            uses = Counter(names.values())
            self._moves = [
                Move(name if uses[name] == 1 else f"{name} #{action}", (), str(action))
                for action, name in names.items()
            ]
        return self._moves

    def play(self, move: Move) -> Sequence[Event]:
        self._state.apply_action(int(move.kind))
        self._look()
        return ()

    def let_chance(self, chance: Chance) -> Sequence[Event]:
        self._state.apply_action(chance.pick(dict[int, float](self._state.chance_outcomes())))
        self._look()
        return ()

    def view(self, seat: int) -> View:
        return View(())

    def text(self, seat: int) -> str:
        if seat == NOBODY:
            return ""
        state = self._state
        told = state.information_state_string if self._remembers else state.observation_string
        return str(told(seat))

    def scores(self) -> Sequence[float]:
        return [round(score, 9) for score in self._state.returns()]


def _plain(name: str) -> str:
    """One line, which a stdio bot's answer could not confuse with an index."""
    line = " ".join(name.split())
    return line if line.strip("-0123456789") else f"move {line}".strip()
