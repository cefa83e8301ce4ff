"""Thirteen for points says why each seat pays what it does."""

import random
import re

from referee.engine.match import Match
from referee.engine.records import Fixture
from referee.game import NOBODY, Event, Seen, View
from referee.games import registry
from referee.simulation import new_game
from tournaments.records.narrating import EVERYONE, Narrator, frame

RULESET = new_game("thirteen", 4, {"scoring": "cards"}).ruleset


def last_comment(match, viewer):
    lines = Narrator(RULESET, 1, ["0", "1", "2", "3"]).lines(frame(match, viewer, match.events))
    return [line.words for line in lines if line.kind == "comment"][-1]


def test_the_stated_payments_are_the_scores_and_name_no_hidden_card():
    rng, with_a_two = random.Random(0), 0
    for number in range(60):
        match = Match(RULESET, Fixture.friendly("wxyz", b"%d" % number))
        while match.to_move != NOBODY:
            match.play(rng.choice(match.legal_moves()))
        stated = re.findall(r"(\d) pays (\d+)", words := last_comment(match, EVERYONE))
        paid = {seat: -score for seat, score in enumerate(match.record().scores) if score < 0}
        assert {int(seat): int(amount) for seat, amount in stated} == paid
        assert not re.search("2[scdh]", last_comment(match, NOBODY))
        with_a_two += bool(re.search("more for 2[scdh]", words))
    assert with_a_two


def test_a_hand_that_wins_at_once_is_named():
    hand = ("2s", "2c", "2d", "2h", "3s", "5c", "6d", "8h", "9s", "Jc", "Qd", "Kh", "As")
    seen = Seen(NOBODY, 4, 1, [Event("show", 0, hand, public=True)], View([]), ())
    said = registry.load("thirteen").comment(RULESET.rules, seen)
    assert said == "a hand with all four 2s wins at once, and each rival pays 13"
