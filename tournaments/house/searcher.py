"""`searcher`: samples the hidden cards, and plays each promising move out in every sample."""

import random
import sys
import time
from collections.abc import Callable
from statistics import fmean

from croupier_bot import Bot, Choice, Turn
from referee.simulation import NO_DEAL, Beliefs, NoDealFound, game_named
from tournaments.house.search import (
    outcomes,
    promising_moves,
    seconds_to_search,
    standard_error,
    style_of,
)

_NOT_SEARCHED = ("holdem", "ledge")
SAMPLES = 400
"""Samples for a move, unless half the move time runs out first."""
_SIFT_EVERY = 12


class Searcher(Bot):
    samples: int | None = None
    """A fixed number of samples, which ignores the clock and makes the bot deterministic."""
    fallback: Callable[[Turn], Choice]
    """The strategy for games that it does not search, and for turns at which it finds no deal."""

    def __init__(self) -> None:
        self._beliefs = Beliefs()

    def choose(self, turn: Turn) -> Choice:
        deadline = time.monotonic() + seconds_to_search(turn.welcome, turn.message)
        game = game_named(turn.game)
        if game.plays_like in _NOT_SEARCHED:
            return self.fallback(turn)
        self._beliefs.see(turn)
        if len(turn.moves) == 1:
            return 0
        rng = random.Random(turn.seed)
        try:
            first = self._beliefs.sample(rng, None if self.samples else deadline - time.monotonic())
        except NoDealFound:
            print(NO_DEAL, file=sys.stderr)
            return self.fallback(turn)
        moves = promising_moves(style := style_of(first.ruleset), first)
        gains: dict[str, list[float]] = {move.text: [] for move in moves}  # Over the usual move.
        for done, results in enumerate(
            outcomes(style.samples(self._beliefs, rng), style, moves), 1
        ):
            for move, result in zip(moves, results, strict=True):
                gains[move.text].append(result - results[0])
            if done % _SIFT_EVERY == 0:  # Stop sampling the moves that are clearly behind.
                best = max(fmean(gains[move.text]) for move in moves)
                moves[1:] = [m for m in moves[1:] if _bound(gains[m.text], 1.2) > best]
            late = self.samples is None and time.monotonic() > deadline
            if len(moves) == 1 or done == (self.samples or SAMPLES) or late:
                break
        return max(moves, key=lambda move: _bound(gains[move.text], -0.7)).text


def _bound(gains: list[float], errors: float) -> float:
    return fmean(gains) + errors * standard_error(gains)
