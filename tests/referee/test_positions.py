import random
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from croupier.v1 import referee_pb2 as pb
from referee.engine.match import Match
from referee.engine.records import Fixture
from referee.game import Position
from referee.games import registry
from referee.positions import cases, chosen_turn
from referee.protocol.feed import ReceivedTurn
from referee.ruleset import Ruleset
from referee.simulation import Beliefs
from referee.teaching import cards_in


def ruleset_of(game, seats=4, **rules):
    return Ruleset.of(registry.load(game), seats, rules)


def turn_for(game, hand, pile="", *after, seats=4):
    position = Position(tuple(hand.split()), tuple(pile.split()), after)
    return chosen_turn(ruleset_of(game, seats), position)


WHOLE_HAND = "2c 3c 4c 5d 6d 7d 8h 9h Th Js Qs Ks As"


@pytest.mark.parametrize(
    ("position", "moves"),
    [
        (("thirteen", "3s 4d 5c 2h", "4h"), ["pass", "5c", "2h"]),
        (("thirteen", "5c 3s 4d"), ["3s", "4d", "5c", "3s 4d 5c"]),
        (("thirteen", "9s 9c 9d 9h", "2h"), ["pass", "9s 9c 9d 9h"]),
        (("hearts", "Qs 3s 9h", "Ks 4s"), ["3s", "Qs"]),
        (("hearts", "Qs 9h", "Kd"), ["9h", "Qs"]),
        (("hearts", WHOLE_HAND), [f"pass {card}" for card in WHOLE_HAND.split()]),
        (("spades", "2s Ad 4d", "9d 3s"), ["4d", "Ad"]),
        (("spades", WHOLE_HAND, "", "bid 11", "bid 0"), ["bid 1", "bid 2", "bid 0"]),
        (("holdem", "As Kd", "Ah 7c 2d"), ["check", "raise"]),
        (("holdem", "As Kd", "", "raise 20000"), ["fold", "call"]),
    ],
)
def test_a_chosen_position_has_the_legal_moves_of_the_real_rules(position, moves):
    turn = turn_for(*position)
    piles = {pile.name: set(pile.cards) for pile in turn.piles if pile.cards}
    assert sorted(move.text for move in turn.moves) == sorted(moves)
    assert piles["hand"] == set(position[1].split())
    assert piles.get("pile", set()) == set("".join(position[2:3]).split())


@pytest.mark.parametrize(
    ("position", "why"),
    [
        (("thirteen", "3s 3s"), "3s is given more often"),
        (("thirteen", "3s 4d", "4d"), "4d is given more often"),
        (("thirteen", "3s", "4d 5d"), "not a single, a pair"),
        (("thirteen", f"{WHOLE_HAND} 3s"), "at most 13"),
        (("thirteen", ""), "no cards"),
        (("hearts", "2c 3c"), "2c opens the first trick"),
        (("hearts", WHOLE_HAND, "Ad"), "no legal play"),
        (("spades", "2c", "3c 4c 5c 6c"), "at most 3"),
        (("spades", WHOLE_HAND, "", "bid 14"), "bid 14 is not legal"),
        (("holdem", "As Kd", "Ah 7c"), "0, 3, 4 or 5"),
        (("holdem", "As Kd", "", "raise 150"), "raise 200 to 20000"),
        (("holdem", "As Kd", "", "fold", "fold", "fold"), "would be over"),
        (("holdem", "As Kd", "", "call", "call", "call", "check"), "3 cards on the board"),
        (("ledge", "As"), "cannot set a position up"),
    ],
)
def test_an_impossible_position_is_refused_with_the_reason(position, why):
    with pytest.raises(ValueError, match=why):
        turn_for(*position)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.integers(0, 10**6))
def test_any_turn_of_a_hand_of_holdem_can_be_reached_by_its_bets(seed):
    ruleset, rng = ruleset_of("holdem", stacks="900 3000 20000 5000"), random.Random(seed)
    match = Match(ruleset, Fixture.friendly([""] * 4, str(seed).encode()))
    while (seat := match.to_move) >= 0:
        view = match.view(seat)
        position = Position(cards_in(view, "hand", seat), cards_in(view, "pile"), (*match.moves,))
        turn = chosen_turn(ruleset, position)
        assert turn.seat == seat
        assert [(c.name, c.owner, c.value) for c in turn.counters] == view.counters
        match.play(rng.choices(moves := match.legal_moves(), [1, 6, 2][-len(moves) :])[0])


@pytest.mark.parametrize("game", ["thirteen", "hearts", "spades", "holdem"])
@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(0, 10**6))
def test_a_position_from_real_play_can_be_chosen_and_then_searched(game, seed):
    ruleset, rng = (
        ruleset_of(game, **{"passing": False} if game == "hearts" else {}),
        random.Random(seed),
    )
    match, seen = Match(ruleset, Fixture.friendly([""] * 4, str(seed).encode())), []
    while match.to_move >= 0:
        view = match.view(match.to_move)
        seen.append(Position(cards_in(view, "hand", match.to_move), cards_in(view, "pile")))
        match.play(rng.choice(match.legal_moves()))
    turn = chosen_turn(ruleset, position := rng.choice(seen))
    (beliefs := Beliefs(ruleset)).see(ReceivedTurn(turn, pb.Welcome()))
    sample = beliefs.sample(rng)
    assert set(cards_in(sample.view(turn.seat), "hand", turn.seat)) == set(position.hand)
    assert [move.text for move in sample.moves()] == [move.text for move in turn.moves]


def test_cases_cover_chops_and_tribute_far_better_than_play_does():
    found = list(cases(ruleset_of("thirteen"), 400, "x"))
    kinds = Counter(next(m.kind for m in case.turn.moves if m.text == case.move) for case in found)
    assert len(found) == 400 and kinds["chop"] >= 20 and kinds["give"] >= 3
    assert all((case.places is None) == (case.to_move >= 0) for case in found)


def test_cases_have_side_pots_and_each_follows_from_its_deal():
    ruleset = ruleset_of("holdem", stacks="500 1000 2000 4000")
    found = list(cases(ruleset, 200, "x"))
    assert sum([event.kind for event in case.after].count("win") > 1 for case in found) >= 10
    for case in found:
        state = ruleset.game.start_numbered(case.hands, ruleset.rules, case.turn.number)
        for event in (e for e in case.before if e.kind in ("fold", "check", "call", "raise")):
            move = next(move for move in state.moves() if move.kind == event.kind)
            state.play(move.at(event.value) if event.kind == "raise" else move)
        assert [move.text for move in state.moves()] == [move.text for move in case.turn.moves]
