"""Which games count, and who is above whom."""

import csv
import json

import pytest

from tests.support import ROOT, croupier, house, play, sql, standings, write_tournament

TWINS = {name: house("lowest") for name in "abcd"}


def test_half_played_blocks_do_not_count(tmp_path):
    play(tmp_path, {"a": house("raiser"), "b": house("raiser")}, game="holdem", rounds=30, games=5)
    sql(
        out := tmp_path / "out",
        "DELETE FROM games WHERE block > 3 AND id / 1000 % 2 = 0 OR id = 1002",
        "UPDATE stretches SET revealed = 0",
    )
    rows = standings(out).values()
    assert [(row["games"], round(row["score"]), row["rank"]) for row in rows] == [(20, 0, 1)] * 2


def test_level_bots_share_a_rank_in_the_table_the_json_and_the_marks(tmp_path):
    bots = {"a": house("lowest"), "b": house("lowest"), "best": house("planner")}
    said = play(tmp_path, bots, game="ledge", games=1).stdout
    assert [row["rank"] for row in standings(tmp_path / "out").values()] == [1, 1, 1]
    assert [line.split()[0] for line in said.splitlines() if " to " in line][:3] == ["1"] * 3


def test_a_level_tie_gets_more_blocks_and_then_a_lot_that_no_name_or_order_decides(tmp_path):
    winners = set()
    for seed in range(12):
        play(folder := tmp_path / str(seed), TWINS, schedule="knockout", games=1, seed=str(seed))
        shown = json.loads(croupier("standings", folder / "out", "--json").stdout)
        assert [row["rank"] for row in shown["standings"]] == [1, 2, 3, 3]
        assert {(tie["tie_break"], tie["more_blocks"]) for tie in shown["ties"]} == {("lot", 3)}
        winners.add(shown["standings"][0]["bot"])
    assert len(winners) > 1 and "Verified 30 games" in croupier("verify", folder / "out").stdout


def test_a_swiss_in_which_a_bot_would_never_play_is_refused_before_the_first_game(tmp_path):
    stages = [{"schedule": "swiss", "advance": 4}, {"schedule": "knockout"}]
    file = write_tournament(
        tmp_path, TWINS | {"e": house("lowest")}, game="hearts", seats=4, rounds=None, stages=stages
    )
    assert "1 of 5 bots would have a bye" in croupier("run", file, "--dry-run", code=2).stderr


def test_after_a_knockout_the_marks_follow_the_standings_and_need_a_grade(tmp_path):
    program = {"command": "python3 -m tournaments.house lowest"}
    play(tmp_path, dict.fromkeys("abc", program), game="ledge", schedule="knockout", games=1)
    out = tmp_path / "out"
    assert "`finish` goes by" in croupier("marks", out, code=2).stderr
    for grade, expected in (("finish", ["100.0", "66.7", "33.3"]), ("percentile", ["100.0"] * 3)):
        croupier("marks", out, "--grade", grade)
        rows = list(csv.DictReader((out / "marks.csv").read_text("utf-8-sig").splitlines()))
        assert [row["grade"] for row in rows] == expected
        assert [(row["name"], int(row["rank"])) for row in rows] == [
            (name, row["rank"]) for name, row in standings(out).items()
        ]


@pytest.mark.parametrize("game", ["thirteen", "hearts"])
def test_a_cup_that_release_2_began_keeps_its_pairings(game):
    said = croupier("verify", ROOT / "tests" / "formats" / f"published-4-{game}-cup.jsonl.gz")
    assert "Verified" in said.stdout
