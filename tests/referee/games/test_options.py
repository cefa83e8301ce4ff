import pytest

from referee.cards import DECK
from referee.engine.match import Match
from referee.game import NOBODY
from referee.games.hearts import Hearts
from referee.games.thirteen import Thirteen
from referee.games.thirteen.scoring import wins_at_once
from referee.ruleset import Ruleset
from referee.testing import GameChecks, Knowledge
from tests.referee.games.test_thirteen import FOUR, FOUR_PAIRS, hands, legal, play, start

TABLE_RULES = {"lockout": True, "quad_level": 2, "chop_after_pass": True, "finish_on_two": False}


class TestTableRules(GameChecks):
    game = Thirteen()
    knowledge = Knowledge(public=("play", "show"), private=("tribute", "give"))
    rules = (TABLE_RULES, TABLE_RULES | {"scoring": "cards", "red_two": 4, "instant_wins": True})
    matches = 1


@pytest.mark.parametrize(("level", "allowed"), [(1, False), (2, True)])
def test_four_of_a_kind_may_beat_a_pair_of_twos(level, allowed):
    match = play(start("3s 2s 2c 4h", f"{FOUR} 5d", preset="southern", quad_level=level), "3s")
    assert (FOUR in legal(play(match, "pass", "2s 2c"))) == allowed


def after_a_pass(hand, **options):
    match = start("3s 2s 7h", hand, "5s 6s 2h", preset="southern", chop_after_pass=True, **options)
    return play(match, "3s", "pass", "5s", "2s")


def test_a_seat_that_has_passed_may_come_back_only_with_four_pairs():
    match = after_a_pass(f"4s 4c 4d 4h {FOUR_PAIRS} 2d")
    assert match.to_move == 1 and legal(match) == ["pass", FOUR_PAIRS]
    assert not match.find("2d") and not match.find("4s 4c 4d 4h")
    play(match, FOUR_PAIRS, "pass", "pass")
    assert match.to_move == 1 and "2d" in legal(match)


def test_it_is_asked_whatever_it_holds_and_again_after_each_play():
    match = after_a_pass("4s 4c")
    assert (match.to_move, legal(match)) == (1, ["pass"])
    assert play(match, "pass", "2h", "pass").to_move == 1
    assert play(match, "pass").to_move == 2 and match.events[-1].kind == "scratch"


def test_who_goes_out_on_a_two_takes_the_worst_open_place_and_does_not_lead_next():
    match = start("3s 2s", "2h", "4s 4c", "5s 9s", finish_on_two=False)
    play(match, "3s", "2h", "pass", "pass", "pass", "4s 4c", "pass", "pass", "5s", "2s")
    assert match.to_move == NOBODY and match.places() == (3, 4, 1, 2)
    match.next_game(hands("3s", "4s", "5s", "6s"))
    assert match.to_move == 2


def test_the_first_out_is_paid_for_cards_twos_and_a_frozen_hand():
    match = start("3s 9h", "4s 5d 2s", "6s 2h 2d", preset="scored")
    play(match, "3s", "4s", "pass", "9h")
    assert match.scores() == (26, -(2 + 2), -2 * (3 + 4 + 4)) and match.places() == (1, 2, 3)


def test_for_points_a_finish_on_twos_pays_as_if_they_were_held():
    match = start("3s 2s 2h", "4s 5s 7d", preset="scored", finish_on_two=False)
    assert play(match, "3s", "pass", "2s 2h").scores() == (-8, 8)


@pytest.mark.parametrize(
    ("hand", "wins"),
    [
        ("2s 2c 2d 2h", True),
        ("3s 4c 5s 6s 7s 8s 9s Ts Js Qs Ks As", True),
        ("4c 5s 6s 7s 8s 9s Ts Js Qs Ks As 2s", False),
        ("Ts Tc Js Jc Qs Qc Ks Kc As Ac", True),
        ("Js Jc Qs Qc Ks Kc As Ac 2s 2c", False),
        ("3s 3c 5s 5c 7s 7c 9s 9c Js Jc 2s 2c", True),
        ("3s 3c 3d 3h 7s 7c 9s 9c Js Jc 2s 2c", False),
    ],
)
def test_these_hands_win_at_once(hand, wins):
    assert bool(wins_at_once(tuple(hand.split()))) == wins


@pytest.mark.parametrize(("scoring", "scores"), [("cards", (-13, -13, 26)), ("places", None)])
def test_the_first_instant_win_from_the_leader_is_shown_and_ends_the_game(scoring, scores):
    five_pairs = "4s 4c 5s 5c 6s 6c 7s 7c 8s 8c"
    match = start(five_pairs, "3s", "2s 2c 2d 2h", preset="scored", scoring=scoring)
    assert match.to_move == NOBODY and (match.places(), match.scores()) == ((2, 2, 1), scores)
    assert [pile.owner for pile in match.view(NOBODY).piles if pile.cards] == [2]


def test_a_debt_waits_through_an_instant_win():
    match = start("3s 2s 4h", f"{FOUR} 5d", instant_wins=True)
    play(match, "3s", "pass", "2s", FOUR, "pass", "5d")
    match.next_game(hands("2s 2c 2d 2h", "3s"))
    assert match.to_move == NOBODY and "tribute" not in [event.kind for event in match.events]
    match.next_game(hands("4s Ah", "3s"))
    assert (match.events[-1].kind, match.events[-1].cards) == ("tribute", ("Ah",))


@pytest.mark.parametrize(
    ("rules", "scores"),
    [
        ({}, (0, -26, -26, -26)),
        ({"moon": "subtract"}, (26, 0, 0, 0)),
        ({"moon": "none"}, (-26, 0, 0, 0)),
        ({"jack_of_diamonds": True}, (10, -26, -26, -26)),
    ],
)
def test_hearts_scores_the_moon_and_the_jack_as_its_options_say(rules, scores):
    deal = tuple(tuple(card for card in DECK if card[1] == suit) for suit in "csdh")
    match = Match.dealt(Ruleset.of(Hearts(), 4, {"passing": False, **rules}), deal)
    while match.to_move != NOBODY:
        match.play_passively()
    assert match.scores() == scores
