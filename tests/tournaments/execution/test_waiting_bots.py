"""Real processes that wait, batch or err."""

import pytest

from tests.support import export, faults_by_bot, house, need_sandbox, play, standings, write_bot

pytestmark = pytest.mark.slow

MEETING = """
import asyncio
from croupier_bot import run

waiting, all_here = 0, asyncio.Event()

async def choose(turn):
    global waiting
    if not turn.table.startswith("warm-up") and turn.number == 2:
        if (waiting := waiting + 1) == 10:
            all_here.set()
        await all_here.wait()
    return min(1, len(turn.moves) - 1)

run(choose, concurrency=64)
"""


@pytest.mark.parametrize("sandbox", [False, pytest.param(True, marks=pytest.mark.sandbox)])
def test_a_bot_that_answers_only_when_ten_turns_are_open_finishes_on_one_job(tmp_path, sandbox):
    if sandbox:
        need_sandbox()
    write_bot(tmp_path / "mine", MEETING)
    bots = {"mine": {"path": "mine"}, "house": house("lowest")}
    done = play(tmp_path, bots, "--jobs", 1, rounds=12, games=2, move_time=60, sandbox=sandbox)
    assert not faults_by_bot(export(tmp_path / "out"))
    assert "can work on 64 turns at once, but this schedule has only" in done.stderr


def test_a_bot_that_batches_is_given_many_turns_however_slow_its_call_is(tmp_path):
    source = """
import time
from croupier_bot import run

def choose_many(turns):
    time.sleep(0.11)
    for turn in turns:
        turn.note(len(turns))
    return [min(1, len(turn.moves) - 1) for turn in turns]

run(batch=choose_many, batch_size=20)
"""
    write_bot(tmp_path / "mine", source)
    play(
        tmp_path,
        {"mine": {"path": "mine"}, "house": house("caller")},
        game="holdem",
        games=1,
        rounds=60,
        move_time=30,
    )
    sizes = {int(move.note or 0) for game in export(tmp_path / "out") for move in game["moves"]}
    assert max(sizes) == 20


def test_a_stdio_bot_is_asked_again_with_the_reason_and_gives_a_note(tmp_path):
    source = """
import json, sys
for line in sys.stdin:
    turn = json.loads(line)
    is_careful = "refusal" in turn or turn["table"].startswith("warm-up")
    answer = json.dumps({"move": 0, "note": turn.get("refusal", "")})
    print(answer if is_careful else "dance", flush=True)
"""
    write_bot(tmp_path / "mine", source, protocol="stdio")
    play(
        tmp_path,
        {"mine": {"path": "mine"}, "house": house("lowest")},
        games=1,
        rounds=1,
        retries=1,
        move_time=30,
    )
    notes = [move.note for game in export(tmp_path / "out") for move in game["moves"] if move.note]
    assert standings(tmp_path / "out")["mine"]["retried"] == len(notes) > 0
    assert all("dance" in note and "legal moves were" in note for note in notes)
