"""Turns that nobody has played: a chosen position, and test cases for a copy of the rules."""

import random
from collections import Counter as Tally
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, count, islice, zip_longest
from typing import NamedTuple

from croupier.v1 import referee_pb2 as pb
from referee.engine.match import Match, list_moves
from referee.engine.records import Fixture
from referee.game import NOBODY, Event, Game, Move, Position, RangedMove
from referee.protocol.encoder import Extras
from referee.protocol.feed import Feed
from referee.ruleset import Ruleset

_CASES_AT_A_TIME = 1000
_MOVES_SEARCHED_FOR_A_CASE = 40
_GAMES_IN_A_MATCH = 4


def chosen_turn(ruleset: Ruleset, position: Position, extras: Extras | None = None) -> pb.Turn:
    """Return the turn for a position, or raise `ValueError` to say why it cannot arise."""
    game = ruleset.game
    if type(game).arrange is Game.arrange:
        raise ValueError(f"{game.name} cannot set a position up: its Game has no `arrange`")
    if twice := Tally((*position.hand, *position.pile)) - Tally(ruleset.features.deck):
        raise ValueError(f"{min(twice)} is given more often than the deck has it")
    if not position.hand:
        raise ValueError("the hand has no cards")
    arranged = game.arrange(ruleset.rules, ruleset.seats, position, random.Random(0))
    match = Match(ruleset, Fixture.friendly(("",) * ruleset.seats, b"position"))
    match.begin(arranged.number, (), arranged.state)
    for text in arranged.moves:
        if match.to_move == NOBODY:
            break
        if not (move := match.read(text)):
            raise ValueError(f"{text} is not legal there. The moves are: {_legal(match)}")
        match.play(move)
    if match.to_move == NOBODY:
        raise ValueError("the game would be over by then")
    return Feed(match).decoded_turn(extras=extras)


def _legal(match: Match) -> str:
    return list_moves(match.legal_moves())


class Case(NamedTuple):
    """One move of a random game, with all that a copy of the rules needs to check it."""

    hands: tuple[tuple[str, ...], ...]
    before: list[Event]
    """The game's events up to the turn, with their hidden cards."""
    turn: pb.Turn
    move: str
    after: list[Event]
    to_move: int
    places: tuple[int, ...] | None
    scores: tuple[float, ...] | None


class _Spot(NamedTuple):
    match: int
    number: int
    move: int


def cases(ruleset: Ruleset, wanted: int, seed: str) -> Iterator[Case]:
    """Yield cases in which each kind of position has an equal share, however rare it is in play."""
    numbers = count(1)
    for done in range(0, wanted, _CASES_AT_A_TIME):
        kinds: dict[object, list[_Spot]] = defaultdict(list)
        moves_left = _CASES_AT_A_TIME * _MOVES_SEARCHED_FOR_A_CASE
        while moves_left > 0:
            moves_left -= 1
            for spot, match, events in _random_match(ruleset, seed, next(numbers)):
                legal, move = match.legal_moves(), _random_move(seed, spot, match)
                match.play(move)
                happened = frozenset(Tally(each.kind for each in match.events[events:]).items())
                choices = frozenset(each.kind for each in legal)
                kinds[choices, move.kind, happened, match.to_move == NOBODY].append(spot)
                moves_left -= 1
        in_turn = filter(None, chain.from_iterable(zip_longest(*map(_spread, kinds.values()))))
        picked = set(islice(in_turn, min(_CASES_AT_A_TIME, wanted - done)))
        for number in sorted({spot.match for spot in picked}):
            yield from _cases_in(ruleset, seed, number, picked)


def _spread(spots: list[_Spot]) -> list[_Spot]:
    return random.Random(len(spots)).sample(spots, len(spots))


def _random_match(ruleset: Ruleset, seed: str, number: int) -> Iterator[tuple[_Spot, Match, int]]:
    """Yield each turn of a match, and how many events it follows. The caller plays the move."""
    fixture = Fixture.friendly(("",) * ruleset.seats, f"{seed}/{number}".encode())
    match = Match(ruleset, fixture)
    while True:
        while match.to_move != NOBODY:
            yield _Spot(number, match.number, len(match.moves)), match, len(match.events)
        if match.number == _GAMES_IN_A_MATCH or match.ends_match():
            return
        match.next_game()


def _random_move(seed: str, spot: _Spot, match: Match) -> Move:
    """Pick a kind of move first, so that rare kinds are played. Amounts are often at an end."""
    rng, legal = random.Random(f"{seed}/{spot}"), match.legal_moves()
    kind = rng.choice(sorted({move.kind for move in legal}))
    move = rng.choice([move for move in legal if move.kind == kind])
    if not isinstance(move, RangedMove):
        return move
    return move.at(rng.choice([move.least, move.most, rng.randint(move.least, move.most)]))


def _cases_in(ruleset: Ruleset, seed: str, number: int, picked: set[_Spot]) -> Iterator[Case]:
    for spot, match, events in _random_match(ruleset, seed, number):
        turn = Feed(match).decoded_turn() if spot in picked else None
        match.play(_random_move(seed, spot, match))
        if turn:
            is_over = match.to_move == NOBODY
            yield Case(
                match.hands,
                match.events[:events],
                turn,
                match.moves[-1],
                match.events[events:],
                match.to_move,
                match.places() if is_over else None,
                match.scores() if is_over else None,
            )
