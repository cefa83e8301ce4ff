import random
from itertools import combinations

import pytest

from referee.cards import DECK
from referee.protocol.prompt import lesson
from referee.simulation import new_game
from referee.teaching import Example, teacher_of
from tournaments.records.rules_text import rules_lines


def facing(rules, pile, play):
    """Seat 1 holds `play`, and is to answer `pile`. A pass and a scratch put the opening behind."""
    spare = sorted(set(DECK) - {*pile, *play} - {"3s", "3c"})
    low = [] if "3s" in pile else ["3s"]
    game = new_game("thirteen", 2, rules, hands=[[*low, *pile, spare[0]], [*play, spare[1]]])
    for move in [*low, *["pass"] * len(low), " ".join(pile)]:
        game.play(move)
    return game


@pytest.mark.parametrize("chops", ["any", "twos"])
def test_the_referee_agrees_with_every_drawn_example(chops):
    ruleset = new_game("thirteen", rules={"chops": chops}).ruleset
    examples = [each for each in lesson(ruleset) if isinstance(each, Example)]
    assert {each.allowed for each in examples} == {True, False}
    for pile, play, allowed, _ in examples:
        assert allowed == (
            play in [move.cards for move in facing({"chops": chops}, pile, play).moves()]
        )


def test_the_rules_are_those_in_force_and_so_is_the_command():
    southern = new_game("thirteen", rules={"preset": "southern"}).ruleset
    words = " ".join(each for each in lesson(southern) if isinstance(each, str))
    assert "beats only 2s" in words and "No tribute" in words and "sits out" in words
    assert rules_lines(southern) == 'preset = "southern"\n'
    limit = new_game("holdem", rules={"preset": "acpc-limit", "ante": 2}).ruleset
    assert (
        rules_lines(limit) == 'preset = "acpc-limit"\nante = 2\n' and "antes 2" in lesson(limit)[0]
    )


@pytest.mark.parametrize("name", ["thirteen", "hearts", "spades"])
def test_every_illegal_selection_has_a_reason_and_every_turn_a_prompt(name):
    rng, reasons = random.Random(0), set()
    for seed in range(30):
        game = new_game(name, seed=seed)
        teacher = teacher_of(game.ruleset.game)
        while moves := game.moves():
            view = game.view(seat := game.to_move)
            hand = next(pile.cards for pile in view.piles if pile[:2] == ("hand", seat))
            assert teacher.prompt(view, seat, moves) and sorted(
                teacher.sorted_hand(hand)
            ) == sorted(hand)
            for cards in {*combinations(hand, 1), *combinations(hand[:5], 2)} - {
                m.cards for m in moves
            }:
                why = teacher.objection(game.ruleset.rules, view, seat, cards)
                reasons.add(why.split()[0])
                pile = next(pile.cards for pile in view.piles if pile.name == "pile")
                if "follow suit" in why:
                    assert cards[0][1] != pile[0][1]
                if "can be led" in why and any(move.cards for move in moves):
                    assert not pile
            game.play(rng.choice(moves))
    assert len(reasons) >= 3
