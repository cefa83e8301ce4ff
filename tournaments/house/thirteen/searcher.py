"""`searcher`: samples the hidden hands, and plays each promising move out in every sample."""

import time
from collections.abc import Callable
from itertools import islice

from croupier_bot import Bot, Choice, GameEnd, Turn
from referee.games.thirteen.combinations import mask_of
from tournaments.house.thirteen import tactics
from tournaments.house.thirteen.guessing import Observer
from tournaments.house.thirteen.planner import planner
from tournaments.house.thirteen.plans import counts_of
from tournaments.house.thirteen.playout import Position, score

SAMPLES = 400
"""Samples for a move, unless half the move time runs out first."""
CANDIDATES = 12
_SIFT_EVERY = 25


class Searcher(Bot):
    samples: int | None = None
    """A fixed number of samples, which ignores the clock and makes the bot deterministic."""

    fallback: Callable[[Turn], Choice]
    """For other games."""

    def __init__(self) -> None:
        self._observer = Observer()

    def game_over(self, end: GameEnd) -> None:
        self._observer = Observer()

    def choose(self, turn: Turn) -> Choice:
        deadline = time.monotonic() + min((turn.welcome.move_time or 2) / 2, turn.time_left / 40)
        if turn.game != "thirteen":
            return self.fallback(turn)
        planned = planner(turn)
        self._observer.watch(turn.events)
        if len(turn.moves) == 1 or turn.moves[0].kind == "give":
            return planned

        masks, position = [mask_of(move.cards) for move in turn.moves], _position(turn)
        totals = dict.fromkeys(_candidates(mask_of(turn.hand), masks, planned), 0.0)
        guesses = self._observer.guesses(turn, position.twos_only)
        for done, hands in enumerate(islice(guesses, self.samples or SAMPLES), 1):
            for index in totals:
                totals[index] += score(position, hands, masks[index])
            if done % _SIFT_EVERY == 0:  # Stop sampling the moves that are clearly behind.
                cut = max(totals.values()) - 1.2 * done**0.5
                best = sorted(totals, key=totals.__getitem__, reverse=True)[: max(3, 600 // done)]
                totals = {i: total for i, total in totals.items() if total >= cut and i in best}
            if len(totals) == 1 or (self.samples is None and time.monotonic() > deadline):
                break
        return max(totals, key=totals.__getitem__)  # A tie goes to the planner's move.


def _candidates(hand: int, masks: list[int], planned: int) -> list[int]:
    """The planner's move, a pass, and the moves that harm the plan least, one for each shape."""
    distinct = {counts_of(masks[index]): index for index in [*reversed(range(len(masks))), planned]}
    ranked = sorted(
        distinct.values(), key=lambda i: tactics.harm(hand, masks[i]) if masks[i] else -1
    )
    return [planned, *ranked[:CANDIDATES]]


def _position(turn: Turn) -> Position:
    top = next(pile for pile in turn.piles if pile.name == "pile")
    return Position(
        seat=turn.seat,
        pile=mask_of(top.cards),
        last=top.owner,
        passed=sum(turn.counter("passed", seat) << seat for seat in range(turn.seats)),
        lockout=turn.welcome.rules["lockout"] == "true",
        twos_only=turn.welcome.rules["chops"] == "twos",
    )
