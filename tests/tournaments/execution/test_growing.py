"""Bots that join and leave, and several runs that are rated together."""

import csv
import io
import os
import subprocess
import sys
from collections import Counter
from itertools import combinations

import pytest

from tests.support import (
    CROUPIER,
    ROOT,
    croupier,
    export,
    house,
    play,
    sql,
    standings,
    verified,
    write_bot,
    write_tournament,
)
from tournaments import api

LAST = "from croupier_bot import run\nrun(lambda turn: len(turn.moves) - 1)"
FIRST = "from croupier_bot import run\nrun(lambda turn: 0)"


def field(*names):
    return {name: house(name) for name in names}


def blocks_by_group(out):
    return Counter(group for _, group in {(g["block"], frozenset(g["bots"])) for g in export(out)})


def commitments(out):
    return [row[0] for row in sql(out, "SELECT commitment FROM stretches")]


@pytest.mark.parametrize("seats", [2, 3])
def test_a_late_bot_plays_only_what_it_is_owed_under_a_new_commitment(tmp_path, seats):
    out, first = tmp_path / "out", ["lowest", "random", "shedder"]
    play(tmp_path, field(*first), seats=seats, games=1)
    before, pledges = export(out), commitments(out)
    play(tmp_path, field("planner", *first), seats=seats, games=1)
    assert export(out)[: len(before)] == before and commitments(out)[:-1] == pledges
    assert blocks_by_group(out) == {
        frozenset(g): 2 for g in combinations([*first, "planner"], seats)
    }

    last = ["planner", "highest", *first[1:]]
    play(tmp_path, field(*last), seats=seats, games=1, rounds=3)
    play(tmp_path, field(*last), seats=seats, games=1, rounds=4)
    assert all(
        count == (2 if "lowest" in group else 4) for group, count in blocks_by_group(out).items()
    )
    croupier("publish", out, "--out", file := tmp_path / "cup.jsonl")
    said = croupier("verify", file).stdout
    assert (
        f"After round 2 ({len(before)} games), planner joined." in said
        and "highest joined and lowest withdrew." in said
    )
    assert "After round 3, `rounds` was raised from 3 to 4." in said


@pytest.mark.parametrize(
    ("keys", "games"), [({"schedule": "balanced"}, 8), ({"challengers": ["lowest", "random"]}, 16)]
)
def test_a_late_bot_joins_the_other_schedules(tmp_path, keys, games):
    bots = field("lowest", "random", "shedder", "highest")
    play(tmp_path, bots, games=1, rounds=4, **keys)
    play(tmp_path, bots | field("planner"), games=1, rounds=4, **keys)
    assert standings(tmp_path / "out")["planner"]["games"] == games
    assert verified(tmp_path / "out").games == len(export(tmp_path / "out"))


def test_a_bot_can_be_withdrawn_before_the_end_and_only_its_games_may_be_missing(tmp_path):
    out, bots = tmp_path / "out", field("lowest", "random", "shedder")
    play(tmp_path, bots, games=2, rounds=3)
    sql(out, "DELETE FROM games WHERE id > 9001", "UPDATE stretches SET revealed = 0")
    play(tmp_path, field("lowest", "random"), games=2, rounds=3)
    assert blocks_by_group(out)[frozenset(["lowest", "random"])] == 3
    assert "shedder withdrew, with games unplayed" in croupier("verify", out).stdout
    assert standings(out)["shedder"]["games"] == 8
    sql(out, "DELETE FROM games WHERE id = 13002")
    assert "match 13, game 2 is missing" in croupier("verify", out, code=1).stderr


def test_a_changed_bot_joins_under_a_new_name_and_never_leaves_the_sandbox_by_default(tmp_path):
    out, mine = tmp_path / "out", write_bot(tmp_path / "mine", FIRST)
    play(tmp_path, rounds=1, games=1, sandbox=None, seats=None)
    bots = field("lowest", "random") | {"mine": {"path": "mine"}}
    file = write_tournament(tmp_path, bots, rounds=1, games=1, sandbox=None, seats=None)
    assert "began with no sandbox" in croupier("run", file, "--out", out, code=2).stderr
    play(tmp_path, bots, rounds=1, games=1, seats=None)
    (mine / "bot.py").write_text(LAST)
    assert (
        "--new-versions" in croupier("run", file.with_name("cup.toml"), "--out", out, code=2).stderr
    )
    play(
        tmp_path,
        field("lowest", "random") | {"mine 2": {"path": "mine"}},
        rounds=1,
        games=1,
        seats=None,
    )
    assert {"mine", "mine 2"} < standings(out).keys() and verified(out).games == 10


@pytest.mark.parametrize("game", ["thirteen", "holdem"])
def test_runs_are_rated_together_with_each_game_once_and_each_program_apart(tmp_path, game):
    mine, weeks = write_bot(tmp_path / "mine", FIRST), []
    for week, source in enumerate([FIRST, LAST], 1):
        (mine / "bot.py").write_text(source)
        bots = field("lowest", "random") | {"mine": {"path": "../mine"}}
        play(tmp_path / f"week{week}", bots, game=game, games=2, seed=str(week))
        weeks.append(tmp_path / f"week{week}" / "out")
    croupier("publish", weeks[0], "--out", published := tmp_path / "week1.jsonl.gz")
    rows = {row.bot: row.games for row in api.standings(published, *weeks)}
    assert rows == {"lowest": 32, "random": 32, "mine [v1]": 16, "mine [v2]": 16}
    assert [row.figure for row in api.standings(published)] == [
        row.figure for row in api.standings(weeks[0])
    ]
    assert len(croupier("export", *weeks, published).stdout.splitlines()) == 48
    croupier("report", published, weeks[1], "--out", tmp_path / "site", "--replays", 2)
    assert (tmp_path / "site" / "index.html").read_text().count("<circle") == 6


def test_runs_under_different_rules_are_not_rated_together(tmp_path, finished):
    play(tmp_path, rules={"lockout": True})
    assert (
        "`lockout` is False in one"
        in croupier("standings", finished, tmp_path / "out", code=2).stderr
    )


def test_tables_have_a_row_for_each_seat_or_decision(finished, tmp_path):
    import pyarrow.parquet

    games = export(finished)
    rows = list(csv.DictReader(io.StringIO(croupier("export", finished, "--format", "csv").stdout)))
    assert [(row["bot"], int(row["place"])) for row in rows] == [
        pair for game in games for pair in zip(game["bots"], game["places"], strict=True)
    ]
    words = [*CROUPIER, "export", finished, "--format", "parquet", "--turns", "--bot", "lowest"]
    data = subprocess.run(words, capture_output=True, check=True).stdout
    table = pyarrow.parquet.read_table(io.BytesIO(data))
    assert table["text"].to_pylist() == [each["text"] for each in api.decisions(finished, "lowest")]
    cell = api.head_to_head(finished, "planner", "random")
    assert cell in api.cross_table(finished) and cell.games == 32


def test_standings_for_a_document_keep_names_as_text(tmp_path):
    play(tmp_path, {"a|b_$\\x": house("lowest"), "<i>": house("random")}, rounds=1)
    out = tmp_path / "out"
    assert r"| a\|b\_\$\\x |" in croupier("standings", out, "--markdown").stdout
    assert r"a$|$b\_\$\textbackslash{}x &" in croupier("standings", out, "--latex").stdout
    for _ in range(2):
        croupier("standings", out, "--plot", tmp_path / "elo.pdf")
    assert (tmp_path / "elo.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(
    "sheet",
    [
        "player1,player2,result\nx,y,x\ny,x,X\nx,y,draw\nx,y,y\nx,y,*\n",
        (
            "id,model_a,model_b,winner\n1,x,y,model_a\n2,y,x,model_b\n3,x,y,tie (bothbad)\n"
            "4,x,y,model_b\n5,x,y,*\n"
        ),
    ],
)
def test_results_may_name_the_winner_and_unfinished_games_are_left_out(tmp_path, sheet):
    (tmp_path / "plain.csv").write_text("player1,player2,result\nx,y,1\ny,x,0\nx,y,0.5\nx,y,0\n")
    (tmp_path / "other.csv").write_text(sheet)
    done = croupier("rate", tmp_path / "other.csv", "--json")
    assert done.stdout == croupier("rate", tmp_path / "plain.csv", "--json").stdout
    assert "Left out 1 unfinished game" in done.stderr


@pytest.mark.slow
def test_the_gate_compares_a_bot_with_a_revision_and_leaves_the_working_tree_alone(tmp_path):
    def git(*words):
        named = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org", *words]
        return subprocess.run(
            named, cwd=tmp_path, check=True, capture_output=True, text=True
        ).stdout

    def gate():
        path = f"{os.path.dirname(sys.executable)}:{os.environ['PATH']}"
        words = ["sh", ROOT / "examples" / "gate.sh", "bots/mine", "HEAD", "--seed", "1"]
        return subprocess.run(
            words, cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True, text=True
        )

    bot = write_bot(tmp_path / "bots" / "mine", LAST) / "bot.py"
    git("init")
    git("add", ".")
    git("commit", "-m", "A bot")
    bot.write_text(f"# Tidied.\n{LAST}")
    passed = gate()
    assert passed.returncode == 0 and "mine is not worse than mine@HEAD" in passed.stdout
    bot.write_text(FIRST)
    failed = gate()
    assert (
        failed.returncode == 1 and "## Failed" in failed.stdout and "| mine@HEAD |" in failed.stdout
    )
    assert git("status", "--short") == " M bots/mine/bot.py\n"
    assert "git cannot find" in croupier("check", "bots/mine@nowhere", cwd=tmp_path, code=2).stderr
    play(tmp_path, {"old": {"path": "bots/mine@HEAD"}, "new": {"path": "bots/mine"}}, rounds=1)
    assert standings(tmp_path / "out")["old"]["win_rate"] == 1
