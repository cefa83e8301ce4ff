"""Choices that are made at once, cards with names, and a variant of a built-in game."""

import random

import pytest

from referee.engine.match import Match
from referee.engine.records import Fixture
from referee.game import NOBODY, Counter, Event, Features, Game, Move, Scoring, State, View
from referee.games import registry
from referee.protocol.encoder import Extras
from referee.protocol.feed import Feed
from referee.ruleset import Ruleset
from referee.simulation import new_game
from referee.testing import GameChecks, Knowledge, load_file
from tests.support import ROOT

MARKET, SUITED = (load_file(ROOT / "examples" / f"{n}.py") for n in ("night_market", "suited_runs"))


class TestNightMarket(GameChecks):
    game = MARKET
    knowledge = Knowledge(public=("sale", "bid"))
    matches = 2


class TestSuitedRuns(GameChecks):
    game = SUITED
    knowledge = Knowledge(public=("play", "show"), private=("tribute", "give"))
    matches = 1


def test_the_example_game_has_under_120_lines():
    assert (ROOT / "examples" / "night_market.py").read_text().count("\n") < 120


def test_a_variant_refuses_what_it_has_ruled_out():
    match = Match.dealt(Ruleset.of(SUITED, 2), (("3s", "4s", "4c", "5s"), ("9s",)))
    assert match.find("3s 4s 5s") and not match.find("3s 4c 5s")


class Bids(State):
    """Each seat bids in turn, and is meant to learn nothing until the end."""

    def __init__(self, leak):
        self.to_move, self.bids, self.leak = 0, [], leak

    def moves(self):
        return [Move(f"bid {n}", (), "bid", n) for n in range(5)]

    def play(self, move):
        seat, self.bids = self.to_move, [*self.bids, move.amount]
        self.to_move = 1 if seat == 0 else NOBODY
        return [Event("bid", seat, value=move.amount if self.leak == "event" else 0)]

    def view(self, seat):
        shown = self.bids if self.leak == "view" or self.to_move == NOBODY else []
        return View([], [Counter("bid", s, bid) for s, bid in enumerate(shown)])

    def scores(self):
        return self.bids


def sealed_check(leak, **knowledge):
    class Auction(Game):
        name, summary, seats = "auction", "", range(2, 3)

        def features(self, rules, seats):
            return Features(deck=(), scoring=Scoring(0))

        def deal(self, deck, seats):
            return ((), ())

        def start(self, hands, rules, previous):
            return Bids(leak)

    checks = GameChecks()
    checks.game, checks.knowledge = Auction(), Knowledge(**knowledge)
    checks.test_sealed_choices_stay_hidden()


@pytest.mark.parametrize(("leak", "knowledge"), [("view", {}), ("event", {"sealed": ("bid",)})])
def test_the_kit_catches_a_sealed_bid_that_is_shown(leak, knowledge):
    sealed_check("none", **knowledge)
    sealed_check(leak, open=("bid",))
    with pytest.raises(AssertionError, match="can tell that seat 0 chose"):
        sealed_check(leak, **knowledge)


@pytest.mark.parametrize("game", [MARKET, registry.load("openspiel:goofspiel")])
def test_a_later_chooser_is_sent_the_same_turn_before_and_after_the_others_choose(game):
    def turn_of_last_seat(choices):
        feed = Feed(match := Match(Ruleset.of(game, 3), Fixture.friendly("abc", b"x")))
        for index in choices:
            match.play(match.legal_moves()[index])
        return feed.turn(1, extras=Extras(text=True), seat=2)

    assert len({turn_of_last_seat(choices) for choices in ([], [0], [1, 2], [3, 0])}) == 1


def test_a_simultaneous_game_of_openspiel_plays_to_its_end():
    game, rng = new_game("openspiel:goofspiel", seed=1), random.Random(0)
    while not game.over:
        game.play(rng.choice(game.moves()))
    assert sum(game.scores()) == 0
