import pytest

from tests.support import croupier, export, stored_games, with_plug_in, write_tournament

pytestmark = pytest.mark.slow

GAME = """
from referee.game import *

class Drawing(State):
    def __init__(self, hands):
        *self.held, self.stock = map(list, hands)
        self.to_move = 0

    def moves(self):
        return [Move("pass"), Move("draw")]

    def play(self, move):
        seat = self.to_move
        {}
        self.held[seat].append(self.stock.pop())
        self.to_move = NOBODY if seat else 1
        return []

    def view(self, seat):
        return View([Pile("stock", NOBODY, len(self.stock))])

    def places(self):
        return [1 + sum(other > mine for other in self.held) for mine in self.held]

class Mine(Game):
    name, summary, seats, stocks = "mine", "", range(2, 3), 1

    def deal(self, deck, seats):
        return (), (), deck[:4]

    def start(self, hands, rules, previous):
        return Drawing(hands)
"""
TWO_REFEREES = ("--referees", 2, "--jobs", 2)


def run(tmp_path, line, *options, bots=None, code=0, **keys):
    env = with_plug_in(tmp_path, GAME.format(line))
    file = write_tournament(tmp_path, bots, game="mine", **keys)
    return croupier("run", file, "--out", tmp_path / "out", *options, env=env, code=code), env


def test_a_game_that_prints_upsets_no_referee_and_its_empty_hands_verify(tmp_path):
    (tmp_path / "deals").write_text(" / / 3s 4s 5s 6s\n" * 8)
    done, env = run(tmp_path, "print('debug', flush=True)", *TWO_REFEREES, rounds=8, deals="deals")
    assert "debug" in done.stderr and len(export(tmp_path / "out")) == 16
    assert "Verified 16 games" in croupier("verify", tmp_path / "out", env=env).stdout

    said = croupier("report", tmp_path / "out", "--out", tmp_path / "site", code=2).stderr
    assert "'mine' is not installed" in said and not (tmp_path / "site").exists()


@pytest.mark.parametrize("options", [(), TWO_REFEREES])
def test_a_game_that_raises_stops_the_run_and_is_named(tmp_path, options):
    said = run(tmp_path, "1 / (1 - seat)", *options, code=2)[0].stderr
    assert "the game 'mine' is at fault" in said and "ZeroDivisionError" in said
    assert "mine.py, line 14" in said and "Traceback" not in said and "forfeits" not in said


def test_a_game_that_passing_never_ends_stops_at_its_cap_with_both_bots_benched(tmp_path):
    bots = {name: {"command": "false"} for name in "ab"}
    endless = "if move.text == 'pass': self.to_move = 1 - seat; return []"
    said = run(tmp_path, endless, bots=bots, code=2, rounds=500)[0].stderr
    assert "not over after 100,000 moves" in said and not stored_games(tmp_path / "out")
