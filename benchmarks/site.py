"""The site under load, and a newcomer's wait. Run: python -m benchmarks.site

The contest starts with 100 bots and 200,000 games. Those are one real block, stored again and
again under random seatings.
"""

import os
import random
import re
import subprocess
import time
from dataclasses import replace
from pathlib import Path

import httpx
import numpy as np
import trio

from benchmarks.running import HERE, LOWEST, Copy, scratch, timed, write_file
from tournaments.config.contest import read_contest
from tournaments.contest.folder import open_to_serve
from tournaments.model.stretches import Stretch
from tournaments.store.contest import reading
from tournaments.store.reader import open_store
from tournaments.store.writer import Reveal

READERS = 50
SECONDS = 30


def fill(folder: Path) -> Path:
    timed("run", write_file(folder, LOWEST, game="thirteen"), "--out", folder / "sample")
    with open_store(folder / "sample") as sample:
        records = list(sample.records())
    file = write_file(folder, 'house = "random"', 100, game="thirteen")
    file.write_text(
        file.read_text() + "\n[contest]\ngames_per_minute = 1000000\nreads_per_minute = 1000000\n"
    )
    (tournament, settings), rng = read_contest(file), random.Random(0)
    (folder / "out").mkdir()
    with open_to_serve(tournament, settings, folder / "out") as store:
        for block in range(1, 12_501):
            store.add(Stretch(block, block, "", b""))
            group = rng.sample(tournament.setup.bots, 4)
            for each in records:
                bots, match = tuple(rng.sample(group, 4)), each.match + 4 * (block - 1)
                store.add(replace(each, block=block, match=match, bots=bots))
            store.add(Reveal(block))
            if block % 500 == 0:
                store.flush()
    return file


async def read(port: int, waits: list[float]) -> None:
    """One reader, who asks again as soon as the page has come."""
    until = time.monotonic() + SECONDS
    async with await trio.open_tcp_stream("127.0.0.1", port) as stream:
        for _ in range(900):  # The server closes a connection after 1,000 requests.
            if (began := time.monotonic()) > until:
                return
            await stream.send_all(b"GET / HTTP/1.1\r\nHost: bench\r\n\r\n")
            page = b""
            while not page.endswith(b"</html>"):
                page += await stream.receive_some()
                assert page.startswith(b"HTTP/1.1 200")
            waits.append(time.monotonic() - began)


async def load(port: int) -> list[float]:
    waits: list[float] = []
    with trio.fail_after(4 * SECONDS):
        async with trio.open_nursery() as nursery:
            for _ in range(READERS):
                nursery.start_soon(read, port, waits)
    return waits


def newcomer(folder: Path, url: str) -> float:
    """Seconds from the end of its build and check to its first rating."""
    invite = [*HERE.croupier, "contest", "invite", str(folder / "out"), "new"]
    os.environ["CROUPIER_TOKEN"] = subprocess.run(invite, capture_output=True, text=True).stdout
    timed("new", "python", folder / "bot")
    print(f"`submit` took {timed('submit', folder / 'bot', '--to', url).seconds:.0f} s")
    began = time.monotonic()
    while time.monotonic() - began < 300:
        rows = httpx.get(f"{url}/api/v1/standings", trust_env=False).json()["standings"]
        if any(row["bot"] == "new v1" and row["games"] for row in rows):
            break
        time.sleep(0.5)
    return time.monotonic() - began


def _ladder_games(folder: Path) -> int:
    with reading(folder / "out") as store:
        if next(store.faults(), None):
            raise SystemExit("a bot faulted, so the timing means nothing")
        return store.count()


def measure(copy: Copy, with_newcomer: bool = False) -> None:
    with scratch() as folder:
        filling = f"from benchmarks.site import *; fill(Path({str(folder)!r}))"
        subprocess.run([copy.python, "-c", filling], cwd=copy.source, check=True)
        words = ["serve", str(folder / "bench.toml"), "--out", str(folder / "out"), "--port", "0"]
        with subprocess.Popen(
            [*copy.croupier, *words], stdout=subprocess.PIPE, text=True
        ) as server:
            try:
                assert server.stdout
                address = re.search(r"http://.*:(\d+)", server.stdout.readline())
                assert address
                time.sleep(SECONDS)  # The ladder's first pool starts.
                before = _ladder_games(folder)
                time.sleep(SECONDS)
                between = _ladder_games(folder)
                waits = trio.run(load, int(address[1]))
                middle, late = 1000 * np.quantile(waits, [0.5, 0.95])
                print(
                    f"The ladder, {copy.name}: {between - before:,} games in {SECONDS} s, and "
                    f"{_ladder_games(folder) - between:,} beside {READERS} readers, whose "
                    f"{len(waits):,} pages took {middle:.0f} ms (95th percentile {late:.0f})"
                )
                if with_newcomer:
                    print(f"A newcomer was rated {newcomer(folder, address[0]):.0f} s after that")
            finally:
                server.terminate()


if __name__ == "__main__":
    measure(HERE, with_newcomer=True)
