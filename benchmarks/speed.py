"""Croupier, a peer and the limits, side by side. Run: make bench"""

import argparse
import os
import statistics
import subprocess
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from benchmarks import limits, poker
from benchmarks.running import LOWEST, Copy, Timing, scratch, spread, timed, whole_run
from tournaments.bots.sandbox import bubblewrap
from tournaments.bots.toolchains import missing_for
from tournaments.model.bots import house
from tournaments.ratings import plot

SECONDS = 5
"""For each measurement that is not a whole run."""


def peer(mode: str) -> float:
    command = ["out/peer/bin/python", "-m", "benchmarks.peer", mode, str(SECONDS)]
    direct = os.environ | {"no_proxy": "127.0.0.1"}
    done = subprocess.run(command, capture_output=True, text=True, check=True, env=direct)
    return float(done.stdout.split()[-1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=20_000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--acpc", type=Path, help="a checkout of the ACPC dealer, to compare with")
    parser.add_argument("--release", type=Path, help="its source, installed in a .venv there")
    arguments = parser.parse_args()
    games, timings, around = arguments.games, list[Timing](), list[float]()

    def python_bots() -> float:
        """The peer runs just before and just after, so that the two share the machine's pace."""
        around[:] = [peer("in-process")]
        rate, timing = whole_run(LOWEST, games)
        around.append(peer("in-process"))
        timings.append(timing)
        return rate

    with scratch() as folder:
        cases: dict[str, Callable[[], float]] = {"Python bots": python_bots}
        if arguments.release:
            release = Copy.release(arguments.release)
            cases["Python bots, the first release"] = lambda: whole_run(
                LOWEST, games, copy=release
            )[0]
        if problem := bubblewrap.problem():
            print(f"Leaving out the sandbox: {problem}")
        else:
            cases["Python bots, sandboxed"] = lambda: whole_run(LOWEST, games, sandbox=True)[0]
        if missing_for("go"):
            print("Leaving out Go, which is not installed")
        else:
            timed("new", "go", folder / "go")
            timed("check", folder / "go")  # So that no run pays for the first build.
            cases["Go bots"] = lambda: whole_run(f'path = "{folder / "go"}"', games)[0]
        cases |= {
            "Ledge, Python bots": lambda: whole_run(LOWEST, games // 10, "ledge")[0],
            "kaggle-environments, in process": lambda: statistics.mean(around),
            "kaggle-environments, HTTP": lambda: peer("http"),
            "The wire alone": lambda: limits.wire_alone(house("bot", "lowest"), 4, SECONDS)[0],
            "The rules alone": lambda: limits.rules_alone(SECONDS),
        }
        hands: dict[str, Callable[[], float]] = {
            "Python bots": lambda: poker.croupier(3 * games, 20),
            "The same, with luck = false": lambda: poker.croupier(3 * games, 20, luck=False),
            "The same bots, in two long matches": lambda: poker.croupier(games // 4, games // 8),
        }
        if arguments.acpc:
            acpc = poker.built(arguments.acpc)
            hands["The ACPC dealer, with its example players"] = lambda: poker.dealer(acpc, games)
            hands["Those players, in Croupier"] = lambda: poker.croupier(
                games // 4, 1000, acpc=acpc
            )
        else:
            print('Leaving out the ACPC dealer. Give a checkout of it: BENCH="--acpc DIR"')
        dealt: dict[str, list[float]] = defaultdict(list)
        rates: dict[str, list[float]] = defaultdict(list)
        for repeat in range(arguments.repeats):  # In turn, so that a noisy spell is shared.
            for name, measure in cases.items():
                rates[name].append(measure())
                print(f"  {repeat + 1}: {name}: {rates[name][-1]:,.0f}", flush=True)
            for name, measure in hands.items():
                dealt[name].append(measure())

    print("\nHands of heads-up no-limit hold'em a second")
    for name, values in dealt.items():
        print(f"| {name} | {spread(values)} |")

    print(f"\nMoves a second: median of {arguments.repeats} (least to greatest), {games:,} games")
    medians = {name: statistics.median(values) for name, values in rates.items()}
    for name, values in rates.items():
        print(f"| {name} | {spread(values)} | {medians['Python bots'] / medians[name]:.2f} |")
    print(f"First game after {spread([each.first_game for each in timings], 2)} s")
    print(f"Peak memory {spread([each.megabytes for each in timings])} MB")
    print(f"--help in {spread([timed('--help').seconds for _ in range(5)], 2)} s")
    rows = [plot.Row(n, medians[n], min(v), max(v), f"{medians[n]:,.0f}") for n, v in rates.items()]
    plot.draw(
        "Moves a second",
        sorted(rows, key=lambda row: -row.value),
        Path("out/speed.svg"),
        True,
        force=True,
    )
    print("The chart is in out/speed.svg")


if __name__ == "__main__":
    main()
