"""What does a Swiss buy, and are its intervals honest? Run: python -m benchmarks.swiss [REPEATS]

Bots of known strength play made-up games through the real schedules, in a random order of seeds.
"""

import random
import sys
from math import log
from statistics import fmean
from typing import NamedTuple

from referee.engine.records import Fixture, Record
from referee.games import registry
from referee.ruleset import Ruleset
from tournaments.model.setup import STAGED, Setup, Stage
from tournaments.model.sizes import total_games
from tournaments.model.stretches import Stretch
from tournaments.ratings.fit import ELO
from tournaments.ratings.rows import Standing
from tournaments.schedules.round_results import RoundResults
from tournaments.schedules.stages import StagedSchedule

BEST = 8
PLANS = {
    "balanced, 24 rounds": [Stage("balanced", 24)],
    "balanced, 12 rounds": [Stage("balanced", 12)],
    "Swiss, 12 rounds": [Stage("swiss", 12)],
    "Swiss, 7 rounds; the best 20, 16 more": [Stage("swiss", 7, 20), Stage("balanced", 16)],
}
SCORE_NOISE = 600
"""The standard deviation of a game's score. A bot's mean score is its strength."""


class Field(NamedTuple):
    spread: float
    """The standard deviation of the bots' strengths."""
    bots: int = 64
    game: str = "thirteen"
    seats: int = 2


def made_up(
    fixture: Fixture, number: int, strength: dict[str, float], by_scores: bool, rng: random.Random
) -> Record:
    def luck() -> float:
        return rng.gauss(0, SCORE_NOISE) if by_scores else -ELO * log(rng.expovariate(1))

    merits = [strength[bot] + luck() for bot in fixture.bots]
    places = tuple(1 + sum(other > merit for other in merits) for merit in merits)
    scores = tuple(merit - fmean(merits) for merit in merits) if by_scores else None
    return Record(
        fixture.match, number, fixture.block, "", fixture.bots, (), (), (), places, scores=scores
    )


def trial(stages: list[Stage], field: Field, seed: int) -> tuple[int, float, int]:
    """Return how many of the best were found, the share of true intervals, and the games."""
    rng = random.Random(seed)
    strength = {f"bot {number}": rng.gauss(0, field.spread) for number in range(field.bots)}
    ruleset = Ruleset.of(registry.load(field.game), field.seats)
    setup = Setup.of(ruleset, tuple(strength), schedule=STAGED, stages=tuple(stages), games=4)
    schedule = StagedSchedule(setup, [Stretch(1, 10**9, "", b"")])
    by_scores = setup.ranking.rank_by == "scores"
    everything = RoundResults(setup, is_adaptive=stages[0].schedule == "swiss")
    for block in schedule.blocks():
        for fixture in block:
            for number in range(1, setup.games + 1):
                record = made_up(fixture, number, strength, by_scores, rng)
                schedule.add_result(record)
                everything.add(record)

    def is_true(row: Standing) -> bool:
        lead = strength[row.bot] - fmean(strength.values())
        share = (1 - 1 / field.seats) / (1 - 1 / field.bots)
        return row.figure[1] <= (lead * share if by_scores else 1500 + lead) <= row.figure[2]

    found = set(schedule.order[:BEST]) & set(sorted(strength, key=strength.__getitem__)[-BEST:])
    held = fmean(map(is_true, everything.ratings().standings(setup.bots)))
    return len(found), held, total_games(setup)


def means(stages: list[Stage], field: Field, repeats: int) -> list[float]:
    trials = (trial(stages, field, seed) for seed in range(repeats))
    return list(map(fmean, zip(*trials, strict=True)))


def main(repeats: int = 100) -> None:
    print("| Spread | Schedule | Games | Of the best 8, found | Intervals that held the truth |")
    for spread in (100, 300):
        for name, stages in PLANS.items():
            found, held, games = means(stages, Field(spread), repeats)
            print(f"| {spread} | {name} | {games:,.0f} | {found:.2f} | {held:.1%} |", flush=True)
    print("\n| Field | Intervals that held the truth |")
    for field in (
        Field(100, seats=4),
        Field(100, game="holdem"),
        Field(100, game="holdem", seats=4),
        Field(10),
        Field(200, bots=12),
    ):
        for stages in ([Stage("swiss", 8)], [Stage("swiss", 6, 8), Stage("knockout", 4)]):
            held = means(stages, field, repeats // 2)[1]
            print(f"| {field}, {len(stages)} stages | {held:.1%} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
