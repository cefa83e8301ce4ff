from pathlib import Path

from croupier_crazy_eights import CrazyEights

from referee.testing import GameChecks, Knowledge


class TestCrazyEights(GameChecks):
    game = CrazyEights()
    knowledge = Knowledge(public=("play", "turn up"), private=("draw",))


def test_the_whole_game_is_under_100_lines():
    source = Path(__file__).with_name("croupier_crazy_eights.py").read_text(encoding="utf-8")
    assert source.count("\n") < 100
