import re
from importlib.metadata import entry_points

from referee.game import HIDDEN, Event, Game
from referee.games import registry
from tests.support import ROOT
from tournaments.records.narrating import with_names


class Plain(Game):
    name = "plain"
    deal = start = None


def test_a_plug_in_gets_plain_captions_that_keep_a_value_of_zero():
    captions = {
        Event("draw"): "draw",
        Event("draw", 1, (HIDDEN,)): "seat 0: draw a card",
        Event("bid", 0, value=0): "Ana: bid (0)",
        Event("play", 0, ("3s", "3c")): "Ana plays 3s 3c",
        Event("give", 0, (HIDDEN, HIDDEN), 1): "Ana: give 2 cards to seat 0",
    }
    assert {e: with_names(Plain().describe(e), ["Ana", "seat 0"]) for e in captions} == captions


def test_no_game_is_named_outside_its_own_code():
    names = "|".join(entry_points(group=registry.GROUP).names)
    own = re.compile(
        rf"referee/games/({names}|__init__|openspiel)|tournaments/house/|.*/acpc\.py|.*/cards\.py"
        "|.*/local_best_response"
    )
    sources = [
        path
        for folder in ("referee", "tournaments", "proto", "clients/python/croupier_bot")
        for path in (ROOT / folder).rglob("*.*")
        if path.suffix in (".py", ".js", ".html", ".proto")
        and not own.match(str(path.relative_to(ROOT)))
    ]
    assert len(sources) > 100
    suits = re.compile("const SUITS = .*")  # Two games are named for suits.
    named = [p for p in sources if re.search(rf"(?i)\b({names})\b", suits.sub("", p.read_text()))]
    assert not named
