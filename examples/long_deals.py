"""Searches for long deals of Ledge on every core, and writes the longest to a deals file.

python examples/long_deals.py deals.txt --tries 100000
"""

import argparse
import heapq
from concurrent.futures import ProcessPoolExecutor
from itertools import chain
from pathlib import Path

from referee.simulation import new_game

DEALS_IN_A_JOB = 200


def play(seed: int) -> tuple[int, str]:
    """Return how many flips a deal lasts, and the deal as a line of a deals file."""
    game = new_game("ledge", seats=2, seed=seed)
    line = " / ".join(" ".join(event.cards) for event in game.state.opening)
    flip, flips = game.moves()[0], 0
    while not game.over:
        game.play(flip)
        flips += 1
    return flips, line


def play_all(seeds: range) -> list[tuple[int, str]]:
    return list(map(play, seeds))


def main() -> None:
    parser = argparse.ArgumentParser(description="Search for long deals of Ledge.")
    parser.add_argument("out", type=Path, help="the deals file to write")
    parser.add_argument("--tries", type=int, default=10_000, help="how many deals to try")
    parser.add_argument("--keep", type=int, default=10, help="how many of the longest to write")
    given = parser.parse_args()
    if given.out.exists():
        parser.error(f"{given.out} exists already. Choose another name.")
    seeds = range(given.tries)
    jobs = [seeds[start : start + DEALS_IN_A_JOB] for start in seeds[::DEALS_IN_A_JOB]]
    with ProcessPoolExecutor() as cores:
        longest = heapq.nlargest(given.keep, chain.from_iterable(cores.map(play_all, jobs)))
    given.out.write_text("".join(f"{line}  # {flips} flips\n" for flips, line in longest))
    print(f"The longest lasts {longest[0][0]:,} flips. To replay them, put this in a tournament:")
    print(f'game = "ledge"\nseats = 2\ndeals = "{given.out.as_posix()}"\nrounds = {len(longest)}')


if __name__ == "__main__":
    main()
