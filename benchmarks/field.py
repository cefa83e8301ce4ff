"""How long a large field of sandboxed bots takes to begin, and the memory that it needs."""

import math
import signal
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.running import TRIVIAL, Copy, scratch, write_file
from tournaments.platform.resources import memory_of_descendants

_PATIENCE = 600


class Start(NamedTuple):
    first_game: float
    """The seconds until the first game is over."""
    gigabytes: float
    """What all the run's processes use once every bot has started. A shared page counts once."""


def write_field(folder: Path, bots: int, games_each: float) -> Path:
    """Each bot has its own folder. The first says when it starts."""
    keys = {"game": "thirteen", "schedule": "balanced", "sandbox": True, "seed": "bench"}
    file = write_file(folder, "", 0, "", rounds=math.ceil(games_each / 16), **keys)
    with file.open("a") as text:
        for name in (f"bot{number}" for number in range(bots)):
            (folder / name).mkdir()
            (folder / name / "bot.py").write_text(
                'print("started", flush=True)' * (name == "bot0") + TRIVIAL
            )
            text.write(f'\n[bots.{name}]\ncommand = "python3 bot.py"\nfolder = "{name}"')
    return file


def start(copy: Copy, bots: int) -> Start:
    """Begin a long tournament, and stop it when a game is over and every bot has started."""
    with scratch() as folder, tempfile.TemporaryFile("a+") as said:
        words = ["run", str(write_field(folder, bots, 1600)), "--out", str(folder / "out")]
        began, first_game = time.monotonic(), 0.0
        run = psutil.Popen([*copy.croupier, *words], stdout=subprocess.DEVNULL, stderr=said)
        try:
            while not first_game or _sandboxes(run) < bots:
                time.sleep(3 if first_game else 0.5)
                said.seek(0)
                if run.poll() is not None or time.monotonic() - began > _PATIENCE:
                    raise SystemExit(f"{bots} bots never ran together.\n{said.read()}")
                if not first_game and "\n1/" in said.read():
                    first_game = time.monotonic() - began
            time.sleep(3)
            return Start(first_game, memory_of_descendants() / 2**30)
        finally:
            with suppress(psutil.Error):
                run.send_signal(signal.SIGINT)
            run.wait()


def _sandboxes(run: psutil.Process) -> int:
    """Each has one child of the run for its supervisor."""
    return len(run.children())
