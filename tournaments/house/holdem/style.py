"""Hold'em, as a search plays it out: no seat raises, and each calls when its cards justify it."""

import math
import random
from collections.abc import Iterator
from itertools import chain

from referee.cards import DECK, Card, Cards
from referee.game import Move, RangedMove, State
from referee.games.holdem.betting import BOARD
from referee.games.holdem.state import HoldemState
from referee.simulation import Beliefs, Simulation
from tournaments.house.holdem.planner import against_a_bet, steady_equity
from tournaments.house.search import Style

_SAMPLES, _GUESSES = 60, 6


def choose(_searching: int, state: State) -> Move:
    assert isinstance(state, HoldemState)
    seat, moves, betting = state.to_move, state.moves(), state.betting
    if not (owed := min(max(betting.bets) - betting.bets[seat], betting.stacks[seat])):
        return moves[0]
    pot, board = sum(betting.spent()), state.board[: BOARD[betting.street]]
    chance = steady_equity(state.holes[seat], board, len(betting.live) - 1, _SAMPLES)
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
    first = beliefs.sample(rng)
    state, seat = first.state, first.to_move
    assert isinstance(state, HoldemState)
    betting, board = state.betting, state.board[: BOARD[state.betting.street]]
    left = [card for card in DECK if card not in state.holes[seat] + board]
    blinds = [max(spent / betting.stakes.big_blind, 1) for spent in betting.spent()]
    powers = [min(math.log2(each), 6) * (s in betting.live) for s, each in enumerate(blinds)]

    def take() -> Card:
        return unseen.pop(int(rng.random() * len(unseen)))

    def hole_of(rival: int) -> Cards:
        holes = [(take(), take()) for _ in range(_GUESSES if powers[rival] else 1)]
        if not powers[rival]:
            return holes[0]
        weights = [
            (steady_equity(each, board, 1, _SAMPLES) + 0.01) ** powers[rival] for each in holes
        ]
        holes.remove(chosen := rng.choices(holes, weights)[0])
        unseen.extend(chain(*holes))
        return chosen

    while True:  # Betting does not depend on the cards, so they can simply be dealt again.
        sample, unseen = first.clone(), left.copy()
        assert isinstance(sample.state, HoldemState)
        holes = (state.holes[s] if s == seat else hole_of(s) for s in range(len(powers)))
        sample.state.holes = tuple(holes)
        sample.state.board = (*board, *(take() for _ in range(5 - len(board))))
        yield sample


STYLE = Style(choose, candidates, likely_samples)
