"""OpenSpiel's games, played in words. Every chance outcome comes from the referee."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from referee.cards import Cards, Hands
from referee.errors import GameError
from referee.game import CHANCE as CHANCE
from referee.game import NOBODY as NOBODY
from referee.game import Chance as Chance
from referee.game import Event as Event
from referee.game import (
    Features,
    Game,
    NumberOption,
    Option,
    Rules,
    Scoring,
    State,
    TextOption,
)
from referee.game import Move as Move
from referee.game import View as View
from referee.games.openspiel.states import MENDED, SimultaneousSpiel, SpielState

CARD_GAMES = (
    *("blackjack", "bridge", "crazy_eights", "cribbage", "dou_dizhu", "euchre", "gin_rummy"),
    *("go_fish", "goofspiel", "hanabi", "hearts", "kuhn_poker", "leduc_poker", "oh_hell"),
    *("repeated_leduc_poker", "skat", "solitaire", "spades", "tiny_bridge_2p", "tiny_bridge_4p"),
    *("tiny_hanabi", "universal_poker"),
)
"""The tests check, for each of these, that a seat's text is the same whatever it may not see."""
MAX_SEATS = 10
_PLAYERS = ("players", "numPlayers")
_PARTNERS = ("bridge", "cribbage", "euchre", "spades", "tiny_bridge_4p")
"""With four seats, these are played by two pairs."""
_NOT_FROM_THE_SECRET = {"random_start_player": "the first seat"}
_SIZE = 10**9
_WORST_HAND_OF_SPADES = -290


def _pyspiel() -> Any:
    try:
        import pyspiel
    except ImportError:
        raise GameError(
            "OpenSpiel's games need its extra. In Croupier's folder: pip install '.[openspiel]'"
        ) from None
    return pyspiel


def _objection(kind: Any) -> str:
    """Return why a type of game cannot be run fairly, if it cannot."""
    if kind.dynamics.name not in ("SEQUENTIAL", "SIMULTANEOUS"):
        return "its players move neither in turn nor at once"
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

    def listed(self) -> list[str]:
        return [name for name in CARD_GAMES if name in self._kinds]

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
        if kind.information.name == "IMPERFECT_INFORMATION" and kind.short_name not in CARD_GAMES:
            self.refusal = "it has not been checked that its text keeps each player's secrets"
        self._loaded: dict[tuple[object, ...], Any] = {}

    def seats_under(self, rules: Rules) -> range:
        if not self._players:
            seats = self.seats[0] if len(self.seats) == 1 else self._load(rules, 0).num_players()
        elif not (seats := int(rules[self._players])):
            return self.seats
        return range(seats, seats + 1)

    def _load(self, rules: Rules, seats: int) -> Any:
        """Load the game with these rules.

        Some defaults only stand for "not given", so they are not passed on.
        """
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
        scoring = Scoring(self._worst(game, rules), swing=0)
        return Features(deck=(), sides=sides, scoring=scoring, text=True)

    def _worst(self, game: Any, rules: Rules) -> float:
        worst: float = round(game.min_utility(), 9)
        if self._kind.short_name != "spades":
            return worst
        # OpenSpiel's bound forgets that a side can fail two nils and take ten bags.
        bonus, mercy = int(rules["win_or_loss_bonus"]), int(rules["mercy_threshold"])
        may_be_charged = bonus < 0 or mercy >= _WORST_HAND_OF_SPADES
        return min(worst, _WORST_HAND_OF_SPADES - (abs(bonus) if may_be_charged else 0))

    def deal(self, deck: Cards, seats: int) -> Hands:
        return ((),) * seats

    def start(self, hands: Hands, rules: Rules, previous: State | None) -> State:
        game = self._load(rules, len(hands))
        if self._kind.dynamics.name == "SIMULTANEOUS":
            return SimultaneousSpiel(game)
        return MENDED.get(self._kind.short_name, SpielState)(game)
