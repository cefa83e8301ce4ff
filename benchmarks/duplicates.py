"""How many games do duplicate deals save?

    python -m benchmarks.duplicates

Each figure is the variance of an estimate from independent deals, divided by that from duplicate
ones, for the same number of games.
"""

import random

import numpy as np

from benchmarks.in_process import Chooser, house_chooser, play_match
from referee.game import Move
from referee.games import registry
from referee.protocol.feed import Feed
from tournaments.model.setup import Setup
from tournaments.schedules.blocks import rotations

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

    def choose(feed: Feed) -> Move:
        return (shedder if rng.random() < 0.05 else planner)(feed)

    return choose


def saving(names: tuple[str, str], games: int) -> float:
    setup = Setup("thirteen", 2, games, registry.load("thirteen").rules(), names)
    wins, rng = [], random.Random(0)
    for block in range(BLOCKS):
        for fixture in rotations(block, names, b"duplicates", duplicate=True):
            played = play_match(setup, fixture, [chooser(setup, n, rng) for n in fixture.bots])
            wins += [game.places[fixture.bots.index(names[0])] == 1 for game in played]
    won = np.array(wins, float).reshape(BLOCKS, 2, games)
    return float(won.mean(axis=2).var() / 2 / won.mean(axis=(1, 2)).var())


def main() -> None:
    print("| Bots | Matches of 4 games | Single games |")
    for names in PAIRS:
        savings = (f"{saving(names, games):.2f} |" for games in (4, 1))
        print(f"| {names[0]}, {names[1]} |", *savings, flush=True)


if __name__ == "__main__":
    main()
