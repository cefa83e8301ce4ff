"""How many games do duplicate deals save, and can more be saved?

    python -m benchmarks.duplicates

Each figure is the variance of an estimate from independent deals, divided by that of the method,
for the same number of games. The two further methods are fitted on one half of the blocks and
measured on the other.
"""

import random

import numpy as np

from benchmarks.in_process import Chooser, house_chooser, play_match
from referee.game import Move
from referee.games import registry
from referee.games.thirteen.combinations import mask_of
from referee.table import Table
from tournaments.house.thirteen.plans import COST, PIECES, counts_of
from tournaments.model.schedule.matches import rotations
from tournaments.model.setup import Setup
from tournaments.results.ratings.tally import Floats

BLOCKS = 2000
PAIRS = (
    ("lowest", "random"),
    ("shedder", "lowest"),
    ("planner", "shedder"),
    ("planner", "tweaked"),
)


def chooser(setup: Setup, name: str, rng: random.Random) -> Chooser:
    """`tweaked` stands for a small change to `planner`: one move in twenty is `shedder`'s."""
    if name != "tweaked":
        return house_chooser(setup, name)
    planner, shedder = house_chooser(setup, "planner"), house_chooser(setup, "shedder")

    def choose(table: Table) -> Move:
        return (shedder if rng.random() < 0.05 else planner)(table)

    return choose


def features(table: Table) -> list[float]:
    """How much better seat 0's hand is than seat 1's. Over deals, each has mean zero."""
    one, other = (
        np.array(
            [
                COST[counts_of(hand)],
                (hand >> 48).bit_count(),
                (hand >> 44 & 15).bit_count(),
                len(PIECES[counts_of(hand)]),
            ]
        )
        for hand in map(mask_of, table.hands)
    )
    return list(one - other)


def measure(names: tuple[str, str], games: int) -> tuple[float, float, float]:
    setup, rng = (
        Setup("thirteen", 2, games, registry.load("thirteen").rules(), names),
        random.Random(0),
    )
    wins, edges, leads = [], [], []

    def watch(table: Table) -> None:
        edges.append(features(table))
        leads.append(table.state.to_move if table.number > 1 else 0.5)

    for block in range(BLOCKS):
        for fixture in rotations(block, names, b"duplicates", duplicate=True):
            places = play_match(
                setup, fixture, [chooser(setup, n, rng) for n in fixture.bots], watch
            )
            wins += [each[fixture.bots.index(names[0])] == 1 for each in places]
    won = np.array(wins, float).reshape(BLOCKS, 2, games)
    edge = np.array(edges).reshape(BLOCKS, 2, games, -1) * np.array([1, -1])[:, None, None]
    lead = (1 - 2 * np.array(leads).reshape(BLOCKS, 2, games)) * np.array([1, -1])[:, None]
    score = won.mean(axis=(1, 2))
    independent = won.mean(axis=2).var() / 2
    fit, held = slice(BLOCKS // 2), slice(BLOCKS // 2, None)
    plain = float(independent / score.var())

    # Take out what the hands predict. Their own effect cancels between rotations, which leaves
    # only its interplay with who has the lead.
    predictors = (edge * lead[..., None]).mean(axis=(1, 2))
    slope = np.linalg.lstsq(predictors[fit], (score - score.mean())[fit])[0]
    adjusted = score[held].var() / (score - predictors @ slope)[held].var()

    # Deal even hands more often, and weight them down again: Neyman's allocation over five strata.
    unevenness = np.abs(edge[:, 0, :, 0]).mean(axis=1)
    stratum = np.searchsorted(np.quantile(unevenness, [0.2, 0.4, 0.6, 0.8]), unevenness)

    def spreads(half: slice) -> Floats:
        return np.array([score[half][stratum[half] == each].std() for each in range(5)])

    share = spreads(fit) / spreads(fit).sum()
    stratified = score[held].var() / (spreads(held) ** 2 / share / 25).sum()
    return plain, plain * float(adjusted), plain * float(stratified)


def main() -> None:
    print("| Bots | Games | Duplicate | Less the hands' prediction | Even deals more often |")
    for names in PAIRS:
        for games in (4, 1):
            savings = (f"{saving:.2f} |" for saving in measure(names, games))
            print(f"| {names[0]}, {names[1]} | {games} |", *savings, flush=True)


if __name__ == "__main__":
    main()
