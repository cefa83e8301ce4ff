"""The sampler that any game gets from its rules alone."""

import random
from collections import Counter
from itertools import permutations

import numpy as np
import pytest
from pettingzoo.test import api_test

from croupier.v1 import referee_pb2 as pb
from referee import game
from referee.engine.match import Match
from referee.engine.records import Fixture
from referee.game import CHANCE, NOBODY, Event, Move, Pile, RangedMove, View
from referee.games import registry
from referee.guessing import guesser
from referee.guessing.worlds import with_amount
from referee.learning import choice_of, observe
from referee.learning.environment import env
from referee.protocol import wire
from referee.protocol.encoder import Extras
from referee.protocol.feed import Feed, ReceivedTurn
from referee.simulation import Beliefs, NoDealFound, new_game
from tests.support import ROOT

MARKET = ROOT / "examples" / "night_market.py"
EIGHTS = ROOT / "examples" / "crazy_eights" / "croupier_crazy_eights.py"
DECK = ("2c", "3c", "4c", "2d", "3d", "4d")


class Follow(game.Game):
    """One trick in which suit must be followed, a loaded die that only seat 1 sees, and a bid."""

    name, summary, seats, stocks = "follow", "", range(2, 3), 1

    def features(self, rules, seats):
        return game.Features(deck=DECK)

    def deal(self, deck, seats):
        return deck[:2], deck[2:4], deck[4:]

    def start(self, hands, rules, previous):
        return Trick(hands)


class Trick(game.State):
    def __init__(self, hands):
        self.hands, self.pile, self.die, self.to_move = list(map(sorted, hands)), [], 0, 0

    def moves(self):
        if self.die:
            return [Move("stop"), RangedMove("bid", 1, 9)]
        hand = self.hands[self.to_move]
        following = [card for card in hand if self.pile and card[1] == self.pile[0][1]]
        return [Move(card, (card,)) for card in following or hand]

    def play(self, move):
        seat = self.to_move
        self.to_move = NOBODY if self.die else (1, CHANCE)[seat]
        self.pile += move.cards
        self.hands[seat] = [card for card in self.hands[seat] if card not in move.cards]
        return [Event("play", seat, move.cards, public=True)]

    def let_chance(self, chance):
        self.die, self.to_move = chance.pick({1: 1, 2: 3}), 0
        return []

    def view(self, seat):
        hands = enumerate(self.hands)
        piles = [Pile("hand", s, len(h), tuple(h) * (s == seat)) for s, h in hands if s < 2]
        piles += Pile("pile", NOBODY, len(self.pile), tuple(self.pile)), Pile("stock", NOBODY, 2)
        return View(piles, [game.Counter("die", 1, self.die)] * (seat == 1))

    def places(self):
        return [1, 2]


def table_of(rules, seats=None, secret=b"1", **more):
    ruleset = new_game(rules, seats).ruleset
    return Feed(Match(ruleset, Fixture.friendly([""] * ruleset.seats, secret, **more)))


def turn_of(feed, **extras):
    welcome = pb.PlayResponse.FromString(wire.welcome(feed.match.ruleset, 1, [0] * 4)).welcome
    return ReceivedTurn(feed.decoded_turn(extras=Extras(**extras)), welcome)


def distance(samples, exact):
    """The total variation between what was sampled and the exact weights."""
    return (
        sum(
            abs(samples[key] / samples.total() - exact[key] / exact.total())
            for key in samples | exact
        )
        / 2
    )


@pytest.mark.parametrize("secret", [b"%d" % n for n in range(4)])
def test_samples_come_as_often_as_the_deals_that_agree(secret):
    feed = table_of(Follow(), secret=secret)
    match, beliefs = feed.match, Beliefs(feed.match.ruleset)
    beliefs.see(turn_of(feed))
    for _ in range(2):
        match.play(match.legal_moves()[-1])
    beliefs.see(turn_of(feed))
    exact, (led, answer) = Counter(), match.state.pile
    for deck in permutations(DECK):
        state = Trick(Follow().deal(deck, 2))
        if state.hands[0] == sorted(match.hands[0]):
            state.play(Move(led, (led,)))
            if Move(answer, (answer,)) in state.moves():
                state.play(Move(answer, (answer,)))
                exact.update({(*state.hands[1], 1): 1, (*state.hands[1], 2): 3})
    rng = random.Random(0)
    states = (beliefs.sample(rng).state for _ in range(2500))
    samples = Counter((*state.hands[1], state.die) for state in states)
    assert samples.keys() == exact.keys() and distance(samples, exact) < 0.08


def test_in_leduc_poker_the_rival_holds_each_unseen_card_equally_often():
    feed = table_of("openspiel:leduc_poker")
    match, beliefs, rng = feed.match, Beliefs(feed.match.ruleset), random.Random(0)
    for text in ("Raise", "Call", None):
        if match.to_move == 0:
            beliefs.see(turn_of(feed))
        if text:
            match.play(match.find(text))
    games = [beliefs.sample(rng) for _ in range(1500)]
    assert {each.text(0) for each in games} == {match.state.text(0)}
    rivals = Counter(each.text(1) for each in games)
    assert len(rivals) == 4 and distance(rivals, Counter(set(rivals))) < 0.08


def test_a_sealed_bid_is_guessed_and_never_read():
    def guesses(bid):
        feed = table_of(MARKET, 2)
        feed.match.play(feed.match.legal_moves()[bid])
        (beliefs := Beliefs(feed.match.ruleset)).see(turn_of(feed))
        rng = random.Random(0)
        return [beliefs.sample(rng).state._sealed[0].text for _ in range(300)]

    assert guesses(0) == guesses(5) and len(set(guesses(0))) > 25


@pytest.mark.parametrize("every_turn", [True, False])
@pytest.mark.parametrize(
    ("rules", "seats"), [(MARKET, 3), (EIGHTS, 2), ("openspiel:kuhn_poker", 3), (Follow(), 2)]
)
def test_a_sample_shows_its_seat_what_the_table_did(rules, seats, every_turn, monkeypatch):
    monkeypatch.setattr(guesser, "MOST_STEPS", 10**6)
    feed, rng = table_of(rules, seats), random.Random(0)
    match, beliefs, checked = feed.match, Beliefs(feed.match.ruleset, every_turn), 0
    while match.to_move != NOBODY and checked < 8:
        if match.to_move == 1:
            beliefs.see(turn_of(feed, history=not every_turn))
            sample, checked = beliefs.sample(rng), checked + 1
            assert (sample.view(1), sample.text(1)) == (match.view(1), match.text(1))
            assert list(sample.moves()) == list(match.legal_moves())
        match.play(with_amount(rng.choice(match.legal_moves()), rng))
    assert checked


def test_turns_that_no_deal_explains_are_given_up_on(monkeypatch):
    monkeypatch.setattr(guesser, "MOST_STEPS", 2000)
    turn = turn_of(feed := table_of(Follow()))
    turn.message.piles[0].cards[:] = ["2c", "2c"]
    (beliefs := Beliefs(feed.match.ruleset)).see(turn)
    with pytest.raises(NoDealFound):
        beliefs.sample(random.Random(0))


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("rules", [MARKET, EIGHTS, "openspiel:leduc_poker"])
def test_any_game_is_an_environment_that_a_live_turn_agrees_with(rules):
    api_test(table := env(rules), 200)
    feed, rng = table_of(rules), random.Random(0)
    match, seen = feed.match, set()
    while match.to_move != NOBODY:
        table.game.state, table.game.to_move = match.state.clone(), match.to_move
        table.game._moves = None
        table._events = match.events
        table.agents = table.possible_agents
        table._go_on()
        live, own = observe(turn := turn_of(feed)), table.observe(table.agent_selection)
        assert all(np.array_equal(live[key], own[key]) for key in own)
        answers = {choice_of(turn, action) for action in np.flatnonzero(live["action_mask"])}
        assert answers == {move.text for move in match.legal_moves()}
        seen.add(live["observation"].tobytes())
        match.play(rng.choice(match.legal_moves()))
    assert len(seen) == len(match.moves)


def test_a_move_that_takes_an_amount_is_three_actions():
    assert {"bid (least)", "bid (middle)", "bid (most)", "stop"} < set(env(Follow()).actions)


@pytest.fixture(autouse=True)
def forget_the_files(monkeypatch):
    monkeypatch.setattr(registry, "_from_files", registry._from_files.copy())
    monkeypatch.setattr("referee.simulation._from_file", registry.load_source)
