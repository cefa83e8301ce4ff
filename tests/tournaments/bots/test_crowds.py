"""A field so large that sandboxes are frozen between their turns. Here, any field is."""

import pytest

from tests.support import export, faults_by_bot, house, need_sandbox, write_tournament
from tournaments import api
from tournaments.bots.sandbox import monitor
from tournaments.platform.linux import idleness

pytestmark = pytest.mark.sandbox

SLOW_ONCE = """
import time
from croupier_bot import run

pauses = [4]

def choose(turn):
    if len(turn.hand) < 13 and pauses:
        time.sleep(pauses.pop())
    return len(turn.moves) - 1

run(choose)
"""
LURKER = """
import os, subprocess
from croupier_bot import run

child = subprocess.Popen(["sleep", "30"], start_new_session=True)
assert os.getpgid(child.pid) == os.getpgid(0)
run(lambda turn: 0)
"""


@pytest.fixture(autouse=True)
def crowd(monkeypatch):
    need_sandbox()
    monkeypatch.setattr(monitor, "CROWD", 0)


def play(folder, sandbox=True, **sources):
    bots = {}
    for name, source in sources.items():
        (folder / name).mkdir(parents=True)
        (folder / name / "bot.py").write_text(source)
        bots[name] = {"command": "python3 bot.py", "folder": name}
    bots.setdefault("other", house("lowest"))
    keys = {"rounds": 1, "games": 1, "move_time": 30, "seed": "s", "limits": {"scratch": "1 MB"}}
    api.run(write_tournament(folder, bots, sandbox=sandbox, **keys), folder / "out")
    return export(folder / "out")


def test_a_waiting_bot_is_still_and_unwatched_and_plays_the_same_games(tmp_path, monkeypatch):
    is_idle, spared = idleness.IdleDetector.is_idle, []

    def noted(self):
        spared.append(is_idle(self))
        return spared[-1]

    monkeypatch.setattr(idleness.IdleDetector, "is_idle", noted)
    games = play(tmp_path / "a", slow=SLOW_ONCE)
    assert games == play(tmp_path / "b", False, slow=SLOW_ONCE.replace("[4]", "[]"))
    assert any(spared) and not faults_by_bot(games)


def test_a_child_cannot_slip_the_freeze_by_leaving_its_group(tmp_path):
    assert not faults_by_bot(play(tmp_path, lurker=LURKER))
