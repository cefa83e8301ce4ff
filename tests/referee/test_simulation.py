import random
import re
from pathlib import Path

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

from croupier.v1 import referee_pb2 as pb
from referee.engine.match import Match
from referee.engine.records import Fixture
from referee.game import NOBODY
from referee.games import registry
from referee.learning import choice_of, observe
from referee.learning.environment import env
from referee.protocol import wire
from referee.protocol.feed import Feed, ReceivedTurn
from referee.simulation import Beliefs, new_game
from tests.support import ROOT

GAMES = ["thirteen", "ledge", "hearts", "spades", "holdem"]


def live(feed):
    table = feed.match
    welcome = pb.PlayResponse.FromString(wire.welcome(table.ruleset, 1, [0] * 4)).welcome
    return ReceivedTurn(feed.decoded_turn(), welcome)


def test_the_pages_examples_run():
    pages = (ROOT / "docs/guides" / name for name in ("search.md", "learning.md"))
    for code in re.findall("```python\n(.*?)```", "".join(map(Path.read_text, pages)), re.S):
        if "Simulator()" in code:  # That one is a whole bot, like the searching starter.
            continue
        exec(code, found := {})
        if "tables" in found:
            assert found["rewards"].shape == (256,)
        else:
            assert (found.get("state") or found["table"].game).over


def test_a_game_starts_from_given_hands_and_a_clone_plays_on_alone():
    state = new_game("holdem", rules={"stack": 1000}, hands=[["As", "Ad"], ["7c", "2d"]], seed=1)
    twin = state.clone()
    state.play("raise 1000")
    state.play("fold")
    assert (state.scores(), state.places(), state.to_move) == ([-100, 100], [2, 1], NOBODY)
    assert twin.to_move == 1 and twin.view(1).piles[1].cards == ("7c", "2d")
    assert not twin.view(1).piles[0].cards


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda: new_game("holdem").play("raise 150"), "raise 200 to 20000"),
        (lambda: new_game("hearts").places(), "not over"),
        (lambda: new_game("hearts", seats=3), "4 seats"),
        (lambda: new_game("hearts", rules={"pasing": False}), "passing"),
        (lambda: new_game("holdem", hands=[["As", "As"], ["2c", "3c"]]), "As is dealt more"),
        (lambda: Beliefs().sample(random.Random()), "call `see`"),
    ],
)
def test_a_mistake_is_a_value_error_that_says_why(mistake, words):
    with pytest.raises(ValueError, match=words):
        mistake()


def test_samples_vary_in_what_is_hidden_and_never_give_a_seat_a_suit_that_it_lacks():
    feed = Feed(table := Match(new_game("spades").ruleset, Fixture.friendly("abab", b"lacking")))
    beliefs, rng, void = Beliefs(), random.Random(0), set()
    while table.to_move or not any(seat for seat, _ in void):
        if table.to_move == 0:
            beliefs.see(live(feed))
        move, trick = rng.choice(table.legal_moves()), table.state.trick
        if trick and move.cards[0][1] != trick[0][1]:
            void.add((table.to_move, trick[0][1]))
        table.play(move)
    beliefs.see(live(feed))
    hands = {tuple(beliefs.sample(rng).state.hands) for _ in range(50)}
    assert len(hands) > 5
    assert not any(card[1] == suit for h in hands for seat, suit in void for card in h[seat])


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("game", GAMES)
def test_each_environment_passes_pettingzoos_own_tests(game):
    api_test(env(game), num_cycles=300)
    seed_test(lambda: env(game))


@pytest.mark.parametrize("game", GAMES)
def test_a_live_turn_gives_the_environments_observation_and_its_actions_moves(game, monkeypatch):
    training, rng = env(game), random.Random(1)
    for number in range(2 if game == "ledge" else 30):
        table = Match(
            training.game.ruleset,
            Fixture.friendly("x" * len(training.possible_agents), b"%d" % number),
        )
        feed = Feed(table)
        same = new_game(game, table.seats, hands=table.hands)
        monkeypatch.setattr(
            "referee.learning.environment.dealt_at_random", lambda *_, same=same, **__: same
        )
        training.reset()
        while table.to_move != NOBODY:
            turn, seen = live(feed), training.last()[0]
            assert all(np.array_equal(seen[key], each) for key, each in observe(turn).items())
            action = rng.choice(np.flatnonzero(seen["action_mask"]))
            table.play(table.find(choice_of(turn, action)))
            training.step(action)
        rewards, places = list(training.rewards.values()), table.places()
        assert rewards[places.index(1)] == max(rewards) and training.game.places() == list(places)


def test_every_play_in_thirteen_has_an_action_that_beats_just_the_same():
    game, rng = registry.load("thirteen"), random.Random(2)
    names = set(game.encoding(game.rules(), 4).actions)
    for _ in range(200):
        low = rng.randrange(0, 30)
        ranks = [rank + suit for rank in "3456789TJQKA2" for suit in "scdh"]
        cards = rng.sample(ranks[low : low + 24], 14)
        state = new_game("thirteen", hands=[cards[:13], cards[13:]])
        offered = game.actions(state.view(state.to_move), state.moves())
        assert offered.keys() <= names
        assert len(offered) == len({(m.kind, len(m.cards), m.cards[-1]) for m in state.moves()})
