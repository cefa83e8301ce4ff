import json
import re
import shutil
from collections import Counter, defaultdict
from statistics import fmean

import pytest

from tests.support import (
    ROOT,
    bad,
    croupier,
    export,
    faults_by_bot,
    house,
    play,
    sql,
    standings,
    verified,
    with_plug_in,
    write_bot,
    write_tournament,
)
from tournaments import api
from tournaments.model.errors import Failure

pytestmark = pytest.mark.slow

SAMPLE = ROOT / "tests" / "formats" / "hearts-plug-in"
WITNESS = """
import os
from croupier_bot import Bot, run
class Witness(Bot):
    def choose(self, turn):
        if "warm-up" not in turn.table:
            print(os.getpid(), turn.seat, *turn.partners)
        return 0
    def game_over(self, end):
        print("scores", *end.scores)
run(Witness)
"""


@pytest.fixture(scope="module")
def spades(tmp_path_factory):
    folder = tmp_path_factory.mktemp("spades")
    croupier("new", "python", folder / "starter", "--game", "Spades")
    bots = {"planner": house("planner"), "starter": {"path": "starter"}, "random": house("random")}
    play(folder, bots, game="spades", seats=None, rounds=8, rules={"target": 300})
    return folder / "out"


def test_in_spades_two_bots_fill_a_table_and_matches_end_by_the_rules(spades):
    matches = defaultdict(list)
    for game in export(spades):
        matches[game["match"]].append(game)
        assert all(game[key][:2] == game[key][2:] for key in ("bots", "places", "scores"))
    assert len(matches) == 48 and len({len(games) for games in matches.values()}) > 3
    for *earlier, last in matches.values():
        assert max(abs(sum(game["scores"][s] for game in (*earlier, last))) for s in (0, 1)) >= 300
        assert last["ends_match"] and not any(game["ends_match"] for game in earlier)
    assert matches[1][0]["hands"] == matches[2][0]["hands"]
    assert matches[1][0]["bots"] == matches[2][0]["bots"][::-1]
    assert verified(spades).games == sum(map(len, matches.values()))


def test_scores_rank_the_standings_and_reach_every_view(spades, tmp_path):
    rows = json.loads(croupier("standings", spades, "--json").stdout)["standings"]
    assert [row["bot"] for row in rows] == ["planner", "starter", "random"]
    assert rows[1]["score_low"] > rows[2]["score_high"] and rows[0]["games"] > 100
    said = croupier("standings", spades, "--plot", tmp_path / "p.svg").stdout
    assert "Points a game" in said and "Points a game" in (tmp_path / "p.svg").read_text()
    replay = croupier("replay", spades).stdout
    assert re.search(r"planner \[\d\] bids", replay) and "Scores, in points: planner +" in replay


def test_matches_that_ended_early_are_not_played_again_on_resuming(spades, tmp_path):
    out = shutil.copytree(spades, tmp_path / "out")
    sql(out, "DELETE FROM games WHERE id > 40002")
    api.run(spades.parent / "cup.toml", out)
    assert export(out) == export(spades) and verified(out) == verified(spades)


@pytest.mark.parametrize(
    "change", ["scores = '500 1 500 1'", "scores = NULL", "ends_match = 1", "chance = '[\"1\"]'"]
)
def test_verify_finds_a_changed_score_or_ending(spades, tmp_path, change):
    out = shutil.copytree(spades, tmp_path / "out")
    sql(out, f"UPDATE games SET {change} WHERE id = 1001")
    with pytest.raises(Failure, match="match 1, game 1"):
        verified(out)


def test_partners_are_separate_processes_and_a_forfeit_is_the_sides(tmp_path):
    write_bot(tmp_path / "witness", WITNESS)
    bots = {"witness": {"path": "witness"}, "bad": bad("playing", "raises")}
    play(tmp_path, bots, game="spades", seats=4, rounds=2, games=1, rank_by="places")
    lines = [
        line.split() for line in croupier("logs", tmp_path / "out", "witness").stdout.splitlines()
    ]
    seats = {tuple(words) for words in lines if words[0] != "scores"}
    assert len(seats) == len({pid for pid, *_ in seats}) == 4
    assert all(abs(int(seat) - int(partner)) == 2 for _, seat, partner in seats)
    assert any(words.count("-400.0") == 2 for words in lines)
    games, rows = export(tmp_path / "out"), standings(tmp_path / "out")
    assert faults_by_bot(games) == {"bad": ["crash"] * 4} and verified(tmp_path / "out")
    assert (rows["bad"]["games"], rows["bad"]["faults"]) == (4, 4) and "score" not in rows["bad"]


def test_at_hearts_the_planner_and_the_starter_clearly_beat_random(tmp_path):
    croupier("new", "python", tmp_path / "starter", "--game", "hearts")
    bots = {"planner": house("planner"), "starter": {"path": "starter"}}
    play(tmp_path, bots | {n: house("random") for n in "ab"}, game="hearts", seats=4, rounds=12)
    rows, games = standings(tmp_path / "out"), export(tmp_path / "out")
    assert all(rows[good]["score_low"] > rows[n]["score_high"] for good in bots for n in "ab")
    assert {sum(game["scores"]) for game in games} <= {-26, -78}
    mean = fmean(game["scores"][game["bots"].index("a")] for game in games)
    assert rows["a"]["score"] == pytest.approx(mean, abs=1e-4)


def test_a_store_of_the_hearts_plug_in_verifies_and_goes_on_beside_that_plug_in(tmp_path):
    out = shutil.copytree(SAMPLE, tmp_path / "out")
    source = (SAMPLE / "croupier_hearts.py").read_text()
    env = with_plug_in(tmp_path, source, "croupier-hearts", "hearts = mine:Hearts")
    fingerprint = "e55c55319f5b96466daa107e316e9196e6185f1326fc73b7c3a3b9df06f8ea65"
    croupier("verify", out, "--fingerprint", fingerprint, env=env)
    before, file = export(out), out / "hearts.toml"
    sql(out, "DELETE FROM games WHERE id > 3002")
    file.write_text(file.read_text().replace("rounds = 1", "rounds = 2"))
    croupier("run", file, "--out", out, env=env)
    assert export(out)[:16] == before and verified(out).games == 32
    assert {game["scores"] for game in export(out)} == {None}
    assert "ranked by scores" in croupier("games", "hearts", env=env).stdout


def test_a_plug_in_keeps_its_name_when_a_built_in_game_has_it_too(tmp_path):
    source = (SAMPLE / "croupier_hearts.py").read_text()
    env = with_plug_in(tmp_path, source, "club-hearts", "hearts = mine:Hearts")
    assert "ranked by places" in croupier("games", "hearts", env=env).stdout


def test_amounts_chance_and_a_games_own_cards_go_through_the_whole_chain(tmp_path):
    env = with_plug_in(tmp_path, (ROOT / "tests" / "referee" / "games" / "auction.py").read_text())
    write_bot(tmp_path / "mine", "from croupier_bot import run\nrun(lambda turn: 'bid 7')\n")
    (tmp_path / "jq.sh").write_text("""exec jq --unbuffered -r '"BID \\(.moves[1].range.most)"'""")
    bots = {"text": {"path": "mine"}, "stdio": {"command": "sh jq.sh", "protocol": "stdio"}}
    bots |= {"old": {"command": ["python3", str(ROOT / "examples" / "greedy.py")]}}
    stock = "r1 r2 r2 r3 r3 r4 r4 r5 r5 r6 r6 g1 g1 g2 g2 g3 g3 g4 g4 g5 g5 xb"
    (tmp_path / "deals").write_text(f"G6 / Xr / G6 / R1 / {stock}\n" * 4)
    keys = {"game": "mine", "seats": 4, "rounds": 1, "games": 4, "deals": "deals"}
    file = write_tournament(tmp_path, bots, **keys, rules={"limit": 25})
    croupier("run", file, "--out", tmp_path / "out", env=env)
    games = export(tmp_path / "out")
    moves = {(game["bots"][move.seat], move.move) for game in games for move in game["moves"]}
    assert moves == {("text", "bid 7"), ("stdio", "bid 25"), ("old", "pass")}
    first = Counter((game["block"], *game["chance"]) for game in games if game["number"] == 1)
    assert list(first.values()) == [2, 2, 2] and len(games[0]["chance"]) == 4
    assert "Verified" in croupier("verify", tmp_path / "out", env=env).stdout
    assert "Chips a game" in croupier("standings", tmp_path / "out").stdout  # With no plug-in.


def test_compare_speaks_in_the_games_unit_and_check_and_play_follow_the_bots_game(spades):
    starter = spades.parent / "starter"
    found = api.compare(starter, "random", seed="x", rules={"target": "200"})
    assert found.better and found.unit == "points" and found.low > 50
    assert re.match(r"starter is better than random: \+\d+ points a game \(95%", str(found))
    assert "ok    spades, 4 seats" in croupier("check", starter, "--rule", "nil=50").stdout
    said = croupier("play", starter, "--rounds", 1, "--against", "lowest").stdout
    assert "Scores, in points" in said


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"game": "spades", "seats": 2}, "from 4 to 4"),
        ({"game": "spades", "seats": 4, "rules": {"target": -1}}, "from 0 to 5,000"),
        ({"game": "spades", "seats": 4, "rules": {"targt": 500}}, "Did you mean 'target'"),
        ({"rank_by": "scores"}, "thirteen has no scores to rank by"),
        ({"rank_by": "chips"}, "The choices are: places, scores, matches"),
    ],
)
def test_bad_rules_or_seats_get_the_allowed_values(tmp_path, keys, words):
    with pytest.raises(api.InputError, match=words):
        api.run(write_tournament(tmp_path, **keys), tmp_path / "out")
