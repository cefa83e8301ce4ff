"""An unfinished tournament says so, gives no marks, and shows no deal that is still to come."""

import json
import shutil

import pytest

from tests.support import ROOT, croupier, export, house, play, sql, write_bot, write_tournament
from tournaments import api
from tournaments.config.tournament import read_tournament

pytestmark = pytest.mark.slow


def interrupt(out, *kept):
    sql(out, f"DELETE FROM games WHERE id NOT IN {kept}", "UPDATE stretches SET revealed = 0")


@pytest.fixture
def unfinished(tmp_path, finished):
    """Block 1 is over. In block 2, one rotation has had three games and the other one."""
    out = shutil.copytree(finished, tmp_path / "out")
    interrupt(out, 1001, 1002, 1003, 1004, 2001, 2002, 2003, 2004, 3001, 3002, 3003, 4001)
    return out


def test_a_game_is_shown_only_once_every_rotation_has_played_its_deal(unfinished):
    done = croupier("export", unfinished)
    shown = [(game["match"], game["number"]) for game in map(json.loads, done.stdout.splitlines())]
    assert shown[8:] == [(3, 1), (4, 1)] and "12 of 96 games" in done.stderr
    assert [(game.match, game.number) for game in api.games(unfinished)] == shown
    turns = map(json.loads, croupier("export", unfinished, "--turns").stdout.splitlines())
    assert {(turn["match"], turn["number"]) for turn in turns} == set(shown)
    croupier("replay", unfinished, 3, 1, "--all")
    for words in (("replay", unfinished, 3, 2), ("ask", "lowest", unfinished, 3, 2, 1, "--json")):
        assert "still to be played" in croupier(*words, code=2).stderr


def test_a_gauntlets_deal_is_hidden_until_every_challenger_has_had_it(tmp_path):
    bots = {name: house("random") for name in "abc"}
    play(tmp_path, bots, challengers=["a", "b"], rounds=1, games=1)
    interrupt(tmp_path / "out", 1001, 2001)
    assert len(export(tmp_path / "out")) == 2 and not list(api.games(tmp_path / "out"))


def test_standings_say_so_and_marks_are_refused(unfinished, finished):
    assert "not finished: it has 12 of 96 games" in croupier("standings", unfinished).stdout
    assert json.loads(croupier("standings", unfinished, "--json").stdout)["unfinished"]
    assert "not finished" in croupier("standings", unfinished, "--csv").stderr
    assert "not finished" not in croupier("standings", finished).stdout
    assert "12 of 96 games" in croupier("marks", unfinished, code=2).stderr
    assert not (unfinished / "marks.csv").exists()


def test_no_example_has_a_seed_or_trusts_its_bots():
    for file in (ROOT / "examples").rglob("*.toml"):
        assert "\nseed" not in file.read_text() and "sandbox = false" not in file.read_text()
    assert read_tournament(ROOT / "examples" / "thirteen.toml").setup.sandbox


def test_resuming_a_long_match_shows_progress_while_the_bots_are_asked_again(tmp_path):
    write_bot(
        tmp_path / "slow",
        "import time, croupier_bot\ncroupier_bot.run(lambda _: time.sleep(0.003) or 0)",
    )
    bots = {"slow": {"path": "slow"}, "caller": house("lowest")}
    file = write_tournament(tmp_path, bots, game="holdem", rounds=1, games=200)
    api.run(file, tmp_path / "out")
    sql(tmp_path / "out", "DELETE FROM games WHERE id % 1000 > 190")
    told = []
    api.run(file, tmp_path / "out", progress=lambda progress: told.append(progress.status))
    assert any(status.endswith("/380 games") and "Reminding" in status for status in told)
