"""A tournament is told round by round, and its report names the winner."""

import html
import re
from collections import Counter

import pytest

from tests.support import croupier, export, house, play, standings
from tournaments.records.replaying import Excerpt
from tournaments.records.rounds import MOST_IN_A_STAGE, rounds_of
from tournaments.store.naming import open_shown
from tournaments.web.drawing.scenes import replay_data

FIVE = {
    name: house(kind)
    for name, kind in zip(
        "abcde", ("planner", "lowest", "random", "highest", "random"), strict=True
    )
}
STAGES = [{"schedule": "swiss", "rounds": 2, "advance": 3}, {"schedule": "knockout", "rounds": 1}]
CUP = {"stages": STAGES, "rounds": None, "games": 2}


def told(folder):
    with open_shown(folder / "out") as store:
        return rounds_of(store)


def words_of(page):
    return " ".join(html.unescape(re.sub("<[^>]*>", "", page.read_text())).split())


@pytest.mark.parametrize(("game", "seats"), [("thirteen", 2), ("holdem", 2), ("spades", 4)])
def test_a_cup_has_its_seeds_byes_pairings_and_winner(tmp_path, game, seats):
    play(tmp_path, FIVE, game=game, seats=seats, title="<Spring> Cup", **CUP)
    rounds, order = told(tmp_path), list(standings(tmp_path / "out"))
    names = "1, round 1", "1, round 2", "2, semi-finals", "2, final"
    assert [each.title for each in rounds] == [f"Stage {name}" for name in names]
    assert [len(each.byes) for each in rounds] == [1, 1, 1, 0]
    assert rounds[0].seeds == list(FIVE) and not rounds[1].seeds
    assert rounds[2].byes == rounds[2].seeds[:1]
    assert [row.bot for row in rounds[-1].standings] == order
    games = export(tmp_path / "out")
    for each in rounds:
        met = {frozenset(game["bots"]) for game in games if game["block"] in each.blocks}
        assert met == {frozenset(line[0] for line in table.lines) for table in each.tables}
        for table, match in zip(each.tables, each.first_matches, strict=True):
            first = next(game for game in games if game["match"] == match)
            assert set(first["bots"]) == {line[0] for line in table.lines}

    croupier("report", tmp_path / "out", "--out", site := tmp_path / "site", "--replays", 1)
    front = words_of(site / "index.html")
    assert f"{order[0]} won the tournament." in front and "<Spring> Cup" in front
    assert "Sandbox: not needed" in front
    assert f"Bye: {rounds[0].byes[0]}." in words_of(site / "round-1.html")
    assert "Stage 1, round 1: match 1, game 1" in words_of(site / "game-1-1.html")
    if game == "holdem":
        assert re.search(r"\+[\d,.]+ chips", front) and "not what changed hands" in front
        assert "What each bot wins from each rival" in front


def test_the_points_at_a_table_count_the_rivals_beaten(tmp_path):
    play(tmp_path, FIVE, seats=3, rounds=2, games=2)
    for each in told(tmp_path):
        beaten = Counter()
        for game in (game for game in export(tmp_path / "out") if game["block"] in each.blocks):
            for bot, place in zip(game["bots"], game["places"], strict=True):
                beaten[frozenset(game["bots"]), bot] += sum(o > place for o in game["places"])
        assert beaten == {
            (frozenset(line[0] for line in table.lines), bot): float(points)
            for table in each.tables
            for bot, points, _ in table.lines
        }


def test_a_long_league_is_told_several_rounds_at_a_time(tmp_path):
    play(tmp_path, dict(list(FIVE.items())[:2]), seats=2, rounds=MOST_IN_A_STAGE + 1, games=1)
    rounds = told(tmp_path)
    assert [rounds[0].title, rounds[-1].title] == ["Rounds 1 to 2", f"Round {MOST_IN_A_STAGE + 1}"]
    final = {bot: row["elo"] for bot, row in standings(tmp_path / "out").items()}
    assert {row.bot: row.elo for row in rounds[-1].standings} == final


def test_a_season_that_has_stopped_has_no_winner_yet(tmp_path):
    play(tmp_path, FIVE, "--through-round", 1, seats=2, **CUP)
    croupier("report", tmp_path / "out", "--out", site := tmp_path / "site", "--replays", 1)
    assert "top of the table so far" in words_of(site / "index.html")
    assert [page.name for page in site.glob("round-*")] == ["round-1.html"]


def test_at_the_end_of_a_match_the_star_is_on_the_winner_of_the_match(tmp_path):
    play(tmp_path, {name: house("random") for name in "ab"}, seats=2, rounds=20, games=3)
    upsets = 0
    with open_shown(tmp_path / "out") as store:
        for match in range(1, 41):
            games = store.match(match)
            data = replay_data(Excerpt.of(store, match, 3), every_view=False)
            last = data["parts"][data["views"]["all"][-1]]
            (starred,) = (data["parts"][index] for index in last["winners"])
            assert sum(game.places[starred] == 1 for game in games) >= 2
            upsets += games[-1].places[starred] != 1
    assert upsets
