"""Forfeits give no verdict, and an interval allows for the test's stopping."""

import csv
import json

import numpy as np
import pytest

from benchmarks.verdicts import stopped_coverage
from tests.support import croupier, export, house, play, write_bot
from tournaments import api
from tournaments.ratings import duels
from tournaments.ratings.sequential import ERROR_RATE, score_of

pytestmark = pytest.mark.slow

BOT = "from croupier_bot import params, run\nrun(lambda turn: {})\n"
STRONG = "max(turn.moves, key=lambda move: len(move.cards))"
SHAKY = f"{STRONG} if turn.seed % 150 else 1 / 0"


def test_a_baseline_that_cannot_start_gives_no_verdict(tmp_path):
    broken = write_bot(tmp_path / "old", "import no_such_module")
    found = json.loads(croupier("compare", "planner", broken, "--json", code=2).stdout)
    assert found["better"] is None and found["faults"]["old"] > 0 == found["faults"]["planner"]
    assert "No verdict: old forfeited" in found["sentence"] and "Elo" not in found["sentence"]


def test_a_bot_that_crashes_now_and_then_is_judged_only_if_that_is_allowed(tmp_path):
    words = ("compare", write_bot(tmp_path / "new", BOT.format(SHAKY)), "random", "--seed", "x")
    said = croupier(*words, code=1).stdout
    assert "No verdict: new forfeited" in said and "ZeroDivisionError" in said
    assert "new is better than random" in croupier(*words, "--max-faults", 1000).stdout


def test_tune_rules_out_a_setting_that_faults_and_stops_for_a_rival_that_does(tmp_path):
    choice = f"[0, {SHAKY}, turn.moves[-1]][params['way']] if params['way'] == 1 else 0"
    bot = write_bot(tmp_path / "bot", BOT.format(choice))
    with (bot / "bot.toml").open("a") as manifest:
        manifest.write("[params]\nway = { value = 0, min = 0, max = 1 }\n")
    words = ("--trials", 2, "--games", 40, "--seed", "x", "--against")
    done = croupier("tune", bot, *words, "random")
    assert "way=1: ruled out" in done.stderr and "None of 2 settings did better" in done.stdout
    assert "no verdict" in croupier("tune", f"{bot}:way=1", *words, "random", code=1).stderr
    broken = write_bot(tmp_path / "old", "import no_such_module")
    assert "old forfeited" in croupier("tune", bot, *words, broken, code=2).stderr


def test_nobody_has_beaten_a_baseline_that_forfeited(tmp_path):
    (tmp_path / "downloads").mkdir()
    (tmp_path / "downloads" / "ana.py").write_text(BOT.format(STRONG))
    write_bot(tmp_path / "old", "import no_such_module")
    bots = {"old": {"path": "old"}, "random": house("random")}
    play(tmp_path, bots, field={"folder": "downloads"}, sandbox=False, rounds=12)

    def marks(*options):
        croupier("marks", tmp_path / "out", *options)
        with (tmp_path / "out" / "marks.csv").open(encoding="utf-8-sig") as sheet:
            (row,) = csv.DictReader(sheet)
        return row["beat old"], row["beat random"]

    assert marks() == ("no verdict", "yes")
    assert marks("--max-faults", 1000) == ("yes", "yes")


@pytest.mark.parametrize(("corrected", "least", "most"), [(True, 0.9, 0.98), (False, 0.8, 0.915)])
def test_the_interval_holds_the_truth_only_if_it_allows_for_stopping(
    monkeypatch, corrected, least, most
):
    monkeypatch.setattr("tournaments.ratings.stopping._PATHS", 500)
    if not corrected:
        monkeypatch.setattr(duels, "corrected", lambda test, low, high: (low, high))
    assert least < stopped_coverage(500, 10) < most


@pytest.mark.parametrize("elo", [0, 10, 20])
def test_a_verdict_agrees_with_the_interval_beside_it(elo):
    rng = np.random.default_rng(elo)
    for _ in range(15):
        duel = duels.EloDuel(0, 20, ERROR_RATE, ERROR_RATE)
        while duel.test.verdict is None:
            wins = (rng.random(8) < score_of(elo)).tolist()
            duel.add(*([duels.Result(1 + (won == bot), 0) for won in wins] for bot in (0, 1)))
        _, low, high = duel.lead(stopped=True)
        assert low > 0 if duel.test.verdict else high < 20


def test_a_bot_that_always_crashes_is_given_one_round_and_progress_counts_as_the_verdict(tmp_path):
    (broken := tmp_path / "broken.py").write_text(
        "from croupier_bot import run\nrun(lambda _: 1 / 0)"
    )
    assert api.compare(broken, "lowest", out=tmp_path / "a").faults["broken"] <= 8
    told = []
    result = api.compare("planner", "shedder", out=tmp_path / "b", progress=told.append)
    counted = [
        int(each.status.split()[0].replace(",", "")) for each in told if "Elo" in each.status
    ]
    assert counted and max(counted) <= result.games
    assert len(export(tmp_path / "b")) <= 1.5 * result.games
