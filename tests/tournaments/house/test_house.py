import random

import pytest

from croupier.v1 import referee_pb2 as pb
from croupier_bot import Turn
from referee.deals import shuffled
from referee.engine.match import Match
from referee.engine.records import Fixture
from referee.game import NOBODY
from referee.games import registry
from referee.games.thirteen.combinations import ChopRules, mask_of
from referee.protocol import wire
from referee.protocol.feed import Feed
from referee.ruleset import Ruleset
from tournaments.house.thirteen import tactics
from tournaments.house.thirteen.plans import own_memo

GAME = registry.load("thirteen")


def turns(seats, preset, seed):
    """Every turn of a match of random play."""
    rng, secret = random.Random(seed), str(seed).encode()
    deals = [GAME.deal(shuffled(secret, str(number)), seats) for number in range(2)]
    table = Match(
        Ruleset.of(GAME, seats, GAME.rules(preset)), Fixture.friendly("x" * seats, secret, *deals)
    )
    feed = Feed(table)
    for number, hands in enumerate(deals):
        if number:
            feed.finish_game()
            table.next_game(hands)
        while table.state.to_move != NOBODY:
            parts = [*feed.game_ends(table.state.to_move), feed.turn(1)]
            yield Turn(pb.PlayResponse.FromString(wire.batch(parts)).batch.turns[0], pb.Welcome())
            table.play(rng.choice(feed.encoder.offered))


@pytest.mark.parametrize("preset", ["house", "southern"])
def test_the_quick_tactics_agree_with_the_rules_on_what_can_be_played(preset):
    for turn in (turn for seed in range(60) for turn in turns(4, preset, seed) if turn.pile):
        legal = [mask_of(move.cards) for move in turn.moves]
        chops = ChopRules(preset == "southern", 1).as_number
        chosen = tactics.choose(mask_of(turn.hand), mask_of(turn.pile), 9, chops, True, own_memo())
        assert chosen in legal and (chosen or len(legal) == 1)
