import random
from collections import Counter
from itertools import combinations, combinations_with_replacement
from statistics import fmean

import pytest

from benchmarks.luck import exploited
from referee.cards import DECK
from referee.engine.luck import with_luck
from referee.engine.match import Match
from referee.engine.records import Fixture
from referee.errors import BadRules
from referee.game import NOBODY
from referee.games.holdem import Holdem
from referee.games.holdem.shares import RANK_KEYS, WHOLE, Question, shares_of
from referee.games.holdem.strength import NUMBERS, numbers, rank_of
from referee.ruleset import Ruleset
from referee.simulation import new_game
from referee.testing import GameChecks, Knowledge
from tests.referee.games.pokerkit_check import check_hands

GAME = Holdem()


class TestHoldem(GameChecks):
    game = GAME
    knowledge = Knowledge(public=("board", "show"))
    rules = ({"stacks": "30 2000 450 900", "ante": 10},)
    matches = 1


def played(written, moves, secret=b"", **rules):
    hands = tuple(tuple(hand.split()) for hand in written.split("/"))
    match = Match.dealt(Ruleset.of(GAME, len(hands) - 1, rules), hands, secret)
    for text in filter(None, moves.split(", ")):
        match.play(match.find(text))
    return match


def offered(match):
    return [
        m.text + (f" {m.least}-{m.most}" if m.kind == "raise" else "") for m in match.legal_moves()
    ]


TWO, THREE = "As Ah / 7c 2d / Ks 9h 4d 4c Js", "As Ah / Kc Kd / 7c 2d / Qs 9h 4d 4c Js"


@pytest.mark.slow
def test_random_hands_agree_with_pokerkit_at_every_table_size():
    corners = check_hands(640)
    assert all(corners[each] >= 10 for each in ("side pots", "split pot", "odd chips", "no raise"))


def test_the_last_seat_has_the_button_first_and_heads_up_it_is_the_small_blind():
    match = played(TWO, "")
    assert (match.to_move, offered(match)) == (1, ["fold", "call", "raise 200-20000"])
    assert (played(TWO, "call, check").to_move, played(THREE, "").to_move) == (0, 2)
    assert offered(played(TWO, "raise 250, call, raise 300")) == ["fold", "call", "raise 600-19750"]
    match.next_game(match.hands)
    assert match.to_move == 0


def test_a_short_all_in_does_not_reopen_the_betting_and_makes_a_side_pot():
    match = played(THREE, "raise 1000, raise 1300, call", stacks="1300 5000 5000")
    assert offered(match) == ["fold", "call"]
    match = played(
        THREE, "raise 1000, raise 1300, call, call, raise 3700, call", stacks="1300 5000 5000"
    )
    assert match.scores() == (2600, 2400, -5000)


def test_acpcs_limit_caps_the_first_round_at_three_raises():
    match = played(TWO, "raise 20, raise 30, raise 40", **GAME.rules("acpc-limit"))
    assert offered(match) == ["fold", "call"] and match.ruleset.worst == [-240, -240]


def test_folded_cards_stay_hidden_and_a_showdown_shows_those_still_in():
    match = played(THREE, "fold, raise 20000, call")
    shown = [
        card for pile in match.view(NOBODY).piles if pile.name == "hand" for card in pile.cards
    ]
    assert shown == ["As", "Ah", "Kc", "Kd"]
    told = {card for event in played(THREE, "fold, fold").events for card in event.cards_for(1)}
    assert told == {"Kc", "Kd"}


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        ({"small_blind": 200}, "more than the big blind"),
        ({"stacks": "100 x"}, "2 whole numbers"),
        ({"stacks": "1 2 3"}, "is for 3 seats"),
        ({"ante": 20_000}, "more than the ante"),
    ],
)
def test_stakes_that_make_no_sense_are_refused(rules, words):
    with pytest.raises(BadRules, match=words):
        Ruleset.of(GAME, 2, rules)


def test_once_all_are_in_the_expected_pot_stands_in_for_the_dealt_one():
    """Aces against a pair of 9s on the flop: the turn and the river change nothing but the luck."""
    holes, flop = "As Ah / 9c 2d", ["Ks", "9h", "4d"]
    left = [card for card in DECK if card not in (*holes.split(), *flop)]
    ranks = [
        [rank_of(sum(numbers([*hole.split(), *flop, *rest]))) for hole in holes.split("/")]
        for rest in combinations(left, 2)
    ]
    expected = fmean(20_000 * ((one < other) - (one > other)) for one, other in ranks)
    corrected = []
    for rest in ("4c Js", "9s 9d", "Ad 2s"):
        match = played(f"{holes} / Ks 9h 4d {rest}", "call, check, raise 19900, call")
        corrected.append(match.scores()[0] - match.record().luck[0])
    assert max(corrected) - min(corrected) < 0.01 and abs(corrected[0] - expected) < 3000


@pytest.mark.parametrize("seats", [2, 3])
@pytest.mark.slow
def test_no_bot_can_push_its_luck_down_even_if_it_sees_every_card_and_knows_the_method(seats):
    luck, score, error = exploited(seats, 2000)
    assert abs(luck) < 3 * error < score / 2


def test_no_two_choices_of_seven_ranks_share_a_key():
    choices = combinations_with_replacement(RANK_KEYS, 7)
    sums = [sum(keys) for keys in choices if max(Counter(keys).values()) <= 4]
    assert len(sums) == len(set(sums)) == 49_205


@pytest.mark.parametrize("out", [4, 5])
def test_shares_found_together_are_those_of_each_board_by_itself(out):
    rng, pots = random.Random(out), [(0, 1, 2), (0, 2)]
    # With few suits there are many flushes, and with few ranks many ties.
    decks = [range(52), range(0, 52, 2), range(28, 52)] * 60
    questions = [Question(rng.sample(deck, 6 + out), [], pots) for deck in decks]
    expected = []
    for cards, _, _ in questions:
        rests = [[card] for card in range(52) if card not in cards] if out == 4 else [[]]
        for pot in pots:
            expected.append(shares := [0, 0, 0])
            for rest in rests:
                hands = {s: cards[2 * s : 2 * s + 2] + cards[6:] + rest for s in pot}
                ranks = {s: rank_of(sum(NUMBERS[card] for card in hands[s])) for s in pot}
                winners = [seat for seat in pot if ranks[seat] == min(ranks.values())]
                for seat in winners:
                    shares[seat] += WHOLE // len(winners)
    assert shares_of(questions, 3) == (expected, len(rests))


def test_a_hands_luck_is_the_same_alone_and_among_others():
    ruleset, rng = Ruleset.of(GAME, 4, {"stacks": "300 900 2500 2500"}), random.Random(4)
    match, games, alone = Match(ruleset, Fixture.friendly("abcd", b"luck")), [], []
    for _ in range(150):
        while match.to_move >= 0:
            match.play(rng.choice(match.legal_moves()))
        games.append(match.finished())
        alone.append(match.record())
        match.next_game()
    assert with_luck(ruleset, games) == alone and len({each.luck for each in alone}) > 100


def test_a_variant_may_change_its_list_of_moves_without_harm_to_other_hands():
    first, second = (new_game("holdem", seed=seed).state for seed in (1, 2))
    first.moves().pop()
    assert [move.text for move in second.moves()] == ["fold", "call", "raise"]
