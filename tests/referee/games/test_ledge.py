import pytest

from referee.cards import DECK
from referee.engine.match import Match
from referee.game import NOBODY
from referee.games.ledge import Ledge
from referee.ruleset import Ruleset

GAME = Ledge()


def flips(count, *stacks):
    match = Match.dealt(
        Ruleset.of(GAME, len(stacks)), tuple(tuple(stack.split()) for stack in stacks)
    )
    for _ in range(count):
        match.play_passively()
    return match


def said(match, kind):
    return [event.seat for event in match.events if event.kind == kind]


def test_the_deck_is_dealt_one_at_a_time_so_early_seats_may_have_more():
    dealt = GAME.deal(DECK, 5)
    assert [len(hand) for hand in dealt] == [11, 11, 10, 10, 10]
    assert dealt[1][:2] == (DECK[1], DECK[6])


def test_nobody_sees_a_stack_not_even_its_owner():
    match = flips(0, "2s 3s", "4s")
    assert not any(pile.cards for pile in match.state.view(0).piles)
    assert not any(event.cards_for(0) for event in match.events)


@pytest.mark.parametrize(("picture", "tries"), [("Js", 1), ("Qs", 2), ("Ks", 3), ("As", 4)])
def test_a_picture_gives_the_next_player_its_tries(picture, tries):
    match = flips(1 + tries, f"{picture} 9s", "2s 3s 4s 5s 6s")
    assert (said(match, "flip"), said(match, "claim")) == ([0] + [1] * tries, [0])
    assert match.state.to_move == 0


def test_a_picture_in_reply_passes_the_demand_on_at_once():
    match = flips(4, "As 9s", "2s Js 3s", "4s 5s")
    assert (said(match, "flip"), said(match, "claim")) == ([0, 1, 1, 2], [1])


def test_ruling_the_claimed_pile_keeps_its_order():
    match = flips(4, "2s Js", "3s 4s 5s 6s 7s")
    for _ in range(3):
        match.play_passively()
    assert [e.cards[0] for e in match.events if e.kind == "flip"][4:] == ["2s", "5s", "3s"]


def test_ruling_one_whose_last_card_was_a_picture_stays_in_until_they_claim():
    assert not said(flips(2, "Js", "2s 3s"), "out")


def test_ruling_one_whose_last_card_was_a_picture_is_out_at_the_next_picture():
    assert said(flips(2, "Js", "Qs 3s", "4s"), "out") == [0]


def test_ruling_one_who_runs_out_during_their_tries_is_out_and_the_pile_is_claimed():
    match = flips(2, "As 9s", "2s", "3s")
    assert (said(match, "out"), said(match, "claim"), match.state.to_move) == ([1], [0], 0)


def test_ruling_places_are_the_reverse_of_the_order_of_going_out():
    match = flips(4, "2s 3s", "4s", "5s 6s 7s")
    assert (match.state.to_move, match.places()) == (NOBODY, (2, 3, 1))


def test_ruling_each_game_of_a_match_stands_alone():
    match = flips(2, "2s 3s", "4s")
    match.next_game((("5s",), ("6s", "7s")))
    assert match.state.view(0) == flips(0, "5s", "6s 7s").state.view(0)
    assert match.state.to_move == 0


def test_ruling_a_repeated_position_is_a_draw_and_first_place_is_shared():
    endless = ["---K---Q-KQAJ-----AAJ--J--", "----------Q----KQ-J-----KA"]
    match = flips(474, *(" ".join(hand) for hand in GAME.parse_deal(endless)))
    assert (match.state.to_move, match.places(), len(said(match, "claim"))) == (NOBODY, (1, 1), 66)
