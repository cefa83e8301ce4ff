"""Hold'em, as a search plays it out: no seat raises, and each calls when its cards justify it."""

import math
import random
from collections.abc import Iterator
from functools import lru_cache

from referee.cards import Cards
from referee.game import Move, RangedMove, State
from referee.games.holdem.betting import BOARD
from referee.games.holdem.state import HoldemState
from referee.games.holdem.strength import numbers
from referee.simulation import Beliefs, Simulation
from tournaments.house.holdem.planner import against_a_bet, equity
from tournaments.house.search import Style


@lru_cache(maxsize=10_000)
def _equity(hole: Cards, board: Cards, rivals: int) -> float:
    return equity(numbers(hole), numbers(board), rivals, random.Random(0), samples=40)


def choose(_searching: int, state: State) -> Move:
    assert isinstance(state, HoldemState)
    seat, moves, betting = state.to_move, state.moves(), state.betting
    if not (owed := min(max(betting.bets) - betting.bets[seat], betting.stacks[seat])):
        return moves[0]
    pot, board = sum(betting.spent()), state.board[: BOARD[betting.street]]
    chance = _equity(state.holes[seat], board, len(betting.live) - 1)
    odds = owed / (pot + owed)
    return moves[against_a_bet(chance, odds, pot / betting.stakes.big_blind) > odds]


def candidates(state: State) -> list[Move]:
    """A raise is of two thirds of the pot."""
    assert isinstance(state, HoldemState)
    *moves, last = state.moves()
    if isinstance(last, RangedMove):
        bets, pot = state.betting.bets, sum(state.betting.spent())
        wanted = max(bets) + (pot + max(bets) - bets[state.to_move]) * 2 // 3
        last = last.at(min(max(wanted, last.least), last.most))
    return [*moves, last]


def likely_samples(beliefs: Beliefs, rng: random.Random) -> Iterator[Simulation]:
    """Yield samples that fit the betting.

    The more that a rival has put in, the better its cards tend to be.
    """
    while True:
        drawn = [beliefs.sample(rng) for _ in range(6)]
        yield rng.choices(drawn, list(map(_weight, drawn)))[0]


def _weight(sample: Simulation) -> float:
    state, weight = sample.state, 1.0
    assert isinstance(state, HoldemState)
    betting = state.betting
    for seat, spent in enumerate(betting.spent()):
        power = min(math.log2(max(spent / betting.stakes.big_blind, 1)), 6)
        if power and seat in betting.live and seat != sample.to_move:
            board = state.board[: BOARD[betting.street]]
            weight *= (_equity(state.holes[seat], board, 1) + 0.01) ** power
    return weight


STYLE = Style(choose, candidates, likely_samples)
