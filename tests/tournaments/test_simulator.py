import random

import pytest

from croupier.v1 import referee_pb2 as pb
from referee.engine.match import Match
from referee.engine.records import Fixture
from referee.game import Position
from referee.games import registry
from referee.positions import chosen_turn
from referee.protocol import wire
from referee.protocol.encoder import Extras
from referee.protocol.feed import Feed
from referee.ruleset import Ruleset
from tournaments.simulator import service
from tournaments.simulator.service import SimulatorService


def told(ruleset):
    return pb.PlayResponse.FromString(wire.welcome(ruleset, 4, (600, 0, 0, 0))).welcome


def knowing(game, hand, pile="", seats=2):
    ruleset = Ruleset.of(registry.load(game), seats)
    turn = chosen_turn(ruleset, Position(tuple(hand.split()), tuple(pile.split())))
    return {"welcome": told(ruleset), "turn": turn}


def played_out(known, simulator=None, **options):
    request = pb.PlayOutRequest(**known, options=pb.PlayOutOptions(**options))
    return (simulator or SimulatorService()).play_out(request).outcomes


@pytest.mark.parametrize("at_random", [False, True])
def test_every_legal_move_is_played_out_and_a_sure_win_comes_first(at_random):
    known = knowing("thirteen", "3s 2h")
    low, top = played_out(known, samples=60, random=at_random)
    assert (top.text, top.move, top.play_outs) == ("2h", 1, 60)
    assert low.mean <= top.mean == -1 and low.error == 0
    assert list(played_out(known, samples=60, random=at_random)) == [low, top]


def test_a_raise_is_tried_in_three_amounts_or_in_those_asked_for():
    known = knowing("holdem", "As Ad", "Ah Ac 2d")
    found = [(each.move, each.amount) for each in played_out(known, samples=1)]
    assert found == [(0, 0), (1, 100), (1, 300), (1, 19_900)]
    (asked,) = played_out(known, samples=1, moves=["raise 777"])
    assert (asked.move, asked.amount, asked.text) == (1, 777, "raise 777")
    with pytest.raises(ValueError, match="not legal"):
        played_out(known, moves=["raise 7"])


def test_the_clock_stops_a_search_after_its_first_guesses():
    found = played_out(knowing("thirteen", "3s 2h"), samples=10**6, seconds=1e-9)
    assert {each.play_outs for each in found} in ({1}, {256})  # Compiled ones come 256 at a time.


def test_positions_can_be_walked_to_the_end_and_the_oldest_are_forgotten(monkeypatch):
    monkeypatch.setattr(service, "KEPT_POSITIONS", 3)
    simulator, known = SimulatorService(), knowing("spades", "2s Ad 4d", "9d", seats=4)
    first = position = simulator.sample(pb.SampleRequest(**known, seed=1)).position
    assert list(first.turn.moves) == list(known["turn"].moves) and len(first.hands) == 4
    assert len(played_out({}, simulator, position=first.id, samples=1)) == 2
    while position.HasField("turn"):
        request = pb.ApplyRequest(position=position.id, moves=[position.turn.moves[0].text])
        position = simulator.apply(request).position
    assert len(position.places) == 4 and position.scores[0] == position.scores[2]
    with pytest.raises(ValueError, match="only the 3 last used"):
        simulator.apply(pb.ApplyRequest(position=first.id))


@pytest.mark.parametrize("game", ["thirteen", "hearts", "spades", "holdem"])
def test_one_turn_with_its_history_is_enough_at_any_point_of_a_match(game):
    ruleset, rng = Ruleset.of(registry.load(game), 4), random.Random(1)
    feed = Feed(match := Match(ruleset, Fixture.friendly([""] * 4, b"x")))
    for _ in range(3):
        while match.to_move >= 0:
            turn = feed.decoded_turn(extras=Extras(history=True))
            assert len(turn.history) + len(turn.events) == len(match.events)
            request = pb.SampleRequest(welcome=told(ruleset), turn=turn)
            sampled = SimulatorService().sample(request).position.turn
            assert (sampled.piles, sampled.moves) == (turn.piles, turn.moves)
            match.play(rng.choice(match.legal_moves()))
        feed.finish_game()
        match.next_game()
