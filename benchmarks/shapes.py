"""Each shape of tournament, beside the last release. `make bench-all` runs them all.

Run: python -m benchmarks.shapes [SHAPE...] [--release FOLDER]
"""

import argparse
import math
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path

from benchmarks import round_trip, site
from benchmarks.field import write_field
from benchmarks.running import (
    HERE,
    LOWEST,
    PYTHON_BOT,
    Copy,
    moves_in,
    scratch,
    spread,
    timed,
    whole_run,
    write_file,
)
from tournaments.store.reader import open_store


def one_table(copies: Sequence[Copy], _: float) -> None:
    """With one job and one block, a single turn is out at a time. Start-up is taken off."""

    def rate(copy: Copy) -> float:
        runs = []
        for games in (1, 100):
            with scratch() as folder:
                file = write_file(folder, PYTHON_BOT, 2, game="thirteen", seats=2, games=games)
                timing = timed("run", file, "--out", folder / "out", "--jobs", 1, copy=copy)
                runs.append((moves_in(folder / "out"), timing.seconds))
        return (runs[1][0] - runs[0][0]) / (runs[1][1] - runs[0][1])

    *rates, bare = zip(
        *([*map(rate, copies), round_trip.a_second(2)] for _ in range(5)), strict=True
    )
    for copy, each in zip(copies, rates, strict=True):
        print(f"One table, {copy.name}: {spread(each)} moves/s")
    print(f"A bare gRPC round trip: {spread(bare)} a second")


def _field(copies: Sequence[Copy], bots: int, games_each: float) -> None:
    """Measure a large field. The rate of four bots is taken before it and after it."""
    four = [whole_run(PYTHON_BOT, 9600, sandbox=True)[0]]
    for copy in copies:
        with scratch() as folder:
            file, out = write_field(folder, bots, games_each), folder / "out"
            timing = timed("run", file, "--out", out, copy=copy)
            log = subprocess.check_output([*copy.croupier, "logs", out, "bot0"])
            with open_store(out) as store:
                games = store.count()
            rate = moves_in(out) / timing.seconds if games else 0
        print(
            f"{bots} sandboxed bots, {games_each:,.0f} games each, {copy.name}: "
            f"{rate:,.0f} moves/s, {games:,} games in {timing.seconds:,.0f} s"
            f", the first after {timing.first_game:.0f} s, "
            f"{log.count(b'started')} starts of the first bot"
        )
    four.append(whole_run(PYTHON_BOT, 9600, sandbox=True)[0])
    print(f"Four sandboxed bots, 9,600 games: {spread(four)} moves/s")


def sixty(copies: Sequence[Copy], scale: float) -> None:
    _field(copies, 60, 1600 * scale)


def five_hundred(copies: Sequence[Copy], scale: float) -> None:
    _field(copies, 500, 1600 * scale)


def verifying(copies: Sequence[Copy], scale: float) -> None:
    """Every copy reads the one store, which the oldest has played. It is kept for next time."""
    games = 16 * math.ceil(6250 * scale)
    (folder := Path("out", f"{games} games by {copies[0].name}")).mkdir(parents=True, exist_ok=True)
    file = write_file(folder, LOWEST, game="thirteen", rounds=games // 16, seed="bench")
    timed("run", file, "--out", folder / "out", copy=copies[0])
    for copy in copies:
        timing = timed("verify", folder / "out", copy=copy)
        print(f"`verify` of {games:,} games, {copy.name}: {timing.seconds:.1f} s")


def ladder(copies: Sequence[Copy], _: float) -> None:
    for copy in copies:
        site.measure(copy)


def fit(copies: Sequence[Copy], scale: float) -> None:
    for copy in copies:
        games = math.ceil(10_000_000 * scale)
        script = Path(copy.python).parents[2] / "benchmarks" / "fitting.py"  # Each has its own.
        done = subprocess.run([copy.python, script, str(games)], capture_output=True)
        said = done.stdout.decode().strip() or f"it ended with code {done.returncode}"
        print(f"The fit for 1,000 bots and {games:,} games, {copy.name}: {said}")


SHAPES: dict[str, Callable[[Sequence[Copy], float], None]] = {
    shape.__name__: shape for shape in (one_table, verifying, ladder, fit, sixty, five_hundred)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=", ".join(SHAPES))
    parser.add_argument("--release", type=Path, help="its source, installed in a .venv there")
    parser.add_argument("--scale", type=float, default=1, help="the share of the games to play")
    given = parser.parse_args()
    for name in given.shapes or SHAPES:
        SHAPES[name]([Copy.release(given.release), HERE] if given.release else [HERE], given.scale)
