"""The work that people wait for: searching, training and short rounds.

Run: python benchmarks/waits.py [ROW...]. It also runs on the last release, with that one's Python.
"""

import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from croupier.v1 import referee_pb2 as pb
from croupier_bot import Simulator, Turn
from referee.engine.match import Match
from referee.engine.records import Fixture
from referee.learning import environment
from referee.protocol import wire
from referee.protocol.encoder import Extras
from referee.protocol.feed import Feed
from referee.simulation import new_game

SECONDS = 4
_TRIVIAL = "from croupier_bot import run\nrun(lambda turn: len(turn.moves) - 1)"


def _rate(work: Iterator[int]) -> float:
    """Return how much is done in a second, after the first piece of work."""
    next(work)
    began, done = time.monotonic(), 0
    while time.monotonic() - began < SECONDS:
        done += next(work)
    return done / (time.monotonic() - began)


def _turns(game: str, seats: int) -> Iterator[Turn]:
    """Yield a turn with a choice from each of many games, after any passing."""
    ruleset, rng = (
        new_game(game, seats, {"passing": False} if game == "hearts" else {}).ruleset,
        random.Random(0),
    )
    welcome = pb.PlayResponse.FromString(wire.welcome(ruleset, 1, (600, 0, 0, 0))).welcome
    for number in count():
        feed = Feed(match := Match(ruleset, Fixture.friendly("x" * seats, b"%d" % number)))
        for _ in range(number % 8):
            if match.to_move >= 0:
                match.play(rng.choice(match.legal_moves()))
        if match.to_move >= 0 and len(match.legal_moves()) > 1:
            yield Turn(feed.decoded_turn(extras=Extras(history=True)), welcome)


def play_outs(game: str, seats: int, samples: int, at_random: bool = False) -> float:
    search = partial(Simulator().play_out, samples=samples, promising=True, random=at_random)
    return _rate(sum(e.play_outs for e in search(turn)) for turn in _turns(game, seats))


def tree_moves() -> float:
    simulator: Any = Simulator()

    def work() -> Iterator[int]:
        for turn in _turns("thirteen", 2):
            level = [simulator.sample(turn, seed) for seed in range(8)]
            for _ in range(2):
                if hasattr(simulator, "expand"):
                    level = [c for each in simulator.expand(level) for c in each.children]
                else:
                    level = [simulator.apply(e, move.text) for e in level for move in e.turn.moves]
                yield len(level)

    return _rate(work())


def training_steps() -> float:
    def many() -> Iterator[int]:
        tables = environment.vector_env("thirteen", 256, 4, opponents=None)
        seen = tables.reset(seed=1)[0]
        while True:
            seen = tables.step(seen["action_mask"].view(bool).argmax(axis=1))[0]
            yield 256

    def one() -> Iterator[int]:
        table = environment.env("thirteen", seats=4)
        while True:
            table.reset()
            while not table.game.over:
                table.step(int(np.argmax(table.observe(table.agent_selection)["action_mask"])))
                yield 1

    return _rate(many() if hasattr(environment, "vector_env") else one())


def _seconds(*words: object) -> float:
    began, command = time.monotonic(), [sys.executable, "-P", "-m", "tournaments"]
    done = subprocess.run([*command, *map(str, words)], capture_output=True, text=True)
    assert done.returncode != 2, done.stderr
    return time.monotonic() - began


def compared_games() -> float:
    games = 800 if hasattr(Simulator, "expand") else 64
    with tempfile.TemporaryDirectory() as folder:
        _seconds("new", "python", bot := Path(folder, "bot"), "--search")
        return games / _seconds("compare", bot, f"{bot}:caution=0.71", "--max-games", games)


def swiss_over_balanced() -> float:
    """Eight sandboxed Python bots play seven rounds."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "bot.py").write_text(_TRIVIAL)
        bots, times = "".join(f'[bots.b{n}]\ncommand = "python3 bot.py"\n' for n in range(8)), []
        for schedule in ("swiss", "balanced"):
            keys = f'game = "thirteen"\nseats = 2\nrounds = 7\nschedule = "{schedule}"\n'
            (file := Path(folder, "cup.toml")).write_text(keys + bots)
            times.append(_seconds("run", file, "--out", Path(folder, schedule)))
    return times[0] / times[1]


ROWS: dict[str, Callable[[], float]] = {
    "Thirteen, 40 samples a call": partial(play_outs, "thirteen", 2, 40),
    "Thirteen, 1,000 samples a call": partial(play_outs, "thirteen", 2, 1000),
    "Hearts": partial(play_outs, "hearts", 4, 300),
    "Hearts at random": partial(play_outs, "hearts", 4, 300, at_random=True),
    "Hold'em": partial(play_outs, "holdem", 2, 100),
    "Tree": tree_moves,
    "Training": training_steps,
    "Compare": compared_games,
    "Swiss": swiss_over_balanced,
}

if __name__ == "__main__":
    for game in ("thirteen", "hearts"):  # That compiles anything that needs it.
        _seconds("play", "searcher:samples=1", "--game", game, "--rounds", 1, "--against", "lowest")
    for name, measure in ROWS.items():
        if name.startswith(tuple(sys.argv[1:]) or ""):
            print(f"| {name} | {measure():,.1f} |", flush=True)
