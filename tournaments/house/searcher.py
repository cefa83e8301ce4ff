"""`searcher`: samples the hidden cards, and plays each promising move out in every sample."""

import math
import random
import sys
import time
from collections.abc import Callable

from croupier_bot import Bot, Choice, Turn
from referee.simulation import NO_DEAL, Beliefs, NoDealFound, game_named
from tournaments.house import PLANNERS
from tournaments.house.plain_styles import best_habit
from tournaments.house.search import Search, promising_moves, seconds_to_search, style_of

_NOT_SEARCHED = ("holdem", "ledge")
SAMPLES, COMPILED_SAMPLES = 400, 20_000
"""Samples for a move, unless half the move time runs out first."""
_FIRST_SIFT = 12


class Searcher(Bot):
    samples: int | None = None
    """A fixed number of samples, which ignores the clock and makes the bot deterministic."""
    fallback: Callable[[Turn], Choice]
    """The strategy for games that it does not search."""

    def __init__(self) -> None:
        self._beliefs = Beliefs()

    def choose(self, turn: Turn) -> Choice:
        seconds = math.inf if self.samples else seconds_to_search(turn.welcome, turn.message)
        deadline, game = time.monotonic() + seconds, game_named(turn.game)
        if game.plays_like in _NOT_SEARCHED:
            return self.fallback(turn)
        self._beliefs.see(turn)
        if len(turn.moves) == 1 and not turn.moves[0].HasField("range"):
            return 0
        rng = random.Random(turn.seed)
        try:
            first = self._beliefs.sample(rng, None if self.samples else seconds)
        except NoDealFound:
            print(NO_DEAL, file=sys.stderr)
            if game.plays_like in PLANNERS:
                return self.fallback(turn)
            return best_habit(self._beliefs.ruleset)(len(turn.moves), rng.random())
        moves = promising_moves(style := style_of(first.ruleset), first)
        search = Search(style, first, self._beliefs, rng)
        most = self.samples or (COMPILED_SAMPLES if search.is_compiled else SAMPLES)
        # With many samples to spend, it is in no hurry to give a move up.
        sift, margin = (_FIRST_SIFT, 1.2) if most <= SAMPLES else (20 * _FIRST_SIFT, 2.5)
        while search.play(
            moves, min(search.samples + max(sift, search.samples // 4), most), deadline
        ):
            best = max(search.results[move].lead() for move in moves)
            moves[1:] = [move for move in moves[1:] if search.results[move].lead(margin) > best]
            if len(moves) == 1 or search.samples == most:
                break
        return max(moves, key=lambda move: search.results[move].lead(-0.7)).text
