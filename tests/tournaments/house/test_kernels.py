"""The kernels play by the same rules as the games, and give the same whether compiled or not."""

import random

import numpy as np
import pytest
from gymnasium.vector import VectorEnv
from hypothesis import given, settings
from hypothesis import strategies as st

from croupier.v1 import referee_pb2 as pb
from referee import compiling
from referee.games import registry
from referee.games.hearts import kernel as hearts
from referee.games.thirteen import kernel as thirteen
from referee.games.thirteen.combinations import cards_of, mask_of
from referee.integers import ints, zeros
from referee.learning.environment import vector_env
from referee.learning.observations import Encoder
from referee.learning.tables import rewards_of
from referee.options import NumberOption
from referee.protocol.feed import ReceivedTurn
from referee.simulation import Beliefs, new_game
from tests.referee.test_guessing import MARKET, forget_the_files, table_of, turn_of  # noqa: F401
from tests.support import ROOT, croupier, export, faults_by_bot, house, need_sandbox, play
from tournaments.house.plain_styles import worth
from tournaments.house.search import Search, compile_search, outcomes, promising_moves, style_of
from tournaments.simulator.service import SimulatorService


def any_rules(name):
    def values(option):
        if isinstance(option, NumberOption):
            return st.integers(option.low, min(option.high, 4))
        return st.sampled_from(option.choices)

    return st.fixed_dictionaries({each.name: values(each) for each in registry.load(name).options})


def dense_hands(seats, rng):
    """Few ranks make chops, and piles of 2s, common."""
    deck = cards_of(rng.choice([2**52 - 1, 2**52 - 2**24, 2**52 - 2**48 + 2**24 - 1]))
    cards, size = rng.sample(deck, len(deck)), min(13, len(deck) // seats)
    return [cards[seat * size :][:size] for seat in range(seats)]


@settings(max_examples=400, deadline=None)
@given(any_rules("thirteen"), st.integers(2, 4), st.randoms(use_true_random=True))
def test_thirteen_has_the_same_moves_and_results_in_both_copies(rules, seats, rng):
    game = new_game("thirteen", seats, rules | {"instant_wins": False}, 0, dense_hands(seats, rng))
    numbers, legal, pieces = ints(game.state.as_numbers()), zeros(4096), zeros(4096)
    style, planned = style_of(game.ruleset), None
    while not game.over:
        assert numbers[thirteen.TO_MOVE] == game.to_move
        count, moves = thirteen.legal_moves(numbers, legal, pieces), game.moves()
        assert sorted(legal[:count]) == sorted(mask_of(move.cards) for move in moves)
        if rules["finish_on_two"] and rng.random() < 0.1:
            (planned := game.clone()).play(moves[-1])
            planned.play_out(lambda state: style.choose(game.to_move, state))
            assert next(outcomes([game], style, moves[-1:])) == [worth(planned, game.to_move)]
        game.play(move := rng.choice([moves[0], moves[-1], rng.choice(moves)]))
        thirteen.play(numbers, mask_of(move.cards))
    assert numbers[thirteen.TO_MOVE] == -1
    assert all(thirteen.worth(numbers, seat) == worth(game, seat) for seat in range(seats))


@settings(max_examples=150, deadline=None)
@given(any_rules("hearts"), st.randoms(use_true_random=True))
def test_hearts_has_the_same_moves_and_results_in_both_copies(rules, rng):
    game = new_game("hearts", 4, rules | {"passing": False}, rng.random())
    numbers, is_greedy = ints(game.state.as_numbers()), rng.random() < 0.5
    while not game.over:
        moves = game.moves()
        assert hearts.legal_cards(numbers) == hearts.mask_of(move.cards[0] for move in moves)
        # One seat that takes all that it can will shoot the moon at times.
        game.play(move := moves[-(game.to_move == 0)] if is_greedy else rng.choice(moves))
        hearts.play(numbers, hearts.mask_of(move.cards))
        assert not game.state.trick or list(numbers) == game.state.as_numbers()
    assert [hearts.worth(numbers, seat) for seat in range(4)] == game.scores()


def searched(name, seats, at_random, moves_before):
    feed, rng = table_of(name, seats), random.Random(0)
    for _ in range(moves_before):
        feed.match.play(rng.choice(feed.match.legal_moves()))
    (beliefs := Beliefs()).see(turn_of(feed))
    first, style = beliefs.sample(rng), style_of(beliefs.ruleset)
    search = Search(style.at_random(rng) if at_random else style, first, beliefs, rng)
    search.play(promising_moves(style, first), 60, float("inf"))
    return search


@pytest.fixture
def without_the_extra(monkeypatch):
    def switch():
        monkeypatch.setattr(compiling, "loaded", lambda kernel: kernel)

    return switch


@pytest.mark.slow
@pytest.mark.parametrize(("name", "seats"), [("thirteen", 2), ("thirteen", 4), ("hearts", 4)])
def test_a_search_gives_the_same_with_the_extra_and_without(name, seats, without_the_extra):
    compile_search(registry.load(name))
    cases = [(name, seats, flag, moves) for flag in (False, True) for moves in (13, 16, 19)]
    quick = [searched(*case) for case in cases]
    without_the_extra()
    slow = [searched(*case) for case in cases]
    assert all(each.is_compiled for each in quick) and not any(each.is_compiled for each in slow)
    assert [each.results for each in quick] == [each.results for each in slow]


def test_guesses_in_hearts_keep_to_what_each_seat_can_hold():
    search = searched("hearts", 4, False, 12 + 34)
    hands, possible = search._packed.game[:4], search._packed.hidden
    rivals = set(range(4)) - {search._packed.game[hearts.TO_MOVE]}
    assert all(hands[seat] and not hands[seat] & ~possible[seat] for seat in rivals)
    assert len({possible[seat] for seat in rivals}) > 1


def test_a_variant_never_gets_the_kernel():
    game = new_game(ROOT / "examples" / "suited_runs.py")
    assert style_of(game.ruleset).quick.pack(game, None, False) is None
    assert type(vector_env(game.ruleset.game, 1)._tables).__name__ == "AnyTables"


def any_actions(_observations, masks, rng=np.random.default_rng(0)):  # noqa: B008
    return (rng.random(masks.shape) * masks).argmax(axis=1)


@pytest.mark.slow
@pytest.mark.parametrize(("seats", "preset"), [(2, "house"), (3, "scored"), (4, "southern")])
def test_the_kernel_observes_thirteen_as_the_general_encoder_does(seats, preset):
    rules = {"preset": preset, "chop_after_pass": True}
    tables, game = vector_env("thirteen", 1, seats, rules, None), None
    seen, info = tables.reset(seed=1)
    for _ in range(1500):
        if not game:
            hands = [cards_of(mask) for mask in tables._tables._room[0][:seats]]
            game = new_game("thirteen", seats, rules, hands=hands)
            encoder, events = Encoder(game.ruleset), list(game.opening)
        offered = encoder.offered(view := game.view(seat := game.to_move), game.moves())
        expected = encoder.encode(seat, view, "", events, offered)
        assert info["seat"] == [seat] and all((seen[key][0] == expected[key]).all() for key in seen)
        (action,) = actions = any_actions(None, seen["action_mask"])
        events += game.play(offered[action])
        seen, _, done, _, info = tables.step(actions)
        assert done == [game.over]
        if game.over:
            assert info["rewards"][0] == pytest.approx(rewards_of(game))
            game = None


def rewards_in(name, opponents, steps=120):
    tables, rng = vector_env(name, 6, opponents=opponents), np.random.default_rng(1)
    assert isinstance(tables, VectorEnv)
    (seen, info), found = tables.reset(seed=3), []
    for _ in range(steps):
        assert seen in tables.observation_space and seen["action_mask"].any(axis=1).all()
        seats = info["seat"]
        seen, rewards, done, _, info = tables.step(any_actions(None, seen["action_mask"], rng))
        assert (rewards == info["rewards"][range(6), seats]).all() and not rewards[~done].any()
        found += info["rewards"][done].ravel().tolist()
    return found


@pytest.mark.slow
@pytest.mark.parametrize("opponents", ["random", any_actions, None])
@pytest.mark.parametrize("name", ["thirteen", "spades", "holdem", MARKET, "openspiel:kuhn_poker"])
def test_every_game_is_a_vector_environment(name, opponents):
    assert len(set(rewards_in(name, opponents))) > 1


@pytest.mark.slow
def test_the_tables_give_the_same_with_the_extra_and_without(without_the_extra):
    quick = rewards_in("thirteen", "random")
    without_the_extra()
    assert quick == rewards_in("thirteen", "random")


def test_an_illegal_action_is_named_and_changes_nothing():
    seen, _ = (tables := vector_env("hearts", 2)).reset(seed=0)
    with pytest.raises(ValueError, match="action 999 is not legal at table 1"):
        tables.step([seen["action_mask"][0].argmax(), 999])
    tables.step(seen["action_mask"].argmax(axis=1))


def test_one_call_expands_many_positions_as_single_calls_would():
    turn, service = turn_of(table_of("thirteen", 2)), SimulatorService()
    assert isinstance(turn, ReceivedTurn)
    asked = (pb.SampleRequest(welcome=turn.welcome, turn=turn.message, seed=n) for n in (1, 2))
    roots = [service.sample(each).position.id for each in asked]
    found = service.expand(pb.ExpandRequest(positions=roots, options={"samples": 1})).expansions
    for root, expansion in zip(roots, found, strict=True):
        alone = service.play_out(pb.PlayOutRequest(options={"position": root, "samples": 1}))
        assert alone.outcomes == expansion.outcomes
        for outcome, child in zip(expansion.outcomes, expansion.children, strict=True):
            after = service.apply(pb.ApplyRequest(position=root, moves=[outcome.text])).position
            assert (after.turn.piles, after.turn.moves) == (child.turn.piles, child.turn.moves)
            assert child.turn.moves


@pytest.mark.sandbox
def test_a_tree_search_plays_in_the_sandbox_and_finds_the_kernel_compiled(tmp_path):
    need_sandbox()
    croupier("new", "python", mine := tmp_path / "mine", "--search")
    probe = """from referee import compiling
from tournaments.house.thirteen.play_outs import play_thirteen_out as kernel
print("compiled", compiling.loaded(kernel) is not kernel)
"""
    (mine / "bot.py").write_text(probe + (mine / "tree.py").read_text())
    bots = {"mine": {"path": "mine", "params": {"samples": 3}}, "low": house("lowest")}
    play(tmp_path, bots, sandbox=True, rounds=1, games=1, move_time=30)
    assert not faults_by_bot(export(tmp_path / "out"))
    assert set(croupier("logs", tmp_path / "out", "mine").stdout.split()) == {"compiled", "True"}
