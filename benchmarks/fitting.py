"""The fit's time and memory for a large field: python benchmarks/fitting.py GAMES"""

import resource
import sys
import time

import numpy as np

from tournaments.ratings.ranking import Ranking
from tournaments.ratings.tally import Tally

BOTS, IN_A_BLOCK, AT_ONCE = 1000, 16, 20_000


def main(games: int) -> None:
    rng, tally = np.random.default_rng(0), Tally(BOTS)
    strength, began = rng.normal(size=BOTS), time.monotonic()
    for start in range(0, games, AT_ONCE):
        groups = np.concatenate([rng.permutation(BOTS) for _ in range(5)]).reshape(-1, 4)
        bots = np.repeat(groups, IN_A_BLOCK, axis=0)
        places = (-strength[bots] - rng.gumbel(size=bots.shape)).argsort(axis=1).argsort(axis=1)
        tally.add((start + np.arange(AT_ONCE)) // IN_A_BLOCK, bots, places + 1)
    Ranking.of(tally, list(map(str, range(BOTS))))
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{megabytes:,.0f} MB, {time.monotonic() - began:.0f} s")


if __name__ == "__main__":
    main(int(sys.argv[1]))
