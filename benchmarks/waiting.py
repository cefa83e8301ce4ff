"""How well are bots that wait or batch kept supplied? Run: python -m benchmarks.waiting"""

import statistics
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.running import HERE, moves_in, scratch, timed

WAITS = """
import asyncio, time
from croupier_bot import run

async def choose(turn):
    began = time.time()
    await asyncio.sleep(2)
    if not turn.table.startswith("warm-up"):
        with open({log!r}, "a") as log:
            print(began, time.time(), file=log)
    return turn.seed % len(turn.moves)

run(choose, concurrency=64)
"""
BATCHES = """
import time
from croupier_bot import run

def choose_many(turns):
    time.sleep(0.05)
    return [turn.seed % len(turn.moves) for turn in turns]

run({how})
"""
SECONDS = 30


def write_run(folder: Path, source: str, game: str, rounds: int) -> Path:
    (folder / "bot").mkdir()
    (folder / "bot" / "bot.py").write_text(source)
    (folder / "cup.toml").write_text(
        f'game = "{game}"\nseats = 2\nrounds = {rounds}\nmove_time = 10\nsandbox = false\n'
        f'[bots.mine]\ncommand = ["{sys.executable}", "bot.py"]\nfolder = "bot"\n'
        '[bots.house]\nhouse = "lowest"\n'
    )
    return folder / "cup.toml"


def waiting(game: str) -> str:
    """Watch a long run for a while, and count the calls in flight at each tenth of a second."""
    with scratch() as folder:
        file = write_run(folder, WAITS.format(log=str(folder / "calls")), game, 200)
        command = [*HERE.croupier, "run", str(file), "--out", str(folder / "out")]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
            time.sleep(SECONDS)
            tree, megabytes = [top := psutil.Process(run.pid), *top.children(recursive=True)], 0.0
            for process in tree:
                with suppress(psutil.Error):
                    megabytes += process.memory_info().rss / 2**20
            run.terminate()
        calls = [
            tuple(map(float, line.split())) for line in (folder / "calls").read_text().splitlines()
        ]
    first, last = calls[1][0] + 3, calls[-1][0]
    moments = [first + tenth / 10 for tenth in range(int(10 * (last - first)))]
    counts = [sum(began <= moment < ended for began, ended in calls) for moment in moments]
    calls_text = f"{statistics.fmean(counts):.1f} calls in flight"
    return f"{game}: {calls_text}, in {len(tree)} processes and {megabytes:.0f} MB"


def batching(how: str, rounds: int) -> float:
    """Return the moves a second of a whole run."""
    with scratch() as folder:
        file = write_run(folder, BATCHES.format(how=how), "thirteen", rounds)
        seconds = timed("run", file, "--out", folder / "out").seconds
        return moves_in(folder / "out") / seconds


if __name__ == "__main__":
    for name in ("holdem", "thirteen"):
        print(waiting(name), flush=True)
    alone = batching("lambda turn: choose_many([turn])[0]", 4)
    together = batching("batch=choose_many, batch_size=256", 500)
    print(f"50 ms a call: {alone:,.0f} moves a second one at a time, {together:,.0f} in batches")
