"""Ways to play that need no knowledge of the game, and which of them suits it best."""

import random
from collections.abc import Callable
from functools import lru_cache
from statistics import fmean, pstdev

from referee.game import Game, Move, RangedMove, State
from referee.options import Value
from referee.ruleset import Ruleset
from referee.simulation import Simulation, dealt_at_random, ruleset_of

Habit = Callable[[int, float], int]
"""Given how many moves there are and a random number from 0 to 1, it returns one's index."""

_TRIAL_MOVES, _TRIAL_GAMES = 2_500, 60
_STEADY = 0.85


def any_move(moves: int, lot: float) -> int:
    return int(lot * moves)


def _seldom_passive(moves: int, lot: float) -> int:
    return 1 + int(lot / 0.97 * (moves - 1)) if lot < 0.97 and moves > 1 else 0


def _mostly_first(moves: int, lot: float) -> int:
    return 0 if lot < _STEADY else int((lot - _STEADY) / (1 - _STEADY) * moves)


def some_amounts(state: State) -> list[Move]:
    """Return the legal moves, with three amounts for each that takes one."""
    found: list[Move] = []
    for move in state.moves():
        if isinstance(move, RangedMove):
            found += map(move.at, sorted({move.least, min(3 * move.least, move.most), move.most}))
        else:
            found.append(move)
    return found


def worth(game: Simulation, seat: int) -> float:
    """Return the seat's score in a finished game, or else minus its place.

    A side's is less its rivals'.
    """
    values = game.scores() or [-place for place in game.places()]
    rivals = [value for s, value in enumerate(values) if s not in game.ruleset.partners[seat]]
    if game.ruleset.features.sides and rivals:
        return values[seat] - sum(rivals) / len(rivals)
    return values[seat]


def _results(ruleset: Ruleset, habit: Habit, games: int | None) -> list[float]:
    """Play one seat by a habit against random rivals: so many games, or as many as time allows."""
    results, rng, moves = list[float](), random.Random(0), 0
    while len(results) < (games or _TRIAL_GAMES) and (games or moves < _TRIAL_MOVES):
        game, seat = dealt_at_random(ruleset, b"%d" % len(results)), len(results) % ruleset.seats
        while not game.over:
            legal, own = some_amounts(game.state), habit if game.to_move == seat else any_move
            game.play(legal[own(len(legal), rng.random())])
            moves += 1
        results.append(worth(game, seat))
    return results


def best_habit(ruleset: Ruleset) -> Habit:
    """Return a habit that clearly beats random play in a short trial, or else random play."""
    return _best_habit(ruleset.game, ruleset.seats, tuple(ruleset.rules.items()))


@lru_cache(maxsize=16)
def _best_habit(game: Game, seats: int, rules: tuple[tuple[str, Value], ...]) -> Habit:
    usual = _results(ruleset := ruleset_of(game, seats, rules), any_move, None)
    leads: dict[Habit, float] = {any_move: 0.0}
    for habit in (_seldom_passive, _mostly_first):
        gains = [a - b for a, b in zip(_results(ruleset, habit, len(usual)), usual, strict=True)]
        leads[habit] = fmean(gains) - 1.5 * pstdev(gains) / max(len(gains) - 1, 1e-9) ** 0.5
    return max(leads, key=leads.__getitem__)
