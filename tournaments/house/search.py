"""Judges moves by playing them out in samples of what a seat cannot see."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from importlib import import_module

from referee.game import Move, RangedMove, State
from referee.simulation import Beliefs, Simulation
from tournaments.house import PLANNERS


def _few(state: State) -> list[Move]:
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
    candidates: Callable[[State], Sequence[Move]] = _few
    """The moves that are worth judging."""
    samples: Callable[[Beliefs, random.Random], Iterator[Simulation]] = any_samples
    assumes_planner: bool = False
    """Whether `samples` takes the rivals to play as `planner` does, which a review cannot."""


@cache
def style_of(game: str) -> Style:
    if game in PLANNERS:
        style: Style = import_module(f"tournaments.house.{game}.style").STYLE
        return style
    luck = random.Random(0)
    return Style(lambda _, state: (moves := _few(state))[int(luck.random() * len(moves))])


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
    beliefs: Beliefs, style: Style, moves: Sequence[Move], rng: random.Random
) -> Iterator[list[float]]:
    """For one sample after another, yield what each move comes to.

    The caller may shorten `moves`.
    """
    choose = partial(style.choose, beliefs.seen.seat)
    for sample in style.samples(beliefs, rng):
        results = []
        for move in moves:
            game = sample.clone()
            game.play(move)
            game.play_out(choose)
            results.append(worth(game, sample.to_move))
        yield results
