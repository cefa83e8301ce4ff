import json
import subprocess
import sys

import pytest

from tests.support import (
    bad,
    croupier,
    export,
    faults_by_bot,
    house,
    marked,
    play,
    survivors,
    verified,
    write_tournament,
)

QUICK = {"rounds": 3, "games": 2, "move_time": 0.25}


def against(entry):
    return {"bad": entry, "honest": house("lowest")}


@pytest.mark.parametrize(
    ("bot", "how", "kind", "words"),
    [
        ("starting", "never-connects", "connect", "did not connect within 3 s"),
        ("starting", "exits-at-once", "crash", "exit code 3"),
        ("starting", "wrong-token", "crash", "the token is wrong"),
        ("playing", "crashes-in-the-middle", "crash", "giving up"),
        ("playing", "raises", "crash", "RuntimeError: no idea"),
        ("playing", "returns-nothing", "illegal", "it returned None"),
        ("playing", "hangs", "timeout", "no answer within 0.25 s"),
        ("talking", "out-of-range", "illegal", "but the moves are 0 to"),
        ("talking", "no-hello", "illegal", "not a PlayRequest"),
        ("talking", "enormous", "crash", ""),
        ("talking", "hangs-up", "crash", "its stream ended"),
        ("talking", "never-reads", "timeout", "no answer"),
        ("talking", "used-token", "crash", "has been used"),
    ],
)
@pytest.mark.slow
def test_a_bad_bot_forfeits_and_every_game_gets_a_result(tmp_path, bot, how, kind, words):
    start_time = 3 if how == "never-connects" else 20
    file = write_tournament(tmp_path, against(bad(bot, how)), **QUICK, start_time=start_time)
    done = croupier("run", file, "--out", tmp_path / "out", env=marked(tmp_path))
    games = export(tmp_path / "out")
    faults = faults_by_bot(games)
    assert len(games) == 12 and list(faults) == ["bad"] and set(faults["bad"]) == {kind}
    for game in games:
        assert all(game["places"][fault["seat"]] == 2 for fault in game["faults"])
    assert words in done.stdout and "croupier replay" in done.stdout
    assert not survivors(tmp_path)
    assert verified(tmp_path / "out").games == 12


@pytest.mark.parametrize(
    ("bot", "how"),
    [
        ("starting", "starts-slowly"),
        ("playing", "just-in-time"),
        ("lingering", "ignores-sigterm"),
        ("lingering", "leaves-children"),
    ],
)
@pytest.mark.slow
def test_an_odd_bot_that_keeps_the_rules_is_not_charged_and_leaves_nothing(tmp_path, bot, how):
    file = write_tournament(tmp_path, against(bad(bot, how)), **QUICK)
    croupier("run", file, "--out", tmp_path / "out", env=marked(tmp_path))
    games = export(tmp_path / "out")
    assert len(games) == 12 and not faults_by_bot(games)
    assert not survivors(tmp_path)


def test_a_failed_trial_is_reported_before_any_game_with_exit_code_and_output(tmp_path):
    said = play(tmp_path, against(bad("starting", "exits-at-once"))).stderr
    assert said.index("exit code 3") < said.index("missing weights.bin") < said.index("/16 games")


def test_a_death_is_noticed_without_waiting_for_the_clock(tmp_path):
    play(tmp_path, against(bad("playing", "crashes-first")), move_time=3600, rounds=1, games=1)
    assert faults_by_bot(export(tmp_path / "out")) == {"bad": ["crash", "crash"]}


@pytest.mark.slow
def test_only_the_guilty_turn_of_a_batch_is_forfeited_whatever_the_jobs(tmp_path):
    for jobs in (1, 2):
        bots = against(bad("playing", "crashes-on-one-turn"))
        play(tmp_path / str(jobs), bots, "--jobs", jobs, rounds=16)
    games = export(tmp_path / "1" / "out")
    assert games == export(tmp_path / "2" / "out")
    forfeits = [(game, fault) for game in games for fault in game["faults"]]
    assert 0 < len(forfeits) < len(games) / 3
    for game, fault in forfeits[:4]:
        place = (tmp_path / "1" / "out", game["match"], game["number"], fault["move"] + 1)
        assert json.loads(croupier("ask", "lowest", *place, "--json").stdout)["seed"] % 199 == 0


def test_a_flood_is_drained_capped_and_made_harmless(tmp_path):
    play(tmp_path, against(bad("lingering", "floods")))
    assert not faults_by_bot(export(tmp_path / "out"))
    log = croupier("logs", tmp_path / "out", "bad").stdout
    assert "\\x1b[2J" in log and "\x1b" not in log and "\x07" not in log
    assert "output left out" in log and len(log) < 320_000


@pytest.mark.slow
def test_no_honest_bot_is_charged_on_an_overloaded_machine(tmp_path):
    burn = "import time\nend = time.time() + 90\nwhile time.time() < end: pass"
    burners = [
        subprocess.Popen([sys.executable, "-c", burn], start_new_session=True) for _ in range(8)
    ]
    try:
        play(tmp_path, against(bad("playing", "thinks")), move_time=0.2, rounds=2, games=2)
    finally:
        for burner in burners:
            burner.kill()
            burner.wait()
    assert not faults_by_bot(export(tmp_path / "out"))
