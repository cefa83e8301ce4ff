"""Any game, played in your own process: to search, to train, or to test a bot."""

import os
import random
import secrets
import time
from collections import Counter as Tally
from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any, Protocol, Self

from croupier.v1 import referee_pb2 as pb
from referee.cards import Hands, parse_card
from referee.chance import Chance
from referee.engine.match import by_side, list_moves, settled
from referee.errors import RefereeError
from referee.game import (
    CHANCE,
    HIDDEN,
    NOBODY,
    Counter,
    Event,
    Game,
    Move,
    Pile,
    RandomSource,
    RangedMove,
    Seen,
    State,
    View,
    find,
)
from referee.games import registry
from referee.games.sampling import mixed
from referee.guessing.earlier_games import EarlierGames
from referee.guessing.evidence import Evidence, Sight
from referee.guessing.guesser import Guesser, NoDealFound
from referee.options import Value, rule_value
from referee.protocol import prompt
from referee.ruleset import Ruleset, usual_seats

__all__ = ["Beliefs", "NoDealFound", "Simulation", "new_game"]

GAME_FILE = "CROUPIER_GAME_FILE"
_TRIES = 20_000
NO_DEAL = "croupier: no deal was found in time, so this move was made without a search"
"""A search prints this line, and the run counts how often."""
_at_least = lru_cache(maxsize=1024)(settled)


class Simulation:
    """One game in play. It holds every hidden card, so show a seat only its `view`."""

    __slots__ = ("_chance", "_moves", "opening", "ruleset", "state", "to_move")

    def __init__(self, ruleset: Ruleset, state: State, secret: bytes) -> None:
        self.ruleset = ruleset
        self.state = state
        """The game's own. Play it only through this object."""
        self._chance, self._moves = (secret, 0), None
        self.opening = (*state.opening, *self._let_chance())
        """The events before its first move, with all their cards."""

    to_move: int
    """A seat, or -1 once the game is over."""
    _moves: Sequence[Move] | None

    def _let_chance(self) -> list[Event]:
        events: list[Event] = []
        while self.state.to_move == CHANCE:
            secret, count = self._chance
            events += self.state.let_chance(Chance(secret, str(count)))
            self._chance = secret, count + 1
        self.to_move = self.state.to_move
        return events

    @property
    def over(self) -> bool:
        """Whether the game has ended."""
        return self.to_move == NOBODY

    def moves(self) -> Sequence[Move]:
        """Return the legal moves, the most passive first. Do not change the list."""
        if (moves := self._moves) is None:
            moves = self._moves = () if self.to_move == NOBODY else self.state.moves()
        return moves

    def play(self, move: Move | pb.Move | str) -> Sequence[Event]:
        """Play a move, and return its events with all their cards. Any amount is the least."""
        moves = self._moves or self.moves()
        if type(move) is RangedMove and move in moves:
            move = _at_least(move)
        elif type(move) is not Move or move not in moves:
            move = self.legal(move if isinstance(move, str) else move.text)
        self._moves, events = None, self.state.play(move)
        self.to_move = self.state.to_move
        return [*events, *self._let_chance()] if self.to_move == CHANCE else events

    def play_out(self, choose: Callable[[State], Move]) -> None:
        """Play quickly to the end.

        `choose` is given the game's own state, and is trusted to return a legal move.
        """
        state, self._moves = self.state, None
        while self.to_move != NOBODY:
            while state.to_move >= 0:
                state.play(choose(state))
            self._let_chance()

    def legal(self, text: str) -> Move:
        """Return the legal move with this text, or raise `ValueError`."""
        moves = self.moves()
        if move := find(moves, text) or next((settled(m) for m in moves if m.text == text), None):
            return move
        why = f"The moves are: {list_moves(moves)}" if moves else "The game is over"
        raise ValueError(f"{text!r:.60} is not legal. {why}")

    def view(self, seat: int) -> View:
        """Return what a seat can see. -1 is a spectator."""
        return self.state.view(self._seat(seat))

    def text(self, seat: int) -> str:
        """Return what a seat knows, in a game that is played in words."""
        return self.state.text(self._seat(seat)) if self.ruleset.features.text else ""

    def _seat(self, seat: int) -> int:
        if not NOBODY <= seat < self.ruleset.seats:
            raise ValueError(f"there is no seat {seat}: they are 0 to {self.ruleset.seats - 1}")
        return seat

    def clone(self) -> Self:
        """Return a copy that can be played on.

        Chance falls the same way in the copy, as far as its play allows.
        """
        twin = object.__new__(type(self))
        twin.ruleset, twin.state, twin.to_move = self.ruleset, self.state.clone(), self.to_move
        twin._chance, twin._moves, twin.opening = self._chance, self._moves, self.opening
        return twin

    def places(self) -> list[int]:
        """Return each seat's place. 1 is best."""
        places, sides = self._finished().places(), self.ruleset.features.sides
        return list(by_side(places, sides, ()) if sides else places)

    def scores(self) -> list[float] | None:
        """Return each seat's score, or None if the game has no scores."""
        state = self._finished()
        return list(state.scores() or ()) if self.ruleset.features.scoring else None

    def _finished(self) -> State:
        if self.to_move != NOBODY:
            raise ValueError("the game is not over")
        return self.state


@cache
def _load_the_tables_game() -> None:
    """A bot is told where its game's file is, if the game is not an installed one."""
    if path := os.environ.get(GAME_FILE):
        registry.load_file(path)


def game_named(name: str) -> Game:
    try:
        _load_the_tables_game()
        return registry.load(name)
    except RefereeError as error:
        raise ValueError(str(error)) from None


def game_given(game: str | os.PathLike[str] | Game) -> Game:
    """Return a game by its name, or from its Python file. Give it no name from a stranger."""
    if isinstance(game, Game):
        return game
    if not registry.is_file_name(name := os.fspath(game)):
        return game_named(name)
    try:
        return _from_file(registry.read_source(Path(name)), name)
    except RefereeError as error:
        raise ValueError(str(error)) from None


_from_file = lru_cache(maxsize=16)(registry.load_source)


@lru_cache(maxsize=64)
def ruleset_of(game: Game, seats: int | None, given: tuple[tuple[str, Value], ...]) -> Ruleset:
    try:
        name, rules = game.name, dict(given)
        preset = str(rules.pop("preset", ""))
        if preset and preset not in game.presets:
            raise ValueError(f"{name}'s presets are {list(game.presets)}, and not {preset!r}")
        usual = game.rules(preset)
        if unknown := rules.keys() - usual.keys():
            raise ValueError(f"{name}'s rules are {list(usual)}, and not {min(unknown)!r}")
        full = usual | {key: rule_value(usual[key], value) for key, value in rules.items()}
        if seats is None:
            seats = game.preset_seats.get(preset) or usual_seats(game, full)
        return Ruleset.of(game, seats, full)
    except RefereeError as error:
        raise ValueError(str(error)) from None


def new_game(
    game: str | os.PathLike[str] | Game,
    seats: int | None = None,
    rules: Mapping[str, Any] | None = None,
    seed: int | str | None = None,
    hands: Sequence[Sequence[str]] | None = None,
) -> Simulation:
    """Start the first game of a match, given the game's name or its file.

    `rules` may name a `preset`. `hands` are by seat, with any stock after them. If the stock is
    left out, it is dealt at random.
    """
    game = game_given(game)
    given = tuple(map(_hashable, rules.items())) if rules else ()
    if seats is None and hands is not None:
        seats = _seats_for(ruleset_of(game, None, given), hands)
    ruleset = ruleset_of(game, seats, given)
    secret = secrets.token_bytes(16) if seed is None else repr(seed).encode()
    if hands is None:
        return dealt_at_random(ruleset, secret)
    dealt = _completed(ruleset, hands, random.Random(secret))
    return Simulation(ruleset, ruleset.game.start(dealt, ruleset.rules, None), secret)


def dealt_at_random(ruleset: Ruleset, secret: bytes) -> Simulation:
    deck = tuple(mixed(ruleset.features.deck, random.Random(secret)))
    hands = ruleset.game.deal_under(ruleset.rules, deck, ruleset.seats)
    return Simulation(ruleset, ruleset.game.start(hands, ruleset.rules, None), secret)


def _hashable(rule: tuple[str, Any]) -> tuple[str, Value]:
    name, value = rule
    return name, " ".join(map(str, value)) if isinstance(value, list) else value


def _seats_for(usual: Ruleset, hands: Sequence[Sequence[str]]) -> int:
    """Return how many seats these hands are for.

    A last list that is not the size of a hand is taken for a stock.
    """
    stocks = usual.game.stocks
    return len(hands) - stocks * bool(hands and len(hands[-1]) != len(hands[0]))


def _completed(ruleset: Ruleset, given: Sequence[Sequence[str]], luck: RandomSource) -> Hands:
    deck, seats = Tally(ruleset.features.deck), ruleset.seats
    words = [hand.split() if isinstance(hand, str) else hand for hand in given]
    hands = [tuple(word if word in deck else parse_card(word) for word in hand) for hand in words]
    if extra := Tally(chain(*hands)) - deck:
        raise ValueError(f"{min(extra)} is dealt more often than the deck has it")
    sizes = list(map(len, ruleset.deal(ruleset.features.deck)))
    if not seats <= len(hands) <= len(sizes) or not all(
        h or not n for h, n in zip(hands, sizes, strict=False)
    ):
        raise ValueError(f"give a hand for each of {seats} seats, such as {['As', 'Kd']}")
    if ruleset.game.stocks and any(len(h) != n for h, n in zip(hands, sizes, strict=False)):
        raise ValueError(f"{ruleset.game.name} deals lists of {sizes} cards")
    left = iter(mixed((deck - Tally(chain(*hands))).elements(), luck))
    return (*hands, *(tuple(islice(left, size)) for size in sizes[len(hands) :]))


class Turn(Protocol):
    """What the simulator needs of a turn, as `croupier_bot` gives it."""

    @property
    def message(self) -> pb.Turn: ...

    @property
    def welcome(self) -> pb.Welcome: ...


def view_of(turn: pb.Turn) -> View:
    piles = [Pile(p.name, p.owner, p.size, tuple(p.cards)) for p in turn.piles]
    return View(piles, [Counter(c.name, c.owner, c.value) for c in turn.counters])


def moves_of(turn: pb.Turn) -> list[Move]:
    return [
        RangedMove(move.text, move.range.least, move.range.most, tuple(move.cards), move.kind)
        if move.HasField("range")
        else Move(move.text, tuple(move.cards), move.kind)
        for move in turn.moves
    ]


def own_text(turn: pb.Turn) -> str:
    """Return what a game of words itself said, even if the turn's text is a whole prompt."""
    if not turn.text.startswith(prompt.HEADINGS["rules"]):
        return turn.text.strip()
    return prompt.parts_of(turn.text)["view"].partition("\n")[2].strip()


class Beliefs:
    """What one seat knows at one table. It is built only from that seat's turns."""

    def __init__(self, ruleset: Ruleset | None = None, every_turn: bool = True) -> None:
        """Unless it is given, the game is found from the first turn.

        If it will not see `every_turn`, each turn that it does see must have its history.
        """
        self._ruleset, self._every_turn = ruleset, every_turn
        self._guesser: Guesser | None = None
        self._evidence = Evidence(NOBODY)
        self._earlier: EarlierGames | None = None
        self._turn: pb.Turn | None = None
        self._events: list[Event] = []
        self._previous: list[Event] = []
        self._seen: Seen | None = None

    def see(self, turn: Turn) -> None:
        """Call it for every turn, even one with a single move."""
        message, before = turn.message, self._turn
        if before and before.table != message.table:
            raise ValueError("this turn is from another table. Keep one Beliefs for each.")
        if not before:
            rules = tuple(sorted(turn.welcome.rules.items()))
            self._ruleset = self._ruleset or ruleset_of(
                game_named(message.game), message.seats, rules
            )
        elif (before.number, before.seed, before.moves) == (
            message.number,
            message.seed,
            message.moves,
        ) and (before == message or message.refusal):
            return
        elif before.number != message.number:
            self._events, self._previous, self._guesser = [], self._events, None
        self._turn, self._seen = message, None
        if message.history:
            self._events = []
        self._events += [
            Event(e.kind, e.seat, tuple(e.cards) or (HIDDEN,) * e.size, e.target, e.value)
            for e in (*message.history, *message.events)
        ]
        assert self._ruleset
        if not has_own_sampler(self._ruleset.game):
            self._add_sight(self._ruleset, message)

    def leads_to(self, turn: pb.Turn) -> bool:
        """Say whether a turn with its history is of this game, and no earlier than the last."""
        if not (self._guesser and self._turn and self._turn.number == turn.number):
            return False
        return self._turn == turn or (
            turn.id > self._turn.id and len(turn.history) >= len(self._events)
        )

    def _add_sight(self, ruleset: Ruleset, turn: pb.Turn) -> None:
        if not self._guesser:
            # A first turn with a history has come in the middle of its game.
            self._evidence = Evidence(
                turn.seat, has_every_turn=self._every_turn and not turn.history
            )
            self._earlier = self._earlier or EarlierGames(ruleset)
            self._guesser = Guesser(ruleset, self._evidence, turn.number, self._earlier)
        text = own_text(turn) if ruleset.features.text else ""
        shown = view_of(turn), moves_of(turn), text, self._guesser.ignored
        self._evidence.events = self._events
        self._evidence.sights.append(Sight.of(len(self._events), *shown))

    @property
    def ruleset(self) -> Ruleset:
        if not self._ruleset:
            raise ValueError(_NOTHING_YET)
        return self._ruleset

    @property
    def seen(self) -> Seen:
        """All that the seat knows of this game."""
        if not (turn := self._turn):
            raise ValueError(_NOTHING_YET)
        if not self._seen:
            self._seen = Seen(
                turn.seat, turn.seats, turn.number, self._events, view_of(turn), self._previous
            )
        return self._seen

    def sample(self, rng: RandomSource, seconds: float | None = None) -> Simulation:
        """Return a whole game at the latest turn, with the hidden cards dealt as they could be.

        It raises `NoDealFound`, a `ValueError`, if it finds none in `seconds`, or else after a
        fixed effort. Asked again, it goes on from where it was.
        """
        if self._guesser and self._ruleset:
            state = self._guesser.sample(
                rng, None if seconds is None else time.monotonic() + seconds
            )
            return Simulation(self._ruleset, state, repr(rng.random()).encode())
        for _ in range(_TRIES):
            state, moves = self.history(rng)
            for move in moves:
                if state.to_move == NOBODY:
                    break
                state.play(move)
            if self._turn and self._ruleset and state.to_move == self._turn.seat:
                return Simulation(self._ruleset, state, repr(rng.random()).encode())
        raise ValueError(_MISSED)

    @property
    def guessed_events(self) -> Sequence[Event] | None:
        """Those that lead to the state that `history` last gave, if that is not the opening one."""
        return self._guesser.events if self._guesser else None

    def history(self, rng: RandomSource) -> tuple[State, Sequence[Move]]:
        """Like `sample`, but return the game's own state as it began, and the moves since.

        In a game with no `imagine`, that is the state now, and no moves.
        """
        if not self._ruleset or not self._turn:
            raise ValueError(_NOTHING_YET)
        game, rules = self._ruleset.game, self._ruleset.rules
        if self._guesser:
            return self.sample(rng).state, ()
        try:
            for _ in range(_TRIES):
                if found := game.imagine(rules, self.seen, rng):
                    return found
        except (LookupError, StopIteration, ValueError) as error:
            raise ValueError(_MISSED) from error
        raise ValueError(_MISSED)


_NOTHING_YET = "there is nothing to sample yet: call `see` with each turn"
_MISSED = "no deal agrees with these turns. Was `see` called for every one?"


def has_own_sampler(game: Game) -> bool:
    return type(game).imagine is not Game.imagine
