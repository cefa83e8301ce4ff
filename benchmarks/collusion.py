"""Does the audit find a colluding pair, and how often does it flag an honest field?

Run: python -m benchmarks.collusion [FIELDS ROUNDS]

Twenty bots play Thirteen at four seats. Each is `planner` with its own share of careless moves,
and its own liking for passes. Two who collude never play on each other's cards.
"""

import random
import sys
from collections.abc import Iterator
from functools import partial
from itertools import islice

import numpy as np

from referee.game import Move, State
from referee.simulation import new_game
from tournaments.contest.audit.collusion import colluding
from tournaments.house.thirteen.style import STYLE
from tournaments.ratings.tally import Scores
from tournaments.schedules.balanced import balanced_rounds
from tournaments.schedules.blocks import circular_order

BOTS = 20
PAIR = (3, 11)


class _Field:
    def __init__(self, seed: int, plot: bool) -> None:
        self._rng, self._plot = random.Random(seed), plot
        self._careless = [self._rng.uniform(0, 0.25) for _ in range(BOTS)]
        self._shy = [self._rng.uniform(0, 0.15) for _ in range(BOTS)]
        self._planner, self._last = STYLE.choose, -1

    def _choose(self, seated: list[int], state: State) -> Move:
        bot, luck = seated[state.to_move], self._rng.random()
        move = self._planner(-1, state)
        if self._plot and {bot, self._last} == set(PAIR) and not (first := state.moves()[0]).cards:
            move = first
        elif luck < self._careless[bot]:
            move = self._rng.choice(state.moves())
        elif luck > 1 - self._shy[bot]:
            move = state.moves()[0]
        self._last = bot if move.cards else self._last
        return move

    def flagged(self, rounds: int) -> list[tuple[str, str]]:
        rows = []
        for index, groups in enumerate(islice(balanced_rounds(BOTS, 4), rounds)):
            for position, group in enumerate(groups):
                deal = new_game("thirteen", 4, seed=self._rng.getrandbits(64))
                order = list(circular_order(group, index + position))
                for turn in range(4):
                    seated, game = order[turn:] + order[:turn], deal.clone()
                    game.play_out(partial(self._choose, seated))
                    rows.append((5 * index + position, seated, game.places()))
        block, members, places = map(np.array, zip(*rows, strict=True))
        totals = Scores.of(block, members, -places.astype(float))
        return [lead.bots for lead in colluding(totals, list(map(str, range(BOTS))), "places")[0]]


def flagged(seed: int, rounds: int, plot: bool) -> list[tuple[str, str]]:
    return _Field(seed, plot).flagged(rounds)


def made_up_flags(fields: int, rounds: int, gain: float = 0) -> Iterator[list[tuple[str, str]]]:
    """Yield the pairs that are flagged in each of some fields with made-up results.

    Those have skill, unequal spread, heavy tails and a little synergy. Each bot of `PAIR` scores
    `gain` more when the other is at its table.
    """
    groups = np.array(
        [group for each in islice(balanced_rounds(BOTS, 4), rounds) for group in each]
    )
    rng, names = np.random.default_rng(0), list(map(str, range(BOTS)))
    in_pair = np.isin(groups, PAIR)
    helped = in_pair & (in_pair.sum(axis=1, keepdims=True) == 2)
    for _ in range(fields):
        skill, spread = rng.normal(0, 0.4, BOTS), rng.uniform(0.3, 0.7, BOTS)
        synergy = rng.normal(0, 0.01, (BOTS, BOTS))[groups[:, :, None], groups[:, None, :]].sum(
            axis=2
        )
        scores = skill[groups] + synergy + spread[groups] * rng.standard_t(5, groups.shape)
        totals = Scores.of(np.arange(len(groups)), groups, scores + gain * helped)
        yield [lead.bots for lead in colluding(totals, names, "")[0]]


def false_alarms(fields: int, rounds: int) -> float:
    return sum(map(bool, made_up_flags(fields, rounds))) / fields


if __name__ == "__main__":
    fields, rounds = map(int, sys.argv[1:3] or (6, 1200))
    print(f"Made-up honest fields with a flag: {false_alarms(2000, rounds):.1%} of 2,000")
    honest = sum(bool(flagged(seed, rounds, False)) for seed in range(fields))
    found = sum(tuple(map(str, PAIR)) in flagged(seed, rounds, True) for seed in range(fields))
    print(f"Of {fields} played fields: {honest} honest ones flagged; the pair found in {found}")
