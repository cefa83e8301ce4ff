from pathlib import Path

from croupier_crazy_eights import CrazyEights

from referee.testing import GameChecks, Knowledge


class TestCrazyEights(GameChecks):
    game = CrazyEights()
    knowledge = Knowledge(public=("play", "turn up"), private=("draw",))


def test_the_guide_shows_the_whole_game_in_under_100_lines():
    here = Path(__file__).parent
    source = (here / "croupier_crazy_eights.py").read_text()
    assert (
        source in (here / "../../docs/guides/adding-a-game.md").read_text()
        and source.count("\n") < 100
    )
