"""Judges moves by playing them out in samples of what a seat cannot see."""

import random
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from itertools import islice, repeat
from statistics import fmean
from typing import NamedTuple

from croupier.v1 import referee_pb2 as pb
from referee import compiling
from referee.cards import Cards
from referee.game import Game, Move, Seen, State
from referee.integers import Ints, ints, new_dice, zeros
from referee.ruleset import Ruleset
from referee.simulation import Beliefs, Simulation
from tournaments.house import PLANNERS
from tournaments.house.plain_styles import Habit, any_move, best_habit, some_amounts, worth

_COMPILED_SAMPLES = 256
"""So many are played between two looks at the clock."""


def any_samples(beliefs: Beliefs, rng: random.Random) -> Iterator[Simulation]:
    """They read nothing into what the others chose to do."""
    while True:
        yield beliefs.sample(rng)


class Packed(NamedTuple):
    """A position, in the arrays that its game's kernel takes."""

    game: Ints
    hidden: Ints
    """What the kernel needs to guess the hidden cards anew."""
    number_of: Callable[[Cards], int]
    """It returns the kernel's number for a move, given its cards."""
    room: Sequence[Ints]


class QuickWay(NamedTuple):
    kernel: compiling.Kernel
    pack: Callable[[Simulation, Seen | None, bool], Packed | None]
    """It is given a sample, what its seat has seen, and whether to read anything into the others'
    moves. It returns None for any state but the kernel's own, such as a variant's."""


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
    quick: QuickWay | None = None
    is_random: bool = False

    def at_random(self, rng: random.Random) -> "Style":
        """Return the same style, but with play-outs in which every move is as likely."""

        def choose(_seat: int, state: State) -> Move:
            return (moves := some_amounts(state))[any_move(len(moves), rng.random())]

        return replace(self, choose=choose, luck=rng, is_random=True)


def _plain_style(habit: Habit) -> Style:
    """It never folds, which would make any bet look good."""
    rng = random.Random(0)

    def choose(_seat: int, state: State) -> Move:
        moves = some_amounts(state)
        if len(moves) > 1 and moves[0].text.lower() == "fold":
            return moves[1 + any_move(len(moves) - 1, rng.random())]
        return moves[habit(len(moves), rng.random())]

    return Style(choose, luck=rng)


def _planners_style(game: Game) -> Style | None:
    if game.plays_like not in PLANNERS:
        return None
    style: Style = import_module(f"tournaments.house.{game.plays_like}.style").STYLE
    return style


def style_of(ruleset: Ruleset) -> Style:
    """Return `planner`'s way to play this game, or else the best plain one."""
    return _planners_style(ruleset.game) or _plain_style(best_habit(ruleset))


def compile_search(game: Game, say: Callable[[str], None] = lambda _: None) -> None:
    """Compile the game's play-outs, if it has a kernel that has not been compiled yet."""
    if (style := _planners_style(game)) and style.quick:
        compiling.prepare(style.quick.kernel, say)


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


def _quick_totals(
    style: Style, packed: Packed, moves: Sequence[Move], samples: int, dice: Ints
) -> Ints:
    assert style.quick
    numbers, totals = ints(packed.number_of(move.cards) for move in moves), zeros(3 * len(moves))
    terms = len(moves), samples, int(style.is_random)
    play_out = compiling.loaded(style.quick.kernel)
    play_out(packed.game, packed.hidden, numbers, *terms, totals, dice, *packed.room)
    return totals


def outcomes(
    samples: Iterable[Simulation], style: Style, moves: Sequence[Move]
) -> Iterator[list[float]]:
    """For one sample after another, yield what each move comes to."""
    for sample in samples:
        choose, results = partial(style.choose, sample.to_move), []
        lot = style.luck.random() if style.luck else 0
        if packed := style.quick and style.quick.pack(sample, None, False):
            yield list(_quick_totals(style, packed, moves, 1, new_dice(lot))[::3])
            continue
        for move in moves:
            if style.luck:
                style.luck.seed(lot)
            game = sample.clone()
            game.play(move)
            game.play_out(choose)
            results.append(worth(game, sample.to_move))
        yield results


@dataclass
class Results:
    """How one move has turned out."""

    play_outs: int = 0
    total: float = 0
    gains: float = 0
    """The sum of its leads over the first move, in the same samples."""
    squares: float = 0

    def lead(self, errors: float = 0) -> float:
        """Return its mean lead over the first move, plus so many standard errors."""
        return self.gains / self.play_outs + errors * self.error

    @property
    def error(self) -> float:
        spread = self.squares / self.play_outs - (self.gains / self.play_outs) ** 2
        return float((max(spread, 0) / self.play_outs) ** 0.5)


class Search:
    """Plays some moves out in more and more samples, or else again and again in one position."""

    def __init__(
        self, style: Style, first: Simulation, beliefs: Beliefs | None, rng: random.Random
    ) -> None:
        self._style, self._dice = style, new_dice(rng.random())
        seen = beliefs.seen if beliefs else None
        self._packed = style.quick.pack(first, seen, not style.is_random) if style.quick else None
        self._samples = style.samples(beliefs, rng) if beliefs else repeat(first)
        kernel = style.quick.kernel if style.quick and self._packed else None
        self.is_compiled = bool(kernel and compiling.loaded(kernel) is not kernel)
        self.results: dict[Move, Results] = {}
        self.samples = 0

    def play(self, moves: Sequence[Move], samples: int, deadline: float) -> bool:
        """Play until there have been so many samples in all, and say if there was time for that."""
        moves = list(dict.fromkeys(moves))
        own = [self.results.setdefault(move, Results()) for move in moves]
        while self.samples < samples:
            count = min(samples - self.samples, _COMPILED_SAMPLES if self.is_compiled else 1)
            if self._packed:
                totals = [
                    *map(float, _quick_totals(self._style, self._packed, moves, count, self._dice))
                ]
            else:
                (row,) = islice(outcomes(self._samples, self._style, moves), 1)
                totals = [n for each in row for n in (each, each - row[0], (each - row[0]) ** 2)]
            for index, results in enumerate(own):
                results.play_outs += count
                results.total += totals[3 * index]
                results.gains += totals[3 * index + 1]
                results.squares += totals[3 * index + 2]
            self.samples += count
            if time.monotonic() > deadline:
                return False
        return True
