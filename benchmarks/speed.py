"""Croupier beside its last release, a peer and the limits. Run: make bench"""

import argparse
import os
import statistics
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from benchmarks import limits, poker
from benchmarks.running import HERE, LOWEST, Copy, scratch, spread, timed, whole_run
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


Measure = Callable[[Copy], float]


def moves_a_second(games: int, folder: Path) -> dict[str, Measure]:
    """Return the whole runs that are measured in moves a second, by name."""

    def run(entry: str, games: int, **more: Any) -> Measure:
        return lambda copy: whole_run(entry, games, copy=copy, **more)[0]

    rows = {"Thirteen, Python bots": run(LOWEST, games)}
    if problem := bubblewrap.problem():
        print(f"Leaving out the sandbox: {problem}")
    else:
        rows["Thirteen, sandboxed"] = run(LOWEST, games, sandbox=True)
    for language, share in (("go", 1), ("stdio", 8)):
        if missing_for(language):
            print(f"Leaving out {language}, whose tools are not installed")
        else:
            timed("new", language, folder / language)
            timed("check", folder / language)  # So that no run pays for the first build.
            entry = f'path = "{folder / language}"'
            rows[f"Thirteen, {language} bots"] = run(entry, games // share)
    rows["Ledge, four seats"] = run(LOWEST, games // 20, game="ledge")
    rows["Ledge, ten seats"] = run(LOWEST, 100, game="ledge", seats=10)
    return rows


def hands_a_second(games: int, acpc: Path | None) -> dict[str, Measure]:
    """Return the whole runs of heads-up no-limit hold'em, by name."""

    def run(hands: int, match: int, **more: Any) -> Measure:
        return lambda copy: poker.croupier(hands, match, copy=copy, **more)

    rows = {
        "Python bots, in matches of 20 hands": run(2 * games, 20),
        "The same bots, in two long matches": run(games // 2, games // 4),
    }
    if acpc:
        rows["The ACPC dealer's example players"] = run(games // 2, games // 4, acpc=acpc)
    return rows


def side_by_side(
    title: str, rows: dict[str, Measure], copies: Sequence[Copy], repeats: int
) -> dict[str, list[float]]:
    """Print each row's rate in each copy, and return those of this copy.

    The copies take turns, and swap their order at each repeat, so that they share any slow spell.
    """
    print(f"\n| {title} | {' | '.join(copy.name for copy in copies)} |")
    own = {}
    for name, measure in rows.items():
        rates: dict[Copy, list[float]] = {copy: [] for copy in copies}
        for repeat in range(repeats):
            for copy in copies[:: -1 if repeat % 2 else 1]:
                rates[copy].append(measure(copy))
        print(f"| {name} | {' | '.join(map(spread, rates.values()))} |")
        own[name] = rates[HERE]
    return own


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=4_000)
    parser.add_argument("--repeats", type=int, default=2)
    parser.add_argument("--acpc", type=Path, help="a checkout of the ACPC dealer, to compare with")
    parser.add_argument("--release", type=Path, help="its source, installed in a .venv there")
    given = parser.parse_args()
    copies = [Copy.release(given.release), HERE] if given.release else [HERE]
    acpc = poker.built(given.acpc) if given.acpc else None

    with scratch() as folder:
        rows = moves_a_second(given.games, folder)
        rates = side_by_side("Moves a second", rows, copies, given.repeats)
    others = {
        "kaggle-environments, in process": peer("in-process"),
        "kaggle-environments, HTTP": peer("http"),
        "The wire alone": limits.wire_alone(house("bot", "lowest"), 4, SECONDS)[0],
        "The rules alone": limits.rules_alone(SECONDS),
    }
    for name, rate in others.items():
        print(f"| {name} | {rate:,.0f} |")
    side_by_side("Hands a second", hands_a_second(given.games, acpc), copies, given.repeats)
    if acpc:
        print(f"| The ACPC dealer itself | {poker.dealer(acpc, 2 * given.games):,.0f} |")
    else:
        print('Leaving out the ACPC dealer. Give a checkout of it: BENCH="--acpc DIR"')
    print(f"\n--help takes {spread([timed('--help').seconds for _ in range(5)], 2)} s")
    draw_chart(rates | {name: [rate] for name, rate in others.items()})


def draw_chart(rates: dict[str, list[float]]) -> None:
    rows = [
        plot.Row(name, middle := statistics.median(each), min(each), max(each), f"{middle:,.0f}")
        for name, each in rates.items()
    ]
    rows.sort(key=lambda row: -row.value)
    plot.draw("Moves a second", rows, Path("out/speed.svg"), True, force=True)
    print("The chart is in out/speed.svg")


if __name__ == "__main__":
    main()
