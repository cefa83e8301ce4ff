"""Times the real command, and summarises repeats."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import psutil

from tournaments.records.ranking import tally_store
from tournaments.store.reader import open_store

LOWEST = 'house = "lowest"'
PYTHON_BOT = 'command = "python3 bot.py"\nfolder = "bot"'
"""The entry of the bot that `write_file` writes."""
TRIVIAL = """
from croupier_bot import run

run(lambda turn: int(len(turn.moves) > 1 and not turn.moves[0].cards))
"""


@dataclass(frozen=True)
class Copy:
    """An installed Croupier."""

    name: str
    source: Path
    python: Path

    @classmethod
    def release(cls, source: Path) -> Self:
        return cls("the last release", source, source.absolute() / ".venv" / "bin" / "python")

    @property
    def croupier(self) -> list[str]:
        return [str(self.python.parent / "croupier")]


HERE = Copy("now", Path(__file__).parent.parent, Path(sys.executable))


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="croupier-bench-") as folder:
        yield Path(folder)


def write_file(
    folder: Path, entry: str, bots: int = 4, code: str = TRIVIAL, **keys: object
) -> Path:
    (folder / "bot").mkdir(exist_ok=True)
    (folder / "bot" / "bot.py").write_text(code)
    keys = {"sandbox": False} | keys
    lines = [f"{key} = {json.dumps(value)}" for key, value in keys.items()]
    lines += [f"[bots.bot{number}]\n{entry}" for number in range(bots)]
    (folder / "bench.toml").write_text("\n".join(lines))
    return folder / "bench.toml"


@dataclass(frozen=True)
class Timing:
    seconds: float
    first_game: float
    megabytes: float
    """The peak resident memory of the command's own process."""


def timed(*words: object, copy: Copy = HERE) -> Timing:
    """Run a command, and time it from its start to its end."""
    with tempfile.TemporaryFile("a+") as said:
        began, first, peak = time.monotonic(), 0.0, 0
        command = [*copy.croupier, *map(str, words)]
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=said)
        watched = psutil.Process(process.pid)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, watched.memory_info().rss)
            said.seek(0)
            if not first and "\n1/" in said.read():
                first = time.monotonic() - began
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.01 if time.monotonic() - began < 5 else 0.1)
        if process.returncode:
            said.seek(0)
            sys.exit(said.read())
        return Timing(time.monotonic() - began, first, peak / 2**20)


def moves_in(out: Path) -> int:
    with open_store(out) as store:
        if next(store.faults(), None):
            sys.exit(f"a bot faulted in {out}, so the timing means nothing")
        return int(tally_store(store).turns.sum())


def whole_run(
    entry: str,
    games: int,
    game: str = "thirteen",
    sandbox: bool = False,
    copy: Copy = HERE,
    seats: int = 4,
) -> tuple[float, Timing]:
    """Return the moves a second, with start-up, the store and the standings included."""
    with scratch() as folder:
        rounds = max(1, games // (seats * (4 if game == "thirteen" else 1)))
        keys = {"game": game, "seats": seats, "rounds": rounds, "sandbox": sandbox}
        file = write_file(folder, entry, seats, TRIVIAL, seed="bench", **keys)
        timing = timed("run", file, "--out", folder / "out", copy=copy)
        return moves_in(folder / "out") / timing.seconds, timing


def spread(values: Sequence[float], digits: int = 0) -> str:
    """The median, and the least and the greatest."""
    low, middle, high = (
        f"{v:,.{digits}f}" for v in (min(values), statistics.median(values), max(values))
    )
    return f"{middle} ({low} to {high})" if len(values) > 1 else middle
