"""The sixty-bot field on two Dask workers, of which one is killed half-way.

Run: python -m benchmarks.cluster [GAMES_EACH]
"""

import json
import subprocess
import sys
import time
from contextlib import ExitStack

from benchmarks.field import write_field
from benchmarks.running import HERE, moves_in, scratch
from tournaments.store.reader import open_store

_LOCAL = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def main(games_each: int) -> None:
    with scratch() as folder, ExitStack() as stack:

        def start(*words: object) -> "subprocess.Popen[bytes]":
            command = list(map(str, words))
            process = stack.enter_context(subprocess.Popen(command, cwd=folder))
            stack.callback(process.terminate)
            return process

        dask, place, out = [sys.executable, "-m", "dask"], folder / "dask.json", folder / "out"
        start(*dask, "scheduler", "--port", 0, "--scheduler-file", place, *_LOCAL)
        while not (place.exists() and place.read_text().rstrip().endswith("}")):
            time.sleep(0.1)
        address = json.loads(place.read_text())["address"]
        workers = [
            start(*dask, "worker", address, "--nthreads", 1, "--no-nanny", *_LOCAL) for _ in "ab"
        ]
        file, began, stored = write_field(folder, 60, games_each), time.monotonic(), 0
        run = start(*HERE.croupier, "run", file, "--out", out, "--cluster", address)
        while run.poll() is None and stored < 15 * games_each / 2:
            time.sleep(5)
            with open_store(out) as store:
                stored = store.count()
        workers[0].kill()
        killed = time.monotonic() - began
        if run.wait():
            sys.exit("the run failed")
        seconds = time.monotonic() - began
        subprocess.run([*HERE.croupier, "verify", out], check=True)
        print(f"A worker was killed after {killed:.0f} s and {stored:,} games")
        print(f"The run took {seconds:.0f} s: {moves_in(out) / seconds:,.0f} moves/s")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 400)
