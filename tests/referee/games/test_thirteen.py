import random
from collections import Counter
from itertools import combinations

import pytest

from referee.cards import DECK, parse_card
from referee.engine.match import Match
from referee.game import NOBODY
from referee.games.thirteen import Thirteen
from referee.ruleset import Ruleset

GAME = Thirteen()
RANKS = "3456789TJQKA2"
THREE_PAIRS, FOUR = "4s 4c 5s 5c 6s 6c", "7s 7c 7d 7h"
FOUR_PAIRS = "8s 8c 9s 9c Ts Tc Js Jc"


def hands(*written):
    return tuple(tuple(hand.split()) for hand in written)


def start(*written, preset="house", **options):
    return Match.dealt(
        Ruleset.of(GAME, len(written), GAME.rules(preset) | options), hands(*written)
    )


def play(match, *moves):
    for text in moves:
        assert match.find(text), f"{text} is not among {legal(match)}"
        match.play(match.find(text))
    return match


def legal(match):
    return [move.text for move in match.state.moves()]


def held(match, seat):
    return " ".join(match.state.view(seat).piles[seat].cards)


def later_game(*written, **options):
    """A match's second game, which seat 0 leads with no debts."""
    match = play(start("3s", *["4s", "5s", "6s"][: len(written) - 1], **options), "3s")
    while match.state.to_move != NOBODY:
        match.play_passively()
    match.next_game(hands(*written))
    return match


def beats(reply, pile, **options):
    spare = [card for card in DECK if card not in f"{reply} {pile}"]
    return reply in legal(play(later_game(f"{pile} {spare[0]}", reply, **options), pile))


def test_cards_are_read_as_people_type_them():
    assert [parse_card(text) for text in ("10♥", "tH", "AS", "2♣️")] == ["Th", "Th", "As", "2c"]
    with pytest.raises(ValueError, match="'1s' is not a card"):
        parse_card("1s")


def test_spare_hands_are_set_aside_unseen():
    dealt = GAME.deal(DECK, 2)
    assert [set(hand) for hand in dealt] == [set(DECK[:13]), set(DECK[13:26])]
    assert Match.dealt(Ruleset.of(GAME, 2), dealt).state.view(0).piles[-1] == (
        "aside",
        NOBODY,
        26,
        (),
    )


def test_the_holder_of_3s_leads_with_a_combination_that_contains_it():
    match = start("9s 9c", "3s 3c 4d 5h Ks")
    assert match.state.to_move == 1
    assert legal(match) == ["3s", "3s 3c", "3s 4d 5h"]


def test_ruling_the_lowest_card_dealt_stands_in_for_a_set_aside_3s():
    match = start("4c 9s", "4s Ks")
    assert (match.state.to_move, legal(match)) == (1, ["4s"])


def test_the_first_player_out_leads_the_next_game_with_anything():
    match = play(start("3s 4s", "5s"), "3s", "5s")
    match.next_game(hands("3s 4s", "5s 6s"))
    assert (match.state.to_move, legal(match)) == (1, ["5s", "6s"])


def test_ruling_the_top_card_decides_by_rank_and_then_suit():
    assert beats("9s 9h", "9c 9d") and not beats("9c 9d", "9s 9h")
    assert beats("4s 5s 6h", "4h 5h 6d") and beats("2s", "Ah")


def test_runs_hold_no_2_and_do_not_wrap():
    assert legal(later_game("3s 4s Ks As 2s", "9s")) == ["3s", "4s", "Ks", "As", "2s"]


def test_ruling_consecutive_pairs_hold_no_2s_and_four_2s_are_a_four_of_a_kind():
    assert "Ks Kc As Ac 2s 2c" not in legal(later_game("Ks Kc As Ac 2s 2c", "9s"))
    assert beats("2s 2c 2d 2h", "As Ac Ad Ah")


@pytest.mark.parametrize(("pairs", "level"), [(3, 1), (0, 1), (4, 2), (5, 3), (6, 4)])
def test_each_chop_plays_on_what_its_level_allows(pairs, level):
    chop = " ".join(f"{rank}s {rank}c" for rank in RANKS[1 : pairs + 1]) or "4s 4c 4d 4h"
    for size in (1, 2, 3):
        twos, aces = (" ".join(rank + suit for suit in "scd"[:size]) for rank in "2A")
        assert beats(chop, twos) == beats(chop, aces) == (size <= level)
        assert beats(chop, twos, chops="twos") == (size <= level)
        assert not beats(chop, aces, chops="twos")
    for length in range(3, 9):
        run = " ".join(f"{rank}h" for rank in RANKS[12 - length : 12])
        assert beats(chop, run) == (length <= level + 2)
        assert not beats(chop, run, chops="twos")


@pytest.mark.parametrize("chops", ["any", "twos"])
def test_a_chop_is_beaten_only_by_a_higher_chop(chops):
    assert beats(FOUR, "Qs Qc Ks Kc As Ac", chops=chops) and beats(
        FOUR_PAIRS, "2s 2c 2d 2h", chops=chops
    )
    assert beats("4d 4h 5d 5h 6d 6h", THREE_PAIRS, chops=chops)
    assert not beats("Qs Qc Ks Kc As Ac", FOUR, chops=chops) and not beats("2h", FOUR, chops=chops)


def test_ruling_a_chop_may_be_led_is_played_in_turn_and_stays_on_the_pile():
    match = play(later_game(f"{THREE_PAIRS} Ks", "2s 2h", f"{FOUR} Kc"), THREE_PAIRS)
    assert (match.state.to_move, legal(match)) == (1, ["pass"])
    assert legal(play(match, "pass")) == ["pass", FOUR]


def test_the_leader_must_play():
    assert "pass" not in legal(later_game("5s", "6s"))


def test_ruling_a_player_may_pass_though_able_and_play_later_on_the_same_pile():
    match = play(start("3s 9s", "4s Ks", "5s 6s"), "3s", "pass", "5s", "pass")
    assert (match.state.to_move, legal(match)) == (1, ["pass", "Ks"])


def test_whoever_played_last_leads_once_everyone_else_has_passed():
    match = play(start("3s 9s", "4s Ks", "5s 6s"), "3s", "4s", "pass", "pass")
    assert (match.state.to_move, legal(match), match.events[-1].kind) == (1, ["Ks"], "scratch")


def test_ruling_the_lead_of_a_player_who_is_out_goes_to_the_next_on_their_left():
    match = play(start("3s 9s", "Ks", "5s 6s"), "3s", "Ks", "pass", "pass")
    assert (match.state.to_move, legal(match)) == (2, ["5s", "6s"])


def test_the_game_ends_when_one_player_has_cards():
    match = play(start("3s 9s", "4s", "5s"), "3s", "4s", "5s")
    assert (match.state.to_move, match.places()) == (NOBODY, (3, 1, 2))


def test_lockout_skips_who_passed_until_the_pile_is_scratched():
    match = play(start("3s 9s Ts", "4s Ks", "5s Js", lockout=True), "3s", "pass", "5s", "9s")
    assert match.state.to_move == 2
    assert play(match, "pass", "Ts").state.to_move == 1


def test_lockout_scratches_at_once_when_the_others_have_passed_or_are_out():
    match = play(start("3s 9s Ts", "4s Ks", "5s", lockout=True), "3s", "pass", "5s", "9s")
    assert (match.state.to_move, legal(match)) == (0, ["Ts"])


def test_presets_set_all_three_options():
    assert GAME.rules().items() >= {"lockout": False, "chops": "any", "tribute": True}.items()
    assert GAME.rules("southern") == GAME.rules() | {
        "lockout": True,
        "chops": "twos",
        "tribute": False,
    }


def test_the_debtors_highest_card_goes_to_the_chopper_who_gives_back_any_card():
    match = play(later_game("2s Ks", FOUR), "2s", FOUR)
    match.next_game(hands("3s Ah", "5s 9s"))
    assert (match.state.to_move, legal(match)) == (1, ["give 5s", "give 9s", "give Ah"])
    play(match, "give 5s")
    assert (held(match, 0), held(match, 1), legal(match)) == ("3s 5s", "9s Ah", ["9s", "Ah"])


def test_ruling_tribute_is_one_card_however_many_2s():
    match = play(later_game("2s 2c Ks", FOUR_PAIRS), "2s 2c", FOUR_PAIRS)
    assert match.state.debts == [(1, (0,))]


def test_ruling_tribute_is_owed_by_a_debtor_who_went_out_on_the_2s():
    assert play(later_game("2s", FOUR, "9s"), "2s", FOUR).state.debts == [(1, (0,))]


def test_ruling_a_higher_chop_neither_cancels_a_debt_nor_adds_one():
    match = play(later_game("2s Ks", f"{THREE_PAIRS} Kc", FOUR), "2s", THREE_PAIRS, FOUR)
    assert match.state.debts == [(1, (0,))]


def test_no_debt_arises_from_chopping_other_cards_or_with_tribute_off():
    assert not play(later_game("As Ks", FOUR), "As", FOUR).state.debts
    assert not play(later_game("2s Ks", FOUR, tribute=False), "2s", FOUR).state.debts
    assert not play(later_game("3s", "4s", tribute=False), "3s").state.debts


def test_going_out_on_3s_in_the_first_game_earns_nothing():
    assert not play(start("3s", "4s"), "3s").state.debts


def test_ruling_the_last_play_must_be_3s_alone():
    assert not play(later_game("3s 3c", "4s"), "3s 3c").state.debts


def test_ruling_a_3s_finish_counts_in_any_place():
    match = play(later_game("4s", "3s 9s", "5s", "6s"), "4s", "9s", "pass", "pass", "3s")
    assert match.state.debts == [(1, (2, 3))]


def test_ruling_debts_are_settled_in_the_order_incurred():
    match = later_game(f"2s {THREE_PAIRS} Ks", f"{FOUR} 2h Kc")
    play(match, "2s", FOUR, "pass", "2h", THREE_PAIRS, "pass", "Ks")
    match.next_game(hands("3s Ah", "5s 9s"))
    play(match, "give 5s")
    assert [e[:4] for e in match.events[2:]] == [
        ("tribute", 0, ("Ah",), 1),
        ("give", 1, ("5s",), 0),
        ("tribute", 1, ("Ah",), 0),
    ]


def test_ruling_for_a_3s_finish_all_pay_first_and_are_repaid_clockwise():
    match = play(later_game("4s 5s", "3s 9s", "6s"), "4s", "9s", "pass", "pass", "3s", "6s")
    match.next_game(hands("7s As", "3s 4s", "8s Ks"))
    assert held(match, 1) == "3s 4s Ks As"
    play(match, "give 3s", "give 4s")
    assert (held(match, 2), held(match, 0)) == ("3s 8s", "4s 7s")


def test_everyone_knows_who_paid_whom_but_only_the_two_see_the_cards():
    match = play(later_game("2s", FOUR, "9s"), "2s", FOUR)
    match.next_game(hands("3s Ah", "5s 9s", "6s Ts"))
    for event in play(match, "give 5s").events[3:]:
        assert {event.seat, event.target} == {0, 1}
        assert [bool(event.cards_for(s)) for s in (0, 1, 2, NOBODY)] == [True, True, False, False]


def test_ruling_debts_from_a_matchs_last_game_lapse():
    assert play(later_game("2s Ks", FOUR), "2s", FOUR).state.debts
    assert [event.kind for event in start("3s Ah", "5s 9s").events] == ["deal", "deal"]


def strength(card):
    return RANKS.index(card[0]), "scdh".index(card[1])


def classify(cards):
    """Straight from the rule page, sharing nothing with the generator."""
    counts = Counter(RANKS.index(card[0]) for card in cards)
    consecutive = max(counts) - min(counts) + 1 == len(counts) and max(counts) < 12
    if len(counts) == 1:
        return ("set", len(cards)) if len(cards) < 4 else ("chop", 2)
    if consecutive and len(counts) >= 3 and set(counts.values()) == {1}:
        return "run", len(cards)
    if consecutive and 3 <= len(counts) <= 6 and set(counts.values()) == {2}:
        return "chop", {3: 1, 4: 3, 5: 4, 6: 5}[len(counts)]
    return None


def brute_force(hand):
    ordered = sorted(hand, key=strength)
    return [cards for n in range(1, 14) for cards in combinations(ordered, n) if classify(cards)]


def outranks(cards, pile, chops):
    (kind, size), (pile_kind, pile_size) = classify(cards), classify(pile)
    if kind != "chop":
        return (kind, size) == (pile_kind, pile_size) and strength(cards[-1]) > strength(pile[-1])
    if pile_kind == "chop":
        return (size, strength(cards[-1])) > (pile_size, strength(pile[-1]))
    level = max(1, size - 1)
    fits = pile_size <= (level if pile_kind == "set" else level + 2)
    return fits and (chops == "any" or pile[0][0] == "2")


@pytest.mark.parametrize("seed", range(24))
def test_the_move_generator_agrees_with_brute_force_over_all_subsets(seed):
    rng = random.Random(seed)
    ranks = RANKS[rng.randrange(7) :][: rng.choice([7, 7, 9, 13])]  # Few ranks make many chops.
    cards = rng.sample([card for card in DECK if card[0] in ranks], 26)
    mine, theirs, chops = cards[:13], cards[13:], rng.choice(["any", "twos"])
    leads, replies = brute_force(mine), brute_force(theirs)

    def fresh():
        return later_game(" ".join(mine), " ".join(theirs), chops=chops)

    def named(state, plays):
        return sorted(each for each in plays if state.legal(" ".join(each)))

    assert sorted(move.cards for move in fresh().state.moves()) == sorted(leads)
    subsets = [each for n in range(14) for each in combinations(sorted(mine, key=strength), n)]
    misspelt = [*(lead[::-1] for lead in leads if lead[1:]), (mine[0],) * 2, (mine[0], "")]
    assert named(fresh().state, subsets + replies + misspelt) == sorted(leads)
    for pile in {(classify(lead), lead[-1]): lead for lead in leads}.values():
        passing, *found = (state := play(fresh(), " ".join(pile)).state).moves()
        assert passing.text == "pass"
        assert named(state, leads + replies) == sorted(move.cards for move in found)
        assert sorted(m.cards for m in found) == sorted(
            r for r in replies if outranks(r, pile, chops)
        )
