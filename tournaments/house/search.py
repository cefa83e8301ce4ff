"""Judges moves by playing them out in samples of what a seat cannot see."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from statistics import fmean

from croupier.v1 import referee_pb2 as pb
from referee.game import Move, RangedMove, State
from referee.ruleset import Ruleset
from referee.simulation import Beliefs, Simulation
from tournaments.house import PLANNERS


def some_amounts(state: State) -> list[Move]:
    """Return the legal moves, with three amounts for each that takes one."""
    found: list[Move] = []
    for move in state.moves():
        if isinstance(move, RangedMove):
            found += map(move.at, sorted({move.least, min(3 * move.least, move.most), move.most}))
        else:
            found.append(move)
    return found


def any_samples(beliefs: Beliefs, rng: random.Random) -> Iterator[Simulation]:
    """They read nothing into what the others chose to do."""
    while True:
        yield beliefs.sample(rng)


@dataclass(frozen=True)
class Style:
    """What a search takes a game's players to do."""

    choose: Callable[[int, State], Move]
    """Chooses a move in a play-out, given the seat that is searching and the state."""
    candidates: Callable[[State], Sequence[Move]] = some_amounts
    """The moves that are worth judging."""
    samples: Callable[[Beliefs, random.Random], Iterator[Simulation]] = any_samples
    assumes_planner: bool = False
    """Whether `samples` takes the rivals to play as `planner` does, which a review cannot."""
    luck: random.Random | None = None
    """What `choose` draws on. Each move of a sample gets the same draws, to be compared fairly."""


def random_style(rng: random.Random) -> Style:
    return Style(
        lambda _, state: (moves := some_amounts(state))[int(rng.random() * len(moves))], luck=rng
    )


def _plain_style(rng: random.Random) -> Style:
    """It plays at random, but never folds, which would make any bet look good."""

    def choose(_seat: int, state: State) -> Move:
        moves = some_amounts(state)
        folds = len(moves) > 1 and moves[0].text.lower() == "fold"
        return moves[folds + int(rng.random() * (len(moves) - folds))]

    return Style(choose, luck=rng)


def style_of(ruleset: Ruleset) -> Style:
    """Return `planner`'s way to play this game, or else a random one."""
    if ruleset.game.plays_like not in PLANNERS:
        return _plain_style(random.Random(0))
    style: Style = import_module(f"tournaments.house.{ruleset.game.plays_like}.style").STYLE
    return style


def promising_moves(style: Style, game: Simulation) -> list[Move]:
    """Return the move that the style would play, and then the others that are worth judging."""
    usual = style.choose(game.to_move, game.state)
    return list(dict.fromkeys([usual, *style.candidates(game.state)]))


def seconds_to_search(welcome: pb.Welcome, turn: pb.Turn) -> float:
    """Return a time that leaves a safe margin on the seat's clocks."""
    seconds = (welcome.move_time or 2) / 2
    return min(seconds, turn.time_left / 40) if turn.HasField("time_left") else seconds


def standard_error(values: Sequence[float]) -> float:
    mean = fmean(values)
    return float((fmean([(value - mean) ** 2 for value in values]) / len(values)) ** 0.5)


def worth(game: Simulation, seat: int) -> float:
    """Return the seat's score in a finished game, or else minus its place.

    A side's is less its rivals'.
    """
    values = game.scores() or [-place for place in game.places()]
    rivals = [value for s, value in enumerate(values) if s not in game.ruleset.partners[seat]]
    if game.ruleset.features.sides and rivals:
        return values[seat] - sum(rivals) / len(rivals)
    return values[seat]


def outcomes(
    samples: Iterable[Simulation], style: Style, moves: Sequence[Move]
) -> Iterator[list[float]]:
    """For one sample after another, yield what each move comes to.

    The caller may shorten `moves`.
    """
    for sample in samples:
        choose, results = partial(style.choose, sample.to_move), []
        seed = style.luck.getrandbits(32) if style.luck else 0
        for move in moves:
            if style.luck:
                style.luck.seed(seed)
            game = sample.clone()
            game.play(move)
            game.play_out(choose)
            results.append(worth(game, sample.to_move))
        yield results
