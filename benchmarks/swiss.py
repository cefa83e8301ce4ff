"""What does a Swiss buy? Run: python -m benchmarks.swiss [REPEATS]

64 bots of known strength play made-up games through the real schedules, in a random order of seeds.
"""

import random
import sys
from statistics import fmean

from referee.engine.records import Record
from referee.games import registry
from referee.ruleset import Ruleset
from tournaments.model.setup import STAGED, Setup, Stage
from tournaments.model.sizes import total_games
from tournaments.model.stretches import Stretch
from tournaments.schedules.round_results import RoundResults
from tournaments.schedules.stages import StagedSchedule

BOTS, BEST = 64, 8
PLANS = {
    "balanced, 24 rounds": [Stage("balanced", 24)],
    "balanced, 12 rounds": [Stage("balanced", 12)],
    "swiss, 12 rounds": [Stage("swiss", 12)],
    "swiss, 6 rounds; the best 24, 16 more": [Stage("swiss", 6, 24), Stage("swiss", 16)],
}


def trial(stages: list[Stage], spread: float, seed: int) -> tuple[int, float, int]:
    """Return how many of the best were found, the share of true intervals, and the games."""
    rng = random.Random(seed)
    elo = {f"bot {number}": rng.gauss(0, spread) for number in range(BOTS)}
    ruleset = Ruleset.of(registry.load("thirteen"), 2)
    setup = Setup.of(ruleset, tuple(elo), schedule=STAGED, stages=tuple(stages))
    schedule, everything = StagedSchedule(setup, [Stretch(1, 10**9, "", b"")]), RoundResults(setup)
    for block in schedule.blocks():
        for each in block:
            chance = 1 / (1 + 10 ** ((elo[each.bots[1]] - elo[each.bots[0]]) / 400))
            for number in range(1, setup.games + 1):
                places = (1, 2) if rng.random() < chance else (2, 1)
                record = Record(each.match, number, each.block, "", each.bots, (), (), (), places)
                schedule.add_result(record)
                everything.add(record)
    centre, rows = 1500 - fmean(elo.values()), everything.ratings().standings(setup.bots)
    found = set(schedule.order[:BEST]) & set(sorted(elo, key=elo.__getitem__)[-BEST:])
    held = fmean(row.low <= elo[row.bot] + centre <= row.high for row in rows)
    return len(found), held, total_games(setup)


def main(repeats: int = 100) -> None:
    print("| Spread | Schedule | Games | Of the best 8, found | Intervals that held the truth |")
    for spread in (100, 300):
        for name, stages in PLANS.items():
            found, held, games = map(
                fmean, zip(*(trial(stages, spread, seed) for seed in range(repeats)), strict=True)
            )
            print(f"| {spread} | {name} | {games:,.0f} | {found:.2f} | {held:.1%} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
