"""Hearts and Spades."""

import random

import pyspiel
import pytest

from referee.cards import DECK
from referee.engine.match import Match
from referee.game import NOBODY, Move
from referee.games.hearts import Hearts
from referee.games.spades import Sheet, Spades
from referee.ruleset import Ruleset
from referee.testing import GameChecks, Knowledge

GAMES = 2000


class TestHearts(GameChecks):
    game = Hearts()
    knowledge = Knowledge(private=("give",))
    rules = (
        {"target": 100, "passing": False, "jack_of_diamonds": True, "moon": "subtract"},
        {"queen_breaks_hearts": True, "first_trick_points": True},
    )
    matches = 3


class TestSpades(GameChecks):
    game = Spades()
    rules = ({"target": 500},)
    matches = 3


def action(move):
    """OpenSpiel's number for it."""
    if not move.cards:
        return 52 + int(move.text.split()[1])
    rank, suit = move.cards[0]
    return "23456789TJQKA".index(rank) * 4 + "cdhs".index(suit)


def spades_action(move):
    return action(move) % 4 * 13 + action(move) // 4 if move.cards else action(move)


def dealt(match, rng):
    match.next_game(match.ruleset.deal(tuple(rng.sample(DECK, 52))))
    return match.hands


def play_alike(match, theirs, number, rng, prefer):
    """OpenSpiel deals one card at a time, from its first seat."""
    first = getattr(match.state, "first", 0)
    hands = match.hands[first:] + match.hands[:first]
    for cards in zip(*hands, strict=True):
        for card in cards:
            theirs.apply_action(number(Move(card, (card,))))
    while match.to_move != NOBODY:
        moves = match.legal_moves()
        assert (match.to_move - first) % 4 == theirs.current_player()
        alike = moves
        if match.state.trump and not match.state.trick and match.state.has_been_taken("s"):
            # OpenSpiel never counts spades as broken, so it lets none be led by choice.
            assert [move.text for move in moves] == list(match.state.hands[match.to_move])
            alike = [move for move in moves if move.text[1] != "s"] or moves
        assert sorted(map(number, alike)) == sorted(theirs.legal_actions())
        move = prefer(alike) or rng.choice(alike)
        match.play(move)
        theirs.apply_action(number(move))
    return [theirs.returns()[(seat - first) % 4] for seat in range(4)]


def test_hearts_agrees_with_openspiel_on_every_legal_move_and_score():
    ruleset, rng, moons = Ruleset.of(Hearts(), 4), random.Random(1), 0
    match = Match.dealt(ruleset, ruleset.deal(DECK))
    reference = pyspiel.load_game("hearts", {"qs_breaks_hearts": False})
    for _ in range(GAMES):
        dealt(match, rng)
        theirs = reference.new_initial_state()
        theirs.apply_action(match.state.direction)
        returns = play_alike(match, theirs, action, rng, lambda moves: None)
        assert list(match.scores()) == [value - 26 for value in returns]
        moons += sum(match.scores()) == -78
    assert moons >= 5


def test_spades_agrees_with_openspiel_on_every_legal_move_and_score():
    ruleset, rng, seen = Ruleset.of(Spades(), 4), random.Random(2), set()
    match = Match.dealt(ruleset, ruleset.deal(DECK))
    reference = pyspiel.load_game("spades", {"win_or_loss_bonus": 0})

    def modest(moves):
        return not moves[0].cards and rng.random() < 0.9 and rng.choice([*moves[:3], moves[-1]])

    while match.to_move != NOBODY:
        match.play_passively()
    for _ in range(GAMES):
        dealt(match, rng)
        bags, theirs = [rng.randrange(10), rng.randrange(10)], reference.new_initial_state()
        match.state.earlier = [Sheet(100 + count, count) for count in bags]
        theirs.set_current_scores(
            [100 + count for count in bags][:: -1 if match.state.first % 2 else 1]
        )
        returns = play_alike(match, theirs, spades_action, rng, modest)
        assert list(match.scores()) == returns
        seen |= {("nil", bool(match.state.won(s))) for s in range(4) if not match.state.bids[s]}
        seen |= {("penalty", match.state.sheets()[0].bags < bags[0])}
    assert len(seen) == 4


def played_out(game, rules, choose):
    ruleset, rng = Ruleset.of(game, 4, rules), random.Random(3)
    match, totals = Match.dealt(ruleset, ruleset.deal(DECK)), []
    while True:
        while match.to_move != NOBODY:
            match.play(choose(match.legal_moves(), rng))
        totals.append(
            [a + b for a, b in zip(totals[-1] if totals else [0] * 4, match.scores(), strict=True)]
        )
        if match.ends_match():
            return totals
        dealt(match, rng)


def test_a_match_of_hearts_ends_with_the_first_game_that_takes_a_seat_to_the_target():
    *earlier, last = played_out(Hearts(), {"target": 100}, lambda moves, rng: rng.choice(moves))
    assert min(last) <= -100 < min(map(min, earlier))


@pytest.mark.parametrize(("bid", "sign"), [("bid 3", 1), ("bid 6", -1)])
def test_a_match_of_spades_ends_at_the_target_or_at_minus_it(bid, sign):
    def choose(moves, rng):
        return next((move for move in moves if move.text == bid), None) or rng.choice(moves)

    rules = {"target": 200, "bag_penalty": 0}
    *earlier, last = played_out(Spades(), rules, choose)
    assert (
        max(sign * total for total in last) >= 200 > max(abs(t) for each in earlier for t in each)
    )


def test_a_forfeit_in_spades_is_the_sides_and_scores_less_than_any_play():
    ruleset = Ruleset.of(Spades(), 4)
    match = Match.dealt(ruleset, ruleset.deal(DECK))
    match.play_passively()
    match.forfeit("crash")
    while match.to_move != NOBODY:
        match.play_passively()
    played = match.state.scores()
    assert (match.forfeited, match.places()) == ({1, 3}, (1, 2, 1, 2))
    assert match.scores() == (played[0], -400, played[0], -400)
