"""Croupier beside its last release, a peer and the limits. Run: make bench"""

import argparse
import os
import statistics
import subprocess
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks import field, limits, poker
from benchmarks.running import (
    HERE,
    LOWEST,
    PYTHON_BOT,
    TRIVIAL,
    Copy,
    moves_in,
    scratch,
    spread,
    timed,
    whole_run,
    write_file,
)
from tournaments.bots.program import ProgramBot
from tournaments.bots.sandbox import bubblewrap
from tournaments.bots.toolchains import missing_for
from tournaments.platform.resources import processors
from tournaments.ratings import plot

SECONDS = 5
"""For each measurement that is not a whole run."""
_TRIVIAL_BOT = ProgramBot("bot", command=("python3", "-c", TRIVIAL), runs_in_place=True)


def peer(mode: str) -> float:
    command = ["out/peer/bin/python", "-m", "benchmarks.peer", mode, str(SECONDS)]
    direct = os.environ | {"no_proxy": "127.0.0.1"}
    done = subprocess.run(command, capture_output=True, text=True, check=True, env=direct)
    return float(done.stdout.split()[-1])


Measure = Callable[[Copy], float]

THINKER = """
import time
from croupier_bot import run

def choose(turn):
    until = time.thread_time() + 0.005
    while time.thread_time() < until:
        pass
    return len(turn.moves) - 1

run(choose)
"""


def moves_a_second(games: int, folder: Path) -> dict[str, Measure]:
    """Return the whole runs that are measured in moves a second, by name."""

    def run(entry: str, games: int, **more: Any) -> Measure:
        return lambda copy: whole_run(entry, games, copy=copy, **more)[0]

    rows = {"Thirteen, Python bots": run(PYTHON_BOT, games)}
    if not bubblewrap.problem():
        rows["Thirteen, sandboxed"] = run(PYTHON_BOT, games, sandbox=True)
    for language, share in (("go", 1), ("stdio", 3)):
        if missing_for(language):
            print(f"Leaving out {language}, whose tools are not installed")
        else:
            timed("new", language, folder / language)
            timed("check", folder / language)  # So that no run pays for the first build.
            entry = f'path = "{folder / language}"'
            rows[f"Thirteen, {language} bots"] = run(entry, games // share)
    rows["Ledge at ten seats, house bots"] = run(LOWEST, 100, game="ledge", seats=10)
    rows["Ledge at ten seats, Python bots"] = run(PYTHON_BOT, 100, game="ledge", seats=10)
    return rows


def hands_a_second(hands: int, acpc: Path | None) -> dict[str, Measure]:
    """Return the whole runs of heads-up no-limit hold'em, by name."""

    def long_matches(copy: Copy, acpc: Path | None = None) -> float:
        each = min(hands // 2, 10_000)
        return poker.croupier(2 * each, each, True, acpc, copy)

    rows: dict[str, Measure] = {
        "Python bots, in matches of 20 hands": lambda copy: poker.croupier(hands, 20, copy=copy),
        "The same bots, stateless, in two long matches": long_matches,
    }
    if acpc:
        rows["The ACPC dealer's example players"] = partial(long_matches, acpc=acpc)
    return rows


def percent_thinking(copy: Copy) -> float:
    """Return how much of all the cores' time goes on the thinking of bots that take 5 ms."""
    with scratch() as folder:
        file = write_file(folder, PYTHON_BOT, 4, THINKER, game="thirteen", rounds=25, seed="bench")
        seconds = timed("run", file, "--out", folder / "out", copy=copy).seconds
        return 100 * 0.005 * moves_in(folder / "out") / seconds / processors()


def simulated_moves(copy: Copy) -> float:
    command = [str(copy.python), "benchmarks/simulator.py", "holdem"]
    return float(subprocess.check_output(command, text=True).split("|")[-3].replace(",", ""))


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
    parser.add_argument("--games", type=int, default=9_600, help="of Thirteen, in each run")
    parser.add_argument("--hands", type=int, default=20_000, help="of hold'em, in each run")
    parser.add_argument("--field", type=int, default=500, help="the bots in the large field")
    parser.add_argument("--repeats", type=int, default=1)
    parser.add_argument("--acpc", type=Path, help="a checkout of the ACPC dealer, to compare with")
    parser.add_argument("--release", type=Path, help="its source, installed in a .venv there")
    given = parser.parse_args()
    copies = [Copy.release(given.release), HERE] if given.release else [HERE]
    acpc = poker.built(given.acpc) if given.acpc else None

    if problem := bubblewrap.problem():
        print(f"Leaving out the sandbox: {problem}")
    with scratch() as folder:
        rows = moves_a_second(given.games, folder)
        rates = side_by_side("Moves a second", rows, copies, given.repeats)
    others = {
        "kaggle-environments, in process": peer("in-process"),
        "kaggle-environments, HTTP": peer("http"),
        "The wire alone": limits.wire_alone(_TRIVIAL_BOT, 4, SECONDS)[0],
        "The rules alone": limits.rules_alone(SECONDS),
    }
    for name, rate in others.items():
        print(f"| {name} | {rate:,.0f} |")
    side_by_side("Hands a second", hands_a_second(given.hands, acpc), copies, given.repeats)
    if acpc:
        dealt = [poker.dealer(acpc, given.hands) for _ in range(given.repeats)]
        print(f"| The ACPC dealer itself | {spread(dealt)} |")
    else:
        print('Leaving out the ACPC dealer. Give a checkout of it: BENCH="--acpc DIR"')
    more: dict[str, Measure] = {
        "Percent of the cores' time in thinking, with bots that take 5 ms": percent_thinking,
        "Random moves a second of hold'em in the simulator": simulated_moves,
    }
    side_by_side("Other shapes", more, copies, given.repeats)
    if not bubblewrap.problem():
        print(f"\n| {given.field} sandboxed bots | Seconds to the first game | GB |")
        for copy in copies:
            first_game, gigabytes = field.start(copy, given.field)
            print(f"| {copy.name} | {first_game:.0f} | {gigabytes:.1f} |")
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
