"""`croupier balance`, and searching in games that have no sampler of their own."""

import json

import pytest

from tests.support import croupier, export, house, play, standings

GUESS = """
from referee.game import *

class Guess(Game):
    name, summary, seats, stocks = "guess", "name the rival's colour", range(2, 3), 1
    options = (NumberOption("bonus", 0, 0, 5, "what the first seat starts with"),)

    def features(self, rules, seats):
        return Features(deck=("red", "blue") * 20, scoring=Scoring(worst=-9))

    def deal(self, deck, seats):
        return deck[:1], deck[1:2], deck[2:]

    def start(self, hands, rules, previous):
        return Guessing(hands, rules["bonus"])

class Guessing(State):
    def __init__(self, hands, bonus):
        self.hands, self.points, self.to_move = hands, [bonus, 0], 0

    def moves(self):
        return [Move("burn <b>", kind="burn<b>"), *(Move(c, kind="name") for c in ("red", "blue"))]

    def play(self, move):
        seat = self.to_move
        self.points[seat] += (move.text == self.hands[1 - seat][0]) - 2 * (move.kind != "name")
        self.to_move = NOBODY if seat else 1
        return [Event(move.text, seat)]

    def view(self, seat):
        hands = [Pile("hand", s, 1, self.hands[s] * (s == seat)) for s in (0, 1)]
        return View([*hands, Pile("stock", NOBODY, 38)])

    def scores(self):
        return self.points
"""


def balance(*words, **options):
    return json.loads(croupier("balance", *words, "--json", **options).stdout)["variants"]


@pytest.mark.slow
def test_where_a_cheat_would_always_win_the_searcher_guesses_right_half_the_time(tmp_path):
    (tmp_path / "guess.py").write_text(GUESS)
    bots = {"searcher": house("searcher", samples=6), "highest": house("highest")}
    play(tmp_path, bots, game="./guess.py", rounds=150, move_time=30)
    points = [game["scores"][game["bots"].index("searcher")] for game in export(tmp_path / "out")]
    assert set(points) == {0, 1} and 0.35 < sum(points) / len(points) < 0.65


@pytest.mark.slow
def test_variants_are_set_side_by_side_and_a_useless_move_is_named(tmp_path):
    (file := tmp_path / "guess.py").write_text(GUESS)
    words = file, "--vary", "bonus=0,3", "--games", 60, "--out", tmp_path / "out"
    fair, unfair = balance(*words)
    assert (fair["rules"], unfair["rules"], fair["games"]) == ({"bonus": 0}, {"bonus": 3}, 60)
    assert unfair["seats"][0]["low"] > 2 > unfair["seats"][1]["high"] > fair["seats"][0]["low"]
    assert unfair["draws"]["value"] == 0 < fair["draws"]["low"] and fair["skill"]["low"] > 0
    assert (fair["moves"]["value"], fair["forced"]["value"]) == (2, 0)
    assert {e["kind"]: e["never_worth_making"] for e in fair["kinds"]} == {
        "burn<b>": True,
        "name": False,
    }
    assert "bonus = 3: Seat 0 has an edge" in croupier("balance", *words).stdout
    page = (tmp_path / "out" / "index.html").read_text(encoding="utf-8")
    assert "<circle" in page and "burn&lt;b&gt;" in page and "burn<b>" not in page


@pytest.mark.slow
def test_in_ledge_no_player_has_any_skill():
    (found,) = balance("ledge", "--seats", 2, "--games", 20)
    assert found["skill"]["value"] == 0 and found["forced"]["value"] == 1 and not found["kinds"]


@pytest.mark.slow
def test_in_kuhn_poker_between_uniform_players_the_first_seat_wins_an_eighth():
    (found,) = balance("openspiel:kuhn_poker", "--players", "random", "--games", 2400)
    first = found["seats"][0]
    assert abs(first["result"] - 1 / 8) < first["high"] - first["low"] < 1 / 8


@pytest.mark.parametrize(
    ("vary", "words"), [("stack", "NAME=VALUE"), ("stack=", "0 variants"), ("stak=1,2", "stack")]
)
def test_a_mistake_in_vary_is_named_before_anything_is_played(vary, words):
    assert words in croupier("balance", "holdem", "--vary", vary, code=2).stderr


@pytest.mark.slow
def test_where_no_deal_is_found_the_searcher_still_moves_and_the_run_says_so(tmp_path):
    # No replay in another process can show this counter.
    impure = GUESS.replace("38)])", "38)], [Counter('pid', NOBODY, __import__('os').getpid())])")
    (tmp_path / "guess.py").write_text(impure)
    bots = {"searcher": house("searcher", samples=2), "highest": house("highest")}
    said = play(tmp_path, bots, game="./guess.py", rounds=1, move_time=30).stderr
    assert "searcher found no deal in time at " in said
    assert not standings(tmp_path / "out")["searcher"]["faults"]
