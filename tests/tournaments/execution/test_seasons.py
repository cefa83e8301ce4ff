"""A tournament that is played a round at a time, while its field changes."""

import json
from collections import Counter

import pytest

from tests.support import croupier, export, house, sql, verified, write_tournament
from tests.tournaments.llm.chat_server import chat_server
from tournaments import api
from tournaments.records.verifying import Unsound

CUP = [{"schedule": "swiss", "rounds": 3, "advance": 4}, {"schedule": "knockout"}]
FIELD = {
    "ann": house("planner"),
    "bob": house("shedder"),
    "carol": house("lowest"),
    "dan": house("random"),
}


def run(folder, bots=FIELD, through=None, asked=None, **keys):
    keys = {"games": 2, "rounds": None if "stages" in keys else 3} | keys
    file = write_tournament(folder, bots, **keys)
    return api.run(file, folder / "out", through_round=through, **asked or {})


def rounds_of(folder, bot):
    return sorted({game.round for game in api.games(folder / "out") if bot in game.bots})


def without(*names):
    return {name: bot for name, bot in FIELD.items() if name not in names}


def test_a_club_plays_a_round_a_week_and_publishes_each(tmp_path):
    out, file = tmp_path / "out", tmp_path / "week.jsonl"
    run(tmp_path, through=1, stages=CUP)
    croupier("publish", out, "--out", file)
    assert "played through round 1, and is not over" in croupier("verify", file).stdout
    croupier("report", out, "--out", tmp_path / "site")
    assert "after round 1" in (tmp_path / "site" / "index.html").read_text()
    assert "through round 1" in croupier("marks", out, code=2).stderr
    shown = json.loads(file.read_text().partition("\n")[0])["stretches"][0]["secret"]

    bots = FIELD | {"eve": house("highest"), "dan": house("planner")}
    run(tmp_path, bots, 2, {"new_versions": True}, stages=CUP)
    assert sql(out, "SELECT secret FROM stretches")[1][0].hex() != shown
    del bots["carol"]
    longer = [CUP[0] | {"rounds": 4}, {"schedule": "double-knockout"}]
    rows = run(tmp_path, bots, stages=longer)
    assert rounds_of(tmp_path, "dan [v1]") == [1] and rounds_of(tmp_path, "dan [v2]")[0] > 1
    assert rounds_of(tmp_path, "eve")[0] == 2 and max(rounds_of(tmp_path, "carol")) <= 2
    assert [row.bot for row in rows[-2:]] == ["carol", "dan [v1]"]
    said = croupier("verify", out).stdout
    assert "After round 1 (8 games), eve joined and dan [v2] took over from dan [v1]." in said
    assert "carol withdrew and the stages became swiss (4 rounds, 4 go on), then double" in said


def test_a_new_version_keeps_its_place_in_the_bracket(tmp_path):
    keys = {"schedule": "knockout", "rounds": 4}
    run(tmp_path, through=1, **keys)
    finalist = json.loads(croupier("standings", tmp_path / "out", "--json").stdout)["ties"][0]
    name = finalist["bots"][0]
    rows = run(tmp_path, FIELD | {name: house("highest")}, None, {"new_versions": True}, **keys)
    assert rounds_of(tmp_path, f"{name} [v2]") == [2]
    assert f"{name} [v2]" in [row.bot for row in rows[:2]]


def test_a_withdrawal_from_a_knockout_is_a_walkover_that_can_be_undone(tmp_path):
    keys = {"schedule": "knockout", "rounds": 2}
    one, other = [row.bot for row in run(tmp_path, through=1, **keys)[:2]]
    games = export(tmp_path / "out")
    rows = run(tmp_path, without(one), **keys)
    assert [(row.bot, row.rank) for row in rows[:2]] == [(other, 1), (one, 2)]
    assert f"{other} (walkover)" in croupier("standings", tmp_path / "out").stdout
    assert verified(tmp_path / "out").games == len(games)
    run(tmp_path, **keys)
    assert rounds_of(tmp_path, one) == [1, 2] and verified(tmp_path / "out").games > len(games)


def test_a_stand_in_fills_the_seat_of_a_finalist_at_a_larger_table(tmp_path):
    bots, keys = (
        {f"bot {n}": house("random") for n in range(8)},
        {"schedule": "knockout", "seats": 4},
    )
    gone, *finalists = [row.bot for row in run(tmp_path, bots, 1, **keys)[:4]]
    del bots[gone]
    rows = run(tmp_path, bots, **keys)
    assert {row.bot for row in rows[:3]} == set(finalists) and rows[3].bot == gone
    assert len({bot for g in api.games(tmp_path / "out") if g.round == 2 for bot in g.bots}) == 4


def test_a_bot_that_is_put_back_makes_up_the_rounds_that_it_missed(tmp_path):
    run(tmp_path, through=1)
    run(tmp_path, without("carol"), 2)
    assert rounds_of(tmp_path, "carol") == [1]
    run(tmp_path)
    tables = Counter((g.round, frozenset(g.bots)) for g in api.games(tmp_path / "out"))
    assert len(tables) == 3 * 6 and set(tables.values()) == {4}
    assert "carol came back" in croupier("verify", tmp_path / "out").stdout


def test_a_name_that_looks_mistyped_is_asked_about(tmp_path):
    run(tmp_path, through=1)
    file = write_tournament(
        tmp_path, without("carol") | {"carl": FIELD["carol"]}, games=2, rounds=3
    )
    said = croupier("run", file, "--out", tmp_path / "out", code=2).stderr
    assert "carl is the same program as carol" in said and "--yes" in said
    said = croupier("run", file, "--out", tmp_path / "out", "--yes", "--dry-run").stdout
    assert "carl joined and carol withdrew" in said and not rounds_of(tmp_path, "carl")


def test_a_refusal_names_every_difference_and_force_replaces_the_games(tmp_path):
    run(tmp_path)
    other = {"games": 1, "rounds": 2, "seed": "other", "rules": {"lockout": True}}
    with pytest.raises(api.InputError) as refusal:
        run(tmp_path, FIELD | {"dan": house("lowest")}, **other)
    for words in (
        "`games` is 2",
        "only be raised",
        "`seed`",
        "rules.lockout",
        "'dan' is",
        "--force",
    ):
        assert words in str(refusal.value)
    run(tmp_path, asked={"force": True}, **other)
    assert verified(tmp_path / "out").games == 24


def test_fixed_deals_of_later_rounds_are_not_published(tmp_path):
    run(tmp_path / "source", without("ann", "bob"), games=1)
    deals = [
        "/".join(map(" ".join, game["hands"])) for game in export(tmp_path / "source/out")[::2]
    ]
    (tmp_path / "deals.txt").write_text("\n".join(deals))
    run(tmp_path, without("dan"), 1, games=1, deals="deals.txt")
    croupier("publish", tmp_path / "out", "--out", file := tmp_path / "week.jsonl")
    assert len(json.loads(file.read_text().partition("\n")[0])["setup"]["deals"]) == 1
    run(tmp_path, games=1, deals="deals.txt")
    assert rounds_of(tmp_path, "dan") == [2, 3] and verified(tmp_path / "out").games == 30


@pytest.mark.parametrize(
    "forgery",
    [
        lambda header: header.pop("paused_after"),
        lambda header: header["setup"].update(rounds=2) or header.pop("paused_after"),
        lambda header: header["setup"]["extensions"][0].__setitem__(1, 0),
    ],
)
def test_a_forged_history_does_not_verify(tmp_path, forgery):
    run(tmp_path, without("dan"), 1)
    run(tmp_path, through=2)
    croupier("publish", tmp_path / "out", "--out", file := tmp_path / "week.jsonl")
    first, _, games = file.read_text().partition("\n")
    forgery(header := json.loads(first))
    file.write_text(f"{json.dumps(header)}\n{games}")
    with pytest.raises(Unsound):
        verified(file)


def test_matches_can_rank_a_game_without_scores_that_is_resumed(tmp_path):
    (tmp_path / "short.py").write_text(
        "from dataclasses import replace\n"
        "from referee.games.thirteen import Thirteen\n"
        "class Short(Thirteen):\n"
        "    name = 'short'\n"
        "    def features(self, rules, seats):\n"
        "        return replace(super().features(rules, seats), ends_matches=True, scoring=None)\n"
    )
    keys, bots = {"game": "short.py", "rank_by": "matches"}, without("ann", "bob")
    run(tmp_path, bots, 1, **keys)
    assert run(tmp_path, bots, **keys)[0].matches == 6


def test_what_a_model_has_cost_is_never_forgotten(tmp_path):
    with chat_server() as server:

        def attempt(temperature, **asked):
            model = {"model": "m", "base_url": server.url, "temperature": temperature}
            bots = {"model": model | {"concurrency": 1}, "dan": FIELD["dan"]}
            run(tmp_path, bots, None, asked, budget={"tokens": 300})

        with pytest.raises(api.BudgetSpent):
            attempt(0)
        paid = len(server.answered)
        with pytest.raises(api.InputError, match="--new-versions"):
            attempt(1)
        for temperature, way in enumerate(("new_versions", "force"), 1):
            with pytest.raises(api.BudgetSpent):
                attempt(temperature, **{way: True})
        assert len(server.answered) == paid == len(sql(tmp_path / "out", "SELECT 1 FROM replies"))


def test_a_stopped_comparison_resumes_and_another_needs_force(tmp_path):
    def compare(rival="lowest", **more):
        return api.compare("shedder", rival, seed="1", out=tmp_path, max_games=400, **more)

    whole, games = compare(), export(tmp_path)
    sql(tmp_path, "DELETE FROM games WHERE id > 9001", "UPDATE games SET thinking = '1 1'")
    assert compare() == whole and export(tmp_path)[: whole.games] == games[: whole.games]
    assert sql(tmp_path, "SELECT thinking FROM games LIMIT 1") == [("1 1",)]
    with pytest.raises(api.InputError, match="--force"):
        compare("random")
    assert compare("random", force=True).rival == "random"


@pytest.mark.slow
def test_a_student_resubmits_and_a_late_one_is_told_why_it_cannot_play(tmp_path):
    def hand_in(name, answer):
        (tmp_path / "in").mkdir(exist_ok=True)
        (tmp_path / "in" / f"{name}.py").write_text(f"def choose(turn):\n    return {answer}\n")

    def play(*options, code=0):
        return croupier("run", file, "--out", tmp_path / "out", *options, code=code)

    keys = {"field": {"folder": "in"}, "schedule": "swiss", "sandbox": False, "games": 1}
    file = write_tournament(tmp_path, without("ann", "bob"), **keys)
    hand_in("Ana", 0)
    hand_in("Ben", "0 + 0")
    play("--through-round", 1)
    hand_in("Ana", "len(turn.moves) - 1")
    assert "the files of Ana have changed" in play(code=2).stderr
    hand_in("Ben", "1 / 0")
    said = play("--new-versions").stderr
    assert "Ana [v2] took over from Ana [v1]" in said and "Set aside: Ben" in said
    hand_in("Cy", 0)
    assert "Set aside: Cy: it came too late" in play().stderr
    croupier("marks", tmp_path / "out", "--grade", "finish")
    sheet = (tmp_path / "out" / "marks.csv").read_text()
    assert "Ana,played" in sheet and "Cy,set aside" in sheet and "ZeroDivisionError" in sheet
    croupier("report", tmp_path / "out", "--out", tmp_path / "site")
    page = (tmp_path / "site" / "index.html").read_text()
    assert " [v2]" in page and "Ana" not in page
