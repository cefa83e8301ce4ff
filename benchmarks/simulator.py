"""The simulator's speed. Run: python -m benchmarks.simulator [GAME...]"""

import random
import sys
import time
import timeit
from itertools import count

from referee.games import registry
from referee.simulation import new_game

_SEEDS = count()


def play_outs(game: str, seconds: float) -> float:
    """Random moves a second. Every deal is fresh, and dealing it is included."""
    began, moves, draw = time.monotonic(), 0, random.Random(0).random
    while time.monotonic() - began < seconds:
        state = new_game(game, seed=next(_SEEDS))
        while legal := state.moves():
            state.play(legal[int(draw() * len(legal))])
            moves += 1
    return moves / (time.monotonic() - began)


def clone_microseconds(game: str) -> float:
    state = new_game(game, seed=0)
    state.play(state.moves()[-1])
    return min(timeit.repeat(state.clone, number=10_000, repeat=3)) * 100


if __name__ == "__main__":
    print("| Game | Random moves a second | A clone, µs |")
    for name in sys.argv[1:] or registry.installed():
        rate = play_outs(name, 4)
        print(f"| {name} | {rate:,.0f} | {clone_microseconds(name):.1f} |", flush=True)
