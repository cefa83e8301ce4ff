import pickle
import random
from collections import Counter
from copy import deepcopy
from dataclasses import replace

import pytest

from referee.chance import Chance
from referee.errors import BadRules
from referee.game import NO_VALUE, Event, Move, NumberOption, Pile, RangedMove, Scoring, View
from referee.ruleset import Ruleset
from referee.testing import GameChecks, Knowledge
from tests.referee.games.auction import Auction, Bidding


class TestAuction(GameChecks):
    game = Auction()
    knowledge = Knowledge(private=("draw",))


def with_state(**methods):
    return type("Changed", (Auction,), {"state": type("State", (Bidding,), methods)})()


def with_features(**changes):
    def features(self, rules, seats):
        return replace(Auction.features(self, rules, seats), **changes)

    return type("Changed", (Auction,), {"features": features})()


def own_dice(self, chance):
    return Bidding.let_chance(self, Chance(random.randbytes(8), ""))


def showing_the_top_of_the_stock(self, seat):
    *hands, stock = Bidding.view(self, seat).piles
    return View([*hands, stock._replace(cards=tuple(self.stock[:1]) * bool(self.bids))])


def a_third_copy(self, seat):
    return View([Pile("stock", -1, 26, ("R1",) * 3)])


def with_luck_that_bots_can_raise():
    game = with_features(scoring=Scoring(-20, luck=True))
    game.state = type("State", (Bidding,), {"luck": lambda self, chance: [sum(self.bids)] * 4})
    return game


def needs_room(self):
    return [Move("pass"), RangedMove("bid", 2, self.rules["limit"])]


@pytest.mark.parametrize(
    ("game", "check", "words"),
    [
        (with_features(scoring=Scoring(-1)), "scores_agree", "a forfeit is not the worst"),
        (with_state(scores=lambda self: [1, 2, 3, 4]), "scores_agree", "partners must have"),
        (
            with_state(scores=lambda self: [float("nan")] * 4),
            "random_play",
            "its places|its scores",
        ),
        (with_state(places=lambda self: [1, 2, 1, 2]), "scores_agree", "go against the scores"),
        (with_features(sides=(1, 0, 1, 0)), "random_play", "numbered from 0 in order"),
        (with_features(sides=(0,) * 4, scoring=None), "random_play", "needs scores"),
        (with_features(deck=("T/s",) * 9), "random_play", "'T/s' is not a card"),
        (with_state(view=a_third_copy), "cards_are_conserved", "doubled"),
        (with_state(let_chance=own_dice), "replays_repeat", "different bytes"),
        (with_state(let_chance=lambda self, chance: []), "random_play", "still chance's turn"),
        (with_state(view=showing_the_top_of_the_stock), "hidden_cards", "can tell"),
        (with_state(moves=lambda self: [RangedMove("bid", 3, 2)]), "random_play", "needs a range"),
        (
            with_state(moves=lambda self: [Move("bid 3"), RangedMove("bid", 1, 5)]),
            "a_move_with_an_amount",
            "could be taken for",
        ),
        (with_state(ends_match=lambda self: False), "a_match_that", "not over after 1,000"),
        (with_state(__deepcopy__=lambda self, memo: self), "a_deep_copy", "a deep copy"),
        (with_state(__reduce__=lambda self: (max, (lambda: 0,))), "a_pickled", "cannot be pickled"),
        (with_luck_that_bots_can_raise(), "luck_is_zero", "on average, and not 0"),
        (with_state(moves=needs_room), "each_end_of_a_number", "needs a range"),
    ],
)
def test_the_kit_catches_a_feature_that_is_wrong(game, check, words):
    checks = TestAuction()
    checks.game = game
    (name,) = (name for name in dir(checks) if name.startswith(f"test_{check}"))
    with pytest.raises(AssertionError, match=words):
        getattr(checks, name)()


@pytest.mark.parametrize("copy", [deepcopy, lambda value: pickle.loads(pickle.dumps(value))])
def test_moves_and_events_survive_copying(copy):
    ranged = copy(RangedMove("bid", 1, 9, ("R1",), "offer"))
    assert (ranged.text, ranged.least, ranged.most, ranged.cards) == ("bid", 1, 9, ("R1",))
    assert copy(ranged.at(4)) == Move("bid 4", ("R1",), "offer", 4)
    assert ranged._replace(text="raise").at(9).text == "raise 9"
    assert copy(Event("pass")).value is NO_VALUE


def test_moves_that_differ_only_in_their_range_are_not_equal():
    assert len({Move("bid"), *(RangedMove("bid", 0, most) for most in (0, 1))}) == 3


def test_bad_rules_and_seats_are_told_what_is_allowed():
    with pytest.raises(BadRules, match=r"`limit` cannot be 0\. It is 10 \(1 to 1,000\)"):
        Ruleset.of(Auction(), 4, {"limit": 0})
    with pytest.raises(BadRules, match="is for 4 seats, not 3"):
        Ruleset.of(Auction(), 3)
    share = NumberOption("share", 0.5, 0, 1, "")
    assert share.allows(1) and share.allows(0.25) and not share.allows(True)


def test_chance_falls_the_same_way_for_what_two_rotations_still_share():
    for label in map(str, range(50)):
        one = Chance(b"s", label).shuffle(["2s", "3s", "4s", "5s", "5s", "6s"])
        other = Chance(b"s", label).shuffle(["5s", "7s", "5s", "4s", "3s"])
        assert [c for c in one if c in other] == [c for c in other if c in one]
        picked = Chance(b"s", label).pick(dict.fromkeys(range(9), 1))
        assert Chance(b"s", label).pick({picked: 2, (picked + 1) % 9: 2}) == picked


def test_chance_is_unbiased_and_never_changes():
    chance = Chance(bytes(range(32)), "chance/1/1")
    assert (chance.shuffle(["2s", "3s", "4s", "4s"]), chance.pick({0: 1, 1: 1, 2: 2})) == (
        ("4s", "4s", "2s", "3s"),
        2,
    )
    orders = Counter(chance.shuffle(["2s", "3s", "4s"]) for _ in range(6000))
    picks = Counter(chance.pick({"a": 0.1, "b": 0.3, "c": 0.6, "d": 0}) for _ in range(10_000))
    assert len(orders) == 6 and all(900 < count < 1100 for count in orders.values())
    assert [picks[key] for key in "abcd"] == pytest.approx([1000, 3000, 6000, 0], abs=130)
