"""A long run and what reads it, and a large results file.

Run: python -m benchmarks.scale [long] [rate]

GAMES in the environment sets the length of the long run.
"""

import os
import sys
from pathlib import Path

import numpy as np

from benchmarks.running import LOWEST, moves_in, scratch, timed, write_file


def report(name: str, *words: object) -> None:
    timing = timed(*words)
    print(f"{name}: {timing.seconds:.1f} s, {timing.megabytes:.0f} MB", flush=True)


def long(folder: Path) -> None:
    games, out = int(os.environ.get("GAMES", 200_000)), folder / "out"
    file = write_file(folder, LOWEST, game="thirteen", rounds=games // 16, seed="bench")
    timing = timed("run", file, "--out", out)
    print(
        f"{games:,} games: {moves_in(out) / timing.seconds:,.0f} moves/s, {timing.megabytes:.0f} MB"
    )
    print(f"The store: {(out / 'tournament.db').stat().st_size / games:.0f} bytes a game")
    for command in ("standings", "export", "verify"):
        report(command, command, out)


def rate(folder: Path) -> None:
    rng, count = np.random.default_rng(0), 1_000_000
    strength, first = rng.normal(size=1000), rng.integers(1000, size=count)
    second = (first + rng.integers(1, 1000, size=count)) % 1000
    won = rng.logistic(size=count) < strength[first] - strength[second]
    rows = np.column_stack([first, second, won])
    np.savetxt(
        folder / "r.csv", rows, "bot %d,bot %d,%d", header="player1,player2,result", comments=""
    )
    report("rate, a million results among 1,000 players", "rate", folder / "r.csv", "--json")


if __name__ == "__main__":
    for part in (long, rate):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with scratch() as place:
                part(place)
