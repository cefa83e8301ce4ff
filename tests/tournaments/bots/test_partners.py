"""Partners cannot reach each other through the kernel."""

from itertools import pairwise

import pytest

from tests.support import bad, croupier, export, house, need_sandbox, play, write_bot

pytestmark = pytest.mark.sandbox

TICKING = """
import threading, time
from croupier_bot import run
def tick():
    for _ in range(100_000):
        began = time.monotonic()
        time.sleep(0.001)
        if (ended := time.monotonic()) - began < 0.002:
            print(threading.main_thread().name, began, ended)
def choose(turn):
    threading.main_thread().name = f"{turn.table[0] == 'w'}{turn.seat >= 2}"
    return time.sleep(0.01) or 0
threading.Thread(target=tick, daemon=True).start()
run(choose)
"""


def heard(folder, sandbox):
    bots = {"pair": bad("signalling"), "rival": house("lowest")}
    play(folder, bots, game="spades", seats=4, rounds=1, games=1, sandbox=sandbox)
    assert not any(game["faults"] for game in export(folder / "out"))
    lines = set(croupier("logs", folder / "out", "pair").stdout.splitlines())
    return {line for line in lines if "heard" in line}, {line for line in lines if "load" in line}


def test_each_channel_works_without_the_sandbox_and_none_in_it(tmp_path):
    need_sandbox()
    trusted, _ = heard(tmp_path / "trusted", False)
    assert {"heard: a lock", "heard: flock", "heard: a futex", "heard: inotify"} <= trusted
    confined, loads = heard(tmp_path / "confined", None)
    assert confined == set() and len(loads) == 1


@pytest.mark.parametrize("sandbox", [None, False])
def test_two_processes_of_a_side_never_run_at_the_same_moment(tmp_path, sandbox):
    need_sandbox()
    write_bot(tmp_path / "pair", TICKING)
    bots = {"pair": {"path": "pair"}, "rival": house("lowest")}
    play(tmp_path, bots, "--jobs", 4, game="spades", seats=4, rounds=1, games=1, sandbox=sandbox)
    lines = map(str.split, croupier("logs", tmp_path / "out", "pair").stdout.splitlines())
    spans = sorted(
        (float(w[1]), float(w[2])) for w in lines if len(w) == 3 and w[0] != "MainThread"
    )
    overlaps = sum(later[0] < earlier[1] for earlier, later in pairwise(spans))
    assert len(spans) > 50 and (overlaps > 0) == (sandbox is False)
