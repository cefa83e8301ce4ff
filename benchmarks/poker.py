"""Heads-up no-limit hands a second, in Croupier and in the ACPC dealer."""

import subprocess
import time
from pathlib import Path

from benchmarks.running import HERE, PYTHON_BOT, Copy, scratch, timed, write_file

GAME = "holdem.nolimit.2p.reverse_blinds.game"
# It plays as that project's example player does.
BOT = """
from croupier_bot import run

def choose(turn):
    moves, (luck, roll) = turn.moves, divmod(turn.seed, 100)
    if moves[0].text == "fold" and roll < 6:
        return 0
    if roll >= 53 and (last := moves[-1]).text == "raise":
        return len(moves) - 1, last.range.least + luck % (last.range.most - last.range.least + 1)
    return int(moves[0].text == "fold")

run(choose{promise})
"""


def built(checkout: Path) -> Path:
    folder = next(checkout.rglob("dealer.c")).parent.resolve()
    subprocess.run(["make", "-s", "-B", "dealer", "example_player"], cwd=folder, check=True)
    return folder


def croupier(
    hands: int, games: int, stateless: bool = False, acpc: Path | None = None, copy: Copy = HERE
) -> float:
    """A whole run. With `acpc`, its example player plays in place of the Python bots."""
    with scratch() as folder:
        code = BOT.format(promise=", stateless=True" if stateless else "")
        entry = PYTHON_BOT
        if acpc:
            entry = f'command = "./example_player {GAME}"\nfolder = "{acpc}"\nprotocol = "acpc"'
        rounds = max(1, hands // (2 * games))
        file = write_file(folder, entry, 2, code, game="holdem", rounds=rounds, games=games)
        return 2 * rounds * games / timed("run", file, "--out", folder / "out", copy=copy).seconds


def dealer(acpc: Path, hands: int) -> float:
    with scratch() as folder:
        began = time.monotonic()
        words = [str(acpc / "dealer"), "bench", str(acpc / GAME), str(hands), "0", "A", "B", "-q"]
        quiet = subprocess.DEVNULL
        with subprocess.Popen(words, cwd=folder, stdout=subprocess.PIPE, stderr=quiet) as process:
            assert process.stdout
            players = [
                subprocess.Popen([acpc / "example_player", acpc / GAME, "127.0.0.1", port])
                for port in process.stdout.readline().decode().split()
            ]
            finished = process.stdout.read().startswith(b"SCORE")
        seconds = time.monotonic() - began
        for player in players:
            player.wait()
        if not finished:
            raise SystemExit("the ACPC dealer did not finish its match")
        return hands / seconds
