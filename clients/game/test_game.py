"""Run these tests with `pytest`."""

from pathlib import Path

from referee.simulation import new_game
from referee.testing import GameChecks, Knowledge, load_file

GAME = load_file(Path(__file__).with_name("FILE_NAME"))


class TestTheGame(GameChecks):
    """These are the checks that every game must pass."""

    game = GAME
    knowledge = Knowledge(public=("play",))  # The kinds of event whose cards anyone may see.


def test_the_higher_card_takes_the_trick():
    game = new_game(GAME, hands=["2s 3s 4s 5s 6s", "Ah Kh Qh Jh Th"])
    game.play("2s")
    game.play("Th")
    assert game.to_move == 1
